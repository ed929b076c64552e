//! Writes the entry test, and computes the invariants of a model.

use lapidary_analysis::affine::Invariant;
use lapidary_ir::{Block, Dict, Flags, NewOp, Opcode, Spelling, Type, Value};
use lapidary_isl::Expr;
use rustc_hash::FxHashMap;

use super::arithmetic::Number;
use super::memory::Hull;
use super::{Entry, Extent, Recipe, Test};
use crate::codegen::code::Code;

/// An entry test that is being written.
pub(super) struct Tester<'t, 'a> {
    pub(super) code: &'t mut Code<'a>,
    pub(super) entry: &'t Entry,
    fallback: Option<Block>,
    /// Whether all that was required since the last branch holds.
    passes: Value,
    sources: FxHashMap<usize, Value>,
    frozen: FxHashMap<usize, Value>,
    pub(super) numbers: FxHashMap<Expr, Number>,
    pub(super) hulls: Vec<(&'t Extent, Hull)>,
}

/// Writes a test that leaves for `fallback` if it fails. Returns whether it passed, which without a
/// fallback is the caller's to act on, and the invariants of the model.
pub(crate) fn write_test(
    code: &mut Code,
    entry: &Entry,
    pays_if: Option<&Expr>,
    fallback: Option<Block>,
) -> (Value, Vec<Value>) {
    let (sources, frozen, numbers, hulls) = Default::default();
    let mut tester =
        Tester { code, entry, fallback, passes: Value::TRUE, sources, frozen, numbers, hulls };
    let mut tests: Vec<_> = entry.tests.iter().collect();
    tests.sort_by_key(|(stage, test)| (*stage, has_rows(test)));
    let (mut tests, mut pays_if) = (tests.into_iter().peekable(), pays_if);
    for stage in entry.hoisted.iter().copied().chain([usize::MAX]) {
        // Small problems leave first, since the test costs them most.
        if let Some(pays) = pays_if.take_if(|it| entry.needs_of(it).all(|it| tester.is_ready(it))) {
            let pays = tester.truth(pays);
            tester.require(pays);
            tester.branch();
        }
        // Tests take the limits of all numbers for granted.
        for (name, factors) in &entry.numbers {
            if factors.iter().all(|&it| tester.is_ready(it)) {
                tester.number(&Expr::Name(name.clone()));
            }
        }
        while let Some((_, test)) = tests.next_if(|it| it.0 <= stage) {
            tester.test(test);
        }
        if stage != usize::MAX {
            tester.branch();
            tester.source(stage);
        }
    }
    let invariants = entry.invariants.iter().map(|recipe| tester.invariant(recipe)).collect();
    tester.branch();
    (tester.passes, invariants)
}

fn has_rows(test: &Test) -> bool {
    match test {
        Test::Holds(_) => false,
        Test::Apart(extents) => extents.iter().any(|it| it.rows.is_some()),
        Test::Distinct(extent) => extent.rows.is_some(),
    }
}

impl<'t> Tester<'t, '_> {
    pub(super) fn require(&mut self, holds: Value) {
        self.passes = match (self.passes, holds) {
            (Value::TRUE, only) | (only, Value::TRUE) => only,
            (first, second) => self.code.op(Opcode::AND, Type::I1, &[first, second]),
        };
    }

    pub(super) fn branch(&mut self) {
        if let Some(fallback) = self.fallback.filter(|_| self.passes != Value::TRUE) {
            let passes = std::mem::replace(&mut self.passes, Value::TRUE);
            let next = self.code.new_block();
            self.code.branch(Some(passes), &[(next, &[]), (fallback, &[])], next);
        }
    }

    /// Whether an invariant needs no op that is still to be hoisted.
    fn is_ready(&self, id: usize) -> bool {
        let (mut pending, mut seen) = (vec![id], Vec::new());
        while let Some(id) = pending.pop() {
            match &self.entry.sources[id] {
                _ if self.sources.contains_key(&id) || seen.contains(&id) => {}
                _ if self.entry.hoisted.contains(&id) => return false,
                Invariant::Computed { operands, .. } => pending.extend(operands),
                Invariant::Given(_) => {}
            }
            seen.push(id);
        }
        true
    }

    pub(super) fn source(&mut self, id: usize) -> Value {
        let (op, operands) = match (&self.entry.sources[id], self.sources.get(&id)) {
            (&(Invariant::Given(value) | Invariant::Computed { before: Some(value), .. }), _)
            | (_, Some(&value)) => return value,
            (Invariant::Computed { ops, operands, .. }, _) => (ops[0], operands),
        };
        let operands: Vec<Value> = operands.iter().map(|&it| self.source(it)).collect();
        // Notes speak of the place where the op stood.
        let like = NewOp { operands: &operands, notes: Dict::EMPTY, ..self.code.body.describe(op) };
        // Without `freeze`, no promise may turn a value into poison where the source does not use it.
        let is_loose = self.code.body.spelling() == Spelling::Mlir
            && matches!(
                like.opcode,
                Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::SHL | Opcode::TRUNC
            );
        let value = self.code.imitate(if is_loose { like.flags(Flags::NONE) } else { like });
        self.sources.insert(id, value);
        value
    }

    pub(super) fn frozen(&mut self, source: usize) -> Value {
        let value = self.source(source);
        if self.code.body.spelling() == Spelling::Mlir {
            return value;
        }
        *self
            .frozen
            .entry(source)
            .or_insert_with(|| self.code.here().freeze(&mut self.code.body, value))
    }

    pub(super) fn invariant(&mut self, recipe: &Recipe) -> Value {
        match recipe {
            Recipe::Value(source) => self.source(*source),
            Recipe::Number(number) => self.number(number).value,
            Recipe::Address(base, bytes) => {
                let (base, bytes) = (self.source(*base), self.number(bytes).value);
                self.code.binary(Opcode::GEP, base, bytes)
            }
        }
    }

    fn test(&mut self, test: &'t Test) {
        let holds = match test {
            Test::Holds(holds) => self.truth(holds),
            Test::Distinct(extent) => self.is_distinct(extent),
            Test::Apart([first, second]) => self.are_apart(first, second),
        };
        self.require(holds);
    }
}
