//! The `%` operator of strings and of bytes.

use super::format::{Spec, take, take_number, truncate};
use super::unicode;
use crate::prelude::*;

/// Bytes are formatted as the characters with their numbers.
fn widen(bytes: &[u8]) -> Value {
    bytes.iter().map(|&byte| char::from(byte)).collect::<String>().into()
}

pub fn format(template: Value, operand: Value) -> Outcome {
    let is_bytes = template.kind() != Type::Str;
    let whole = if is_bytes { widen(template.bytes()) } else { template }.str();
    let is_mapping = operand.special(Special::GetItem).is_some()
        && !matches!(operand.kind(), Type::Tuple | Type::Str | Type::Bytes);
    let only = [operand];
    let mut unused = if operand.kind() == Type::Tuple { operand.sequence() } else { &only }.iter();
    let mut next = || match unused.next() {
        Some(&value) => Ok(value),
        None => fail!(TypeError, "not enough arguments for format string"),
    };
    let (mut made, mut rest) = (String::with_capacity(whole.len() + 64), whole);
    while let Some(at) = rest.bytes().position(|byte| byte == b'%') {
        made += &rest[..at];
        rest = &rest[at + 1..];
        let mut keyed = None;
        if let Some((key, after)) = rest.strip_prefix('(').and_then(|it| it.split_once(')')) {
            if !is_mapping {
                return fail!(TypeError, "format requires a mapping");
            }
            (keyed, rest) = (Some(get_item(operand, template.like(key.as_bytes()))?), after);
        }
        if !is_bytes && let Some(kind) = take(&mut { rest }, "sd") {
            let value = keyed.map_or_else(&mut next, Ok)?;
            if kind == 's' || value.small().is_some() {
                made += to_str(value)?.str();
                rest = &rest[1..];
                continue;
            }
            keyed = Some(value);
        }
        let mut spec = take_spec(&mut rest, &mut next)?;
        let Some(kind) = rest.chars().next() else { return fail!(ValueError, "incomplete format") };
        (spec.kind, rest) = (Some(kind), &rest[kind.len_utf8()..]);
        if kind == '%' {
            made.push('%');
            continue;
        }
        match convert(spec, keyed.map_or_else(&mut next, Ok)?, is_bytes)? {
            Some(text) => made += &text,
            None => {
                let (code, index) =
                    (kind as u32, whole[..whole.len() - rest.len()].chars().count() - 1);
                return fail!(
                    ValueError,
                    "unsupported format character '{kind}' ({code:#x}) at index {index}"
                );
            }
        }
    }
    made += rest;
    if !is_mapping && unused.next().is_some() {
        let what = if is_bytes { "bytes" } else { "string" };
        return fail!(TypeError, "not all arguments converted during {what} formatting");
    }
    Ok(if is_bytes {
        template.like(&made.chars().map(|it| it as u8).collect::<Vec<_>>())
    } else {
        made.into()
    })
}

fn take_spec(rest: &mut &str, next: &mut impl FnMut() -> Outcome) -> Outcome<Spec> {
    let mut spec = Spec::default();
    while let Some(flag) = take(rest, "-+ #0") {
        match flag {
            '-' => spec.align = Some('<'),
            '#' => spec.alternate = true,
            '0' => spec.zeros = true,
            _ => spec.sign = spec.sign.max(Some(flag)),
        }
    }
    let mut number = |rest: &mut &str| match take(rest, "*") {
        Some(_) => next()?.small().map_or_else(|| fail!(TypeError, "* wants int"), Ok),
        None => Ok(take_number(rest)?.unwrap_or(0) as i64),
    };
    let width = number(rest)?;
    (spec.width, spec.align) =
        (width.unsigned_abs() as usize, spec.align.or((width < 0).then_some('<')));
    spec.precision = take(rest, ".").map(|_| Ok(number(rest)?.max(0) as usize)).transpose()?;
    spec.zeros &= spec.align.is_none();
    take(rest, "hlL");
    Ok(spec)
}

fn convert(spec: Spec, value: Value, is_bytes: bool) -> Outcome<Option<String>> {
    let (kind, found) = (spec.kind.unwrap_or_default(), value.type_name());
    let text = match kind {
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' => {
            let number = match "diu".contains(kind) {
                _ if value.has_index() => value.to_int()?,
                true if value.special(Special::Int).is_some() => call(Type::Int.value(), &[value])?,
                true => {
                    return fail!(
                        TypeError,
                        "%{kind} format: a real number is required, not {found}"
                    );
                }
                false => {
                    return fail!(TypeError, "%{kind} format: an integer is required, not {found}");
                }
            };
            return spec.integer(number, spec.precision.unwrap_or(0)).map(Some);
        }
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => return Ok(Some(spec.float(value.to_float()?))),
        's' | 'b' | 'c' if is_bytes && value.is_bytes_like() => widen(value.bytes()),
        's' | 'b' if is_bytes => {
            return fail!(
                TypeError,
                "%b requires a bytes-like object, or an object that implements __bytes__, not '{found}'"
            );
        }
        's' => to_str(value)?,
        'r' if !is_bytes => repr(value)?,
        'r' | 'a' => unicode::ascii(value)?,
        'c' if value.has_index() => super::character(unicode::from_code(value)?),
        'c' if value.kind() == Type::Str && len(value)? == 1 => value,
        'c' => return fail!(TypeError, "%c requires int or char"),
        _ => return Ok(None),
    };
    Ok(Some(Spec { zeros: false, ..spec }.pad("", truncate(text.str(), spec.precision), '>')))
}
