//! Rules for the ops of arith, cf and func that no built-in op stands for.

use lapidary_ir::{Flags, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::induction::induction_range;
use super::{Rules, replace};

const EXTENDED: &[Opcode] =
    &[Opcode::ADDUI_EXTENDED, Opcode::MULSI_EXTENDED, Opcode::MULUI_EXTENDED];

pub(super) const RULES: Rules = &[
    ("Extended ops made plain", narrow_extended, EXTENDED),
    (
        "Extensions before index casts skipped",
        skip_extension,
        &[Opcode::INDEX_CAST, Opcode::INDEX_CASTUI],
    ),
    ("Casts of small indices undone", undo_narrowing, &[Opcode::INDEX_CAST, Opcode::INDEX_CASTUI]),
    ("Constant offsets gathered", gather_offsets, &[Opcode::ADD, Opcode::SUB]),
    ("Assertions that hold erased", erase_true_assertion, &[Opcode::CF_ASSERT]),
    ("Calls of a known function made direct", call_directly, &[Opcode::FUNC_CONSTANT]),
];

/// The second result is unused, or sure to be zero.
fn narrow_extended(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (&[left, right], &[high]) = (body.operands(op), body.further_results(op)) else {
        return None;
    };
    let opcode = body.opcode(op);
    let keeps_small = |value| {
        let number = body.cx.as_splat_int(value);
        number.is_some_and(|it| it.is_zero() || it.is_one() && opcode == Opcode::MULUI_EXTENDED)
    };
    if !(body.is_unused(high) || keeps_small(left) || keeps_small(right)) {
        return None;
    }
    let plain = if opcode == Opcode::ADDUI_EXTENDED { Opcode::ADD } else { Opcode::MUL };
    let results = [body.binary(plain, Flags::NONE, left, right), body.cx.zero(body.ty(high))];
    replace(body, op, &results)
}

fn skip_extension(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let extension = if body.opcode(op) == Opcode::INDEX_CAST { Opcode::SEXT } else { Opcode::ZEXT };
    let [narrow] = body.operands_of(body.operand(op, 0), extension)?;
    body.set_operand(op, 0, narrow);
    Some(Rewrite::Done)
}

/// An induction variable that fits the narrow type comes back from it unchanged.
fn undo_narrowing(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let narrow = body.operand(op, 0);
    let [index] = body
        .operands_of(narrow, body.opcode(op))
        .filter(|&[it]| body.ty(it) == body.result_type(op))?;
    let ((least, most), width) =
        (induction_range(body, index)?, body.cx.int_width(body.ty(narrow))?);
    (least >= 0 && most.checked_shr(width.checked_sub(1)?)? == 0).then(|| index.into())
}

/// `(x - a) + b` and its like, since in MLIR the subtraction of a constant stays one.
fn gather_offsets(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let as_offset = |value| {
        let subtracted = || body.with_constant(value, Opcode::SUB).map(|(x, less)| (x, -less));
        body.with_constant(value, Opcode::ADD).or_else(subtracted)
    };
    if let Some((inner, second)) = as_offset(body.result(op)) {
        let (x, first) = as_offset(inner)?;
        return body.morph(Opcode::ADD, Flags::NONE, &[x, body.cx.int(body.ty(x), first + second)]);
    }
    let [whole, part] = body.operands_of(body.result(op), Opcode::SUB)?;
    let (whole, (x, offset)) = body.cx.as_splat_int(whole).zip(as_offset(part))?;
    body.morph(Opcode::SUB, Flags::NONE, &[body.cx.int(body.ty(x), whole - offset), x])
}

fn erase_true_assertion(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    (body.operands(op) == [Value::TRUE]).then(|| replace(body, op, &[]))?
}

fn call_directly(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let is_callee =
        |&slot: &_| body.opcode(body.user(slot)) == Opcode::CALL && body.use_index(slot) == 0;
    let (calls, address) =
        (Vec::from_iter(body.uses(body.result(op)).filter(is_callee)), body.operand(op, 0));
    calls.iter().for_each(|&slot| body.set_use(slot, address));
    calls.first().map(|_| Rewrite::Done)
}
