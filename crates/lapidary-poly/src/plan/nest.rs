//! Parts, with the pairs of their instances that touch one element.
//!
//! The two instances of a pair lie in the same iteration of every loop that is placed so far.
//! Placing a loop or splitting a part only narrows the pairs, so they are never found anew.

use lapidary_isl::{Error, Result};

use super::part::Part;
use super::solver::{Solver, System};
use crate::model::ArrayId;
use crate::program::{Linear, Reference};

/// Sets of parts are the bits of one number.
const MOST_PARTS: usize = 128;

/// Instances of one part, each with later ones of another that touch the same element, which at
/// least one of the two writes.
#[derive(Clone)]
pub(super) struct Edge {
    pub(super) ends: [usize; 2],
    pub(super) pairs: System,
    /// None for `errno`.
    pub(super) array: Option<ArrayId>,
    /// Whether both touch it through the reference that one part writes.
    pub(super) is_own: bool,
    /// Whether the later reads what the earlier wrote.
    pub(super) is_flow: bool,
    pub(super) tie: Tie,
}

/// What an edge asks of its pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// They may run in either order, but not at once.
    Loose,
    Ordered,
    /// They keep their order, and should stay in the same loops.
    Glued,
}

#[derive(Clone, Default)]
pub(super) struct Nest {
    pub(super) parts: Vec<Part>,
    pub(super) edges: Vec<Edge>,
}

/// For each part, the value that the iterator of a loop has in its instances.
pub(super) type Axis = Vec<Linear>;

fn within_limit(parts: Vec<Part>) -> Result<Vec<Part>> {
    match parts.len() <= MOST_PARTS {
        true => Ok(parts),
        false => Err(Error::Failed(format!("it has more than {MOST_PARTS} statements"))),
    }
}

impl Nest {
    /// Parts without edges.
    pub(super) fn new(parts: Vec<Part>) -> Result<Self> {
        Ok(Self { parts: within_limit(parts)?, edges: Vec::new() })
    }

    /// Adds the pairs in which two references select one element, or all pairs without references.
    pub(super) fn connect(
        &mut self,
        solver: &Solver,
        known: &[Linear],
        (ends, references, tie): ([usize; 2], Option<[&Reference; 2]>, Tie),
    ) -> Result<()> {
        let ([from, to], mut same) = (ends.map(|it| &self.parts[it]), System::default());
        let subscripts = references
            .iter()
            .flat_map(|[first, second]| first.subscripts.iter().zip(&second.subscripts));
        // Any other subscripts may be equal anywhere.
        for (first, second) in subscripts.filter(|it| it.0.is_plain() && it.1.is_plain()) {
            same.equate(solver.rise(first, second))?;
        }
        let is_own = ends[0] == ends[1] && references.is_some_and(|it| it == [&from.run.write; 2]);
        let is_flow = references.is_some_and(|[first, second]| {
            *first == from.run.write && to.run.reads().any(|it| it.1 == second)
        });
        let array = references.map(|it| it[0].array);
        for mut pairs in solver.in_order(same, [&from.time, &to.time], 1)? {
            solver.restrict(&mut pairs, known, false)?;
            solver.restrict(&mut pairs, &from.constraints, false)?;
            solver.restrict(&mut pairs, &to.constraints, true)?;
            if !solver.is_empty(&pairs)? {
                self.edges.push(Edge { ends, pairs, array, is_own, is_flow, tie });
            }
        }
        Ok(())
    }

    /// Some of the parts, in the given order.
    pub(super) fn select(&self, members: &[usize]) -> Self {
        let place = |part| members.iter().position(|&it| it == part);
        let edges = self.edges.iter().filter_map(|edge| {
            let ends = [place(edge.ends[0])?, place(edge.ends[1])?];
            Some(Edge { ends, ..edge.clone() })
        });
        Self {
            parts: members.iter().map(|&it| self.parts[it].clone()).collect(),
            edges: edges.collect(),
        }
    }

    /// The instances of each part in which an axis has the value of an iterator.
    pub(super) fn parts_at(&self, axis: &[Linear], iterator: &str) -> Vec<Part> {
        let mut parts = self.parts.clone();
        for (part, form) in parts.iter_mut().zip(axis) {
            part.equate(&(form.clone() - Linear::name(iterator)));
        }
        parts
    }

    /// One iteration of a loop, which takes `length` values of an axis.
    pub(super) fn place(
        &self,
        solver: &Solver,
        axis: &Axis,
        iterator: &str,
        length: i128,
    ) -> Result<Self> {
        let offsets: Vec<Linear> =
            axis.iter().map(|it| it.clone() - Linear::name(iterator) * length).collect();
        if length > 1 {
            let strip =
                |(part, it): (usize, &Linear)| (part, vec![it.clone(), -it.clone() + (length - 1)]);
            return self
                .narrowed(solver, &offsets.iter().enumerate().map(strip).collect::<Vec<_>>());
        }
        let mut inner = Self { parts: self.parts_at(axis, iterator), edges: Vec::new() };
        for edge in &self.edges {
            let mut edge = edge.clone();
            for (end, is_later) in edge.ends.into_iter().zip([false, true]) {
                edge.pairs.equate(solver.row(&offsets[end], is_later))?;
            }
            inner.edges.extend((!solver.is_empty(&edge.pairs)?).then_some(edge));
        }
        Ok(inner)
    }

    /// Replaces each part with its pieces that are not empty. A piece is a list of constraints.
    pub(super) fn split(
        &self,
        solver: &Solver,
        pieces: impl Fn(usize) -> Vec<Vec<Linear>>,
    ) -> Result<Self> {
        let mut origins = Vec::new();
        for (position, whole) in self.parts.iter().enumerate() {
            for piece in pieces(position) {
                let mut instances = System::default();
                solver.restrict(
                    &mut instances,
                    &[&whole.constraints[..], &piece].concat(),
                    false,
                )?;
                if !solver.is_empty(&instances)? {
                    origins.push((position, piece));
                }
            }
        }
        self.narrowed(solver, &origins)
    }

    /// The nest of some pieces: each is the position of a part, with further constraints.
    fn narrowed(&self, solver: &Solver, origins: &[(usize, Vec<Linear>)]) -> Result<Self> {
        let parts = origins.iter().map(|(position, piece)| {
            let whole = &self.parts[*position];
            Part { constraints: [&whole.constraints[..], piece].concat(), ..whole.clone() }
        });
        let mut split = Self::new(parts.collect())?;
        let of = |whole: usize| origins.iter().enumerate().filter(move |it| it.1.0 == whole);
        for edge in &self.edges {
            for (from, to) in
                of(edge.ends[0]).flat_map(|from| of(edge.ends[1]).map(move |to| (from, to)))
            {
                let is_own = edge.is_own && from.0 == to.0;
                let mut edge = Edge { ends: [from.0, to.0], is_own, ..edge.clone() };
                solver.restrict(&mut edge.pairs, &from.1.1, false)?;
                solver.restrict(&mut edge.pairs, &to.1.1, true)?;
                split.edges.extend((!solver.is_empty(&edge.pairs)?).then_some(edge));
            }
        }
        Ok(split)
    }

    /// Removes the counters that take just one value.
    pub(super) fn settled(mut self) -> Self {
        self.parts.iter_mut().for_each(Part::settle);
        self
    }

    /// The groups of parts that must share their next loop, in an order in which they may run.
    pub(super) fn components(&self) -> Vec<Vec<usize>> {
        let count = self.parts.len();
        let mut before: Vec<u128> = (0..count).map(|it| 1 << it).collect();
        for &Edge { ends: [from, to], tie, .. } in &self.edges {
            before[to] |= u128::from(tie != Tie::Loose) << from;
            let has_loops = [from, to].iter().all(|&it| !self.parts[it].counters.is_empty());
            before[from] |= u128::from(tie == Tie::Glued && has_loops) << to;
        }
        for middle in 0..count {
            let further = before[middle];
            before.iter_mut().filter(|it| **it >> middle & 1 == 1).for_each(|it| *it |= further);
        }
        let (mut done, mut groups) = (0, Vec::new());
        let group_of =
            |part: usize| (0..count).filter(|&it| before[it] == before[part]).collect::<Vec<_>>();
        let is_ready = |part: usize, done: u128| {
            done >> part & 1 == 0
                && (before[part] & !done).count_ones() as usize == group_of(part).len()
        };
        let in_source = |&it: &usize| self.parts[it].run.statement;
        while let Some(next) = (0..count).filter(|&it| is_ready(it, done)).min_by_key(in_source) {
            done |= before[next];
            groups.push(group_of(next));
        }
        groups
    }

    /// Whether an axis times `sign` falls along none of these edges.
    fn never_falls<'a>(
        solver: &Solver,
        edges: impl Iterator<Item = &'a Edge>,
        axis: &Axis,
        sign: i128,
    ) -> Result<bool> {
        for Edge { ends: [from, to], pairs, .. } in edges {
            if !solver.holds(pairs, solver.rise(&axis[*from], &axis[*to]) * sign)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The edges whose pairs keep their order.
    pub(super) fn ordered(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.tie != Tie::Loose)
    }

    /// Whether the next loop may run along an axis.
    pub(super) fn allows(&self, solver: &Solver, axis: &Axis) -> Result<bool> {
        Self::never_falls(solver, self.ordered(), axis, 1)
    }

    /// Whether even the pairs that may change places keep their order along an axis.
    pub(super) fn keeps_order(&self, solver: &Solver, axis: &Axis) -> Result<bool> {
        Self::never_falls(solver, self.edges.iter(), axis, 1)
    }

    /// Whether the iterations of a loop along an axis have nothing to do with each other.
    pub(super) fn is_parallel(&self, solver: &Solver, axis: &Axis) -> Result<bool> {
        Ok(Self::never_falls(solver, self.edges.iter(), axis, -1)?
            && self.keeps_order(solver, axis)?)
    }

    /// Whether different iterations of a loop along an axis may touch one element of an array.
    pub(super) fn carries(&self, solver: &Solver, axis: &Axis, array: ArrayId) -> Result<bool> {
        let edges = || self.edges.iter().filter(|edge| edge.array == Some(array));
        Ok(!Self::never_falls(solver, edges(), axis, -1)?
            || !Self::never_falls(solver, edges(), axis, 1)?)
    }

    /// See [`Loop::separate`](crate::program::Loop::separate).
    pub(super) fn separate_arrays(&self) -> Vec<ArrayId> {
        let is_separate =
            |&array: &ArrayId| self.edges.iter().all(|it| it.is_own || it.array != Some(array));
        self.parts.iter().map(|part| part.run.write.array).filter(is_separate).collect()
    }

    /// The most counters that a part has.
    pub(super) fn depth(&self) -> usize {
        self.parts.iter().map(|part| part.counters.len()).max().unwrap_or(0)
    }

    /// The position of the part that does most of the work.
    pub(super) fn dominant(&self) -> usize {
        let weight =
            |&it: &usize| (self.parts[it].counters.len(), self.parts[it].references().len());
        (0..self.parts.len()).rev().max_by_key(weight).unwrap_or(0)
    }
}
