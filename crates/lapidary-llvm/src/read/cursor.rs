//! Reading tokens straight from the bytes. A cursor always rests on the first byte of a token.

use std::borrow::Cow;
use std::fmt;

use lapidary_ir::Diagnostic;

use crate::spelling::{Words, is_keyword_byte, is_name_byte};

/// The error is boxed so that results fit in registers.
pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

#[cold]
pub(super) fn fault(at: usize, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Some(at as u32), message))
}

#[cold]
pub(super) fn fail<T>(at: usize, message: impl Into<String>) -> Parsed<T> {
    Err(fault(at, message))
}

/// What follows a sigil.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Id<'a> {
    Number(u32),
    Name(Cow<'a, [u8]>),
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.escape_ascii().fmt(f),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The input from its start to the end of what is being read.
    pub(super) text: &'a [u8],
    pub(super) pos: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor on the first token, after any byte-order mark.
    pub(super) fn at_start(text: &'a [u8]) -> Self {
        let mut cursor = Self { text, pos: 0 };
        cursor.advance(if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        cursor
    }

    /// The byte `ahead` of the cursor, or zero past the end.
    #[inline(always)]
    pub(super) fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.pos + ahead).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.byte(0)
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.text.get(self.pos..).unwrap_or_default()
    }

    pub(super) fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    pub(super) fn expect_end(&self) -> Parsed<()> {
        if self.at_end() { Ok(()) } else { self.expected("a definition or a declaration") }
    }

    /// Moves over `len` bytes and on to the next token.
    #[inline(always)]
    pub(super) fn advance(&mut self, len: usize) {
        self.pos += len;
        self.pos += usize::from(self.peek() == b' ');
        let next = self.peek();
        if next <= b' ' || next == b';' || next == b'/' {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        let mut pos = self.pos;
        loop {
            match self.text.get(pos) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => pos += 1,
                Some(b';' | b'/') => match comment_len(&self.text[pos..]) {
                    Some(len) => pos += len,
                    None => break,
                },
                _ => break,
            }
        }
        self.pos = pos;
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        fail(self.pos, format!("expected {what}"))
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { self.missing(&[byte]) }
    }

    #[cold]
    fn missing(&self, token: &[u8]) -> Parsed<()> {
        self.expected(&format!("'{}'", String::from_utf8_lossy(token)))
    }

    /// The bytes from `skip` ahead that `accept` takes.
    #[inline(always)]
    pub(super) fn run(&self, skip: usize, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.text.get(self.pos + skip..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())]
    }

    #[inline(always)]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        self.run(0, is_keyword_byte)
    }

    #[inline(always)]
    pub(super) fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub(super) fn at_word(&self, word: &str) -> bool {
        self.peek() == word.as_bytes()[0]
            && self.rest().starts_with(word.as_bytes())
            && !is_keyword_byte(self.byte(word.len()))
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.missing(word.as_bytes()) }
    }

    #[inline]
    pub(super) fn eat_any<T: Copy>(&mut self, words: &Words<T>) -> Option<T> {
        words.iter().find(|entry| self.eat_word(entry.0)).map(|entry| entry.1)
    }

    pub(super) fn expect_any<T: Copy>(&mut self, words: &Words<T>, what: &str) -> Parsed<T> {
        self.eat_any(words).map_or_else(|| self.expected(what), Ok)
    }

    /// Takes the next word if it is one of the space-separated `words`.
    pub(super) fn eat_listed(&mut self, words: &'static str) -> Option<&'static str> {
        words.split_ascii_whitespace().find(|word| self.eat_word(word))
    }

    /// Takes a comma, unless a metadata attachment follows it.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let start = self.pos;
        if self.eat(b',') && self.peek() != b'!' {
            return true;
        }
        self.pos = start;
        false
    }

    /// Takes a comma and `word` if both are there.
    #[inline(always)]
    pub(super) fn eat_option(&mut self, word: &str) -> bool {
        let start = self.pos;
        if self.eat(b',') && self.eat_word(word) {
            return true;
        }
        self.pos = start;
        false
    }

    pub(super) fn eat_ellipsis(&mut self) -> bool {
        let found = self.rest().starts_with(b"...");
        if found {
            self.advance(3);
        }
        found
    }

    /// The decimal number `skip` ahead and the length up to its end, if it has at most 19 digits.
    #[inline(always)]
    pub(super) fn short_number(&self, skip: usize) -> Option<(u64, usize)> {
        if let Some(window) = self.text.get(self.pos + skip..).and_then(<[u8]>::first_chunk)
            && let Some((number, len)) = leading_number(*window)
        {
            return Some((number, skip + len));
        }
        self.number_by_digits(skip)
    }

    fn number_by_digits(&self, skip: usize) -> Option<(u64, usize)> {
        let (mut number, mut len) = (0u64, skip);
        while let digit @ 0..=9 = self.byte(len).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            len += 1;
        }
        (1..=19).contains(&(len - skip)).then_some((number, len))
    }

    #[inline(always)]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let Some((number, len)) = self.short_number(0).or_else(|| self.long_number()) else {
            return self.bad_number();
        };
        let Ok(number) = T::try_from(number) else { return self.bad_number() };
        self.advance(len);
        Ok(number)
    }

    #[cold]
    fn long_number(&self) -> Option<(u64, usize)> {
        let word = std::str::from_utf8(self.peek_word()).ok()?;
        let (digits, radix) = word.strip_prefix("u0x").map_or((word, 10), |digits| (digits, 16));
        Some((u64::from_str_radix(digits, radix).ok()?, word.len()))
    }

    #[cold]
    fn bad_number<T>(&self) -> Parsed<T> {
        match self.peek() {
            b'0'..=b'9' => fail(self.pos, "this number is too large"),
            _ => self.expected("a number"),
        }
    }

    /// A string literal with its quotes, without moving.
    pub(super) fn peek_string(&self) -> Parsed<&'a [u8]> {
        let rest = self.rest();
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        match memchr::memchr(b'"', &rest[1..]) {
            Some(len) => Ok(&rest[..len + 2]),
            None => fail(self.pos, "this string has no closing quote"),
        }
    }

    pub(super) fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let quoted = self.peek_string()?;
        self.advance(quoted.len());
        Ok(unescape(&quoted[1..quoted.len() - 1]))
    }

    /// The name or number after the sigil that the cursor is on.
    #[inline(always)]
    pub(super) fn id(&mut self) -> Parsed<Id<'a>> {
        self.pos += 1;
        match self.peek() {
            b'0'..=b'9' => self.number().map(Id::Number),
            _ => self.name().map(Id::Name),
        }
    }

    pub(super) fn expect_id(&mut self, sigil: u8, what: &str) -> Parsed<Id<'a>> {
        if self.peek() == sigil { self.id() } else { self.expected(what) }
    }

    /// A name, bare or in quotes.
    pub(super) fn name(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let (start, bare) = (self.pos, self.run(0, is_name_byte));
        if !bare.is_empty() {
            self.advance(bare.len());
            return Ok(bare.into());
        }
        if self.peek() != b'"' {
            return self.expected("a name");
        }
        let name = self.string()?;
        if name.contains(&0) { fail(start, "a name cannot hold a null byte") } else { Ok(name) }
    }

    /// The name after the `!` that the cursor is on.
    #[inline]
    pub(super) fn metadata_name(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let name = self.run(1, |byte| is_name_byte(byte) || byte == b'\\');
        if self.peek() != b'!' || name.first().is_none_or(u8::is_ascii_digit) {
            return self.expected("a metadata name, such as '!dbg'");
        }
        self.advance(1 + name.len());
        Ok(unescape(name))
    }

    /// Moves over any one token, and returns it.
    pub(super) fn token(&mut self) -> Parsed<&'a [u8]> {
        let token = match self.peek() {
            b'"' => self.peek_string()?,
            byte if is_name_byte(byte) => self.run(0, is_name_byte),
            _ if self.at_end() => return self.expected("more input"),
            _ => &self.rest()[..1],
        };
        self.advance(token.len());
        Ok(token)
    }
}

/// The number of one to seven digits that `window` starts with, and its length, without a loop.
#[inline(always)]
fn leading_number(window: [u8; 8]) -> Option<(u64, usize)> {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    let values = u64::from_le_bytes(window) ^ each(b'0');
    let not_digits = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
    let len = not_digits.trailing_zeros() as usize / 8;
    if !(1..8).contains(&len) {
        return None;
    }
    // Neighbours are joined into numbers of two digits, then four, then eight.
    let ones = values << (64 - 8 * len);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, len))
}

/// The length of the comment that `text` starts with.
pub(super) fn comment_len(text: &[u8]) -> Option<usize> {
    match text {
        [b';', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => Some(memchr::memmem::find(rest, b"*/")? + 4),
        _ => None,
    }
}

#[inline]
fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.iter().fold(false, |found, &byte| found | (byte == b'\\')) {
        return text.into();
    }
    let hex = |at: usize| char::from(*text.get(at)?).to_digit(16);
    let (mut bytes, mut at) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.get(at) {
        let (byte, len) = match byte {
            b'\\' if text.get(at + 1) == Some(&b'\\') => (byte, 2),
            b'\\' => match hex(at + 1).zip(hex(at + 2)) {
                Some((high, low)) => ((high << 4 | low) as u8, 3),
                None => (byte, 1),
            },
            _ => (byte, 1),
        };
        bytes.push(byte);
        at += len;
    }
    bytes.into()
}
