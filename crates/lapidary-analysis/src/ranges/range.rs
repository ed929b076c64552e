//! Intervals of integers that may wrap around.

use std::fmt;

use lapidary_ir::{Int, IntPredicate};

/// The numbers from `first` up to `last`, wrapping around. It is never empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    first: Int,
    last: Int,
}

impl Range {
    /// The numbers from `first` up to `last`, both included.
    pub fn new(first: Int, last: Int) -> Self {
        if (last - first).is_all_ones() { Self::full(first.width()) } else { Self { first, last } }
    }

    /// Every number of a width.
    pub fn full(width: u32) -> Self {
        Self { first: Int::new(width, 0), last: Int::all_ones(width) }
    }

    /// One number.
    pub fn exactly(number: Int) -> Self {
        Self { first: number, last: number }
    }

    /// What the whole numbers from `least` to `most` become when truncated to `width` bits.
    pub fn between(width: u32, least: i128, most: i128) -> Self {
        match least <= most && most.abs_diff(least) < Int::all_ones(width).unsigned() {
            true => Self::new(Int::from_signed(width, least), Int::from_signed(width, most)),
            false => Self::full(width),
        }
    }

    /// The numbers that stand in `predicate` to some number of `bound`, unless there are none.
    pub fn satisfying(predicate: IntPredicate, bound: Self) -> Option<Self> {
        let (width, signed) = (bound.width(), predicate.is_signed());
        let ((least, most), (low, high)) = (Self::full(width).bounds(signed), bound.bounds(signed));
        let one = Int::new(width, 1);
        match predicate.unsigned() {
            IntPredicate::Eq => Some(bound),
            IntPredicate::Ne if bound.constant().is_some() => bound.complement(),
            IntPredicate::Ult => (high != least).then(|| Self::new(least, high - one)),
            IntPredicate::Ule => Some(Self::new(least, high)),
            IntPredicate::Ugt => (low != most).then(|| Self::new(low + one, most)),
            IntPredicate::Uge => Some(Self::new(low, most)),
            _ => Some(Self::full(width)),
        }
    }

    /// Where it starts.
    pub fn first(self) -> Int {
        self.first
    }

    /// Where it ends.
    pub fn last(self) -> Int {
        self.last
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.first.width()
    }

    /// How many numbers it holds, less one.
    pub fn span(self) -> u128 {
        (self.last - self.first).unsigned()
    }

    /// Whether it holds every number.
    pub fn is_full(self) -> bool {
        (self.last - self.first).is_all_ones()
    }

    /// The number, if it holds only one.
    pub fn constant(self) -> Option<Int> {
        (self.first == self.last).then_some(self.first)
    }

    /// Whether it holds a number.
    pub fn contains(self, number: Int) -> bool {
        (number - self.first).unsigned() <= self.span()
    }

    /// Whether it holds all that `other` does.
    pub fn covers(self, other: Self) -> bool {
        let start = (other.first - self.first).unsigned();
        self.is_full() || start <= self.span() && other.span() <= self.span() - start
    }

    /// The least and the greatest number, in the signed or the unsigned order.
    pub fn bounds(self, signed: bool) -> (Int, Int) {
        let least = if signed { Int::signed_min(self.width()) } else { self.first.with_bits(0) };
        let wraps = (self.first - least).unsigned() > (self.last - least).unsigned();
        if wraps { (least, !least) } else { (self.first, self.last) }
    }

    /// Whether the sign bit is clear in all its numbers.
    pub fn is_non_negative(self) -> bool {
        !self.bounds(true).0.is_negative()
    }

    /// Each number with `amount` added.
    pub fn shifted(self, amount: Int) -> Self {
        Self::new(self.first + amount, self.last + amount)
    }

    /// All other numbers, if there are any.
    pub fn complement(self) -> Option<Self> {
        let one = self.first.with_bits(1);
        (!self.is_full()).then(|| Self { first: self.last + one, last: self.first - one })
    }

    /// The numbers in both, as at most two ranges.
    pub fn overlap(self, other: Self) -> [Option<Self>; 2] {
        if other.covers(self) || self.covers(other) {
            return [Some(if other.covers(self) { self } else { other }), None];
        }
        [(self, other), (other, self)].map(|(left, right)| {
            left.contains(right.first).then(|| Self::new(right.first, left.last))
        })
    }

    /// A range that holds the numbers in both, unless there are none.
    pub fn intersect(self, other: Self) -> Option<Self> {
        match self.overlap(other) {
            [Some(_), Some(_)] => Some(if other.span() < self.span() { other } else { self }),
            [one, another] => one.or(another),
        }
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        [self, other, Self::new(self.first, other.last), Self::new(other.first, self.last)]
            .into_iter()
            .filter(|hull| hull.covers(self) && hull.covers(other))
            .min_by_key(|hull| hull.span())
            .unwrap_or(Self::full(self.width()))
    }

    /// The answer to a comparison, if it is the same for all their numbers.
    pub fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        let can_hold =
            |tested| Self::satisfying(tested, other).and_then(|fit| fit.intersect(self)).is_some();
        match (can_hold(predicate), can_hold(predicate.inverse())) {
            (true, true) => None,
            (holds, _) => Some(holds),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.first, self.last);
        match first.unsigned() <= last.unsigned() {
            true => write!(f, "{}..={}", first.unsigned(), last.unsigned()),
            false => write!(f, "{}..={}", first.signed(), last.signed()),
        }
    }
}
