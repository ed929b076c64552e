//! Integer and floating-point literals.

use lapidary_ir::{Constant, FloatKind, Int, Type, Value};

use super::cursor::{Parsed, fail};
use super::parser::Parser;
use crate::float::narrow;

/// Converting from decimal takes quadratic time. Longer numbers can be written with `u0x`.
const MAX_DECIMAL_DIGITS: usize = 20_000;

fn from_hex(digits: &[u8]) -> u64 {
    let value = |&digit: &u8| u64::from(char::from(digit).to_digit(16).unwrap_or(0));
    digits.iter().map(value).fold(0, |number, digit| number << 4 | digit)
}

/// The 64-bit digits of a decimal number, from the least significant.
fn from_decimal(digits: &[u8]) -> Vec<u64> {
    let mut limbs = Vec::new();
    for chunk in digits.chunks(19) {
        let scale = 10u128.pow(chunk.len() as u32);
        let mut carry = chunk.iter().fold(0, |sum, digit| 10 * sum + u128::from(digit - b'0'));
        for limb in &mut limbs {
            carry += u128::from(*limb) * scale;
            (*limb, carry) = (carry as u64, carry >> 64);
        }
        limbs.push(carry as u64);
    }
    limbs
}

impl Parser<'_, '_> {
    /// An integer literal, truncated to `width` bits.
    #[inline]
    pub(super) fn integer(&mut self, ty: Type, width: u32) -> Parsed<Value> {
        let negative = self.peek() == b'-';
        match self.short_number(negative.into()) {
            Some((size, len)) if width <= Int::MAX_WIDTH && !b".x".contains(&self.byte(len)) => {
                self.advance(len);
                let value = if negative { -i128::from(size) } else { size.into() };
                Ok(self.cx.int(ty, Int::from_signed(width, value)))
            }
            _ => self.long_integer(ty, width),
        }
    }

    fn long_integer(&mut self, ty: Type, width: u32) -> Parsed<Value> {
        let (first, count) = (self.peek(), width.div_ceil(64) as usize);
        let is_hex = matches!(self.rest(), [b'u' | b's', b'0', b'x', ..]);
        let prefix = if is_hex { 3 } else { usize::from(first == b'-') };
        let digits =
            self.run(prefix, |byte| char::from(byte).is_digit(if is_hex { 16 } else { 10 }));
        if digits.is_empty() || b".x".contains(&self.byte(prefix + digits.len())) {
            return self.expected("an integer");
        }
        if !is_hex && digits.len() > MAX_DECIMAL_DIGITS {
            let message = format!("past {MAX_DECIMAL_DIGITS} digits, write an integer as 'u0x...'");
            return fail(self.pos, message);
        }
        self.advance(prefix + digits.len());
        let mut limbs: Vec<u64> =
            if is_hex { digits.rchunks(16).map(from_hex).collect() } else { from_decimal(digits) };
        match (first, limbs.iter().rposition(|&limb| limb != 0)) {
            // The highest set bit of a signed hexadecimal number is its sign.
            (b's', Some(top)) => {
                limbs[top] |= !(u64::MAX >> limbs[top].leading_zeros());
                limbs.truncate(top + 1);
                limbs.resize(count, u64::MAX);
            }
            (b'-', Some(_)) => {
                limbs.resize(count, 0);
                let mut carry = true;
                for limb in &mut limbs {
                    (*limb, carry) = (!*limb).overflowing_add(carry.into());
                }
            }
            _ => limbs.truncate(count),
        }
        if let Some(top) = limbs.get_mut(count - 1) {
            *top &= u64::MAX >> (64 * count as u32 - width);
        }
        if width > Int::MAX_WIDTH {
            return Ok(self.cx.constant(ty, Constant::WideInt(limbs.into())));
        }
        let bits = limbs.iter().rfold(0, |bits, &limb| bits << 64 | u128::from(limb));
        Ok(self.cx.int(ty, Int::new(width, bits)))
    }

    pub(super) fn float(&mut self, ty: Type, kind: FloatKind) -> Parsed<Value> {
        let start = self.pos;
        let token = self.run(0, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        let is_hex = |digits: &[u8], most| {
            (1..=most).contains(&digits.len()) && digits.iter().all(u8::is_ascii_hexdigit)
        };
        let bits = match (token, kind) {
            ([b'0', b'x', b'H', digits @ ..], FloatKind::Half)
            | ([b'0', b'x', b'R', digits @ ..], FloatKind::BFloat) => {
                is_hex(digits, 4).then(|| from_hex(digits).into())
            }
            ([b'0', b'x', b'K', digits @ ..], FloatKind::X87) => is_hex(digits, 20).then(|| {
                let (high, low) = digits.split_at(digits.len().min(4));
                u128::from(from_hex(high)) << 64 | u128::from(from_hex(low))
            }),
            ([b'0', b'x', b'L', digits @ ..], FloatKind::Quad)
            | ([b'0', b'x', b'M', digits @ ..], FloatKind::DoubleDouble) => is_hex(digits, 32)
                .then(|| {
                    let (low, high) = digits.split_at_checked(16).unwrap_or((&[], digits));
                    u128::from(from_hex(high)) << 64 | u128::from(from_hex(low))
                }),
            ([b'0', b'x', digits @ ..], _) => {
                let significant = &digits[digits.iter().take_while(|&&d| d == b'0').count()..];
                (is_hex(digits, usize::MAX) && significant.len() <= 16)
                    .then(|| narrow(from_hex(digits), kind).map(u128::from))
                    .flatten()
            }
            _ => {
                let decimal = std::str::from_utf8(token).ok().filter(|text| text.contains('.'));
                let Some(value) = decimal.and_then(|text| text.parse::<f64>().ok()) else {
                    return self.expected("a floating-point number, such as '1.0'");
                };
                narrow(value.to_bits(), kind).map(u128::from)
            }
        };
        let Some(bits) = bits else {
            return fail(start, format!("'{}' cannot hold this number exactly", self.spell(ty)));
        };
        self.advance(token.len());
        Ok(self.cx.float(ty, bits))
    }
}
