//! Exception pads, and the edges that enter them.

use super::{Verdict, require};
use crate::{Body, Flags, Op, Opcode, Traits, Type};

pub(super) fn pad(body: &Body, op: Op) -> Verdict {
    let (opcode, operands) = (body.opcode(op), body.operands(op));
    require(body.prev_op(op).is_none(), "must come first in its block, after any 'phi'")?;
    require(!body.is_entry(body.block_of(op)), "cannot stand in the entry block")?;
    if opcode == Opcode::LANDINGPAD {
        require(operands.iter().all(|clause| clause.is_const()), "needs constant clauses")?;
        let has_purpose = !operands.is_empty() || body.flags(op).contains(Flags::CLEANUP);
        return require(has_purpose, "needs a clause or 'cleanup'");
    }
    require(body.result_type(op) == Type::TOKEN, "gives a token")?;
    let &parent = operands.first().ok_or("needs a parent")?;
    if opcode == Opcode::CATCHPAD {
        let parent = body.opcode_of(parent);
        return require(parent == Some(Opcode::CATCHSWITCH), "must lie within a 'catchswitch'");
    }
    let is_in_pad = matches!(body.opcode_of(parent), Some(Opcode::CATCHPAD | Opcode::CLEANUPPAD));
    require(is_in_pad || body.cx().is_zero(parent), "must lie within another pad, or 'none'")?;
    let has_handler =
        body.edges(op).len() > usize::from(body.flags(op).contains(Flags::HAS_UNWIND_EDGE));
    require(opcode != Opcode::CATCHSWITCH || has_handler, "needs a handler")
}

/// Checks that a terminator leaves a pad of that kind.
pub(super) fn leaves(body: &Body, op: Op, pad: Opcode) -> Verdict {
    require(body.opcode_of(body.operand(op, 0)) == Some(pad), "must leave a pad of its own kind")
}

/// Checks that the edge at `position` of `op` enters a pad exactly if it unwinds.
#[inline]
pub(super) fn edge(body: &Body, op: Op, position: usize) -> Verdict {
    use Opcode as O;
    let edges = body.edges(op);
    let first = body.first_op(body.target(edges[position]));
    let pad = first.filter(|&first| body.has_traits(first, Traits::EXCEPTION_PAD));
    let pad = pad.map(|pad| body.opcode(pad));
    let is_funclet = matches!(pad, Some(O::CLEANUPPAD | O::CATCHSWITCH));
    let unwinds = || position + 1 == edges.len() && body.flags(op).contains(Flags::HAS_UNWIND_EDGE);
    match body.opcode(op) {
        O::INVOKE if position == 1 => require(
            is_funclet || pad == Some(O::LANDINGPAD),
            "an 'invoke' must unwind to a 'landingpad', a 'cleanuppad' or a 'catchswitch'",
        ),
        O::CATCHSWITCH if !unwinds() => require(
            pad == Some(O::CATCHPAD),
            "each handler of a 'catchswitch' must be a 'catchpad'",
        ),
        O::CATCHSWITCH | O::CLEANUPRET => {
            require(is_funclet, "a pad must unwind to a 'cleanuppad' or a 'catchswitch'")
        }
        _ => require(pad.is_none(), "only unwinding can enter a block that starts with a pad"),
    }
}
