//! Identities of floating-point arithmetic that hold to the last bit, NaN payloads apart.

use lapidary_ir::{FloatKind, Op, Opcode};
use lapidary_pass::{Rewrite, Rewriter};

use super::Rules;

const EXTREMES: &[Opcode] = &[Opcode::MINIMUM, Opcode::MAXIMUM, Opcode::MINNUM, Opcode::MAXNUM];

pub(super) const RULES: Rules = &[
    ("Idle minima and maxima erased", idle_extreme, EXTREMES),
    ("Negations on both sides cancelled", cancel_negations, &[Opcode::FMUL, Opcode::FDIV]),
    ("Negated first terms subtracted", subtract_negated, &[Opcode::FADD]),
];

/// An extreme of a number and itself, or of a number and what never wins.
fn idle_extreme(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let &[left, right] = body.operands(op) else { return None };
    if left == right {
        return Some(left.into());
    }
    let (other, constant) = if left.is_const() { (right, left) } else { (left, right) };
    let bits = body.cx.as_float(body.cx.lane_value(constant))?;
    let number = match body.cx.float_kind(body.cx.scalar_type(body.ty(constant)))? {
        FloatKind::Single => f32::from_bits(bits as u32).into(),
        FloatKind::Double => f64::from_bits(bits as u64),
        _ => return None,
    };
    let never_wins = match body.opcode(op) {
        Opcode::MINIMUM => number == f64::INFINITY,
        Opcode::MAXIMUM => number == f64::NEG_INFINITY,
        _ => number.is_nan(),
    };
    never_wins.then(|| other.into())
}

fn cancel_negations(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let [left] = body.operands_of(body.operand(op, 0), Opcode::FNEG)?;
    let [right] = body.operands_of(body.operand(op, 1), Opcode::FNEG)?;
    body.morph(body.opcode(op), body.flags(op), &[left, right])
}

fn subtract_negated(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let [negated] = body.operands_of(body.operand(op, 0), Opcode::FNEG)?;
    body.morph(Opcode::FSUB, body.flags(op), &[body.operand(op, 1), negated])
}
