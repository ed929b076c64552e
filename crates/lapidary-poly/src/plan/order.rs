//! Lays out the loops of a nest, from the outside in.

use lapidary_isl::Result;

use super::axis::Freedom;
use super::marks::Leave;
use super::nest::{Axis, Nest};
use super::part::Part;
use super::product::Product;
use super::{Effort, Planner};

use crate::program::{Linear, Loop, Step, counter_name};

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
        let mut loops = self.source_loops(part).iter().enumerate();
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
}
