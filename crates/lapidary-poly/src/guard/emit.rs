//! Writes the entry test, and computes the invariants of a model.

use lapidary_analysis::affine::Invariant;
use lapidary_ir::{Block, Dict, Flags, IntPredicate, NewOp, Opcode, Spelling, Type, Value};
use lapidary_isl::Expr;
use lapidary_transforms::edit::intrinsics::Aligned;
use rustc_hash::FxHashMap;

use super::arithmetic::Number;
use super::{Entry, Extent, Recipe, Rows, Test};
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
    /// The lowest and the highest pointer among the rows of each extent.
    hulls: Vec<(&'t Extent, [Value; 2])>,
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

    fn branch(&mut self) {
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

    fn source(&mut self, id: usize) -> Value {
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

    fn invariant(&mut self, recipe: &Recipe) -> Value {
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
            Test::Distinct(extent) => {
                self.bytes(extent);
                extent.rows.iter().for_each(|_| _ = self.hull(extent));
                return;
            }
            Test::Apart([first, second]) => {
                let ([own_low, own_high], [other_low, other_high]) =
                    (self.hull(first), self.hull(second));
                let [before, after] =
                    [(first, own_high, second, other_low), (second, other_high, first, own_low)]
                        .map(|(lower, high, upper, low)| {
                            let gap = self.distance(high, low);
                            let ([_, end], [start, _]) = (self.bytes(lower), self.bytes(upper));
                            let reach = self.code.binary(Opcode::SUB, end, start);
                            self.code.compare(IntPredicate::Sge, gap, reach)
                        });
                self.code.op(Opcode::OR, Type::I1, &[before, after])
            }
        };
        self.require(holds);
    }

    /// The bounds of an extent, which span less than half of the address space.
    fn bytes(&mut self, extent: &Extent) -> [Value; 2] {
        let base = self.source(extent.base);
        if let Some(memref) = self.code.cx.as_memref(self.code.body.ty(base)) {
            let size = self.code.cx.layout(memref.element).map_or(1, |it| it.size);
            let bytes =
                (0..memref.dims.len()).fold(self.code.number(size.into()), |bytes, position| {
                    let length = self.code.op(
                        Opcode::MEMREF_DIM,
                        Type::INDEX,
                        &[base, self.code.cx.index(position as i64)],
                    );
                    let length = self.code.op(Opcode::INDEX_CAST, Type::I64, &[length]);
                    self.code.binary(Opcode::MUL, bytes, length)
                });
            return [self.code.number(0), bytes];
        }
        let limit = 1 << (self.pointer_bits(base).max(4) - 3);
        extent.bytes.each_ref().map(|it| {
            let number = self.number(it);
            self.limited(number, limit).value
        })
    }

    fn pointer_bits(&self, pointer: Value) -> u32 {
        let cx = self.code.cx;
        cx.data_layout().pointer(cx.address_space(self.code.body.ty(pointer)).unwrap_or(0)).bits
    }

    fn address(&mut self, pointer: Value) -> Value {
        if self.code.cx.as_memref(self.code.body.ty(pointer)).is_some() {
            let address = self.code.op(
                Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                Type::INDEX,
                &[pointer],
            );
            return self.code.op(Opcode::INDEX_CAST, Type::I64, &[address]);
        }
        let ty = self.code.cx.int_type(self.pointer_bits(pointer));
        let address = self.code.op(Opcode::PTRTOINT, ty, &[pointer]);
        self.code.here().freeze(&mut self.code.body, address)
    }

    /// The signed bytes from one address to another.
    fn distance(&mut self, from: Value, to: Value) -> Value {
        let ty = self.code.body.ty(from);
        let bytes = self.code.op(Opcode::SUB, ty, &[to, from]);
        if ty == Type::I64 { bytes } else { self.code.op(Opcode::SEXT, Type::I64, &[bytes]) }
    }

    /// The lowest and the highest address from which the bytes of an extent are counted.
    fn hull(&mut self, extent: &'t Extent) -> [Value; 2] {
        if let Some(known) = self.hulls.iter().find(|it| it.0 == extent) {
            return known.1;
        }
        let hull = match &extent.rows {
            Some(rows) => self.scan(extent, rows),
            None => {
                let base = self.source(extent.base);
                [self.address(base); 2]
            }
        };
        self.hulls.push((extent, hull));
        hull
    }

    /// Reads a table of rows. Those that are written must each lie after the one before, or each before it.
    fn scan(&mut self, extent: &Extent, rows: &Rows) -> [Value; 2] {
        let ([start, end], table) = (
            self.bytes(extent),
            self.invariant(&Recipe::Address(extent.base, rows.origin.clone())),
        );
        let [first, last] = rows.subscripts.each_ref().map(|it| self.number(it).value);
        self.branch();
        let row = |this: &mut Self, subscript| {
            let bytes = this.code.with_number(Opcode::MUL, subscript, rows.stride);
            let address = this.code.binary(Opcode::GEP, table, bytes);
            let row = this.code.load(this.code.body.ty(table), Aligned { address, align: 1 });
            this.address(row)
        };
        let (length, head) = (self.code.binary(Opcode::SUB, end, start), row(self, first));
        let variables = [head, head, head, Value::TRUE, Value::TRUE]
            .map(|it| (self.code.variable(it), self.code.body.ty(it)));
        let (second, has_more) = (
            self.code.with_number(Opcode::ADD, first, 1),
            self.code.compare(IntPredicate::Slt, first, last),
        );
        let open_if = self.code.open_if(has_more);
        let open = self.code.open_loop([second, last], self.code.number(1));
        let (next, ty) = (row(self, open.counter), self.code.body.ty(head));
        let [previous, low, high, rises, falls] =
            variables.map(|(slot, ty)| self.code.load(ty, slot));
        let [rises, falls] =
            [(rises, previous, next), (falls, next, previous)].map(|(so_far, from, to)| {
                let gap = self.distance(from, to);
                let is_clear = self.code.compare(IntPredicate::Sge, gap, length);
                self.code.op(Opcode::AND, Type::I1, &[so_far, is_clear])
            });
        let updated = [
            next,
            self.code.op(Opcode::UMIN, ty, &[low, next]),
            self.code.op(Opcode::UMAX, ty, &[high, next]),
            rises,
            falls,
        ];
        std::iter::zip(updated, variables)
            .for_each(|(value, (slot, _))| self.code.store(value, slot));
        self.code.close_loop(open, true);
        self.code.close_if(open_if);
        let [_, low, high, rises, falls] = variables.map(|(slot, ty)| self.code.load(ty, slot));
        // Distances are signed, so the rows must lie within a small part of the address space.
        let (span, limit) = (
            self.distance(low, high),
            self.code.number(1 << (self.pointer_bits(table).max(4) - 3)),
        );
        let is_close = self.code.compare(IntPredicate::Ule, span, limit);
        self.require(is_close);
        if self.entry.tests.iter().any(|it| matches!(&it.1, Test::Distinct(own) if own == extent)) {
            let are_apart = self.code.op(Opcode::OR, Type::I1, &[rises, falls]);
            self.require(are_apart);
        }
        [low, high]
    }
}
