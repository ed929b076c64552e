//! Rules for `scf.if` and `affine.if`.

use lapidary_ir::{Block, Body, NewOp, Op, Opcode, Point, Type, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rules, is_from_outside};

const IF: &[Opcode] = &[Opcode::SCF_IF];

pub(super) const RULES: Rules = &[
    ("Empty else regions removed", drop_empty_else, &[Opcode::SCF_IF, Opcode::AFFINE_IF]),
    ("Conditions known in their regions", use_condition, IF),
    ("Negated conditions turned round", turn_round, IF),
    ("Conditional results made selects", select_results, IF),
    ("Neighbouring conditionals merged", merge_with_previous, IF),
    ("Nested conditionals merged", merge_with_inner, IF),
];

/// The terminator of the region at `index`.
fn yield_of(body: &Body, op: Op, index: usize) -> Option<Op> {
    body.last_op(body.region_entry(op, index)?)
}

fn drop_empty_else(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let end = yield_of(body, op, 1).filter(|&end| body.prev_op(end).is_none())?;
    let block = body.block_of(end);
    body.operands(end).is_empty().then(|| body.erase_block(block)).map(|()| Rewrite::Done)
}

/// How many uses of a condition are looked at.
const MAX_USES: usize = 64;

/// The block of `op` that `inner` lies in, at any depth.
fn branch_around(body: &Body, op: Op, inner: Op) -> Option<Block> {
    let mut outward = std::iter::successors(Some(inner), |&inner| body.parent_op(inner));
    outward.find(|&inner| body.parent_op(inner) == Some(op)).map(|inner| body.block_of(inner))
}

fn use_condition(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let uses = body.uses(body.operand(op, 0)).take(MAX_USES);
    let inside: Vec<_> =
        uses.filter_map(|slot| Some((slot, branch_around(body, op, body.user(slot))?))).collect();
    for &(slot, branch) in &inside {
        let holds = body.region_entry(op, 0) == Some(branch);
        body.set_use(slot, holds.into());
    }
    inside.first().map(|_| Rewrite::Done)
}

fn turn_round(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let condition = body.as_not(body.operand(op, 0))?;
    body.region_entry(op, 1)?;
    body.set_operand(op, 0, condition);
    body.swap_regions(op, 0, 1);
    Some(Rewrite::Done)
}

/// A result that only chooses between two values from outside.
fn select_results(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (yes, no, mut done) = (yield_of(body, op, 0)?, yield_of(body, op, 1)?, None);
    for (index, result) in Vec::from_iter(body.results(op)).into_iter().enumerate() {
        let operands = [body.operand(op, 0), body.operand(yes, index), body.operand(no, index)];
        if !body.is_unused(result) && operands.iter().all(|&it| is_from_outside(body, op, it)) {
            let select = body.build(NewOp::new(Opcode::SELECT, body.ty(result), &operands));
            body.replace_all_uses(result, select);
            done = Some(Rewrite::Done);
        }
    }
    done
}

/// `if c {A} else {B}; if c {C} else {D}` becomes `if c {A; C} else {B; D}`.
fn merge_with_previous(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let first = body.prev_op(op).filter(|&first| body.opcode(first) == Opcode::SCF_IF)?;
    let (condition, earlier) = (body.operand(op, 0), body.operand(first, 0));
    let is_opposite =
        body.as_not(condition) == Some(earlier) || body.as_not(earlier) == Some(condition);
    if condition != earlier && !is_opposite
        || body.results(first).any(|result| body.feeds_affine_index(result))
        || body.is_graph_region(body.region_of(body.block_of(op)))
    {
        return None;
    }
    let prepare = body.carrier(op)?.prepare;
    prepare(body, first);
    prepare(body, op);
    if is_opposite {
        body.swap_regions(op, 0, 1);
    }
    let ends = [yield_of(body, first, 0)?, yield_of(body, first, 1)?];
    for (index, result) in Vec::from_iter(body.results(first)).into_iter().enumerate() {
        for slot in Vec::from_iter(body.uses(result)) {
            if let Some(branch) = branch_around(body, op, body.user(slot)) {
                let side = usize::from(body.region_entry(op, 0) != Some(branch));
                let yielded = body.operand(ends[side], index);
                body.set_use(slot, yielded);
            }
        }
    }
    for (side, end) in ends.into_iter().enumerate() {
        let region = body.regions(op)[side];
        let later = body.hoist_region(region, &[], end)?;
        let yielded = [body.operands(end), body.operands(later)].concat();
        body.set_operands(end, &yielded);
    }
    let types: Vec<Type> = body.results(op).map(|result| body.ty(result)).collect();
    let results: Vec<Value> = types.into_iter().map(|ty| body.add_result(first, ty)).collect();
    super::replace(body, op, &results)
}

/// `if a { if b {X} }` becomes `if a && b {X}`, if both only yield the same otherwise.
fn merge_with_inner(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let end = yield_of(body, op, 0)?;
    let inner = body.prev_op(end).filter(|&inner| body.prev_op(inner).is_none())?;
    let otherwise = |op| match yield_of(body, op, 1) {
        Some(end) => body.prev_op(end).is_none().then(|| body.operands(end)),
        None => Some(&[][..]),
    };
    if body.opcode(inner) != Opcode::SCF_IF
        || otherwise(op)? != otherwise(inner)?
        || !body.results(inner).eq(body.operands(end).iter().copied())
    {
        return None;
    }
    // The inner condition may be poison where the outer is false, so this is no `and`.
    let operands = [body.operand(op, 0), body.operand(inner, 0), Value::FALSE];
    let both = body.build(NewOp::new(Opcode::SELECT, Type::I1, &operands));
    body.set_operand(inner, 0, both);
    body.move_op(inner, Point::Before(op));
    let results = body.operands(end).to_vec();
    super::replace(body, op, &results)
}
