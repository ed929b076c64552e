//! Integer and pointer comparisons.

use lapidary_analysis::{KnownBits, is_non_null};
use lapidary_ir::{Flags, Int, IntPredicate, Op, Opcode, Value, compare_ints};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, against_constant, build_not, comparing, constant_like, pair, width_of};

pub(super) const RULES: &[Rule] = &[
    ("compare-constant-to-the-right", &[Opcode::ICMP, Opcode::FCMP], constant_to_the_right),
    ("compare-strictly", &[Opcode::ICMP], compare_strictly),
    ("compare-bit", &[Opcode::ICMP], compare_bit),
    ("compare-before-extension", &[Opcode::ICMP], compare_before_extension),
    ("solve-for-operand", &[Opcode::ICMP], solve_for_operand),
    ("compare-difference", &[Opcode::ICMP], compare_difference),
    ("test-bits", &[Opcode::ICMP], test_bits),
    ("compare-known-bits", &[Opcode::ICMP], compare_known_bits),
    ("compare-addresses", &[Opcode::ICMP], compare_addresses),
    ("compare-with-null", &[Opcode::ICMP], compare_with_null),
];

fn recompare(
    r: &mut Rewriter<'_>,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<Rewrite> {
    r.morph(Opcode::ICMP, comparing(predicate), &[left, right])
}

fn recompare_with(
    r: &mut Rewriter<'_>,
    predicate: IntPredicate,
    left: Value,
    bound: Int,
) -> Option<Rewrite> {
    recompare(r, predicate, left, constant_like(r, left, bound))
}

fn answer(r: &Rewriter<'_>, op: Op, holds: bool) -> Rewrite {
    r.cx.int(r.result_type(op), holds.into()).into()
}

fn constant_to_the_right(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|(left, right)| left.is_const() && !right.is_const())?;
    let flags = match (r.opcode(op), r.flags(op)) {
        (Opcode::ICMP, flags) => flags.with_int_predicate(flags.int_predicate().swapped()),
        (_, flags) => flags.with_float_predicate(flags.float_predicate().swapped()),
    };
    r.morph(r.opcode(op), flags, &[right, left])
}

/// `x <= c` is `x < c + 1`, and next to zero an unsigned order is an equality.
fn compare_strictly(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let (x, bound) = against_constant(r, op).filter(|&(x, _)| width_of(r, r.ty(x)).is_some())?;
    // Folding has dealt with the bounds at which these would wrap.
    let one = bound.with_bits(1);
    let (predicate, bound) = match r.flags(op).int_predicate() {
        Sle => (Slt, bound + one),
        Ule => (Ult, bound + one),
        Sge => (Sgt, bound - one),
        Uge => (Ugt, bound - one),
        Ult if bound == one => (Eq, bound - one),
        Ugt if bound.is_zero() => (Ne, bound),
        _ => return None,
    };
    recompare_with(r, predicate, x, bound)
}

/// Comparing a bit, perhaps extended, with a constant gives the bit, its opposite or a constant.
fn compare_bit(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, bound) = against_constant(r, op)?;
    let (bit, when_set) = match r.opcode_of(x) {
        Some(Opcode::ZEXT) => (r.operands_of::<1>(x, Opcode::ZEXT)?[0], bound.with_bits(1)),
        Some(Opcode::SEXT) => {
            (r.operands_of::<1>(x, Opcode::SEXT)?[0], Int::all_ones(bound.width()))
        }
        _ => (x, bound.with_bits(1)),
    };
    width_of(r, r.ty(bit)).filter(|&width| width == 1)?;
    let holds = |value| compare_ints(r.flags(op).int_predicate(), value, bound);
    Some(match (holds(when_set), holds(bound.with_bits(0))) {
        (true, false) => bit.into(),
        (false, true) => build_not(r, bit).into(),
        (always, _) => answer(r, op, always),
    })
}

/// Numbers that were extended alike compare as they did before.
fn compare_before_extension(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (left, right)) = (r.flags(op).int_predicate(), pair(r, op)?);
    let extension =
        r.opcode_of(left).filter(|&opcode| opcode == Opcode::ZEXT || opcode == Opcode::SEXT)?;
    let [x] = r.operands_of(left, extension)?;
    let width = width_of(r, r.ty(x))?;
    let resize = if extension == Opcode::ZEXT { Int::resize } else { Int::resize_signed };
    let y = match r.cx.as_splat_int(right) {
        Some(bound) if resize(bound.resize(width), bound.width()) == bound => {
            constant_like(r, x, bound.resize(width))
        }
        _ => r.operands_of(right, extension).filter(|&[y]| r.ty(y) == r.ty(x))?[0],
    };
    recompare(r, if extension == Opcode::ZEXT { predicate.unsigned() } else { predicate }, x, y)
}

/// Moves a constant to the other side.
fn solve_for_operand(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (inner, bound)) = (r.flags(op).int_predicate(), against_constant(r, op)?);
    // With another use, the op stays and its operand would only live longer.
    let opcode = r.opcode_of(inner).filter(|_| r.has_one_use(inner))?;
    let ((x, constant), flags) = (r.with_constant(inner, opcode)?, r.flags_of(inner));
    let solved = match opcode {
        Opcode::ADD if predicate.is_equality() => bound - constant,
        Opcode::XOR if predicate.is_equality() => bound ^ constant,
        Opcode::ADD if predicate.is_signed() && flags.contains(Flags::NSW) => {
            bound.checked_signed(constant, i128::checked_sub)?
        }
        Opcode::ADD if !predicate.is_signed() && flags.contains(Flags::NUW) => {
            bound.checked(constant, u128::checked_sub)?
        }
        _ => return None,
    };
    recompare_with(r, predicate, x, solved)
}

/// `x - y == 0` and `x ^ y == 0` are `x == y`; a difference that does not wrap has the sign of the order.
fn compare_difference(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (difference, _) = against_constant(r, op)
        .filter(|&(difference, bound)| bound.is_zero() && r.has_one_use(difference))?;
    let predicate = r.flags(op).int_predicate();
    let [x, y] = match r.opcode_of(difference)? {
        opcode @ (Opcode::SUB | Opcode::XOR) if predicate.is_equality() => {
            r.operands_of(difference, opcode)?
        }
        Opcode::SUB if predicate.is_signed() && r.flags_of(difference).contains(Flags::NSW) => {
            r.operands_of(difference, Opcode::SUB)?
        }
        _ => return None,
    };
    recompare(r, predicate, x, y)
}

/// Tests bits where they are, and against zero.
fn test_bits(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (masked, bound)) = (r.flags(op).int_predicate(), against_constant(r, op)?);
    let (x, mask) = r.with_constant(masked, Opcode::AND).filter(|_| predicate.is_equality())?;
    width_of(r, r.ty(x))?;
    if bound == mask && mask.exact_log2().is_some() {
        return recompare_with(r, predicate.inverse(), masked, bound.with_bits(0));
    }
    let (source, count) = r
        .with_constant(x, Opcode::LSHR)
        .filter(|_| bound.is_zero() && r.has_one_use(masked) && r.has_one_use(x))?;
    let moved = constant_like(r, x, mask.shift_left(count.shift_count()?));
    let masked = r.binary(Opcode::AND, Flags::NONE, source, moved);
    recompare_with(r, predicate, masked, bound)
}

fn compare_known_bits(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|(_, right)| right.is_const())?;
    let holds =
        KnownBits::of(r, left)?.compare(r.flags(op).int_predicate(), KnownBits::of(r, right)?)?;
    Some(answer(r, op, holds))
}

/// Addresses compare as the integers that they convert to without loss.
fn compare_addresses(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let [pointer] = r.operands_of(left, Opcode::PTRTOINT)?;
    let ty = r.ty(pointer);
    if r.cx.address_space(ty) != Some(0)
        || !r.cx.data_layout().is_integral(0)
        || r.cx.bit_size(ty) != r.cx.bit_size(r.ty(left))
    {
        return None;
    }
    let other = match r.cx.is_zero(right) {
        true => r.cx.zero(ty),
        false => r.operands_of(right, Opcode::PTRTOINT).filter(|&[other]| r.ty(other) == ty)?[0],
    };
    recompare(r, r.flags(op).int_predicate(), pointer, other)
}

fn compare_with_null(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (predicate, (pointer, null)) = (r.flags(op).int_predicate(), pair(r, op)?);
    r.cx.address_space(r.ty(pointer)).filter(|_| predicate.is_equality() && r.cx.is_zero(null))?;
    is_non_null(r, r.symbols, r.function, pointer)
        .then(|| answer(r, op, predicate == IntPredicate::Ne))
}
