//! Puts neighbouring components of a nest back into one loop, where they use the same data.
//!
//! They share each iteration if that costs none of them its shape. Otherwise they share strips of
//! iterations, which keeps the data in cache and leaves each its own loops inside.

use lapidary_isl::Result;

use super::nest::{Axis, Nest};
use super::order::Wish;
use super::part::Part;
use super::{Effort, Planner};
use crate::program::{Linear, Reference, Step};

/// How many statements one loop takes in, since each needs registers.
const MOST_FUSED: usize = 24;

/// What two components have in common in each iteration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Common {
    Element,
    Row,
    Temporary,
}

/// Parts that will share a loop, with its axis.
type Side<'a> = (&'a [Part], &'a [Linear]);

impl Planner<'_> {
    /// The groups of parts that share their next loop, in order.
    pub(super) fn fuse(&mut self, nest: &Nest) -> Result<Vec<(Nest, Wish)>> {
        let mut groups: Vec<(Vec<usize>, Nest, Wish)> = Vec::new();
        for members in nest.components() {
            let own = nest.select(&members);
            let wish = self.wish(&own)?;
            if let (Some(last), Wish::Along(axis)) = (groups.last_mut(), &wish) {
                let members = [&last.0[..], &members].concat();
                if let Some((both, wish)) =
                    self.join(nest, &members, (&last.1, &last.2), (&own, axis))?
                {
                    *last = (members, both, wish);
                    continue;
                }
            }
            groups.push((members, own, wish));
        }
        Ok(groups.into_iter().map(|(_, nest, wish)| (nest, wish)).collect())
    }

    fn join(
        &mut self,
        nest: &Nest,
        members: &[usize],
        (first, wish): (&Nest, &Wish),
        (second, second_axis): (&Nest, &Axis),
    ) -> Result<Option<(Nest, Wish)>> {
        let (Wish::Along(first_axis) | Wish::Strips(first_axis)) = wish else { return Ok(None) };
        let sides: [Side; 2] = [(&first.parts, first_axis), (&second.parts, second_axis)];
        let (common, axis) = (self.common(sides), [&first_axis[..], second_axis].concat());
        let is_of_source = share_source_loop(first.parts.iter().chain(&second.parts), &axis);
        let common = common.or(is_of_source.then_some(Common::Element));
        let Some(common) = common.filter(|_| members.len() <= MOST_FUSED) else { return Ok(None) };
        let both = nest.select(members);
        if !both.allows(self.solver, &axis)? {
            return Ok(None);
        }
        if matches!(wish, Wish::Along(_))
            && self.are_alike([first, second], &both, &axis, common)?
        {
            if !is_of_source {
                self.note("fused");
            }
            return Ok(Some((both, Wish::Along(axis))));
        }
        let (part, form) = (&both.parts[both.dominant()], &axis[both.dominant()]);
        let is_long = match part.lead(form) {
            Some(lead) => !self.is_short(part, lead, 4 * self.lengths.rows)?,
            None => false,
        };
        let pays =
            self.effort == Effort::Full && is_long && common >= Common::Row && both.depth() > 1;
        Ok(pays.then_some((both, Wish::Strips(axis))))
    }

    fn common(&self, sides: [Side; 2]) -> Option<Common> {
        // Each reference, the subscript that follows the axis and its way, and whether it covers a row.
        let [first, second] = sides.map(|(parts, axis)| {
            let mut found: Vec<(&Reference, (usize, i128), bool)> = Vec::new();
            for (part, form) in
                parts.iter().zip(axis).filter(|(part, form)| part.lead(form).is_some())
            {
                for reference in part.references() {
                    let follows = |(at, it): (usize, &Linear)| {
                        Some((
                            at,
                            [1, -1]
                                .into_iter()
                                .find(|&sign| it.distance(&(form.clone() * sign)).is_some())?,
                        ))
                    };
                    let is_row =
                        part.counters.iter().filter(|it| reference.mentions(it)).count() > 1;
                    found.extend(
                        reference
                            .subscripts
                            .iter()
                            .enumerate()
                            .find_map(follows)
                            .map(|at| (reference, at, is_row)),
                    );
                }
            }
            found
        });
        let pairs = first.iter().flat_map(|one| second.iter().map(move |other| (one, other)));
        let kinds = pairs.filter(|(one, other)| (one.0.array, one.1) == (other.0.array, other.1));
        let kinds = kinds.map(|(one, other)| match self.expansion(one.0.array) {
            Some(_) => Common::Temporary,
            None if one.2 && other.2 => Common::Row,
            None => Common::Element,
        });
        kinds.max()
    }

    /// Whether two nests can share each iteration, and lose nothing by it.
    fn are_alike(
        &self,
        sides: [&Nest; 2],
        both: &Nest,
        axis: &Axis,
        common: Common,
    ) -> Result<bool> {
        let (first_axis, second_axis) = axis.split_at(sides[0].parts.len());
        let is_parallel = both.is_parallel(self.solver, axis)?;
        if self.effort < Effort::Full && self.is_one_triangle(sides, both, axis)? {
            return Ok(true);
        }
        let (iterator, mut ranges, mut widens) = (self.fresh("both"), Vec::new(), Vec::new());
        for (side, axis) in sides.into_iter().zip([first_axis, second_axis]) {
            let is_deepest = side.depth() == both.depth();
            if !is_parallel && is_deepest && side.is_parallel(self.solver, &axis.to_vec())? {
                return Ok(false);
            }
            let parts = side.parts_at(axis, &iterator);
            ranges.push(self.range_of(&parts, &iterator)?.facts);
            widens
                .push(parts.iter().all(|part| self.gains_by_vectors(&[&part.run], &iterator, &[])));
        }
        let covers = |wide: &[Linear], narrow: &[Linear]| {
            wide.iter().try_fold(!narrow.is_empty(), |all, it| Ok(all && self.implies(narrow, it)?))
                as Result<bool>
        };
        let (is_first_wide, is_second_wide) =
            (covers(&ranges[0], &ranges[1])?, covers(&ranges[1], &ranges[0])?);
        let is_same_range = is_first_wide && is_second_wide;
        let [first, second] = sides.map(|it| &it.parts[it.dominant()]);
        let written = |part: &Part| {
            part.counters.iter().map(|it| part.run.write.mentions(it)).collect::<Vec<_>>()
        };
        let loops = |part| self.source_loops(part);
        Ok(match sides.map(Nest::depth) {
            [1, 1] => is_same_range && (!is_parallel || widens[0] == widens[1]),
            // Rows of different lengths run side by side only if nothing else is in their loop.
            [1, 2] | [2, 1]
                if self.effort == Effort::Full && is_parallel && self.has_ragged_sums(both)? =>
            {
                false
            }
            _ if common == Common::Temporary => is_first_wide || is_second_wide,
            [1, _] | [_, 1] => is_same_range && is_parallel,
            _ => {
                is_same_range && loops(first) == loops(second) && written(first) == written(second)
            }
        })
    }

    /// Whether two nests share the rows of a triangle in the source, and one sums them. The other then
    /// runs for free while each sum waits for its last term.
    fn is_one_triangle(&self, sides: [&Nest; 2], both: &Nest, axis: &Axis) -> Result<bool> {
        let loops = sides.map(|it| self.source_loops(&it.parts[it.dominant()]));
        let sums = |it: &Nest| Ok(it.depth() <= 2 && self.has_ragged_sums(it)?) as Result<bool>;
        Ok(loops[0] == loops[1]
            && loops[0].len() == 2
            && share_source_loop(both.parts.iter(), axis)
            && (sums(sides[0])? || sums(sides[1])?))
    }

    /// Whether the dominant part of a nest sums the rows of a triangle.
    fn has_ragged_sums(&self, nest: &Nest) -> Result<bool> {
        let part = &nest.parts[nest.dominant()];
        Ok(part.counters.iter().any(|it| !part.run.write.mentions(it))
            && !self.ties(part, &self.iterators)?.is_empty())
    }

    pub(super) fn shared_strips(&mut self, nest: &Nest, axis: &Axis) -> Result<Vec<Step>> {
        self.note("fused in strips");
        let is_parallel = nest.is_parallel(self.solver, axis)?;
        Ok(vec![self.open(nest, axis, self.lengths.rows, is_parallel, Self::arrange)?.into()])
    }
}

/// Whether an axis is one loop of the source.
fn share_source_loop<'a>(parts: impl Iterator<Item = &'a Part>, axis: &Axis) -> bool {
    let mut around = parts
        .zip(axis)
        .map(|(part, form)| Some(&part.time[..part.time.iter().position(|it| it == form)?]));
    let first = around.next().flatten();
    first.is_some() && around.all(|it| it == first)
}
