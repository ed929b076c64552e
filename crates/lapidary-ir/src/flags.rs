//! The sixteen bits that qualify an op.
//!
//! The low seven are *promises* (`nsw`, `exact`, fast-math): dropping one is always sound. Integer
//! and floating-point ops give them different meanings. Six more hold a predicate, an alignment or
//! a tail-call marker, and two hold markers that must stay.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// An op's promises, markers, and its predicate, alignment or tail-call marker.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Flags(u16);

const FIELD_SHIFT: u32 = 7;
const FIELD_MASK: u16 = 63 << FIELD_SHIFT;

impl Flags {
    /// No flag.
    pub const NONE: Flags = Flags(0);
    /// Every promise.
    pub const PROMISES: Flags = Flags(127);

    /// No unsigned wrap.
    pub const NUW: Flags = Flags(1);
    /// No signed wrap. On a `getelementptr` it is `nusw`; on `abs`, the least integer is poison.
    pub const NSW: Flags = Flags(2);
    /// A division or right shift loses nothing.
    pub const EXACT: Flags = Flags(4);
    /// The operands of an `or` have no set bit in common.
    pub const DISJOINT: Flags = Flags(8);
    /// The operand of a `zext` or `uitofp` is not negative.
    pub const NNEG: Flags = Flags(16);
    /// The operand of `ctlz` or `cttz` is not zero.
    pub const NONZERO: Flags = Flags(16);
    /// The operands of an `icmp` have the same sign.
    pub const SAMESIGN: Flags = Flags(32);
    /// A `getelementptr` stays inside its object. It includes [`Self::NSW`].
    pub const INBOUNDS: Flags = Flags(64 | 2);

    /// No operand or result is a NaN.
    pub const NNAN: Flags = Flags(1);
    /// No operand or result is infinite.
    pub const NINF: Flags = Flags(2);
    /// The sign of a zero does not matter.
    pub const NSZ: Flags = Flags(4);
    /// A division may become a multiplication by the reciprocal.
    pub const ARCP: Flags = Flags(8);
    /// Operations may be fused.
    pub const CONTRACT: Flags = Flags(16);
    /// Functions may be approximated.
    pub const AFN: Flags = Flags(32);
    /// Operations may be reassociated.
    pub const REASSOC: Flags = Flags(64);
    /// All seven fast-math flags.
    pub const FAST: Flags = Flags(127);

    /// A memory access is volatile.
    pub const VOLATILE: Flags = Flags(1 << 13);
    /// A `cmpxchg` may fail for no reason.
    pub const WEAK: Flags = Flags(1 << 14);
    /// An `alloca` holds outgoing arguments.
    pub const INALLOCA: Flags = Flags(1 << 13);
    /// An `alloca` holds a Swift error.
    pub const SWIFTERROR: Flags = Flags(1 << 14);
    /// A `landingpad` is entered for every exception.
    pub const CLEANUP: Flags = Flags(1 << 13);
    /// The last edge of a `catchswitch` is where it unwinds to.
    #[doc(hidden)]
    pub const HAS_UNWIND_EDGE: Flags = Flags(1 << 13);

    /// An op of MLIR's keeps a spelling that means nothing, such as a stated default.
    #[doc(hidden)]
    pub const AS_WRITTEN: Flags = Flags(1 << 15);

    /// The flags as a number, for a text format that cannot spell them.
    #[doc(hidden)]
    pub fn to_bits(self) -> u16 {
        self.0
    }

    /// The flags that [`Self::to_bits`] gave that number for.
    #[doc(hidden)]
    pub fn from_bits(bits: u16) -> Flags {
        Flags(bits)
    }

    /// Whether all of `other` is set.
    #[inline]
    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    /// These flags without `other`.
    #[inline]
    pub fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// These flags if `condition` holds, and otherwise none.
    #[inline]
    pub fn when(self, condition: bool) -> Flags {
        if condition { self } else { Self::NONE }
    }

    /// These flags without the promises that `other` does not make.
    #[inline]
    pub fn common_promises(self, other: Flags) -> Flags {
        self.without(Self::PROMISES.without(other))
    }

    #[inline]
    fn field(self) -> usize {
        usize::from((self.0 & FIELD_MASK) >> FIELD_SHIFT)
    }

    #[inline]
    fn with_field(self, field: u16) -> Flags {
        Flags(self.0 & !FIELD_MASK | field << FIELD_SHIFT & FIELD_MASK)
    }

    /// The alignment of a memory op in bytes, if it states one.
    #[inline]
    pub fn align(self) -> Option<u64> {
        self.field().checked_sub(1).map(|log| 1 << log)
    }

    /// These flags with an alignment, which is a power of two.
    #[inline]
    pub fn with_align(self, align: u64) -> Flags {
        self.with_field(align.trailing_zeros().min(32) as u16 + 1)
    }

    /// The predicate of an `icmp`.
    #[inline]
    pub fn int_predicate(self) -> IntPredicate {
        IntPredicate::ALL[self.field().min(IntPredicate::ALL.len() - 1)]
    }

    /// These flags with the predicate of an `icmp`.
    #[inline]
    pub fn with_int_predicate(self, predicate: IntPredicate) -> Flags {
        self.with_field(predicate as u16)
    }

    /// The predicate of an `fcmp`.
    #[inline]
    pub fn float_predicate(self) -> FloatPredicate {
        FloatPredicate(self.field() as u8 & 15)
    }

    /// These flags with the predicate of an `fcmp`.
    #[inline]
    pub fn with_float_predicate(self, predicate: FloatPredicate) -> Flags {
        self.with_field(predicate.0.into())
    }

    /// The tail-call marker of a call.
    #[inline]
    pub fn tail(self) -> Tail {
        [Tail::Unmarked, Tail::May, Tail::Must, Tail::Never][self.field() & 3]
    }

    /// These flags with a tail-call marker.
    #[inline]
    pub fn with_tail(self, tail: Tail) -> Flags {
        self.with_field(tail as u16)
    }
}

impl BitOr for Flags {
    type Output = Flags;
    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Flags;
    #[inline]
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

/// What a call says about reusing its caller's frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Tail {
    /// Nothing.
    Unmarked,
    /// `tail`: the callee does not touch the caller's stack slots.
    May,
    /// `musttail`.
    Must,
    /// `notail`.
    Never,
}

/// How an `icmp` compares.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    /// Every predicate.
    pub const ALL: [IntPredicate; 10] = {
        use IntPredicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
    };

    /// The spelling that LLVM and MLIR share.
    pub fn name(self) -> &'static str {
        ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"][self as usize]
    }

    /// The predicate that holds when this one does not.
    #[inline]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same of exchanged operands.
    #[inline]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The same order, on unsigned numbers.
    #[inline]
    pub fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize + 4] } else { self }
    }

    /// Whether it orders signed numbers.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it is `eq` or `ne`.
    #[inline]
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it holds of operands that compare as `ordering`.
    #[inline]
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Slt | Self::Ult => ordering.is_lt(),
            Self::Sle | Self::Ule => ordering.is_le(),
            Self::Sgt | Self::Ugt => ordering.is_gt(),
            Self::Sge | Self::Uge => ordering.is_ge(),
        }
    }
}

/// How an `fcmp` compares: a bit each for whether equal, greater, less and unordered satisfy it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FloatPredicate(u8);

impl FloatPredicate {
    const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];

    /// The predicate with that spelling.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.as_bytes() == name).map(|bits| Self(bits as u8))
    }

    /// The spelling that LLVM and MLIR share.
    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }

    /// The predicate that holds when this one does not.
    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    /// The predicate that says the same of exchanged operands.
    pub fn swapped(self) -> Self {
        Self(self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }

    /// Whether it holds of operands that compare as `ordering`, or are unordered.
    pub fn accepts(self, ordering: Option<std::cmp::Ordering>) -> bool {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let bit = match ordering {
            Some(Equal) => 1,
            Some(Greater) => 2,
            Some(Less) => 4,
            None => 8,
        };
        self.0 & bit != 0
    }
}
