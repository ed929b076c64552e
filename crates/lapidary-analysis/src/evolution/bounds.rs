//! The intervals in which expressions lie, and the exact forms that follow from them.

use lapidary_ir::Value;

use super::algebra::describe_extreme;
use super::guards::Guards;
use super::{EXACT, Evolution, Expr, Scev, Sign};
use crate::KnownBits;

/// The whole numbers from one to another. The ends of `i128` stand for no limit.
///
/// Unlike a [`Range`](crate::Range) it has no width and never wraps, as exact expressions do not.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interval {
    /// The least.
    pub least: i128,
    /// The greatest.
    pub most: i128,
}

impl Interval {
    pub(super) const ALL: Self = Self { least: i128::MIN, most: i128::MAX };

    pub(super) fn only(number: i128) -> Self {
        Self { least: number, most: number }
    }

    /// The numbers that up to 64 bits can stand for.
    pub(super) fn of_width(width: u32, sign: Sign) -> Self {
        match sign {
            Sign::Signed => Self { least: -(1 << (width - 1)), most: (1 << (width - 1)) - 1 },
            Sign::Unsigned => Self { least: 0, most: (1 << width) - 1 },
        }
    }

    /// Whether all of it lies in another.
    pub(super) fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    /// What both hold. Where that is nothing the code cannot run, and it is `self`.
    pub(super) fn meet(self, other: Self) -> Self {
        let both = Self { least: self.least.max(other.least), most: self.most.min(other.most) };
        if both.least <= both.most { both } else { self }
    }

    /// Takes ends that are far beyond any value for no limit, so that sums cannot overflow.
    fn widened(least: i128, most: i128) -> Self {
        const FAR: i128 = 1 << 120;
        let least = if least < -FAR { i128::MIN } else { least.min(FAR) };
        Self { least, most: if most > FAR { i128::MAX } else { most.max(-FAR) } }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::widened(self.least.saturating_add(other.least), self.most.saturating_add(other.most))
    }

    pub(super) fn times(self, other: Self) -> Self {
        let [a, b, c, d] = [
            self.least.saturating_mul(other.least),
            self.least.saturating_mul(other.most),
            self.most.saturating_mul(other.least),
            self.most.saturating_mul(other.most),
        ];
        Self::widened(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// The same bits, read the other way.
    fn read_as(self, width: u32, sign: Sign) -> Self {
        let whole = Self::of_width(width, sign);
        let shift = if sign == Sign::Signed { -1 << width } else { 1 << width };
        let mut readings = [self, self.plus(Self::only(shift))].into_iter();
        readings.find(|reading| reading.is_within(whole)).unwrap_or(whole)
    }
}

impl Evolution<'_> {
    /// The interval of an exact expression, wherever `guards` hold.
    pub(super) fn bounds(&mut self, of: Scev, guards: &Guards) -> Interval {
        match self.expr(of).clone() {
            Expr::Const(number) => Interval::only(number),
            Expr::Sum(number, terms) => {
                terms.iter().fold(Interval::only(number), |sum, &(factor, term)| {
                    sum.plus(self.bounds(term, guards).times(Interval::only(factor)))
                })
            }
            Expr::Product(factors) => factors.iter().fold(Interval::only(1), |product, &factor| {
                product.times(self.bounds(factor, guards))
            }),
            Expr::Recurrence { start, step, of } => {
                let most = self.max_backedge_count(of).map_or(i128::MAX, i128::from);
                let distance = self.bounds(step, guards).times(Interval { least: 0, most });
                self.bounds(start, guards).plus(distance)
            }
            Expr::Extend(sign, inner) => self.narrow_bounds(inner, sign, guards),
            _ => Interval::ALL,
        }
    }

    /// The interval of an integer of at most 64 bits, from a glance.
    pub(super) fn bounds_as(&mut self, of: Scev, sign: Sign) -> Interval {
        self.narrow_bounds(of, sign, &Guards::default())
    }

    pub(super) fn narrow_bounds(&mut self, of: Scev, sign: Sign, guards: &Guards) -> Interval {
        let width = self.width(of);
        let own = match *self.expr(of) {
            Expr::Const(number) => return Interval::only(number).read_as(width, sign),
            Expr::Value(value) => self.leaf_bounds(value, width, sign),
            Expr::Extend(own, inner) => self.narrow_bounds(inner, own, guards).read_as(width, sign),
            Expr::Truncate(inner) => {
                let (wide, whole) =
                    (self.narrow_bounds(inner, sign, guards), Interval::of_width(width, sign));
                if wide.is_within(whole) { wide } else { whole }
            }
            Expr::Quotient(dividend, divisor) => {
                let top = self.narrow_bounds(dividend, Sign::Unsigned, guards);
                let by = self.narrow_bounds(divisor, Sign::Unsigned, guards);
                Interval { least: top.least / by.most.max(1), most: top.most / by.least.max(1) }
                    .read_as(width, sign)
            }
            Expr::Extreme(kind, left, right) => {
                let (own, is_least) = describe_extreme(kind);
                let [left, right] = [left, right].map(|it| self.narrow_bounds(it, own, guards));
                let pick = if is_least { i128::min } else { i128::max };
                Interval { least: pick(left.least, right.least), most: pick(left.most, right.most) }
                    .read_as(width, sign)
            }
            Expr::Sum(number, ref terms) => {
                let terms = terms.clone();
                let sum = terms.iter().fold(Interval::only(number), |sum, &(factor, term)| {
                    sum.plus(self.narrow_bounds(term, sign, guards).times(Interval::only(factor)))
                });
                sum.read_as(width, sign)
            }
            _ => Interval::of_width(width, sign),
        };
        (guards.limits.iter().filter(|limit| limit.0 == of))
            .fold(own, |known, &(_, limit)| known.meet(limit.read_as(width, sign)))
    }

    fn leaf_bounds(&mut self, value: Value, width: u32, sign: Sign) -> Interval {
        let body = self.body;
        *self.memo.leaf_bounds.entry((value, sign)).or_insert_with(|| {
            let Some(bits) = KnownBits::of(body, value) else {
                return Interval::of_width(width, sign);
            };
            match (bits.bounds(sign == Sign::Signed), sign) {
                ((least, most), Sign::Signed) => {
                    Interval { least: least.signed(), most: most.signed() }
                }
                ((least, most), Sign::Unsigned) => {
                    Interval { least: least.unsigned() as i128, most: most.unsigned() as i128 }
                }
            }
        })
    }

    /// The exact form of an integer, taken as a whole. What is not negative counts as signed.
    pub(super) fn extend_whole(&mut self, of: Scev, sign: Sign, guards: &Guards) -> Scev {
        match *self.expr(of) {
            Expr::Const(_) => {
                let number = self.narrow_bounds(of, sign, guards).least;
                self.number(EXACT, number)
            }
            Expr::Extend(own, inner) if own == Sign::Unsigned || sign == Sign::Signed => {
                self.extend_whole(inner, own, guards)
            }
            _ => {
                let is_signed =
                    sign == Sign::Signed || self.narrow_bounds(of, Sign::Signed, guards).least >= 0;
                self.intern(Expr::Extend(if is_signed { Sign::Signed } else { sign }, of), EXACT)
            }
        }
    }

    /// The exact form of an integer of at most 64 bits: its polynomial, if that cannot have wrapped.
    pub(super) fn extend(&mut self, of: Scev, sign: Sign, guards: &Guards) -> Scev {
        if matches!(self.expr(of), Expr::Sum(..) | Expr::Product(_) | Expr::Recurrence { .. }) {
            for reading in [sign, sign.other()] {
                let atom =
                    &mut |this: &mut Self, atom| Some(this.extend_whole(atom, reading, guards));
                if let Some(polynomial) = self.map_atoms(of, EXACT, atom)
                    && self.fits(polynomial, self.width(of), sign, guards)
                {
                    return polynomial;
                }
            }
        }
        self.extend_whole(of, sign, guards)
    }

    /// Whether an exact expression is a number that `width` bits can stand for.
    pub(super) fn fits(&mut self, exact: Scev, width: u32, sign: Sign, guards: &Guards) -> bool {
        let (whole, known) = (Interval::of_width(width, sign), self.bounds(exact, guards));
        let mut is_beyond = |limit: i128, direction: i128| {
            let room = self.sum(EXACT, -direction * limit, &[(direction, exact)]);
            self.is_non_negative(room, guards)
        };
        (known.most <= whole.most || is_beyond(whole.most, -1))
            && (known.least >= whole.least || is_beyond(whole.least, 1))
    }
}
