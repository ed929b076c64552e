//! Metadata nodes and attachments.

use lapidary_ir::{Attr, Dict, Md, MdKind, MdNode, MdOperand, Name, NamedAttr, SourceLocation};
use smallvec::SmallVec;

use super::cursor::{Parsed, fail};
use super::parser::Parser;
use crate::spelling::is_name_byte;

#[rustfmt::skip]
fn is_record_kind(kind: &[u8]) -> bool {
    matches!(
        kind,
        b"DIAssignID" | b"DIBasicType" | b"DICommonBlock" | b"DICompileUnit" | b"DICompositeType"
        | b"DIDerivedType" | b"DIEnumerator" | b"DIFile" | b"DIFixedPointType" | b"DIGenericSubrange"
        | b"DIGlobalVariable" | b"DIGlobalVariableExpression" | b"DIImportedEntity" | b"DILabel"
        | b"DILexicalBlock" | b"DILexicalBlockFile" | b"DILocalVariable" | b"DIMacro"
        | b"DIMacroFile" | b"DIModule" | b"DINamespace" | b"DIObjCProperty" | b"DIStringType"
        | b"DISubprogram" | b"DISubrange" | b"DISubrangeType" | b"DISubroutineType"
        | b"DITemplateTypeParameter" | b"DITemplateValueParameter" | b"GenericDINode"
    )
}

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
            _ if is_record_kind(kind) => {
                let mut fields = SmallVec::<[_; 16]>::new();
                self.list(*b"()", |parser| {
                    let key = parser.cx.name(parser.field_key()?);
                    if parser.peek() != b'{' || kind != b"GenericDINode" {
                        return parser.field().map(|value| fields.push((key, value)));
                    }
                    // A list of operands is held as a field that repeats.
                    parser.list(*b"{}", |parser| {
                        parser.metadata().map(|item| fields.push((key, item)))
                    })
                })?;
                Ok(MdKind::Record(self.cx.name(kind), fields[..].into()))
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

    fn field(&mut self) -> Parsed<MdOperand> {
        match self.peek() {
            b'"' => self.string_name().map(MdOperand::String),
            b'!' if self.byte(1) == b'"' => {
                self.pos += 1;
                let quoted = self.token()?;
                Ok(MdOperand::Word(self.cx.name([b"!", quoted].concat())))
            }
            b'!' => self.metadata(),
            b'0'..=b'9' | b'D' => self.plain_field(),
            _ if self.at_word("null") || self.at_type() => self.metadata(),
            _ => self.plain_field(),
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
