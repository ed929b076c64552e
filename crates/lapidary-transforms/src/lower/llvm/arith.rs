//! The ops of arith, and the rows and lanes of vectors for those of math too.

use lapidary_ir::dialects::MlirType;
use lapidary_ir::{
    Body, Flags, IntPredicate, Name, NewOp, Op, Opcode, Traits, Type, TypeData, Value,
};

use super::function::{Rule, Translator};
use super::types::{leaves, lower_type};
use crate::lower::build::{Builder, Rounding, Values};
use crate::lower::{Lowered, refuse, required};

/// An op on scalars, or on vectors of one dimension.
#[derive(Clone, Copy)]
pub(super) struct RowOp<'a> {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the first result.
    pub ty: Type,
    pub operands: &'a [Value],
}

impl<'a> Translator<'a> {
    pub fn arith_rule(old: &Body, op: Op) -> Option<Rule<'a>> {
        Some(match old.opcode(op) {
            Opcode::SELECT if old.ty(old.operand(op, 0)) == Type::I1 => Self::select,
            Opcode::BITCAST => |t, op| t.row_by_row(op, Opcode::BITCAST),
            Opcode::UNFOLDED => Self::unfolded,
            _ if old.has_traits(op, Traits::LANEWISE) => |t, op| t.row_by_row(op, t.old.opcode(op)),
            _ => return None,
        })
    }

    fn select(&mut self, op: Op) -> Lowered {
        let &[condition, yes, no] = self.old.operands(op) else { return required(None) };
        let (condition, pairs) =
            (self.single(condition)?, self.parts(yes)?.into_iter().zip(self.parts(no)?));
        let parts = pairs.map(|(yes, no)| self.b.select(condition, yes, no)).collect();
        self.define(self.old.result(op), parts);
        Ok(())
    }

    /// An op on types without constants, or with a rounding mode.
    fn unfolded(&mut self, op: Op) -> Lowered {
        let (old, cx) = (self.old, self.cx);
        old.operands(op).iter().try_for_each(|&operand| self.parts(operand).map(drop))?;
        // Formats such as `f8E5M2` are held as integers, so they can only be moved about.
        let mut values = old.operands(op).iter().copied().chain(old.results(op));
        let narrow_format =
            values.find_map(|value| match cx.type_data(cx.scalar_type(old.ty(value))) {
                TypeData::Mlir(MlirType::Float(name)) => Some(cx.text(*name)),
                _ => None,
            });
        match (&*old.op_name(op), narrow_format) {
            ("arith.bitcast", _) if cx.as_memref(old.result_type(op)).is_some() => self.forward(op),
            ("arith.bitcast", _) => self.row_by_row(op, Opcode::BITCAST),
            ("arith.select", _) => self.row_by_row(op, Opcode::SELECT),
            (_, Some(name)) => refuse(format!("LLVM has no arithmetic on '{name}'")),
            ("arith.truncf", _) => self.row_by_row(op, Opcode::FPTRUNC),
            _ => refuse("it has no lowering to LLVM IR"),
        }
    }

    fn row_by_row(&mut self, op: Op, opcode: Opcode) -> Lowered {
        let (old, cx) = (self.old, self.cx);
        let rounding_mode = self.number_property(op, Name::ROUNDINGMODE);
        let flags = old.flags(op).without(Flags::AS_WRITTEN);
        let operands = self.singles(old.operands(op))?;
        let poison = |result| Ok(cx.poison(lower_type(cx, old.ty(result))?));
        let mut results = old.results(op).map(poison).collect::<Lowered<Values>>()?;
        for (path, ty) in leaves(cx, self.b.ty(*required(results.first())?)) {
            let rows: Values = operands.iter().map(|&whole| self.b.extract(whole, &path)).collect();
            let mut computed = self.b.row(RowOp { opcode, flags, ty, operands: &rows })?;
            if let Some(mode) = rounding_mode {
                computed[0] = self.b.round_again(rows[0], computed[0], mode)?;
            }
            for (result, row) in results.iter_mut().zip(computed) {
                *result = self.b.insert(*result, &path, row);
            }
        }
        self.define_results(op, &results);
        Ok(())
    }
}

impl Builder<'_> {
    fn row(&mut self, op: RowOp<'_>) -> Lowered<Values> {
        let RowOp { opcode, flags, ty, operands } = op;
        let pair = |first, second| Ok(Values::from_slice(&[first, second]));
        let result = match (opcode, operands) {
            (Opcode::INDEX_CAST, &[value]) => self.resize(value, ty, Opcode::SEXT),
            (Opcode::INDEX_CASTUI, &[value]) => self.resize(value, ty, Opcode::ZEXT),
            (Opcode::BITCAST, &[value]) => self.cast(opcode, value, ty),
            (Opcode::FLOORDIVSI, &[left, right]) => self.divide(left, right, Rounding::Down),
            (Opcode::CEILDIVSI, &[left, right]) => self.divide(left, right, Rounding::Up),
            (Opcode::CEILDIVUI, &[left, right]) => {
                let quotient = self.binary(Opcode::UDIV, left, right);
                let remainder = self.binary(Opcode::UREM, left, right);
                let is_inexact = self.compare_to(IntPredicate::Ne, remainder, 0);
                self.round_if(is_inexact, quotient, Rounding::Up)
            }
            (Opcode::ADDUI_EXTENDED, &[left, right]) => {
                let sum = self.add(left, right);
                return pair(sum, self.compare(IntPredicate::Ult, sum, left));
            }
            (Opcode::MULSI_EXTENDED, &[left, right]) => {
                return pair(self.mul(left, right), self.high_product(left, right, Opcode::SEXT)?);
            }
            (Opcode::MULUI_EXTENDED, &[left, right]) => {
                return pair(self.mul(left, right), self.high_product(left, right, Opcode::ZEXT)?);
            }
            (Opcode::MATH_SINCOS, _) => {
                let sine = self.math(RowOp { opcode: Opcode::MATH_SIN, ..op })?;
                return pair(sine, self.math(RowOp { opcode: Opcode::MATH_COS, ..op })?);
            }
            _ if self.is_built_in(opcode) => {
                self.value(NewOp::new(opcode, ty, operands).flags(flags))
            }
            _ => self.math(op)?,
        };
        Ok(Values::from_elem(result, 1))
    }

    /// The names of a dialect's ops are qualified.
    fn is_built_in(&self, opcode: Opcode) -> bool {
        opcode.is_llvm_intrinsic() || !self.cx.registry().info(opcode).name.contains('.')
    }

    fn divide(&mut self, dividend: Value, divisor: Value, rounding: Rounding) -> Value {
        let quotient = self.binary(Opcode::SDIV, dividend, divisor);
        let remainder = self.binary(Opcode::SREM, dividend, divisor);
        let is_inexact = self.compare_to(IntPredicate::Ne, remainder, 0);
        // Truncation has rounded a positive quotient down and a negative one up.
        let signs = self.binary(Opcode::XOR, dividend, divisor);
        let side = if rounding == Rounding::Up { IntPredicate::Sge } else { IntPredicate::Slt };
        let went_other_way = self.compare_to(side, signs, 0);
        let is_off = self.binary(Opcode::AND, is_inexact, went_other_way);
        self.round_if(is_off, quotient, rounding)
    }

    fn high_product(&mut self, left: Value, right: Value, extension: Opcode) -> Lowered<Value> {
        let ty = self.ty(left);
        let width = required(self.cx.int_width(self.cx.scalar_type(ty)))?;
        let wide = lower_type(self.cx, self.cx.with_scalar_type(ty, self.cx.int_type(2 * width)))?;
        let [left, right] = [left, right].map(|factor| self.cast(extension, factor, wide));
        let product = self.mul(left, right);
        let high = self.binary(Opcode::LSHR, product, self.number(wide, width.into()));
        Ok(self.cast(Opcode::TRUNC, high, ty))
    }
}
