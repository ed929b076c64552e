//! Numbers.

use lapidary_ir::dialects::{MlirAttr, MlirType};
use lapidary_ir::{Attr, Constant, Int, Type, TypeData, Value};

use super::tokens::fault;
use super::{Parser, Result};
use crate::float;

/// Literals of wider integer types stay text, since converting one takes quadratic time.
const MAX_COMPUTED_WIDTH: u32 = 4096;

/// A number as written.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    at: usize,
    negative: bool,
    radix: u32,
    is_float: bool,
    digits: &'a [u8],
}

impl Literal<'_> {
    fn digit_values(&self) -> impl Iterator<Item = u32> {
        self.digits.iter().filter_map(|&digit| char::from(digit).to_digit(self.radix))
    }

    fn magnitude(&self) -> Option<u128> {
        self.digit_values().try_fold(0u128, |sum, digit| {
            sum.checked_mul(self.radix.into())?.checked_add(digit.into())
        })
    }

    /// The two's complement in `width` bits, as 64-bit digits, if it fits.
    fn wide(&self, width: u32) -> Option<Box<[u64]>> {
        let mut words = vec![0u64; width as usize / 64 + 1];
        let multiply_add = |words: &mut [u64], factor: u32, addend: u32| {
            let carry = words.iter_mut().fold(u128::from(addend), |carry, word| {
                let product = u128::from(*word) * u128::from(factor) + carry;
                *word = product as u64;
                product >> 64
            });
            (carry == 0).then_some(())
        };
        self.digit_values().try_for_each(|digit| multiply_add(&mut words, self.radix, digit))?;
        let (top, mask) = (words.len() - 1, (1u64 << (width % 64)) - 1);
        (words[top] & !mask == 0).then_some(())?;
        if self.negative && words.iter().any(|&word| word != 0) {
            words.iter_mut().for_each(|word| *word = !*word);
            multiply_add(&mut words, 1, 1)?;
            words[top] &= mask;
            (words[(width as usize - 1) / 64] >> ((width - 1) % 64) & 1 == 1).then_some(())?;
        }
        Some(words.into())
    }
}

fn out_of_range<T>(at: usize) -> Result<T> {
    fault(at, "this number is out of range for its type")
}

impl<'a> Parser<'a> {
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let (at, negative) = (self.pos, self.eat(b'-'));
        if !self.peek().is_ascii_digit() {
            return self.expected("a number");
        }
        let is_hex = self.source[self.pos..].starts_with(b"0x")
            && self.byte(self.pos + 2).is_ascii_hexdigit();
        let (start, radix) = if is_hex { (self.pos + 2, 16) } else { (self.pos, 10) };
        let digits_end = |from| self.run_end(from, |byte| char::from(byte).is_digit(radix));
        let mut end = digits_end(start);
        let is_float = !is_hex && self.byte(end) == b'.';
        if is_float {
            end = digits_end(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = digits_end(exponent);
            }
        }
        self.go_to(end);
        Ok(Literal { at, negative, radix, is_float, digits: &self.source[start..end] })
    }

    pub(super) fn integer(&mut self) -> Result<i64> {
        let literal = self.literal()?;
        let magnitude = literal.magnitude().filter(|_| !literal.is_float);
        let value = magnitude.and_then(|magnitude| i128::try_from(magnitude).ok());
        match value.map(|value| i64::try_from(if literal.negative { -value } else { value })) {
            Some(Ok(value)) => Ok(value),
            _ => fault(literal.at, "expected an integer that fits in 64 bits"),
        }
    }

    pub(super) fn int_attr(&self, ty: Type, value: i64) -> Attr {
        let width = self.cx.int_width(ty).unwrap_or(64);
        Attr::Const(self.cx.int(ty, Int::from_signed(width, value.into())))
    }

    /// Whether numbers of this type are held as values, and not as text.
    pub(super) fn computes_with(&self, ty: Type) -> bool {
        match *self.cx.type_data(ty) {
            TypeData::Int(bits) => (1..=MAX_COMPUTED_WIDTH).contains(&bits),
            TypeData::Mlir(MlirType::Signed(bits) | MlirType::Unsigned(bits)) => {
                (1..=Int::MAX_WIDTH).contains(&bits)
            }
            TypeData::Index | TypeData::Float(_) => true,
            _ => false,
        }
    }

    /// The constant that a literal stands for, in a type that we compute with.
    pub(super) fn number(&self, literal: Literal<'_>, ty: Type) -> Result<Value> {
        let cx = self.cx;
        match cx.int_width(ty) {
            Some(width) if width > Int::MAX_WIDTH && !literal.is_float => {
                let wide =
                    literal.wide(width).map(|digits| cx.constant(ty, Constant::WideInt(digits)));
                wide.map_or_else(|| out_of_range(literal.at), Ok)
            }
            Some(width) => self.encoding(literal, ty).map(|bits| cx.int(ty, Int::new(width, bits))),
            None => self.encoding(literal, ty).map(|bits| cx.float(ty, bits)),
        }
    }

    /// Its bits, in a type of at most 128. Those of a negative integer go on past its width.
    pub(super) fn encoding(&self, literal: Literal<'_>, ty: Type) -> Result<u128> {
        let (cx, Literal { at, negative, .. }) = (self.cx, literal);
        if let Some(kind) = cx.float_kind(ty) {
            if literal.is_float {
                let value: f64 =
                    str::from_utf8(literal.digits).map_or(0.0, |it| it.parse().unwrap_or(0.0));
                return Ok(float::round(if negative { -value } else { value }, kind));
            }
            if literal.radix == 10 || negative {
                return fault(at, "a float is written with a point, or as its bits in hexadecimal");
            }
            let bits = literal.magnitude().filter(|bits| 128 - bits.leading_zeros() <= kind.bits());
            return bits.map_or_else(|| out_of_range(at), Ok);
        }
        let Some(width) = cx.int_width(ty).filter(|_| !literal.is_float) else {
            return fault(at, "expected an integer");
        };
        let half = 1u128 << (width - 1);
        let limit = match (cx.type_data(ty), negative) {
            (TypeData::Mlir(MlirType::Unsigned(_)), true) => 0,
            (_, true) => half,
            (TypeData::Index | TypeData::Mlir(MlirType::Signed(_)), false) => half - 1,
            _ => half - 1 + half,
        };
        let Some(bits) = literal.magnitude().filter(|&bits| bits <= limit) else {
            return out_of_range(at);
        };
        Ok(if negative { bits.wrapping_neg() } else { bits })
    }

    /// A number, with its type if that is not the default.
    pub(super) fn number_attr(&mut self) -> Result<Attr> {
        let literal = self.literal()?;
        let end = self.token_end;
        let default = if literal.is_float { Type::F64 } else { Type::I64 };
        let ty = if self.eat(b':') { self.ty()? } else { default };
        if self.computes_with(ty) {
            return self.number(literal, ty).map(Attr::Const);
        }
        if !self.is_number_type(ty) {
            return fault(literal.at, "a number needs an integer or floating-point type");
        }
        Ok(self
            .cx
            .mlir_attr(MlirAttr::Opaque(self.cx.name(&self.source[literal.at..end]), Some(ty))))
    }
}
