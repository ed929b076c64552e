//! Putting an op, or a copy of it, somewhere else.

use lapidary_ir::{Block, Body, NewOp, Op, Point, Traits, Value};
use smallvec::SmallVec;

/// The first point of a block at which an ordinary op may stand.
pub(crate) fn top_of(body: &Body, block: Block) -> Point {
    let pad = body.first_op(block).filter(|&first| body.has_traits(first, Traits::EXCEPTION_PAD));
    pad.map_or(Point::Start(block), Point::After)
}

/// Inserts a copy of an op that has no regions.
pub(crate) fn copy_of(body: &mut Body, op: Op, at: Point) -> Op {
    let operands: SmallVec<[_; 4]> = body.operands(op).into();
    copy_with(body, op, &operands, at)
}

/// The same with other operands.
pub(crate) fn copy_with(body: &mut Body, op: Op, operands: &[Value], at: Point) -> Op {
    let NewOp { opcode, ty, flags, props, notes, location, origin, .. } = body.describe(op);
    let new = NewOp { opcode, ty, operands, flags, props, notes, location, origin };
    let copy = body.insert(at, new);
    for index in 0..body.further_results(op).len() {
        body.add_result(copy, body.ty(body.further_results(op)[index]));
    }
    copy
}
