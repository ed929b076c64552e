//! Picks the counter for the next loop, by how references move through memory with each.

use std::cmp::Reverse;

use lapidary_isl::Result;

use super::axis::Freedom;
use super::nest::{Axis, Nest};
use super::part::Part;
use super::{Effort, Planner};
use crate::program::{Reference, Walk};

/// What a reference costs in an inner loop if it leaves its cache line at each step.
const SCATTERED: u32 = 8;

/// What an inner loop costs that gathers into one element.
const GATHERING: u32 = 3;

impl Planner<'_> {
    fn in_memory<'s>(&'s self, part: &'s Part) -> impl Iterator<Item = &'s Reference> {
        part.references().into_iter().filter(|it| !self.is_expanded_scalar(it.array))
    }

    /// How the references of a part that need memory move with a counter.
    pub(super) fn walks<'s>(
        &'s self,
        part: &'s Part,
        counter: &'s str,
    ) -> impl Iterator<Item = Walk> {
        self.in_memory(part).map(move |it| self.operations.walk(it, counter))
    }

    /// The counters of a part, first those that suit an inner loop least.
    pub(super) fn by_cost<'p>(&self, part: &'p Part) -> Vec<&'p String> {
        let cost = |counter: &str| {
            let each =
                self.in_memory(part).map(|it| match self.operations.likely_walk(it, counter) {
                    Walk::Still => 0,
                    Walk::Forward | Walk::Backward => 1,

                    Walk::Scattered => SCATTERED,
                });
            each.sum::<u32>() + if part.run.write.mentions(counter) { 0 } else { GATHERING }
        };
        let mut counters: Vec<_> = part.counters.iter().collect();
        counters.sort_by_cached_key(|it| Reverse(cost(it)));
        counters
    }

    /// Whether a part reads each element of a large array just once. That is best done by rows.
    fn is_streamed(&self, part: &Part) -> bool {
        let depth = self.source_loops(part).len();
        // An array of fewer dimensions is read again later, and may stay in cache if it is small.
        let is_long = |it: &String| part.extent(it).is_none_or(|it| it > self.lengths.blocks[0]);
        let rank = if part.counters.iter().all(is_long) { part.counters.len() } else { depth };
        self.effort == Effort::Full
            && part.run.reads().any(|(_, read)| {
                read.subscripts.len() >= rank && part.counters.iter().all(|it| read.mentions(it))
            })
    }

    /// The counters that should come next if they are parallel, whatever their strides.
    fn outer_vectors<'p>(&self, part: &Part, counters: &[&'p String]) -> Result<Vec<&'p String>> {
        let scatters = |counter: &str| self.walks(part, counter).any(|it| it == Walk::Scattered);
        let written: Vec<_> =
            counters.iter().copied().filter(|it| part.run.write.mentions(it)).collect();
        let come_first = match (counters, &written[..]) {
            // Either order walks across rows, so several walks should share their cache lines.
            ([first, second], [_, _]) => scatters(first) && scatters(second),
            // Vectors of sums can stay in registers.
            ([_, _, ..], [only]) => {
                !scatters(only) && !self.is_streamed(part) && !self.is_tied(part, only)?
            }
            _ => false,
        };
        Ok(if come_first { written } else { Vec::new() })
    }

    /// The legal axis that suits an inner loop least.
    pub(super) fn by_stride(&self, nest: &Nest) -> Result<Axis> {
        let dominant = nest.dominant();
        let part = &nest.parts[dominant];
        let counters = self.by_cost(part);
        if self.effort == Effort::Plain {
            return nest.source_axis(self.solver);
        }
        for counter in self.outer_vectors(part, &counters)? {
            if let Some(axis) = self.find_axis(nest, dominant, counter, Freedom::default())?
                && nest.is_parallel(self.solver, &axis)?
            {
                return Ok(axis);
            }
        }
        // Sums should not go through memory more than once. In small arrays that is all that counts.
        let is_gathering = |it: &String| !part.run.write.mentions(it);
        let sums_inside = match self.effort {
            Effort::Full => {
                nest.edges.iter().all(|it| it.is_own)
                    && !self.is_streamed(part)
                    && counters.iter().filter(|it| !is_gathering(it)).count() > 1
            }
            _ => part.counters.last().is_some_and(is_gathering),
        };
        let mut counters = counters;
        if sums_inside {
            counters.sort_by_key(|it| is_gathering(it));
        }
        let mut best = None;
        for counter in &counters {
            let Some(axis) = self.find_axis(nest, dominant, counter, Freedom::default())? else {
                continue;
            };
            // Serial loops that change places would only put the rounds of one element closer together.
            let is_idle = (self.effort == Effort::Light
                || part.counters.first().is_some_and(is_gathering))
                && ![Some(*counter), counters.last().copied()].contains(&part.counters.first())
                && !nest.is_parallel(self.solver, &axis)?;
            if !is_idle && !self.leaves_one_chain(nest, &axis, &counters)? {
                return Ok(axis);
            }
            best.get_or_insert(axis);
            if Some(counter) == counters.get(1) {
                break;
            }
        }
        best.map_or_else(|| nest.source_axis(self.solver), Ok)
    }

    /// Whether a loop along an axis would hold a serial loop of sums, so that none could overlap.
    fn leaves_one_chain(&self, nest: &Nest, axis: &Axis, counters: &[&String]) -> Result<bool> {
        let (dominant, &[first, second, last]) = (nest.dominant(), counters) else {
            return Ok(false);
        };
        let part = &nest.parts[dominant];
        let is_along_rows = self.walks(part, last).all(|it| it != Walk::Scattered);
        if !is_along_rows
            || [first, second, last].map(|it| part.run.write.mentions(it)) != [true, true, false]
        {
            return Ok(false);
        }
        let other = if axis[dominant].mentions(first) { second } else { first };
        let inner = nest.place(self.solver, axis, &self.fresh("outer"), 1)?;
        let members =
            inner.components().into_iter().find(|it| it.contains(&dominant)).unwrap_or_default();
        let (group, seed) =
            (inner.select(&members), members.iter().position(|&it| it == dominant).unwrap_or(0));
        Ok(match self.find_axis(&group, seed, other, Freedom::default())? {
            Some(next) => !group.is_parallel(self.solver, &next)?,
            None => true,
        })
    }
}
