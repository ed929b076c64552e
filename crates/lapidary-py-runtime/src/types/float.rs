//! Floating-point numbers.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Float, FromPrimitive};

use super::int::{self, HASH_MODULUS};
use crate::operators::{arithmetic, comparisons};
use crate::prelude::*;
use crate::text::{self, format};

impl Value {
    /// The number, if this is a `float` or of a class that derives from it.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.float().or_else(|| (self.kind() == Type::Float).then(|| *self.cast::<u8>().field(8)))
    }

    /// The number, as the functions of `math` take it.
    #[inline(always)]
    pub fn to_float(self) -> Outcome<f64> {
        self.float().or(self.small().map(|it| it as f64)).map_or_else(|| convert(self), Ok)
    }
}

#[inline(never)]
fn convert(value: Value) -> Outcome<f64> {
    match value.special(Special::Float) {
        Some(method) => {
            let result = call_special(method, &[value])?;
            let (class, found) = (value.type_name(), result.type_name());
            let refuse = || fail!(TypeError, "{class}.__float__ returned non-float (type {found})");
            result.as_float().map_or_else(refuse, Ok)
        }
        None if value.has_index() => int::to_float(value.to_int()?),
        None => fail!(TypeError, "must be real number, not {}", value.type_name()),
    }
}

/// `number * 2 ** exponent`.
pub fn scale(number: f64, exponent: i64) -> f64 {
    unsafe extern "C" {
        safe fn ldexp(number: f64, exponent: i32) -> f64;
    }
    ldexp(number, exponent.clamp(-100_000, 100_000) as i32)
}

fn divide_floor(x: f64, y: f64) -> (f64, f64) {
    let (mut remainder, mut quotient) = (x % y, (x - x % y) / y);
    if remainder == 0.0 {
        remainder = 0f64.copysign(y);
    } else if (y < 0.0) != (remainder < 0.0) {
        (remainder, quotient) = (remainder + y, quotient - 1.0);
    }
    let floor = quotient.floor() + f64::from(quotient - quotient.floor() > 0.5);
    (if quotient == 0.0 { 0f64.copysign(x / y) } else { floor }, remainder)
}

#[inline(always)]
pub fn operate(op: Binary, x: f64, y: f64) -> Outcome {
    match op {
        Binary::Add => ok(x + y),
        Binary::Sub => ok(x - y),
        Binary::Mul => ok(x * y),
        Binary::Div if y != 0.0 => ok(x / y),
        Binary::Pow => power(x, y),
        _ => divide(op, x, y),
    }
}

#[inline(never)]
fn divide(op: Binary, x: f64, y: f64) -> Outcome {
    let message = match op {
        Binary::FloorDiv if y != 0.0 => return ok(divide_floor(x, y).0),
        Binary::Mod if y != 0.0 => return ok(divide_floor(x, y).1),
        Binary::DivMod if y != 0.0 => {
            return Ok(tuple(&<[f64; 2]>::from(divide_floor(x, y)).map(Value::from)));
        }
        Binary::Div => "float division by zero",
        Binary::FloorDiv => "float floor division by zero",
        Binary::Mod => "float modulo",
        Binary::DivMod => "float divmod()",
        _ => return Ok(NOT_IMPLEMENTED),
    };
    fail!(ZeroDivisionError, "{message}")
}

/// For compiled code: the power of two floats, or a NaN where `**` needs a closer look.
#[unsafe(no_mangle)]
extern "C" fn py_power(x: f64, y: f64) -> f64 {
    let result = if x.is_nan() || y.is_nan() { f64::NAN } else { x.powf(y) };
    if result.is_finite() { result } else { f64::NAN }
}

#[inline(never)]
fn power(x: f64, y: f64) -> Outcome {
    match x.powf(y) {
        result if result.is_finite() || !x.is_finite() || !y.is_finite() => ok(result),
        _ if x == 0.0 => fail!(ZeroDivisionError, "0.0 cannot be raised to a negative power"),
        result if result.is_nan() => unsupported(format_args!("a complex number")),
        _ => Err(raise_with(
            Type::OverflowError,
            &[34.into(), "Numerical result out of range".into()],
        )),
    }
}

fn operate_on_any(op: Binary, left: Value, right: Value) -> Outcome {
    if ![left, right].iter().all(|it| matches!(it.kind(), Type::Int | Type::Float)) {
        return Ok(NOT_IMPLEMENTED);
    }
    let number = |it: Value| it.as_float().map_or_else(|| int::to_float(it), Ok);
    operate(op, number(left)?, number(right)?)
}

fn compare_with_any(op: Comparison, left: Value, right: Value) -> Outcome {
    let x = left.as_float().unwrap_or_default();
    let order = match (right.as_float(), BigInt::from_f64(x)) {
        (Some(y), _) => x.partial_cmp(&y),
        _ if right.kind() != Type::Int => return Ok(NOT_IMPLEMENTED),
        (None, Some(whole)) => Some(
            whole.cmp(&right.big()).then(x.fract().partial_cmp(&0.0).unwrap_or(Ordering::Equal)),
        ),
        (None, None) => x.partial_cmp(&0.0),
    };
    ok(op.accepts(order))
}

pub fn hash(number: f64) -> i64 {
    if !number.is_finite() {
        return if number.is_nan() { 0 } else { 314_159 * number.signum() as i64 };
    }
    let (mantissa, exponent, sign) = number.integer_decode();
    let size = (u128::from(mantissa) << exponent.rem_euclid(61)) % HASH_MODULUS as u128;
    Some(size as i64 * i64::from(sign)).filter(|&it| it != -1).unwrap_or(-2)
}

pub fn parse(source: Value) -> Outcome<f64> {
    let text = text::unicode::ascii_number(source);
    if let Ok(number) = text.parse() {
        return Ok(number);
    }
    let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_grouped = text
        .match_indices('_')
        .all(|(at, _)| is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1));
    match text.replace('_', "").parse() {
        Ok(number) if is_grouped => Ok(number),
        _ => fail!(ValueError, "could not convert string to float: {}", repr(source)?.str()),
    }
}

fn new(a: Args) -> Outcome {
    let number = match a.get(1) {
        None => 0.0,
        Some(value) if value.special(Special::Float).is_some() || value.has_index() => {
            value.to_float()?
        }
        Some(text) if matches!(text.kind(), Type::Str | Type::Bytes | Type::ByteArray) => {
            parse(text)?
        }
        Some(other) => {
            let found = other.type_name();
            return fail!(
                TypeError,
                "float() argument must be a string or a real number, not '{found}'"
            );
        }
    };
    if a.class().id.is_some() {
        return ok(number);
    }
    let object = a.class().instantiate::<u8>();
    *object.field(8) = number;
    ok(object)
}

fn round(a: Args) -> Outcome {
    let number = this(a);
    let Some(places) = a.given(1).map(Value::clamped_index).transpose()? else {
        return int::from_float(number.round_ties_even());
    };
    let rounded = match places {
        _ if !number.is_finite() || places > 323 => number,
        // Both are exact, so their quotient is the nearest float.
        0..=15
            if let Some(scaled @ ..0x20_0000_0000_0000) =
                format::scaled(number.abs(), places as usize) =>
        {
            (scaled as f64 / 10u64.pow(places as u32) as f64).copysign(number)
        }
        0.. => format!("{number:.*}", places as usize).parse().unwrap_or(number),
        _ => {
            // With one more digit that stands for any fraction, it rounds as the number does.
            let whole = BigInt::from_f64(number.abs()).unwrap_or_default();
            let marked: Value = (whole * 10u8 + u8::from(number.fract() != 0.0)).into();
            let rounded = call_method(marked, "__round__", &[(places.max(-400) - 1).into()])?;
            format!("{}e-1", rounded.big()).parse().unwrap_or(number).copysign(number)
        }
    };
    if rounded.is_infinite() && number.is_finite() {
        return fail!(OverflowError, "rounded value too large to represent");
    }
    ok(rounded)
}

fn as_integer_ratio(a: Args) -> Outcome {
    let number = this(a);
    if number.is_nan() {
        return fail!(ValueError, "cannot convert NaN to integer ratio");
    } else if number.is_infinite() {
        return fail!(OverflowError, "cannot convert Infinity to integer ratio");
    }
    let (mantissa, exponent, sign) =
        if number == 0.0 { (0, -64, 1) } else { number.integer_decode() };
    let zeros = mantissa.trailing_zeros();
    let (odd, exponent) = (mantissa.unbounded_shr(zeros), i32::from(exponent) + zeros as i32);
    let numerator: Value = ((BigInt::from(odd) * sign) << exponent.max(0)).into();
    Ok(tuple(&[numerator, (BigInt::from(1) << (-exponent).max(0)).into()]))
}

fn to_hex(a: Args) -> Outcome {
    let (number, bits) = (this(a), this(a).to_bits());
    let (sign, exponent) =
        (if number.is_sign_negative() { "-" } else { "" }, (bits >> 52 & 0x7ff) as i64);
    match exponent {
        0x7ff => ok(format::repr_float(number)),
        _ if number == 0.0 => ok(format!("{sign}0x0.0p+0")),
        _ => {
            let (lead, fraction) = (exponent.min(1), bits & ((1 << 52) - 1));
            ok(format!("{sign}0x{lead}.{fraction:013x}p{:+}", exponent.max(1) - 1023))
        }
    }
}

fn from_hex(a: Args) -> Outcome {
    let text = a[1].expect_str("fromhex() argument")?.trim().to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    if matches!(unsigned, "inf" | "infinity" | "nan") {
        return call(a[0], &[a[1]]);
    }
    let body = unsigned.strip_prefix("0x").unwrap_or(unsigned);
    let (digits, exponent) = body.split_once('p').unwrap_or((body, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits =
        Some([whole, fraction].concat()).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
    let mantissa = digits.and_then(|digits| BigInt::parse_bytes(digits.as_bytes(), 16));
    let Some((mantissa, exponent)) = mantissa.zip(exponent.parse::<i32>().ok()) else {
        return fail!(ValueError, "invalid hexadecimal floating-point string");
    };
    let shift = (i64::from(exponent) - 4 * fraction.len() as i64).clamp(-1 << 20, 1 << 20);
    let size = int::divide(&(mantissa << shift.max(0)), &(BigInt::from(1) << (-shift).max(0)))?;
    call(a[0], &[(size.to_float()? * if text.starts_with('-') { -1.0 } else { 1.0 }).into()])
}

fn this(a: Args) -> f64 {
    a[0].as_float().unwrap_or_default()
}

const OWN: Methods = &[
    ("__new__ _?", new),
    ("__repr__", |a| ok(format::repr_float(this(a)))),
    ("__format__ _", |a| format::format_float(a[0], a[1].expect_str("__format__() argument")?)),
    ("__hash__", |a| ok(hash(this(a)))),
    ("__bool__", |a| ok(this(a) != 0.0)),
    ("__neg__", |a| ok(-this(a))),
    ("__abs__", |a| ok(this(a).abs())),
    ("__pos__", |a| ok(this(a))),
    ("__float__", |a| ok(this(a))),
    ("conjugate", |a| ok(this(a))),
    ("@real", |a| ok(this(a))),
    ("@imag", |_| ok(0.0)),
    ("__int__", |a| int::from_float(this(a))),
    ("__trunc__", |a| int::from_float(this(a))),
    ("__floor__", |a| int::from_float(this(a).floor())),
    ("__ceil__", |a| int::from_float(this(a).ceil())),
    ("__round__ _?", round),
    ("is_integer", |a| ok(this(a).fract() == 0.0)),
    ("as_integer_ratio", as_integer_ratio),
    ("hex", to_hex),
    ("^fromhex _", from_hex),
];

pub const METHODS: &[Methods] = &[
    OWN,
    arithmetic!(operate_on_any, Add add Sub sub Mul mul Div truediv FloorDiv floordiv Mod mod
        Pow pow DivMod divmod),
    comparisons!(compare_with_any),
];
