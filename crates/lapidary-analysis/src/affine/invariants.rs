//! The values that are the same throughout an outline. Equal computations get one number.

use lapidary_ir::{Body, Effects, Flags, MemoryKind, Op, Opcode, Props, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use super::{Affine, Fits, Outline};

/// How deeply the computation of an invariant may nest.
const MAX_HEIGHT: u32 = 48;

/// A value that does not change, as long as nothing writes what it loads.
#[derive(Clone, Debug)]
pub enum Invariant {
    /// A constant, or a value from before the outline.
    Given(Value),
    /// What ops compute from earlier invariants. They may load, or trap.
    Computed {
        /// The result of such an op in the [prelude](Outline::prelude).
        before: Option<Value>,
        /// Those in the outline, in order.
        ops: Vec<Op>,
        /// The operands that they all have.
        operands: Vec<usize>,
    },
}

#[derive(Default)]
pub(super) struct Invariants {
    list: Vec<(Invariant, u32)>,
    numbers: FxHashMap<Value, usize>,
    computations: FxHashMap<(Opcode, Type, Flags, Props, Vec<usize>), usize>,
}

impl Invariants {
    pub(super) fn new(body: &Body, symbols: &Symbols, outline: &Outline, varying: &[Op]) -> Self {
        let mut changing = Vec::new();
        loop {
            let (mut this, mut hoped) = (Self::default(), Vec::new());
            outline.prelude.iter().for_each(|&op| this.add(body, symbols, outline, op));
            for part in &outline.parts {
                for &arg in part.args.iter().filter(|it| !changing.contains(*it)) {
                    hoped.extend(this.add_argument(body, outline, arg).map(|id| (arg, id)));
                }
                let ops = part.ops.iter().filter(|it| !varying.contains(it));
                ops.for_each(|&op| this.add(body, symbols, outline, op));
            }
            hoped.retain(|&(arg, id)| {
                outline.incoming(arg).iter().any(|it| this.number(body, outline, it.1) != Some(id))
            });
            if hoped.is_empty() {
                return this;
            }
            changing.extend(hoped.into_iter().map(|it| it.0));
        }
    }

    /// Numbers an argument that seems to get one invariant on all ways, as rotation leaves a bound
    /// that is loaded in each iteration.
    fn add_argument(&mut self, body: &Body, outline: &Outline, arg: Value) -> Option<usize> {
        let incoming = outline.incoming(arg);
        let first = outline.resolve(body, incoming.first()?.1);
        let opcode = body.opcode_of(first).filter(|_| outline.resolve(body, arg) == arg)?;
        let is_alike =
            |it: &(usize, Value)| body.opcode_of(outline.resolve(body, it.1)) == Some(opcode);
        let id = self.number(body, outline, first).filter(|_| incoming.iter().all(is_alike))?;
        self.numbers.insert(arg, id);
        Some(id)
    }

    fn add(&mut self, body: &Body, symbols: &Symbols, outline: &Outline, op: Op) {
        let is_load =
            body.opcode(op) == Opcode::LOAD && !body.effects(symbols, op).contains(Effects::WRITE);
        if !(is_load || Affine::is_function(body, symbols, op)) || body.results(op).count() != 1 {
            return;
        }
        let operands = body.operands(op).iter().map(|&it| self.number(body, outline, it));
        let Some(operands) = operands.collect::<Option<Vec<usize>>>() else { return };
        let height = operands.iter().map(|&it| self.list[it].1).max().unwrap_or(0) + 1;
        if height > MAX_HEIGHT {
            return;
        }
        let is_inside = outline.place_of(op).is_some();
        let key = (
            body.opcode(op),
            body.result_type(op),
            body.flags(op),
            body.props(op),
            operands.clone(),
        );
        let id = *self.computations.entry(key).or_insert_with(|| {
            let before = (!is_inside).then(|| body.result(op));
            self.list.push((Invariant::Computed { before, ops: Vec::new(), operands }, height));
            self.list.len() - 1
        });
        if let Invariant::Computed { ops, .. } = &mut self.list[id].0 {
            ops.extend(is_inside.then_some(op));
        }
        self.numbers.insert(body.result(op), id);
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
    #[doc(hidden)]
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

    /// What it rests on that an invariant is taken whole.
    pub(super) fn steadiness(&self, id: usize) -> Vec<Fits> {
        match self.invariant(id) {
            Invariant::Computed { ops, .. } if !ops.is_empty() => vec![Fits::steady(id)],
            _ => Vec::new(),
        }
    }

    /// How many invariants have been numbered.
    #[doc(hidden)]
    pub fn invariant_count(&self) -> usize {
        self.invariants.list.len()
    }

    /// A value that is that invariant.
    pub fn invariant_value(&self, id: usize) -> Value {
        match self.invariant(id) {
            Invariant::Given(value) | Invariant::Computed { before: Some(value), .. } => *value,
            Invariant::Computed { ops, .. } => self.body.result(ops[0]),
        }
    }
}
