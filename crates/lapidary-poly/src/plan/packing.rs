//! The loops of a product: copies of its operands in the order of their use, and a tile of results
//! that stays in registers.
//!
//! ```text
//! for each block of depths
//!   for each block of rows         copy the row operands, to stay in the last cache
//!     for each block of columns    copy the column operands, to stay in the second
//!       for each tile of rows      whose operands stay in the first
//!         for each tile of columns, for each depth, update the whole tile
//! ```
//!
//! Each element still gathers its terms in the order of the source. A tile that sticks out of the
//! domain is computed in a buffer.

use lapidary_ir::Type;
use lapidary_isl::{Expr, Result};

use super::Planner;
use super::bounds::{condition, project};
use super::product::Product;
use crate::machine::{LAST_CACHE_SHARE, LINE};
use crate::model::{ArrayId, NodeId};
use crate::program::{Jam, Leaf, Linear, Loop, Reference, Run, Sharing, Step, Temporary, Walk};

const IN_VECTORS: Option<Jam> = Some(Jam::vectors(1));

/// An iterator within a tile or a block, with the number of its values.
#[derive(Clone, Copy)]
struct Offset<'n> {
    name: &'n str,
    count: i128,
}

impl Offset<'_> {
    fn value(self) -> Linear {
        Linear::name(self.name)
    }

    fn bounds(self) -> [Linear; 2] {
        [self.value(), -self.value() + (self.count - 1)]
    }

    fn whole(self, jam: Option<Jam>, body: Vec<Step>) -> Vec<Step> {
        vec![
            Loop { jam, ..Loop::new(self.name, [Expr::Int(0), Expr::Int(self.count - 1)], body) }
                .into(),
        ]
    }
}

/// A product in terms of its new iterators.
struct Tiling<'n> {
    /// The statement, with the operands of the source.
    run: Run,
    depth: Offset<'n>,
    row: Offset<'n>,
    column: Offset<'n>,
    /// The tiles of rows within their block, and those of columns.
    band: Offset<'n>,
    panel: Offset<'n>,
    /// How many vectors a row of a tile has.
    vectors: u32,
    /// The constraints on depths, and those on rows and columns.
    depths: Vec<Linear>,
    area: Vec<Linear>,
    /// What the domain says of rows alone, and of columns alone.
    sides: [Vec<Linear>; 2],
    /// For each side, its operands with the places of their copies.
    copies: [Vec<(NodeId, Reference)>; 2],
}

/// What must hold for constraints to hold at all values of some offsets.
fn throughout(constraints: &[Linear], offsets: &[Offset]) -> Vec<Linear> {
    let worst = |sum: Linear, it: &Offset| {
        let at = if sum.coefficient(it.name) < 0 { it.count - 1 } else { 0 };
        sum.substitute(it.name, &at.into())
    };
    constraints.iter().map(|sum| offsets.iter().fold(sum.clone(), worst)).collect()
}

/// A value that a counter is never below, so that the first tile is whole.
fn origin(constraints: &[Linear], counter: &str) -> Linear {
    let lower = constraints
        .iter()
        .filter(|it| it.coefficient(counter) == 1)
        .max_by_key(|it| it.terms().len());
    lower.map_or(0.into(), |it| Linear::name(counter) - it.clone())
}

fn bounded(constraints: &[Linear], offsets: &[Offset]) -> Vec<Linear> {
    constraints.iter().cloned().chain(offsets.iter().flat_map(|it| it.bounds())).collect()
}

impl Planner<'_> {
    /// The rows of a tile and the vectors in each, such that its operands fit beside it.
    fn tile_shape(&self, product: &Product) -> (u32, u32) {
        let registers = self.shape.map_or(16, |shape| shape.registers);
        let [left, right] = product.operands.each_ref().map(|it| it.len() as u32);
        let rows = |vectors: u32| {
            (registers.saturating_sub(vectors * right + left + left + right - 2) / vectors)
                .clamp(1, 8)
        };
        let vectors = [2, 3].into_iter().max_by_key(|&it| rows(it) * it).unwrap_or(2);
        (rows(vectors), vectors)
    }

    /// An array for copies. Products run one after another, so they share those of the same shape.
    fn buffer(
        &mut self,
        stem: &str,
        element: Type,
        sizes: &[i128],
        is_per_thread: bool,
    ) -> ArrayId {
        let extents: Vec<_> =
            sizes.iter().map(|size| [Expr::Int(0), Expr::Int(size - 1)]).collect();
        let is_alike = |(own, it): &&(String, Temporary)| {
            (&own[..], &it.extents, it.is_per_thread, self.operations.scop[it.array].element)
                == (stem, &extents, is_per_thread, element)
        };
        if let Some((_, alike)) = self.buffers.iter().find(is_alike) {
            return alike.array;
        }
        let array = self.operations.scop.add_temporary(stem, element, sizes.len());
        self.buffers.push((stem.to_owned(), Temporary { array, extents, is_per_thread }));
        array
    }

    pub(super) fn pack(
        &mut self,
        run: &Run,
        product: &Product,
        [depths, mut area]: [Vec<Linear>; 2],
    ) -> Result<Vec<Step>> {
        self.note("packed into register tiles");
        self.packed.extend(
            [&product.row, &product.column, &product.depth].map(|it| (run.statement, it.clone())),
        );
        let mut run = run.clone();
        if self.operations.walk(&run.write, &product.column) == Walk::Backward {
            let reversed = -Linear::name(&product.column);
            run = run.substitute(&product.column, &reversed);
            area.iter_mut().for_each(|it| *it = it.substitute(&product.column, &reversed));
        }
        let exists = project(
            &[&depths[..], &area].concat(),
            &[&product.row, &product.column, &product.depth],
        )?;
        self.guarded(exists, |planner| planner.blocks(run, product, [depths, area]))
    }

    fn blocks(
        &mut self,
        run: Run,
        product: &Product,
        [depths, area]: [Vec<Linear>; 2],
    ) -> Result<Vec<Step>> {
        let names = ["depths", "columns", "rows", "band", "panel", "depth", "row", "column"]
            .map(|it| self.fresh(it));
        let [depth_block, column_block, row_block, band, panel, depth, row, column] =
            names.each_ref().map(String::as_str);
        let ((rows, vectors), lane) = (self.tile_shape(product), i128::from(product.lane));
        let width = i128::from(vectors * self.shape.map_or(128, |it| it.bits) / 8) / lane;
        let span = super::part::extent(&depths, &product.depth);
        let count = self
            .lengths
            .depths
            .into_iter()
            .find(|&it| span.is_some_and(|span| span <= it))
            .unwrap_or(self.lengths.depths[2]);
        let panel_bytes = count * width * lane * product.operands[1].len() as i128;
        let panels =
            (i128::from(self.machine.caches[1]) / 2 / panel_bytes).clamp(1, self.lengths.panels);
        let band_bytes = count * i128::from(rows) * lane * product.operands[0].len() as i128;
        let bands = (LAST_CACHE_SHARE / band_bytes).clamp(1, self.lengths.panels);
        let offsets =
            [(depth, count), (row, rows.into()), (column, width), (band, bands), (panel, panels)];
        let [depth, row, column, band, panel] = offsets.map(|(name, count)| Offset { name, count });

        let alone = |other: &String| self.essential(project(&area, &[other])?);
        let sides = [alone(&product.column)?, alone(&product.row)?];
        let row_tile = Linear::name(row_block) * bands + band.value();
        let column_tile = Linear::name(column_block) * panels + panel.value();
        let meanings = [
            (
                &product.depth,
                origin(&depths, &product.depth) + Linear::name(depth_block) * count + depth.value(),
            ),
            (&product.row, origin(&sides[0], &product.row) + row_tile * row.count + row.value()),
            (
                &product.column,
                origin(&sides[1], &product.column) + column_tile * width + column.value(),
            ),
        ];
        let renamed = |sums: &[Linear]| -> Vec<Linear> {
            sums.iter()
                .map(|sum| meanings.iter().fold(sum.clone(), |sum, it| sum.substitute(it.0, &it.1)))
                .collect()
        };
        let run = meanings.iter().fold(run, |run, it| run.substitute(it.0, &it.1));
        let (sides, copies) = (sides.each_ref().map(|it| renamed(it)), Default::default());
        let (depths, area) = (bounded(&renamed(&depths), &[depth]), renamed(&area));
        let mut tiling =
            Tiling { run, depth, row, column, band, panel, vectors, depths, area, sides, copies };

        let is_ragged =
            tiling.area.iter().any(|it| it.mentions(row.name) && it.mentions(column.name));
        let sharing = if is_ragged { Sharing::Turns } else { Sharing::Stretches };
        let sharing = (self.may_share && !self.is_shared).then_some(sharing);
        tiling.copies = self.places_of_copies(&tiling, product);
        let all_rows = bounded(&tiling.sides[0], &[band, row]);
        let it = self.scan(&tiling.depths, &[depth_block, depth.name], |planner| {
            let it = planner.scan(&all_rows, &[row_block, band.name, row.name], |planner| {
                let copying =
                    planner.scan(&all_rows, &[band.name, row.name], |it| it.copy(&tiling, 0))?;
                Ok(vec![
                    Loop { sharing, ..copying }.into(),
                    planner.column_blocks(&tiling, column_block, sharing)?,
                ])
            })?;
            Ok(vec![it.into()])
        })?;
        Ok(vec![it.into()])
    }

    /// Gathers one block of depths into one block of rows, whose operands are copied.
    fn column_blocks(
        &mut self,
        tiling: &Tiling,
        block: &str,
        sharing: Option<Sharing>,
    ) -> Result<Step> {
        let Tiling { row, column, band, panel, .. } = *tiling;
        let whole = bounded(&tiling.area, &[band, panel, row, column]);
        let all_columns = bounded(&tiling.sides[1], &[panel, column]);
        let it = self.scan(&all_columns, &[block, panel.name, column.name], |planner| {
            let copying =
                planner.scan(&all_columns, &[panel.name, column.name], |it| it.copy(tiling, 1))?;
            let names = [band.name, panel.name, row.name, column.name];
            let bands = planner.scan(&whole, &names, |planner| {
                Ok(vec![planner.scan(&whole, &names[1..], |it| it.update(tiling))?.into()])
            })?;
            Ok(vec![copying.into(), Loop { sharing, ..bands }.into()])
        })?;
        Ok(it.into())
    }

    fn places_of_copies(
        &mut self,
        tiling: &Tiling,
        product: &Product,
    ) -> [Vec<(NodeId, Reference)>; 2] {
        let (run, mut copies) = (&tiling.run, [Vec::new(), Vec::new()]);
        for (side, stem) in ["left", "right"].into_iter().enumerate() {
            for (position, &node) in product.operands[side].iter().enumerate() {
                let inputs = self.operations.needs(run, &[node]);
                let is_along_rows = run.reads().any(|(id, read)| {
                    inputs.iter().any(|it| it.0 == id)
                        && self.operations.walk(read, tiling.row.name) == Walk::Forward
                });
                // Rows that lay a power of two apart would compete for one set of the cache.
                let padded = Offset { count: tiling.depth.count + 8, ..tiling.depth };
                let layout = match side {
                    0 if is_along_rows => [tiling.band, tiling.depth, tiling.row],
                    0 => [tiling.band, tiling.row, padded],
                    _ => [tiling.panel, tiling.depth, tiling.column],
                };
                let (sizes, ty): (Vec<_>, _) =
                    (layout.iter().map(|it| it.count).collect(), self.operations.ty(run, node));
                let stem =
                    if position == 0 { stem.to_owned() } else { format!("{stem}{position}") };
                let array = self.buffer(&stem, ty, &sizes, self.is_shared);
                copies[side].push((
                    node,
                    Reference { array, subscripts: layout.iter().map(|it| it.value()).collect() },
                ));
            }
        }
        copies
    }

    /// Runs a statement at the points of a set in two offsets, of which the second is contiguous.
    fn sweep(
        &mut self,
        set: &[Linear],
        [outer, inner]: [Offset; 2],
        run: Run,
    ) -> Result<Vec<Step>> {
        let tests = set.iter().filter(|it| !it.mentions(outer.name) && !it.mentions(inner.name));
        self.guarded(tests.cloned().collect(), |planner| {
            let it = planner.scan(set, &[outer.name, inner.name], |planner| {
                let it = planner.scan(set, &[inner.name], |it| {
                    it.guarded(set.to_vec(), |_| Ok(vec![Step::Run(run)]))
                })?;
                Ok(vec![Loop { jam: IN_VECTORS, ..it }.into()])
            })?;
            Ok(vec![it.into()])
        })
    }

    /// Copies the operands of one side for one tile, with zeros where it leaves the domain.
    fn copy(&mut self, tiling: &Tiling, side: usize) -> Result<Vec<Step>> {
        let (offset, mut steps) = ([tiling.row, tiling.column][side], Vec::new());
        let is_whole = condition(&self.essential(throughout(&tiling.sides[side], &[offset]))?);
        for (node, place) in &tiling.copies[side] {
            let is_offset_last = place.subscripts.last() == Some(&offset.value());
            let order =
                if is_offset_last { [tiling.depth, offset] } else { [offset, tiling.depth] };
            let (all, copy) = (
                bounded(&tiling.depths, &[offset]),
                Run { value: *node, write: place.clone(), ..tiling.run.clone() },
            );
            let copy = self.operations.trimmed(copy);
            let whole = self.knowing(&throughout(&tiling.sides[side], &[offset]), |it| {
                it.sweep(&all, order, copy.clone())
            })?;
            let Some(is_whole) = is_whole.clone() else {
                steps.extend(whole);
                continue;
            };
            let mut partial =
                self.sweep(&all, order, tiling.run.copying(*node, Leaf::Zero, place.clone()))?;
            partial.extend(self.sweep(&[&all[..], &tiling.sides[side]].concat(), order, copy)?);
            steps.push(Step::If(is_whole, whole, partial));
        }
        Ok(steps)
    }

    /// Gathers one block of depths into a whole tile of elements.
    fn gather(&mut self, tiling: &Tiling, into: &Reference) -> Result<Vec<Step>> {
        let mut run = tiling.run.clone();
        run.references_mut()
            .filter(|it| **it == tiling.run.write)
            .for_each(|it| *it = into.clone());
        for (node, place) in tiling.copies.iter().flatten() {
            run.leaves[*node] = Leaf::Read(place.clone());
        }
        let run = self.operations.trimmed(run);
        let depths =
            self.scan(&tiling.depths, &[tiling.depth.name], |_| Ok(vec![Step::Run(run)]))?;
        let vectors = tiling.column.whole(Some(Jam::vectors(tiling.vectors)), vec![depths.into()]);
        Ok(tiling.row.whole(Some(Jam::scalars(tiling.row.count as u32)), vectors))
    }

    /// An element in each cache line of the next tile in the row, which would be waited for.
    fn next_tile(&self, tiling: &Tiling) -> Vec<Reference> {
        let (write, Tiling { row, column, .. }) = (&tiling.run.write, tiling);
        let per_line = (LINE / i128::from(self.operations.element_bytes(write.array))).max(1);
        // The layout of an expanded array is still open.
        let is_contiguous = self.operations.walk(write, column.name) == Walk::Forward
            && self.expansion(write.array).is_none();
        let columns = (column.count..2 * column.count).rev().step_by(per_line as usize);
        let places =
            (0..row.count).flat_map(|down| columns.clone().map(move |across| (down, across)));
        let element = |(down, across): (i128, i128)| {
            write.map(|it| {
                it.substitute(row.name, &down.into()).substitute(column.name, &across.into())
            })
        };
        places.filter(|_| is_contiguous).map(element).collect()
    }

    fn update(&mut self, tiling: &Tiling) -> Result<Vec<Step>> {
        let (run, order) = (&tiling.run, [tiling.row, tiling.column]);
        let mut whole = self.gather(tiling, &run.write)?;
        if let [Step::Loop(it)] = &mut whole[..] {
            it.prefetched = self.next_tile(tiling);
        }
        let Some(is_whole) = condition(&self.essential(throughout(&tiling.area, &order))?) else {
            return Ok(whole);
        };
        let element = self.operations.scop[run.write.array].element;
        let array = self.buffer("tile", element, &order.map(|it| it.count), self.may_share);
        let tile = Reference { array, subscripts: order.map(Offset::value).to_vec() };
        let (inside, copying) = (bounded(&tiling.area, &order), |from, to: &Reference| {
            run.copying(run.value, from, to.clone())
        });
        let steps = [
            self.sweep(&bounded(&[], &order), order, copying(Leaf::Zero, &tile))?,
            self.sweep(&inside, order, copying(Leaf::Read(run.write.clone()), &tile))?,
            self.gather(tiling, &tile)?,
            self.sweep(&inside, order, copying(Leaf::Read(tile.clone()), &run.write))?,
        ];
        Ok(vec![Step::If(is_whole, whole, steps.concat())])
    }
}
