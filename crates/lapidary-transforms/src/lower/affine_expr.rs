//! Affine expressions as arithmetic. Sums and products wrap; `mod` is never negative.

use lapidary_ir::dialects::{AffineExpr, AffineExprData, AffineMap, AffineOperator};
use lapidary_ir::{IntPredicate, Opcode, Type, Value};

use super::build::{Builder, Rounding, Values};
use super::{Lowered, refuse, required};

/// A map with the values of its inputs, which all have the type `ty`.
#[derive(Clone, Copy)]
pub(super) struct Application<'a> {
    pub map: &'a AffineMap,
    pub inputs: &'a [Value],
    pub ty: Type,
}

impl Builder<'_> {
    /// Every result of a map.
    pub fn apply(&mut self, to: Application<'_>) -> Lowered<Values> {
        to.map.results.iter().map(|&expr| self.expand(expr, to)).collect()
    }

    fn expand(&mut self, expr: AffineExpr, to: Application<'_>) -> Lowered<Value> {
        let input = |position: u32| required(to.inputs.get(position as usize).copied());
        let (operator, left, right) = match self.cx.affine_expr_data(expr) {
            AffineExprData::Dim(dim) => return input(dim),
            AffineExprData::Symbol(symbol) => return input(to.map.dims + symbol),
            AffineExprData::Const(number) => return Ok(self.number(to.ty, number)),
            AffineExprData::Binary(operator, left, right) => (operator, left, right),
        };
        if let AffineExprData::Const(..=0) = self.cx.affine_expr_data(right)
            && !matches!(operator, AffineOperator::Add | AffineOperator::Mul)
        {
            return refuse("it divides by a number that is not positive");
        }
        let (left, right) = (self.expand(left, to)?, self.expand(right, to)?);
        Ok(match operator {
            AffineOperator::Add => self.add(left, right),
            AffineOperator::Mul => self.mul(left, right),
            AffineOperator::Mod => self.modulo(left, right),
            AffineOperator::FloorDiv => self.divide_by_positive(left, right, Rounding::Down),
            AffineOperator::CeilDiv => self.divide_by_positive(left, right, Rounding::Up),
        })
    }

    /// An affine op may be hoisted above the test of its divisor, so it must not trap.
    fn safe_divisor(&mut self, divisor: Value) -> Value {
        self.binary(Opcode::SMAX, divisor, self.number_like(divisor, 1))
    }

    pub fn modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        let divisor = self.safe_divisor(divisor);
        if self.known(divisor).is_some_and(|known| known.exact_log2().is_some()) {
            let mask = self.binary(Opcode::SUB, divisor, self.number_like(divisor, 1));
            return self.binary(Opcode::AND, dividend, mask);
        }
        let remainder = self.binary(Opcode::SREM, dividend, divisor);
        let is_negative = self.compare_to(IntPredicate::Slt, remainder, 0);
        let raised = self.add(remainder, divisor);
        self.select(is_negative, raised, remainder)
    }

    pub fn divide_by_positive(&mut self, dividend: Value, by: Value, rounding: Rounding) -> Value {
        let by = self.safe_divisor(by);
        if let Some(log) = self.known(by).and_then(|known| known.exact_log2())
            && (rounding == Rounding::Down || log == 0)
        {
            return self.binary(Opcode::ASHR, dividend, self.number_like(by, log.into()));
        }
        let quotient = self.binary(Opcode::SDIV, dividend, by);
        let remainder = self.binary(Opcode::SREM, dividend, by);
        let side = if rounding == Rounding::Up { IntPredicate::Sgt } else { IntPredicate::Slt };
        let is_off = self.compare_to(side, remainder, 0);
        self.round_if(is_off, quotient, rounding)
    }

    /// Combines one or more values with an op such as `smin`.
    pub fn reduce(&mut self, opcode: Opcode, values: &[Value]) -> Lowered<Value> {
        required(values.iter().copied().reduce(|left, right| self.binary(opcode, left, right)))
    }
}
