//! Format specifications, and the text of numbers.

use super::unicode;
use crate::prelude::*;
use crate::types::{int, list};

/// `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`
#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the first character off a text, if it is one of `set`, which is ASCII.
#[inline]
pub fn take(text: &mut &str, set: &str) -> Option<char> {
    let letter = text.bytes().next().filter(|&letter| set.bytes().any(|it| it == letter))?;
    *text = &text[1..];
    Some(letter.into())
}

pub fn take_number(text: &mut &str) -> Outcome<Option<usize>> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    match digits.parse() {
        Ok(number) => list::checked_size(number, 1).map(Some),
        Err(_) if digits.is_empty() => Ok(None),
        Err(_) => fail!(ValueError, "Too many decimal digits in format string"),
    }
}

impl Spec {
    fn parse(whole: &str, value: Value) -> Outcome<Self> {
        const ALIGNMENTS: &str = "<>=^";
        let (mut spec, mut letters) = (Self::default(), whole.chars());
        spec.fill = letters.next().filter(|_| take(&mut letters.as_str(), ALIGNMENTS).is_some());
        let text = &mut &whole[spec.fill.map_or(0, char::len_utf8)..];
        (spec.align, spec.sign) = (take(text, ALIGNMENTS), take(text, "+- "));
        [spec.no_negative_zero, spec.alternate, spec.zeros] =
            ["z", "#", "0"].map(|it| take(text, it).is_some());
        (spec.width, spec.grouping) = (take_number(text)?.unwrap_or(0), take(text, ",_"));
        if take(text, ".").is_some() {
            spec.precision = take_number(text)?;
            if spec.precision.is_none() {
                return fail!(ValueError, "Format specifier missing precision");
            }
        }
        spec.kind = text.chars().next();
        if text.chars().count() > 1 {
            let class = value.type_name();
            return fail!(
                ValueError,
                "Invalid format specifier '{whole}' for object of type '{class}'"
            );
        }
        match (
            spec.grouping,
            spec.kind.unwrap_or(if value.kind() == Type::Str { 's' } else { 'd' }),
        ) {
            (None, _) | (_, 'd' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') => Ok(spec),
            (Some('_'), 'b' | 'o' | 'x' | 'X') => Ok(spec),
            (Some(grouping), kind) => {
                fail!(ValueError, "Cannot specify '{grouping}' with '{kind}'.")
            }
        }
    }

    fn unknown(self, value: Value) -> Outcome<String> {
        let (kind, class) = (self.kind.unwrap_or(' '), value.type_name());
        fail!(ValueError, "Unknown format code '{kind}' for object of type '{class}'")
    }

    pub fn pad(self, prefix: &str, body: &str, usual: char) -> String {
        let margin = if self.width == 0 {
            0
        } else {
            self.width.saturating_sub(prefix.len() + body.chars().count())
        };
        let fill = self.fill.unwrap_or(if self.zeros { '0' } else { ' ' });
        let [before, between] = match self.align.unwrap_or(usual) {
            '<' => [0, 0],
            '^' => [margin / 2, 0],
            '=' => [0, margin],
            _ => [margin, 0],
        };
        let mut made = String::with_capacity(margin + prefix.len() + body.len());
        for (count, part) in [(before, prefix), (between, body), (margin - before - between, "")] {
            (0..count).for_each(|_| made.push(fill));
            made += part;
        }
        made
    }

    /// Lays out a number whose whole part is `digits`.
    pub fn number(self, is_negative: bool, base: &str, digits: &str, rest: &str) -> String {
        let sign = if is_negative { Some('-') } else { self.sign.filter(|&sign| sign != '-') };
        if self.grouping.is_none() && sign.is_none() && base.is_empty() && rest.is_empty() {
            return self.pad("", digits, if self.zeros { '=' } else { '>' });
        }
        let sign = sign.map_or("", |sign| crate::text::character(sign).str());
        if self.grouping.is_none() && self.width == 0 {
            return [sign, base, digits, rest].concat();
        }
        let prefix = [sign, base].concat();
        let usual = if self.zeros { '=' } else { '>' };
        let Some(separator) = self.grouping.filter(|_| !digits.is_empty()) else {
            return self.pad(&prefix, &[digits, rest].concat(), usual);
        };
        let size = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let has_zeros =
            self.fill.map_or(self.zeros, |it| it == '0') && self.align.unwrap_or(usual) == '=';
        let least =
            if has_zeros { self.width.saturating_sub(prefix.len() + rest.len()) } else { 0 };
        let (mut reversed, mut digits) = (Vec::new(), digits.chars().rev().peekable());
        while digits.peek().is_some() || reversed.len() < least {
            reversed.extend((reversed.len() % (size + 1) == size).then_some(separator));
            reversed.push(digits.next().unwrap_or('0'));
        }
        self.pad(
            &prefix,
            &reversed.into_iter().rev().chain(rest.chars()).collect::<String>(),
            usual,
        )
    }

    /// An integer, with at least `least` digits.
    pub fn integer(self, value: Value, least: usize) -> Outcome<String> {
        let (radix, base) = match self.kind.unwrap_or('d') {
            'b' => (2, "0b"),
            'o' => (8, "0o"),
            'x' => (16, "0x"),
            'X' => (16, "0X"),
            _ => (10, ""),
        };
        let mut digits = super::integers::digits(value, radix)?;
        if digits.len() < least {
            digits.insert_str(0, &"0".repeat(least - digits.len()));
        }
        if base == "0X" {
            digits.make_ascii_uppercase();
        }
        Ok(self.number(value.is_negative(), if self.alternate { base } else { "" }, &digits, ""))
    }

    pub fn float(self, number: f64) -> String {
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        let point = if self.alternate && precision == 0 { "." } else { "" };
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if !number.is_finite() => if number.is_nan() { "nan" } else { "inf" }.to_owned(),
            Some('f') => fixed(size, precision) + point,
            Some('%') => fixed(size * 100.0, precision) + point,
            Some('e') => scientific(&digits(size, Some(precision + 1)), self.alternate),
            None if self.precision.is_none() && POSITIONAL.contains(&size) => {
                zmij::Buffer::new().format_finite(size).to_owned()
            }
            None if self.precision.is_none() => {
                general(digits(size, None), 16, true, self.alternate)
            }
            kind => {
                let (mut digits, exponent) = digits(size, Some(precision.max(1)));
                if !self.alternate {
                    digits.truncate(digits.trim_end_matches('0').len().max(1));
                }
                let limit = precision.max(1) as i32 - i32::from(kind.is_none());
                general((digits, exponent), limit, kind.is_none(), self.alternate)
            }
        };
        match self.kind {
            Some('%') => text.push('%'),
            Some('E' | 'F' | 'G') => text.make_ascii_uppercase(),
            _ => {}
        }
        let is_zero = || text.trim_end_matches('%').parse() == Ok(0.0);
        let is_negative =
            number.is_sign_negative() && !number.is_nan() && !(self.no_negative_zero && is_zero());
        if !is_negative && self.width == 0 && self.grouping.is_none() && self.sign.is_none() {
            return text;
        }
        let (whole, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.number(is_negative, "", whole, rest)
    }
}

/// Past this many digits every float has only zeros.
const MAX_DIGITS: usize = 1100;

/// `scaled` over 10 to the power of `places`, which is less than 20.
fn with_point(mut scaled: u64, places: usize) -> String {
    let (mut text, mut start) = ([b'.'; 24], 24);
    while scaled > 0 || 24 - start <= places {
        start -= 1 + usize::from(places > 0 && 24 - start == places);
        (text[start], scaled) = (b'0' + (scaled % 10) as u8, scaled / 10);
    }
    // SAFETY: it is ASCII.
    unsafe { str::from_utf8_unchecked(&text[start..]) }.to_owned()
}

/// The sizes whose `repr` has no exponent, and so is what `zmij` writes.
const POSITIONAL: std::ops::Range<f64> = 1e-4..1e16;

/// `size` times 10 to the power of `places`, rounded to even, if that is easy to find exactly.
pub fn scaled(size: f64, places: usize) -> Option<u64> {
    let (bits, scale) = (size.to_bits(), 10u64.checked_pow(places.try_into().ok()?)?);
    let shift = 1075u64.checked_sub(bits >> 52).filter(|shift| (1..120).contains(shift))?;
    let product = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * u128::from(scale);
    ((product + (1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift).try_into().ok()
}

fn fixed(size: f64, places: usize) -> String {
    if let Some(scaled) = scaled(size, places) {
        return with_point(scaled, places);
    }
    format!("{size:.*}", places.min(MAX_DIGITS)) + &"0".repeat(places.saturating_sub(MAX_DIGITS))
}

/// `count` significant digits, or the fewest that read back, and the exponent of the first.
fn digits(size: f64, count: Option<usize>) -> (String, i32) {
    let text = match count {
        Some(count) => format!("{size:.*e}", count.min(MAX_DIGITS) - 1),
        None => format!("{size:e}"),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    // Of two that are as short and as near, CPython takes the even one. That needs a short fraction.
    if count.is_none() && mantissa.len() > 16 && (size * f64::from(1 << 30)).fract() == 0.0 {
        let places = mantissa.len() - 2;
        if format!("{size:.places$e}").parse() == Ok(size) {
            return digits(size, Some(places + 1));
        }
    }
    let zeros = "0".repeat(count.unwrap_or(0).saturating_sub(MAX_DIGITS));
    (mantissa.replace('.', "") + &zeros, exponent.parse().unwrap_or(0))
}

fn scientific((digits, exponent): &(String, i32), keeps_point: bool) -> String {
    let point = if digits.len() > 1 || keeps_point { "." } else { "" };
    format!("{}{point}{}e{exponent:+03}", &digits[..1], &digits[1..])
}

/// Without an exponent, unless that would be very small or reach `limit`.
fn general(number: (String, i32), limit: i32, needs_fraction: bool, keeps_point: bool) -> String {
    let (digits, exponent) = (&number.0, number.1);
    let whole = (exponent + 1).max(0) as usize;
    match exponent {
        _ if exponent < -4 || exponent >= limit => scientific(&number, keeps_point),
        ..0 => format!("0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        _ if digits.len() > whole => format!("{}.{}", &digits[..whole], &digits[whole..]),
        _ if needs_fraction => format!("{digits:0<whole$}.0"),
        _ => format!("{digits:0<whole$}{}", if keeps_point { "." } else { "" }),
    }
}

pub fn repr_float(number: f64) -> Value {
    if POSITIONAL.contains(&number.abs()) {
        return super::new_ascii(zmij::Buffer::new().format_finite(number).as_bytes());
    }
    Spec::default().float(number).into()
}

pub fn format_float(value: Value, spec: &str) -> Outcome {
    if spec.is_empty() {
        return to_str(value);
    }
    let spec = Spec::parse(spec, value)?;
    match spec.kind {
        None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%') => {
            ok(spec.float(value.to_float()?))
        }
        Some(_) => ok(spec.unknown(value)?),
    }
}

pub fn format_int(value: Value, spec: &str) -> Outcome {
    if spec.is_empty() {
        return to_str(value);
    }
    let spec = Spec::parse(spec, value)?;
    ok(match spec.kind.unwrap_or('d') {
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%' => spec.float(int::to_float(value)?),
        kind if !matches!(kind, 'b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X') => spec.unknown(value)?,
        _ if spec.precision.is_some() => {
            return fail!(ValueError, "Precision not allowed in integer format specifier");
        }
        'c' => spec.pad("", &unicode::from_code(value)?.to_string(), '>'),
        _ => spec.integer(value, 0)?,
    })
}

pub fn truncate(text: &str, precision: Option<usize>) -> &str {
    precision.and_then(|count| text.char_indices().nth(count)).map_or(text, |(end, _)| &text[..end])
}

pub fn format_str(value: Value, spec: &str) -> Outcome {
    if spec.is_empty() {
        return to_str(value);
    }
    let spec = Spec::parse(spec, value)?;
    let refused = match spec {
        Spec { kind: Some(kind), .. } if kind != 's' => return ok(spec.unknown(value)?),
        Spec { sign: Some(' '), .. } => "Space",
        Spec { sign: Some(_), .. } => "Sign",
        Spec { alternate: true, .. } => "Alternate form (#)",
        Spec { align: Some('='), .. } => "'=' alignment",
        _ => return ok(spec.pad("", truncate(value.str(), spec.precision), '<')),
    };
    fail!(ValueError, "{refused} not allowed in string format specifier")
}

/// `format(value, spec)`.
pub fn format(value: Value, spec: Value) -> Outcome {
    if spec.bytes().is_empty() && (!value.is_object() || value.is(Type::Str)) {
        return to_str(value);
    }
    if !value.is_object() {
        let format = if value.small().is_some() { format_int } else { format_float };
        return format(value, spec.str());
    }
    match call_special(value.special(Special::Format).into(), &[value, spec])? {
        text if text.kind() == Type::Str => Ok(text),
        other => fail!(TypeError, "__format__ must return a str, not {}", other.type_name()),
    }
}
