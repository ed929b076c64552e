//! The ops that passes must leave as they are.

use lapidary_ir::{Body, Flags, Op, Opcode, Props, Tail, Traits};

/// Whether an op is a `musttail` call, which must be followed by a return of its own result.
pub(crate) fn is_must_tail(body: &Body, op: Op) -> bool {
    body.has_traits(op, Traits::CALL) && body.flags(op).tail() == Tail::Must
}

/// Whether an op that we do not know branches. Its edges can take no new argument.
pub(crate) fn is_unknown_branch(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::UNKNOWN && !body.edges(op).is_empty()
}

/// Whether a `load` or a `store` is volatile or atomic.
pub(crate) fn is_volatile_or_atomic(body: &Body, op: Op) -> bool {
    body.flags(op).contains(Flags::VOLATILE) || body.props(op) != Props::NONE
}
