//! The numbers of the entry test. They are exact, or else the test fails.

use lapidary_ir::{Int, IntPredicate, Opcode, Type, Value};
use lapidary_isl::{Binary, Expr};

use super::emit::Tester;
use crate::model::PARAMETER_LIMIT;

/// What no number exceeds, so that the sum of two has 64 bits.
const LIMIT: i128 = 1 << 61;

/// What a number that might exceed that is tested not to. It leaves room for further sums.
const TESTED_LIMIT: i128 = 1 << 56;

/// A 64-bit integer, with bounds that hold if the test passes.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) value: Value,
    least: i128,
    most: i128,
}

impl Number {
    fn magnitude(self) -> i128 {
        self.least.abs().max(self.most.abs())
    }
}

impl Tester<'_, '_> {
    /// Makes the test fail unless a number lies within ±`limit`.
    pub(super) fn limited(&mut self, number: Number, limit: i128) -> Number {
        if number.magnitude() > limit {
            let ty = self.code.body.ty(number.value);
            let bits = self.code.cx.int_width(ty).unwrap_or(64);
            let [half, whole] =
                [limit, 2 * limit].map(|it| self.code.cx.int(ty, Int::from_signed(bits, it)));
            let shifted = self.code.op(Opcode::ADD, ty, &[number.value, half]);
            let fits = self.code.compare(IntPredicate::Ule, shifted, whole);
            self.require(fits);
        }
        Number {
            least: number.least.clamp(-limit, limit),
            most: number.most.clamp(-limit, limit),
            ..number
        }
    }

    fn product(&mut self, first: Number, second: Number) -> Number {
        let corners =
            [first.least, first.most].map(|it| [it * second.least, it * second.most]).concat();
        let (least, most) = (
            corners.iter().copied().min().unwrap_or(0),
            corners.iter().copied().max().unwrap_or(0),
        );
        if least.abs().max(most.abs()) <= LIMIT {
            return Number {
                value: self.code.binary(Opcode::MUL, first.value, second.value),
                least,
                most,
            };
        }
        let wide = self.code.cx.int_type(128);
        let factors = [first, second].map(|it| self.code.op(Opcode::SEXT, wide, &[it.value]));
        let value = self.code.op(Opcode::MUL, wide, &factors);
        let product = self.limited(Number { value, least, most }, TESTED_LIMIT);
        Number { value: self.code.op(Opcode::TRUNC, Type::I64, &[value]), ..product }
    }

    /// An integer of the source, which may be poison where the source does not use it.
    fn integer(&mut self, source: usize) -> Number {
        let value = self.frozen(source);
        let bits = self.code.cx.int_width(self.code.body.ty(value)).unwrap_or(64);
        let is_index = self.code.body.ty(value) == Type::INDEX;
        let (opcode, least, most) = match bits {
            _ if is_index => (Opcode::INDEX_CAST, i64::MIN.into(), i64::MAX.into()),
            1 => (Opcode::ZEXT, 0, 1),
            _ => (Opcode::SEXT, -1 << (bits - 1), (1 << (bits - 1)) - 1),
        };
        let value =
            if bits < 64 || is_index { self.code.op(opcode, Type::I64, &[value]) } else { value };
        self.limited(Number { value, least, most }, PARAMETER_LIMIT)
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Number {
        if let Some(&known) = self.numbers.get(expr) {
            return known;
        }
        let number = self.compute(expr);
        let number =
            if number.magnitude() > LIMIT { self.limited(number, TESTED_LIMIT) } else { number };
        self.numbers.insert(expr.clone(), number);
        number
    }

    fn compute(&mut self, expr: &Expr) -> Number {
        let (operator, parts) = match expr {
            &Expr::Int(number) => {
                let number = number.clamp(-2 * LIMIT, 2 * LIMIT);
                return Number { value: self.code.number(number), least: number, most: number };
            }
            Expr::Name(name) => {
                let entry = self.entry;
                let factors = entry.numbers.iter().filter(|it| it.0 == *name).flat_map(|it| &it.1);
                let one = self.number(&Expr::Int(1));
                let product = factors.fold(one, |product, &source| {
                    let factor = self.integer(source);
                    self.product(product, factor)
                });
                return self.limited(product, PARAMETER_LIMIT);
            }
            Expr::Select(parts) => {
                let (holds, then, otherwise) =
                    (self.truth(&parts[0]), self.number(&parts[1]), self.number(&parts[2]));
                let value = self.code.select(holds, then.value, otherwise.value);
                return Number {
                    value,
                    least: then.least.min(otherwise.least),
                    most: then.most.max(otherwise.most),
                };
            }
            Expr::Binary(operator, parts) => (*operator, parts),
        };
        if is_truth(expr) {
            let holds = self.truth(expr);
            return Number {
                value: self.code.op(Opcode::ZEXT, Type::I64, &[holds]),
                least: 0,
                most: 1,
            };
        }
        let [first, second] = parts.each_ref().map(|it| self.number(it));
        let (opcode, least, most) = match operator {
            Binary::Mul => return self.product(first, second),
            Binary::Add => (Opcode::ADD, first.least + second.least, first.most + second.most),
            Binary::Sub => (Opcode::SUB, first.least - second.most, first.most - second.least),
            Binary::Min => {
                (Opcode::SMIN, first.least.min(second.least), first.most.min(second.most))
            }
            Binary::Max => {
                (Opcode::SMAX, first.least.max(second.least), first.most.max(second.most))
            }
            Binary::Rem => (Opcode::SREM, -second.most, second.most),
            _ => (Opcode::SDIV, first.least.min(0), first.most.max(0)),
        };
        let mut value = self.code.binary(opcode, first.value, second.value);
        if operator == Binary::FloorDiv {
            let rest = self.code.binary(Opcode::SREM, first.value, second.value);
            let borrow = self.code.with_number(Opcode::ASHR, rest, 63);
            value = self.code.binary(Opcode::ADD, value, borrow);
        }
        Number { value, least, most }
    }

    /// Whether an expression is not zero.
    pub(super) fn truth(&mut self, expr: &Expr) -> Value {
        let (operator, first, second) = match expr {
            Expr::Binary(operator, parts) if is_truth(expr) => (*operator, &parts[0], &parts[1]),
            Expr::Select(parts) => {
                let [holds, then, otherwise] = parts.each_ref().map(|it| self.truth(it));
                return self.code.select(holds, then, otherwise);
            }
            _ => {
                let number = self.number(expr).value;
                return self.code.compare(IntPredicate::Ne, number, self.code.number(0));
            }
        };
        let (less, more, gap) = match (operator, first, second) {
            (Binary::And | Binary::Or, ..) => {
                let both = [self.truth(first), self.truth(second)];
                return self.code.op(
                    if operator == Binary::And { Opcode::AND } else { Opcode::OR },
                    Type::I1,
                    &both,
                );
            }
            (Binary::Eq, _, Expr::Int(0)) if is_truth(first) => {
                let holds = self.truth(first);
                return self.code.op(Opcode::XOR, Type::I1, &[holds, Value::TRUE]);
            }
            (Binary::Eq, ..) => {
                let [first, second] = [first, second].map(|it| self.number(it).value);
                return self.code.compare(IntPredicate::Eq, first, second);
            }
            (Binary::Le | Binary::Lt, ..) => (first, second, i128::from(operator == Binary::Lt)),
            _ => (second, first, i128::from(operator == Binary::Gt)),
        };
        // A bound that only a type sets lies beyond all numbers, and need not be one itself.
        let [less, more] = [less, more]
            .map(|it| if let Expr::Int(_) = it { self.compute(it) } else { self.number(it) });
        match gap {
            _ if less.most + gap <= more.least => Value::TRUE,
            0 => self.code.compare(IntPredicate::Sle, less.value, more.value),
            _ => self.code.compare(IntPredicate::Slt, less.value, more.value),
        }
    }
}

fn is_truth(expr: &Expr) -> bool {
    use Binary::{And, Eq, Ge, Gt, Le, Lt, Or};
    matches!(expr, Expr::Binary(And | Or | Eq | Le | Lt | Ge | Gt, _))
}
