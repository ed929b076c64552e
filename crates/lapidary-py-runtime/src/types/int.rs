//! Integers. Those that are not small are objects: of two words, or with a `BigInt`.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{FromPrimitive, Pow, Signed, ToPrimitive, Zero};

use super::float;
use crate::abi::INT_LIMIT;
use crate::heap;
use crate::operators::{arithmetic, comparisons};
use crate::prelude::*;
use crate::text::integers::{digits, parse};
use crate::text::{self, format};

/// Hashes are remainders by this prime, so that equal numbers of any class hash alike.
pub const HASH_MODULUS: i64 = (1 << 61) - 1;
/// Also the layout of `bool` and of the classes that derive from `int`.
#[repr(C)]
pub struct Long {
    shape: Ref<Shape>,
    low: u64,
    high: i64,
    /// Null if the two words hold the number.
    big: *const BigInt,
}

impl From<i128> for Value {
    #[inline]
    fn from(number: i128) -> Self {
        if (-i128::from(INT_LIMIT)..INT_LIMIT.into()).contains(&number) {
            return Self::from_small(number as i64);
        }
        let (low, high) = (number as u64, (number >> 64) as i64);
        Ref::new(Long { shape: Type::Int.shape(), low, high, big: std::ptr::null() }).value()
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i128().map_or_else(|| boxed(Type::Int.class(), number), Self::from)
    }
}

fn boxed(class: Ref<Class>, number: BigInt) -> Value {
    let mut object = class.instantiate::<Long>();
    match (number.to_i128(), number.bits() as usize / 8) {
        (Some(number), _) => (object.low, object.high) = (number as u64, (number >> 64) as i64),
        (None, size) => object.big = heap::own(object.address(), number, size),
    }
    object.value()
}

impl Value {
    /// The number, if this is an integer that fits.
    #[inline(always)]
    pub fn as_i128(self) -> Option<i128> {
        if let Some(number) = self.small() {
            return Some(number.into());
        }
        let long = (self.kind() == Type::Int).then(|| self.cast::<Long>())?;
        long.big.is_null().then(|| i128::from(long.high) << 64 | i128::from(long.low))
    }

    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.as_i128()?.try_into().ok()
    }

    /// The number of what is known to be an integer. It is valid until the next allocation.
    pub fn big(self) -> Cow<'static, BigInt> {
        // SAFETY: the object owns the number.
        let borrowed = || Cow::Borrowed(unsafe { &*self.cast::<Long>().big });
        self.as_i128().map_or_else(borrowed, |number| Cow::Owned(number.into()))
    }

    pub fn is_negative(self) -> bool {
        self.as_i128().map_or_else(|| self.big().is_negative(), |number| number < 0)
    }

    pub fn has_index(self) -> bool {
        self.special(Special::Index).is_some()
    }

    /// `operator.index`: exactly an `int`.
    #[inline]
    pub fn to_int(self) -> Outcome {
        if self.is(Type::Int) { Ok(self) } else { convert_index(self) }
    }

    #[inline(always)]
    pub fn index(self) -> Outcome<i64> {
        self.small().map_or_else(|| index_slowly(self), Ok)
    }

    /// The same, where a number that does not fit counts as the nearest that does.
    #[inline(always)]
    pub fn clamped_index(self) -> Outcome<i64> {
        let clamp =
            |it: Value| it.as_i64().unwrap_or(if it.is_negative() { -i64::MAX } else { i64::MAX });
        self.small().map_or_else(|| self.to_int().map(clamp), Ok)
    }
}

#[inline(never)]
fn index_slowly(value: Value) -> Outcome<i64> {
    let too_large = || fail!(OverflowError, "cannot fit 'int' into an index-sized integer");
    value.to_int()?.as_i64().map_or_else(too_large, Ok)
}

fn exact(value: Value) -> Outcome {
    Ok(value.as_i128().map_or_else(|| value.big().into_owned().into(), Value::from))
}

fn convert_with(value: Value, method: Value, name: &str) -> Outcome {
    match call_special(method, &[value])? {
        result if result.kind() == Type::Int => exact(result),
        other => fail!(TypeError, "{name} returned non-int (type {})", other.type_name()),
    }
}

fn convert_index(value: Value) -> Outcome {
    match value.special(Special::Index) {
        _ if value.kind() == Type::Int => exact(value),
        Some(method) => convert_with(value, method, "__index__"),
        None => {
            fail!(TypeError, "'{}' object cannot be interpreted as an integer", value.type_name())
        }
    }
}

pub fn from_float(number: f64) -> Outcome {
    if number.abs() < 9e18 {
        return ok(number as i64);
    }
    match BigInt::from_f64(number) {
        Some(number) => ok(number),
        None if number.is_nan() => fail!(ValueError, "cannot convert float NaN to integer"),
        None => fail!(OverflowError, "cannot convert float infinity to integer"),
    }
}

pub fn to_float(value: Value) -> Outcome<f64> {
    match value.as_i128().map(|it| it as f64).or_else(|| value.big().to_f64()) {
        Some(number) if number.is_finite() => Ok(number),
        _ => fail!(OverflowError, "int too large to convert to float"),
    }
}

pub fn hash(value: Value) -> i64 {
    let of_big = || (&*value.big() % HASH_MODULUS).to_i64().unwrap_or(0);
    match value.as_i128().map_or_else(of_big, |it| (it % i128::from(HASH_MODULUS)) as i64) {
        -1 => -2,
        remainder => remainder,
    }
}

pub fn order(left: Value, right: Value) -> Ordering {
    match left.as_i128().zip(right.as_i128()) {
        Some((x, y)) => x.cmp(&y),
        None => left.big().cmp(&right.big()),
    }
}

/// Arithmetic on one word, or on two. `None` says that more are needed, or that it is an error.
macro_rules! on_words {
    ($name:ident, $word:ty) => {
        #[inline(always)]
        fn $name(op: Binary, x: $word, y: $word) -> Option<$word> {
            let adjust = |remainder: $word| remainder != 0 && (remainder < 0) != (y < 0);
            match op {
                Binary::Add => x.checked_add(y),
                Binary::Sub => x.checked_sub(y),
                Binary::Mul => x.checked_mul(y),
                Binary::FloorDiv => Some(x.checked_div(y)? - <$word>::from(adjust(x % y))),
                Binary::Mod => x.checked_rem(y).map(|it| if adjust(it) { it + y } else { it }),
                Binary::Pow => x.checked_pow(y.try_into().ok()?),
                Binary::Shl => x.checked_shl(y.try_into().ok()?).filter(|it| it >> y == x),
                Binary::Shr => (y >= 0).then(|| x >> y.min(<$word>::BITS as $word - 1)),
                Binary::And => Some(x & y),
                Binary::Or => Some(x | y),
                Binary::Xor => Some(x ^ y),
                _ => None,
            }
        }
    };
}

on_words!(on_one_word, i64);
on_words!(on_two_words, i128);

/// An operator on two small integers.
#[inline(always)]
pub fn operate_on_words(op: Binary, x: i64, y: i64) -> Outcome {
    match on_one_word(op, x, y) {
        Some(result) => ok(result),
        None if op == Binary::Div && y != 0 => ok(x as f64 / y as f64),
        None => operate(op, Value::from_small(x), Value::from_small(y)),
    }
}

/// The quotient of positive numbers of about one size, if their leading bits decide it.
fn short_quotient(x: &BigInt, y: &BigInt) -> Option<i128> {
    let dropped = y.bits().checked_sub(64).filter(|_| x.bits() < y.bits() + 60)?;
    (x.is_positive() && y.is_positive()).then_some(())?;
    let (x, y) = ((x >> dropped).to_i128()?, (y >> dropped).to_i128()?);
    Some(x / (y + 1)).filter(|&least| least == (x + 1) / y)
}

#[inline(never)]
pub fn operate(op: Binary, left: Value, right: Value) -> Outcome {
    if let Some((x, y)) = left.as_i128().zip(right.as_i128()) {
        let narrow = i64::try_from(x).ok().zip(i64::try_from(y).ok());
        let narrow = narrow.and_then(|(x, y)| on_one_word(op, x, y)).map(i128::from);
        if let Some(result) = narrow.or_else(|| on_two_words(op, x, y)) {
            return ok(result);
        }
    }
    operate_on_any(op, left, right)
}

#[inline(never)]
fn operate_on_any(op: Binary, left: Value, right: Value) -> Outcome {
    if left.kind() != Type::Int || right.kind() != Type::Int {
        return Ok(NOT_IMPLEMENTED);
    } else if op == Binary::DivMod {
        let quotient = operate(Binary::FloorDiv, left, right)?;
        return Ok(tuple(&[quotient, operate(Binary::Mod, left, right)?]));
    }
    match (op, left.small(), right.small()) {
        (Binary::Mul, Some(0), _) | (Binary::Mul, _, Some(0)) => return ok(0),
        (Binary::Add | Binary::Sub, _, Some(0)) | (Binary::Mul, _, Some(1)) => {
            return left.to_int();
        }
        (Binary::Add, Some(0), _) | (Binary::Mul, Some(1), _) => return right.to_int(),
        _ => {}
    }
    // A small operand need not be made a large one.
    match (op, left.small(), right.small()) {
        (Binary::Mul, None, Some(y)) => return ok(&*left.big() * y),
        (Binary::Mul, Some(x), None) => return ok(&*right.big() * x),
        _ => {}
    }
    let (x, y) = (&*left.big(), &*right.big());
    let amount = |bits_each: u64| match y.to_u64() {
        Some(count) if count.checked_mul(bits_each).is_some_and(|it| it < 1 << 36) => Ok(count),
        Some(_) => Err(raise_with(Type::MemoryError, &[])),
        None => fail!(OverflowError, "too many digits in integer"),
    };
    match op {
        Binary::Div if y.is_zero() => fail!(ZeroDivisionError, "division by zero"),
        Binary::Mod if y.is_zero() => fail!(ZeroDivisionError, "integer modulo by zero"),
        Binary::FloorDiv if y.is_zero() => {
            fail!(ZeroDivisionError, "integer division or modulo by zero")
        }
        Binary::Shl | Binary::Shr if y.is_negative() => fail!(ValueError, "negative shift count"),
        Binary::Pow if y.is_negative() => float::operate(op, to_float(left)?, to_float(right)?),
        Binary::Pow if x.bits() <= 1 => ok(if y.is_odd() { x.clone() } else { x.abs() }),
        Binary::Shl if x.is_zero() => ok(0),
        Binary::Add => ok(x + y),
        Binary::Sub => ok(x - y),
        Binary::Mul => ok(x * y),
        Binary::Div => divide(x, y),
        Binary::FloorDiv => short_quotient(x, y).map_or_else(|| ok(x.div_floor(y)), ok),
        Binary::Mod => ok(short_quotient(x, y).map_or_else(|| x.mod_floor(y), |it| x - y * it)),
        Binary::Pow => ok(Pow::pow(x, amount(x.bits())?)),
        Binary::Shl => ok(x << amount(1)?),
        Binary::Shr => ok(x >> y.to_u64().unwrap_or(u64::MAX).min(x.bits() + 1)),
        Binary::And => ok(x & y),
        Binary::Or => ok(x | y),
        Binary::Xor => ok(x ^ y),
        Binary::MatMul | Binary::DivMod => Ok(NOT_IMPLEMENTED),
    }
}

/// The quotient, correctly rounded.
pub fn divide(x: &BigInt, y: &BigInt) -> Outcome {
    let shift = (x.bits() as i64 - y.bits() as i64).max(-1021) - 55;
    let (top, bottom) = (x.magnitude() << (-shift).max(0), y.magnitude() << shift.max(0));
    let (quotient, remainder) = top.div_rem(&bottom);
    let bits = quotient.to_u64().unwrap_or(0) | u64::from(!remainder.is_zero());
    let half = 1u64 << ((quotient.bits() as i64).max(-1021 - shift) - 53).max(2) >> 1;
    let rounds_up = bits & half != 0 && bits & (3 * half - 1) != 0;
    let rounded = (bits + if rounds_up { half } else { 0 }) & !(2 * half - 1);
    match float::scale(rounded as f64, shift) {
        size if size.is_infinite() => {
            fail!(OverflowError, "integer division result too large for a float")
        }
        size => ok(if x.is_negative() == y.is_negative() { size } else { -size }),
    }
}

pub fn modular_power(base: Value, exponent: Value, modulus: Value) -> Outcome {
    if [base, exponent, modulus].iter().any(|it| it.kind() != Type::Int) {
        return fail!(
            TypeError,
            "pow() 3rd argument not allowed unless all arguments are integers"
        );
    }
    if let [Some(base), Some(mut exponent @ 0..), Some(modulus @ 1..)] =
        [base, exponent, modulus].map(Value::as_i64)
    {
        let times = |x: u64, y: u64| (u128::from(x) * u128::from(y) % modulus as u128) as u64;
        let (mut result, mut square) = (1 % modulus as u64, base.rem_euclid(modulus) as u64);
        while exponent > 0 {
            result = if exponent & 1 == 1 { times(result, square) } else { result };
            (square, exponent) = (times(square, square), exponent >> 1);
        }
        return ok(result as i64);
    }
    let (base, exponent, modulus) = (base.big(), exponent.big(), modulus.big());
    if modulus.is_zero() {
        return fail!(ValueError, "pow() 3rd argument cannot be 0");
    }
    match if exponent.is_negative() { base.modinv(&modulus) } else { Some(base.into_owned()) } {
        Some(base) => ok(base.modpow(&exponent.abs(), &modulus)),
        None => fail!(ValueError, "base is not invertible for the given modulus"),
    }
}

fn new(a: Args) -> Outcome {
    let is_text = |it: Value| matches!(it.kind(), Type::Str | Type::Bytes | Type::ByteArray);
    let number = match (a.get(1), a.get(2)) {
        (None, None) => 0.into(),
        (Some(value), None) => {
            match value.special(Special::Int).or(value.special(Special::Index)) {
                Some(method) => convert_with(value, method, "__int__")?,
                None if is_text(value) => parse(value, 10)?,
                None => {
                    return fail!(
                        TypeError,
                        "int() argument must be a string, a bytes-like object or a real number, not '{}'",
                        value.type_name()
                    );
                }
            }
        }
        (value, Some(base)) => match (value.filter(|&it| is_text(it)), base.clamped_index()?) {
            (Some(text), base @ (0 | 2..=36)) => parse(text, base as u32)?,
            (Some(_), _) => return fail!(ValueError, "int() base must be >= 2 and <= 36, or 0"),
            (None, _) => {
                return fail!(TypeError, "int() can't convert non-string with explicit base");
            }
        },
    };
    Ok(if a.class().id.is_some() { number } else { boxed(a.class(), number.big().into_owned()) })
}

fn round(a: Args) -> Outcome {
    let places = a.given(1).map_or(Ok(0), Value::clamped_index)?;
    let number = a[0].big();
    if places >= 0 {
        return exact(a[0]);
    }
    let unit: BigInt = Pow::pow(BigInt::from(10), places.unsigned_abs().min(number.bits() + 1));
    let (quotient, remainder) = number.div_mod_floor(&unit);
    let rounds_up = match (remainder * 2u8).cmp(&unit) {
        Ordering::Equal => quotient.is_odd(),
        order => order.is_gt(),
    };
    ok((quotient + u8::from(rounds_up)) * unit)
}

fn is_little(order: Option<Value>) -> Outcome<bool> {
    match order.map_or(Ok("big"), |it| it.expect_str("byteorder"))? {
        order @ ("big" | "little") => Ok(order == "little"),
        _ => fail!(ValueError, "byteorder must be either 'little' or 'big'"),
    }
}

fn to_bytes(a: Args) -> Outcome {
    let Ok(length) = usize::try_from(a.index_or(1, 1)?) else {
        return fail!(ValueError, "length argument must be non-negative");
    };
    let (is_little, is_signed) =
        (is_little(a.get(2))?, a.keyword("signed").map_or(Ok(false), truth)?);
    let number = a[0].big();
    let mut bytes = match () {
        () if number.is_zero() => Vec::new(),
        () if is_signed => number.to_signed_bytes_le(),
        () if number.is_negative() => {
            return fail!(OverflowError, "can't convert negative int to unsigned");
        }
        () => number.to_bytes_le().1,
    };
    if bytes.len() > length {
        return fail!(OverflowError, "int too big to convert");
    }
    bytes
        .resize(super::list::checked_size(length, 1)?, if number.is_negative() { 0xff } else { 0 });
    if !is_little {
        bytes.reverse();
    }
    Ok(text::new_bytes(&bytes))
}

fn from_bytes(a: Args) -> Outcome {
    let mut bytes = text::bytes::bytes_from(a[1])?;
    if !is_little(a.get(2))? {
        bytes.reverse();
    }
    let number = match a.keyword("signed").map_or(Ok(false), truth)? {
        true => BigInt::from_signed_bytes_le(&bytes),
        false => BigInt::from_biguint(Sign::Plus, BigUint::from_bytes_le(&bytes)),
    };
    if a[0] == Type::Int.value() { ok(number) } else { call(a[0], &[number.into()]) }
}

fn negate(value: Value) -> Outcome {
    operate(Binary::Sub, 0.into(), value)
}

const OWN: Methods = &[
    ("__new__ _? base?", new),
    ("__repr__", |a| {
        ok(format!("{}{}", if a[0].is_negative() { "-" } else { "" }, digits(a[0], 10)?))
    }),
    ("__format__ _", |a| format::format_int(a[0], a[1].expect_str("__format__() argument")?)),
    ("__hash__", |a| ok(hash(a[0]))),
    ("__bool__", |a| ok(a[0].as_i128() != Some(0))),
    ("__neg__", |a| negate(a[0])),
    ("__abs__", |a| if a[0].is_negative() { negate(a[0]) } else { exact(a[0]) }),
    ("__invert__", |a| operate(Binary::Sub, (-1).into(), a[0])),
    ("__float__", |a| ok(to_float(a[0])?)),
    ("__round__ _?", round),
    ("__pos__", |a| exact(a[0])),
    ("__int__", |a| exact(a[0])),
    ("__index__", |a| exact(a[0])),
    ("__trunc__", |a| exact(a[0])),
    ("__floor__", |a| exact(a[0])),
    ("__ceil__", |a| exact(a[0])),
    ("conjugate", |a| exact(a[0])),
    ("@real", |a| exact(a[0])),
    ("@numerator", |a| exact(a[0])),
    ("@imag", |_| ok(0)),
    ("@denominator", |_| ok(1)),
    ("as_integer_ratio", |a| Ok(tuple(&[exact(a[0])?, 1.into()]))),
    ("bit_length", |a| match a[0].small() {
        Some(number) => ok(64 - number.unsigned_abs().leading_zeros() as i32),
        None => ok(a[0].big().bits() as usize),
    }),
    ("bit_count", |a| match a[0].small() {
        Some(number) => ok(number.unsigned_abs().count_ones() as i32),
        None => ok(a[0].big().magnitude().count_ones() as usize),
    }),
    ("to_bytes length? byteorder? ; signed?", to_bytes),
    ("^from_bytes bytes byteorder? ; signed?", from_bytes),
];

pub const METHODS: &[Methods] = &[
    OWN,
    arithmetic!(operate, Add add Sub sub Mul mul Div truediv FloorDiv floordiv Mod mod Pow pow
        Shl lshift Shr rshift And and Or or Xor xor DivMod divmod),
    comparisons!(|op: Comparison, left, right: Value| match right.kind() {
        Type::Int => ok(op.accepts(Some(order(left, right)))),
        _ => Ok(NOT_IMPLEMENTED),
    }),
];

fn logic(op: Binary, left: Value, right: Value) -> Outcome {
    let result = operate(op, left, right)?;
    if left.is(Type::Bool) && right.is(Type::Bool) {
        ok(result.small() == Some(1))
    } else {
        Ok(result)
    }
}

pub const BOOL: &[Methods] = &[
    &[
        ("__new__ _?", |a| ok(a.flag(1)?)),
        ("__repr__", |a| ok(if a[0] == TRUE { "True" } else { "False" })),
    ],
    arithmetic!(logic, And and Or or Xor xor),
];
