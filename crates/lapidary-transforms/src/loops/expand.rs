//! Turns the expressions of scalar evolution into ops.
//!
//! The ops promise nothing, so their result is poison only if a value in the expression is. What
//! repeats existing ops is left for `early-cse`, since those may promise more than the expression.

use lapidary_analysis::{Expr, Loop, Scev, Sign};
use lapidary_ir::{Body, Flags, Int, IntPredicate, NewOp, Op, Opcode, Point, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::LoopUnit;

/// Builds ops just before one op, at its place in the source, and shares what it has built.
pub struct Expander {
    before: Op,
    built: FxHashMap<Scev, Value>,
}

impl LoopUnit {
    /// The op before which the start of a loop's recurrences is computed.
    fn end_before(&self, of: Loop) -> Option<Op> {
        let before = self.graph.dominators.parent(self.graph.loops.header(of))?;
        self.body.last_op(before).filter(|&last| self.body.has_traits(last, Traits::BRANCH))
    }

    /// Whether [`Expander::expand`] can build an expression. It can if no recurrence is in it.
    pub fn can_expand(&self, expression: Scev) -> bool {
        let expr = self.memo.expressions.expr(expression);
        let mut can =
            !matches!(*expr, Expr::Recurrence { of, .. } if self.end_before(of).is_none());
        expr.for_each_part(|part| can &= self.can_expand(part));
        can
    }
}

impl Expander {
    /// An expander that builds before an op.
    pub fn before(op: Op) -> Self {
        Self { before: op, built: FxHashMap::default() }
    }

    /// Builds an op, unless it folds to a constant.
    pub fn build(&self, body: &mut Body, new: NewOp<'_>) -> Value {
        let new = new.located_like(body, self.before);
        body.insert_or_fold(Point::Before(self.before), new)
    }

    /// Builds an op on two operands that has the type of the first.
    pub fn binary(&self, body: &mut Body, opcode: Opcode, left: Value, right: Value) -> Value {
        self.build(body, NewOp::new(opcode, body.ty(left), &[left, right]))
    }

    /// Builds a comparison of two scalars.
    pub fn compare(
        &self,
        body: &mut Body,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Value {
        let flags = Flags::NONE.with_int_predicate(predicate);
        self.build(body, NewOp::new(Opcode::ICMP, Type::I1, &[left, right]).flags(flags))
    }

    /// `value`, or any value where that is poison. A trip count needs this before a branch on it.
    pub fn freeze(&self, body: &mut Body, value: Value) -> Value {
        match body.is_well_defined(value) {
            true => value,
            false => self.build(body, NewOp::new(Opcode::FREEZE, body.ty(value), &[value])),
        }
    }

    /// Adds an integer to another, or as bytes to a pointer.
    pub fn advance(&self, body: &mut Body, from: Value, by: Value) -> Value {
        if body.cx().address_space(body.ty(from)).is_none() {
            return self.binary(body, Opcode::ADD, from, by);
        }
        let props = body.cx().byte_gep_props();
        self.build(body, NewOp::new(Opcode::GEP, body.ty(from), &[from, by]).props(props))
    }

    /// Computes an expression, which the unit [can expand](LoopUnit::can_expand). Its values are
    /// available here, and its recurrences are of loops around this place. An exact expression is
    /// first [truncated](lapidary_analysis::Evolution::truncate) to the width that is wanted.
    pub fn expand(&mut self, unit: &mut LoopUnit, expression: Scev) -> Value {
        if let Some(&known) = self.built.get(&expression) {
            return known;
        }
        let width = unit.memo.expressions.width(expression);
        let ty = unit.body.cx().int_type(width);
        let mut convert = |unit: &mut LoopUnit, opcode, part| {
            let operand = self.expand(unit, part);
            self.build(&mut unit.body, NewOp::new(opcode, ty, &[operand]))
        };
        let value = match unit.memo.expressions.expr(expression).clone() {
            Expr::Const(number) => unit.body.cx().int(ty, Int::from_signed(width, number)),
            Expr::Value(value) => value,
            Expr::Extend(Sign::Signed, part) => convert(unit, Opcode::SEXT, part),
            Expr::Extend(Sign::Unsigned, part) => convert(unit, Opcode::ZEXT, part),
            Expr::Truncate(part) => convert(unit, Opcode::TRUNC, part),
            Expr::Address(pointer) => {
                self.build(&mut unit.body, NewOp::new(Opcode::PTRTOINT, ty, &[pointer]))
            }
            Expr::Frozen(part) => {
                let part = self.expand(unit, part);
                self.freeze(&mut unit.body, part)
            }
            Expr::Sum(number, terms) => self.sum(unit, Int::from_signed(width, number), &terms),
            Expr::Product(factors) => self.chain(unit, Opcode::MUL, &factors),
            Expr::Extreme(kind, left, right) => self.chain(unit, kind, &[left, right]),
            Expr::Quotient(dividend, divisor) => {
                let (dividend, divisor) = (self.expand(unit, dividend), self.expand(unit, divisor));
                self.quotient(&mut unit.body, dividend, divisor)
            }
            Expr::Recurrence { start, step, of } => self.recurrence(unit, start, step, of),
        };
        self.built.insert(expression, value);
        value
    }

    fn chain(&mut self, unit: &mut LoopUnit, opcode: Opcode, parts: &[Scev]) -> Value {
        let first = self.expand(unit, parts[0]);
        parts[1..].iter().fold(first, |left, &part| {
            let right = self.expand(unit, part);
            self.binary(&mut unit.body, opcode, left, right)
        })
    }

    fn quotient(&self, body: &mut Body, dividend: Value, mut divisor: Value) -> Value {
        let ty = body.ty(dividend);
        match body.cx().as_int(divisor).filter(|by| !by.is_zero()).map(Int::exact_log2) {
            Some(Some(bits)) => {
                let bits = body.cx().uint(ty, bits.into());
                return self.binary(body, Opcode::LSHR, dividend, bits);
            }
            Some(None) => {}
            None => {
                let (frozen, one) = (self.freeze(body, divisor), body.cx().uint(ty, 1));
                divisor = self.binary(body, Opcode::UMAX, frozen, one);
            }
        }
        self.binary(body, Opcode::UDIV, dividend, divisor)
    }

    fn sum(&mut self, unit: &mut LoopUnit, number: Int, terms: &[(i128, Scev)]) -> Value {
        let ty: Type = unit.body.cx().int_type(number.width());
        let mut terms = SmallVec::<[(i128, Scev); 4]>::from_slice(terms);
        terms.sort_by_key(|term| term.0 < 0);
        let (mut base, mut total) = (None, None);
        let mut number =
            Some(number).filter(|it| !it.is_zero()).map(|it| unit.body.cx().int(ty, it));
        for (factor, term) in terms {
            let mut value = self.expand(unit, term);
            let body = &mut unit.body;
            if unit.memo.expressions.base(term).is_some() {
                base = Some(value);
                continue;
            }
            let is_subtracted = factor == -1 || factor < 0 && total.is_some();
            let factor = if is_subtracted { -factor } else { factor };
            if factor != 1 {
                let factor = Int::from_signed(unit.memo.expressions.width(term), factor);
                value = self.binary(body, Opcode::MUL, value, body.cx().int(ty, factor));
            }
            total = Some(match (total, is_subtracted) {
                (None, false) => value,
                (Some(total), false) => self.binary(body, Opcode::ADD, total, value),
                (total, true) => {
                    let from =
                        total.or_else(|| number.take()).unwrap_or_else(|| body.cx().zero(ty));
                    self.binary(body, Opcode::SUB, from, value)
                }
            });
        }
        let parts = [base, total, number].into_iter().flatten();
        let sum = parts.reduce(|from, by| self.advance(&mut unit.body, from, by));
        sum.unwrap_or_else(|| unit.body.cx().zero(ty))
    }

    /// Gives a loop one more counter.
    fn recurrence(&mut self, unit: &mut LoopUnit, start: Scev, step: Scev, of: Loop) -> Value {
        let header = unit.graph.loops.header(of);
        let mut outside =
            Self::before(unit.end_before(of).expect("the expression can be expanded"));
        let (start, step) = (outside.expand(unit, start), outside.expand(unit, step));
        let body = &mut unit.body;
        let counter = body.add_block_arg(header, body.ty(start));
        let mut nexts = FxHashMap::default();
        for edge in body.edges_in(header).to_vec() {
            let branch = body.edge_op(edge);
            let passed = match unit.graph.loops.contains(of, body.source(edge)) {
                true => *(nexts.entry(branch))
                    .or_insert_with(|| Self::before(branch).advance(body, counter, step)),
                false => start,
            };
            body.push_edge_arg(edge, passed);
        }
        counter
    }
}
