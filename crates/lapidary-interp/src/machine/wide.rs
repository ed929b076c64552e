//! The ops on integers of more than 128 bits, which constant folding leaves alone.

use std::rc::Rc;

use lapidary_ir::semantics::Fault;
use lapidary_ir::{Flags, Int, Opcode, Type};
use num_bigint::{BigInt, BigUint, Sign};

use super::{Machine, PureOp};
use crate::datum::{Datum, Doubt, Scalar, Wide};
use crate::stop::{Step, malformed, or_poison, undefined};

impl Wide {
    /// The low `width` bits of `bits`.
    pub(crate) fn new(bits: BigUint, width: u32, open: bool) -> Self {
        Self { bits: bits & ((BigUint::from(1u8) << width) - 1u8), width, open }
    }

    fn wrapping(exact: &BigInt, width: u32) -> Self {
        Self { bits: (exact & (power(width) - 1u8)).into_parts().1, width, open: false }
    }

    fn read(&self, signed: bool) -> BigInt {
        let unsigned = BigInt::from(self.bits.clone());
        if signed && self.is_negative() { unsigned - power(self.width) } else { unsigned }
    }

    fn is_negative(&self) -> bool {
        self.bits.bit((self.width - 1).into())
    }
}

impl From<Wide> for Datum {
    fn from(wide: Wide) -> Self {
        if wide.width > Int::MAX_WIDTH {
            return Self::Wide(Rc::new(wide));
        }
        let narrow = Scalar::from(Int::new(wide.width, wide.bits.try_into().unwrap_or(0)));
        if wide.open { narrow.opened(u128::MAX, Doubt::MAYBE_POISON) } else { narrow }.into()
    }
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Machine<'_> {
    pub(super) fn compute_wide(&mut self, op: PureOp, from: Type, lanes: &[Datum]) -> Step<Datum> {
        let widths = self.scalar_width(from).zip(self.scalar_width(op.ty));
        let (from_width, width) = widths.ok_or_else(malformed)?;
        self.charge(u64::from(from_width.max(width) / 64).pow(2) / 16)?;
        let divides =
            matches!(op.opcode, Opcode::UDIV | Opcode::SDIV | Opcode::UREM | Opcode::SREM);
        let mut operands = Vec::new();
        for lane in lanes {
            operands.push(match lane {
                Datum::Wide(wide) => Wide::clone(wide),
                Datum::Scalar(scalar) => {
                    Wide::new(scalar.int().unsigned().into(), from_width, !lane.is_fixed())
                }
                _ if divides && matches!(lanes.last(), Some(Datum::Poison)) => {
                    return Err(undefined("the divisor is poison"));
                }
                // Poison may stand for the dividend that overflows.
                _ if divides => Wide::wrapping(&power(width - 1), width),
                _ => return Ok(Datum::Poison),
            });
        }
        let open = operands.iter().any(|operand| operand.open);
        self.unsure |= open && divides;
        Ok(match or_poison(exact_result(op, &operands, width))? {
            Some(exact) if !matches!(lanes, [Datum::Poison, _]) => {
                Wide { open, ..Wide::wrapping(&exact, width) }.into()
            }
            _ => Datum::Poison,
        })
    }
}

/// A number whose low `width` bits are the result.
fn exact_result(op: PureOp, operands: &[Wide], width: u32) -> Result<BigInt, Fault> {
    let PureOp { opcode, flags, .. } = op;
    let require = |promise, kept: bool| match flags.contains(promise) && !kept {
        true => Err(Fault::Poison),
        false => Ok(()),
    };
    let fits = |exact: BigInt, signed| Wide::wrapping(&exact, width).read(signed) == exact;
    let wrapping = |exact: &dyn Fn(bool) -> BigInt| {
        require(Flags::NUW, fits(exact(false), false))?;
        require(Flags::NSW, fits(exact(true), true))?;
        Ok(exact(false))
    };
    let signed =
        matches!(opcode, Opcode::SDIV | Opcode::SREM | Opcode::ASHR | Opcode::SMAX | Opcode::SMIN)
            || matches!(opcode, Opcode::SADD_SAT | Opcode::SSUB_SAT);
    let saturate = |exact: BigInt| match signed {
        true => exact.clamp(-power(width - 1), power(width - 1) - 1),
        false => exact.clamp(BigInt::ZERO, power(width) - 1),
    };
    let count = |b: &Wide| u32::try_from(&b.bits).ok().filter(|&n| n < width).ok_or(Fault::Poison);
    let reversed = |a: &Wide, unit: u32| {
        let mut digits = a.bits.to_radix_le(1 << unit);
        digits.resize((width / unit) as usize, 0);
        BigInt::from_radix_be(Sign::Plus, &digits, 1 << unit).ok_or(Fault::Unsupported)
    };
    match (opcode, operands) {
        (Opcode::TRUNC, [a]) => wrapping(&|signed| a.read(signed)),
        (Opcode::ZEXT, [a]) => require(Flags::NNEG, !a.is_negative()).map(|()| a.read(false)),
        (Opcode::PTRTOINT | Opcode::INTTOPTR, [a]) => Ok(a.read(false)),
        (Opcode::SEXT, [a]) => Ok(a.read(true)),
        (Opcode::ABS, [a]) => {
            let magnitude = BigInt::from(a.read(true).into_parts().1);
            require(Flags::NSW, fits(magnitude.clone(), true)).map(|()| magnitude)
        }
        (Opcode::CTPOP, [a]) => Ok(a.bits.count_ones().into()),
        (Opcode::CTLZ | Opcode::CTTZ, [a]) => {
            require(Flags::NONZERO, a.bits.bits() != 0)?;
            let trailing = a.bits.trailing_zeros().unwrap_or(width.into());
            let leading = u64::from(width) - a.bits.bits();
            Ok(if opcode == Opcode::CTLZ { leading } else { trailing }.into())
        }
        (Opcode::BSWAP, [a]) => reversed(a, 8),
        (Opcode::BITREVERSE, [a]) => reversed(a, 1),
        (Opcode::ADD, [a, b]) => wrapping(&|signed| a.read(signed) + b.read(signed)),
        (Opcode::SUB, [a, b]) => wrapping(&|signed| a.read(signed) - b.read(signed)),
        (Opcode::MUL, [a, b]) => wrapping(&|signed| a.read(signed) * b.read(signed)),
        (Opcode::SHL, [a, b]) => count(b).and_then(|n| wrapping(&|signed| a.read(signed) << n)),
        (Opcode::LSHR | Opcode::ASHR, [a, b]) => {
            let count = count(b)?;
            require(Flags::EXACT, a.bits.trailing_zeros().is_none_or(|n| n >= count.into()))?;
            Ok(a.read(signed) >> count)
        }
        (Opcode::UDIV | Opcode::SDIV | Opcode::UREM | Opcode::SREM, [a, b]) => {
            let (a, b) = (a.read(signed), b.read(signed));
            let quotient = a.checked_div(&b).ok_or(Fault::Undefined("division by zero"))?;
            if !fits(quotient.clone(), signed) {
                return Err(Fault::Undefined("signed division overflows"));
            }
            let remainder = a % b;
            require(Flags::EXACT, remainder == BigInt::ZERO)?;
            Ok(if matches!(opcode, Opcode::UDIV | Opcode::SDIV) { quotient } else { remainder })
        }
        (Opcode::AND, [a, b]) => Ok((&a.bits & &b.bits).into()),
        (Opcode::XOR, [a, b]) => Ok((&a.bits ^ &b.bits).into()),
        (Opcode::OR, [a, b]) => {
            require(Flags::DISJOINT, (&a.bits & &b.bits).bits() == 0)?;
            Ok((&a.bits | &b.bits).into())
        }
        (Opcode::ICMP, [a, b]) => {
            require(Flags::SAMESIGN, a.is_negative() == b.is_negative())?;
            let predicate = flags.int_predicate();
            let ordering = a.read(predicate.is_signed()).cmp(&b.read(predicate.is_signed()));
            Ok(u8::from(predicate.accepts(ordering)).into())
        }
        (Opcode::SMAX | Opcode::UMAX, [a, b]) => Ok(a.read(signed).max(b.read(signed))),
        (Opcode::SMIN | Opcode::UMIN, [a, b]) => Ok(a.read(signed).min(b.read(signed))),
        (Opcode::SADD_SAT | Opcode::UADD_SAT, [a, b]) => {
            Ok(saturate(a.read(signed) + b.read(signed)))
        }
        (Opcode::SSUB_SAT | Opcode::USUB_SAT, [a, b]) => {
            Ok(saturate(a.read(signed) - b.read(signed)))
        }
        (Opcode::FSHL | Opcode::FSHR, [high, low, by]) => {
            let by = u32::try_from(&by.bits % width).unwrap_or(0);
            let both = high.read(false) << width | low.read(false);
            Ok(both >> if opcode == Opcode::FSHL { width - by } else { by })
        }
        _ => Err(Fault::Unsupported),
    }
}
