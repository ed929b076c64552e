//! The ops on floats, rounding to nearest and keeping denormals.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{Computed, Fault, Number, ScalarOp, math};
use crate::{Flags, FloatKind, Int, Opcode};

/// Evaluates `$body` with `$format` naming the type for `$kind`. A pair of doubles has none.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!(@each $kind, $format, $body, Half Half, BFloat BFloat, Single Single,
            Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    (@each $kind:expr, $format:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $type;
                $body
            })*
            FloatKind::DoubleDouble => Err(Fault::Unsupported),
        }
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Nan,
    Infinite,
    Denormal,
    Zero,
    Normal,
}

impl FloatKind {
    /// Whether `bits` encodes a NaN.
    pub fn is_nan(self, bits: Int) -> bool {
        classify(self, bits) == Some(Class::Nan)
    }

    /// Whether `bits` encodes a number too small to have full precision, other than zero.
    pub fn is_denormal(self, bits: Int) -> bool {
        classify(self, bits) == Some(Class::Denormal)
    }

    /// The bit that is set in a quiet NaN. The rest of the payload lies below it.
    #[doc(hidden)]
    pub fn quiet_bit(self) -> u128 {
        with_format!(self, F => Ok(1 << (F::PRECISION - 2))).unwrap_or(1 << 51)
    }

    /// Which bit of an `llvm.is.fpclass` mask stands for the class of `bits`.
    #[doc(hidden)]
    pub fn class_position(self, bits: Int) -> u32 {
        let steps_from_zero = match classify(self, bits) {
            Some(Class::Nan) => return u32::from(bits.unsigned() & self.quiet_bit() != 0),
            Some(Class::Zero) => 0,
            Some(Class::Denormal) => 1,
            Some(Class::Normal) | None => 2,
            Some(Class::Infinite) => 3,
        };
        if bits.is_negative() { 5 - steps_from_zero } else { 6 + steps_from_zero }
    }

    /// The double nearest to the number that `bits` encodes.
    pub fn to_f64(self, bits: Int) -> Option<f64> {
        let double = with_format!(self, F => Ok(convert::<F, Double>(decode(bits)))).ok()?;
        Some(f64::from_bits(double.unsigned() as u64))
    }

    /// The encoding of the number nearest to `double`.
    pub fn nearest_to(self, double: f64) -> Option<Int> {
        let double = Double::from_bits(double.to_bits().into());
        with_format!(self, F => Ok(convert::<Double, F>(double))).ok()
    }
}

fn decode<F: Float>(bits: Int) -> F {
    F::from_bits(bits.unsigned())
}

fn encode<F: Float>(number: F) -> Int {
    Int::new(F::BITS as u32, number.to_bits())
}

pub(super) fn classify(kind: FloatKind, bits: Int) -> Option<Class> {
    fn class_of<F: Float>(number: F) -> Class {
        match () {
            () if number.is_nan() => Class::Nan,
            () if number.is_infinite() => Class::Infinite,
            () if number.is_denormal() => Class::Denormal,
            () if number.is_zero() => Class::Zero,
            () => Class::Normal,
        }
    }
    with_format!(kind, F => Ok(class_of(decode::<F>(bits)))).ok()
}

/// Gives poison for a float that `nnan` or `ninf` rules out, and otherwise `bits`.
#[inline]
pub(super) fn keep_promises(flags: Flags, number: Number, bits: Int) -> Computed {
    let Number::Float(kind) = number else { return Ok(bits) };
    if flags & (Flags::NNAN | Flags::NINF) == Flags::NONE {
        return Ok(bits);
    }
    match classify(kind, bits) {
        Some(Class::Nan) if flags.contains(Flags::NNAN) => Err(Fault::Poison),
        Some(Class::Infinite) if flags.contains(Flags::NINF) => Err(Fault::Poison),
        _ => Ok(bits),
    }
}

/// Computes an op that takes or gives a float.
pub(super) fn apply(op: ScalarOp, operands: &[Int]) -> Computed {
    let ScalarOp { opcode, flags, operand, result } = op;
    for &bits in operands {
        keep_promises(flags, operand, bits)?;
    }
    let bits = match (operand, result, operands) {
        (Number::Int(_), Number::Float(to), &[a]) => {
            return with_format!(to, F => from_integer::<F>(opcode, flags, a));
        }
        (_, Number::Float(kind), _) if opcode == Opcode::MATH_FPOWI => {
            math::apply(opcode, kind, operands)
        }
        (Number::Float(from), Number::Int(width), &[a])
            if matches!(opcode, Opcode::FPTOSI | Opcode::FPTOUI) =>
        {
            with_format!(from, F => to_integer::<F>(opcode, decode(a), width))
        }
        (Number::Float(from), Number::Float(to), &[a])
            if matches!(opcode, Opcode::FPEXT | Opcode::FPTRUNC) =>
        {
            with_format!(from, F => with_format!(to, G => Ok(convert::<F, G>(decode(a)))))
        }
        (Number::Float(kind), ..) => {
            match with_format!(kind, F => compute::<F>(opcode, flags, operands)) {
                Err(Fault::Unsupported) => math::apply(opcode, kind, operands),
                exact => exact,
            }
        }
        _ => Err(Fault::Unsupported),
    };
    keep_promises(flags, result, bits?)
}

fn convert<F: FloatConvert<G>, G: Float>(number: F) -> Int {
    encode(number.convert(&mut false).value)
}

fn from_integer<F: Float>(opcode: Opcode, flags: Flags, a: Int) -> Computed {
    match opcode {
        Opcode::UITOFP if flags.contains(Flags::NNEG) && a.is_negative() => Err(Fault::Poison),
        Opcode::UITOFP => Ok(encode(F::from_u128(a.unsigned()).value)),
        Opcode::SITOFP => Ok(encode(F::from_i128(a.signed()).value)),
        _ => Err(Fault::Unsupported),
    }
}

fn to_integer<F: Float>(opcode: Opcode, number: F, width: u32) -> Computed {
    let limit = match (opcode, number.is_negative()) {
        (Opcode::FPTOUI, false) => Int::all_ones(width).unsigned(),
        (Opcode::FPTOUI, true) => 0,
        (Opcode::FPTOSI, false) => Int::signed_max(width).unsigned(),
        (Opcode::FPTOSI, true) => Int::signed_min(width).unsigned(),
        _ => return Err(Fault::Unsupported),
    };
    let magnitude = number.abs().to_u128_r(128, Round::TowardZero, &mut false);
    if magnitude.status.contains(Status::INVALID_OP) || magnitude.value > limit {
        return Err(Fault::Poison);
    }
    let magnitude = Int::new(width, magnitude.value);
    Ok(if number.is_negative() { -magnitude } else { magnitude })
}

fn compute<F: Float>(opcode: Opcode, flags: Flags, operands: &[Int]) -> Computed {
    let sign = Int::signed_min(F::BITS as u32);
    let number = match (opcode, operands) {
        // These three touch only the sign, even of a NaN.
        (Opcode::FNEG, &[a]) => return Ok(a ^ sign),
        (Opcode::FABS, &[a]) => return Ok(a & !sign),
        (Opcode::COPYSIGN, &[a, b]) => return Ok(a & !sign | b & sign),
        (Opcode::FCMP, &[a, b]) => {
            let ordering = decode::<F>(a).partial_cmp(&decode(b));
            return Ok(flags.float_predicate().accepts(ordering).into());
        }
        (_, &[a]) => unary::<F>(opcode, decode(a)),
        (_, &[a, b]) => binary(opcode, decode(a), decode(b)),
        (Opcode::FMA, &[a, b, c]) => Some(decode::<F>(a).mul_add(decode(b), decode(c)).value),
        (Opcode::FMULADD, &[a, b, c]) => {
            Some(((decode::<F>(a) * decode(b)).value + decode(c)).value)
        }
        (Opcode::MATH_CLAMPF, &[a, least, most]) => {
            if decode::<F>(least) > decode(most) {
                return Err(Fault::Poison);
            }
            let capped = binary::<F>(Opcode::MINIMUM, decode(a), decode(most));
            capped.and_then(|capped| binary(Opcode::MAXIMUM, capped, decode(least)))
        }
        _ => None,
    };
    number.map(encode).ok_or(Fault::Unsupported)
}

fn unary<F: Float>(opcode: Opcode, a: F) -> Option<F> {
    let direction = match opcode {
        Opcode::SQRT => return Some(square_root(a)),
        Opcode::MATH_RSQRT => return Some((F::from_u128(1).value / square_root(a)).value),
        Opcode::MATH_TRUNC => Round::TowardZero,
        Opcode::FLOOR => Round::TowardNegative,
        Opcode::CEIL => Round::TowardPositive,
        Opcode::ROUND => Round::NearestTiesToAway,
        Opcode::ROUNDEVEN => Round::NearestTiesToEven,
        _ => return None,
    };
    Some(a.round_to_integral(direction).value)
}

fn binary<F: Float>(opcode: Opcode, a: F, b: F) -> Option<F> {
    let is_less = || a < b || (a == b && a.is_negative());
    Some(match opcode {
        Opcode::FADD => (a + b).value,
        Opcode::FSUB => (a - b).value,
        Opcode::FMUL => (a * b).value,
        Opcode::FDIV => (a / b).value,
        Opcode::FREM => a.c_fmod(b).value,
        Opcode::MINNUM | Opcode::MAXNUM if a.is_nan() != b.is_nan() => {
            if a.is_nan() {
                b
            } else {
                a
            }
        }
        Opcode::MINNUM | Opcode::MAXNUM | Opcode::MINIMUM | Opcode::MAXIMUM => {
            let wants_less = matches!(opcode, Opcode::MINNUM | Opcode::MINIMUM);
            match () {
                () if a.is_nan() || b.is_nan() => (a + b).value,
                () if is_less() == wants_less => a,
                () => b,
            }
        }
        _ => return None,
    })
}

/// The correctly rounded square root, a bit at a time.
fn square_root<F: Float>(a: F) -> F {
    if a.is_negative() && !a.is_zero() && !a.is_nan() {
        return F::NAN;
    }
    if !a.is_finite_non_zero() {
        return (a + a).value;
    }
    // Write `a` as an integer times an even power of two.
    let precision = F::PRECISION as i32;
    let sign_and_exponent = F::BITS - F::PRECISION + usize::from(F::BITS != 80);
    let stored = a.to_bits() & (u128::MAX >> (128 - F::BITS + sign_and_exponent));
    let significand = if a.is_denormal() {
        stored << (stored.leading_zeros() as i32 - (128 - precision))
    } else {
        stored | 1 << (precision - 1)
    };
    let exponent = a.ilogb() - (precision - 1);
    let significand = significand << (exponent & 1);
    // Take two more bits of root than fit, and a last one that says whether anything remains.
    let pairs = (precision + 2) / 2;
    let extra_pairs = precision + 3 - pairs;
    let (mut root, mut remainder) = (0u128, 0u128);
    for pair in (-extra_pairs..pairs).rev() {
        remainder = remainder << 2 | if pair < 0 { 0 } else { significand >> (2 * pair) & 3 };
        let trial = root << 2 | 1;
        root <<= 1;
        if remainder >= trial {
            remainder -= trial;
            root |= 1;
        }
    }
    scaled::<F>(root << 1 | u128::from(remainder != 0), (exponent >> 1) - extra_pairs - 1)
}

/// `significand` times two to the `exponent`, rounded once. No square root is denormal.
fn scaled<F: Float>(significand: u128, exponent: i32) -> F {
    // Keep two bits for rounding: with more, the integer could overflow the narrowest format.
    let excess = (128 - significand.leading_zeros()).saturating_sub(F::PRECISION as u32 + 2);
    let sticky = significand & ((1 << excess) - 1) != 0;
    let short = significand >> excess | u128::from(sticky);
    F::from_u128(short).value.scalbn(exponent + excess as i32)
}
