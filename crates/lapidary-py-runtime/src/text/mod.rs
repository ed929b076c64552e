//! Strings and bytes, which share a layout. A string is UTF-8, and knows how many characters it has.

pub mod bytes;
pub mod format;
pub mod integers;
pub mod methods;
mod percent;
pub mod positions;
mod template;
pub mod unicode;

use crate::abi::{hash_bytes, leading_word, offset};
use crate::heap;
use crate::prelude::*;
use crate::types::slice::Slice;

/// The bytes of a plain string follow.
#[repr(C)]
pub struct Text {
    shape: Ref<Shape>,
    pub len: usize,
    pub data: *mut u8,
    pub size: usize,
    /// 0 until it is known. A `bytearray` keeps its capacity here.
    hash: i64,
}

const _: () = assert!(size_of::<Text>() == offset::TEXT_BYTES);

/// The strings of one character of the basic plane. Those beyond ASCII are made when first used.
#[unsafe(export_name = "py_characters")]
static CHARACTERS: Global<[Option<Value>; 1 << 16]> = Global::new([None; 1 << 16]);

pub fn initialize_characters() {
    for byte in 0..128 {
        CHARACTERS.get()[usize::from(byte)] = Some(from_parts(Type::Str, 1, 1, [&[byte][..]]));
    }
}

impl Text {
    /// Whether each item is one byte.
    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        self.len == self.size
    }
}

/// Copies without a call if there are few bytes, as there mostly are. `to` must have room.
#[inline(always)]
unsafe fn copy(bytes: &[u8], to: *mut u8) {
    let (from, size) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each piece lies within both.
    let piece = |at, size| unsafe { to.add(at).copy_from_nonoverlapping(from.add(at), size) };
    match size {
        0 => {}
        1..4 => [0, size / 2, size - 1].into_iter().for_each(|at| piece(at, 1)),
        4..8 => [0, size - 4].into_iter().for_each(|at| piece(at, 4)),
        8..=16 => [0, size - 8].into_iter().for_each(|at| piece(at, 8)),
        17..=32 => [0, size - 16].into_iter().for_each(|at| piece(at, 16)),
        _ => piece(0, size),
    }
}

/// The parts, which have `len` items and `size` bytes in all, one after the other.
#[inline(always)]
fn from_parts<'a>(
    ty: Type,
    len: usize,
    size: usize,
    parts: impl IntoIterator<Item = &'a [u8]>,
) -> Value {
    let total = offset::TEXT_BYTES + size;
    // A `bytearray` may come to refer to another object.
    let start =
        if ty == Type::ByteArray { heap::allocate(total) } else { heap::allocate_plain(total) };
    let (mut text, mut end) =
        (Ref::at(start.cast::<Text>()), start.wrapping_add(offset::TEXT_BYTES));
    *text = Text { shape: ty.shape(), len, data: end, size, hash: 0 };
    for part in parts {
        // SAFETY: the caller has summed their sizes.
        unsafe { copy(part, end) };
        end = end.wrapping_add(part.len());
    }
    text.value()
}

/// A text between repetitions of another, which is of the same kind.
fn surround(ty: Type, text: &Text, unit: &Text, [before, after]: [usize; 2]) -> Value {
    let count = before + after;
    let made = from_parts(ty, text.len + count * unit.len, text.size + count * unit.size, []);
    // SAFETY: the bytes of the first are new, and the others have those that they say.
    let (all, [text, unit]) = unsafe {
        let all = std::slice::from_raw_parts_mut(made.cast::<Text>().data, made.bytes().len());
        (all, [text, unit].map(|it| std::slice::from_raw_parts(it.data, it.size)))
    };
    let (left, rest) = all.split_at_mut(before * unit.len());
    let (middle, right) = rest.split_at_mut(text.len());
    middle.copy_from_slice(text);
    for margin in [left, right].into_iter().filter(|it| !it.is_empty()) {
        match *unit {
            [byte] => margin.fill(byte),
            // SAFETY: each chunk is as long as the unit.
            _ => margin
                .chunks_exact_mut(unit.len())
                .for_each(|it| unsafe { copy(unit, it.as_mut_ptr()) }),
        }
    }
    made
}

#[inline]
pub fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

#[inline]
pub fn count_characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        bytes.len()
    } else {
        bytes.iter().filter(|&&it| starts_character(it)).count()
    }
}

#[inline(always)]
pub fn new_ascii(bytes: &[u8]) -> Value {
    match *bytes {
        [only] => CHARACTERS.get()[usize::from(only & 127)].into(),
        _ => from_parts(Type::Str, bytes.len(), bytes.len(), [bytes]),
    }
}

fn new_utf8(bytes: &[u8]) -> Value {
    match count_characters(bytes) {
        len if len == bytes.len() => new_ascii(bytes),
        len => from_parts(Type::Str, len, bytes.len(), [bytes]),
    }
}

pub fn new_str(text: &str) -> Value {
    new_utf8(text.as_bytes())
}

/// The string, if the bytes are UTF-8.
#[inline]
pub fn checked_str(bytes: &[u8]) -> Option<Value> {
    if bytes.is_ascii() { Some(new_ascii(bytes)) } else { str::from_utf8(bytes).ok().map(new_str) }
}

pub fn new_bytes(bytes: &[u8]) -> Value {
    from_parts(Type::Bytes, bytes.len(), bytes.len(), [bytes])
}

#[inline]
pub fn character(letter: char) -> Value {
    CHARACTERS
        .get()
        .get(letter as usize)
        .copied()
        .flatten()
        .unwrap_or_else(|| new_character(letter))
}

#[inline(never)]
fn new_character(letter: char) -> Value {
    let make = || new_str(letter.encode_utf8(&mut [0; 4]));
    match CHARACTERS.get().get_mut(letter as usize) {
        Some(kept) => *kept.insert(heap::permanently(make)),
        None => make(),
    }
}

/// A character as an escape sequence.
pub fn escaped(letter: char) -> String {
    match u32::from(letter) {
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

#[inline(never)]
pub fn concatenate(left: Value, right: Value) -> Value {
    let (ours, theirs) = (left.cast::<Text>(), right.cast::<Text>());
    let (len, size) = (ours.len + theirs.len, ours.size + theirs.size);
    if let Some(longer) = append_in_place(ours, theirs) {
        return longer;
    }
    from_parts(left.kind(), len, size, [left.bytes(), right.bytes()])
}

/// Makes `s += t` in a loop take linear time: a long string is put in a buffer with room to spare,
/// which the next, longer string shares. The length in the buffer's header is how much is used.
fn append_in_place(ours: Ref<Text>, theirs: Ref<Text>) -> Option<Value> {
    const LONG: usize = 256;
    let size = ours.size + theirs.size;
    (ours.size >= LONG && theirs.size < ours.size / 4 && ours.shape.kind != Type::ByteArray)
        .then_some(())?;
    // Bytes always follow a header, and only a buffer's has this shape.
    let mut buffer = Ref::at(ours.data.wrapping_sub(offset::TEXT_BYTES).cast::<Text>());
    if buffer.shape != Type::Object.shape() || buffer.len != ours.size || buffer.size < size {
        buffer =
            from_parts(Type::Object, ours.size, size + size / 2, [ours.value().bytes()]).cast();
    }
    // SAFETY: the buffer has room, and no string includes the bytes past those that are used.
    unsafe { buffer.data.add(ours.size).copy_from(theirs.data, theirs.size) };
    buffer.len = size;
    let (shape, len) = (ours.shape.kind.shape(), ours.len + theirs.len);
    Some(Ref::new(Text { shape, len, data: buffer.data, size, hash: 0 }).value())
}

/// Joins strings, or bytes.
fn join(ty: Type, parts: &[Value], separator: Option<Ref<Text>>) -> Value {
    let gaps = parts.len().saturating_sub(1);
    let start = separator.map_or((0, 0), |it| (gaps * it.len, gaps * it.size));
    let texts = parts.iter().map(|part| part.cast::<Text>());
    let (len, size) = texts.fold(start, |(len, size), it| (len + it.len, size + it.size));
    match separator.map(|it| it.value().bytes()).filter(|it| !it.is_empty()) {
        Some(gap) => {
            let made = from_parts(ty, len, size, parts.first().map(|part| part.bytes()));
            let mut end = made
                .cast::<Text>()
                .data
                .wrapping_add(parts.first().map_or(0, |it| it.bytes().len()));
            for part in parts.iter().skip(1).map(|part| part.bytes()) {
                // SAFETY: their sizes have been summed.
                unsafe {
                    copy(gap, end);
                    copy(part, end.add(gap.len()));
                }
                end = end.wrapping_add(gap.len() + part.len());
            }
            made
        }
        None => from_parts(ty, len, size, parts.iter().map(|part| part.bytes())),
    }
}

pub fn join_parts(parts: &[Value]) -> Value {
    join(Type::Str, parts, None)
}

pub fn get_slice(text: Value, slice: &Slice) -> Outcome {
    let span = slice.span_in(text)?;
    Ok(match span.range() {
        Some(range) if text.cast::<Text>().is_narrow() => text.part(&text.bytes()[range]),
        Some(range) => {
            let bytes = &text.bytes()[text.offset_of(range.start)..text.offset_of(range.end)];
            if bytes.len() == span.count {
                new_ascii(bytes)
            } else {
                from_parts(Type::Str, span.count, bytes.len(), [bytes])
            }
        }
        None if text.cast::<Text>().is_narrow() => {
            text.part(&span.positions().map(|at| text.bytes()[at]).collect::<Vec<_>>())
        }
        None => {
            let (mut letters, mut made) =
                (Vec::with_capacity(text.cast::<Text>().len), String::new());
            letters.extend(text.str().chars());
            made.reserve(text.bytes().len());
            span.positions().for_each(|at| made.push(letters[at]));
            made.into()
        }
    })
}

/// What strings, `bytes` and `bytearray`s have in common.
impl Value {
    #[inline(always)]
    pub fn bytes(self) -> &'static [u8] {
        let text = self.cast::<Text>();
        // SAFETY: these are its bytes, which stay alive while they are referred to.
        unsafe { std::slice::from_raw_parts(text.data, text.size) }
    }

    /// The text of what is known to be a string.
    #[inline(always)]
    pub fn str(self) -> &'static str {
        // SAFETY: strings are UTF-8.
        unsafe { str::from_utf8_unchecked(self.bytes()) }
    }

    #[inline]
    pub fn as_str(self) -> Option<&'static str> {
        (self.kind() == Type::Str).then(|| self.str())
    }

    pub fn expect_str(self, what: &str) -> Outcome<&'static str> {
        self.as_str()
            .map_or_else(|| fail!(TypeError, "{what} must be str, not {}", self.type_name()), Ok)
    }

    pub fn is_bytes_like(self) -> bool {
        matches!(self.kind(), Type::Bytes | Type::ByteArray)
    }

    #[inline(always)]
    pub fn text_hash(self) -> i64 {
        let mut text = self.cast::<Text>();
        if text.hash == 0 {
            text.hash = hash_bytes(self.bytes());
        }
        text.hash
    }

    #[inline(always)]
    pub fn has_same_text(self, other: Self) -> bool {
        let (ours, theirs) = (self.bytes(), other.bytes());
        let size = ours.len();
        self == other
            || size == theirs.len()
                && match size {
                    0 => true,
                    1..4 => [0, size / 2, size - 1]
                        .iter()
                        .fold(true, |all, &at| all & (ours[at] == theirs[at])),
                    4..=8 => {
                        (ours.first_chunk::<4>() == theirs.first_chunk())
                            & (ours.last_chunk::<4>() == theirs.last_chunk())
                    }
                    9..=16 => {
                        (ours.first_chunk::<8>() == theirs.first_chunk())
                            & (ours.last_chunk::<8>() == theirs.last_chunk())
                    }
                    _ => ours[0] == theirs[0] && ours == theirs,
                }
    }

    /// Most texts differ in their first word, which is quicker to see than to call `memcmp`.
    #[inline(always)]
    pub fn text_order(self, other: Self) -> std::cmp::Ordering {
        let (ours, theirs) = (self.bytes(), other.bytes());
        leading_word(ours).cmp(&leading_word(theirs)).then_with(|| {
            let is_short = ours.len().min(theirs.len()) <= 8;
            if is_short { ours.len().cmp(&theirs.len()) } else { ours.cmp(theirs) }
        })
    }

    /// A new one of the same kind.
    #[inline(never)]
    pub fn like(self, bytes: &[u8]) -> Self {
        match self.kind() {
            Type::Str => new_utf8(bytes),
            kind => from_parts(kind, bytes.len(), bytes.len(), [bytes]),
        }
    }

    /// The same, for bytes that are taken from this one.
    #[inline(always)]
    fn part(self, bytes: &[u8]) -> Self {
        let is_ascii = self.kind() == Type::Str && self.cast::<Text>().is_narrow();
        if is_ascii { new_ascii(bytes) } else { self.like(bytes) }
    }

    /// Where the item at `index` starts.
    #[inline]
    fn offset_of(self, index: usize) -> usize {
        if self.cast::<Text>().is_narrow() { index } else { positions::seek(self, index) }
    }

    fn index_at(self, offset: usize) -> usize {
        if self.cast::<Text>().is_narrow() {
            offset
        } else {
            count_characters(&self.bytes()[..offset])
        }
    }
}
