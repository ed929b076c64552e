//! Attributes, locations and aliases.

use lapidary_ir::dialects::{Alias, DYNAMIC, Location, MlirAttr, Strides};
use lapidary_ir::{Attr, Context, Dict, Md, Name, NamedAttr, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::tokens::{fault, shown};
use super::{Parser, Result};
use crate::syntax::{SQUARE, is_suffix_byte};

pub(super) type Entries = SmallVec<[NamedAttr; 4]>;

/// What each alias stands for, and how deeply that is nested.
#[derive(Clone, Default)]
pub(super) struct Aliases<'a>(FxHashMap<&'a [u8], (Attr, usize)>);

impl Aliases<'_> {
    pub(super) fn location(&self, cx: &Context, name: &[u8]) -> Option<Md> {
        match cx.as_mlir_attr(self.0.get(name)?.0)? {
            MlirAttr::Location(location) => Some(*location),
            _ => None,
        }
    }

    pub(super) fn is_location(&self, cx: &Context, name: &[u8]) -> bool {
        self.location(cx, name).is_some()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn attr(&mut self) -> Result<Attr> {
        self.nested(Self::attr_here)
    }

    fn attr_here(&mut self) -> Result<Attr> {
        let (cx, start) = (self.cx, self.pos);
        let attr = match (self.peek(), self.peek_word()) {
            (b'-' | b'0'..=b'9', _) => return self.number_attr(),
            (b'[', _) => {
                let items: SmallVec<[Attr; 8]> = self.collect(SQUARE, Self::attr)?;
                return Ok(Attr::List(cx.attr_list(&items)));
            }
            (b'{', _) => return self.dict().map(Attr::Dict),
            (b'"', _) => {
                let text = self.string()?;
                if self.peek() != b':' {
                    return Ok(Attr::String(cx.name(text)));
                }
                self.opaque_attr(start)?
            }
            (b'@', _) => {
                let mut path = vec![self.symbol_name()?];
                while self.eat_text("::") {
                    path.push(self.symbol_name()?);
                }
                self.mentions.symbols.extend(&path);
                MlirAttr::SymbolRef(path.into())
            }
            (b'#', _) => {
                let name = self.suffix(b'#', "an attribute")?;
                if self.byte(self.token_end) == b'<' {
                    self.skip_angles(false)?;
                } else if !name.contains(&b'.') {
                    let name = &self.source[start..self.token_end];
                    self.mentions.locations |= self.depth > 1 && self.aliases.is_location(cx, name);
                    return self.aliased(start);
                }
                self.opaque_attr(start)?
            }
            (_, b"dense" | b"dense_resource" | b"sparse") => return self.dense(None),
            (_, word @ (b"true" | b"false" | b"unit")) => {
                self.go_to(start + word.len());
                let bit = Attr::Const(Value::from(word == b"true"));
                return Ok(if word == b"unit" { Attr::Unit } else { bit });
            }
            (_, b"affine_map") => MlirAttr::Map(self.angled(Self::bare_map)?),
            (_, b"affine_set") => MlirAttr::Set(self.angled(Self::bare_set)?),
            (_, b"strided") => MlirAttr::Strided(self.angled(Self::strides)?),
            (_, b"array") => self.dense_array()?,
            (_, b"distinct") => {
                self.expect_text("distinct")?;
                self.collect::<_, Vec<_>>(SQUARE, Self::integer)?;
                self.list(*b"<>", |parser| parser.attr().map(drop))?;
                MlirAttr::Opaque(self.text_since(start), None)
            }
            (_, b"loc") => {
                self.mentions.locations |= self.depth > 1;
                self.expect_text("loc")?;
                self.expect(b'(')?;
                let location = self.location()?;
                self.expect(b')')?;
                MlirAttr::Location(location)
            }
            (b'(' | b'!', _) | (_, [_, ..]) => return self.ty().map(Attr::Type),
            _ => return self.expected("an attribute"),
        };
        Ok(cx.mlir_attr(attr))
    }

    /// A keyword, then `inner` in angle brackets.
    fn angled<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.word("a keyword")?;
        self.expect(b'<')?;
        let value = inner(self)?;
        self.expect(b'>').map(|()| value)
    }

    fn opaque_attr(&mut self, start: usize) -> Result<MlirAttr> {
        let text = self.text_since(start);
        Ok(MlirAttr::Opaque(text, if self.eat(b':') { Some(self.ty()?) } else { None }))
    }

    fn strides(&mut self) -> Result<Strides> {
        let number =
            |parser: &mut Self| if parser.eat(b'?') { Ok(DYNAMIC) } else { parser.integer() };
        let (strides, mut offset) = (self.collect(SQUARE, number)?, 0);
        if self.eat(b',') {
            self.expect_text("offset")?;
            self.expect(b':')?;
            offset = number(self)?;
        }
        Ok(Strides { offset, strides })
    }

    fn dense_array(&mut self) -> Result<MlirAttr> {
        let (start, mut numbers) = (self.pos, Vec::new());
        let ty = self.angled(|parser| {
            let ty = parser.ty()?;
            if !parser.eat(b':') {
                return Ok(ty);
            }
            parser.separated(|parser| {
                if parser.cx.int_width(ty) == Some(1)
                    && (parser.eat_text("true") || parser.eat_text("false"))
                {
                    return Ok(());
                }
                let literal = parser.literal()?;
                if matches!(ty, Type::I32 | Type::I64) {
                    numbers.extend(parser.cx.as_number(Attr::Const(parser.number(literal, ty)?)));
                }
                Ok(())
            })?;
            Ok(ty)
        })?;
        Ok(match ty {
            Type::I32 | Type::I64 => MlirAttr::Ints(ty, numbers.into()),
            _ => MlirAttr::Opaque(self.text_since(start), None),
        })
    }

    pub(super) fn dict(&mut self) -> Result<Dict> {
        let mut entries = Entries::new();
        self.entries(&mut entries)?;
        Ok(self.cx.dict(&entries))
    }

    /// Appends the entries of a dictionary.
    pub(super) fn entries(&mut self, entries: &mut Entries) -> Result<()> {
        const SEARCHED: usize = 16;
        let mut later_keys = FxHashSet::default();
        self.list(*b"{}", |parser| {
            let (at, key) = (parser.pos, parser.key("the name of an attribute")?);
            if key == Name::EMPTY {
                return fault(at, "the name of an attribute cannot be empty");
            }
            if entries.iter().take(SEARCHED).any(|entry| entry.key == key)
                || (entries.len() >= SEARCHED && !later_keys.insert(key))
            {
                return fault(at, format!("'{}' is given twice", parser.cx.text(key)));
            }
            // One level deeper tells a value in a dictionary from the definition of an alias.
            let value = if parser.eat(b'=') { parser.value_of_entry()? } else { Attr::Unit };
            entries.push(NamedAttr::new(key, value));
            Ok(())
        })
    }

    fn value_of_entry(&mut self) -> Result<Attr> {
        if self.depth == 0 { self.nested(Self::attr) } else { self.attr() }
    }

    /// What the alias that was just read, from `start`, stands for.
    pub(super) fn aliased(&mut self, start: usize) -> Result<Attr> {
        let name = &self.source[start..self.token_end];
        let Some(&(value, depth)) = self.aliases.0.get(name) else {
            return fault(start, format!("the alias '{}' is not defined", shown(name)));
        };
        self.reach(depth.saturating_sub(1), start).map(|()| value)
    }

    pub(super) fn alias_definition(&mut self) -> Result<Alias> {
        let (start, sigil) = (self.pos, self.peek());
        self.suffix(sigil, "the name of an alias")?;
        let name = &self.source[start..self.token_end];
        if name.contains(&b'.') {
            return fault(
                start,
                "a name with a '.' belongs to a dialect, so it cannot be an alias",
            );
        }
        self.expect(b'=')?;
        self.deepest = 0;
        let value = if sigil == b'!' { Attr::Type(self.ty()?) } else { self.attr()? };
        if std::sync::Arc::make_mut(&mut self.aliases)
            .0
            .insert(name, (value, self.deepest))
            .is_some()
        {
            return fault(start, format!("the alias '{}' is defined twice", shown(name)));
        }
        let only_for_locations = self.aliases.is_location(self.cx, name);
        Ok(Alias { name: self.cx.name(name), value, only_for_locations })
    }

    /// The location that may follow an op or an argument that starts at `origin`.
    #[inline]
    pub(super) fn trailing_location(&mut self, origin: usize) -> Result<Option<Md>> {
        if !self.eat_text("loc") {
            return Ok(self.lines.map(|lines| lines.locate(self.cx, origin)));
        }
        self.expect(b'(')?;
        let start = self.pos;
        let name =
            self.source.get(start..self.run_end(start + 1, is_suffix_byte)).unwrap_or_default();
        let may_come_later =
            (self.outline.is_some() || self.skips_locations) && name.starts_with(b"#");
        let location = if may_come_later && !self.aliases.0.contains_key(name) {
            let location = self.cx.reserve_md();
            self.outline
                .iter_mut()
                .for_each(|outline| outline.later_locations.push((name, start, location)));
            self.go_to(start + name.len());
            location
        } else {
            self.location()?
        };
        self.expect(b')').map(|()| Some(location))
    }

    fn location(&mut self) -> Result<Md> {
        self.nested(Self::location_here)
    }

    fn location_here(&mut self) -> Result<Md> {
        let start = self.pos;
        let location = if self.peek() == b'#' {
            self.suffix(b'#', "a location")?;
            return match self.aliased(start).map(|attr| self.cx.as_mlir_attr(attr))? {
                Some(&MlirAttr::Location(location)) => Ok(location),
                _ => fault(start, "this alias does not stand for a location"),
            };
        } else if self.peek() == b'"' {
            let name = self.key("a name")?;
            if self.eat(b':') {
                Location::File(name, self.file_position()?)
            } else if self.eat(b'(') {
                let inner = self.location()?;
                self.expect(b')')?;
                Location::Named(name, Some(inner))
            } else {
                Location::Named(name, None)
            }
        } else if self.eat_text("callsite") {
            self.expect(b'(')?;
            let callee = self.location()?;
            self.expect_text("at")?;
            let caller = self.location()?;
            self.expect(b')')?;
            Location::CallSite(callee, caller)
        } else if self.eat_text("fused") {
            let mut note = None;
            if self.eat(b'<') {
                note = Some(self.attr()?);
                self.expect(b'>')?;
            }
            Location::Fused(note, self.collect(SQUARE, Self::location)?)
        } else if self.eat_text("unknown") {
            Location::Unknown
        } else {
            return self.expected("a location");
        };
        Ok(self.cx.location(location))
    }

    fn file_position(&mut self) -> Result<SmallVec<[u32; 4]>> {
        let mut numbers = SmallVec::new();
        let mut number = |parser: &mut Self| match (parser.pos, parser.integer()?.try_into()) {
            (_, Ok(number)) => {
                numbers.push(number);
                Ok(())
            }
            (at, _) => fault(at, "expected a line or a column"),
        };
        number(self)?;
        if self.eat(b':') {
            number(self)?;
            if self.eat_text("to") {
                if self.peek() != b':' {
                    number(self)?;
                }
                self.expect(b':')?;
                number(self)?;
            }
        }
        Ok(numbers)
    }
}
