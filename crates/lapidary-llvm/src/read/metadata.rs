//! Metadata nodes and attachments.

use lapidary_ir::{Attr, Dict, Md, MdKind, MdNode, MdOperand, Name, NamedAttr, SourceLocation};
use smallvec::SmallVec;

use super::cursor::{Parsed, fail};
use super::parser::Parser;
use super::schema::{Field, Holds, fields_of};
use crate::spelling::is_name_byte;

impl Parser<'_, '_> {
    /// What follows `!N =`.
    pub(super) fn node_definition(&mut self) -> Parsed<MdNode> {
        let distinct = self.eat_word("distinct");
        Ok(MdNode { distinct, kind: self.node_content()? })
    }

    /// A node, by number or written in place.
    #[inline]
    pub(super) fn node(&mut self) -> Parsed<Md> {
        if self.peek() != b'!' || !self.byte(1).is_ascii_digit() {
            return self.nested(Self::node_content).map(|kind| self.cx.md(kind));
        }
        let (at, id) = (self.pos, self.id()?);
        Ok(self.scope.nodes.get(&id).unwrap_or_else(|| {
            self.findings.note_undefined(at, format!("use of undefined metadata '!{id}'"));
            self.cx.md(MdKind::Tuple(Box::default()))
        }))
    }

    fn node_content(&mut self) -> Parsed<MdKind> {
        let start = self.pos;
        if self.peek() != b'!' {
            return self.expected("a metadata node");
        }
        let kind = self.run(1, is_name_byte);
        self.advance(1 + kind.len());
        match kind {
            b"" => self.tuple(),
            b"DILocation" => self.location(start),
            b"DIExpression" => {
                let mut items = Vec::new();
                self.list(*b"()", |parser| parser.plain_field().map(|item| items.push(item)))?;
                Ok(MdKind::Expression(items.into()))
            }
            _ if let Some(schema) = fields_of(kind) => {
                Ok(MdKind::Record(self.cx.name(kind), self.fields(schema, start)?))
            }
            _ => fail(start, format!("'!{}' is no kind of metadata node", kind.escape_ascii())),
        }
    }

    fn tuple(&mut self) -> Parsed<MdKind> {
        let mut items = SmallVec::<[_; 16]>::new();
        self.list(*b"{}", |parser| parser.metadata().map(|item| items.push(item)))?;
        Ok(MdKind::Tuple(items[..].into()))
    }

    /// An operand of a tuple.
    pub(super) fn metadata(&mut self) -> Parsed<MdOperand> {
        if self.peek() != b'!' {
            let is_null = self.eat_word("null");
            return Ok(if is_null {
                MdOperand::Null
            } else {
                MdOperand::Const(self.typed_constant()?)
            });
        }
        let mut ahead = self.cursor;
        ahead.advance(1);
        if ahead.peek() != b'"' {
            return self.node().map(MdOperand::Node);
        }
        self.cursor = ahead;
        self.string_name().map(MdOperand::String)
    }

    /// The fields of the node that begins at `start`.
    fn fields(&mut self, schema: &[Field], start: usize) -> Parsed<Box<[(Name, MdOperand)]>> {
        let (mut fields, mut seen) = (SmallVec::<[_; 16]>::new(), 0u64);
        self.list(*b"()", |parser| {
            let (at, word) = (parser.pos, parser.field_key()?);
            let Some(index) = schema.iter().position(|field| field.name.as_bytes() == word) else {
                return fail(at, "this kind of node has no such field");
            };
            if seen >> index & 1 != 0 {
                return fail(at, "this field is given twice");
            }
            seen |= 1 << index;
            let key = parser.cx.name(word);
            if word != b"operands" {
                return parser.field(schema[index].holds).map(|value| fields.push((key, value)));
            }
            // A list of operands is held as a field that repeats.
            parser.list(*b"{}", |parser| parser.metadata().map(|item| fields.push((key, item))))
        })?;
        match (0..).zip(schema).find(|(index, field)| field.required && seen >> index & 1 == 0) {
            Some((_, missing)) => fail(start, format!("this node needs a '{}'", missing.name)),
            None => Ok(fields[..].into()),
        }
    }

    fn field(&mut self, holds: Holds) -> Parsed<MdOperand> {
        match (holds, self.peek()) {
            (Holds::String, _) => self.string_name().map(MdOperand::String),
            (Holds::Number, _) => self.number().map(MdOperand::Int),
            (Holds::Word, _) | (Holds::NumberOrMetadata, b'0'..=b'9' | b'-' | b'u' | b's') => {
                self.plain_field()
            }
            // Held as a word, since a string in a field is written without the `!`.
            (_, b'!') if self.byte(1) == b'"' => {
                self.pos += 1;
                let quoted = self.token()?;
                Ok(MdOperand::Word(self.cx.name([b"!", quoted].concat())))
            }
            _ => self.metadata(),
        }
    }

    /// A number, a word, or flags joined by `|`.
    fn plain_field(&mut self) -> Parsed<MdOperand> {
        let mut text = SmallVec::<[u8; 96]>::new();
        loop {
            let word = self.run(0, is_name_byte);
            if word.is_empty() {
                return self.expected("a field's value");
            }
            self.advance(word.len());
            text.extend_from_slice(word);
            if !self.eat(b'|') {
                break;
            }
            text.extend_from_slice(b" | ");
        }
        let number = text.iter().try_fold(0u64, |number, &digit| {
            number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
        });
        Ok(number.map_or_else(|| MdOperand::Word(self.cx.name(&text)), MdOperand::Int))
    }

    fn location(&mut self, start: usize) -> Parsed<MdKind> {
        let (mut line, mut column, mut scope, mut inlined_at) = (0, 0, None, None);
        let (mut implicit, mut atom_group, mut atom_rank) = (false, 0, 0);
        self.list(*b"()", |parser| {
            let at = parser.pos;
            match parser.field_key()? {
                b"line" => line = parser.number()?,
                b"column" => column = parser.number::<u16>()?.into(),
                b"scope" => scope = Some(parser.node()?),
                b"inlinedAt" if parser.eat_word("null") => {}
                b"inlinedAt" => inlined_at = Some(parser.node()?),
                b"isImplicitCode" => {
                    implicit =
                        parser.expect_any(&[("true", true), ("false", false)], "a boolean")?;
                }
                b"atomGroup" => atom_group = parser.number()?,
                b"atomRank" => atom_rank = parser.number()?,
                _ => return fail(at, "a location has no such field"),
            }
            Ok(())
        })?;
        let Some(scope) = scope else { return fail(start, "a location needs a 'scope'") };
        let location =
            SourceLocation { line, column, scope, inlined_at, implicit, atom_group, atom_rank };
        Ok(MdKind::Location(location))
    }

    /// `!kind !node`.
    #[inline]
    pub(super) fn attachment(&mut self) -> Parsed<(Name, Md)> {
        let (kind, len) = match self.rest() {
            [b'!', b'd', b'b', b'g', b' ', ..] => (Name::DBG, 4),
            [b'!', b't', b'b', b'a', b'a', b' ', ..] => (Name::TBAA, 5),
            _ => (self.cx.name(self.cursor.metadata_name()?), 0),
        };
        self.advance(len);
        Ok((kind, self.node()?))
    }

    /// The location and the other attachments that end an instruction.
    #[inline(always)]
    pub(super) fn instruction_attachments(&mut self) -> Parsed<(Option<Md>, Dict)> {
        if self.peek() == b',' { self.attachment_list() } else { Ok((None, Dict::EMPTY)) }
    }

    fn attachment_list(&mut self) -> Parsed<(Option<Md>, Dict)> {
        let (mut location, mut notes) = (None, SmallVec::new());
        while self.eat(b',') {
            match self.attachment()? {
                (Name::DBG, node) => location = Some(node),
                (kind, node) => notes.push(NamedAttr::new(kind, Attr::Metadata(node))),
            }
        }
        Ok((location, self.dict_of_last(&mut notes)))
    }
}

impl<'a> Parser<'a, '_> {
    #[inline]
    fn field_key(&mut self) -> Parsed<&'a [u8]> {
        let key = self.peek_word();
        if key.is_empty() || self.byte(key.len()) != b':' {
            return self.expected("a field, such as 'line:'");
        }
        self.advance(key.len() + 1);
        Ok(key)
    }
}
