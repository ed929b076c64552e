//! `str.format`.

use super::{format, unicode};
use crate::class::name;
use crate::prelude::*;

struct Fields<'a> {
    positional: &'a [Value],
    named: Option<Value>,
    /// How many fields had no name, and whether any had a number.
    automatic: usize,
    is_manual: bool,
}

pub fn format(template: &str, positional: &[Value], named: Option<Value>) -> Outcome {
    ok(Fields { positional, named, automatic: 0, is_manual: false }.expand(template, 2)?)
}

impl Fields<'_> {
    fn expand(&mut self, mut rest: &str, depth: usize) -> Outcome<String> {
        let mut made = String::with_capacity(if depth == 2 { rest.len() + 64 } else { 0 });
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'{' | b'}')) {
            let (brace, after) = (&rest[at..=at], &rest[at + 1..]);
            made += &rest[..at];
            if let Some(after) = after.strip_prefix(brace) {
                made += brace;
                rest = after;
                continue;
            } else if brace == "}" || after.is_empty() {
                return fail!(ValueError, "Single '{brace}' encountered in format string");
            } else if depth == 0 {
                return fail!(ValueError, "Max string recursion exceeded");
            }
            let mut open = 1;
            let closes = |byte| {
                open += i32::from(byte == b'{') - i32::from(byte == b'}');
                open == 0
            };
            let Some(end) = after.bytes().position(closes) else {
                return fail!(ValueError, "expected '}}' before end of string");
            };
            made += self.field(&after[..end], depth)?.str();
            rest = &after[end + 1..];
        }
        Ok(made + rest)
    }

    fn field(&mut self, field: &str, depth: usize) -> Outcome {
        let mut is_index = false;
        let ends_name = |byte| {
            is_index = byte == b'[' || is_index && byte != b']';
            !is_index && matches!(byte, b'!' | b':')
        };
        let (name, rest) = field.split_at(field.bytes().position(ends_name).unwrap_or(field.len()));
        let (conversion, spec) = match rest.bytes().position(|byte| byte == b':') {
            Some(colon) => (&rest[..colon], &rest[colon + 1..]),
            None => (rest, ""),
        };
        let value = self.value(name)?;
        let value = match conversion {
            "" => value,
            "!s" => to_str(value)?,
            "!r" => repr(value)?,
            "!a" => unicode::ascii(value)?,
            other => return fail!(ValueError, "Unknown conversion specifier {}", &other[1..]),
        };
        let spec = match spec {
            "" => name!(""),
            _ if spec.bytes().any(|byte| matches!(byte, b'{' | b'}')) => {
                self.expand(spec, depth - 1)?.into()
            }
            _ => spec.into(),
        };
        format::format(value, spec)
    }

    fn value(&mut self, name: &str) -> Outcome {
        let (first, mut rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        let index = match first.parse::<usize>() {
            _ if first.is_empty() && self.is_manual => {
                return fail!(
                    ValueError,
                    "cannot switch from manual field specification to automatic field numbering"
                );
            }
            Ok(_) if self.automatic > 0 => {
                return fail!(
                    ValueError,
                    "cannot switch from automatic field numbering to manual field specification"
                );
            }
            _ if first.is_empty() => {
                self.automatic += 1;
                Some(self.automatic - 1)
            }
            index => index.ok().inspect(|_| self.is_manual = true),
        };
        let mut value = match index.map(|index| (index, self.positional.get(index))) {
            Some((_, Some(&value))) => value,
            Some((index, None)) => {
                return fail!(
                    IndexError,
                    "Replacement index {index} out of range for positional args tuple"
                );
            }
            None => get_item(self.named.unwrap_or_else(|| Dict::new().value()), first.into())?,
        };
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('.') {
                let attribute;
                (attribute, rest) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
                value = get_attribute(value, attribute.into())?;
            } else if let Some((key, after)) =
                rest.strip_prefix('[').and_then(|it| it.split_once(']'))
            {
                value =
                    get_item(value, key.parse::<usize>().map_or_else(|_| key.into(), Value::from))?;
                rest = after;
            } else {
                return fail!(
                    ValueError,
                    "Only '.' or '[' may follow ']' in format field specifier"
                );
            }
        }
        Ok(value)
    }
}
