//! Numbers that are scaled without loss, as between counts of elements and of bytes.

use lapidary_ir::{Body, Flags, Int, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, against_constant, comparing, pair, width_of};

pub(super) const RULES: &[Rule] = &[
    ("compare-before-scaling", &[Opcode::ICMP], compare_before_scaling),
    ("compare-without-addend", &[Opcode::ICMP], compare_without_addend),
    ("net-shift", &[Opcode::SHL, Opcode::LSHR, Opcode::ASHR], net_shift),
    ("multiply-back", &[Opcode::MUL], multiply_back),
];

/// `x`, the op and its constant, if `value` is `x` scaled in a way that keeps the given order.
fn as_scaled(body: &Body, value: Value, signed: bool) -> Option<(Value, Opcode, Int)> {
    let opcode = body.opcode_of(value)?;
    let promise = match (opcode, signed) {
        (Opcode::SHL | Opcode::MUL, true) => Flags::NSW,
        (Opcode::SHL | Opcode::MUL, false) => Flags::NUW,
        (Opcode::ASHR | Opcode::SDIV, true) | (Opcode::LSHR | Opcode::UDIV, false) => Flags::EXACT,
        _ => return None,
    };
    let (x, by) =
        body.with_constant(value, opcode).filter(|_| body.flags_of(value).contains(promise))?;
    (!by.is_zero() && !by.is_negative()).then_some((x, opcode, by))
}

/// Numbers that were scaled alike compare as they did before, and so does one with zero.
fn compare_before_scaling(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (left, right)) = (r.flags(op).int_predicate(), pair(r, op)?);
    let unscaled = |signed| {
        let (x, opcode, by) = as_scaled(r, left, signed)?;
        let alike = as_scaled(r, right, signed).filter(|other| (other.1, other.2) == (opcode, by));
        Some([x, if r.cx.is_zero(right) { right } else { alike?.0 }])
    };
    let operands = unscaled(predicate.is_signed())
        .or_else(|| unscaled(true).filter(|_| predicate.is_equality()))?;
    r.morph(Opcode::ICMP, comparing(predicate), &operands)
}

/// `x + y` against `x`, or against `x + z`, is `y` against zero or `z`.
fn compare_without_addend(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (left, right)) = (r.flags(op).int_predicate(), pair(r, op)?);
    let promise =
        if predicate.is_signed() { Flags::NSW } else { Flags::NUW.when(!predicate.is_equality()) };
    let sum = |value| {
        r.operands_of::<2>(value, Opcode::ADD).filter(|_| r.flags_of(value).contains(promise))
    };
    let rest =
        |[a, b]: [Value; 2], shared| (a == shared).then_some(b).or((b == shared).then_some(a));
    let zero = || r.cx.zero(r.ty(left));
    let operands = (sum(left).and_then(|ours| Some([rest(ours, right)?, zero()])))
        .or_else(|| Some([rest(sum(right)?, left).map(|_| zero())?, rest(sum(right)?, left)?]))
        .or_else(|| {
            // Where the sums are needed anyway, their operands would only live longer.
            let (ours, theirs) = sum(left)
                .zip(sum(right))
                .filter(|_| r.has_one_use(left) || r.has_one_use(right))?;
            ours.into_iter().find_map(|shared| Some([rest(ours, shared)?, rest(theirs, shared)?]))
        })?;
    r.morph(Opcode::ICMP, comparing(predicate), &operands)
}

/// A shift that loses nothing and a shift back by another count are one shift.
fn net_shift(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (outer, (shifted, second)) = (r.opcode(op), against_constant(r, op)?);
    let (x, inner, first) = match outer {
        Opcode::SHL => as_scaled(r, shifted, false).or_else(|| as_scaled(r, shifted, true)),
        _ => as_scaled(r, shifted, outer == Opcode::ASHR),
    }?;
    let is_opposite = match outer {
        Opcode::SHL => matches!(inner, Opcode::LSHR | Opcode::ASHR),
        _ => inner == Opcode::SHL,
    };
    let (first, second) = first
        .shift_count()
        .zip(second.shift_count())
        .filter(|_| is_opposite && width_of(r, r.ty(x)).is_some())?;
    let kept = if inner != Opcode::SHL {
        Flags::EXACT
    } else if outer == Opcode::ASHR {
        Flags::NSW
    } else {
        Flags::NUW
    };
    let (opcode, flags) =
        if first > second { (inner, kept) } else { (outer, r.flags(op) & Flags::EXACT) };
    r.morph(opcode, flags, &[x, r.cx.uint(r.ty(x), first.abs_diff(second).into())])
}

/// An exact quotient times its divisor is the dividend.
fn multiply_back(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (quotient, factor) =
        pair(r, op).filter(|&(quotient, _)| r.flags_of(quotient).contains(Flags::EXACT))?;
    let [dividend, divisor] =
        r.operands_of(quotient, Opcode::SDIV).or(r.operands_of(quotient, Opcode::UDIV))?;
    (divisor == factor).then(|| dividend.into())
}
