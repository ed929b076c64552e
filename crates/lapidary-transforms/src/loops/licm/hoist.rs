//! Hoisting into the preheader.

use lapidary_ir::{Block, Body, Effects, Name, Op, Opcode, Point, Spelling, Symbols, Traits, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::LoopMemory;
use crate::loops::{LoopShape, LoopUnit};

/// A case of a switch with this many ways runs too seldom to be worth a register for the whole loop.
const MANY_WAYS: usize = 8;

/// The ops that may fault or touch memory and that run whenever a loop is entered.
pub(super) fn sure_ops(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> FxHashSet<Op> {
    let mut evolution = unit.evolution(symbols);
    let (body, loops) = (evolution.body(), &evolution.graph().loops);
    let mut sure = FxHashSet::default();
    // The forward edges from the blocks passed to those still ahead, in all and for each of these.
    let (mut open, mut open_to) = (0, FxHashMap::<Block, usize>::default());
    for &block in loops.blocks(shape.id) {
        open -= open_to.remove(&block).unwrap_or(0);
        let inner = loops.headed_by(block).filter(|&inner| inner != shape.id);
        if inner.is_some_and(|inner| evolution.max_backedge_count(inner).is_none()) {
            break;
        }
        let is_passed = open == 0 && loops.innermost(block) == Some(shape.id);
        for op in body.ops(block) {
            let effects = body.effects(symbols, op);
            if is_passed && effects.contains(Effects::PARTIAL) {
                sure.insert(op);
            }
            if !effects.always_continues() {
                return sure;
            }
        }
        for next in body.successors(block) {
            if next == shape.header || !loops.contains(shape.id, next) {
                return sure;
            }
            if loops.headed_by(next).is_none_or(|inner| !loops.contains(inner, block)) {
                open += 1;
                *open_to.entry(next).or_default() += 1;
            }
        }
    }
    sure
}

/// Whether an op only computes its results, perhaps from memory.
pub(super) fn is_movable(body: &Body, op: Op, effects: Effects) -> bool {
    (effects - Effects::READ).is_pure()
        && body.regions(op).is_empty()
        && !body.has_traits(op, Traits::TERMINATOR)
        && ![Type::VOID, Type::TOKEN].contains(&body.result_type(op))
}

/// Returns how many ops were hoisted.
pub(super) fn hoist(
    unit: &mut LoopUnit,
    shape: &LoopShape,
    memory: &mut LoopMemory,
    sure: &FxHashSet<Op>,
) -> usize {
    let symbols = memory.alias.symbols();
    let (mut count, mut seldom) = (0, FxHashSet::default());
    for position in 0..unit.blocks(shape).len() {
        let (body, block) = (&unit.body, unit.blocks(shape)[position]);
        let is_case = |&edge| body.edges(body.edge_op(edge)).len() >= MANY_WAYS;
        let is_rare = |edge| is_case(edge) || seldom.contains(&body.source(*edge));
        let is_under_rare =
            unit.graph.dominators.parent(block).is_some_and(|it| seldom.contains(&it));
        if position > 0
            && (is_under_rare || body.edges_in(block).iter().all(is_rare))
            && !unit.graph.dominators.dominates(block, shape.latch)
        {
            seldom.insert(block);
            continue;
        }
        if unit.graph.loops.innermost(block) != Some(shape.id) {
            continue;
        }
        let mut next = body.first_op(block);
        while let Some(op) = next {
            let body = &unit.body;
            next = body.next_op(op);
            if !body.operands(op).iter().all(|&operand| unit.is_invariant(shape, operand)) {
                continue;
            }
            let (effects, is_sure) = (body.effects(symbols, op), sure.contains(&op));
            let may_move = is_movable(body, op, effects)
                && (is_sure
                    || effects.is_speculatable()
                    || body.opcode(op) == Opcode::LOAD
                        && memory.is_readable_before(unit, shape, op))
                && (!effects.contains(Effects::READ) || memory.keeps_input_of(unit, shape, op));
            if may_move {
                let jump = shape.entry_jump(body);
                move_before(&mut unit.body, op, jump, is_sure, memory.declares_scopes);
                count += 1;
            }
        }
    }
    count
}

/// Moves an op, without the promises that held only where it stood.
fn move_before(body: &mut Body, op: Op, before: Op, is_sure: bool, leaves_scopes: bool) {
    body.move_op(op, Point::Before(before));
    if body.spelling() == Spelling::Mlir {
        return;
    }
    body.set_location(op, body.location(op).map(|location| body.cx().without_line(location)));
    if body.notes(op) != lapidary_ir::Dict::EMPTY {
        let notes = body.cx().retain_attrs(body.notes(op), |note| match note.key {
            Name::RANGE | Name::NONNULL | Name::ALIGN => true,
            Name::ALIAS_SCOPE | Name::NOALIAS => is_sure && !leaves_scopes,
            Name::ACCESS_GROUP => false,
            _ => is_sure,
        });
        body.set_notes(op, notes);
    }
}
