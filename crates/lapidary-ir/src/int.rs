//! Two's-complement integers of 1 to 128 bits.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

/// An integer of a fixed width. Operators wrap, and take operands of equal width.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Int {
    bits: u128,
    width: u32,
}

impl Int {
    /// The widest integer that this type holds. Wider constants are kept but not computed with.
    pub const MAX_WIDTH: u32 = 128;

    /// The low `width` bits of `bits`.
    #[inline]
    pub fn new(width: u32, bits: u128) -> Self {
        debug_assert!((1..=Self::MAX_WIDTH).contains(&width));
        Self { bits: bits & (u128::MAX >> (128 - width)), width }
    }

    /// The low `width` bits of `value`.
    #[inline]
    pub fn from_signed(width: u32, value: i128) -> Self {
        Self::new(width, value as u128)
    }

    /// Every bit set.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::new(width, u128::MAX)
    }

    /// The lowest `count` bits set.
    #[inline]
    pub fn low_mask(width: u32, count: u32) -> Self {
        Self::new(width, u128::MAX.checked_shr(128 - count.min(128)).unwrap_or(0))
    }

    /// Only the sign bit set.
    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1 << (width - 1))
    }

    /// All but the sign bit set.
    #[inline]
    pub fn signed_max(width: u32) -> Self {
        !Self::signed_min(width)
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The value, read as unsigned.
    #[inline]
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The value, read as signed.
    #[inline]
    pub fn signed(self) -> i128 {
        ((self.bits << (128 - self.width)) as i128) >> (128 - self.width)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        self.bits.try_into().ok()
    }

    /// Another value of the same width.
    #[inline]
    pub fn with_bits(self, bits: u128) -> Self {
        Self::new(self.width, bits)
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.bits == 0
    }

    /// Whether the unsigned value is 1.
    #[inline]
    pub fn is_one(self) -> bool {
        self.bits == 1
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.bits >> (self.width - 1) != 0
    }

    /// Whether only the sign bit is set.
    #[inline]
    pub fn is_signed_min(self) -> bool {
        self == Self::signed_min(self.width)
    }

    /// The position of the only set bit.
    #[inline]
    pub fn exact_log2(self) -> Option<u32> {
        self.bits.is_power_of_two().then(|| self.bits.trailing_zeros())
    }

    /// The number of clear bits above the highest set one.
    #[inline]
    pub fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (128 - self.width)
    }

    /// The number of clear bits below the lowest set one.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width)
    }

    /// Truncates, or extends with zeros.
    #[inline]
    pub fn resize(self, width: u32) -> Self {
        Self::new(width, self.bits)
    }

    /// Truncates, or extends with the sign.
    #[inline]
    pub fn resize_signed(self, width: u32) -> Self {
        Self::from_signed(width, self.signed())
    }

    /// Shifts left; a count of the width or more gives zero.
    #[inline]
    pub fn shift_left(self, count: u32) -> Self {
        self.with_bits(self.bits.checked_shl(count).unwrap_or(0))
    }

    /// Shifts right, filling with zeros.
    #[inline]
    pub fn shift_right(self, count: u32) -> Self {
        self.with_bits(self.bits.checked_shr(count).unwrap_or(0))
    }

    /// Shifts right, filling with the sign.
    #[inline]
    pub fn shift_right_signed(self, count: u32) -> Self {
        Self::from_signed(self.width, self.signed() >> count.min(127))
    }

    /// The value as a count for shifting an integer of its own width, if it is less than that.
    #[inline]
    pub fn shift_count(self) -> Option<u32> {
        (self.bits < self.width.into()).then_some(self.bits as u32)
    }

    /// Applies a checked operation to the unsigned values; `None` if the result does not fit.
    #[inline]
    pub fn checked(self, other: Self, operation: fn(u128, u128) -> Option<u128>) -> Option<Self> {
        let exact = operation(self.bits, other.bits)?;
        Some(self.with_bits(exact)).filter(|result| result.bits == exact)
    }

    /// Applies a checked operation to the signed values; `None` if the result does not fit.
    #[inline]
    pub fn checked_signed(
        self,
        other: Self,
        operation: fn(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let exact = operation(self.signed(), other.signed())?;
        Some(Self::from_signed(self.width, exact)).filter(|result| result.signed() == exact)
    }
}

macro_rules! wrapping_operators {
    ($($operator:ident $method:ident $wrapping:ident,)*) => {$(
        impl $operator for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: Int) -> Int {
                debug_assert_eq!(self.width, other.width);
                self.with_bits(self.bits.$wrapping(other.bits))
            }
        }
    )*};
}

wrapping_operators! {
    Add add wrapping_add,
    Sub sub wrapping_sub,
    Mul mul wrapping_mul,
    BitAnd bitand bitand,
    BitOr bitor bitor,
    BitXor bitxor bitxor,
}

impl Not for Int {
    type Output = Int;
    #[inline]
    fn not(self) -> Int {
        self.with_bits(!self.bits)
    }
}

impl Neg for Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        self.with_bits(self.bits.wrapping_neg())
    }
}

impl From<bool> for Int {
    #[inline]
    fn from(bit: bool) -> Self {
        Self { bits: bit.into(), width: 1 }
    }
}
