//! The functions of MLIR's math dialect, which are also those of C's library.
//!
//! They are computed in double precision by code that is the same on every host. A machine's own
//! library may round the last bit differently.

use super::float::{Class, classify};
use super::{Computed, Fault};
use crate::{FloatKind, Int, Opcode};

enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

fn approximation(opcode: Opcode) -> Option<Function> {
    Some(Function::Unary(match opcode {
        Opcode::MATH_ACOS => libm::acos,
        Opcode::MATH_ACOSH => libm::acosh,
        Opcode::MATH_ASIN => libm::asin,
        Opcode::MATH_ASINH => libm::asinh,
        Opcode::MATH_ATAN => libm::atan,
        Opcode::MATH_ATAN2 => return Some(Function::Binary(libm::atan2)),
        Opcode::MATH_ATANH => libm::atanh,
        Opcode::MATH_CBRT => libm::cbrt,
        Opcode::MATH_COS => libm::cos,
        Opcode::MATH_COSH => libm::cosh,
        Opcode::MATH_ERF => libm::erf,
        Opcode::MATH_ERFC => libm::erfc,
        Opcode::MATH_EXP => libm::exp,
        Opcode::MATH_EXP2 => libm::exp2,
        Opcode::MATH_EXPM1 => libm::expm1,
        Opcode::MATH_LOG => libm::log,
        Opcode::MATH_LOG10 => libm::log10,
        Opcode::MATH_LOG1P => libm::log1p,
        Opcode::MATH_LOG2 => libm::log2,
        Opcode::MATH_POWF | Opcode::MATH_FPOWI => return Some(Function::Binary(libm::pow)),
        Opcode::MATH_SIN => libm::sin,
        Opcode::MATH_SINH => libm::sinh,
        Opcode::MATH_TAN => libm::tan,
        Opcode::MATH_TANH => libm::tanh,
        _ => return None,
    }))
}

/// Whether implementations of an op on floats may differ in how they round.
pub fn is_approximate(opcode: Opcode) -> bool {
    opcode == Opcode::MATH_RSQRT || approximation(opcode).is_some()
}

/// Computes a function whose first operand is of `kind`.
pub(super) fn apply(opcode: Opcode, kind: FloatKind, operands: &[Int]) -> Computed {
    let read = |bits| kind.to_f64(bits).filter(|_| kind.bits() <= 64).ok_or(Fault::Unsupported);
    let result = match (approximation(opcode), operands) {
        (Some(Function::Unary(function)), &[a]) => function(read(a)?),
        (Some(Function::Binary(power)), &[a, b]) if opcode == Opcode::MATH_FPOWI => {
            power(read(a)?, b.signed() as f64)
        }
        (Some(Function::Binary(function)), &[a, b]) => function(read(a)?, read(b)?),
        (None, &[a]) => return test_class(opcode, kind, a),
        _ => return Err(Fault::Unsupported),
    };
    // Which NaN the host makes must not show.
    let result = if result.is_nan() { f64::from_bits(0x7ff8 << 48) } else { result };
    kind.nearest_to(result).ok_or(Fault::Unsupported)
}

fn test_class(opcode: Opcode, kind: FloatKind, a: Int) -> Computed {
    let class = classify(kind, a).ok_or(Fault::Unsupported)?;
    Ok(Int::from(match opcode {
        Opcode::MATH_ISNAN => class == Class::Nan,
        Opcode::MATH_ISINF => class == Class::Infinite,
        Opcode::MATH_ISFINITE => !matches!(class, Class::Nan | Class::Infinite),
        Opcode::MATH_ISNORMAL => class == Class::Normal,
        _ => return Err(Fault::Unsupported),
    }))
}
