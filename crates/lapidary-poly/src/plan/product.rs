//! Recognizes statements that are like the product of two matrices, whatever they compute.
//!
//! Such a statement gathers into an element along one counter, and all else that it reads depends
//! on only one of two further counters. Then a tile of elements can stay in registers.

use lapidary_ir::Type;
use lapidary_isl::Result;

use super::nest::Nest;
use super::part::Part;
use super::snapshots::Window;
use super::{Effort, Planner};
use crate::model::NodeId;
use crate::program::{Leaf, Linear, Step, Walk};

/// The counters of a product.
#[derive(Clone)]
pub(super) struct Product {
    pub(super) row: String,
    /// The written elements are contiguous along it.
    pub(super) column: String,
    /// The innermost of those that gather.
    pub(super) depth: String,
    /// The others, which go outside.
    pub(super) outer: Vec<String>,
    /// The largest computations that do not depend on the column, and those that depend only on it.
    pub(super) operands: [Vec<NodeId>; 2],
    /// The bytes of the widest lane.
    pub(super) lane: u64,
}

// What a node depends on.
const ROW: u8 = 1;
const COLUMN: u8 = 2;
const VARIES: u8 = 4;
const BOTH: u8 = ROW | COLUMN;

impl Planner<'_> {
    pub(super) fn product_in(&self, part: &Part) -> Result<Option<Product>> {
        let (run, operations) = (&part.run, &self.operations);
        let (written, gathering): (Vec<_>, Vec<_>) =
            part.counters.iter().partition(|it| run.write.mentions(it));
        let Some(depth) = gathering
            .last()
            .filter(|_| written.len() > 1 && self.effort == Effort::Full && self.shape.is_some())
        else {
            return Ok(None);
        };
        let harmless = operations.harmless_nodes(run);
        if run.guard.is_some()
            || !run.reads().any(|read| *read.1 == run.write)
            || !operations.nodes(run).all(|node| harmless[node])
            || operations.applied(run).any(|it| it.has_effects)
            || self.is_short(part, depth, self.lengths.short_depth)?
        {
            return Ok(None);
        }
        let is_contiguous = |walk| matches!(walk, Walk::Forward | Walk::Backward);
        let mut columns = written.clone();
        match self.is_expanded_scalar(run.write.array) {
            true => columns.sort_by_key(|it| self.walks(part, it).any(is_contiguous)),
            false => columns.retain(|it| is_contiguous(operations.walk(&run.write, it))),
        }
        for (column, row) in
            columns.iter().rev().flat_map(|it| written.iter().rev().map(move |row| (*it, *row)))
        {
            if row != column
                && let Some((operands, lane)) = self.operands_of(part, [row, column, depth])
                && !self.is_short(part, row, self.lengths.short_side)?
                && !self.is_short(part, column, self.lengths.short_side)?
            {
                let [row, column, depth] = [row, column, depth].map(String::clone);
                let outer = written.iter().chain(&gathering).map(|it| (*it).clone());
                let outer = outer.filter(|it| ![&row, &column, &depth].contains(&it)).collect();
                return Ok(Some(Product { row, column, depth, outer, operands, lane }));
            }
        }
        Ok(None)
    }

    /// The nodes to copy for each side, and the widest lane of the rest.
    fn operands_of(
        &self,
        part: &Part,
        [row, column, depth]: [&str; 3],
    ) -> Option<([Vec<NodeId>; 2], u64)> {
        let (run, operations) = (&part.run, &self.operations);
        let (mut sides, mut operands) = (vec![0; run.leaves.len()], [Vec::new(), Vec::new()]);
        let mut lane = operations.element_bytes(run.write.array);
        for node in operations.nodes(run) {
            let (leaf, inputs, ty) =
                (&run.leaves[node], operations.operands(run, node), operations.ty(run, node));
            let own = [(row, ROW), (column, COLUMN), (depth, VARIES)]
                .map(|it| if leaf.mentions(it.0) { it.1 } else { 0 });
            let own = own.into_iter().sum::<u8>()
                | if matches!(leaf, Leaf::Read(_)) { VARIES } else { 0 };
            sides[node] = inputs.iter().fold(own, |all, &it| all | sides[it]);
            // Truth values do not go through memory.
            if ty == Type::I1 && sides[node] != 0 {
                sides[node] |= BOTH;
            }
            if sides[node] & BOTH != BOTH {
                continue;
            }
            let is_lanewise = operations
                .operation(run, node)
                .is_none_or(|it| it.is_speculatable && it.is_lanewise);
            let is_fit = match leaf {
                Leaf::Read(read) => *read == run.write,
                Leaf::Index(index) => index.is_plain(),
                _ => is_lanewise,
            };
            (is_fit && operations.has_lanes(ty)).then_some(())?;
            lane = lane.max(operations.bytes(ty));
            for &input in inputs.iter().filter(|&&it| sides[it] != 0 && sides[it] & BOTH != BOTH) {
                let side = &mut operands[usize::from(sides[input] & COLUMN != 0)];
                operations.has_lanes(operations.ty(run, input)).then_some(())?;
                lane = lane.max(operations.bytes(operations.ty(run, input)));
                side.extend((!side.contains(&input)).then_some(input));
            }
        }
        let is_operand =
            |side: &[NodeId], bit| side.iter().any(|&it| sides[it] & bit != 0) && side.len() <= 4;
        let fits = self.shape.is_some_and(|shape| u64::from(shape.bits) >= 16 * lane);
        (fits && is_operand(&operands[0], ROW) && is_operand(&operands[1], COLUMN))
            .then_some((operands, lane))
    }

    /// The constraints on the depth and those on the tile's counters, if a nest is one product
    /// whose elements all gather over the same depths, each on its own.
    fn clean(&self, nest: &Nest, product: &Product) -> Result<Option<[Vec<Linear>; 2]>> {
        let [part] = &nest.parts[..] else { return Ok(None) };
        let along = |counter: &str| nest.is_parallel(self.solver, &vec![Linear::name(counter)]);
        if !product.outer.is_empty()
            || !nest.edges.iter().all(|it| it.is_own)
            || !along(&product.row)?
            || !along(&product.column)?
        {
            return Ok(None);
        }
        let constraints = self.essential(part.constraints.clone())?;
        // With other factors a projection could have more points than the source has instances.
        let is_exact = constraints
            .iter()
            .all(|sum| part.counters.iter().all(|it| sum.coefficient(it).abs() <= 1));
        let (depths, tile): (Vec<_>, Vec<_>) =
            constraints.into_iter().partition(|it| it.mentions(&product.depth));
        let is_box =
            !depths.iter().any(|it| it.mentions(&product.row) || it.mentions(&product.column));
        Ok((is_exact && is_box).then_some([depths, tile]))
    }

    pub(super) fn is_clean_product(&self, nest: &Nest) -> Result<bool> {
        let [part] = &nest.parts[..] else { return Ok(false) };
        self.product_in(part)?
            .map_or(Ok(false), |product| Ok(self.clean(nest, &product)?.is_some()))
    }

    /// Runs a nest whose dominant part is a product, unless its dependences stand in the way.
    pub(super) fn multiply(&mut self, nest: &Nest, product: &Product) -> Result<Option<Vec<Step>>> {
        if let Some(constraints) = self.clean(nest, product)? {
            return self.pack(&nest.parts[0].run, product, constraints).map(Some);
        }
        let part = &nest.parts[nest.dominant()];
        if !self.is_large(part, self.lengths.blocks[0].pow(3))? {
            return Ok(None);
        }
        let Some(axis) = self.strip_axis(nest, &product.depth, None)? else {
            return self.multiply_by_rows(nest, product);
        };
        let mut lengths = self
            .lengths
            .blocks
            .into_iter()
            .map(|it| Ok((!self.is_short(part, &product.depth, 2 * it)?).then_some(it)));
        let Some(length) = lengths.find_map(Result::transpose).transpose()? else {
            return Ok(None);
        };
        let split = self.split_strip(nest, &axis, length)?.0;
        if let Some(steps) = self.block((nest, &axis, length), split, Self::is_clean_product)? {
            return Ok(Some(steps));
        }
        // Copies for several parts would multiply the code.
        if nest.parts.len() > 1 {
            return Ok(None);
        }
        // What is left beside the products takes one step at a time, so it should stay in cache.
        let (length, buffers) = (length.min(self.lengths.border), self.buffers.len());
        let (split, iterator) = self.split_strip(nest, &axis, length)?;
        let offset = axis[nest.dominant()].clone() - Linear::name(&iterator) * length;
        let split =
            self.with_snapshots(&split, &Window { statement: part.run.statement, offset, length })?;
        let steps = self.block((nest, &axis, length), split, Self::is_clean_product)?;
        if steps.is_none() {
            self.buffers.truncate(buffers);
        }
        Ok(steps)
    }

    /// Where each row needs those before it whole, a strip of rows takes the earlier strips as a product.
    fn multiply_by_rows(&mut self, nest: &Nest, product: &Product) -> Result<Option<Vec<Step>>> {
        let is_short =
            self.is_short(&nest.parts[nest.dominant()], &product.row, 2 * self.lengths.border)?;
        let Some(axis) = self.strip_axis(nest, &product.row, None)?.filter(|_| !is_short) else {
            return Ok(None);
        };
        let split = self.split_strip(nest, &axis, self.lengths.border)?.0;
        self.block((nest, &axis, self.lengths.border), split, |planner, piece| {
            let part = &piece.parts[piece.dominant()];
            Ok(match planner.product_in(part)? {
                Some(product) => {
                    !planner.is_short(part, &product.depth, 2 * planner.lengths.border)?
                        && planner.strip_axis(piece, &product.depth, None)?.is_some()
                }
                None => false,
            })
        })
    }
}
