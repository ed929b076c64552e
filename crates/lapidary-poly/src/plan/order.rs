//! Chooses the next loop for a nest, from the outside in.

use std::cmp::Reverse;

use lapidary_isl::Result;

use super::axis::Freedom;
use super::marks::Leave;
use super::nest::{Axis, Nest};
use super::part::Part;
use super::product::Product;
use super::{Effort, Planner};
use crate::model::{Storage, Stride};
use crate::program::{Linear, Loop, Reference, Step, Walk, counter_name};

/// What a reference costs in an inner loop if it leaves its cache line at each step.
const SCATTERED: u32 = 8;

/// What an inner loop costs that gathers into one element.
const GATHERING: u32 = 3;

/// How many steps of the inner loop one of the outer loop may be made to lag.
const LARGEST_SKEW: i128 = 3;

/// What a nest would have next.
pub(super) enum Wish {
    /// No loop: it is one instance.
    Run,
    Along(Axis),
    /// Strips of an axis, in each of which its components run in turn.
    Strips(Axis),
    /// Its dominant part is a product.
    Product(Product),
}

impl Planner<'_> {
    /// The steps that run all the instances of a nest.
    pub(super) fn arrange(&mut self, nest: Nest) -> Result<Vec<Step>> {
        let (mut steps, groups, may_share) = (Vec::new(), self.fuse(&nest)?, self.may_share);
        self.may_share &= !self.has_serial_pass(&groups)?;
        for (group, wish) in groups {
            let mut guards = Vec::new();
            let first = &group.parts[0];
            'guards: for guard in
                first.constraints.iter().filter(|it| first.is_free_of_counters(it))
            {
                for other in &group.parts[1..] {
                    if !self.implies(&other.constraints, guard)? {
                        continue 'guards;
                    }
                }
                guards.push(guard.clone());
            }
            steps.extend(self.guarded(guards, |planner| planner.grant(&group, wish))?);
        }
        self.may_share = may_share;
        Ok(steps)
    }

    fn grant(&mut self, nest: &Nest, wish: Wish) -> Result<Vec<Step>> {
        let axis = match wish {
            Wish::Run => return Ok(vec![Step::Run(nest.parts[0].run.clone())]),
            Wish::Strips(axis) => return self.shared_strips(nest, &axis),
            Wish::Along(axis) => axis,
            Wish::Product(product) => match self.multiply(nest, &product)? {
                Some(steps) => return Ok(steps),
                None => self.by_stride(nest)?,
            },
        };
        if nest.depth() == 1
            && nest.parts.len() > 1
            && let Some(steps) = self.separate(nest, &axis)?
        {
            return Ok(steps);
        }
        let is_parallel = nest.is_parallel(self.solver, &axis)?;
        if !is_parallel && let Some(steps) = self.loosen(nest, &axis)? {
            return Ok(steps);
        }
        let inner_axis = if is_parallel || self.effort == Effort::Plain {
            None
        } else {
            self.interchangeable(nest, &axis)?
        };
        let leave = Leave { is_parallel, is_interchangeable: inner_axis.is_some() };
        let mut it = self.open(nest, &axis, 1, is_parallel, |planner, inner| {
            let Some((counters, skew)) = inner_axis else { return planner.arrange(inner) };
            let lag = Linear::name(planner.iterators.last().expect("a loop is open")) * skew;
            let axis: Axis = counters.into_iter().map(|it| it + lag.clone()).collect();
            let is_parallel = inner.is_parallel(planner.solver, &axis)?;
            let mut it = planner.open(&inner, &axis, 1, is_parallel, Self::arrange)?;
            planner.mark(&mut it, Leave { is_parallel, is_interchangeable: false });
            Ok(vec![it.into()])
        })?;
        self.mark(&mut it, leave);
        Ok(vec![it.into()])
    }

    /// What a nest that cannot be distributed would have next.
    pub(super) fn wish(&self, nest: &Nest) -> Result<Wish> {
        if nest.parts.len() == 1 && nest.depth() == 0 {
            return Ok(Wish::Run);
        }
        let dominant = nest.dominant();
        if let Some(product) = self.product_in(&nest.parts[dominant])? {
            let Some(outer) = product.outer.first() else { return Ok(Wish::Product(product)) };
            if let Some(axis) = self.find_axis(nest, dominant, outer, Freedom::default())? {
                return Ok(Wish::Along(axis));
            }
        }
        self.by_stride(nest).map(Wish::Along)
    }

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

    /// Whether a reference steps along rows whose stride is known only at run time, as in Fortran's
    /// arrays of assumed shape. It is nearly always one element.
    fn is_likely_contiguous(&self, reference: &Reference, counter: &str) -> bool {
        let Storage::Strided { strides, .. } = &self.operations.scop[reference.array].storage
        else {
            return false;
        };
        let [outer @ .., last] = &reference.subscripts[..] else { return false };
        matches!(strides[..], [_, .., Stride::Invariant(_)])
            && last.coefficient(counter).abs() == 1
            && !outer.iter().any(|it| it.mentions(counter))
    }

    /// The counters of a part, first those that suit an inner loop least.
    pub(super) fn by_cost<'p>(&self, part: &'p Part) -> Vec<&'p String> {
        let cost = |counter: &str| {
            let each = self.in_memory(part).map(|it| match self.operations.walk(it, counter) {
                Walk::Still => 0,
                Walk::Forward | Walk::Backward => 1,
                Walk::Scattered if self.is_likely_contiguous(it, counter) => 1,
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
        let depth = self.operations.scop.statements[part.run.statement].depth();
        // An array of fewer dimensions is read again later, and may stay in cache if it is small.
        let is_long = |it: &String| part.extent(it).is_none_or(|it| it > self.lengths.blocks[0]);
        let rank = if part.counters.iter().all(is_long) { part.counters.len() } else { depth };
        self.effort == Effort::Full
            && part.run.reads().any(|(_, read)| {
                read.subscripts.len() >= rank && part.counters.iter().all(|it| read.mentions(it))
            })
    }

    /// The counters that should come next if they are parallel, whatever their strides.
    fn outer_vectors<'p>(&self, part: &Part, counters: &[&'p String]) -> Vec<&'p String> {
        let scatters = |counter: &str| self.walks(part, counter).any(|it| it == Walk::Scattered);
        let written: Vec<_> =
            counters.iter().copied().filter(|it| part.run.write.mentions(it)).collect();
        match (counters, &written[..]) {
            // Either order walks across rows, so several walks should share their cache lines.
            ([first, second], [_, _]) if scatters(first) && scatters(second) => written,
            // Vectors of sums can stay in registers.
            ([_, _, ..], [only]) if !scatters(only) => {
                let is_tied =
                    |sum: &Linear| counters.iter().filter(|it| sum.mentions(it)).count() > 1;
                let is_ragged = part.constraints.iter().any(|it| it.mentions(only) && is_tied(it));
                if self.is_streamed(part) || is_ragged { Vec::new() } else { written }
            }
            _ => Vec::new(),
        }
    }

    /// The legal axis that suits an inner loop least.
    pub(super) fn by_stride(&self, nest: &Nest) -> Result<Axis> {
        let dominant = nest.dominant();
        let part = &nest.parts[dominant];
        let counters = self.by_cost(part);
        if self.effort == Effort::Plain {
            return nest.source_axis(self.solver);
        }
        for counter in self.outer_vectors(part, &counters) {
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

    /// The one counter that each part has beside an axis, if a loop over those could change places
    /// with it; and how many times the axis must be added to them for that.
    fn interchangeable(&self, nest: &Nest, axis: &Axis) -> Result<Option<(Axis, i128)>> {
        let other = |(part, form): (&Part, &Linear)| match (&part.counters[..], part.lead(form)) {
            ([first, second], Some(lead)) => {
                Some(Linear::name(if first == lead { second } else { first }))
            }
            _ => None,
        };
        let Some(counters) = nest.parts.iter().zip(axis).map(other).collect::<Option<Axis>>()
        else {
            return Ok(None);
        };
        let inner = nest.place(self.solver, axis, &self.fresh("outer"), 1)?;
        if inner.components().len() > 1 || !inner.allows(self.solver, &counters)? {
            return Ok(None);
        }
        let part = &nest.parts[nest.dominant()];
        let is_recurrence = part.counters.iter().all(|it| part.run.write.mentions(it))
            && !inner.is_parallel(self.solver, &counters)?;
        // With a lag of one, neighbouring rows of `c[i + j]` update the same element.
        let is_sliding = self.effort == Effort::Full
            && part
                .run
                .write
                .subscripts
                .iter()
                .any(|sum| part.counters.iter().all(|it| sum.mentions(it)));
        for skew in 0..if is_recurrence { LARGEST_SKEW } else { 1 + i128::from(is_sliding) } {
            let skewed: Axis =
                counters.iter().zip(axis).map(|(it, by)| it.clone() + by.clone() * skew).collect();
            if nest.allows(self.solver, &skewed)? {
                // With one more step of lag, recurrences that run side by side do not wait for each other.
                return Ok(Some((counters, skew + i128::from(is_recurrence))));
            }
        }
        Ok(None)
    }

    /// A name after the counter that an axis follows, and the length of its strips.
    pub(super) fn iterator_for(&self, nest: &Nest, axis: &Axis, length: i128) -> String {
        let (scop, dominant) = (&self.operations.scop, nest.dominant());
        let (part, form) = (&nest.parts[dominant], &axis[dominant]);
        let mut loops = scop.statements[part.run.statement].loops.iter().enumerate();
        let lead = loops.rfind(|(depth, _)| part.lead(form) == Some(&counter_name(*depth)));
        let name = lead.map_or("step", |(_, &it)| &scop.loops[it].counter);
        self.fresh(&if length > 1 { format!("{name}_by{length}") } else { name.to_owned() })
    }

    /// A loop whose iterations each take `length` values of a legal axis.
    pub(super) fn open(
        &mut self,
        nest: &Nest,
        axis: &Axis,
        length: i128,
        is_parallel: bool,
        body: impl FnOnce(&mut Self, Nest) -> Result<Vec<Step>>,
    ) -> Result<Loop> {
        let (iterator, dominant) = (self.iterator_for(nest, axis, length), nest.dominant());
        let part = &nest.parts[dominant];
        if length == 1
            && part.lead(&axis[dominant]).is_some_and(|it| Some(it) != part.counters.first())
        {
            self.note("interchanged");
        }
        let inner = nest.place(self.solver, axis, &iterator, length)?;
        let range = self.range_of(&inner.parts, &iterator)?;
        let sharing = self.sharing(nest, axis)?.filter(|_| is_parallel);
        let was_shared = self.is_shared;
        self.is_shared |= sharing.is_some();
        let it = self.repeat(&iterator, range, |planner| body(planner, inner));
        self.is_shared = was_shared;
        let (separate, slices) =
            (nest.separate_arrays(), self.slices(nest, axis, &iterator, length)?);
        Ok(Loop { sharing, separate, slices, ..it? })
    }

    /// Whether a part may have more instances than this.
    pub(super) fn is_large(&self, part: &Part, instances: i128) -> Result<bool> {
        let mut most = 1;
        for counter in &part.counters {
            let mut bounds = [4, self.lengths.blocks[1], self.lengths.blocks[0], 1024]
                .into_iter()
                .map(|it| Ok(self.is_short(part, counter, it)?.then_some(it)));
            most *= bounds.find_map(Result::transpose).transpose()?.unwrap_or(instances + 1);
            if most > instances {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
