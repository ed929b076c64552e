//! Integers to digits and back.

use num_bigint::BigInt;

use crate::prelude::*;
use crate::text;

/// The most decimal digits that are converted, or 0 for any number.
pub static MAX_DIGITS: Global<usize> = Global::new(4300);

pub fn decimal(number: i64) -> Value {
    let (mut digits, mut start, mut rest) = ([b'-'; 20], 20, number.unsigned_abs());
    while rest > 0 || start == 20 {
        start -= 1;
        (digits[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    text::new_ascii(&digits[start - usize::from(number < 0)..])
}

fn check_digits(count: usize, detail: &str) -> Outcome<()> {
    match *MAX_DIGITS.get() {
        limit if limit != 0 && count > limit => fail!(
            ValueError,
            "Exceeds the limit ({limit} digits) for integer string conversion{detail}; \
             use sys.set_int_max_str_digits() to increase the limit"
        ),
        _ => Ok(()),
    }
}

/// The radix is 10 or a power of two.
fn word_digits(mut rest: u64, radix: u32) -> String {
    let (mut digits, mut start) = ([0; 64], 64);
    while rest > 0 || start == 64 {
        let next = if radix == 10 { rest / 10 } else { rest >> radix.trailing_zeros() };
        start -= 1;
        (digits[start], rest) =
            (b"0123456789abcdef"[(rest - next * u64::from(radix)) as usize], next);
    }
    // SAFETY: it is ASCII.
    unsafe { str::from_utf8_unchecked(&digits[start..]) }.to_owned()
}

/// The digits of the magnitude.
pub fn digits(value: Value, radix: u32) -> Outcome<String> {
    match value.as_i128() {
        Some(number) if let Ok(rest) = u64::try_from(number.unsigned_abs()) => {
            Ok(word_digits(rest, radix))
        }
        Some(number) if radix == 10 => Ok(number.unsigned_abs().to_string()),
        _ if radix == 10 => {
            check_digits(value.big().bits() as usize / 4, "")?;
            let digits = value.big().magnitude().to_string();
            check_digits(digits.len(), "").map(|()| digits)
        }
        _ => Ok(value.big().magnitude().to_str_radix(radix)),
    }
}

pub fn parse(source: Value, base: u32) -> Outcome {
    if let (10, digits @ [_, ..]) = (base, source.bytes())
        && digits.len() < 15
        && digits.iter().all(u8::is_ascii_digit)
    {
        return ok(digits.iter().fold(0, |number, digit| 10 * number + i64::from(digit - b'0')));
    }
    let whole = text::unicode::ascii_number(source);
    if let Some(number) = (base == 10).then(|| whole.parse::<i64>().ok()).flatten() {
        return ok(number);
    }
    let unsigned = whole.strip_prefix(['+', '-']).unwrap_or(&whole);
    let prefixed = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 0,
    };
    let (radix, body) = match base {
        _ if prefixed != 0 && (base == 0 || base == prefixed) => {
            (prefixed, unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..]))
        }
        0 => (10, unsigned),
        _ => (base, unsigned),
    };
    let is_group = |group: &str| !group.is_empty() && group.chars().all(|it| it.is_digit(radix));
    let has_leading_zero = body.starts_with('0') && body.contains(|it| !matches!(it, '0' | '_'));
    if !body.split('_').all(is_group) || base == 0 && prefixed == 0 && has_leading_zero {
        let shown: String = repr(source)?.str().chars().take(200).collect();
        return fail!(ValueError, "invalid literal for int() with base {base}: {shown}");
    }
    let sign = if whole.starts_with('-') { -1 } else { 1 };
    if let Ok(number) = i64::from_str_radix(body, radix) {
        return ok(sign * number);
    } else if !radix.is_power_of_two() {
        check_digits(body.len(), &format!(": value has {} digits", body.len()))?;
    }
    ok(BigInt::parse_bytes(body.as_bytes(), radix).unwrap_or_default() * sign)
}
