//! Calls of intrinsics.

use lapidary_ir::{Flags, Intrinsic, NewOp, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};
use smallvec::SmallVec;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    ("intrinsic-to-op", &[Opcode::CALL], intrinsic_to_op),
    ("idle-intrinsic", &[Opcode::CALL], idle_intrinsic),
    ("overflow-unread", &[Opcode::EXTRACTVALUE], overflow_unread),
];

/// An intrinsic that spells a built-in op becomes that op, which every pass knows.
fn intrinsic_to_op(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let Intrinsic::Op(opcode) = r.intrinsic(r.symbols, op)? else { return None };
    let call = r.as_call(r.symbols, op).filter(|_| r.effects(r.symbols, op).is_pure())?;
    let (flags, operands) = opcode.intrinsic_operands(call.args);
    let operands: SmallVec<[Value; 3]> = operands.into();
    let flags = flags | r.flags(op) & Flags::PROMISES;
    Some(r.build(NewOp::new(opcode, r.result_type(op), &operands).flags(flags)).into())
}

/// Assuming what is true, and copying or filling no bytes.
fn idle_intrinsic(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let is_idle = match (r.intrinsic(r.symbols, op)?, &r.operands(op)[1..]) {
        (Intrinsic::Assume, [Value::TRUE]) => true,
        (
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset,
            &[to, from, size, Value::FALSE],
        ) => r.cx.is_zero(size) || to == from,
        _ => false,
    };
    is_idle.then(|| {
        r.erase(op);
        Rewrite::Done
    })
}

/// Checked arithmetic whose check nobody reads is plain arithmetic.
fn overflow_unread(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let checked = r.operand(op, 0);
    let call = r
        .defining_op(checked)
        .filter(|_| r.has_one_use(checked) && r.cx.props_path(r.props(op)) == [0])?;
    let (Intrinsic::WithOverflow { opcode, .. }, &[_, left, right]) =
        (r.intrinsic(r.symbols, call)?, r.operands(call))
    else {
        return None;
    };
    r.morph(opcode, Flags::NONE, &[left, right])
}
