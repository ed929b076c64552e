//! The methods of strings and of bytes that search, split and join.

use memchr::memmem;

use super::{character, concatenate, get_slice, join, percent, surround, unicode};
use crate::class::name;
use crate::iteration::{indexed, is_iterable};
use crate::operators::comparisons;
use crate::prelude::*;
use crate::types::list::repetitions;
use crate::types::slice::{bound, position};

fn is_str(value: Value) -> bool {
    value.kind() == Type::Str
}

fn is_compatible(this: Value, other: Value) -> bool {
    if is_str(this) { is_str(other) } else { other.is_bytes_like() }
}

#[inline]
fn operand(this: Value, other: Value) -> Outcome<&'static [u8]> {
    if is_compatible(this, other) {
        Ok(other.bytes())
    } else if is_str(this) {
        fail!(TypeError, "must be str, not {}", other.type_name())
    } else {
        fail!(TypeError, "a bytes-like object is required, not '{}'", other.type_name())
    }
}

/// What is searched for, which among bytes may be a number.
fn needle(a: Args) -> Outcome<&'static [u8]> {
    if !is_str(a[0]) && a[1].has_index() {
        return Ok(a[0].like(&[super::bytes::byte(a[1])?]).bytes());
    }
    operand(a[0], a[1])
}

#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [byte] if haystack.len() < 16 => haystack.iter().position(|&it| it == byte),
        [first, _, ..] if haystack.len() < 64 => haystack
            .windows(needle.len())
            .position(|it| it[0] == first && it.iter().zip(needle).all(|(x, y)| x == y)),

        [byte] => memchr::memchr(byte, haystack),
        _ => memmem::find(haystack, needle),
    }
}

/// The offset and the bytes between the arguments `start` and `end`, unless those cross.
#[inline]
fn window(a: Args) -> Outcome<Option<(usize, &'static [u8])>> {
    if a.all.len() == 2 {
        return Ok(Some((0, a[0].bytes())));
    }
    let len = a.this::<Text>().len as i64;
    let place = |at: i64| if at < 0 { (at + len).max(0) } else { at };
    let start = bound(a.get(2).into())?.map_or(0, place);
    let end = bound(a.get(3).into())?.map_or(len, place).min(len);
    Ok((start <= end).then(|| {
        let start = a[0].offset_of(start as usize);
        (start, &a[0].bytes()[start..a[0].offset_of(end as usize)])
    }))
}

fn search(a: Args, find: fn(&[u8], &[u8]) -> Option<usize>, must_succeed: bool) -> Outcome {
    let needle = needle(a)?;
    match window(a)?.and_then(|(start, bytes)| Some(start + find(bytes, needle)?)) {
        Some(offset) => ok(a[0].index_at(offset)),
        None if !must_succeed => ok(-1),
        None if is_str(a[0]) => fail!(ValueError, "substring not found"),
        None => fail!(ValueError, "subsection not found"),
    }
}

fn has_affix(a: Args, name: &str, test: impl Fn(&[u8], &[u8]) -> bool) -> Outcome {
    let (window, only) = (window(a)?, [a[1]]);
    for &affix in if a[1].kind() == Type::Tuple { a[1].sequence() } else { &only } {
        if !is_compatible(a[0], affix) {
            let (class, found) = (if is_str(a[0]) { "str" } else { "bytes" }, affix.type_name());
            return fail!(
                TypeError,
                "{name} first arg must be {class} or a tuple of {class}, not {found}"
            );
        } else if window.is_some_and(|(_, bytes)| test(bytes, affix.bytes())) {
            return Ok(TRUE);
        }
    }
    Ok(FALSE)
}

/// The first or the last item of some bytes of `this`, and its size.
#[inline(always)]
fn end_item(is_narrow: bool, bytes: &[u8], at_end: bool) -> Option<(char, usize)> {
    if is_narrow {
        return (if at_end { bytes.last() } else { bytes.first() }).map(|&it| (it.into(), 1));
    }
    // SAFETY: they are whole characters of a string.
    let mut letters = unsafe { str::from_utf8_unchecked(bytes) }.chars();
    (if at_end { letters.next_back() } else { letters.next() }).map(|it| (it, it.len_utf8()))
}

/// The bytes without the items at one end that pass a test.
#[inline(always)]
fn trim(this: Value, mut bytes: &[u8], at_end: bool, test: impl Fn(char) -> bool) -> &[u8] {
    let is_narrow = this.cast::<Text>().is_narrow();
    while let Some((_, size)) = end_item(is_narrow, bytes, at_end).filter(|item| test(item.0)) {
        bytes = if at_end { &bytes[..bytes.len() - size] } else { &bytes[size..] };
    }
    bytes
}

/// How many of the first bytes are certainly visible ASCII characters, by looking at whole words.
#[inline(always)]
fn visible_start(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let words = bytes.as_chunks().0;
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let others = (word.wrapping_sub(ONES * u64::from(b'!')) | word) & ONES << 7;
        if others != 0 {
            return 8 * index + others.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len()
}

#[inline(always)]
fn strip(a: Args, ends: &[bool]) -> Outcome {
    let (is_text, unwanted) = (is_str(a[0]), a.given(1));
    unwanted.map(|it| operand(a[0], it)).transpose()?;
    let test = |letter: char| match unwanted {
        None => unicode::is_space(letter, is_text),
        Some(unwanted) if is_text => unwanted.str().contains(letter),
        Some(unwanted) => unwanted.bytes().contains(&(letter as u8)),
    };
    let mut kept = a[0].bytes();
    for &at_end in ends {
        kept = trim(a[0], kept, at_end, test);
    }
    Ok(if kept.len() == a[0].bytes().len() && a[0].is(Type::Str) { a[0] } else { a[0].part(kept) })
}

fn separator(a: Args) -> Outcome<&'static [u8]> {
    match operand(a[0], a[1])? {
        [] => fail!(ValueError, "empty separator"),
        separator => Ok(separator),
    }
}

#[inline(always)]
fn split(a: Args, from_end: bool) -> Outcome {
    let expected = (a[0].bytes().len() / 4).clamp(4, 12);
    let (this, parts, is_text) = (a[0], List::with_capacity(expected), is_str(a[0]));
    let (mut rest, limit) = (this.bytes(), a.index_or(2, -1)? as usize);
    if a.given(1).is_some() {
        let separator = separator(a)?;
        let find =
            |rest| if from_end { memmem::rfind(rest, separator) } else { find(rest, separator) };
        while parts.len < limit
            && let Some(at) = find(rest)
        {
            let (before, after) = (&rest[..at], &rest[at + separator.len()..]);
            parts.push(this.part(if from_end { after } else { before }));
            rest = if from_end { before } else { after };
        }
        parts.push(this.part(rest));
    } else {
        loop {
            rest = trim(this, rest, from_end, |it| unicode::is_space(it, is_text));
            if rest.is_empty() {
                break;
            }
            let is_word = |letter| !unicode::is_space(letter, is_text);
            let unknown = if from_end { rest } else { &rest[visible_start(rest)..] };
            let others =
                if parts.len < limit { trim(this, unknown, from_end, is_word) } else { &[] };
            let word =
                if from_end { &rest[others.len()..] } else { &rest[..rest.len() - others.len()] };
            parts.push(this.part(word));
            rest = others;
        }
    }
    if from_end {
        parts.slice_mut().reverse();
    }
    ok(parts)
}

fn split_lines(a: Args) -> Outcome {
    let (lines, keeps_ends, mut rest) = (List::new(), a.flag(1)?, a[0].bytes());
    let is_break = |letter| match letter {
        '\n' | '\r' => true,
        '\x0b' | '\x0c' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}' => is_str(a[0]),
        _ => false,
    };
    while !rest.is_empty() {
        let is_plain =
            |word: &&[u8; 8]| word.iter().fold(true, |all, &it| all & (it as i8 >= 0x20));
        let plain = 8 * rest.as_chunks().0.iter().take_while(is_plain).count();
        let tail = trim(a[0], &rest[plain..], false, |letter| !is_break(letter));
        let ending = end_item(a.this::<Text>().is_narrow(), tail, false).map_or(0, |item| item.1);
        let (end, ending) =
            (rest.len() - tail.len(), if tail.starts_with(b"\r\n") { 2 } else { ending });
        lines.push(a[0].part(&rest[..if keeps_ends { end + ending } else { end }]));
        rest = &tail[ending..];
    }
    ok(lines)
}

fn partition(a: Args, from_end: bool) -> Outcome {
    let (bytes, separator) = (a[0].bytes(), separator(a)?);
    let parts =
        match if from_end { memmem::rfind(bytes, separator) } else { find(bytes, separator) } {
            Some(at) => [&bytes[..at], separator, &bytes[at + separator.len()..]],
            None if from_end => [&[][..], &[], bytes],
            None => [bytes, &[], &[]],
        };
    Ok(tuple(&parts.map(|part| a[0].part(part))))
}

fn replace(a: Args) -> Outcome {
    if let Some(index) = (1..=2).find(|&index| is_str(a[0]) && !is_str(a[index])) {
        a[index].expect_str(&format!("replace() argument {index}"))?;
    }
    let (old, new) = (operand(a[0], a[1])?, operand(a[0], a[2])?);
    let (most, mut rest) = (a.index_or(3, -1)? as usize, a[0].bytes());
    if a[0].is(Type::Str) && find(rest, old).is_none() {
        return Ok(a[0]);
    }
    let mut made = Vec::with_capacity(rest.len() + new.len());
    for _ in 0..most {
        let Some(at) = find(rest, old) else { break };
        made.extend_from_slice(&rest[..at]);
        made.extend_from_slice(new);
        rest = &rest[at + old.len()..];
        if old.is_empty() {
            let Some((_, size)) = end_item(a.this::<Text>().is_narrow(), rest, false) else {
                break;
            };
            made.extend_from_slice(&rest[..size]);
            rest = &rest[size..];
        }
    }
    made.extend_from_slice(rest);
    Ok(a[0].like(&made))
}

/// Fills up to the width, with as much on the left as `left` says of the margin and the width.
fn pad(a: Args, left: fn(usize, usize) -> usize) -> Outcome {
    let width = crate::types::list::checked_size(a[1].index()?.max(0) as usize, 1)?;
    let fill = match a.get(2) {
        None => character(' '),
        Some(fill) if is_compatible(a[0], fill) && fill.cast::<Text>().len == 1 => fill,
        Some(_) => {
            return fail!(TypeError, "The fill character must be exactly one character long");
        }
    };
    let margin = width.saturating_sub(a.this::<Text>().len);
    let left = left(margin, width);
    Ok(surround(a[0].kind(), &a.this(), &fill.cast(), [left, margin - left]))
}

fn repeat(a: Args) -> Outcome {
    let Some(count) = repetitions(a[1], a[0].bytes().len())? else { return Ok(NOT_IMPLEMENTED) };
    Ok(surround(a[0].kind(), &name!("").cast(), &a.this(), [count, 0]))
}

#[inline(always)]
pub fn item(this: Value, index: usize) -> Value {
    let offset = this.offset_of(index);
    match this.bytes()[offset] {
        byte if !is_str(this) => byte.into(),
        byte @ ..128 => character(byte.into()),
        _ => character(this.str()[offset..].chars().next().unwrap_or_default()),
    }
}

fn iterate(a: Args) -> Outcome {
    let (this, mut offset) = (a[0], 0);
    if a.this::<Text>().is_narrow() {
        let class = if is_str(this) { Type::AsciiIterator } else { Type::BytesIterator };
        return indexed(class, move |at| Ok((at < this.bytes().len()).then(|| item(this, at))));
    }
    iterator(Type::StrIterator, move || {
        Ok(this.str()[offset..].chars().next().inspect(|it| offset += it.len_utf8()).map(character))
    })
}

pub const ORDER: Methods = comparisons!(|op: Comparison, left: Value, right: Value| {
    match is_compatible(left, right) {
        true => ok(op.accepts(Some(left.bytes().cmp(right.bytes())))),
        false => Ok(NOT_IMPLEMENTED),
    }
});

pub const SHARED: Methods = &[
    ("__hash__", |a| ok(a[0].text_hash())),
    ("__iter__", iterate),
    ("__getitem__ _", |a| {
        let what = match a[0].kind() {
            Type::Str => "string",
            Type::Bytes => "",
            _ => "bytearray",
        };
        match a[1].as_slice() {
            Some(slice) => get_slice(a[0], &slice),
            None => Ok(item(a[0], position(a[1], a[0], what)?)),
        }
    }),
    ("__contains__ _", |a| {
        if is_str(a[0]) && !is_str(a[1]) {
            let found = a[1].type_name();
            return fail!(TypeError, "'in <string>' requires string as left operand, not {found}");
        }
        ok(find(a[0].bytes(), needle(a)?).is_some())
    }),
    ("__add__ _", |a| {
        Ok(if is_compatible(a[0], a[1]) { concatenate(a[0], a[1]) } else { NOT_IMPLEMENTED })
    }),
    ("__mul__ _", repeat),
    ("__rmul__ _", repeat),
    ("__mod__ _", |a| percent::format(a[0], a[1])),
    ("find _ _? _?", |a| search(a, find, false)),
    ("index _ _? _?", |a| search(a, find, true)),
    ("rfind _ _? _?", |a| search(a, memmem::rfind, false)),
    ("rindex _ _? _?", |a| search(a, memmem::rfind, true)),
    ("count _ _? _?", |a| match (needle(a)?, window(a)?) {
        (_, None) => ok(0),
        ([], Some((_, bytes))) => ok(a[0].part(bytes).cast::<Text>().len + 1),
        (&[byte], Some((_, bytes))) => ok(bytes.iter().filter(|&&it| it == byte).count()),
        (needle, Some((_, bytes))) => ok(memmem::find_iter(bytes, needle).count()),
    }),
    ("startswith _ _? _?", |a| {
        has_affix(a, "startswith", |all, it| {
            (it.is_empty() || all.first() == it.first()) && all.starts_with(it)
        })
    }),
    ("endswith _ _? _?", |a| {
        has_affix(a, "endswith", |all, it| {
            (it.is_empty() || all.last() == it.last()) && all.ends_with(it)
        })
    }),
    ("removeprefix _", |a| {
        Ok(a[0].part(a[0].bytes().strip_prefix(operand(a[0], a[1])?).unwrap_or(a[0].bytes())))
    }),
    ("removesuffix _", |a| {
        Ok(a[0].part(a[0].bytes().strip_suffix(operand(a[0], a[1])?).unwrap_or(a[0].bytes())))
    }),
    ("strip _?", |a| strip(a, &[false, true])),
    ("lstrip _?", |a| strip(a, &[false])),
    ("rstrip _?", |a| strip(a, &[true])),
    ("split sep? maxsplit?", |a| split(a, false)),
    ("rsplit sep? maxsplit?", |a| split(a, true)),
    ("splitlines keepends?", split_lines),
    ("partition _", |a| partition(a, false)),
    ("rpartition _", |a| partition(a, true)),
    ("replace _ _ _?", replace),
    ("join _", |a| {
        if !is_iterable(a[1]) {
            return fail!(TypeError, "can only join an iterable");
        }
        let parts = items_of(a[1])?;
        let is_wrong = |&part: &Value| part.shape() != a[0].shape() && !is_compatible(a[0], part);
        if let Some(index) = parts.iter().position(is_wrong) {
            let wanted = if is_str(a[0]) { "str instance" } else { "a bytes-like object" };
            let found = parts[index].type_name();
            return fail!(TypeError, "sequence item {index}: expected {wanted}, {found} found");
        }
        Ok(join(a[0].kind(), parts, Some(a.this())))
    }),
    ("ljust _ _?", |a| pad(a, |_, _| 0)),
    ("rjust _ _?", |a| pad(a, |margin, _| margin)),
    ("center _ _?", |a| pad(a, |margin, width| margin / 2 + (margin & width & 1))),
    ("zfill _", |a| {
        let zeros =
            b"0".repeat((a[1].index()?.max(0) as usize).saturating_sub(a.this::<Text>().len));
        let has_sign = matches!(a[0].bytes(), [b'+' | b'-', ..]);
        let (sign, digits) = a[0].bytes().split_at(has_sign.into());
        Ok(a[0].like(&[sign, &zeros, digits].concat()))
    }),
    ("expandtabs tabsize?", |a| {
        let (mut made, mut column, size) = (Vec::new(), 0, a.index_or(1, 8)?.max(0) as usize);
        for &byte in a[0].bytes() {
            let spaces = if size == 0 { 0 } else { size - column % size };
            made.extend(std::iter::repeat_n(
                if byte == b'\t' { b' ' } else { byte },
                if byte == b'\t' { spaces } else { 1 },
            ));
            column = match byte {
                b'\t' | b'\n' | b'\r' => 0,
                0x80..0xC0 if is_str(a[0]) => column,
                _ => column + 1,
            };
        }
        Ok(a[0].like(&made))
    }),
];
