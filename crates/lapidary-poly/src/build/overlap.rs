//! The tests that no two elements share a byte if either is written, and that no invariant is written.

use lapidary_analysis::affine::{Invariant, Polynomial};
use lapidary_ir::{Op, Opcode};
use lapidary_isl::{Binary, Dim, Expr, LocalSpace, PwAff, Set};

use super::hoisting::Safeguard;
use super::numbers::{plus, times};
use super::ranges::{added, scaled};

use super::{Builder, Built, Stop, refuse};
use crate::guard::{Extent, Rows, Test};
use crate::program::gcd;
use crate::survey::{Base, Touch};

/// The most tests of one region.
const MOST_TESTS: usize = 400;

/// The stage at which everything is at hand.
const LAST_STAGE: usize = usize::MAX;

impl Builder<'_> {
    pub(super) fn test_overlaps(&mut self) -> Built<()> {
        for first in 0..self.groups.len() {
            if let Some(writer) = self.groups[first].writer() {
                self.test_subscripts(first, writer)?;
            }
            for second in 0..first {
                if let Some(writer) = self.clash(first, second) {
                    let extents = [self.extent(first)?, self.extent(second)?];
                    self.test_apart(extents, LAST_STAGE, writer)?;
                }
            }
            let loads: Vec<Op> = self.groups[first]
                .touches
                .iter()
                .filter_map(|it| Some(it.row.as_ref()?.0))
                .collect();
            for other in 0..self.groups.len() {
                if let Some(writer) = self.writers_over(other, &loads).first() {
                    let extents = [self.table_extent(first)?, self.extent(other)?];
                    self.test_apart(extents, LAST_STAGE, writer.op)?;
                }
            }
        }
        Ok(())
    }

    /// A write that may touch what the other of two arrays holds.
    fn clash(&self, first: usize, second: usize) -> Option<Op> {
        let (first, second) = (&self.groups[first].touches, &self.groups[second].touches);
        let pairs = first.iter().flat_map(|first| second.iter().map(move |second| (first, second)));
        let mut pairs = pairs
            .filter(|it| (it.0.is_write || it.1.is_write) && !self.are_other_fields(it.0, it.1));
        let pair = pairs
            .find(|it| self.survey.may_alias((it.0.op, it.0.is_write), (it.1.op, it.1.is_write)))?;
        Some(if pair.0.is_write { pair.0.op } else { pair.1.op })
    }

    /// Whether two accesses to one base step in units, and keep to different bytes of each.
    fn are_other_fields(&self, first: &Touch, second: &Touch) -> bool {
        if first.base != second.base || first.ty == second.ty {
            return false;
        }
        let terms = [first, second].map(|it| it.offsets[0].terms().filter(|it| !it.0.is_empty()));
        let unit = gcd(terms.into_iter().flatten().map(|it| it.1));
        let unit = if unit == 0 { 1 << 64 } else { unit };
        let gap = (second.offsets[0].constant() - first.offsets[0].constant()).rem_euclid(unit);
        matches!(first.base, Base::Direct(_))
            && (self.survey.size_of(first.ty)..=unit - self.survey.size_of(second.ty))
                .contains(&gap)
    }

    /// The writes to an array that may change what some loads give.
    fn writers_over(&self, array: usize, loads: &[Op]) -> Vec<Touch> {
        let hits = |it: &&Touch| {
            it.is_write
                && loads.iter().any(|&load| self.survey.may_alias((it.op, true), (load, false)))
        };
        self.groups[array].touches.iter().filter(hits).cloned().collect()
    }

    /// Tests that nothing writes what a hoisted load reads.
    pub(super) fn test_invariant(&mut self, id: usize) -> Built<()> {
        let Invariant::Computed { ops, operands, .. } = self.survey.affine.invariant(id).clone()
        else {
            return Ok(());
        };
        if ops.first().is_none_or(|&op| self.survey.body.opcode(op) != Opcode::LOAD) {
            return Ok(());
        }
        let size = self.survey.size_of(self.survey.body.result_type(ops[0]));
        let place =
            Extent { base: operands[0], rows: None, bytes: [Expr::Int(0), Expr::Int(size)] };
        for array in 0..self.groups.len() {
            let writers = self.writers_over(array, &ops);
            if let Some(writer) = writers.first() {
                // The test would read as many rows as a bound says that may be overwritten at once.
                if writer.row.is_some() {
                    return Err(Stop::Unhoistable(
                        id,
                        "a store to a row may change this bound or pointer; copy it to a local variable before the loops",
                    ));
                }
                let extents = [place.clone(), self.extent(array)?];
                let stage = self.stage_of_array(array)?.max(self.stage([operands[0]]));
                self.test_apart(extents, stage, writer.op)?;
                let places = writers.iter().filter_map(|it| self.outline.place_of(it.op));
                self.safeguards.extend(places.map(|at| Safeguard {
                    stage,
                    at,
                    protects: Some(id),
                }));
            }
        }
        Ok(())
    }

    fn test_apart(&mut self, extents: [Extent; 2], stage: usize, writer: Op) -> Built<()> {
        let body = self.survey.body;
        let types =
            extents.each_ref().map(|it| body.ty(self.survey.affine.invariant_value(it.base)));
        let [first, second] = types
            .map(|ty| (body.cx().address_space(ty), body.cx().as_memref(ty).map(|it| it.space)));
        if first != second {
            return refuse(writer, "it may write to what is read in another address space");
        } else if self.entry.tests.len() >= MOST_TESTS {
            return refuse(writer, "too many arrays may overlap; mark their pointers `restrict`");
        }
        self.add_test(stage, Test::Apart(extents));
        Ok(())
    }

    /// The first stage at which the extent of an array is known.
    fn stage_of_array(&self, array: usize) -> Built<usize> {
        let Base::Direct(base) = self.groups[array].base else { return Ok(LAST_STAGE) };
        let mut invariants = vec![base];
        for touch in &self.groups[array].touches {
            invariants.extend(touch.offsets.iter().flat_map(|it| self.survey.invariants_in(it)));
            invariants.extend(self.invariants_of_set(&self.domains[touch.part])?);
        }
        Ok(self.stage(invariants))
    }

    fn subscript_values(&mut self, array: usize, dimension: usize) -> Built<Set> {
        let group = &self.groups[array];
        let parts = group.touches.iter().map(|it| it.part);
        let numbers: Vec<_> = parts.zip(group.dimensions[dimension].subscripts.clone()).collect();
        self.values(&numbers, self.stage_of_array(array)?)
    }

    /// The least and the greatest subscript in a dimension.
    fn subscript_ends(&mut self, array: usize, dimension: usize) -> Built<[Expr; 2]> {
        if let Some(known) = self.subscript_ends.get(&(array, dimension)) {
            return Ok(known.clone());
        }
        let values = self.subscript_values(array, dimension)?;
        let ends = self.end_exprs(&self.ends(&values))?;
        self.subscript_ends.insert((array, dimension), ends.clone());
        Ok(ends)
    }

    /// The bytes that some dimensions of an array span, with an element of `size`.
    fn span(
        &mut self,
        array: usize,
        dimensions: std::ops::Range<usize>,
        origin: &Polynomial,
        size: i128,
    ) -> Built<[Expr; 2]> {
        let origin = self.expr(origin);
        let mut bytes = [origin.clone(), origin.plus(size)];
        for dimension in dimensions {
            let stride = self.expr(&self.groups[array].dimensions[dimension].stride.clone());
            bytes = added(bytes, scaled(stride, self.subscript_ends(array, dimension)?));
        }
        Ok(bytes)
    }

    fn extent(&mut self, array: usize) -> Built<Extent> {
        let group = &self.groups[array];
        if let (Some(memref), Base::Direct(base)) = (self.memref_of(group), group.base) {
            return match memref.layout.is_none()
                && self.survey.body.cx().layout(memref.element).is_some()
            {
                true => Ok(Extent { base, rows: None, bytes: [Expr::Int(0), Expr::Int(0)] }),
                false => refuse(
                    group.touches[0].op,
                    "its `memref` has a layout, so its elements may overlap others",
                ),
            };
        }
        let (rank, origin, size) =
            (group.dimensions.len(), group.origin.clone(), self.survey.size_of(group.ty));
        Ok(match group.base {
            Base::Direct(base) => {
                Extent { base, rows: None, bytes: self.span(array, 0..rank, &origin, size)? }
            }
            Base::Rows(base) => Extent {
                base,
                rows: Some(self.rows(array)?),
                bytes: self.span(array, 1..rank, &0.into(), size)?,
            },
        })
    }

    fn table_extent(&mut self, array: usize) -> Built<Extent> {
        let base = self.groups[array].base.pointer();
        let size =
            self.survey.size_of(self.survey.body.ty(self.survey.affine.invariant_value(base)));
        Ok(Extent {
            base,
            rows: None,
            bytes: self.span(array, 0..1, &self.groups[array].origin.clone(), size)?,
        })
    }

    /// The entries of a table of rows. The entry test reads them all, so the source must too.
    fn rows(&mut self, array: usize) -> Built<Rows> {
        let group = &self.groups[array];
        let (op, origin, stride) =
            (group.touches[0].op, group.origin.clone(), group.dimensions[0].stride.constant());
        let sure = std::iter::zip(&group.touches, &group.dimensions[0].subscripts)
            .filter(|it| self.survey.control.guards[it.0.part].is_none());
        let sure: Vec<_> = sure.map(|(touch, subscript)| (touch.part, subscript.clone())).collect();
        let (read, values) = (self.values(&sure, LAST_STAGE)?, self.subscript_values(array, 0)?);
        let [least, most] = self.ends(&values).map(|it| it.insert_domain(&self.space_of(1)));
        let row = PwAff::var_on_domain(&LocalSpace::from_space(&self.space_of(1)), Dim::SET, 0);
        let unread = row.ge_set(&least).intersect(&row.le_set(&most)).subtract(&read).params();
        let unsure = unread.union(&read.params().complement());
        self.rule_out(
            &unsure,
            None,
            LAST_STAGE,
            (op, "its rows may overlap, and not all of them can be looked at before the loops"),
        )?;
        Ok(Rows { origin: self.expr(&origin), stride, subscripts: self.subscript_ends(array, 0)? })
    }

    /// Tests that different subscripts select different elements.
    fn test_subscripts(&mut self, array: usize, writer: Op) -> Built<()> {
        let (extent, group) = (self.extent(array)?, &self.groups[array]);
        let (rank, size) = (group.dimensions.len(), self.survey.size_of(group.ty));
        if self.memref_of(group).is_some() {
            return Ok(());
        }
        let first = rank - group.strided().len();
        let strides: Vec<Polynomial> = group.strided().iter().map(|it| it.stride.clone()).collect();
        let lengths: Option<Vec<_>> = group.row_lengths().collect();
        self.add_test(LAST_STAGE, Test::Distinct(extent));
        match lengths.filter(|_| strides.last().is_some_and(|it| it.as_number().is_some())) {
            Some(lengths) => lengths.iter().enumerate().try_for_each(|(outer, length)| {
                let values = self.subscript_values(array, first + outer + 1)?;
                let bad = self.wider_than(&values, length)?;
                let part =
                    self.groups[array].touches.iter().find(|it| it.op == writer).map(|it| it.part);
                self.rule_out(
                    &bad,
                    part,
                    LAST_STAGE,
                    (writer, "a subscript runs past the end of a row"),
                )
            }),
            None => {
                // Each stride must step over all that the smaller ones span, in whatever order they are.
                let mut steps = Vec::new();
                for (position, stride) in strides.iter().enumerate() {
                    let (stride, [least, most]) =
                        (self.expr(stride), self.subscript_ends(array, first + position)?);
                    let magnitude =
                        stride.clone().with(Binary::Max, Expr::Int(0).with(Binary::Sub, stride));
                    steps.push((magnitude, most.with(Binary::Sub, least)));
                }
                for (position, (stride, count)) in steps.iter().enumerate() {
                    let others = steps.iter().enumerate().filter(|it| it.0 != position).map(
                        |(_, (other, count))| {
                            let is_smaller = other.clone().with(Binary::Le, stride.clone());
                            Expr::Select(Box::new([
                                is_smaller,
                                times(other.clone(), count.clone()),
                                Expr::Int(0),
                            ]))
                        },
                    );
                    let steps_over =
                        stride.clone().with(Binary::Ge, others.fold(Expr::Int(size), plus));
                    self.test(
                        LAST_STAGE,
                        count.clone().with(Binary::Le, Expr::Int(0)).with(Binary::Or, steps_over),
                    );
                }
                Ok(())
            }
        }
    }
}
