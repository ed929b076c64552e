//! `math`, on the C library's functions, as CPython's is.

use std::f64::consts;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::Module;
use crate::class::name;
use crate::prelude::*;
use crate::types::{float, int};

unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
    safe fn lgamma(x: f64) -> f64;
    safe fn remainder(x: f64, y: f64) -> f64;
    safe fn nextafter(x: f64, y: f64) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
}

pub fn fill(module: Ref<Module>) {
    module.add_functions(FUNCTIONS);
    let constants = [
        ("pi", consts::PI),
        ("e", consts::E),
        ("tau", consts::TAU),
        ("inf", f64::INFINITY),
        ("nan", f64::NAN),
    ];
    constants.into_iter().for_each(|(name, number)| module.add(name, number));
}

/// A result, unless it shows that the arguments were out of the domain or that it overflowed.
#[inline(always)]
fn checked(result: f64, args: &[f64], may_overflow: bool) -> Outcome<f64> {
    if result.is_nan() && !args.iter().any(|it| it.is_nan()) {
        fail!(ValueError, "math domain error")
    } else if !result.is_infinite() || !args.iter().all(|it| it.is_finite()) {
        Ok(result)
    } else if may_overflow {
        fail!(OverflowError, "math range error")
    } else {
        fail!(ValueError, "math domain error")
    }
}

#[inline(always)]
fn real(a: Args, function: impl Fn(f64) -> f64, may_overflow: bool) -> Outcome {
    let x = a[0].to_float()?;
    ok(checked(function(x), &[x], may_overflow)?)
}

fn real2(a: Args, function: impl Fn(f64, f64) -> f64) -> Outcome {
    let (x, y) = (a[0].to_float()?, a[1].to_float()?);
    ok(checked(function(x, y), &[x, y], x != 0.0)?)
}

/// Also of integers that no float holds.
fn logarithm(value: Value, log: fn(f64) -> f64) -> Outcome<f64> {
    if value.kind() == Type::Int && value.big().bits() > 1023 && !value.is_negative() {
        let bits = value.big().bits();
        let fraction = int::divide(&value.big(), &(BigInt::one() << bits))?.to_float()?;
        return Ok(log(fraction) + log(2.0) * bits as f64);
    }
    let x = value.to_float()?;
    checked(log(x), &[x], false)
}

fn rounded(a: Args, method: Value, round: fn(f64) -> f64) -> Outcome {
    match a[0].float().is_none().then(|| a[0].class().lookup(method)).flatten() {
        Some(method) => call_special(method, &[a[0]]),
        None => int::from_float(round(a[0].to_float()?)),
    }
}

fn big(value: Value) -> Outcome<BigInt> {
    Ok(value.to_int()?.big().into_owned())
}

fn gcd(a: Args) -> Outcome {
    if let &[x, y] = a.all
        && let Some((x, y)) = x.small().zip(y.small())
    {
        return ok(x.gcd(&y));
    }
    ok(a.all.iter().try_fold(BigInt::zero(), |all, &it| Ok(all.gcd(&big(it)?)))?)
}

/// The product of `count` integers from `top` down.
fn falling(top: &BigInt, count: u64) -> BigInt {
    match count {
        ..16 => (0..count).map(|less| top - less).product(),
        _ => falling(top, count / 2) * falling(&(top - count / 2), count - count / 2),
    }
}

/// The same as `choose`, while no step needs more than a word.
fn choose_few(n: Value, k: Value, is_ordered: bool) -> Option<u64> {
    let (n, k) = (u64::try_from(n.small()?).ok()?, u64::try_from(k.small()?).ok()?);
    let k = if is_ordered { k } else { k.min(n.checked_sub(k)?) };
    let step = |ways: u64, taken: u64| {
        let more = ways.checked_mul(n.checked_sub(taken)?)?;
        Some(if is_ordered { more } else { more / (taken + 1) })
    };
    (0..k).try_fold(1, step)
}

fn choose(a: Args, is_ordered: bool) -> Outcome {
    if let Some(ways) = choose_few(a[0], a.given(1).unwrap_or(a[0]), is_ordered) {
        return ok(i128::from(ways));
    }
    let (n, k) = (big(a[0])?, big(a.given(1).unwrap_or(a[0]))?);
    if n.is_negative() || k.is_negative() {
        return fail!(
            ValueError,
            "{} must be a non-negative integer",
            if n.is_negative() { "n" } else { "k" }
        );
    } else if k > n {
        return ok(0);
    }
    let Some(k) = if is_ordered { k } else { (&n - &k).min(k) }.to_u32().map(u64::from) else {
        return fail!(OverflowError, "the argument is too large");
    };
    ok(if is_ordered { falling(&n, k) } else { falling(&n, k) / falling(&k.into(), k) })
}

fn floats(items: Value) -> Outcome<Vec<f64>> {
    items_of(items)?.iter().map(|item| item.to_float()).collect()
}

/// A few floats with exactly the same sum, by keeping the error of each addition, unless one overflows.
fn condense(numbers: &[f64]) -> Option<Vec<f64>> {
    let mut parts: Vec<f64> = Vec::with_capacity(8);
    for &number in numbers {
        let mut sum = number;
        parts.retain_mut(|part| {
            let (large, small) = if sum.abs() < part.abs() { (*part, sum) } else { (sum, *part) };
            sum = large + small;
            *part = small - (sum - large);
            *part != 0.0
        });
        parts.push(sum.is_finite().then_some(sum)?);
    }
    Some(parts)
}

/// The nearest float to the sum of growing ones whose bits do not overlap.
fn round_sum(mut parts: Vec<f64>) -> f64 {
    let mut sum = 0.0;
    while let Some(part) = parts.pop() {
        let rounded = sum + part;
        let error = part - (rounded - sum);
        if error != 0.0 {
            // Halfway between two floats, the smaller parts decide.
            let beyond = rounded + 2.0 * error;
            let leans = parts.last().is_some_and(|next| (*next < 0.0) == (error < 0.0));
            return if leans && beyond - rounded == 2.0 * error { beyond } else { rounded };
        }
        sum = rounded;
    }
    sum
}

/// The sum, rounded once. Every finite float is a multiple of 2⁻¹⁰⁷⁴.
fn exact_sum(a: Args) -> Outcome {
    let numbers = floats(a[0])?;
    if numbers.iter().any(|it| !it.is_finite()) {
        let sum: f64 = numbers.iter().filter(|it| !it.is_finite()).sum();
        let is_undefined = sum.is_nan() && !numbers.iter().any(|it| it.is_nan());
        return if is_undefined { fail!(ValueError, "-inf + inf in fsum") } else { ok(sum) };
    }
    if let Some(sum) = condense(&numbers).map(round_sum).filter(|sum| sum.is_finite()) {
        return ok(sum);
    }
    let scaled = numbers.into_iter().map(|number| {
        let (mantissa, exponent, sign) = num_traits::Float::integer_decode(number);
        (BigInt::from(mantissa) * sign) << (exponent + 1075)
    });
    int::divide(&scaled.sum(), &(BigInt::one() << 1075u32))
}

/// The length of a vector, from a sum of squares in twice the precision.
fn norm(coordinates: &[f64]) -> Outcome {
    let largest = coordinates.iter().fold(0f64, |largest, it| largest.max(it.abs()));
    if largest.is_infinite() || largest == 0.0 || coordinates.iter().any(|it| it.is_nan()) {
        return ok(if largest.is_infinite() {
            largest
        } else {
            coordinates.iter().sum::<f64>().abs()
        });
    }
    let mut exponent = 0;
    frexp(largest, &mut exponent);
    let (mut sum, mut error) = (1.0, 0.0);
    for x in coordinates.iter().map(|&x| float::scale(x, (-exponent).into())) {
        let next = sum + x * x;
        (error, sum) = (error + (sum - next + x * x) + x.mul_add(x, -(x * x)), next);
    }
    let root = (sum - 1.0 + error).sqrt();
    let residue = (-root).mul_add(root, sum - 1.0) + error;
    ok(float::scale(root + residue / (2.0 * root), exponent.into()))
}

fn is_close(a: Args) -> Outcome {
    let (x, y) = (a[0].to_float()?, a[1].to_float()?);
    let tolerance = |name, usual| a.keyword(name).map_or(Ok(usual), Value::to_float);
    let (relative, absolute) = (tolerance("rel_tol", 1e-9)?, tolerance("abs_tol", 0.0)?);
    if relative < 0.0 || absolute < 0.0 {
        return fail!(ValueError, "tolerances must be non-negative");
    }
    let allowed = (relative * x.abs().max(y.abs())).max(absolute);
    ok(x == y || x.is_finite() && y.is_finite() && (x - y).abs() <= allowed)
}

fn gamma(a: Args, function: extern "C" fn(f64) -> f64) -> Outcome {
    let x = a[0].to_float()?;
    ok(checked(function(x), &[x], x > 0.0 || x.fract() != 0.0)?)
}

const FUNCTIONS: Methods = &[
    ("sqrt _", |a| real(a, f64::sqrt, false)),
    ("cbrt _", |a| real(a, f64::cbrt, false)),
    ("exp _", |a| real(a, f64::exp, true)),
    ("exp2 _", |a| real(a, f64::exp2, true)),
    ("expm1 _", |a| real(a, f64::exp_m1, true)),
    ("log _ _?", |a| match (logarithm(a[0], f64::ln)?, a.get(1)) {
        (log, None) => ok(log),
        (log, Some(base)) => float::operate(Binary::Div, log, logarithm(base, f64::ln)?),
    }),
    ("log2 _", |a| ok(logarithm(a[0], f64::log2)?)),
    ("log10 _", |a| ok(logarithm(a[0], f64::log10)?)),
    ("log1p _", |a| real(a, f64::ln_1p, false)),
    ("sin _", |a| real(a, f64::sin, false)),
    ("cos _", |a| real(a, f64::cos, false)),
    ("tan _", |a| real(a, f64::tan, false)),
    ("asin _", |a| real(a, f64::asin, false)),
    ("acos _", |a| real(a, f64::acos, false)),
    ("atan _", |a| real(a, f64::atan, false)),
    ("sinh _", |a| real(a, f64::sinh, true)),
    ("cosh _", |a| real(a, f64::cosh, true)),
    ("tanh _", |a| real(a, f64::tanh, false)),
    ("asinh _", |a| real(a, |x| asinh(x), false)),
    ("acosh _", |a| real(a, |x| acosh(x), false)),
    ("atanh _", |a| real(a, |x| atanh(x), false)),
    ("erf _", |a| real(a, |x| erf(x), false)),
    ("erfc _", |a| real(a, |x| erfc(x), false)),
    ("gamma _", |a| gamma(a, tgamma)),
    ("lgamma _", |a| gamma(a, lgamma)),
    ("fabs _", |a| ok(a[0].to_float()?.abs())),
    ("degrees _", |a| ok(a[0].to_float()? * (180.0 / consts::PI))),
    ("radians _", |a| ok(a[0].to_float()? * (consts::PI / 180.0))),
    ("atan2 _ _", |a| real2(a, f64::atan2)),
    ("pow _ _", |a| real2(a, f64::powf)),
    ("fmod _ _", |a| real2(a, |x, y| x % y)),
    ("remainder _ _", |a| real2(a, |x, y| remainder(x, y))),
    ("copysign _ _", |a| real2(a, f64::copysign)),
    ("nextafter _ _", |a| ok(nextafter(a[0].to_float()?, a[1].to_float()?))),
    ("ulp _", |a| match a[0].to_float()?.abs() {
        f64::MAX => ok(f64::MAX - f64::MAX.next_down()),
        size => ok(if size.is_finite() { size.next_up() - size } else { size }),
    }),
    ("floor _", |a| rounded(a, name!("__floor__"), f64::floor)),
    ("ceil _", |a| rounded(a, name!("__ceil__"), f64::ceil)),
    ("trunc _", |a| match a[0].class().lookup(name!("__trunc__")) {
        Some(method) => call_special(method, &[a[0]]),
        None => fail!(TypeError, "type {} doesn't define __trunc__ method", a[0].type_name()),
    }),
    ("isnan _", |a| ok(a[0].to_float()?.is_nan())),
    ("isinf _", |a| ok(a[0].to_float()?.is_infinite())),
    ("isfinite _", |a| ok(a[0].to_float()?.is_finite())),
    ("isclose a b ; rel_tol? abs_tol?", is_close),
    ("modf _", |a| {
        let x = a[0].to_float()?;
        Ok(tuple(&[
            if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x).into(),
            x.trunc().into(),
        ]))
    }),
    ("frexp _", |a| {
        let mut exponent = 0;
        Ok(tuple(&[frexp(a[0].to_float()?, &mut exponent).into(), exponent.into()]))
    }),
    ("ldexp _ _", |a| a[1].clamped_index().and_then(|by| real(a, |x| float::scale(x, by), true))),
    ("fsum _", exact_sum),
    ("hypot *", |a| norm(&floats(tuple(a.all))?)),
    ("dist _ _", |a| match (floats(a[0])?, floats(a[1])?) {
        (p, q) if p.len() == q.len() => {
            norm(&p.iter().zip(q).map(|(x, y)| x - y).collect::<Vec<_>>())
        }
        _ => fail!(ValueError, "both points must have the same number of dimensions"),
    }),
    ("prod _ ; start?", |a| {
        let mut total = a.keyword("start").unwrap_or(1.into());
        for_each(a[0], |item| binary(Binary::Mul, total, item).map(|it| total = it)).map(|()| total)
    }),
    ("gcd *", gcd),
    ("lcm *", |a| ok(a.all.iter().try_fold(BigInt::one(), |all, &it| Ok(all.lcm(&big(it)?)))?)),
    ("isqrt _", |a| match a[0].to_int()? {
        number if number.is_negative() => fail!(ValueError, "isqrt() argument must be nonnegative"),
        number => {
            Ok(number.as_i64().map_or_else(|| number.big().sqrt().into(), |it| it.isqrt().into()))
        }
    }),
    ("factorial _", |a| match a[0].to_int()?.is_negative() {
        true => fail!(ValueError, "factorial() not defined for negative values"),
        false => choose(a, true),
    }),
    ("perm _ _?", |a| choose(a, true)),
    ("comb _ _", |a| choose(a, false)),
];
