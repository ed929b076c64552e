//! Finds the counters of several parts that one loop can run along.

use lapidary_isl::{Error, Result};

use super::Planner;
use super::nest::{Axis, Nest};
use super::solver::Solver;
use crate::program::Linear;

/// The most that one part is shifted against another.
const LARGEST_SHIFT: i128 = 8;

/// How many choices of a counter a search may try for each part.
const TRIES: usize = 12;

/// What an axis may be made of, beside one counter of each part.
#[derive(Clone, Copy, Default)]
pub(super) struct Freedom<'a> {
    /// Whether parts may be shifted, or stand at one place.
    pub(super) shifts: bool,
    /// What is added to the counters.
    pub(super) skew: Option<&'a Axis>,
}

struct Search<'a> {
    planner: &'a Planner<'a>,
    nest: &'a Nest,
    freedom: Freedom<'a>,
    /// The counter of the first part.
    seed: &'a Linear,
    /// The parts, each after one that it has an edge with if possible.
    order: Vec<usize>,
    forms: Vec<Option<Linear>>,
    /// Two parts, and the least that the forms rise from the first to the second.
    floors: Vec<([usize; 2], i128)>,
    tries: usize,
}

impl Search<'_> {
    fn skewed(&self, part: usize, form: Linear) -> Linear {
        self.freedom.skew.map_or(form.clone(), |skew| form + skew[part].clone())
    }

    /// Whether a part writes the same element all along a form.
    fn gathers(&self, part: usize, form: &Linear) -> bool {
        let part = &self.nest.parts[part];
        part.lead(form).is_some_and(|lead| !part.run.write.mentions(lead))
    }

    /// The forms that a part may take: first those that play the role of the seed, and of them
    /// those that keep most pairs a fixed distance apart.
    fn options(&self, part: usize) -> Result<Vec<Linear>> {
        let is_skew = |it: &String| self.freedom.skew.is_some_and(|skew| skew[part].mentions(it));
        let counters = self.nest.parts[part]
            .counters
            .iter()
            .filter(|it| !is_skew(it))
            .map(|it| Linear::name(it));
        let forms = counters
            .clone()
            .chain(counters.map(|it| -it))
            .chain(self.freedom.shifts.then(|| 0.into()));
        let mut options = Vec::new();
        for form in forms.map(|it| self.skewed(part, it)) {
            let mut spread = 0;
            for edge in self.nest.edges.iter().filter(|it| it.ends.contains(&part)) {
                if let [Some(from), Some(to)] = edge
                    .ends
                    .map(|it| if it == part { Some(&form) } else { self.forms[it].as_ref() })
                {
                    let rise = edge.pairs.reduced(self.planner.solver.rise(from, to))?;
                    spread +=
                        usize::from(edge.ends[0] != edge.ends[1] && rise.as_number().is_none());
                }
            }
            options.push((
                (self.gathers(part, &form) != self.gathers(self.order[0], self.seed), spread),
                form,
            ));
        }
        options.sort_by_key(|it| it.0);
        Ok(options.into_iter().map(|it| it.1).collect())
    }

    /// Gives a part its form, and says whether shifts might still make that legal.
    fn assign(&mut self, part: usize, form: Linear) -> Result<bool> {
        self.forms[part] = Some(form);
        let solver = self.planner.solver;
        for edge in self.nest.ordered().filter(|it| it.ends.contains(&part)) {
            let [Some(from), Some(to)] = edge.ends.map(|it| self.forms[it].as_ref()) else {
                continue;
            };
            let may_shift = self.freedom.shifts && edge.ends[0] != edge.ends[1];
            match solver.floor(
                &edge.pairs,
                solver.rise(from, to),
                if may_shift { LARGEST_SHIFT } else { 0 },
            )? {
                Some(floor) => self.floors.push((edge.ends, floor)),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The least shifts after which nothing falls.
    fn shifts(&self) -> Option<Vec<i128>> {
        let mut shifts = vec![0; self.forms.len()];
        for _ in 0..=shifts.len() {
            let before = shifts.clone();
            for &([from, to], floor) in &self.floors {
                shifts[to] = shifts[to].max(shifts[from] - floor);
            }
            if shifts == before {
                return Some(shifts);
            }
        }
        None
    }

    fn complete(&mut self, done: usize) -> Result<Option<Axis>> {
        let Some(shifts) = self.shifts() else { return Ok(None) };
        let Some(&part) = self.order.get(done) else {
            let forms = self.forms.iter().flatten().zip(&shifts);
            return Ok(Some(
                forms.map(|(form, shift)| form.clone() + (shift - shifts[self.order[0]])).collect(),
            ));
        };
        let floors = self.floors.len();
        for form in self.options(part)? {
            let Some(tries) = self.tries.checked_sub(1) else { break };
            self.tries = tries;
            if self.assign(part, form)?
                && let Some(axis) = self.complete(done + 1)?
            {
                return Ok(Some(axis));
            }
            self.floors.truncate(floors);
        }
        self.forms[part] = None;
        Ok(None)
    }
}

impl Planner<'_> {
    /// A legal axis along which a counter of one part rises.
    pub(super) fn find_axis(
        &self,
        nest: &Nest,
        part: usize,
        counter: &str,
        freedom: Freedom,
    ) -> Result<Option<Axis>> {
        let (count, mut order) = (nest.parts.len(), vec![part]);
        while order.len() < count {
            let is_tied = |it: &usize| {
                nest.edges.iter().any(|edge| {
                    edge.ends.contains(it) && edge.ends.iter().any(|it| order.contains(it))
                })
            };
            let left = (0..count).filter(|it| !order.contains(it));
            order.extend(
                left.min_by_key(|it| (!is_tied(it), usize::MAX - nest.parts[*it].counters.len())),
            );
        }
        let (forms, floors, seed) = (vec![None; count], Vec::new(), &Linear::name(counter));
        let mut search = Search {
            planner: self,
            nest,
            freedom,
            seed,
            order,
            forms,
            floors,
            tries: TRIES * count,
        };
        match search.assign(part, search.skewed(part, seed.clone()))? {
            true => search.complete(1),
            false => Ok(None),
        }
    }
}

impl Nest {
    /// The outermost level of the source that has a counter, or that orders a pair. It is always
    /// legal, and once it is placed it does neither.
    pub(super) fn source_axis(&self, solver: &Solver) -> Result<Axis> {
        for level in 0..self.parts.iter().map(|part| part.time.len()).min().unwrap_or(0) {
            let axis: Axis = self.parts.iter().map(|part| part.time[level].clone()).collect();
            if self.parts.iter().zip(&axis).any(|(part, form)| !part.is_free_of_counters(form))
                || !self.is_parallel(solver, &axis)?
            {
                return Ok(axis);
            }
        }
        Err(Error::Failed("its statements have no order".to_owned()))
    }
}
