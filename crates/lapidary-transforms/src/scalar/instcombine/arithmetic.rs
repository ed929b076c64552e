//! Sums, products and quotients.

use lapidary_ir::{Flags, FloatKind, Int, Op, Opcode, Traits, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, against_constant, constant_like, is_non_negative, pair, width_of};

const COMMUTATIVE: &[Opcode] = &[
    Opcode::ADD,
    Opcode::MUL,
    Opcode::AND,
    Opcode::OR,
    Opcode::XOR,
    Opcode::SMAX,
    Opcode::SMIN,
    Opcode::UMAX,
    Opcode::UMIN,
    Opcode::FADD,
    Opcode::FMUL,
];
const ASSOCIATIVE: &[Opcode] = COMMUTATIVE.split_at(9).0;

pub(super) const RULES: &[Rule] = &[
    ("constant-to-the-right", COMMUTATIVE, constant_to_the_right),
    ("gather-constants", ASSOCIATIVE, gather_constants),
    ("arithmetic-on-bits", &[Opcode::ADD, Opcode::SUB, Opcode::MUL], arithmetic_on_bits),
    ("sub-constant", &[Opcode::SUB], sub_constant),
    ("sub-from-constant", &[Opcode::SUB], sub_from_constant),
    ("add-to-negated", &[Opcode::ADD], add_to_negated),
    ("absorb-negation", &[Opcode::ADD, Opcode::SUB], absorb_negation),
    ("cancel-term", &[Opcode::SUB], cancel_term),
    ("mul-to-shift", &[Opcode::MUL], mul_to_shift),
    ("divide-by-power-of-two", &[Opcode::UDIV, Opcode::UREM, Opcode::SDIV], divide_by_power_of_two),
    ("signed-to-unsigned", &[Opcode::SDIV, Opcode::SREM, Opcode::ASHR], signed_to_unsigned),
    ("multiply-by-reciprocal", &[Opcode::FDIV], multiply_by_reciprocal),
    ("absorb-fneg", &[Opcode::FADD, Opcode::FSUB], absorb_fneg),
];

/// In MLIR each new constant is an op, so rules that only respell one wait for the lowering.
fn constants_are_free(r: &Rewriter<'_>) -> bool {
    r.spelling() == lapidary_ir::Spelling::Llvm
}

fn constant_to_the_right(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|(left, right)| left.is_const() && !right.is_const())?;
    debug_assert!(r.has_traits(op, Traits::COMMUTATIVE));
    r.morph(r.opcode(op), r.flags(op), &[right, left])
}

/// `(x op a) op b` is `x op (a op b)`.
fn gather_constants(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (opcode, (inner, second)) = (r.opcode(op), against_constant(r, op)?);
    let (x, first) = r.with_constant(inner, opcode)?;
    let constants = [constant_like(r, x, first), r.operand(op, 1)];
    let gathered = r.cx.fold_constants(opcode, Flags::NONE, r.props(op), r.ty(x), &constants)?;
    let mut flags = r.flags(op).common_promises(r.flags_of(inner));
    let exact = if opcode == Opcode::ADD { i128::checked_add } else { i128::checked_mul };
    if first.checked_signed(second, exact).is_none() {
        flags = flags.without(Flags::NSW);
    }
    r.morph(opcode, flags, &[x, gathered])
}

/// On one bit, adding and subtracting are `xor`, and multiplying is `and`.
fn arithmetic_on_bits(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|_| width_of(r, r.result_type(op)) == Some(1))?;
    r.morph(
        if r.opcode(op) == Opcode::MUL { Opcode::AND } else { Opcode::XOR },
        Flags::NONE,
        &[left, right],
    )
}

/// `x - c` is `x + -c`.
fn sub_constant(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, constant) = against_constant(r, op).filter(|_| constants_are_free(r))?;
    let flags = r.flags(op) & Flags::NSW.when(!constant.is_signed_min());
    r.morph(Opcode::ADD, flags, &[x, constant_like(r, x, -constant)])
}

/// `a - (x + b)` is `(a - b) - x`, and `a - (b - x)` is `x + (a - b)`.
fn sub_from_constant(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let whole = r.cx.as_splat_int(left)?;
    if let Some((x, part)) = r.with_constant(right, Opcode::ADD) {
        return r.morph(Opcode::SUB, Flags::NONE, &[constant_like(r, x, whole - part), x]);
    }
    let [part, x] = r.operands_of(right, Opcode::SUB)?;
    r.morph(Opcode::ADD, Flags::NONE, &[x, constant_like(r, x, whole - r.cx.as_splat_int(part)?)])
}

/// `(a - x) + b` is `(a + b) - x`, where `~x` counts as `-1 - x`.
fn add_to_negated(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (negated, added) = against_constant(r, op)?;
    let (whole, x) = match r.operands_of(negated, Opcode::SUB) {
        Some([whole, x]) => (r.cx.as_splat_int(whole)?, x),
        None => (Int::all_ones(added.width()), r.as_not(negated)?),
    };
    r.morph(Opcode::SUB, Flags::NONE, &[constant_like(r, x, whole + added), x])
}

fn as_negation(r: &Rewriter<'_>, value: Value) -> Option<Value> {
    r.operands_of(value, Opcode::SUB).filter(|&[zero, _]| r.cx.is_zero(zero)).map(|[_, x]| x)
}

/// `x + -y` is `x - y`, and `x - -y` is `x + y`.
fn absorb_negation(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let adds = r.opcode(op) == Opcode::ADD;
    let (x, negated) =
        if adds && as_negation(r, right).is_none() { (right, left) } else { (left, right) };
    let y = as_negation(r, negated)?;
    let flags = r.flags(op) & r.flags_of(negated) & Flags::NSW;
    r.morph(if adds { Opcode::SUB } else { Opcode::ADD }, flags, &[x, y])
}

/// A term that stands on both sides of a subtraction drops out.
fn cancel_term(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let zero = || r.cx.zero(r.ty(left));
    if let Some([_, y]) = r.operands_of(left, Opcode::SUB).filter(|&[x, _]| x == right) {
        return r.morph(Opcode::SUB, Flags::NONE, &[zero(), y]);
    }
    let [c, d] = r.operands_of(right, Opcode::ADD)?;
    let [a, b] = r
        .operands_of(left, Opcode::ADD)
        .filter(|_| left != c && left != d)
        .unwrap_or_else(|| [left, zero()]);
    let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
    let (_, plus, _, minus) =
        orders.into_iter().find(|&(ours, _, theirs, _)| ours == theirs && !ours.is_const())?;
    r.morph(Opcode::SUB, Flags::NONE, &[plus, minus])
}

/// `x * 2^n` is `x << n`, and `x * -1` is `0 - x`.
fn mul_to_shift(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, factor) = against_constant(r, op)?;
    if factor.is_all_ones() {
        return r.morph(Opcode::SUB, r.flags(op) & Flags::NSW, &[r.cx.zero(r.ty(x)), x]);
    }
    width_of(r, r.ty(x)).filter(|_| constants_are_free(r))?;
    let count = r.cx.uint(r.ty(x), factor.exact_log2()?.into());
    r.morph(Opcode::SHL, r.flags(op).without(Flags::NSW.when(factor.is_negative())), &[x, count])
}

fn divide_by_power_of_two(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, divisor) = against_constant(r, op).filter(|_| constants_are_free(r))?;
    width_of(r, r.ty(x))?;
    let count = r.cx.uint(r.ty(x), divisor.exact_log2()?.into());
    match r.opcode(op) {
        Opcode::UDIV => r.morph(Opcode::LSHR, r.flags(op), &[x, count]),
        Opcode::UREM => r.morph(
            Opcode::AND,
            Flags::NONE,
            &[x, constant_like(r, x, divisor - divisor.with_bits(1))],
        ),
        _ if r.flags(op).contains(Flags::EXACT) && !divisor.is_negative() => {
            r.morph(Opcode::ASHR, Flags::EXACT, &[x, count])
        }
        _ => None,
    }
}

/// On numbers that are not negative, the unsigned op gives the same.
fn signed_to_unsigned(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let unsigned = match r.opcode(op) {
        Opcode::ASHR => Opcode::LSHR,
        _ if !is_non_negative(r, right) => return None,
        Opcode::SDIV => Opcode::UDIV,
        _ => Opcode::UREM,
    };
    is_non_negative(r, left).then_some(())?;
    r.morph(unsigned, r.flags(op), &[left, right])
}

/// `x + -y` is `x - y`, and `x - -y` is `x + y`, to the last bit.
fn absorb_fneg(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, negated) = pair(r, op)?;
    let [y] = r.operands_of(negated, Opcode::FNEG)?;
    r.morph(
        if r.opcode(op) == Opcode::FADD { Opcode::FSUB } else { Opcode::FADD },
        r.flags(op),
        &[x, y],
    )
}

/// Dividing by a power of two is multiplying by its reciprocal, to the last bit.
fn multiply_by_reciprocal(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, (x, divisor)) = (r.result_type(op), pair(r, op)?);
    let (bits, scalar) = (r.cx.as_float(r.cx.lane_value(divisor))?, r.cx.scalar_type(ty));
    let (fraction, bias) = match r.cx.float_kind(scalar)? {
        FloatKind::Single => (23, 127),
        FloatKind::Double => (52, 1023),
        _ => return None,
    };
    let exponent = bits >> fraction & (2 * bias + 1);
    (bits.trailing_zeros() >= fraction && (1..2 * bias).contains(&exponent)).then_some(())?;
    let reciprocal = bits ^ (exponent ^ (2 * bias - exponent)) << fraction;
    r.morph(Opcode::FMUL, r.flags(op), &[x, r.cx.float(ty, reciprocal)])
}
