//! Chooses the loops that threads share.

use lapidary_isl::Result;

use super::Planner;
use super::nest::{Axis, Nest};
use super::order::Wish;
use super::part::Part;
use crate::program::Sharing;

impl Planner<'_> {
    /// How threads would share a loop along an axis, if that is worth a test at run time.
    pub(super) fn sharing(&self, nest: &Nest, axis: &Axis) -> Result<Option<Sharing>> {
        // Each thread has its own `errno`.
        let has_effects = |part: &Part| self.operations.applied(&part.run).any(|it| it.has_effects);
        if !self.may_share
            || self.is_shared
            || nest.depth() < 2
            || nest.parts.iter().any(has_effects)
        {
            return Ok(None);
        }
        let (part, form) = (&nest.parts[nest.dominant()], &axis[nest.dominant()]);
        let Some(lead) = part.lead(form) else { return Ok(None) };
        let sharing = if self.is_tied(part, lead)? { Sharing::Turns } else { Sharing::Stretches };
        Ok(self.is_large(part, self.lengths.shared_work)?.then_some(sharing))
    }

    /// Whether a group of two long loops would pass over a matrix on one thread, in each round of the
    /// loops around it. Sharing the other passes would only move the matrix between caches.
    pub(super) fn has_serial_pass(&self, groups: &[(Nest, Wish)]) -> Result<bool> {
        if !self.may_share
            || self.is_shared
            || self.iterators.is_empty()
            || groups.iter().any(|it| it.0.depth() > 2)
        {
            return Ok(false);
        }
        for (group, wish) in groups {
            let part = &group.parts[group.dominant()];
            if let (Wish::Along(axis), [first, second]) = (wish, &part.counters[..])
                && !group.is_parallel(self.solver, axis)?
                && !self.is_short(part, first, self.lengths.blocks[0])?
                && !self.is_short(part, second, self.lengths.blocks[0])?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
