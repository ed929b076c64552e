//! Unrolling by a factor.
//!
//! If the trip count is known on entry, a new loop runs whole groups of iterations with one test
//! each, and the old loop runs the rest. If not, a pragma can still have the body repeated with
//! all its tests.

use lapidary_analysis::{LoopHints, Scev};
use lapidary_ir::{Block, IntPredicate, Name, OP_COST, Opcode, Symbols, Traits, Type};

use super::{PRAGMA_LIMIT, Wish};
use crate::edit::cfg::{Args, append_branch, keep_only_edge};
use crate::loops::{Expander, LoopContext, LoopCopy, LoopShape, LoopUnit};

/// The greatest factor that is chosen without a pragma.
const MAX_FACTOR: u32 = 4;

/// What the counter, test and branch cost, which a group has only once.
const OVERHEAD: u32 = 3 * OP_COST;

/// The most instructions that computing the trip count may take.
const MAX_COUNT_COST: u32 = 6;

pub(super) fn unroll(
    unit: &mut LoopUnit,
    cx: &mut LoopContext,
    shape: &LoopShape,
    wish: Wish,
    threshold: u32,
) -> Option<()> {
    let (symbols, hints) = (cx.symbols(), unit.hints(shape));
    let limit = if wish == Wish::None { threshold } else { PRAGMA_LIMIT };
    let size = unit.cost_of_copying(symbols, cx.target(), shape, limit)?;
    let factor = match wish {
        Wish::By(factor) => u32::try_from(factor).ok()?,
        Wish::Unroll => MAX_FACTOR,
        Wish::None if may_pay(unit, symbols, shape) => {
            let fitting = threshold.saturating_sub(OVERHEAD) / size.saturating_sub(OVERHEAD).max(1);
            1 << fitting.min(MAX_FACTOR).checked_ilog2()?
        }
        _ => return None,
    };
    (factor > 1 && size.saturating_mul(factor) <= PRAGMA_LIMIT).then_some(())?;
    let count = latch_count(unit, symbols, shape).filter(|&count| {
        let expressions = &unit.memo.expressions;
        let is_allowed =
            expressions.as_number(count).is_some() || !hints.has(cx.ir(), "unroll.runtime.disable");
        factor.is_power_of_two()
            && is_allowed
            && (wish != Wish::None || expressions.cost(count) <= MAX_COUNT_COST)
    });
    if wish == Wish::None {
        let most = unit.evolution(symbols).max_backedge_count(shape.id)?;
        (count.is_some() && most >= 4 * u64::from(factor) && unit.spend_growth(size * factor))
            .then_some(())?;
    }
    let done = hints.edited(cx.ir(), &["unroll."], &[("unroll.disable", None)]);
    unit.set_hints(unit.body.edge_op(shape.back), done);
    unit.close_debug_records(shape);
    match count {
        Some(count) => run_in_groups(unit, symbols, shape, factor, count),
        None => repeat_with_tests(unit, symbols, shape, factor),
    }
    Some(())
}

/// Whether the test is a large part of what a loop does.
fn may_pay(unit: &LoopUnit, symbols: &Symbols, shape: &LoopShape) -> bool {
    let (body, hints) = (&unit.body, unit.hints(shape));
    // What the vectorizer leaves over runs a few times at most.
    let is_remainder = hints.has(body.cx(), "isvectorized");
    !(unit.is_for_size(symbols) || unit.function_has(symbols, Name::COLD) || is_remainder)
        && shape.exit_edges.len() == 1
        && !unit.ops(shape).any(|op| body.has_traits(op, Traits::CALL))
}

/// The number of the iteration in which the latch leaves the loop, in 64 bits.
fn latch_count(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Option<Scev> {
    let edge = shape.latch_exit(&unit.body)?;
    let mut evolution = unit.evolution(symbols);
    let count = evolution.exit_counts(shape.id).iter().find(|exit| exit.edge == edge)?.count?;
    Some(evolution.truncate(count, 64)).filter(|&count| unit.can_expand(count))
}

/// Makes `factor` iterations in a row, the first with the header's arguments. Returns the first
/// block and the last copy, whose back edge leads to the old header.
fn chain(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    factor: u32,
    keeps_tests: bool,
) -> (Block, LoopCopy) {
    let mut copy = LoopCopy::default();
    unit.copy_blocks(symbols, shape, &mut copy);
    let first = copy.block(shape.header);
    for _ in 1..factor {
        let Some(back) = copy.back else { break };
        let branch = unit.body.edge_op(back);
        unit.set_hints(branch, LoopHints(None));
        let position = unit.body.edges(branch).iter().position(|&edge| edge == back);
        if let Some(position) = position.filter(|_| !keeps_tests) {
            keep_only_edge(&mut unit.body, branch, position);
        }
        copy = unit.insert_iteration(symbols, shape, back);
    }
    (first, copy)
}

fn repeat_with_tests(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape, factor: u32) {
    let (first, last) = chain(unit, symbols, shape, factor, true);
    for edge in last.back.into_iter().chain([shape.entry]) {
        let args = Args::from(unit.body.edge_args(edge));
        unit.body.redirect_edge(edge, first, &args);
    }
    if let Some(back) = last.back {
        unit.set_hints(unit.body.edge_op(back), unit.hints(shape));
    }
}

fn run_in_groups(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    factor: u32,
    count: Scev,
) {
    let number = |number: i64| symbols.cx().uint(Type::I64, number as u64);
    let mut before = Expander::before(shape.entry_jump(&unit.body));
    let count = before.expand(unit, count);
    let (first, last) = chain(unit, symbols, shape, factor, false);
    let hints = unit.hints(shape).edited(symbols.cx(), &[], &[]);
    let body = &mut unit.body;
    let count = before.freeze(body, count);
    let has_group = before.compare(body, IntPredicate::Uge, count, number(i64::from(factor) - 1));
    let trips = before.binary(body, Opcode::ADD, count, number(1));
    let grouped = before.binary(body, Opcode::AND, trips, number(-i64::from(factor)));
    let rest = before.binary(body, Opcode::AND, trips, number(i64::from(factor) - 1));
    let has_rest = before.compare(body, IntPredicate::Ne, rest, number(0));
    let left = body.add_block_arg(first, Type::I64);

    if let Some((back, exit)) = last.back.zip(shape.latch_exit(body)) {
        let (old, latch) = (body.edge_op(back), body.source(back));
        let at_end = Expander::before(old);
        let left = at_end.binary(body, Opcode::ADD, left, number(-i64::from(factor)));
        let goes_on = at_end.compare(body, IntPredicate::Ne, left, number(0));
        let (carried, results) = (Args::from(body.edge_args(back)), last.map(body.edge_args(exit)));
        let (after, again) = (body.insert_block_after(latch), [&carried[..], &[left]].concat());
        append_branch(
            body,
            after,
            old,
            has_rest,
            &[(shape.header, &carried), (body.target(exit), &results)],
        );
        let branch = append_branch(body, latch, old, goes_on, &[(first, &again), (after, &[])]);
        body.erase(old);
        unit.set_hints(branch, hints);
    }
    let [to_groups, _] = unit.branch_before(shape, has_group, first, shape.header);
    unit.body.push_edge_arg(to_groups, grouped);
}
