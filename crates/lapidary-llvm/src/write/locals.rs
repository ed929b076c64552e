//! The names and numbers of a body's values and blocks.

use lapidary_ir::{Block, Body, Name, Opcode, Table, Type, Value};
use rustc_hash::FxHashMap;

use super::printer::Printer;

/// How a value or a block is written.
#[derive(Clone, Copy, Default)]
pub(super) enum Local {
    /// It is not in the body, which only a debug record or a broken body can show.
    #[default]
    Absent,
    Number(u32),
    Name(Name),
    /// The result of a `constant` op is written as that constant.
    Constant(Value),
}

pub(super) struct Locals {
    pub(super) values: Table<Value, Local>,
    pub(super) blocks: Table<Block, Local>,
}

struct Namer<'a> {
    body: &'a Body,
    next_number: u32,
    /// The names in use, each with the last suffix that was tried on it.
    taken: FxHashMap<Name, u32>,
}

impl Namer<'_> {
    #[inline]
    fn assign(&mut self, wish: Option<Name>) -> Local {
        match wish.filter(|&name| name != Name::EMPTY) {
            Some(name) => Local::Name(self.unique(name)),
            None => {
                self.next_number += 1;
                Local::Number(self.next_number - 1)
            }
        }
    }

    fn unique(&mut self, wish: Name) -> Name {
        let cx = self.body.cx();
        let mut name = wish;
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wish).or_default();
            *suffix += 1;
            name = cx.name([cx.bytes(wish), format!(".{suffix}").as_bytes()].concat());
        }
        self.taken.insert(name, 0);
        name
    }
}

impl Locals {
    /// With `name_labels`, a block whose address is taken has a name even if it had none.
    pub(super) fn new(body: &Body, name_labels: bool) -> Self {
        let mut values = Table::with_len(body.value_capacity());
        let mut blocks = Table::with_len(body.block_capacity());
        let mut namer = Namer { body, next_number: 0, taken: FxHashMap::default() };
        for &param in body.params() {
            values[param] = namer.assign(body.value_name(param));
        }
        for block in body.all_blocks() {
            let is_start = body.entry_of(Body::ROOT) == Some(block);
            let fallback =
                || body.label(block).filter(|_| name_labels).map(|_| body.cx().name("label"));
            blocks[block] = namer.assign(body.block_name(block).or_else(fallback));
            for &arg in body.block_args(block).iter().filter(|_| !is_start) {
                values[arg] = namer.assign(body.value_name(arg));
            }
            for op in body.ops(block).filter(|&op| body.result_type(op) != Type::VOID) {
                let result = body.result(op);
                values[result] = match body.operands(op) {
                    &[constant] if body.opcode(op) == Opcode::CONSTANT => Local::Constant(constant),
                    _ => namer.assign(body.value_name(result)),
                };
                for &further in body.further_results(op) {
                    values[further] = namer.assign(body.value_name(further));
                }
            }
        }
        Self { values, blocks }
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn local(&mut self, local: Local) {
        match local {
            Local::Number(number) => {
                self.put("%");
                self.number(number.into());
            }
            Local::Name(name) => {
                self.put("%");
                self.identifier(name);
            }
            Local::Constant(value) => self.constant(value),
            Local::Absent => self.put("poison"),
        }
    }
}
