//! `bytes`, `bytearray`, and the encodings between them and strings.

use std::ops::Range;

use super::{escaped, new_bytes, unicode};
use crate::abi::offset;
use crate::heap;
use crate::iteration::is_iterable;
use crate::prelude::*;
use crate::types::list::{checked_size, insertion_point, popped_position};
use crate::types::slice::position;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Ascii,
    Latin1,
}

impl Encoding {
    pub fn named(name: Option<Value>) -> Outcome<Self> {
        let name = name.map_or(Ok("utf-8"), |name| name.expect_str("encoding"))?;
        if name == "utf-8" {
            return Ok(Self::Utf8);
        }
        let plain = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
        let others =
            ["utf", "cp", "iso", "windows", "mac", "koi", "gb", "big", "euc", "shift", "unicode"];
        match plain.as_str() {
            "utf8" | "u8" => Ok(Self::Utf8),
            "ascii" | "usascii" => Ok(Self::Ascii),
            "latin1" | "latin" | "iso88591" | "l1" => Ok(Self::Latin1),
            _ if others.iter().any(|family| plain.starts_with(family)) => {
                unsupported(format_args!("the encoding {name}"))
            }
            _ => fail!(LookupError, "unknown encoding: {name}"),
        }
    }

    fn refuse(self, ty: Type, object: Value, range: Range<usize>, reason: &str) -> Raised {
        let name = ["utf-8", "ascii", "latin-1"][self as usize];
        raise_with(ty, &[name.into(), object, range.start.into(), range.end.into(), reason.into()])
    }
}

fn handler(errors: Option<Value>) -> Outcome<&'static str> {
    match errors.map_or(Ok("strict"), |name| name.expect_str("errors"))? {
        name @ ("strict" | "ignore" | "replace" | "backslashreplace" | "xmlcharrefreplace") => {
            Ok(name)
        }
        name => unsupported(format_args!("the error handler '{name}'")),
    }
}

pub fn encode(text: Value, encoding: Option<Value>, errors: Option<Value>) -> Outcome {
    let (encoding, errors, mut made) = (Encoding::named(encoding)?, handler(errors)?, Vec::new());
    let limit = match encoding {
        Encoding::Utf8 => return Ok(new_bytes(text.bytes())),
        Encoding::Ascii => 128,
        Encoding::Latin1 => 256,
    };
    for (index, letter) in text.str().chars().enumerate() {
        match errors {
            _ if (letter as u32) < limit => made.push(letter as u8),
            "ignore" => {}
            "replace" => made.push(b'?'),
            "backslashreplace" => made.extend(escaped(letter).bytes()),
            "xmlcharrefreplace" => made.extend(format!("&#{};", letter as u32).bytes()),
            _ => {
                let count =
                    text.str().chars().skip(index).take_while(|&it| it as u32 >= limit).count();
                let reason = format!("ordinal not in range({limit})");
                return Err(encoding.refuse(
                    Type::UnicodeEncodeError,
                    text,
                    index..index + count,
                    &reason,
                ));
            }
        }
    }
    Ok(new_bytes(&made))
}

pub fn decode(data: Value, encoding: Option<Value>, errors: Option<Value>) -> Outcome {
    let (encoding, errors) = (Encoding::named(encoding)?, handler(errors)?);
    if encoding == Encoding::Utf8
        && let Some(text) = super::checked_str(data.bytes())
    {
        return Ok(text);
    }
    let (bytes, mut made, mut at) = (data.bytes(), String::new(), 0);
    while let rest @ [_, ..] = &bytes[at..] {
        let (valid, invalid) = match (encoding, str::from_utf8(rest)) {
            (Encoding::Latin1, _) => {
                return ok(bytes.iter().map(|&it| char::from(it)).collect::<String>());
            }
            (Encoding::Ascii, _) => (rest.iter().take_while(|it| it.is_ascii()).count(), Some(1)),
            (Encoding::Utf8, Ok(_)) => (rest.len(), None),
            (Encoding::Utf8, Err(error)) => (error.valid_up_to(), error.error_len()),
        };
        made += str::from_utf8(&rest[..valid]).unwrap_or_default();
        let bad =
            at + valid..invalid.map_or(bytes.len(), |size| bytes.len().min(at + valid + size));
        match errors {
            _ if bad.is_empty() => {}
            "ignore" => {}
            "replace" => made.push('\u{FFFD}'),
            "backslashreplace" => {
                made.extend(bytes[bad.clone()].iter().map(|&it| escaped(it.into())))
            }
            _ => {
                let reason = match bytes[bad.start] {
                    _ if encoding == Encoding::Ascii => "ordinal not in range(128)",
                    _ if invalid.is_none() => "unexpected end of data",
                    0xC2..=0xF4 => "invalid continuation byte",
                    _ => "invalid start byte",
                };
                return Err(encoding.refuse(Type::UnicodeDecodeError, data, bad, reason));
            }
        }
        at = bad.end;
    }
    ok(made)
}

pub fn byte(value: Value) -> Outcome<u8> {
    u8::try_from(value.clamped_index()?)
        .or_else(|_| fail!(ValueError, "byte must be in range(0, 256)"))
}

pub fn bytes_from(source: Value) -> Outcome<Vec<u8>> {
    if source.is_bytes_like() {
        return Ok(source.bytes().to_vec());
    } else if source.kind() == Type::Array {
        return Ok(call_method(source, "tobytes", &[])?.bytes().to_vec());
    } else if !is_iterable(source) || source.kind() == Type::Str {
        return fail!(TypeError, "cannot convert '{}' object to bytes", source.type_name());
    }
    let in_range = |number| {
        u8::try_from(number).or_else(|_| fail!(ValueError, "bytes must be in range(0, 256)"))
    };
    items_of(source)?.iter().map(|item| in_range(item.clamped_index()?)).collect()
}

fn instance(class: Ref<Class>, bytes: &[u8]) -> Outcome {
    Ok(class.adopt(super::from_parts(class.instances.kind, bytes.len(), bytes.len(), [bytes])))
}

fn new(a: Args) -> Outcome {
    let bytes = match a.get(1) {
        None => Vec::new(),
        Some(text) if text.kind() == Type::Str => match a.get(2) {
            None => return fail!(TypeError, "string argument without an encoding"),
            encoding => encode(text, encoding, a.get(3))?.bytes().to_vec(),
        },
        Some(count) if count.has_index() => match usize::try_from(count.index()?) {
            Ok(count) => vec![0; checked_size(count, 1)?],
            Err(_) => return fail!(ValueError, "negative count"),
        },
        Some(source) => match source.class().lookup("__bytes__".into()) {
            Some(method) => bytes_from(call_special(method, &[source])?)?,
            None => bytes_from(source)?,
        },
    };
    instance(a.class(), &bytes)
}

fn from_hex(a: Args) -> Outcome {
    let (text, mut made, mut at) =
        (a[1].expect_str("fromhex() argument")?.as_bytes(), Vec::new(), 0);
    let digit = |at: usize| match text.get(at).and_then(|&it| char::from(it).to_digit(16)) {
        Some(digit) => Ok(digit as u8),
        None => fail!(ValueError, "non-hexadecimal number found in fromhex() arg at position {at}"),
    };
    while let Some(byte) = text.get(at) {
        if !byte.is_ascii_whitespace() {
            made.push(digit(at)? << 4 | digit(at + 1)?);
            at += 1;
        }
        at += 1;
    }
    instance(a.class(), &made)
}

pub const BYTES: Methods = &[
    ("__new__ source? encoding? errors?", new),
    ("__repr__", |a| match a[0].kind() {
        Type::Bytes => ok(format!("b{}", unicode::quoted(a[0]))),
        _ => ok(format!("{}(b{})", a[0].type_name(), unicode::quoted(a[0]))),
    }),
    ("decode encoding? errors?", |a| decode(a[0], a.get(1), a.get(2))),
    ("^fromhex _", from_hex),
    ("hex sep? bytes_per_sep?", |a| {
        let (separator, group) =
            (a.get(1).map_or(Ok(""), |it| it.expect_str("sep"))?, a.index_or(2, 1)?);
        let (bytes, mut made) = (a[0].bytes(), String::new());
        for (index, byte) in bytes.iter().enumerate() {
            let place = if group < 0 { index } else { bytes.len() - index } as i64;
            made += if index > 0 && place.checked_rem(group) == Some(0) { separator } else { "" };
            made += &format!("{byte:02x}");
        }
        ok(made)
    }),
    ("^maketrans _ _", |a| {
        let (mut table, from, to) =
            ((0..=255).collect::<Vec<u8>>(), bytes_from(a[1])?, bytes_from(a[2])?);
        if from.len() != to.len() {
            return fail!(ValueError, "maketrans arguments must have same length");
        }
        from.iter().zip(to).for_each(|(&from, to)| table[usize::from(from)] = to);
        Ok(new_bytes(&table))
    }),
    ("translate _ delete?", |a| {
        let table = a.given(1).map_or(Ok((0..=255).collect()), bytes_from)?;
        if table.len() != 256 {
            return fail!(ValueError, "translation table must be 256 characters long");
        }
        let deleted = a.get(2).map_or(Ok(Vec::new()), bytes_from)?;
        let kept = a[0].bytes().iter().filter(|byte| !deleted.contains(byte));
        Ok(a[0].like(&kept.map(|&byte| table[usize::from(byte)]).collect::<Vec<_>>()))
    }),
];

fn contents(a: Args) -> &'static mut [u8] {
    // SAFETY: these are the bytes of a `bytearray`.
    unsafe { std::slice::from_raw_parts_mut(a.this::<Text>().data, a.this::<Text>().size) }
}

fn splice(a: Args, range: Range<usize>, new: &[u8]) -> Outcome {
    let (mut this, old) = (a.this::<Text>(), a[0].bytes());
    let size = old.len() - range.len() + new.len();
    if size > old.len().max(this.hash as usize) {
        let data =
            heap::allocate_plain(offset::TEXT_BYTES + 2 * size).wrapping_add(offset::TEXT_BYTES);
        // SAFETY: the new memory is larger.
        unsafe { data.copy_from(old.as_ptr(), old.len()) };
        (this.data, this.hash) = (data, 2 * size as i64);
    }
    (this.len, this.size) = (size, size.max(old.len()));
    contents(a).copy_within(range.end..old.len(), range.start + new.len());
    contents(a)[range.start..][..new.len()].copy_from_slice(new);
    ok(this.size = size)
}

fn extend(a: Args, new: &[u8]) -> Outcome {
    splice(a, contents(a).len()..contents(a).len(), new)
}

pub const MUTABLE: Methods = &[
    ("__setitem__ _ _", |a| {
        let Some(slice) = a[1].as_slice() else {
            let (byte, at) = (byte(a[2])?, position(a[1], a[0], "bytearray")?);
            return ok(contents(a)[at] = byte);
        };
        // `__index__` may change the source, and going through the source may change the length.
        let slice = slice.converted()?;
        let (new, span) = (bytes_from(a[2])?, slice.span_in(a[0])?);
        span.check_fits(new.len(), "bytes")?;
        match span.range() {
            Some(range) => splice(a, range, &new),
            None => ok(span.positions().zip(new).for_each(|(at, byte)| contents(a)[at] = byte)),
        }
    }),
    ("__delitem__ _", |a| match a[1].as_slice() {
        None => position(a[1], a[0], "bytearray").and_then(|at| splice(a, at..at + 1, &[])),
        Some(slice) => {
            let (span, len) = (slice.span_in(a[0])?, contents(a).len());
            let kept = (0..len).filter(|&at| !span.includes(at)).map(|at| contents(a)[at]);
            splice(a, 0..len, &kept.collect::<Vec<_>>())
        }
    }),
    ("__iadd__ _", |a| match a[1].is_bytes_like() {
        true => extend(a, &bytes_from(a[1])?).map(|_| a[0]),
        false => Ok(NOT_IMPLEMENTED),
    }),
    ("__imul__ _", |a| {
        let repeated = binary(Binary::Mul, a[0], a[1])?;
        splice(a, 0..contents(a).len(), repeated.bytes()).map(|_| a[0])
    }),
    ("append _", |a| extend(a, &[byte(a[1])?])),
    ("extend _", |a| extend(a, &bytes_from(a[1])?)),
    ("insert _ _", |a| {
        let (byte, at) = (byte(a[2])?, insertion_point(a[1], a[0])?);
        splice(a, at..at, &[byte])
    }),
    ("pop _?", |a| {
        let at = popped_position(a, "bytearray")?;
        let byte = contents(a)[at];
        splice(a, at..at + 1, &[]).map(|_| byte.into())
    }),
    ("remove _", |a| match memchr::memchr(byte(a[1])?, contents(a)) {
        Some(at) => splice(a, at..at + 1, &[]),
        None => fail!(ValueError, "value not found in bytearray"),
    }),
    ("clear", |a| splice(a, 0..contents(a).len(), &[])),
    ("reverse", |a| ok(contents(a).reverse())),
    ("copy", |a| Ok(a[0].like(a[0].bytes()))),
];
