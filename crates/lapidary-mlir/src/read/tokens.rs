//! The smallest parts of the text. After each, the parser stands at the start of the next.

use std::borrow::Cow;

use lapidary_ir::{Diagnostic, MAX_NESTING, Name};

use super::{Parser, Result};
use crate::syntax::{Brackets, is_suffix_byte, is_word_byte, starts_word};

#[cold]
pub(super) fn fault<T>(at: usize, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::new(Some(at as u32), message)))
}

pub(super) fn shown(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&text[..text.len().min(80)])
}

impl<'a> Parser<'a> {
    /// The byte at `at`, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    pub(super) fn at_end(&self) -> bool {
        self.pos >= self.source.len()
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source[from..]).map_or(self.source.len(), |n| from + n)
    }

    /// Ends a token at `end`, and skips the space and comments after it.
    #[inline]
    pub(super) fn go_to(&mut self, end: usize) {
        self.token_end = end;
        let mut pos = end;
        loop {
            match self.byte(pos) {
                b' ' | b'\n' | b'\t' | b'\r' => pos += 1,
                0 if pos < self.source.len() => pos += 1,
                b'/' if self.byte(pos + 1) == b'/' => pos = self.line_end(pos),
                _ => break,
            }
        }
        self.pos = pos;
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        if self.at_end() {
            return fault(self.token_end, format!("expected {what}, but the input ends here"));
        }
        fault(self.pos, format!("expected {what}"))
    }

    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.go_to(self.pos + 1);
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("'{}'", char::from(mark))) }
    }

    /// Takes a keyword, or a mark of several bytes.
    #[inline]
    pub(super) fn eat_text(&mut self, text: &str) -> bool {
        let (text, end) = (text.as_bytes(), self.pos + text.len());
        let found = self.peek() == text[0]
            && self.source[self.pos..].starts_with(text)
            && !(is_word_byte(text[0]) && is_word_byte(self.byte(end)));
        if found {
            self.go_to(end);
        }
        found
    }

    #[inline]
    pub(super) fn expect_text(&mut self, text: &str) -> Result<()> {
        if self.eat_text(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    #[inline]
    pub(super) fn run_end(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.get(from..).unwrap_or_default();
        from + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
    }

    /// The keyword or bare name that comes next; empty if there is none.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        if !starts_word(self.peek()) {
            return &[];
        }
        &self.source[self.pos..self.run_end(self.pos, is_word_byte)]
    }

    #[inline]
    pub(super) fn word(&mut self, what: &str) -> Result<&'a [u8]> {
        let word = self.peek_word();
        if word.is_empty() {
            return self.expected(what);
        }
        self.go_to(self.pos + word.len());
        Ok(word)
    }

    /// The position among `choices` of the next word, which may be in quotes.
    pub(super) fn choice(&mut self, what: &str, choices: &[&str]) -> Result<usize> {
        let at = self.pos;
        let word = if self.peek() == b'"' { self.string()? } else { self.word(what)?.into() };
        match choices.iter().position(|choice| *choice.as_bytes() == *word) {
            Some(position) => Ok(position),
            None => fault(at, format!("expected {what}: one of {}", choices.join(", "))),
        }
    }

    /// The name after `sigil`.
    #[inline]
    pub(super) fn suffix(&mut self, sigil: u8, what: &str) -> Result<&'a [u8]> {
        let start = self.pos + 1;
        let end = match self.byte(start) {
            b'0'..=b'9' => self.run_end(start, |byte| byte.is_ascii_digit()),
            _ => self.run_end(start, is_suffix_byte),
        };
        if self.peek() != sigil || end == start {
            return self.expected(what);
        }
        self.go_to(end);
        Ok(&self.source[start..end])
    }

    /// Where the string that opens at `open` ends.
    pub(super) fn string_end(&self, open: usize) -> Result<usize> {
        let mut pos = open + 1;
        while let Some(rest) = self.source.get(pos..)
            && let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', rest)
        {
            match rest[found] {
                b'"' => return Ok(pos + found + 1),
                b'\\' => pos += found + 2,
                _ => break,
            }
        }
        fault(open, "this string has no closing quote on its line")
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let (start, end) = (self.pos + 1, self.string_end(self.pos)?);
        self.go_to(end);
        let mut rest = &self.source[start..end - 1];
        if !rest.contains(&b'\\') {
            return Ok(rest.into());
        }
        let mut text = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.first() {
            let (byte, len) = match *rest {
                [b'\\', b'n', ..] => (Some(b'\n'), 2),
                [b'\\', b't', ..] => (Some(b'\t'), 2),
                [b'\\', plain @ (b'"' | b'\\'), ..] => (Some(plain), 2),
                [b'\\', ..] => (rest.get(1..3).and_then(hex_byte), 3),
                _ => (Some(first), 1),
            };
            let Some(byte) = byte else {
                return fault(end - 1 - rest.len(), "unknown escape in a string");
            };
            text.push(byte);
            rest = &rest[len..];
        }
        Ok(text.into())
    }

    /// A bare name or a string.
    pub(super) fn key(&mut self, what: &str) -> Result<Name> {
        if self.peek() == b'"' {
            let text = self.string()?;
            return Ok(self.cx.name(text));
        }
        self.word(what).map(|word| self.cx.name(word))
    }

    pub(super) fn symbol_name(&mut self) -> Result<Name> {
        let next = self.byte(self.pos + 1);
        if self.peek() != b'@' || !(starts_word(next) || next == b'"') {
            return self.expected("a symbol, such as '@name'");
        }
        self.pos += 1;
        self.key("a symbol")
    }

    /// The text from `start` to the end of the last token.
    pub(super) fn text_since(&self, start: usize) -> Name {
        let text = &self.source[start..self.token_end];
        if !text.contains(&b'\r') {
            return self.cx.name(text);
        }
        self.cx.name(text.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>())
    }

    /// Items between commas. There is at least one.
    #[inline]
    pub(super) fn separated(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of items between commas, in brackets.
    #[inline]
    pub(super) fn list(
        &mut self,
        [open, close]: Brackets,
        item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if self.peek() != close {
            self.separated(item)?;
        }
        if self.eat(close) {
            Ok(())
        } else {
            self.expected(&format!("',' or '{}'", char::from(close)))
        }
    }

    /// The same, collected.
    pub(super) fn collect<T, C: Default + Extend<T>>(
        &mut self,
        brackets: Brackets,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<C> {
        let mut items = C::default();
        self.list(brackets, |parser| item(parser).map(|item| items.extend([item])))?;
        Ok(items)
    }

    /// Notes that something reaches `levels` below the present depth.
    #[inline]
    pub(super) fn reach(&mut self, levels: usize, at: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING {
            return fault(at, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        Ok(())
    }

    /// Runs `inner` one level deeper.
    #[inline]
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(1, self.pos)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Skips from an opening brace past the one that closes it.
    pub(super) fn skip_braces(&mut self) -> Result<()> {
        let (open, mut pos, mut depth) = (self.pos, self.pos, 0usize);
        // How far the search for strings and comments, which may hide a brace, has come.
        let mut hiding = open;
        while let Some(found) = memchr::memchr2(b'{', b'}', &self.source[pos..]) {
            let brace = pos + found;
            while let Some(found) =
                memchr::memchr2(b'"', b'/', &self.source[hiding.min(brace)..brace])
            {
                let start = hiding + found;
                hiding = match self.source[start] {
                    b'"' => self.string_end(start)?,
                    _ if self.byte(start + 1) == b'/' => self.line_end(start),
                    _ => start + 1,
                };
            }
            if hiding > brace {
                pos = hiding;
                continue;
            }
            (pos, hiding) = (brace + 1, brace + 1);
            depth = if self.source[brace] == b'{' { depth + 1 } else { depth - 1 };
            if depth == 0 {
                self.go_to(pos);
                return Ok(());
            }
        }
        fault(open, "this '{' is never closed")
    }

    /// Skips from `<` past the `>` that closes it, and notes what is mentioned in between.
    pub(super) fn skip_angles(&mut self, has_comments: bool) -> Result<()> {
        if self.peek() != b'<' {
            return self.expected("'<'");
        }
        let (open, mut pos) = (self.pos, self.pos);
        let mut closers = smallvec::SmallVec::<[u8; 32]>::new();
        while let Some(&byte) = self.source.get(pos) {
            match byte {
                b'<' | b'[' | b'{' => closers.push(byte + 2),
                b'(' => closers.push(b')'),
                b'>' | b']' | b'}' | b')' if closers.last() == Some(&byte) => drop(closers.pop()),
                b'>' if self.byte(pos + 1) == b'=' => {}
                b'>' | b']' | b'}' | b')' => {
                    return fault(pos, format!("unbalanced '{}'", char::from(byte)));
                }
                b'-' if self.byte(pos + 1) == b'>' => pos += 1,
                b'/' if has_comments && self.byte(pos + 1) == b'/' => pos = self.line_end(pos) - 1,
                b'"' => pos = self.string_end(pos)? - 1,
                b'#' => {
                    let name = &self.source[pos..self.run_end(pos + 1, is_suffix_byte)];
                    self.mentions.locations |= self.aliases.is_location(self.cx, name);
                }
                b'@' => {
                    self.pos = pos;
                    let name = self.symbol_name();
                    self.mentions.symbols.extend(name.ok());
                }
                _ => {}
            }
            pos += 1;
            if closers.is_empty() {
                self.go_to(pos);
                return Ok(());
            }
        }
        fault(open, "this '<' is never closed")
    }
}

pub(super) fn hex_bytes(digits: &[u8]) -> Option<Vec<u8>> {
    digits.chunks(2).map(hex_byte).collect()
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |index: usize| char::from(*digits.get(index)?).to_digit(16);
    Some((digit(0)? << 4 | digit(1)?) as u8)
}
