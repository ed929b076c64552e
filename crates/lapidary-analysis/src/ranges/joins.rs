//! Going from block to block: a block knows what all the edges into it agree on.
//!
//! Back edges cannot change a value from before the loop, so they matter only to block arguments.

use lapidary_ir::{Block, Body, Edge, Flags, IntPredicate, Opcode, Table, Traits, Value};
use smallvec::SmallVec;

use super::{Facts, Range};

/// How many of the latest facts on an edge are offered to the block that it enters.
const MAX_OFFERED: usize = 12;

/// What the edges that the walk has passed agree on.
#[derive(Default)]
pub(super) struct Joins {
    arrived: Table<Block, u32>,
    shared: Table<Block, Vec<(Value, Range)>>,
    args: Table<Value, Option<Range>>,
}

/// Whether the arguments on an edge are just what its target receives.
fn is_plain(body: &Body, edge: Edge) -> bool {
    let op = body.edge_op(edge);
    body.has_traits(op, Traits::BRANCH) || body.has_traits(op, Traits::CALL)
}

impl Facts<'_> {
    /// Starts on a block.
    pub fn enter(&mut self, body: &Body, block: Block) {
        let depth = self.dominators.depth(block) as usize;
        if let Some(&mark) = self.scopes.get(depth) {
            self.go_back(mark);
            self.scopes.truncate(depth);
        }
        self.scopes.push(self.mark());
        if depth == 0 && self.known.is_untouched() {
            // The walk will fill these, and growing them step by step would copy them several times.
            self.known = Table::with_len(body.value_capacity());
            self.positions = Table::with_len(2 * body.block_capacity());
            self.joins.arrived = Table::with_len(body.block_capacity());
            self.joins.shared = Table::with_len(body.block_capacity());
        }
        if body.is_entry(block) {
            self.enter_region(body, block);
            return;
        }
        let edges = body.edges_in(block).iter().copied();
        let (back, forward): (SmallVec<[Edge; 4]>, SmallVec<[Edge; 4]>) = edges
            .filter(|&edge| self.dominators.is_reachable(body.source(edge)))
            .partition(|&edge| self.dominators.dominates(block, body.source(edge)));
        // An edge of a loop with several entries is still to come.
        if self.joins.arrived[block] as usize != forward.len() {
            return;
        }
        if let [only] = forward[..] {
            self.take(body, only);
        }
        for (value, range) in std::mem::take(&mut self.joins.shared[block]) {
            self.learn(body, value, range, 0);
        }
        for (index, &arg) in body.block_args(block).iter().enumerate() {
            let Some(entering) = self.joins.args[arg] else { continue };
            let range = match back[..] {
                [] => entering,
                _ => self.carried(body, index, entering, &forward, &back),
            };
            self.known[arg].range = Some(range).filter(|range| !range.is_full());
        }
    }

    /// The range of a loop's argument. One that only grows, or only shrinks, is bounded by its start.
    fn carried(
        &mut self,
        body: &Body,
        index: usize,
        entering: Range,
        forward: &[Edge],
        back: &[Edge],
    ) -> Range {
        let arg = body.block_args(body.target(forward[0]))[index];
        let mut range = entering;
        for &edge in back {
            let mark = self.mark();
            if body.opcode(body.edge_op(edge)) == Opcode::BR {
                self.take(body, edge);
            }
            let passed =
                self.range(body, body.edge_args(edge)[index]).filter(|_| is_plain(body, edge));
            range = passed.map_or(Range::full(range.width()), |passed| range.union(passed));
            self.go_back(mark);
        }
        for order in [IntPredicate::Sge, IntPredicate::Sle, IntPredicate::Uge] {
            let keeps_to = |&edge: &Edge| {
                is_plain(body, edge) && steps(body, arg, body.edge_args(edge)[index], order)
            };
            if back.iter().all(keeps_to) {
                let bounded = Range::satisfying(order, entering).and_then(|it| it.intersect(range));
                range = bounded.unwrap_or(range);
                if let [only] = *forward {
                    self.relate(order, arg, body.edge_args(only)[index]);
                }
            }
        }
        range
    }

    /// Ends a block. `visit` sees each edge to a block that others enter too, with its facts.
    pub fn leave(&mut self, body: &Body, block: Block, mut visit: impl FnMut(&mut Self, Edge)) {
        for (position, &edge) in (0..).zip(body.edges_out(block)) {
            self.positions[edge] = position;
            let target = body.target(edge);
            if !is_plain(body, edge) || self.dominators.dominates(target, block) {
                continue;
            }
            self.joins.arrived[target] += 1;
            let is_join = body.edges_in(target).len() > 1;
            if !is_join && body.edge_args(edge).is_empty() {
                continue;
            }
            let mark = self.mark();
            self.take(body, edge);
            let is_first = self.joins.arrived[target] == 1;
            for (&arg, &passed) in body.block_args(target).iter().zip(body.edge_args(edge)) {
                let (ours, theirs) = (self.range(body, passed), self.joins.args[arg]);
                self.joins.args[arg] =
                    if is_first { ours } else { ours.zip(theirs).map(|(a, b)| a.union(b)) };
            }
            if is_join {
                // What the target's dominator knew needs no agreement.
                let own =
                    self.scopes.get(self.dominators.depth(target) as usize).unwrap_or(&mark).undo;
                self.share(target, own, is_first);
                visit(self, edge);
            }
            self.go_back(mark);
        }
    }

    fn share(&mut self, target: Block, since: usize, is_first: bool) {
        let (known, shared) = (&self.known, &mut self.joins.shared[target]);
        if is_first {
            let latest = self.undo[since..].iter().rev().take(MAX_OFFERED);
            shared.extend(latest.filter_map(|&(value, _)| Some((value, known[value].range?))));
            return;
        }
        shared.retain_mut(|(value, range)| {
            known[*value].range.is_some_and(|ours| {
                *range = range.union(ours);
                !range.is_full()
            })
        });
    }
}

/// Whether `next` stands in `order` to `arg`, from which it is computed without wrapping.
fn steps(body: &Body, arg: Value, next: Value, order: IntPredicate) -> bool {
    let promise = if order.is_signed() { Flags::NSW } else { Flags::NUW };
    next == arg
        || body.with_constant(next, Opcode::ADD).is_some_and(|(from, step)| {
            let falls = order.is_signed() && step.is_negative();
            from == arg
                && body.flags_of(next).contains(promise)
                && falls == (order == IntPredicate::Sle)
        })
}
