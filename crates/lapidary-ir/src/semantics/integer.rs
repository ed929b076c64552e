//! The ops on integers.

use super::{Computed, Fault};
use crate::{Flags, Int, IntPredicate, Opcode};

const DIVISION_BY_ZERO: Fault = Fault::Undefined("division by zero");
const DIVISION_OVERFLOW: Fault = Fault::Undefined("signed division overflows");

/// Whether `predicate` holds of two integers of one width.
#[inline]
pub fn compare_ints(predicate: IntPredicate, a: Int, b: Int) -> bool {
    predicate.accepts(if predicate.is_signed() {
        a.signed().cmp(&b.signed())
    } else {
        a.unsigned().cmp(&b.unsigned())
    })
}

/// The wrapped result of `add`, `sub` or `mul`, and whether it wrapped; `None` for another op.
#[inline]
pub fn overflowing(opcode: Opcode, signed: bool, a: Int, b: Int) -> Option<(Int, bool)> {
    let (wrapped, exact) = match (opcode, signed) {
        (Opcode::ADD, false) => (a + b, a.checked(b, u128::checked_add)),
        (Opcode::SUB, false) => (a - b, a.checked(b, u128::checked_sub)),
        (Opcode::MUL, false) => (a * b, a.checked(b, u128::checked_mul)),
        (Opcode::ADD, true) => (a + b, a.checked_signed(b, i128::checked_add)),
        (Opcode::SUB, true) => (a - b, a.checked_signed(b, i128::checked_sub)),
        (Opcode::MUL, true) => (a * b, a.checked_signed(b, i128::checked_mul)),
        _ => return None,
    };
    Some((wrapped, exact.is_none()))
}

/// Both results of `arith.addui_extended`, `arith.mulsi_extended` or `arith.mului_extended`.
pub fn extended(opcode: Opcode, a: Int, b: Int) -> Option<(Int, Int)> {
    let width = a.width();
    let product = match opcode {
        Opcode::ADDUI_EXTENDED => {
            return overflowing(Opcode::ADD, false, a, b).map(|(sum, carry)| (sum, carry.into()));
        }
        Opcode::MULUI_EXTENDED if width <= 64 => a.resize(128) * b.resize(128),
        Opcode::MULSI_EXTENDED if width <= 64 => a.resize_signed(128) * b.resize_signed(128),
        _ => return None,
    };
    Some((product.resize(width), product.shift_right(width).resize(width)))
}

/// For a division or a remainder, whether it is signed.
#[inline]
fn division_sign(opcode: Opcode) -> Option<bool> {
    match opcode {
        Opcode::SDIV | Opcode::SREM | Opcode::CEILDIVSI | Opcode::FLOORDIVSI => Some(true),
        Opcode::UDIV | Opcode::UREM | Opcode::CEILDIVUI => Some(false),
        _ => None,
    }
}

/// What an op of two operands does when one is poison. Poison may stand for any divisor.
pub(super) fn fault_with_poison(opcode: Opcode, divisor: Option<Int>) -> Fault {
    let Some(signed) = division_sign(opcode) else { return Fault::Poison };
    match divisor {
        None => Fault::Undefined("division by poison"),
        Some(divisor) if divisor.is_zero() => DIVISION_BY_ZERO,
        Some(divisor) if signed && divisor.is_all_ones() => DIVISION_OVERFLOW,
        Some(_) => Fault::Poison,
    }
}

/// Gives poison if `flags` makes `promise` and it is broken.
#[inline]
fn require(flags: Flags, promise: Flags, kept: impl FnOnce() -> bool) -> Result<(), Fault> {
    if flags.contains(promise) && !kept() { Err(Fault::Poison) } else { Ok(()) }
}

/// The casts to `width` bits, and the other ops of one operand.
pub(super) fn unary(opcode: Opcode, flags: Flags, a: Int, width: u32) -> Computed {
    Ok(match opcode {
        Opcode::TRUNC => {
            let narrow = a.resize(width);
            require(flags, Flags::NUW, || narrow.unsigned() == a.unsigned())?;
            require(flags, Flags::NSW, || narrow.signed() == a.signed())?;
            narrow
        }
        Opcode::ZEXT => {
            require(flags, Flags::NNEG, || !a.is_negative())?;
            a.resize(width)
        }
        Opcode::SEXT | Opcode::INDEX_CAST => a.resize_signed(width),
        Opcode::PTRTOINT | Opcode::PTRTOADDR | Opcode::INTTOPTR | Opcode::INDEX_CASTUI => {
            a.resize(width)
        }
        Opcode::ABS => {
            require(flags, Flags::NSW, || !a.is_signed_min())?;
            if a.is_negative() { -a } else { a }
        }
        Opcode::CTPOP => a.with_bits(a.unsigned().count_ones().into()),
        Opcode::CTLZ | Opcode::CTTZ => {
            require(flags, Flags::NONZERO, || !a.is_zero())?;
            let zeros = if opcode == Opcode::CTLZ { a.leading_zeros() } else { a.trailing_zeros() };
            a.with_bits(zeros.into())
        }
        Opcode::BSWAP => a.with_bits(a.unsigned().swap_bytes() >> (128 - a.width())),
        Opcode::BITREVERSE => a.with_bits(a.unsigned().reverse_bits() >> (128 - a.width())),
        _ => return Err(Fault::Unsupported),
    })
}

/// The ops of two operands of one width.
#[inline]
pub(super) fn binary(opcode: Opcode, flags: Flags, a: Int, b: Int) -> Computed {
    let fits = |signed| overflowing(opcode, signed, a, b).is_some_and(|(_, wrapped)| !wrapped);
    let wrapping = |result| {
        require(flags, Flags::NUW, || fits(false))?;
        require(flags, Flags::NSW, || fits(true))?;
        Ok(result)
    };
    let pick = |predicate| Ok(if compare_ints(predicate, a, b) { a } else { b });
    match opcode {
        Opcode::ADD => wrapping(a + b),
        Opcode::SUB => wrapping(a - b),
        Opcode::MUL => wrapping(a * b),
        Opcode::SHL | Opcode::LSHR | Opcode::ASHR => shift(opcode, flags, a, b),
        Opcode::AND => Ok(a & b),
        Opcode::OR => require(flags, Flags::DISJOINT, || (a & b).is_zero()).map(|()| a | b),
        Opcode::XOR => Ok(a ^ b),
        Opcode::ICMP => {
            require(flags, Flags::SAMESIGN, || a.is_negative() == b.is_negative())?;
            Ok(compare_ints(flags.int_predicate(), a, b).into())
        }
        Opcode::SMAX => pick(IntPredicate::Sgt),
        Opcode::SMIN => pick(IntPredicate::Slt),
        Opcode::UMAX => pick(IntPredicate::Ugt),
        Opcode::UMIN => pick(IntPredicate::Ult),
        Opcode::UADD_SAT => Ok(a.checked(b, u128::checked_add).unwrap_or(a.with_bits(u128::MAX))),
        Opcode::USUB_SAT => Ok(a.checked(b, u128::checked_sub).unwrap_or(a.with_bits(0))),
        Opcode::SADD_SAT => Ok(a.checked_signed(b, i128::checked_add).unwrap_or(signed_limit(a))),
        Opcode::SSUB_SAT => Ok(a.checked_signed(b, i128::checked_sub).unwrap_or(signed_limit(a))),
        Opcode::MATH_IPOWI => power(a, b),
        _ => divide(opcode, flags, a, b),
    }
}

/// The end of the signed range on the side of `a`, which is where a sum with it can overflow.
fn signed_limit(a: Int) -> Int {
    if a.is_negative() { Int::signed_min(a.width()) } else { Int::signed_max(a.width()) }
}

fn divide(opcode: Opcode, flags: Flags, a: Int, b: Int) -> Computed {
    let signed = division_sign(opcode).ok_or(Fault::Unsupported)?;
    if b.is_zero() {
        return Err(DIVISION_BY_ZERO);
    }
    let quotient = if signed {
        a.checked_signed(b, i128::checked_div).ok_or(DIVISION_OVERFLOW)?
    } else {
        a.with_bits(a.unsigned() / b.unsigned())
    };
    let remainder = a - quotient * b;
    let is_positive = !signed || a.is_negative() == b.is_negative();
    let inexact = a.with_bits((!remainder.is_zero()).into());
    match opcode {
        Opcode::UREM | Opcode::SREM => Ok(remainder),
        Opcode::CEILDIVSI | Opcode::CEILDIVUI if is_positive => Ok(quotient + inexact),
        Opcode::FLOORDIVSI if !is_positive => Ok(quotient - inexact),
        _ => require(flags, Flags::EXACT, || remainder.is_zero()).map(|()| quotient),
    }
}

/// A signed power that wraps. A negative exponent divides, rounding towards zero.
fn power(base: Int, exponent: Int) -> Computed {
    if exponent.is_negative() && base.signed().unsigned_abs() != 1 {
        return if base.is_zero() { Err(DIVISION_BY_ZERO) } else { Ok(base.with_bits(0)) };
    }
    let bits = (0..exponent.width()).rev().map(|bit| exponent.unsigned() >> bit & 1 != 0);
    Ok(bits.fold(base.with_bits(1), |so_far, set| {
        so_far * so_far * if set { base } else { base.with_bits(1) }
    }))
}

fn shift(opcode: Opcode, flags: Flags, a: Int, b: Int) -> Computed {
    let count = b.shift_count().ok_or(Fault::Poison)?;
    if opcode == Opcode::SHL {
        let shifted = a.shift_left(count);
        require(flags, Flags::NUW, || shifted.shift_right(count) == a)?;
        require(flags, Flags::NSW, || shifted.shift_right_signed(count) == a)?;
        return Ok(shifted);
    }
    require(flags, Flags::EXACT, || a.trailing_zeros() >= count)?;
    Ok(if opcode == Opcode::LSHR { a.shift_right(count) } else { a.shift_right_signed(count) })
}

/// `fshl` and `fshr`.
pub(super) fn funnel_shift(opcode: Opcode, high: Int, low: Int, count: Int) -> Computed {
    let width = high.width();
    let count = (count.unsigned() % u128::from(width)) as u32;
    let left = match opcode {
        Opcode::FSHL => count,
        Opcode::FSHR => width - count,
        _ => return Err(Fault::Unsupported),
    };
    Ok(high.shift_left(left) | low.shift_right(width - left))
}
