//! Trip counts: how often a loop goes back to its header before an exit is taken.
//!
//! Counts are exact expressions that do not vary in the loop and that fit in 64 bits. Branching on
//! poison is undefined, so the exact forms of what an exit compares hold whenever it is reached. If
//! the loop is left before that, the count may be poison.

use std::rc::Rc;

use lapidary_ir::{Block, Edge, Effects, IntPredicate, Opcode, Props, Traits};
use smallvec::SmallVec;

use super::guards::{Comparison, Guards};
use super::values::MAX_HEADER_EDGES;
use super::{EXACT, Evolution, Interval, Scev, Sign};
use crate::{Loop, LoopHints};

/// How many of the blocks that every iteration passes are searched for exits, besides the header.
const MAX_SPINE: usize = 48;

/// The most ops that are searched for another way out of a loop.
const MAX_SEARCHED_OPS: usize = 512;

/// An exit that every iteration passes before it goes back to the header.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExitCount {
    /// The edge that leaves the loop.
    pub edge: Edge,
    /// The number of the first iteration that takes it, unless the loop is left before.
    pub count: Option<Scev>,
    /// Numbers of iterations that none goes beyond.
    pub(super) limits: SmallVec<[Scev; 2]>,
}

/// An exit whose count is wanted.
struct Exit<'a> {
    of: Loop,
    at: Block,
    /// What holds while the loop goes on.
    test: Comparison,
    guards: &'a Guards,
}

impl Evolution<'_> {
    /// The exits of a loop about which something is known, in the order in which they are passed.
    pub fn exit_counts(&mut self, of: Loop) -> Rc<[ExitCount]> {
        if let Some(known) = self.memo.exits.get(&of) {
            return known.clone().unwrap_or_default();
        }
        self.memo.exits.insert(of, None);
        let earlier = self.memo.provisional.len();
        let exits: Rc<[ExitCount]> = self.deeper(|this| this.count_exits(of)).unwrap_or_default();
        for key in self.memo.provisional.split_off(earlier) {
            if self.memo.values.get(&key).is_some_and(|&it| self.as_recurrence(it, of).is_none()) {
                self.memo.values.remove(&key);
            }
        }
        self.memo.exits.insert(of, Some(exits.clone()));
        exits
    }

    /// How often a loop goes back to its header, unless a call leaves it.
    pub fn backedge_count(&mut self, of: Loop) -> Option<Scev> {
        let exits = self.exit_counts(of);
        let mut counts = SmallVec::<[Scev; 4]>::new();
        for edge in self.live_exits(of)? {
            counts.push(exits.iter().find(|exit| exit.edge == edge)?.count?);
        }
        let guards = self.guards_in(Some(of));
        counts.into_iter().reduce(|first, second| self.earlier(first, second, &guards))
    }

    /// How often a loop goes back to its header at most.
    pub fn max_backedge_count(&mut self, of: Loop) -> Option<u64> {
        match (self.memo.most_backedges.get(&of), self.memo.exits.get(&of)) {
            (Some(&known), _) => return known,
            (_, Some(None)) => return None,
            _ => {}
        }
        let (exits, guards) = (self.exit_counts(of), self.guards_in(Some(of)));
        let limits = exits.iter().flat_map(|exit| &exit.limits);
        let most = limits.map(|&limit| self.bounds(limit, &guards).most).min();
        let most = most.map(|most| u64::try_from(most.max(0)).unwrap_or(u64::MAX));
        self.memo.most_backedges.insert(of, most);
        most
    }

    /// The edges that leave a loop and that no constant condition rules out.
    fn live_exits(&self, of: Loop) -> Option<SmallVec<[Edge; 4]>> {
        let (body, loops) = (self.body, &self.graph.loops);
        let edges = loops.blocks(of).iter().flat_map(|&block| body.edges_out(block)).copied();
        let is_live = |&edge: &Edge| {
            let branch = body.edge_op(edge);
            !loops.contains(of, body.target(edge))
                && (body.opcode(branch) != Opcode::BR
                    || body.operand(branch, 0) != (body.edges(branch)[0] != edge).into())
        };
        (!loops.is_stale(of)).then(|| edges.filter(is_live).collect())
    }

    /// The lesser of two counts, of which the second means nothing if the first is zero.
    fn earlier(&mut self, first: Scev, second: Scev, guards: &Guards) -> Scev {
        for (lesser, greater) in [(first, second), (second, first)] {
            let lead = self.subtract(greater, lesser);
            // The second may be poison, unless it is made of the same values as the first.
            let is_defined =
                lesser == first || self.as_number(lead).or(self.as_number(second)).is_some();
            if is_defined && self.is_non_negative(lead, guards) {
                return lesser;
            }
        }
        let [first, second] = [first, second].map(|count| self.truncate(count, 64));
        let second = self.frozen(second);
        let least = self.extreme(Opcode::UMIN, first, second);
        self.extend_whole(least, Sign::Unsigned, guards)
    }

    fn count_exits(&mut self, of: Loop) -> Option<Rc<[ExitCount]>> {
        let (body, loops, tree) = (self.body, &self.graph.loops, &self.graph.dominators);
        let header = loops.header(of);
        (loops.is_natural(of) && body.edges_in(header).len() <= MAX_HEADER_EDGES).then_some(())?;
        let latches = body.predecessors(header).filter(|&source| loops.contains(of, source));
        let last = latches.reduce(|first, second| tree.common_dominator(first, second))?;
        let below = tree.ancestors(last).take_while(|&block| block != header).take(MAX_SPINE);
        let spine: SmallVec<[Block; 8]> = below.chain([header]).collect();
        let mut exits = Vec::new();
        for &at in spine.iter().rev().filter(|&&block| loops.innermost(block) == Some(of)) {
            let branch = body.last_op(at)?;
            let (Opcode::BR, &[yes, no]) = (body.opcode(branch), body.edges(branch)) else {
                continue;
            };
            let stays = loops.contains(of, body.target(yes));
            if stays == loops.contains(of, body.target(no)) {
                continue;
            }
            let condition = body.operand(branch, 0);
            let (comparisons, mut is_all) = self.comparisons(condition, stays);
            let mut limits = SmallVec::new();
            if condition == (!stays).into() {
                limits.push(self.number(EXACT, 0));
                is_all = true;
            }
            let mut count = limits.first().copied();
            for comparison in comparisons {
                let Some(limit) = self.first_failure(comparison, of, at) else {
                    is_all = false;
                    continue;
                };
                let guards = self.guards_in(Some(of));
                count = Some(count.map_or(limit, |count| self.earlier(count, limit, &guards)));
                limits.push(limit);
            }
            if limits.is_empty()
                && let Some(found) = self.count_by_running(of, condition, stays)
            {
                limits.push(self.number(EXACT, found));
                (count, is_all) = (limits.first().copied(), true);
            }
            if !limits.is_empty() {
                let edge = if stays { no } else { yes };
                exits.push(ExitCount { edge, count: count.filter(|_| is_all), limits });
            }
        }
        Some(exits.into())
    }

    /// The number of the first iteration in which a comparison does not hold.
    fn first_failure(&mut self, comparison: Comparison, of: Loop, at: Block) -> Option<Scev> {
        let (left, right) = (self.of_at(comparison.left, at)?, self.of_at(comparison.right, at)?);
        let difference = self.subtract(left, right);
        let (start, step) = self.as_recurrence(difference, of)?;
        let guards = self.guards_in(Some(of));
        let exit = Exit { of, at, test: comparison, guards: &guards };
        let count = match comparison.predicate {
            IntPredicate::Eq => None,
            IntPredicate::Ne => self.until_equal(start, step, &exit),
            _ => self.until_past(comparison.sign(), &exit).or_else(|| {
                let other = comparison.same_sign.then_some(comparison.sign().other())?;
                self.until_past(other, &exit)
            }),
        };
        count.filter(|&count| self.is_invariant(count, of))
    }

    /// The first iteration in which `start + step * k`, which wraps, is zero.
    fn until_equal(&mut self, start: Scev, step: Scev, exit: &Exit) -> Option<Scev> {
        let step = self.as_number(step)?;
        let (distance, stride) = (self.scale(start, -step.signum()), step.abs());
        let exact = self.extend(distance, Sign::Unsigned, exit.guards);
        let (number, terms) = self.terms(exact);
        let divides = terms.iter().map(|term| term.0).chain([number]).all(|it| it % stride == 0)
            || stride.count_ones() == 1 && self.trailing_zeros(distance) >= stride.trailing_zeros();
        // A counter that stepped over its end would go on until it wrapped.
        let cannot_miss = |this: &mut Self| {
            [Sign::Unsigned, Sign::Signed].into_iter().any(|sign| {
                this.slack((exit.test.left, 0, exit.test.right), sign, exit.at)
                    .is_some_and(|slack| this.as_recurrence(slack, exit.of).is_some())
            }) && this.has_one_way_out(exit)
        };
        (divides || cannot_miss(self)).then_some(())?;
        let stride = self.number(EXACT, stride);
        Some(self.divide(exact, stride, exit.guards))
    }

    /// Whether nothing but this comparison, in this block, can end a loop.
    fn has_one_way_out(&self, &Exit { of, at, test, .. }: &Exit) -> bool {
        let (body, loops) = (self.body, &self.graph.loops);
        let condition = body.last_op(at).and_then(|last| body.as_icmp(body.operand(last, 0)));
        let ops = loops.blocks(of).iter().flat_map(|&block| body.ops(block));
        condition.is_some_and(|(_, left, right)| (left, right) == (test.left, test.right))
            && !loops.is_stale(of)
            // A loop inside it may never end.
            && loops.height(of) == 1
            && ops.enumerate().all(|(count, op)| {
                count < MAX_SEARCHED_OPS
                    && (body.has_traits(op, Traits::BRANCH)
                        || body.effects(self.symbols, op).always_continues())
            })
            && self.live_exits(of).is_some_and(|exits| exits.len() == 1)
    }

    /// Whether a loop would be undefined if it never left by this exit.
    fn must_end_at(&self, exit: &Exit) -> bool {
        let (body, loops) = (self.body, &self.graph.loops);
        let mut back_edges = body
            .edges_in(loops.header(exit.of))
            .iter()
            .filter(|&&edge| loops.contains(exit.of, body.source(edge)));
        let mut ops = loops.blocks(exit.of).iter().flat_map(|&block| body.ops(block));
        back_edges
            .all(|&edge| LoopHints::on(body, body.edge_op(edge)).has(body.cx(), "mustprogress"))
            && self.has_one_way_out(exit)
            && ops.all(|op| {
                body.opcode(op) == Opcode::STORE && body.props(op) == Props::NONE
                    || !body.effects(self.symbols, op).contains(Effects::WRITE)
            })
    }

    /// The first iteration in which an order, read with `sign`, no longer holds.
    fn until_past(&mut self, sign: Sign, exit: &Exit) -> Option<Scev> {
        let order @ (lesser, gap, greater) = exit.test.as_order()?;
        let (guards, width) = (exit.guards, self.width_of(lesser)?);
        let slack = self.slack(order, sign, exit.at)?;
        let [lesser, greater] = [self.of_at(lesser, exit.at)?, self.of_at(greater, exit.at)?]
            .map(|side| self.as_integer(side));
        let (slack, step) = (self.as_recurrence(slack, exit.of))
            .or_else(|| self.slack_before_wrapping(lesser, gap, greater, sign, exit))?;
        let (slack, stride) = (self.restate(slack, guards), self.scale(step, -1));
        let stride = self.restate(stride, guards);
        (self.bounds(stride, guards).least > 0).then_some(())?;

        // The order holds while `k * stride <= slack`.
        let reach = self.add(slack, stride);
        let is_one = self.as_number(stride) == Some(1);
        if (is_one && gap == 1 || self.bounds(reach, guards).most <= u64::MAX.into())
            && self.is_non_negative(reach, guards)
        {
            return Some(self.divide(reach, stride, guards));
        }
        let zero = self.number(64, 0);
        if self.bounds(reach, guards).is_within(Interval::of_width(64, Sign::Signed)) {
            let reach = self.truncate(reach, 64);
            let reach = self.extreme(Opcode::SMAX, reach, zero);
            let reach = self.extend_whole(reach, Sign::Unsigned, guards);
            return Some(self.divide(reach, stride, guards));
        }
        (gap == 1 && width == 64).then_some(())?;
        let first = self.number(EXACT, 0);
        let lesser = self.at_iteration(lesser, exit.of, first)?;
        let greater = self.at_iteration(greater, exit.of, first)?;
        let kind = if sign == Sign::Signed { Opcode::SMAX } else { Opcode::UMAX };
        let end = self.extreme(kind, lesser, greater);
        let mut count = self.subtract(end, lesser);
        if !is_one {
            // Rounds up without overflow.
            let (one, stride) = (self.number(64, 1), self.truncate(stride, 64));
            let any = self.extreme(Opcode::UMIN, count, one);
            let rest = self.subtract(count, any);
            let rest = self.quotient(rest, stride);
            count = self.add(any, rest);
        }
        Some(self.extend_whole(count, Sign::Unsigned, guards))
    }

    /// The start and step of the slack of an order, one of whose sides passes the other before it
    /// can wrap.
    fn slack_before_wrapping(
        &mut self,
        lesser: Scev,
        gap: i128,
        greater: Scev,
        sign: Sign,
        exit: &Exit,
    ) -> Option<(Scev, Scev)> {
        let rises = self.is_invariant(greater, exit.of);
        let (counter, end, direction) =
            if rises { (lesser, greater, 1) } else { (greater, lesser, -1) };
        let (start, step) = self.as_recurrence(counter, exit.of)?;
        let stride = Some(self.as_number(step)? * direction).filter(|&stride| stride > 0)?;
        self.is_invariant(end, exit.of).then_some(())?;
        let [start, end] = [start, end].map(|it| self.extend(it, sign, exit.guards));
        let furthest = self.offset(end, direction * (stride - gap));
        // Once it has wrapped, a counter with such a stride only repeats values that passed the test.
        let stops_in_time = stride == gap
            || self.fits(furthest, self.width(counter), sign, exit.guards)
            || stride.count_ones() == 1 && self.must_end_at(exit);
        stops_in_time.then(|| {
            let slack = self.sum(EXACT, -gap, &[(direction, end), (-direction, start)]);
            (slack, self.number(EXACT, -stride))
        })
    }

    /// The quotient, rounded down, of exact expressions that are unsigned 64-bit numbers.
    fn divide(&mut self, dividend: Scev, divisor: Scev, guards: &Guards) -> Scev {
        if let Some(by) = self.as_number(divisor) {
            let (number, mut terms) = self.terms(dividend);
            if by == 1 || terms.iter().all(|term| term.0 % by == 0) {
                terms.iter_mut().for_each(|term| term.0 /= by);
                return self.sum(EXACT, number.div_euclid(by), &terms);
            }
        }
        let [dividend, divisor] = [dividend, divisor].map(|it| self.truncate(it, 64));
        let quotient = self.quotient(dividend, divisor);
        self.extend_whole(quotient, Sign::Unsigned, guards)
    }
}
