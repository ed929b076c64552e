//! Cuts the input into top-level items without parsing them, so that they can be parsed in any order.
//!
//! An item starts at a keyword such as `define`, or at `NAME =`, outside all brackets. Bracketed
//! text, which is nearly everything, is crossed with `memchr`.

use memchr::{memchr, memchr2, memchr3};

use super::cursor::{Cursor, comment_len};
use crate::spelling::is_name_byte;

/// A stretch of the input.
#[derive(Clone, Copy)]
pub(super) struct Item {
    start: u32,
    end: u32,
}

impl Item {
    pub(super) fn cursor(self, source: &[u8]) -> Cursor<'_> {
        Cursor { text: &source[..self.end as usize], pos: self.start as usize }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// `target triple` and `target datalayout`.
    Target,
    Type,
    AttributeGroup,
    Comdat,
    /// A function, variable, alias or ifunc.
    Global,
    /// A numbered metadata node.
    Node,
    /// Anything else, valid or not.
    Other,
}

/// The items of each kind, in the order of the input.
#[derive(Default)]
pub(super) struct Items([Vec<Item>; Kind::Other as usize + 1]);

impl Items {
    pub(super) fn of(&self, kind: Kind) -> &[Item] {
        &self.0[kind as usize]
    }
}

pub(super) fn split(source: &[u8]) -> Items {
    let cursor = Cursor::at_start(source);
    let (mut kind, mut start) = (Kind::Other, cursor.pos);
    let mut splitter = Splitter { cursor, next_comment: 0 };
    let mut items = Items::default();
    loop {
        let (end, at_end) = (splitter.cursor.pos.min(source.len()), splitter.cursor.at_end());
        let Some(next) = (if at_end { Some(Kind::Other) } else { splitter.step() }) else {
            continue;
        };
        if end > start {
            items.0[kind as usize].push(Item { start: start as u32, end: end as u32 });
        }
        if at_end {
            return items;
        }
        (kind, start) = (next, end);
    }
}

struct Splitter<'a> {
    cursor: Cursor<'a>,
    /// No comment starts between the cursor and here.
    next_comment: usize,
}

impl Splitter<'_> {
    /// Moves over a token or a bracketed group. Returns the kind of item that it starts, if any.
    fn step(&mut self) -> Option<Kind> {
        let cursor = &mut self.cursor;
        match cursor.peek() {
            b'(' => self.skip_group(b'(', b')'),
            b'{' => self.skip_group(b'{', b'}'),
            b'[' => self.skip_group(b'[', b']'),
            b'"' => self.skip_string(),
            b'/' => cursor.pos = cursor.text.len(),
            sigil @ (b'!' | b'@' | b'%' | b'$' | b'^') => {
                let first = cursor.byte(1);
                if first == b'"' {
                    cursor.pos += 1;
                    self.skip_string();
                } else {
                    cursor.advance(1 + cursor.run(1, |b| is_name_byte(b) || b == b'\\').len());
                }
                return self.cursor.eat(b'=').then_some(match sigil {
                    b'!' if first.is_ascii_digit() => Kind::Node,
                    b'@' => Kind::Global,
                    b'%' => Kind::Type,
                    b'$' => Kind::Comdat,
                    _ => Kind::Other,
                });
            }
            _ => {
                return match cursor.token().ok()? {
                    b"define" | b"declare" => Some(Kind::Global),
                    b"attributes" => Some(Kind::AttributeGroup),
                    b"target" if cursor.peek() != b'(' => Some(Kind::Target),
                    b"module" if cursor.peek() != b':' => Some(Kind::Other),
                    b"source_filename" | b"uselistorder" | b"uselistorder_bb" => Some(Kind::Other),
                    _ => None,
                };
            }
        }
        None
    }

    fn skip_string(&mut self) {
        let len = self.cursor.peek_string().unwrap_or(self.cursor.rest()).len();
        self.cursor.advance(len);
    }

    /// Moves past the bracket that closes the one at the cursor, or else to the end.
    fn skip_group(&mut self, open: u8, close: u8) {
        let text = self.cursor.text;
        let (mut pos, mut depth) = (self.cursor.pos + 1, 1usize);
        while depth > 0 && pos < text.len() {
            if self.next_comment < pos {
                let found = memchr2(b';', b'/', &text[pos..]);
                self.next_comment = found.map_or(text.len(), |len| pos + len);
            }
            let found = memchr3(open, close, b'"', &text[pos..self.next_comment]);
            pos = found.map_or(self.next_comment, |len| pos + len);
            let rest = &text[pos..];
            pos += match rest.first() {
                Some(b'"') => memchr(b'"', &rest[1..]).map_or(rest.len(), |len| len + 2),
                Some(&bracket) if found.is_some() => {
                    depth = if bracket == open { depth + 1 } else { depth - 1 };
                    1
                }
                _ if rest.starts_with(b"/*") => comment_len(rest).unwrap_or(rest.len()),
                _ => comment_len(rest).unwrap_or(1),
            };
        }
        self.cursor.pos = pos.min(text.len());
        self.cursor.advance(0);
    }
}
