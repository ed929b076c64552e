//! A function's body: its names, blocks and phis.

use std::ops::Range;
use std::sync::Arc;

use lapidary_ir::{
    ArgInfo, Block, Body, Context, Def, Flags, Name, Spelling, Table, Traits, Type, Value,
};
use rustc_hash::FxHashMap;

use super::cursor::{Id, Parsed, fail};
use super::globals::Head;
use super::parser::{IdMap, Parser};
use crate::spelling::{FAST_MATH, is_name_byte, takes_fast_math};

/// What a local name stands for. Until it is defined, that is a placeholder or an unplaced block.
#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(Block),
}

struct Phi {
    block: Block,
    at: usize,
    entries: Range<usize>,
}

/// A parsed body, with the numbers that its blocks had, by which `blockaddress` may refer to them.
pub(super) struct ParsedBody {
    pub(super) body: Body,
    pub(super) numbered_blocks: Vec<(u32, Block)>,
}

pub(super) struct BodyParser<'a, 's, 'p> {
    pub(super) p: &'p mut Parser<'a, 's>,
    pub(super) body: Body,
    /// The block being read.
    pub(super) block: Block,
    /// The operands of the instruction being read.
    pub(super) operands: Vec<Value>,
    /// Its successors.
    pub(super) targets: Vec<Block>,
    locals: IdMap<'a, Local>,
    next_number: u32,
    /// The first use of each name that was used before its definition.
    forward: Vec<(Local, usize)>,
    /// What each placeholder turned out to be.
    resolved: FxHashMap<Value, Value>,
    phis: Vec<Phi>,
    phi_entries: Vec<(Value, Block)>,
    numbered_blocks: Vec<(u32, Block)>,
}

pub(super) fn parse<'a>(
    p: &mut Parser<'a, '_>,
    cx: &Arc<Context>,
    head: &Head<'a>,
) -> Parsed<ParsedBody> {
    // Storage that need not grow leaves no garbage. A label takes a line and an empty one.
    let count = |byte| memchr::memchr_iter(byte, p.rest()).count();
    let lines = count(b'\n').min(p.rest().len() / 8);
    let blocks = count(b':').min(lines / 3) + 1;
    let mut body = Body::new(cx.clone(), Spelling::Llvm);
    body.reserve(lines.saturating_sub(2 * blocks) + lines / 32);
    body.reserve_blocks(blocks);
    let block = body.append_block(Body::ROOT);
    let mut parser = BodyParser {
        p,
        body,
        block,
        operands: Vec::new(),
        targets: Vec::new(),
        locals: IdMap::with_dense(lines + head.params.len() + 1),
        next_number: 0,
        forward: Vec::with_capacity(blocks),
        resolved: FxHashMap::default(),
        phis: Vec::new(),
        phi_entries: Vec::new(),
        numbered_blocks: Vec::with_capacity(blocks),
    };
    let types = cx.function_type(head.global.ty).map_or(&[][..], |signature| &signature.params);
    for ((id, at), &ty) in head.params.iter().zip(types) {
        let param = parser.body.add_block_arg(block, ty);
        parser.define_value(id.clone(), param, *at)?;
    }
    parser.blocks()?;
    parser.check_all_defined()?;
    parser.connect_phis()?;
    Ok(ParsedBody { body: parser.body, numbered_blocks: parser.numbered_blocks })
}

impl<'a> BodyParser<'a, '_, '_> {
    fn blocks(&mut self) -> Parsed<()> {
        self.p.expect(b'{')?;
        if self.p.peek() == b'}' {
            return fail(self.p.pos, "a function's body needs at least one block");
        }
        let mut entry = Some(self.block);
        loop {
            let (at, id) = (self.p.pos, self.label()?);
            self.define_block(id, entry.take(), at)?;
            while !self.statement()? {}
            while self.p.eat_word("uselistorder") {
                self.skip_use_list_order()?;
            }
            if self.p.eat(b'}') {
                return Ok(());
            }
        }
    }

    fn skip_use_list_order(&mut self) -> Parsed<()> {
        if self.p.at_word("label") {
            self.block_operand()?;
        } else {
            self.typed_value()?;
        }
        self.p.expect(b',')?;
        self.p.list(*b"{}", |parser| parser.number::<u32>().map(drop))
    }

    pub(super) fn label(&mut self) -> Parsed<Option<Id<'a>>> {
        let token = match self.p.peek() {
            b'"' => self.p.peek_string()?,
            _ => self.p.run(0, is_name_byte),
        };
        if token.is_empty() || self.p.byte(token.len()) != b':' {
            return Ok(None);
        }
        let is_number = token.iter().all(u8::is_ascii_digit);
        let id = if is_number { Id::Number(self.p.number()?) } else { Id::Name(self.p.name()?) };
        self.p.advance(1);
        Ok(Some(id))
    }

    /// Reads an instruction or a debug record. Returns whether it ends the block.
    fn statement(&mut self) -> Parsed<bool> {
        let at = self.p.pos;
        let id = match self.p.peek() {
            b'#' => return self.debug_record().map(|()| false),
            b'%' => {
                let id = self.p.id()?;
                self.p.expect(b'=')?;
                Some(id)
            }
            _ => None,
        };
        if self.p.eat_word("phi") {
            let arg = self.phi(at)?;
            return self.define_value(id, arg, at).map(|()| false);
        }
        let op = self.instruction(at)?;
        match op.filter(|&op| self.body.result_type(op) != Type::VOID) {
            Some(op) => self.define_value(id, self.body.result(op), at)?,
            None if id.is_some() => return fail(at, "this instruction has no result to name"),
            None => {}
        }
        Ok(op.is_some_and(|op| self.body.has_traits(op, Traits::TERMINATOR)))
    }

    /// The id that a definition goes by, and its name if that is no number.
    #[inline(always)]
    fn claim(&mut self, id: Option<Id<'a>>, at: usize) -> Parsed<(Id<'a>, Option<Name>)> {
        let number = match id {
            Some(Id::Name(name)) if !name.is_empty() => {
                let interned = self.p.cx.name(&name);
                return Ok((Id::Name(name), Some(interned)));
            }
            Some(Id::Number(number)) => number,
            _ => self.next_number,
        };
        if number < self.next_number {
            return fail(at, format!("expected the number {} or a higher one", self.next_number));
        }
        self.next_number = number.saturating_add(1);
        Ok((Id::Number(number), None))
    }

    #[inline(always)]
    fn define_value(&mut self, id: Option<Id<'a>>, value: Value, at: usize) -> Parsed<()> {
        let (id, name) = self.claim(id, at)?;
        if name.is_some() {
            self.body.set_value_name(value, name);
        }
        match self.locals.insert(id, Local::Value(value)) {
            None => Ok(()),
            Some(earlier) => self.resolve(earlier, value, at),
        }
    }

    fn resolve(&mut self, earlier: Local, value: Value, at: usize) -> Parsed<()> {
        match earlier {
            Local::Value(placeholder) if !self.is_defined(earlier) => {
                let (actual, wanted) = (self.body.ty(value), self.body.ty(placeholder));
                if actual != wanted {
                    let first = self.forward.iter().find(
                        |(local, _)| matches!(*local, Local::Value(other) if other == placeholder),
                    );
                    return self.misused(first.map_or(at, |first| first.1), actual, wanted);
                }
                self.body.replace_all_uses(placeholder, value);
                self.resolved.insert(placeholder, value);
                Ok(())
            }
            _ => self.redefined(earlier, at),
        }
    }

    fn redefined<T>(&self, earlier: Local, at: usize) -> Parsed<T> {
        match earlier {
            _ if self.is_defined(earlier) => fail(at, "this name is already defined"),
            Local::Value(_) => fail(at, "this block was used as a value"),
            Local::Block(_) => fail(at, "this value was used as a block"),
        }
    }

    fn define_block(&mut self, id: Option<Id<'a>>, entry: Option<Block>, at: usize) -> Parsed<()> {
        let (id, name) = self.claim(id, at)?;
        let number = if let Id::Number(number) = id { Some(number) } else { None };
        self.block = match self.locals.get(&id) {
            Some(Local::Block(block)) if !self.body.is_block_live(block) => block,
            Some(earlier) => return self.redefined(earlier, at),
            None => {
                let block = entry.unwrap_or_else(|| self.body.new_block());
                self.locals.insert(id, Local::Block(block));
                block
            }
        };
        self.body.place_block(self.block, Body::ROOT, None);
        self.body.set_block_name(self.block, name);
        self.numbered_blocks.extend(number.map(|number| (number, self.block)));
        Ok(())
    }

    fn is_defined(&self, local: Local) -> bool {
        match local {
            Local::Value(value) => self.body.def(value) != Def::Missing,
            Local::Block(block) => self.body.is_block_live(block),
        }
    }

    /// The local name at `at`, for a message.
    fn quote(&self, at: usize) -> String {
        let mut cursor = self.p.cursor;
        cursor.pos = at;
        cursor.id().map_or_else(|_| "this value".into(), |id| format!("'%{id}'"))
    }

    fn check_all_defined(&self) -> Parsed<()> {
        let is_open = |local| match local {
            Local::Value(placeholder) => !self.resolved.contains_key(&placeholder),
            Local::Block(_) => !self.is_defined(local),
        };
        match self.forward.iter().find(|&&(local, _)| is_open(local)) {
            Some(&(Local::Value(_), at)) => {
                fail(at, format!("use of undefined value {}", self.quote(at)))
            }
            Some(&(Local::Block(_), at)) => {
                fail(at, format!("use of undefined block {}", self.quote(at)))
            }
            None => Ok(()),
        }
    }

    #[cold]
    fn misused<T>(&self, at: usize, actual: Type, wanted: Type) -> Parsed<T> {
        self.p.mismatch(at, &self.quote(at), actual, wanted)
    }

    #[inline]
    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.p.peek() != b'%' {
            return self.p.constant(ty);
        }
        let (at, id) = (self.p.pos, self.p.id()?);
        match self.locals.get(&id) {
            Some(Local::Value(value)) if self.body.ty(value) == ty => Ok(value),
            Some(Local::Value(value)) => self.misused(at, self.body.ty(value), ty),
            Some(Local::Block(_)) => fail(at, "a block cannot be used as a value"),
            None => {
                let placeholder = self.body.placeholder(ty);
                self.note_forward(id, Local::Value(placeholder), at);
                Ok(placeholder)
            }
        }
    }

    fn note_forward(&mut self, id: Id<'a>, local: Local, at: usize) {
        self.locals.insert(id, local);
        self.forward.push((local, at));
    }

    pub(super) fn typed_value(&mut self) -> Parsed<Value> {
        let ty = self.p.ty()?;
        self.value(ty)
    }

    fn block_reference(&mut self) -> Parsed<Block> {
        let (at, id) = (self.p.pos, self.p.expect_id(b'%', "a block")?);
        match self.locals.get(&id) {
            Some(Local::Block(block)) => Ok(block),
            Some(Local::Value(_)) => fail(at, format!("'%{id}' is not a block")),
            None => {
                let block = self.body.new_block();
                self.note_forward(id, Local::Block(block), at);
                Ok(block)
            }
        }
    }

    /// `label %name`.
    pub(super) fn block_operand(&mut self) -> Parsed<Block> {
        self.p.expect_word("label")?;
        self.block_reference()
    }

    pub(super) fn check_fast_math(&self, flags: Flags, ty: Type, at: usize) -> Parsed<()> {
        if flags & Flags::FAST != Flags::NONE && !takes_fast_math(self.p.cx, ty) {
            return fail(at, "fast-math flags need a floating-point result");
        }
        Ok(())
    }

    fn phi(&mut self, at: usize) -> Parsed<Value> {
        if self.body.first_op(self.block).is_some() {
            return fail(at, "a 'phi' must come before the other instructions of its block");
        }
        if self.body.is_entry(self.block) {
            return fail(at, "the entry block cannot have a 'phi'");
        }
        let flags = self.p.flags(FAST_MATH);
        let ty = self.p.ty()?;
        if matches!(ty, Type::TOKEN | Type::LABEL | Type::METADATA) {
            return fail(at, format!("a 'phi' cannot have type '{}'", self.p.spell(ty)));
        }
        self.check_fast_math(flags, ty, at)?;
        let first = self.phi_entries.len();
        let mut more = self.p.peek() == b'[';
        while more {
            self.p.expect(b'[')?;
            let value = self.value(ty)?;
            self.p.expect(b',')?;
            let source = self.block_reference()?;
            self.p.expect(b']')?;
            self.phi_entries.push((value, source));
            more = self.p.eat_operand_comma();
        }
        self.phis.push(Phi { block: self.block, at, entries: first..self.phi_entries.len() });
        let (location, notes) = self.p.instruction_attachments()?;
        let arg = self.body.add_block_arg(self.block, ty);
        self.body.set_arg_info(arg, ArgInfo { flags, location, notes });
        Ok(arg)
    }

    /// Moves each phi's entries to the edges that enter its block.
    fn connect_phis(&mut self) -> Parsed<()> {
        const UNMATCHED: &str = "a 'phi' needs one entry for each edge into its block";
        // Each predecessor's value, and how many of its entries still lack an edge.
        let mut incoming: Table<Block, (Option<Value>, u32)> = Table::default();
        for phi in &self.phis {
            if phi.entries.len() != self.body.edges_in(phi.block).len() {
                return fail(phi.at, UNMATCHED);
            }
            for &(value, source) in &self.phi_entries[phi.entries.clone()] {
                let value = Some(self.resolved.get(&value).copied().unwrap_or(value));
                let (earlier, count) = incoming[source];
                if count > 0 && earlier != value {
                    return fail(phi.at, "this 'phi' has different values for one predecessor");
                }
                incoming[source] = (value, count + 1);
            }
            for index in 0..phi.entries.len() {
                let edge = self.body.edges_in(phi.block)[index];
                let source = self.body.source(edge);
                let (Some(value), 1..) = incoming[source] else {
                    return fail(phi.at, UNMATCHED);
                };
                incoming[source].1 -= 1;
                self.body.push_edge_arg(edge, value);
            }
        }
        Ok(())
    }
}
