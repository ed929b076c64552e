//! Ops: their results, and the generic syntax.

use lapidary_ir::{
    Attr, Block, Diagnostic, Flags, Md, Name, NamedAttr, NewOp, Op, Opcode, Point, Region, Type,
    Value,
};
use smallvec::SmallVec;

use super::attrs::Entries;
use super::outline::DeferredBody;
use super::regions::Binding;
use super::tokens::{fault, shown};
use super::types::Types;
use super::{Parser, Result};
use crate::syntax::{Brackets, ROUND, SQUARE, SYNTAXES, Syntax};

/// What has been read of an op, in the terms of the generic syntax.
pub(super) struct OpState {
    pub origin: usize,
    pub block: Block,
    /// The op itself, once its regions need it to exist.
    pub op: Option<Op>,
    pub opcode: Opcode,
    pub flags: Flags,
    pub operands: SmallVec<[Value; 8]>,
    pub results: Types,
    pub props: Entries,
    pub attrs: Entries,
    /// Each successor, with how many of the last operands are passed to it.
    pub successors: SmallVec<[(Block, usize); 2]>,
    /// The size of the first group of operands, where the custom syntax shows it.
    pub first_group: Option<usize>,
    pub is_generic: bool,
    pub location: Option<Md>,
}

impl OpState {
    pub fn set(&mut self, key: Name, value: Attr) {
        self.props.push(NamedAttr::new(key, value));
    }

    pub fn get(&self, key: Name) -> Option<Attr> {
        self.props.iter().find(|entry| entry.key == key).map(|entry| entry.value)
    }

    pub fn take(&mut self, key: Name) -> Option<Attr> {
        Some(self.props.remove(self.props.iter().position(|entry| entry.key == key)?).value)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn op(&mut self, block: Block) -> Result<()> {
        let mut names = SmallVec::<[(&'a [u8], usize, u32); 2]>::new();
        if self.peek() == b'%' {
            self.separated(|parser| {
                let (at, name) = (parser.pos, parser.suffix(b'%', "the name of a result")?);
                let count = if parser.eat(b':') { parser.integer()? } else { 1 };
                let Ok(count @ 1..) = count.try_into() else {
                    return fault(at, "a name stands for at least one result");
                };
                names.push((name, at, count));
                Ok(())
            })?;
            self.expect(b'=')?;
        }
        let mut state = OpState {
            origin: self.pos,
            block,
            op: None,
            opcode: Opcode::UNKNOWN,
            flags: Flags::NONE,
            operands: SmallVec::new(),
            results: Types::new(),
            props: Entries::new(),
            attrs: Entries::new(),
            successors: SmallVec::new(),
            first_group: None,
            is_generic: self.peek() == b'"',
            location: None,
        };
        let op = if state.is_generic {
            self.generic_op(&mut state)?
        } else {
            self.custom_op(&mut state)?
        };
        if state.results.contains(&Type::VOID) {
            return fault(state.origin, "a result cannot have the type 'void'");
        }
        let named: u64 = names.iter().map(|name| u64::from(name.2)).sum();
        if named != 0 && named != state.results.len() as u64 {
            let count = state.results.len();
            return fault(names[0].1, format!("the op has {count} results, but {named} are named"));
        }
        let mut first = 0;
        for (name, at, count) in names {
            let binding = match count {
                1 => Binding::One(self.result_at(op, first)),
                _ => Binding::Several { op, first, count },
            };
            self.define(name, at, binding)?;
            first += count;
        }
        Ok(())
    }

    fn custom_op(&mut self, state: &mut OpState) -> Result<Op> {
        let name = self.word("an op")?;
        let Some(syntax) = SYNTAXES.named(name) else {
            return unknown_custom_op(state.origin, name);
        };
        state.opcode = syntax.opcode;
        self.custom_syntax(syntax, state)?;
        state.location = self.trailing_location(state.origin)?;
        self.build(syntax, state)
    }

    fn generic_op(&mut self, state: &mut OpState) -> Result<Op> {
        let name = self.string()?;
        if name.is_empty() {
            return fault(state.origin, "the name of an op cannot be empty");
        }
        let syntax = SYNTAXES.named(&name).filter(|syntax| *syntax.name.as_bytes() == *name);
        state.opcode = syntax.map_or_else(|| self.registered_opcode(&name), |syntax| syntax.opcode);
        self.bracketed_operands(state, ROUND)?;
        if self.peek() == b'[' {
            state.successors = self.collect(SQUARE, |parser| Ok((parser.successor()?, 0)))?;
        }
        if self.eat(b'<') {
            self.generic_props(state)?;
        }
        if self.peek() == b'(' {
            self.list(ROUND, |parser| parser.generic_region(syntax, state))?;
        }
        self.optional_attrs(state)?;
        self.expect(b':')?;
        let (at, (params, results)) = (self.pos, self.signature()?);
        self.state_types(&state.operands, &params, at)?;
        state.results = results;
        state.location = self.trailing_location(state.origin)?;
        match syntax {
            Some(syntax) => self.build(syntax, state),
            None => Ok(self.build_foreign(&name, state)),
        }
    }

    /// The op of that name that a user's dialect has registered.
    fn registered_opcode(&self, name: &[u8]) -> Opcode {
        let name = str::from_utf8(name).ok().filter(|name| name.contains('.'));
        let opcode = name.and_then(|name| self.cx.registry().opcode(name));
        opcode.filter(|&opcode| crate::embed::is_users(opcode)).unwrap_or(Opcode::UNKNOWN)
    }

    fn generic_props(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() != b'{' {
            let value = self.nested(Self::attr)?;
            state.set(Name::EMPTY, value);
        } else {
            self.entries(&mut state.props)?;
            if state.props.is_empty() && state.opcode == Opcode::UNKNOWN {
                state.set(Name::EMPTY, Attr::Dict(lapidary_ir::Dict::EMPTY));
            }
        }
        self.expect(b'>')
    }

    fn generic_region(&mut self, syntax: Option<&Syntax>, state: &mut OpState) -> Result<()> {
        if syntax.is_some_and(|syntax| syntax.opcode == Opcode::NESTED_FUNC) {
            return self.function_region(state, Default::default());
        }
        let region = self.new_region(state);
        let is_unknown = usize::from(syntax.is_none());
        let is_module = usize::from(state.opcode == Opcode::MODULE);
        (self.unknown_parents, self.module_parents) =
            (self.unknown_parents + is_unknown, self.module_parents + is_module);
        self.region(region, &[])?;
        (self.unknown_parents, self.module_parents) =
            (self.unknown_parents - is_unknown, self.module_parents - is_module);
        Ok(())
    }

    /// Reads the body of a function, or outside any other, leaves it for a worker.
    pub(super) fn function_region(
        &mut self,
        state: &mut OpState,
        args: super::regions::Args<'a>,
    ) -> Result<()> {
        if self.outline.is_none() {
            let region = self.new_region(state);
            return self.isolated_region(region, &args);
        }
        let start = self.pos;
        if self.peek() != b'{' {
            return self.expected("'{'");
        }
        let skipped = self.skip_braces();
        let end = if skipped.is_ok() { self.token_end } else { self.source.len() };
        self.go_to(start + 1);
        let is_empty = self.peek() == b'}' && args.is_empty();
        self.go_to(end);
        if let Some(outline) = self.outline.as_mut().filter(|_| !is_empty)
            && outline
                .last_body
                .replace(DeferredBody { start, end, depth: self.depth, args })
                .is_some()
        {
            return fault(start, "a function has one region");
        }
        skipped
    }

    pub(super) fn new_region(&mut self, state: &mut OpState) -> Region {
        let new = NewOp {
            origin: Some(state.origin as u32),
            ..NewOp::new(state.opcode, Type::VOID, &[])
        };
        let op = *state.op.get_or_insert_with(|| self.body.insert(Point::End(state.block), new));
        self.body.add_region(op)
    }

    /// Appends operands in brackets, and counts them.
    #[inline]
    pub(super) fn bracketed_operands(
        &mut self,
        state: &mut OpState,
        brackets: Brackets,
    ) -> Result<usize> {
        let before = state.operands.len();
        self.list(brackets, |parser| parser.operand().map(|value| state.operands.push(value)))?;
        Ok(state.operands.len() - before)
    }

    #[inline]
    pub(super) fn optional_attrs(&mut self, state: &mut OpState) -> Result<()> {
        // `{-#` opens the file's metadata.
        if self.peek() == b'{' && self.byte(self.pos + 1) != b'-' {
            self.entries(&mut state.attrs)
        } else {
            Ok(())
        }
    }

    pub(super) fn attrs_after_keyword(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat_text("attributes") { self.entries(&mut state.attrs) } else { Ok(()) }
    }
}

#[cold]
fn unknown_custom_op<T>(at: usize, name: &[u8]) -> Result<T> {
    let name = shown(name);
    match name.split_once('.') {
        Some((dialect, _)) if !SYNTAXES.knows_dialect(dialect) => {
            let message = format!(
                "'{name}' is in the custom syntax of the dialect '{dialect}', which Lapidary does not know"
            );
            let help = "convert the file with 'mlir-opt --mlir-print-op-generic': ops in the generic syntax are kept";
            Err(Box::new(Diagnostic::new(Some(at as u32), message).with_help(help)))
        }
        Some((dialect, _)) => fault(at, format!("the dialect '{dialect}' has no op '{name}'")),
        None => fault(at, format!("expected an op, not '{name}'")),
    }
}
