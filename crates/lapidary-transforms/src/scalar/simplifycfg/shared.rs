//! Work that both sides of a branch do is done once, before the branch or after the join.
//!
//! ```text
//! yes: %p = gep %a, %i; store %x, %p; br join          %p = gep %a, %i
//! no:  %q = gep %a, %i; store %y, %q; br join    =>    ...
//!                                                      join(%v): store %v, %p
//! ```

use lapidary_ir::{Block, Body, Effects, Flags, Op, Opcode, Point, Spelling};
use lapidary_pass::PassContext;

use super::chains::private_target;
use crate::edit::obstacles::is_volatile_or_atomic;
use crate::scalar::early_cse::merge_into;

/// How many ops at the start of each side are looked at.
const MAX_OPS: usize = 12;

fn is_same(body: &Body, first: Op, second: Op) -> bool {
    let kind = |op| {
        (
            body.opcode(op),
            body.result_type(op),
            body.props(op),
            body.flags(op).without(Flags::PROMISES),
        )
    };
    kind(first) == kind(second) && body.operands(first) == body.operands(second)
}

/// The first ops of a side that could as well run at its start.
fn movable(body: &Body, cx: &PassContext, side: Block) -> impl Iterator<Item = Op> {
    let is_passive =
        |&op: &Op| (Effects::READ | Effects::PARTIAL).contains(body.effects(cx.symbols(), op));
    let has_operands =
        move |&op: &Op| body.operands(op).iter().all(|&it| body.defining_block(it) != Some(side));
    let is_plain = |&op: &Op| body.opcode(op) != Opcode::CALL && body.regions(op).is_empty();
    body.ops(side).take(MAX_OPS).take_while(is_passive).filter(has_operands).filter(is_plain)
}

/// The op is now on the way to two lines, so it belongs to neither.
fn merge(body: &mut Body, op: Op, kept: Op) {
    if body.location(op) != body.location(kept) {
        body.set_location(kept, body.location(kept).map(|it| body.cx().without_line(it)));
    }
    merge_into(body, op, kept);
}

pub(super) fn hoist(body: &mut Body, cx: &PassContext, branch: Op) -> Option<()> {
    let (Opcode::BR, Spelling::Llvm, &[yes, no]) =
        (body.opcode(branch), body.spelling(), body.edges(branch))
    else {
        return None;
    };
    let (yes, no) = private_target(body, yes).zip(private_target(body, no))?;
    let twin = |ours| movable(body, cx, no).find(|&theirs| is_same(body, ours, theirs));
    let (ours, theirs) = movable(body, cx, yes).find_map(|ours| Some((ours, twin(ours)?)))?;
    body.move_op(ours, Point::Before(branch));
    merge(body, theirs, ours);
    Some(())
}

/// Moves into `join` the stores to one place with which both ways into it end.
pub(super) fn sink_stores(body: &mut Body, join: Block) -> Option<()> {
    let (Spelling::Llvm, &[left, right]) = (body.spelling(), body.edges_in(join)) else {
        return None;
    };
    let last_store = |edge| {
        let jump = Some(body.edge_op(edge)).filter(|&end| body.opcode(end) == Opcode::JUMP)?;
        let is_plain = |&op: &Op| !is_volatile_or_atomic(body, op);
        body.prev_op(jump).filter(|&op| body.opcode(op) == Opcode::STORE).filter(is_plain)
    };
    let (ours, theirs) = last_store(left).zip(last_store(right))?;
    let (address, ty) = (body.operand(ours, 1), body.ty(body.operand(ours, 0)));
    // In a loop's header, an address of that block would be the next iteration's.
    let is_alike = (body.operand(theirs, 1), body.ty(body.operand(theirs, 0))) == (address, ty)
        && body.flags(ours) == body.flags(theirs)
        && body.defining_block(address) != Some(join);
    (is_alike && !body.cx().is_aggregate(ty)).then_some(())?;
    let stored = body.add_block_arg(join, ty);
    body.push_edge_arg(left, body.operand(ours, 0));
    body.push_edge_arg(right, body.operand(theirs, 0));
    body.move_op(ours, Point::Start(join));
    body.set_operand(ours, 0, stored);
    merge(body, theirs, ours);
    Some(())
}
