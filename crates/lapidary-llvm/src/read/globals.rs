//! Functions, variables, aliases and ifuncs.
//!
//! Each is read in two steps: its head, which gives its symbol and the type of its address, and
//! then its tail, which may refer to any other.

use lapidary_ir::{
    Attr, Dict, Function, Global, GlobalKind, Linkage, Name, NamedAttr, SignatureAttrs, Type,
    Value, Variable,
};

use super::attributes::Place;
use super::cursor::{Cursor, Id, Parsed, fail};
use super::instructions::opcode_named;
use super::parser::Parser;
use crate::spelling::{DLL_STORAGE, LINKAGES, UNNAMED_ADDRS, VISIBILITIES};

/// The start of a global.
pub(super) struct Head<'a> {
    pub(super) id: Id<'a>,
    pub(super) global: Global,
    /// Whether an initializer or a body follows.
    pub(super) defined: bool,
    /// The name and offset of each parameter of a definition.
    pub(super) params: Vec<(Option<Id<'a>>, usize)>,
    pub(super) tail: Cursor<'a>,
}

/// The attributes of parameters, without those past the last that has any.
pub(super) fn trimmed(params: &[Dict]) -> Box<[Dict]> {
    params[..params.iter().rposition(|&attrs| attrs != Dict::EMPTY).map_or(0, |last| last + 1)]
        .into()
}

impl<'a> Parser<'a, '_> {
    pub(super) fn global_head(&mut self) -> Parsed<Head<'a>> {
        let mut global = Global::new(GlobalKind::Variable(Variable::default()), Type::VOID);
        global.origin = Some(self.pos as u32);
        if self.peek() != b'@' {
            return self.function_head(global);
        }
        let id = self.id()?;
        self.expect(b'=')?;
        let defined =
            !matches!(self.linkage(&mut global), Some(Linkage::External | Linkage::ExternWeak));
        if self.eat_word("thread_local") {
            global.thread_local = Some(self.thread_local_model()?);
        }
        global.unnamed_addr = self.eat_any(UNNAMED_ADDRS).unwrap_or_default();
        let indirect: [(_, fn(_) -> _); 2] =
            [("alias", GlobalKind::Alias), ("ifunc", GlobalKind::IFunc)];
        if let Some(kind) = self.eat_any(&indirect) {
            global.ty = self.any_type()?;
            self.expect(b',')?;
            // No global is known yet, so only the target's type is right.
            let (tail, known) = (self.cursor, std::mem::take(self.findings));
            let target = self.target();
            *self.findings = known;
            let target = target?;
            let Some(space) = self.cx.address_space(self.type_of(target)) else {
                return fail(tail.pos, "expected a pointer");
            };
            (global.kind, global.address_space) = (kind(target), space);
            return Ok(Head { id, global, defined, params: Vec::new(), tail });
        }
        global.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant =
            self.expect_any(&[("global", false), ("constant", true)], "'global' or 'constant'")?;
        global.kind = GlobalKind::Variable(Variable {
            constant,
            externally_initialized,
            ..Variable::default()
        });
        global.ty = self.ty()?;
        Ok(Head { id, global, defined, params: Vec::new(), tail: self.cursor })
    }

    /// What an alias or an ifunc stands for.
    fn target(&mut self) -> Parsed<Value> {
        match opcode_named(self.peek_word()) {
            Some(opcode) => self.constant_expression(opcode),
            None => self.typed_constant(),
        }
    }

    fn thread_local_model(&mut self) -> Parsed<Name> {
        if self.peek() != b'(' {
            return Ok(Name::EMPTY);
        }
        self.parenthesized(|parser| match parser.eat_listed("localdynamic initialexec localexec") {
            Some(model) => Ok(parser.cx.name(model)),
            None => parser.expected("'localdynamic', 'initialexec' or 'localexec'"),
        })
    }

    /// Reads linkage, preemption, visibility and DLL storage. Returns the linkage if it is stated.
    fn linkage(&mut self, global: &mut Global) -> Option<Linkage> {
        let linkage = self.eat_any(LINKAGES);
        global.linkage = linkage.unwrap_or_default();
        global.dso_local =
            self.eat_any(&[("dso_local", true), ("dso_preemptable", false)]) == Some(true);
        if !self.eat_word("default") {
            global.visibility = self.eat_any(VISIBILITIES).unwrap_or_default();
        }
        if let Some(storage) = DLL_STORAGE.into_iter().find(|word| self.eat_word(word)) {
            self.add_detail(global, storage, Attr::Unit);
        }
        linkage
    }

    fn add_detail(&self, global: &mut Global, key: &str, value: Attr) {
        global.details =
            self.cx.with_entry(global.details, NamedAttr::new(self.cx.name(key), value));
    }

    fn global_attachments(&mut self, notes: &mut Vec<NamedAttr>) -> Parsed<()> {
        while self.peek() == b'!' {
            let (kind, node) = self.attachment()?;
            notes.push(NamedAttr::new(kind, Attr::Metadata(node)));
        }
        Ok(())
    }

    fn function_head(&mut self, mut global: Global) -> Parsed<Head<'a>> {
        let defined = self.word() == b"define";
        if !defined {
            let mut notes = Vec::new();
            self.global_attachments(&mut notes)?;
            global.notes = self.cx.dict(&notes);
        }
        self.linkage(&mut global);
        let convention = self.convention()?;
        let result_attrs = self.attributes(Place::Value)?;
        let (at, result) = (self.pos, self.any_type()?);
        self.returnable(result, at)?;
        let id = self.expect_id(b'@', "the function's name")?;
        let (mut types, mut attrs, mut params) = (Vec::new(), Vec::new(), Vec::new());
        let mut variadic = false;
        self.list(*b"()", |parser| {
            if variadic {
                return parser.expected("')' after '...'");
            }
            variadic = parser.eat_ellipsis();
            if !variadic {
                types.push(parser.ty()?);
                attrs.push(parser.attributes(Place::Value)?);
                let at = parser.pos;
                let name = if parser.peek() == b'%' { Some(parser.id()?) } else { None };
                params.extend(defined.then_some((name, at)));
            }
            Ok(())
        })?;
        global.ty = self.signature(&types, result, variadic);
        global.unnamed_addr = self.eat_any(UNNAMED_ADDRS).unwrap_or_default();
        global.address_space = self.address_space()?.unwrap_or(self.cx.data_layout().program_space);
        let mut function = self.attributes(Place::Function)?;
        global.align = self.cx.int_attr(function, Name::ALIGN);
        if global.align.is_some() {
            function =
                self.cx.retain_attrs(function, |attr| attr.quoted || attr.key != Name::ALIGN);
        }
        let attrs = SignatureAttrs { function, result: result_attrs, params: trimmed(&attrs) };
        global.kind = GlobalKind::Function(Function { convention, attrs, ..Function::default() });
        Ok(Head { id, global, defined, params, tail: self.cursor })
    }

    /// Reads the rest of a global, up to any body.
    pub(super) fn global_tail(&mut self, head: &Head<'a>) -> Parsed<Global> {
        let mut global = head.global.clone();
        let mut notes = self.cx.entries(global.notes).to_vec();
        match &mut global.kind {
            GlobalKind::Variable(variable) if head.defined => {
                variable.initializer = Some(self.constant(global.ty)?);
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = self.target()?,
            _ => {}
        }
        if global.as_function().is_some() {
            while self.placement(&head.id, &mut global)? {}
        } else {
            while self.eat(b',') {
                if self.peek() == b'!' {
                    self.global_attachments(&mut notes)?;
                } else if !self.placement(&head.id, &mut global)? {
                    return self.expected("a property of a global, such as 'align'");
                }
            }
        }
        match &mut global.kind {
            GlobalKind::Variable(variable) => variable.attrs = self.attributes(Place::Function)?,
            GlobalKind::Function(function) => {
                function.gc = self.eat_word("gc").then(|| self.string_name()).transpose()?;
                for (word, slot) in [
                    ("prefix", &mut function.prefix),
                    ("prologue", &mut function.prologue),
                    ("personality", &mut function.personality),
                ] {
                    *slot = self.eat_word(word).then(|| self.typed_constant()).transpose()?;
                }
                if head.defined {
                    self.global_attachments(&mut notes)?;
                }
            }
            _ => {}
        }
        global.notes = self.cx.dict(&notes);
        Ok(global)
    }

    /// Reads one property that says where a global goes. Returns whether there was one.
    fn placement(&mut self, id: &Id<'_>, global: &mut Global) -> Parsed<bool> {
        const SANITIZERS: &str =
            "no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit";
        if !self.peek().is_ascii_lowercase() {
            return Ok(false);
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.at_word("comdat") {
            global.comdat = Some(self.comdat(id)?);
        } else if self.eat_word("section") {
            global.section = Some(self.string_name()?);
        } else if let Some(key) = self.eat_listed("partition code_model") {
            let value = Attr::String(self.string_name()?);
            self.add_detail(global, key, value);
        } else if let Some(key) = self.eat_listed(SANITIZERS) {
            self.add_detail(global, key, Attr::Unit);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat(&mut self, own: &Id<'_>) -> Parsed<Name> {
        let at = self.pos;
        self.expect_word("comdat")?;
        let name = match own {
            _ if self.peek() == b'(' => self.parenthesized(Self::comdat_name)?,
            Id::Name(name) => self.cx.name(name),
            Id::Number(_) => return fail(at, "a global without a name must name its comdat"),
        };
        if !self.scope.comdats.contains(&name) {
            let message = format!("use of undefined comdat '${}'", self.cx.text(name));
            self.findings.note_undefined(at, message);
        }
        Ok(name)
    }

    pub(super) fn comdat_name(&mut self) -> Parsed<Name> {
        self.expect(b'$')?;
        Ok(self.cx.name(self.cursor.name()?))
    }
}
