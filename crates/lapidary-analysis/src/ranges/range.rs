//! Intervals of integers that may wrap around.

use std::fmt;
use std::num::NonZeroU64;

use lapidary_ir::{Int, IntPredicate};

/// The numbers from one up to another, wrapping around. It is never empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    start: u64,
    /// How many numbers follow the first.
    span: u64,
    /// The greatest unsigned number of the width.
    mask: NonZeroU64,
}

impl Range {
    /// The widest integers that have ranges.
    pub const MAX_WIDTH: u32 = 64;

    /// The numbers from `first` up to `last`, both included.
    #[inline]
    pub fn new(first: Int, last: Int) -> Self {
        Self::full(first.width()).spanning(first.unsigned() as u64, last.unsigned() as u64)
    }

    /// Another range of the same width.
    #[inline]
    fn spanning(self, start: u64, end: u64) -> Self {
        let span = self.distance(start, end);
        Self {
            start: if span == self.mask.get() { 0 } else { start & self.mask.get() },
            span,
            ..self
        }
    }

    #[inline]
    fn distance(self, from: u64, to: u64) -> u64 {
        to.wrapping_sub(from) & self.mask.get()
    }

    #[inline]
    fn end(self) -> u64 {
        self.start.wrapping_add(self.span) & self.mask.get()
    }

    /// Every number of a width from 1 to [`Self::MAX_WIDTH`].
    #[inline]
    pub fn full(width: u32) -> Self {
        debug_assert!((1..=Self::MAX_WIDTH).contains(&width));
        let mask = NonZeroU64::MIN | u64::MAX >> Self::MAX_WIDTH.saturating_sub(width.max(1));
        Self { start: 0, span: mask.get(), mask }
    }

    /// One number.
    #[inline]
    pub fn exactly(number: Int) -> Self {
        Self::new(number, number)
    }

    /// One number, unless it is too wide or has no bits.
    #[inline]
    pub fn of_number(number: Int) -> Option<Self> {
        (1..=Self::MAX_WIDTH).contains(&number.width()).then(|| Self::exactly(number))
    }

    /// What the whole numbers from `least` to `most` become when truncated to `width` bits.
    pub(crate) fn between(width: u32, least: i128, most: i128) -> Self {
        let full = Self::full(width);
        let fits = least <= most && most.abs_diff(least) < full.span.into();
        if fits { full.spanning(least as u64, most as u64) } else { full }
    }

    /// The numbers that stand in `predicate` to some number of `bound`, unless there are none.
    pub fn satisfying(predicate: IntPredicate, bound: Self) -> Option<Self> {
        let (full, signed) = (Self::full(bound.width()), predicate.is_signed());
        let ((least, most), (low, high)) = (full.ends(signed), bound.ends(signed));
        match predicate.unsigned() {
            IntPredicate::Eq => Some(bound),
            IntPredicate::Ne if bound.span == 0 => bound.complement(),
            IntPredicate::Ult => {
                (high != least).then(|| full.spanning(least, high.wrapping_sub(1)))
            }
            IntPredicate::Ule => Some(full.spanning(least, high)),
            IntPredicate::Ugt => (low != most).then(|| full.spanning(low.wrapping_add(1), most)),
            IntPredicate::Uge => Some(full.spanning(low, most)),
            _ => Some(full),
        }
    }

    #[inline]
    fn number(self, bits: u64) -> Int {
        Int::new(self.width(), bits.into())
    }

    /// Where it starts.
    pub fn first(self) -> Int {
        self.number(self.start)
    }

    /// Where it ends.
    pub fn last(self) -> Int {
        self.number(self.end())
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        Self::MAX_WIDTH - self.mask.leading_zeros()
    }

    /// How many numbers it holds, less one.
    #[doc(hidden)]
    pub fn span(self) -> u128 {
        self.span.into()
    }

    /// Whether it holds every number.
    #[inline]
    pub fn is_full(self) -> bool {
        self.span == self.mask.get()
    }

    /// The number, if it holds only one.
    #[inline]
    pub fn constant(self) -> Option<Int> {
        (self.span == 0).then(|| self.first())
    }

    /// Whether it holds a number.
    pub fn contains(self, number: Int) -> bool {
        self.distance(self.start, number.unsigned() as u64) <= self.span
    }

    /// Whether it holds all that `other` does.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        let offset = self.distance(self.start, other.start);
        self.is_full() || offset <= self.span && other.span <= self.span - offset
    }

    #[inline]
    fn ends(self, signed: bool) -> (u64, u64) {
        let least = if signed { self.mask.get() / 2 + 1 } else { 0 };
        let wraps = self.distance(least, self.start) > self.distance(least, self.end());
        if wraps { (least, !least & self.mask.get()) } else { (self.start, self.end()) }
    }

    /// The least and the greatest number, in the signed or the unsigned order.
    #[inline]
    pub fn bounds(self, signed: bool) -> (Int, Int) {
        let (least, most) = self.ends(signed);
        (self.number(least), self.number(most))
    }

    /// Whether the sign bit is clear in all its numbers.
    pub fn is_non_negative(self) -> bool {
        self.ends(false).1 <= self.mask.get() / 2
    }

    /// Each number with `amount` added.
    #[doc(hidden)]
    pub fn shifted(self, amount: Int) -> Self {
        let amount = amount.unsigned() as u64;
        self.spanning(self.start.wrapping_add(amount), self.end().wrapping_add(amount))
    }

    /// All other numbers, if there are any.
    #[inline]
    pub fn complement(self) -> Option<Self> {
        (!self.is_full())
            .then(|| self.spanning(self.end().wrapping_add(1), self.start.wrapping_sub(1)))
    }

    /// The numbers in both, as at most two ranges.
    #[inline]
    #[doc(hidden)]
    pub fn overlap(self, other: Self) -> [Option<Self>; 2] {
        let piece = |left: Self, right: Self| {
            (left.distance(left.start, right.start) <= left.span)
                .then(|| left.spanning(right.start, left.end()))
        };
        match () {
            () if other.covers(self) => [Some(self), None],
            () if self.covers(other) => [Some(other), None],
            () => [piece(self, other), piece(other, self)],
        }
    }

    /// A range that holds the numbers in both, unless there are none.
    #[inline]
    pub fn intersect(self, other: Self) -> Option<Self> {
        match self.overlap(other) {
            [Some(_), Some(_)] => Some(if other.span < self.span { other } else { self }),
            [one, another] => one.or(another),
        }
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        if self.covers(other) || other.covers(self) {
            return if other.span < self.span { self } else { other };
        }
        [self.spanning(self.start, other.end()), self.spanning(other.start, self.end())]
            .into_iter()
            .filter(|hull| hull.covers(self) && hull.covers(other))
            .min_by_key(|hull| hull.span)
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
        let (first, last) = (self.first(), self.last());
        match first.unsigned() <= last.unsigned() {
            true => write!(f, "{}..={}", first.unsigned(), last.unsigned()),
            false => write!(f, "{}..={}", first.signed(), last.signed()),
        }
    }
}
