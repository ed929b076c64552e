//! Takes scalars apart into bytes or bits, and puts them together again.

use std::rc::Rc;

use lapidary_ir::Int;
use num_bigint::BigUint;
use smallvec::SmallVec;

use super::{Byte, ByteState};
use crate::datum::{Datum, Doubt, Scalar, Wide};

pub(crate) type Pieces = SmallVec<[Byte; 16]>;

/// A way of cutting numbers into pieces.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    /// The bits in a piece: 8 or 1.
    pub(crate) unit: u32,
    pub(crate) big_endian: bool,
}

impl Codec {
    /// Appends the pieces of a scalar of `width` bits. Bits that fill up the last are unspecified.
    #[inline]
    pub(crate) fn split(self, datum: &Datum, width: u32, into: &mut Pieces) {
        let (start, count) = (into.len(), width.div_ceil(self.unit));
        let mask = u8::MAX >> (8 - self.unit);
        match datum {
            Datum::Scalar(scalar) => {
                let (object, open) = match scalar.local_object() {
                    _ if self.unit == 8 && width.is_multiple_of(8) => (scalar.object, scalar.open),
                    Some(_) => (None, u128::MAX),
                    None => (None, scalar.open),
                };
                let open = open | u128::MAX.checked_shl(width).unwrap_or(0);
                let (mut bits, mut open) = (scalar.int().unsigned(), open);
                into.extend((0..count as u8).map(|part| {
                    let (low, low_open) = (bits as u8 & mask, open as u8 & mask);
                    (bits, open) = (bits >> self.unit, open >> self.unit);
                    let doubt = match low_open {
                        0 => scalar.doubt & Doubt::MAYBE_POISON,
                        _ => scalar.doubt,
                    };
                    let parts = count as u8;
                    Byte { open: low_open, doubt, object, part, parts, ..Byte::of(low) }
                }));
            }
            Datum::Wide(wide) => {
                let (open, doubt) =
                    if wide.open { (mask, Doubt::MAYBE_POISON) } else { (0, Doubt::empty()) };
                let digits = wide.bits.to_radix_le(1 << self.unit);
                let digits = digits.into_iter().chain(std::iter::repeat(0)).take(count as usize);
                into.extend(digits.map(|digit| Byte { open, doubt, ..Byte::of(digit) }));
            }
            _ => into.extend((0..count).map(|_| Byte::POISON)),
        }
        if self.big_endian {
            into[start..].reverse();
        }
    }

    /// The scalar of `width` bits that `pieces` make up.
    #[inline]
    pub(crate) fn join(self, pieces: &mut [Byte], width: u32) -> Datum {
        if self.big_endian {
            pieces.reverse();
        }
        if pieces.iter().any(|piece| piece.state != ByteState::Number) {
            return Datum::Poison;
        }
        let holds_local = |piece: &Byte| piece.object.is_some_and(|object| object.is_local());
        if width > Int::MAX_WIDTH {
            let digits: Vec<u8> = pieces.iter().map(|piece| piece.bits).collect();
            let bits = BigUint::from_radix_le(&digits, 1 << self.unit).unwrap_or_default();
            let is_open = |piece| holds_local(piece) || piece.open != 0 || !piece.doubt.is_empty();
            let open = pieces.iter().any(is_open);
            return Datum::Wide(Rc::new(Wide::new(bits, width, open)));
        }
        let object = pieces.first().and_then(|first| first.object).filter(|&object| {
            let whole = (Some(object), pieces.len() as u32 * 8);
            pieces.iter().zip(0..).all(|(piece, part)| {
                (piece.object, u32::from(piece.parts) * 8) == whole && piece.part == part
            })
        });
        let (mut bits, mut open, mut doubt) = (0, 0, Doubt::empty());
        for piece in pieces.iter().rev() {
            let torn = object.is_none() && holds_local(piece);
            bits = bits << self.unit | u128::from(piece.bits);
            open = open << self.unit | u128::from(if torn { u8::MAX } else { piece.open });
            doubt |= piece.doubt;
        }
        let int = Int::new(width, bits);
        // Only a store of the same odd width is sure to be read back.
        if int.unsigned() != bits {
            open = u128::MAX;
        }
        Scalar::from(int).pointing_into(object).opened(open, doubt).into()
    }
}
