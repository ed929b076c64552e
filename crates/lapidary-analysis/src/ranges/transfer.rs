//! The range of an op's result, given those of its operands.

use lapidary_ir::{Flags, Int, Opcode};

use super::Range;

impl Range {
    /// The bounds as whole numbers. Their sums, and most products, fit.
    fn numbers(self, signed: bool) -> (i128, i128) {
        let number = |bound: Int| if signed { bound.signed() } else { bound.unsigned() as i128 };
        let (least, most) = self.bounds(signed);
        (number(least), number(most))
    }

    /// The bounds of a sum, difference, product or left shift of whole numbers.
    fn unwrapped(self, opcode: Opcode, other: Self, signed: bool) -> Option<(i128, i128)> {
        let width = self.width();
        let (a, b) = self.numbers(signed);
        let (c, d) = match (opcode, other.numbers(signed && opcode != Opcode::SHL)) {
            (Opcode::ADD, (c, d)) => return Some((a + c, b + d)),
            (Opcode::SUB, (c, d)) => return Some((a - d, b - c)),
            (Opcode::MUL, factors) => factors,
            (Opcode::SHL, (c, d)) if d < width.into() => (1 << c, 1 << d),
            _ => return None,
        };
        let corners = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
        corners.into_iter().min().zip(corners.into_iter().max())
    }

    /// Whether an `add`, `sub`, `mul` or `shl` of numbers from the two ranges never wraps.
    pub fn never_wraps(self, opcode: Opcode, other: Self, signed: bool) -> bool {
        self.unwrapped(opcode, other, signed).is_some_and(|(least, most)| {
            let (floor, ceiling) = Self::full(self.width()).numbers(signed);
            floor <= least && most <= ceiling
        })
    }

    /// What an op on two integers of one type gives where it is neither poison nor undefined.
    pub fn binary(self, opcode: Opcode, flags: Flags, other: Self) -> Self {
        let width = self.width();
        let ((a, b), (c, d)) = (self.numbers(false), other.numbers(false));
        let ((sa, sb), (sc, sd)) = (self.numbers(true), other.numbers(true));
        let all_bits = |most: i128| (most as u128 + 1).next_power_of_two() as i128 - 1;
        let (near, far) = (c.min(width as i128 - 1), d.min(width as i128 - 1));
        let (least, most) = match opcode {
            Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::SHL => {
                return self.arithmetic(opcode, flags, other);
            }
            Opcode::AND | Opcode::OR | Opcode::XOR if a == b && c == d => match opcode {
                Opcode::AND => (a & c, a & c),
                Opcode::OR => (a | c, a | c),
                _ => (a ^ c, a ^ c),
            },
            // The ones that lead both least numbers lead all the others too.
            Opcode::AND => {
                let ones = (1 << width) - 1;
                (ones - all_bits(ones - (a & c)), b.min(d))
            }
            Opcode::OR => (a.max(c), all_bits(b | d)),
            Opcode::XOR => (0, all_bits(b | d)),
            Opcode::LSHR => (a >> far, b >> near),
            Opcode::ASHR => ((sa >> near).min(sa >> far), (sb >> near).max(sb >> far)),
            Opcode::UDIV => (a / d.max(1), b / c.max(1)),
            Opcode::UREM => (0, b.min(d - 1)),
            Opcode::SDIV if sc > 0 => ((sa / sc).min(sa / sd), (sb / sc).max(sb / sd)),
            Opcode::SREM => {
                let limit = sc.abs().max(sd.abs()) - 1;
                (sa.min(0).max(-limit), sb.max(0).min(limit))
            }
            Opcode::UMIN => (a.min(c), b.min(d)),
            Opcode::UMAX => (a.max(c), b.max(d)),
            Opcode::SMIN => (sa.min(sc), sb.min(sd)),
            Opcode::SMAX => (sa.max(sc), sb.max(sd)),
            Opcode::USUB_SAT => ((a - d).max(0), (b - c).max(0)),
            _ => return Self::full(width),
        };
        Self::between(width, least, most)
    }

    fn arithmetic(self, opcode: Opcode, flags: Flags, other: Self) -> Self {
        let width = self.width();
        let around = |start: Int| {
            let start = start.signed();
            Self::between(width, start, start + (self.span() + other.span()) as i128)
        };
        let mut result = match opcode {
            Opcode::ADD => around(self.first() + other.first()),
            Opcode::SUB => around(self.first() - other.last()),
            _ => Self::full(width),
        };
        for (signed, promise) in [(false, Flags::NUW), (true, Flags::NSW)] {
            let Some((least, most)) = self.unwrapped(opcode, other, signed) else { continue };
            let (floor, ceiling) = Self::full(width).numbers(signed);
            let bounded = match flags.contains(promise) {
                true => Self::between(width, least.max(floor), most.min(ceiling)),
                false => Self::between(width, least, most),
            };
            result = result.intersect(bounded).unwrap_or(result);
        }
        result
    }

    /// What an op on one integer gives, as an integer of `width` bits, where it is not poison.
    pub fn unary(self, opcode: Opcode, flags: Flags, width: u32) -> Self {
        match opcode {
            Opcode::ZEXT | Opcode::SEXT => {
                let signed = opcode == Opcode::SEXT;
                let extend = if signed { Int::resize_signed } else { Int::resize };
                let natural = Self::new(self.first().with_bits(0), Int::signed_max(self.width()));
                let source = self.intersect(natural).filter(|_| flags.contains(Flags::NNEG));
                let (least, most) = source.unwrap_or(self).bounds(signed);
                Self::new(extend(least, width), extend(most, width))
            }
            Opcode::TRUNC if self.span() < Int::all_ones(width).unsigned() => {
                Self::new(self.first().resize(width), self.last().resize(width))
            }
            Opcode::PTRTOINT | Opcode::INTTOPTR if width == self.width() => self,
            Opcode::CTPOP | Opcode::CTLZ | Opcode::CTTZ => {
                let is_nonzero =
                    flags.contains(Flags::NONZERO) || !self.contains(Int::new(width, 0));
                let most = width - u32::from(is_nonzero && opcode != Opcode::CTPOP);
                Self::between(width, 0, most.into())
            }
            Opcode::ABS => {
                let (least, most) = self.numbers(true);
                let fits =
                    Int::signed_max(width).signed() + i128::from(!flags.contains(Flags::NSW));
                Self::between(width, 0, least.abs().max(most.abs()).min(fits))
            }
            _ => Self::full(width),
        }
    }
}

#[cfg(test)]
mod tests {
    use lapidary_ir::semantics::{Number, ScalarOp};
    use lapidary_ir::{IntPredicate, compare_ints};

    use super::*;

    const WIDTH: u32 = 3;

    fn numbers() -> impl Iterator<Item = Int> + Clone {
        (0..1 << WIDTH).map(|bits| Int::new(WIDTH, bits))
    }

    fn ranges() -> impl Iterator<Item = Range> {
        numbers().flat_map(|first| numbers().map(move |last| Range::new(first, last)))
    }

    fn members(range: Range) -> impl Iterator<Item = Int> {
        numbers().filter(move |&number| range.contains(number))
    }

    fn pairs() -> impl Iterator<Item = (Range, Range)> {
        ranges().flat_map(|left| ranges().map(move |right| (left, right)))
    }

    fn apply(opcode: Opcode, flags: Flags, width: u32, operands: &[Option<Int>]) -> Option<Int> {
        let (operand, result) = (Number::Int(WIDTH), Number::Int(width));
        ScalarOp { opcode, flags, operand, result }.apply(operands).ok()
    }

    #[test]
    fn set_operations_lose_no_number() {
        for (left, right) in pairs() {
            for number in numbers() {
                let (ours, theirs) = (left.contains(number), right.contains(number));
                let mut pieces = left.overlap(right).into_iter().flatten();
                assert_eq!(pieces.any(|piece| piece.contains(number)), ours && theirs);
                let both = left.intersect(right).is_some_and(|both| both.contains(number));
                assert!(both || !(ours && theirs), "{left} and {right}");
                assert!(left.union(right).contains(number) || !(ours || theirs));
            }
        }
    }

    #[test]
    fn a_comparison_is_answered_when_all_numbers_agree() {
        for (left, right) in pairs() {
            for predicate in IntPredicate::ALL {
                let can_give = |answer| {
                    members(left)
                        .any(|x| members(right).any(|y| compare_ints(predicate, x, y) == answer))
                };
                let expected = (can_give(true) != can_give(false)).then(|| can_give(true));
                assert_eq!(left.compare(predicate, right), expected, "{left} with {right}");
            }
        }
    }

    #[test]
    fn every_result_of_two_operands_is_in_range() {
        use Opcode as O;
        let promises = [Flags::NONE, Flags::NUW, Flags::NSW];
        let wrapping = [O::ADD, O::SUB, O::MUL, O::SHL].map(|op| promises.map(|flags| (op, flags)));
        let others = [O::AND, O::OR, O::XOR, O::LSHR, O::ASHR, O::UDIV, O::UREM, O::SDIV, O::SREM];
        let extremes = [O::UMIN, O::UMAX, O::SMIN, O::SMAX, O::USUB_SAT];
        let plain = others.into_iter().chain(extremes).map(|op| (op, Flags::NONE));
        for (opcode, flags) in wrapping.into_iter().flatten().chain(plain) {
            for (left, right) in pairs() {
                let range = left.binary(opcode, flags, right);
                let is_safe =
                    flags != Flags::NONE && left.never_wraps(opcode, right, flags == Flags::NSW);
                for (x, y) in members(left).flat_map(|x| members(right).map(move |y| (x, y))) {
                    let result = apply(opcode, flags, WIDTH, &[Some(x), Some(y)]);
                    let is_right = result.map_or(!is_safe, |result| range.contains(result));
                    assert!(is_right, "{opcode:?} {flags:?} of {left} and {right} gave {range}");
                }
            }
        }
    }

    #[test]
    fn every_result_of_one_operand_is_in_range() {
        let cases = [
            (Opcode::ZEXT, Flags::NNEG, 5),
            (Opcode::SEXT, Flags::NONE, 5),
            (Opcode::TRUNC, Flags::NONE, 2),
            (Opcode::ABS, Flags::NSW, WIDTH),
            (Opcode::CTPOP, Flags::NONE, WIDTH),
            (Opcode::CTLZ, Flags::NONZERO, WIDTH),
            (Opcode::CTTZ, Flags::NONZERO, WIDTH),
        ];
        for (opcode, promise, width) in cases {
            for (flags, operand) in ranges().flat_map(|it| [(Flags::NONE, it), (promise, it)]) {
                let range = operand.unary(opcode, flags, width);
                for result in members(operand).flat_map(|x| apply(opcode, flags, width, &[Some(x)]))
                {
                    assert!(range.contains(result), "{opcode:?} of {operand} gave {range}");
                }
            }
        }
    }
}
