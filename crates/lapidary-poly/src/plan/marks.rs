//! Chooses the loops that run in vectors or several iterations at once, from the inside out.

use std::collections::BTreeSet;

use lapidary_ir::Opcode;

use super::{Effort, Planner};
use crate::model::ArrayId;
use crate::program::{Jam, Linear, Loop, Reference, Run, Step, Walk, all_loops, all_runs};

/// How many independent chains keep the arithmetic units busy.
const CHAINS: u32 = 8;

/// How many nodes the copies of one loop's body may have in all.
const MOST_NODES: u32 = 400;

/// What the dependences allow for a loop.
#[derive(Clone, Copy)]
pub(super) struct Leave {
    pub(super) is_parallel: bool,
    /// Whether it may change places with the one loop that is its body.
    pub(super) is_interchangeable: bool,
}

fn innermost(steps: &[Step]) -> impl Iterator<Item = &Loop> {
    all_loops(steps).filter(|it| all_loops(&it.body).next().is_none())
}

fn is_vector(it: &Loop) -> bool {
    it.jam.is_some_and(|jam| jam.in_vectors)
}

/// Whether what an iteration of an innermost loop writes may be what the next one waits for.
fn is_chained(it: &Loop) -> bool {
    let is_written = |read: &Reference| all_runs(&it.body).any(|run| run.write.array == read.array);
    let is_own = |run: &Run, read: &Reference| *read == run.write && read.mentions(&it.iterator);
    !is_vector(it)
        && all_runs(&it.body)
            .any(|run| run.reads().any(|(_, read)| is_written(read) && !is_own(run, read)))
}

/// The most copies that loops within these steps make of one statement.
fn copies_in(steps: &[Step]) -> u32 {
    let each = steps.iter().map(|step| match step {
        Step::Loop(it) => it.jam.map_or(1, |jam| jam.copies) * copies_in(&it.body),
        _ => step.parts().into_iter().map(copies_in).max().unwrap_or(1),
    });
    each.max().unwrap_or(1)
}

/// The most elements that an innermost loop among these steps keeps writing.
fn accumulators(steps: &[Step]) -> u32 {
    let each = innermost(steps).map(|it| {
        let writes =
            all_runs(&it.body).map(|run| &run.write).filter(|write| !write.mentions(&it.iterator));
        writes.collect::<BTreeSet<_>>().len() as u32
    });
    each.max().unwrap_or(0)
}

/// How many loads and stores an innermost loop needs for some copies of an outer one.
fn traffic(inner: &Loop, outer: &str, copies: u32) -> usize {
    let mut touched = BTreeSet::new();
    for copy in 0..copies {
        let moved = Linear::name(outer) + i128::from(copy);
        for run in all_runs(&inner.body) {
            let all = run.reads().map(|read| (read.1, false)).chain([(&run.write, true)]);
            let moving = all.filter(|it| it.0.mentions(&inner.iterator));
            touched.extend(
                moving.map(|(it, is_write)| (it.map(|it| it.substitute(outer, &moved)), is_write)),
            );
        }
    }
    touched.len()
}

impl Planner<'_> {
    /// Roughly how many halves of a cycle some runs take in all their lanes.
    fn cost(&self, runs: &[&Run], iterator: &str, lanes: u32, squares: &[ArrayId]) -> u32 {
        let references: BTreeSet<_> = runs.iter().flat_map(|run| run.references()).collect();
        let memory = references.into_iter().filter(|it| !self.is_expanded_scalar(it.array));
        let memory = memory.map(|it| match self.operations.walk(it, iterator) {
            Walk::Scattered
                if lanes > 1
                    && self.operations.skips_one(it, iterator)
                    && runs.iter().all(|run| run.write != *it) =>
            {
                3
            }
            Walk::Scattered if lanes > 1 && squares.contains(&it.array) => 1 + lanes.ilog2(),
            Walk::Scattered if lanes > 1 => lanes * 5 / 2,
            Walk::Backward if lanes > 1 => 2,
            _ => 1,
        });
        let ops = runs.iter().flat_map(|run| self.operations.applied(run)).map(|op| {
            match op.like.opcode {
                _ if !op.is_lanewise => 24 * lanes + 2 * (lanes - 1),
                Opcode::SDIV | Opcode::UDIV | Opcode::SREM | Opcode::UREM => 6 * lanes,
                Opcode::FDIV | Opcode::SQRT => 8 + lanes,
                _ => 1,
            }
        });
        memory.chain(ops).sum::<u32>().max(1)
    }

    /// Whether runs would be faster in vectors along an iterator, if some arrays are taken in squares.
    pub(super) fn gains_by_vectors(
        &self,
        runs: &[&Run],
        iterator: &str,
        squares: &[ArrayId],
    ) -> bool {
        let Some(shape) = self.shape else { return false };
        let widths =
            runs.iter().map(|run| self.operations.widen(run, iterator, shape).map(|it| it.0));
        let Some(widest) = widths.collect::<Option<Vec<_>>>().and_then(|it| it.into_iter().max())
        else {
            return false;
        };
        let lanes = shape.bits / 8 / widest as u32;
        lanes > 1
            && 5 * self.cost(runs, iterator, lanes, squares)
                < 4 * lanes * self.cost(runs, iterator, 1, &[])
    }

    /// Whether a loop can run in vectors, and its innermost statements would be faster for it.
    fn widens(&self, it: &Loop) -> bool {
        let inner: Vec<&Run> =
            innermost(&it.body).flat_map(|inner| all_runs(&inner.body)).collect();
        let runs = if inner.is_empty() { all_runs(&it.body).collect() } else { inner };
        let crossed =
            innermost(&it.body).flat_map(|inner| self.operations.crossed(inner, &it.iterator));
        let squares: Vec<_> =
            crossed.filter(|_| self.effort == Effort::Full).map(|it| it.array).collect();
        self.shape.is_some_and(|shape| self.operations.widening(it, shape).is_some())
            && self.gains_by_vectors(&runs, &it.iterator, &squares)
    }

    /// Whether the ordinary vectorizer can split the sums of an innermost loop into lanes.
    fn is_plain_reduction(&self, it: &Loop) -> bool {
        all_runs(&it.body).all(|run| {
            self.gatherings[run.statement].is_some()
                && !run.write.mentions(&it.iterator)
                && run
                    .references()
                    .all(|read| self.operations.walk(read, &it.iterator) != Walk::Scattered)
        })
    }

    pub(super) fn mark(&mut self, it: &mut Loop, leave: Leave) {
        let deepest = self.operations.scop.statements.iter().map(|it| it.depth()).max();
        self.has_parallel_core |= leave.is_parallel && Some(self.iterators.len() + 1) == deepest;
        let jam = if self.effort == Effort::Plain { None } else { self.jam(it, leave) };
        let is_left = self.effort == Effort::Light && self.is_plain_reduction(it);
        it.jam = match jam {
            _ if self.effort == Effort::Full => jam,
            None if is_left || all_loops(&it.body).next().is_some() => None,
            _ => Some(Jam { is_brief: true, ..jam.unwrap_or(Jam::scalars(1)) }),
        };
        match it.jam {
            Some(Jam { in_vectors: true, .. }) if all_loops(&it.body).next().is_some() => {
                self.note("outer loop in vectors");
            }
            Some(Jam { in_vectors: true, .. }) if !self.iterators.is_empty() => {
                self.note("in vectors")
            }
            Some(Jam { in_vectors: false, copies: 2.., .. }) => self.note("unrolled and jammed"),
            _ => {}
        }
    }

    fn jam(&self, it: &Loop, leave: Leave) -> Option<Jam> {
        let inner: Vec<&Loop> = innermost(&it.body).collect();
        if inner.is_empty() {
            return (leave.is_parallel && self.widens(it)).then_some(Jam::vectors(1));
        }
        // Copies take turns only between statements that stand together.
        let is_straight = || inner.iter().all(|inner| inner.is_straight());
        let has_calls = all_runs(&it.body).any(|run| {
            run.mentions(&inner[0].iterator)
                && self.operations.applied(run).any(|it| it.has_effects)
        });
        if !(leave.is_parallel || leave.is_interchangeable && is_straight())
            || !it.can_jam()
            || has_calls
        {
            return None;
        }
        // Iterations that run side by side would share their copies.
        if all_runs(&it.body).any(|run| self.buffers.iter().any(|it| it.1.array == run.write.array))
        {
            return None;
        }
        let (inside, held) = (copies_in(&it.body), accumulators(&it.body));
        let nodes: usize = all_runs(&it.body).map(|run| self.operations.nodes(run).count()).sum();
        let registers = self.shape.map_or(16, |shape| shape.registers) * 3 / 4;
        let room = (MOST_NODES / nodes.max(1) as u32).min(registers / held.max(1)) / inside;
        let count = it.count().map_or(u32::MAX, |count| count.min(1024) as u32);
        let copies = |wanted: u32| 1 << wanted.min(room).min(count).max(1).ilog2();
        let jam = |wanted| Some(Jam::scalars(copies(wanted))).filter(|it| it.copies > 1);
        let is_waiting = |inner: &&Loop| is_chained(inner) && !self.is_plain_reduction(inner);
        if all_loops(&it.body).any(is_vector) {
            // In short rows, the ragged ends would be most of the work.
            if self.effort == Effort::Light && !it.is_uniform() {
                return None;
            }
            let [alone, together] = [1, 4]
                .map(|n| inner.iter().map(|inner| traffic(inner, &it.iterator, n)).sum::<usize>());
            let waits = it.body.iter().any(|step| matches!(step, Step::Loop(it) if inner.contains(&&**it) && is_waiting(&&**it)));
            return jam(if together * 5 <= alone * 16 || waits { 4 } else { 1 });
        }
        let is_crossed = |inner: &&Loop| {
            let walks =
                |reference| [it, *inner].map(|it| self.operations.walk(reference, &it.iterator));
            all_runs(&inner.body)
                .flat_map(Run::references)
                .any(|it| walks(it) == [Walk::Forward, Walk::Scattered])
        };
        let is_contiguous = all_runs(&it.body).flat_map(Run::references).all(|reference| {
            self.is_expanded_scalar(reference.array)
                || self.operations.walk(reference, &it.iterator) != Walk::Scattered
        });
        if inside > 1 || !is_contiguous && !inner.iter().any(|it| is_waiting(it) || is_crossed(it))
        {
            return None;
        }
        if leave.is_parallel && self.widens(it) {
            let wanted = if is_contiguous && self.effort == Effort::Full { CHAINS / 2 } else { 1 };
            let lanes = self
                .shape
                .and_then(|shape| self.operations.widening(it, shape))
                .map_or(1, |it| it.lanes);
            return Some(Jam::vectors(copies(wanted.min(count / lanes))));
        }
        // Copies do not overlap across branches that may be mispredicted, but still share cache lines.
        let has_branches = all_runs(&it.body).any(|run| self.operations.branches(run) > 0);
        let leaves_rows = |inner: &Loop| {
            all_runs(&inner.body)
                .any(|run| self.operations.walk(&run.write, &inner.iterator) == Walk::Scattered)
        };
        let is_useful = inner
            .iter()
            .any(|it| is_waiting(it) && (!has_branches || leaves_rows(it)) || is_crossed(it));
        jam(if self.effort < Effort::Full { CHAINS / 2 } else { CHAINS }).filter(|_| is_useful)
    }
}
