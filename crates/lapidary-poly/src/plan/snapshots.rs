//! Saves the operands of a product that other statements go on to overwrite, so that the product
//! can wait until those are done.

use lapidary_isl::Result;

use super::Planner;
use super::nest::Nest;
use super::part::Part;
use crate::model::NodeId;
use crate::program::{Leaf, Linear, Reference, Temporary};

impl Planner<'_> {
    /// Whether a part may write an element after `since` and before an instance that reads it.
    fn overwrites(
        &self,
        writer: &Part,
        reader: &Part,
        read: &Reference,
        since: &[Linear],
    ) -> Result<bool> {
        let (solver, mut same) = (self.solver, self.system(&reader.constraints)?);
        solver.restrict(&mut same, &writer.constraints, true)?;
        let subscripts = read.subscripts.iter().zip(&writer.run.write.subscripts);
        for (read, written) in subscripts.filter(|it| it.0.is_plain() && it.1.is_plain()) {
            same.equate(solver.rise(read, written))?;
        }
        for after in solver.in_order(same, [since, &writer.time], 1)? {
            for between in solver.in_order(after, [&reader.time, &writer.time], -1)? {
                if !solver.is_empty(&between)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A part that copies what a node reads, before the first of the instances that read the same.
    fn snapshot(
        &mut self,
        parts: &[Part],
        reader: &Part,
        node: NodeId,
        window: &Window,
    ) -> Result<Option<Part>> {
        let Leaf::Read(read) = &reader.run.leaves[node] else { return Ok(None) };
        let (used, idle): (Vec<_>, Vec<_>) =
            reader.counters.iter().partition(|it| read.mentions(it));
        let constraints = self.essential(reader.constraints.clone())?;
        let others: Vec<_> = used.iter().filter(|it| !window.offset.mentions(it)).collect();
        let ([idle], [other]) = (&idle[..], &others[..]) else { return Ok(None) };
        for inside in [window.offset.clone(), -window.offset.clone() + (window.length - 1)] {
            if !self.implies(&constraints, &inside)? {
                return Ok(None);
            }
        }
        let lower: Vec<_> = constraints.iter().filter(|it| it.coefficient(idle) > 0).collect();
        let ([first], 2) = (&lower[..], used.len()) else { return Ok(None) };
        if first.coefficient(idle) != 1
            || !reader.is_free_of_counters(&first.substitute(idle, &0.into()))
        {
            return Ok(None);
        }
        let mut copy = Part { constraints: constraints.clone(), ..reader.clone() };
        copy.equate(first);
        copy.time.last_mut().into_iter().for_each(|position| position.constant -= 1);
        for writer in parts.iter().filter(|it| it.run.write.array == read.array) {
            if self.overwrites(writer, reader, read, &copy.time)? {
                return Ok(None);
            }
        }
        let subscripts = vec![window.offset.clone(), Linear::name(other)];
        let extents = vec![
            [0, window.length - 1].map(lapidary_isl::Expr::Int),
            self.extent_of(&[(reader, &subscripts[1])])?,
        ];
        let element = self.operations.ty(&reader.run, node);
        let array = self.operations.scop.add_temporary("saved", element, 2);
        self.buffers
            .push((String::new(), Temporary { array, extents, is_per_thread: self.is_shared }));
        copy.run =
            reader.run.copying(node, Leaf::Read(read.clone()), Reference { array, subscripts });
        Ok(Some(copy))
    }

    /// A strip in which the clean products read copies of what is written there.
    pub(super) fn with_snapshots(&mut self, strip: &Nest, window: &Window) -> Result<Nest> {
        let mut parts = Vec::new();
        for (position, part) in strip.parts.iter().enumerate() {
            let (mut reader, mut copies) = (part.clone(), Vec::new());
            if part.run.statement == window.statement
                && self.is_clean_product(&strip.select(&[position]))?
            {
                let is_changing = |read: &Reference| {
                    *read != part.run.write
                        && strip.parts.iter().any(|it| it.run.write.array == read.array)
                };
                for (node, _) in part.run.reads().filter(|it| is_changing(it.1)) {
                    if let Some(copy) = self.snapshot(&strip.parts, part, node, window)? {
                        reader.run.leaves[node] = Leaf::Read(copy.run.write.clone());
                        copies.push(copy);
                    }
                }
            }
            parts.extend(copies.into_iter().chain([reader]));
        }
        self.connect(parts)
    }
}

/// The depths of a product within one strip.
pub(super) struct Window {
    pub(super) statement: usize,
    /// From zero up to the length.
    pub(super) offset: Linear,
    pub(super) length: i128,
}
