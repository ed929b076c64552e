//! The ops of math: LLVM's intrinsic where there is one, and otherwise libm or a few ops.

use lapidary_ir::{Flags, FloatKind, FloatPredicate, IntPredicate, NewOp, Opcode, Type, Value};

use super::arith::RowOp;
use super::runtime::{Behaviour, mangled};
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, refuse, required};

/// The ops that have an intrinsic of their own name.
const INTRINSICS: [&str; 16] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp2", "log", "log10", "log2", "sin",
    "sinh", "tan", "tanh", "trunc",
];

/// Those that only libm has. `exp(x) - 1` and `log(1 + x)` would lose all precision near zero.
const LIBRARY: [&str; 8] = ["acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "log1p"];

// MLIR's rounding modes. The one that remains takes ties away from zero.
const TO_NEAREST_EVEN: i64 = 0;
const DOWNWARD: i64 = 1;
const UPWARD: i64 = 2;
const TOWARD_ZERO: i64 = 3;

impl Builder<'_> {
    pub(super) fn math(&mut self, op: RowOp<'_>) -> Lowered<Value> {
        let RowOp { opcode, flags, ty, operands } = op;
        let name = self.cx.registry().info(opcode).name.strip_prefix("math.").unwrap_or_default();
        Ok(match (opcode, operands) {
            (Opcode::MATH_POWF, _) => self.intrinsic("pow", op),

            _ if INTRINSICS.contains(&name) => self.intrinsic(name, op),
            _ if LIBRARY.contains(&name) => self.each_lane(op, |b, op| b.library(name, op))?,
            (Opcode::MATH_FPOWI, [_, _]) => self.each_lane(op, Self::float_power)?,
            (Opcode::MATH_IPOWI, [_, _]) => self.each_lane(op, Self::integer_power)?,
            (Opcode::MATH_RSQRT, [_]) => {
                let root = self.value(NewOp::new(Opcode::SQRT, ty, operands).flags(flags));
                let one = self.float(ty, true);
                self.promising(Opcode::FDIV, flags, one, root)
            }
            (Opcode::MATH_CLAMPF, &[value, least, greatest]) => {
                let capped = self.promising(Opcode::MINIMUM, flags, value, greatest);
                self.promising(Opcode::MAXIMUM, flags, capped, least)
            }
            (Opcode::MATH_ISNAN, &[value]) => self.compare_floats("uno", value, value)?,
            (Opcode::MATH_ISINF, &[value]) => self.against_infinity("oeq", value)?,
            (Opcode::MATH_ISFINITE, &[value]) => self.against_infinity("olt", value)?,
            (Opcode::MATH_ISNORMAL, &[value]) => {
                let is_finite = self.against_infinity("olt", value)?;
                let magnitude = self.unary(Opcode::FABS, value);
                let is_large =
                    self.compare_floats("oge", magnitude, self.least_normal(self.ty(value))?)?;
                self.binary(Opcode::AND, is_finite, is_large)
            }
            _ => return refuse("it has no lowering to LLVM IR"),
        })
    }

    fn pure_call(&mut self, name: &str, flags: Flags, ty: Type, args: &[Value]) -> Value {
        let result = self.call_named(name, Behaviour::Pure, ty, args);
        if let Some(call) = self.body.defining_op(result) {
            self.body.set_flags(call, flags & Flags::FAST);
        }
        result
    }

    fn intrinsic(&mut self, name: &str, op: RowOp<'_>) -> Value {
        let name = format!("llvm.{name}.{}", mangled(self.cx, op.ty));
        self.pure_call(&name, op.flags, op.ty, op.operands)
    }

    fn library(&mut self, name: &str, op: RowOp<'_>) -> Lowered<Value> {
        let (suffix, ty) = match required(self.cx.float_kind(op.ty))? {
            FloatKind::Half | FloatKind::BFloat | FloatKind::Single => ("f", Type::F32),
            FloatKind::Double => ("", op.ty),
            FloatKind::X87 | FloatKind::DoubleDouble => ("l", op.ty),
            FloatKind::Quad => ("f128", op.ty),
        };
        let argument = self.cast(Opcode::FPEXT, *required(op.operands.first())?, ty);
        let result = self.pure_call(&format!("{name}{suffix}"), op.flags, ty, &[argument]);
        Ok(self.cast(Opcode::FPTRUNC, result, op.ty))
    }

    fn each_lane(
        &mut self,
        op: RowOp<'_>,
        scalar: impl Fn(&mut Self, RowOp<'_>) -> Lowered<Value>,
    ) -> Lowered<Value> {
        if !self.cx.is_vector(op.ty) {
            return scalar(self, op);
        }
        self.collect_lanes(op.ty, |b, index| {
            let lanes: Values = op.operands.iter().map(|&vector| b.lane(vector, index)).collect();
            scalar(b, RowOp { ty: b.cx.scalar_type(op.ty), operands: &lanes, ..op })
        })
    }

    fn compare_floats(&mut self, predicate: &str, left: Value, right: Value) -> Lowered<Value> {
        let predicate = required(FloatPredicate::from_name(predicate.as_bytes()))?;
        let (ty, flags) = (
            self.cx.with_scalar_type(self.ty(left), Type::I1),
            Flags::NONE.with_float_predicate(predicate),
        );
        Ok(self.value(NewOp::new(Opcode::FCMP, ty, &[left, right]).flags(flags)))
    }

    fn against_infinity(&mut self, predicate: &str, value: Value) -> Lowered<Value> {
        let (magnitude, infinity) =
            (self.unary(Opcode::FABS, value), self.infinity(self.ty(value)));
        self.compare_floats(predicate, magnitude, infinity)
    }

    fn least_normal(&self, ty: Type) -> Lowered<Value> {
        let bits = match required(self.cx.float_kind(self.cx.scalar_type(ty)))? {
            FloatKind::Half => 1 << 10,
            FloatKind::BFloat => 1 << 7,
            FloatKind::Single => 1 << 23,
            FloatKind::Double => 1 << 52,
            // Its significand spells out the leading bit.
            FloatKind::X87 => 3 << 63,
            FloatKind::Quad => 1 << 112,
            FloatKind::DoubleDouble => return required(None),
        };
        Ok(self.cx.float(ty, bits))
    }

    /// Corrects `nearest`, the truncation of `exact` with ties to even, for one of MLIR's rounding
    /// modes. LLVM's constrained intrinsics only assume a mode, and do not bring it about.
    pub(super) fn round_again(
        &mut self,
        exact: Value,
        nearest: Value,
        mode: i64,
    ) -> Lowered<Value> {
        let (wide, narrow) = (self.ty(exact), self.ty(nearest));
        let kind =
            self.cx.float_kind(self.cx.scalar_type(narrow)).filter(|&kind| kind != FloatKind::X87);
        let Some(kind) = kind else { return refuse("it has a rounding mode for 'f80'") };
        let encoding = self.cx.with_scalar_type(narrow, self.cx.int_type(kind.bits()));
        let bits = self.cast(Opcode::BITCAST, nearest, encoding);
        let [smaller, larger] = [Opcode::SUB, Opcode::ADD].map(|step| {
            let neighbour = self.binary(step, bits, self.number(encoding, 1));
            self.cast(Opcode::BITCAST, neighbour, narrow)
        });
        let [wanted, found, next] = [exact, nearest, larger].map(|value| {
            let widened = self.cast(Opcode::FPEXT, value, wide);
            self.unary(Opcode::FABS, widened)
        });
        let (is_over, is_under) = (
            self.compare_floats("ogt", found, wanted)?,
            self.compare_floats("olt", found, wanted)?,
        );
        let (inward, outward) =
            (self.select(is_over, smaller, nearest), self.select(is_under, larger, nearest));
        let zero = self.cx.zero(wide);
        let (goes_outward, otherwise) = match mode {
            TO_NEAREST_EVEN => return Ok(nearest),
            TOWARD_ZERO => return Ok(inward),
            DOWNWARD => (self.compare_floats("olt", exact, zero)?, inward),
            UPWARD => (self.compare_floats("ogt", exact, zero)?, inward),
            _ => {
                let (below, above) = (
                    self.binary(Opcode::FSUB, wanted, found),
                    self.binary(Opcode::FSUB, next, wanted),
                );
                (self.compare_floats("oeq", below, above)?, nearest)
            }
        };
        Ok(self.select(goes_outward, outward, otherwise))
    }

    /// Squares and multiplies, for an unsigned exponent of at least two bits.
    fn power(
        &mut self,
        multiply: Opcode,
        flags: Flags,
        [one, base, exponent]: [Value; 3],
    ) -> Value {
        let first = [one, base, exponent];
        let (done, header) = (self.new_block(&[]), self.new_block(&self.types(&first)));
        self.jump(header, &first);
        let carried = self.enter(header);
        let (total, square, bits) = (carried[0], carried[1], carried[2]);
        let is_odd = self.cast(Opcode::TRUNC, bits, Type::I1);
        let product = self.promising(multiply, flags, total, square);
        let total = self.select(is_odd, product, total);
        let square = self.promising(multiply, flags, square, square);
        let bits = self.binary(Opcode::LSHR, bits, self.number_like(bits, 1));
        let again = self.compare_to(IntPredicate::Ne, bits, 0);
        self.branch(again, (header, &[total, square, bits]), (done, &[]));
        self.enter(done);
        total
    }

    /// The exponent in at least 32 bits.
    fn widened(&mut self, exponent: Value) -> Value {
        let is_narrow = self.cx.int_width(self.ty(exponent)) < Some(32);
        if is_narrow { self.cast(Opcode::SEXT, exponent, Type::I32) } else { exponent }
    }

    fn float_power(&mut self, op: RowOp<'_>) -> Lowered<Value> {
        let (base, exponent) = (op.operands[0], self.widened(op.operands[1]));
        if self.ty(exponent) == Type::I32 {
            let name = format!("llvm.powi.{}.i32", mangled(self.cx, op.ty));
            return Ok(self.pure_call(&name, op.flags, op.ty, &[base, exponent]));
        }
        let (one, magnitude) = (self.float(op.ty, true), self.unary(Opcode::ABS, exponent));
        let power = self.power(Opcode::FMUL, Flags::NONE, [one, base, magnitude]);
        let inverse = self.binary(Opcode::FDIV, one, power);
        let is_negative = self.compare_to(IntPredicate::Slt, exponent, 0);
        Ok(self.select(is_negative, inverse, power))
    }

    /// A negative power is zero but for the bases 1 and -1, to which only its parity matters.
    fn integer_power(&mut self, op: RowOp<'_>) -> Lowered<Value> {
        let (base, exponent) = (op.operands[0], self.widened(op.operands[1]));
        let power = self.power(Opcode::MUL, Flags::NONE, [self.number(op.ty, 1), base, exponent]);
        let magnitude = self.unary(Opcode::ABS, base);
        let is_unit = self.compare_to(IntPredicate::Eq, magnitude, 1);
        let is_natural = self.compare_to(IntPredicate::Sge, exponent, 0);
        let is_whole = self.binary(Opcode::OR, is_unit, is_natural);
        Ok(self.select(is_whole, power, self.number(op.ty, 0)))
    }
}
