//! Ops with regions that compute the same: equal in everything but the values that they define.

use lapidary_ir::{Body, Dict, Effects, Flags, Op, Opcode, Props, Symbols, Type, Value};

/// The most words in the description of an op that is compared.
const MAX_WORDS: usize = 256;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Word {
    Op(Opcode, Flags, Props, Dict),
    Region,
    End,
    Defines(Type),
    Outer(Value),
    /// The value that was defined at this position.
    Inner(usize),
}

/// Describes a small op that only computes results, through regions of one block each.
pub(super) fn describe(body: &Body, symbols: &Symbols, op: Op) -> Option<Vec<Word>> {
    body.results(op).next()?;
    let mut describer = Describer { body, symbols, words: Vec::new(), defined: Vec::new() };
    describer.op(op).map(|()| describer.words)
}

struct Describer<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    words: Vec<Word>,
    defined: Vec<Value>,
}

impl Describer<'_> {
    fn say(&mut self, word: Word) -> Option<()> {
        (self.words.len() < MAX_WORDS).then(|| self.words.push(word))
    }

    fn define(&mut self, value: Value) -> Option<()> {
        self.defined.push(value);
        self.say(Word::Defines(self.body.ty(value)))
    }

    fn op(&mut self, op: Op) -> Option<()> {
        let body = self.body;
        let harmless = if body.is_region_exit(op) { Effects::PINNED } else { Effects::DIVERGE };
        let is_plain = body.regions(op).is_empty() || body.region_flow(op).is_some();
        (is_plain && (body.own_effects(self.symbols, op) - harmless).is_pure()).then_some(())?;
        self.say(Word::Op(body.opcode(op), body.flags(op), body.props(op), body.notes(op)))?;
        for &operand in body.operands(op) {
            let position = self.defined.iter().position(|&inner| inner == operand);
            self.say(position.map_or(Word::Outer(operand), Word::Inner))?;
        }
        for &region in body.regions(op) {
            self.say(Word::Region)?;
            if let Some(block) = body.entry_of(region) {
                body.next_block(block).is_none().then_some(())?;
                body.block_args(block).iter().try_for_each(|&arg| self.define(arg))?;
                body.ops(block).try_for_each(|inner| self.op(inner))?;
            }
            self.say(Word::End)?;
        }
        body.results(op).try_for_each(|result| self.define(result))
    }
}
