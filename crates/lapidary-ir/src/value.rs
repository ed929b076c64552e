//! Values: four bytes that name an op's result, a block argument or a constant.

use std::num::NonZeroU32;

use crate::body::Local;
use crate::types::FIXED_INT_WIDTHS;
use crate::{Handle, Int, Op, Type};

/// An SSA value or a constant.
///
/// Results and block arguments belong to one [`Body`](crate::Body); constants to the
/// [`Context`](crate::Context). A constant has one encoding, so equal constants are equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ValueKind {
    FirstResult(Op),
    /// A block argument, a further result or a placeholder.
    Local(Local),
    Interned(usize),
    SmallInt(Type, i32),
}

// The two low bits. The higher is set for constants.
const FIRST_RESULT: u32 = 0;
const LOCAL: u32 = 1;
const INTERNED: u32 = 2;
const SMALL_INT: u32 = 3;

/// What the tag and three bits of type leave of a word.
const SMALL_INT_BITS: u32 = 27;

impl Value {
    /// The `i1` constant 1.
    pub const TRUE: Value = Value::small(0, -1);
    /// The `i1` constant 0.
    pub const FALSE: Value = Value::small(0, 0);

    #[inline]
    const fn from_bits(bits: u32) -> Self {
        match NonZeroU32::new(bits) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU32::MAX),
        }
    }

    #[inline]
    const fn small(type_index: u32, value: i32) -> Self {
        Self::from_bits((value << (32 - SMALL_INT_BITS)) as u32 | type_index << 2 | SMALL_INT)
    }

    #[inline]
    fn tagged(index: usize, tag: u32) -> Self {
        Self::from_bits((index as u32 + 1) << 2 | tag)
    }

    #[inline]
    pub(crate) fn first_result(op: Op) -> Self {
        Self::tagged(op.index(), FIRST_RESULT)
    }

    #[inline]
    pub(crate) fn local(local: Local) -> Self {
        Self::tagged(local.index(), LOCAL)
    }

    #[inline]
    pub(crate) fn interned(id: u32) -> Self {
        Self::tagged(id as usize, INTERNED)
    }

    /// Encodes an integer in the value itself, if its type is common and it is near zero.
    #[inline]
    pub(crate) fn small_int(ty: Type, signed: i128) -> Option<Self> {
        let limit = 1 << (SMALL_INT_BITS - 1);
        (ty.index() < FIXED_INT_WIDTHS.len() && (-limit..limit).contains(&signed))
            .then(|| Self::small(ty.index() as u32, signed as i32))
    }

    #[inline]
    pub(crate) fn kind(self) -> ValueKind {
        let bits = self.0.get();
        let index = ((bits >> 2) as usize).wrapping_sub(1);
        match bits & 3 {
            FIRST_RESULT => ValueKind::FirstResult(Op::from_index(index)),
            LOCAL => ValueKind::Local(Local::from_index(index)),
            INTERNED => ValueKind::Interned(index),
            _ => ValueKind::SmallInt(Type::at(bits >> 2 & 7), bits as i32 >> (32 - SMALL_INT_BITS)),
        }
    }

    #[inline]
    pub(crate) fn decode_small(ty: Type, value: i32) -> Int {
        Int::from_signed(FIXED_INT_WIDTHS[ty.index()], value.into())
    }

    /// Whether this is a constant, the address of a symbol included.
    #[inline]
    pub fn is_const(self) -> bool {
        self.0.get() & 2 != 0
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(bit: bool) -> Self {
        if bit { Self::TRUE } else { Self::FALSE }
    }
}

/// Results and block arguments index tables. Constants do not.
impl Handle for Value {
    #[inline]
    fn from_index(index: usize) -> Self {
        Self::tagged(index >> 1, index as u32 & 1)
    }

    #[inline]
    fn index(self) -> usize {
        debug_assert!(!self.is_const(), "a constant has no entry in a table of values");
        let bits = self.0.get() as usize;
        ((bits >> 2) - 1) << 1 | bits & 1
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}
