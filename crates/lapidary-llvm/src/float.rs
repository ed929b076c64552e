//! Conversions between `double`, in which LLVM spells floating-point constants, and narrower formats.

use lapidary_ir::FloatKind;

const FRACTION_BITS: u32 = 52;
const FRACTION_MASK: u64 = (1 << FRACTION_BITS) - 1;

/// The encoding in `kind` of the double with encoding `bits`, if nothing is lost.
pub(crate) fn narrow(bits: u64, kind: FloatKind) -> Option<u64> {
    let (exponent_bits, fraction_bits) = match kind {
        FloatKind::Double => return Some(bits),
        FloatKind::Single => (8, 23),
        FloatKind::Half => (5, 10),
        FloatKind::BFloat => (8, 7),
        _ => return None,
    };
    let (exponent, fraction) = ((bits >> FRACTION_BITS & 0x7ff) as i32, bits & FRACTION_MASK);
    let highest = (1 << exponent_bits) - 1;
    let rebiased = exponent - 1023 + highest / 2;
    let shift = FRACTION_BITS - fraction_bits;
    let (exponent, significand, shift) = match exponent {
        0x7ff => (highest, fraction, shift),
        0 if fraction == 0 => (0, 0, 0),
        _ if rebiased >= highest => return None,
        _ if rebiased > 0 => (rebiased, fraction, shift),
        _ => (0, fraction | 1 << FRACTION_BITS, shift + (1 - rebiased) as u32),
    };
    let sign_and_exponent = (bits >> 63) << exponent_bits | exponent as u64;
    (significand.trailing_zeros() >= shift)
        .then(|| sign_and_exponent << fraction_bits | significand >> shift)
}

/// The double that equals a `float`. A cast would quiet a signaling NaN.
pub(crate) fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << FRACTION_BITS | u64::from(bits & 0x7f_ffff) << 29
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_undoes_widening() {
        let edges = [0, 1, 0x7f_ffff, 0x80_0000, 0x7f80_0000, 0x7f80_0001, 0x8000_0000];
        for bits in (0..=u32::MAX).step_by(65_521).chain(edges) {
            assert_eq!(narrow(widen(bits), FloatKind::Single), Some(bits.into()), "{bits:#x}");
        }
    }

    #[test]
    fn inexact_values_do_not_narrow() {
        for value in [0.1, 65536.0, 2f64.powi(-25), f64::from_bits(1)] {
            assert_eq!(narrow(value.to_bits(), FloatKind::Half), None, "{value}");
        }
        assert_eq!(narrow(2f64.powi(-24).to_bits(), FloatKind::Half), Some(1));
    }
}
