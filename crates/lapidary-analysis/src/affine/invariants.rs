//! The values that are the same throughout an outline. Equal computations get one number.

use lapidary_ir::{Body, Effects, Flags, MemoryKind, Op, Opcode, Props, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use super::{Affine, Outline};

/// How deeply the computation of an invariant may nest.
const MAX_HEIGHT: u32 = 48;

/// A value that does not change, as long as nothing writes what it loads.
#[derive(Clone, Debug)]
pub enum Invariant {
    /// A constant, or a value from before the outline.
    Given(Value),
    /// What ops of the outline compute from earlier invariants. They may load, or trap.
    Computed {
        /// Those ops, in order.
        ops: Vec<Op>,
        /// The operands that they all have.
        operands: Vec<usize>,
    },
}

#[derive(Default)]
pub(super) struct Invariants {
    list: Vec<(Invariant, u32)>,
    numbers: FxHashMap<Value, usize>,
}

impl Invariants {
    pub(super) fn new(body: &Body, symbols: &Symbols, outline: &Outline, varying: &[Op]) -> Self {
        let mut this = Self::default();
        let mut known: FxHashMap<(Opcode, Type, Flags, Props, Vec<usize>), usize> =
            Default::default();
        for op in outline.ops() {
            let is_load = body.opcode(op) == Opcode::LOAD
                && !body.effects(symbols, op).contains(Effects::WRITE);
            let is_candidate = is_load || Affine::is_function(body, symbols, op);
            if !is_candidate || body.results(op).count() != 1 || varying.contains(&op) {
                continue;
            }
            let operands = body.operands(op).iter().map(|&it| this.number(body, outline, it));
            let Some(operands) = operands.collect::<Option<Vec<usize>>>() else { continue };
            let height = operands.iter().map(|&it| this.list[it].1).max().unwrap_or(0) + 1;
            if height > MAX_HEIGHT {
                continue;
            }
            let flags = if body.opcode(op) == Opcode::GEP { Flags::NONE } else { body.flags(op) };
            let key =
                (body.opcode(op), body.result_type(op), flags, body.props(op), operands.clone());
            let id = *known.entry(key).or_insert_with(|| {
                this.list.push((Invariant::Computed { ops: Vec::new(), operands }, height));
                this.list.len() - 1
            });
            if let Invariant::Computed { ops, .. } = &mut this.list[id].0 {
                ops.push(op);
            }
            this.numbers.insert(body.result(op), id);
        }
        this
    }

    fn number(&mut self, body: &Body, outline: &Outline, value: Value) -> Option<usize> {
        let value = outline.resolve(body, value);
        if !self.numbers.contains_key(&value) && outline.home(body, value).is_none() {
            self.numbers.insert(value, self.list.len());
            self.list.push((Invariant::Given(value), 0));
        }
        self.numbers.get(&value).copied()
    }
}

impl Affine<'_> {
    /// Whether the result of an op follows from its operands, and it does nothing else but perhaps
    /// set `errno`.
    pub fn is_function(body: &Body, symbols: &Symbols, op: Op) -> bool {
        let effects = body.effects(symbols, op);
        let sets_errno = || {
            let call = body.as_call(symbols, op).filter(|_| body.opcode(op) == Opcode::CALL);
            call.is_some_and(|call| {
                let memory = crate::call_memory(body.cx(), &call);
                let others = memory.with(MemoryKind::Errno, Effects::empty());
                others.any_access().is_empty() && memory.access(MemoryKind::Errno) == Effects::WRITE
            })
        };
        body.regions(op).is_empty()
            && (effects.is_pure() || (effects - Effects::WRITE).is_pure() && sets_errno())
    }

    /// The number of the invariant that a value is.
    pub fn invariant_of(&mut self, value: Value) -> Option<usize> {
        self.invariants.number(self.body, self.outline, value)
    }

    /// The invariant with a number. Computed ones are numbered in the order of their first ops.
    pub fn invariant(&self, id: usize) -> &Invariant {
        &self.invariants.list[id].0
    }

    /// How many invariants have been numbered.
    pub fn invariant_count(&self) -> usize {
        self.invariants.list.len()
    }

    /// A value that is that invariant.
    pub fn invariant_value(&self, id: usize) -> Value {
        match self.invariant(id) {
            Invariant::Given(value) => *value,
            Invariant::Computed { ops, .. } => self.body.result(ops[0]),
        }
    }
}
