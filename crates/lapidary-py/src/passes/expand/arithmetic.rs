//! One binary operator on unboxed numbers.
//!
//! Anything but a float unboxes to a NaN, and every operator here gives a NaN for one. So one test of
//! a result stands for those of all the floats that it was made from.

use lapidary_ir::{IntPredicate, NewOp, Opcode, PropsData, StructType, Type, TypeData, Value};
use lapidary_py_runtime::abi::{Binary, INT_LIMIT};

use super::numbers::as_floats;
use super::{Operand, Site};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::types::Types;

/// An `i64` that is less than 2 to the power of `bits`, and no less than the negation of that.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    number: Value,
    bits: u32,
}

const SMALL_BITS: u32 = INT_LIMIT.ilog2();
const WORD_BITS: u32 = 63;

#[derive(Clone, Copy)]
pub(super) enum Number {
    Boxed(Operand),
    Integer(Integer),
    /// A `double`, and whether a NaN may stand for something else than itself.
    Float(Value, bool),
}

/// How an operator is computed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// On integers, with this operator.
    Integral(Binary),
    /// On an integer and itself.
    Square,
    /// On floats, from operands of these types.
    Real(Binary, [Types; 2]),
}

impl Form {
    /// The form for operands of some likely types. Where both would do, `prefers_integers` decides.
    pub(super) fn choose(
        op: Binary,
        likely: [Types; 2],
        right_constant: Option<i64>,
        prefers_integers: bool,
    ) -> Option<Self> {
        use Binary::{Add, Div, DivMod, MatMul, Mul, Pow, Sub};
        let integral = match op {
            _ if !likely.iter().all(|it| it.meets(Types::SMALL)) => None,
            Pow if right_constant == Some(2) => Some(Self::Square),
            Div | Pow | MatMul | DivMod => None,
            _ => Some(Self::Integral(op)),
        };
        let real = match op {
            Add | Sub | Mul | Pow => as_floats(likely),
            Div => Some(likely).filter(|it| it.iter().all(|it| it.meets(Types::UNBOXED))),
            _ => None,
        };
        let real = real.map(|types| Self::Real(op, types));
        if prefers_integers { integral.or(real) } else { real.or(integral) }
    }

    pub(super) fn result(self) -> Types {
        if let Self::Real(..) = self { Types::FLOAT } else { Types::SMALL }
    }
}

impl Site<'_> {
    /// The boxed operands of a form that gives an integer must be known to be small.
    pub(super) fn operate(&mut self, form: Form, operands: [Number; 2]) -> Number {
        let (op, [left, right]) = match form {
            Form::Real(op, types) => return self.on_floats(op, operands, types),
            Form::Integral(op) => (op, operands),
            Form::Square => (Binary::Mul, [operands[0]; 2]),
        };
        let [x, y] = [left, right].map(|it| match it {
            Number::Integer(integer) => integer,
            Number::Boxed(operand) => self.unboxed(operand.value),
            Number::Float(..) => unreachable!("a float has no integral form"),
        });
        Number::Integer(self.on_integers(op, x, y))
    }

    /// The value, once a float that may stand for something else has been tested.
    pub(super) fn boxed(&mut self, number: Number) -> Value {
        match number {
            Number::Boxed(operand) => operand.value,
            Number::Integer(integer) => {
                let small = self.narrowed(integer);
                self.op(Kind::BoxInt, &[small])
            }
            Number::Float(float, _) => self.op(Kind::BoxFloat, &[float]),
        }
    }

    fn unboxed(&mut self, small: Value) -> Integer {
        let number = self.op(Kind::AsInt, &[small]);
        let bits_of = |it: i64| i64::BITS - (it ^ it >> WORD_BITS).leading_zeros();
        Integer { number, bits: self.body().known_number(number).map_or(SMALL_BITS, bits_of) }
    }

    fn narrowed(&mut self, integer: Integer) -> Value {
        if integer.bits > SMALL_BITS {
            self.require_small(integer.number);
        }
        integer.number
    }

    fn on_floats(&mut self, op: Binary, operands: [Number; 2], types: [Types; 2]) -> Number {
        let [(x, first_is_unsure), (y, second_is_unsure)] = [0, 1].map(|at| match operands[at] {
            Number::Float(float, is_unsure) => (float, is_unsure),
            Number::Integer(integer) => {
                // A quotient of integers is rounded only once.
                let number =
                    if op == Binary::Div { self.narrowed(integer) } else { integer.number };
                (self.cast(Opcode::SITOFP, number, Type::F64), false)
            }
            Number::Boxed(it) => {
                let is_sure = it.is(Types::FLOAT) || !types[at].meets(Types::FLOAT);
                (self.converted(Operand { likely: types[at], ..it }), !is_sure)
            }
        });
        let opcode = match op {
            Binary::Add => Opcode::FADD,
            Binary::Sub => Opcode::FSUB,
            Binary::Mul => Opcode::FMUL,
            Binary::Div => {
                let is_defined = self.floats_are("une", y, self.double(0.0));
                self.require(is_defined);
                Opcode::FDIV
            }
            _ => return Number::Float(self.call_external(Type::F64, "py_power", &[x, y]), true),
        };
        Number::Float(self.compute(opcode, &[x, y]), first_is_unsure || second_is_unsure)
    }

    /// A sum, a difference or a product of so many bits, unless it overflows a word.
    fn widening(&mut self, opcode: Opcode, name: &str, both: [Value; 2], bits: u32) -> Integer {
        if bits <= WORD_BITS {
            return Integer { number: self.compute(opcode, &both), bits };
        }
        let fields = [Type::I64, Type::I1].into();
        let pair =
            self.table().cx().intern_type(TypeData::Struct(StructType { fields, packed: false }));
        let checked = self.call_external(pair, &format!("llvm.s{name}.with.overflow.i64"), &both);
        let [number, overflows] = [(0, Type::I64), (1, Type::I1)].map(|(index, ty)| {
            let props = self.table().cx().props(PropsData::Path([index].into()));
            self.build(NewOp::new(Opcode::EXTRACTVALUE, ty, &[checked]).props(props))
        });
        let fits = self.not(overflows);
        self.require(fits);
        Integer { number, bits: WORD_BITS }
    }

    fn on_integers(&mut self, op: Binary, left: Integer, right: Integer) -> Integer {
        let (x, y, most) = (left.number, right.number, left.bits.max(right.bits));
        let constant = self.body().known_number(y).filter(|&it| it >= 0);
        let (number, bits) = match op {
            Binary::Add => return self.widening(Opcode::ADD, "add", [x, y], most + 1),
            Binary::Sub => return self.widening(Opcode::SUB, "sub", [x, y], most + 1),
            Binary::Mul => {
                return self.widening(Opcode::MUL, "mul", [x, y], left.bits + right.bits + 1);
            }
            Binary::FloorDiv => (self.divide(false, x, y), left.bits),
            Binary::Mod => (self.divide(true, x, y), right.bits),
            Binary::Shr => {
                self.require_that(IntPredicate::Ult, y, self.word(64));
                (self.compute(Opcode::ASHR, &[x, y]), left.bits)
            }
            Binary::Shl => {
                self.require_that(IntPredicate::Ult, y, self.word(64));
                let shifted = self.compute(Opcode::SHL, &[x, y]);
                let bits = left.bits + constant.map_or(64, |it| it.min(64) as u32);
                if bits > WORD_BITS {
                    let restored = self.compute(Opcode::ASHR, &[shifted, y]);
                    self.require_that(IntPredicate::Eq, restored, x);
                }
                (shifted, bits.min(WORD_BITS))
            }
            Binary::And => {
                (self.compute(Opcode::AND, &[x, y]), constant.map_or(most, |_| right.bits))
            }
            Binary::Or => (self.compute(Opcode::OR, &[x, y]), most),
            _ => (self.compute(Opcode::XOR, &[x, y]), most),
        };
        Integer { number, bits }
    }

    /// The quotient, rounded down, or the remainder of that. The divisor must be positive.
    fn divide(&mut self, is_remainder: bool, x: Value, y: Value) -> Value {
        match self.body().known_number(y).filter(|&it| it > 0 && it.count_ones() == 1) {
            Some(power) if is_remainder => {
                return self.compute(Opcode::AND, &[x, self.signed(power - 1)]);
            }
            Some(power) => {
                return self.compute(Opcode::ASHR, &[x, self.word(power.ilog2() as usize)]);
            }
            None => self.require_that(IntPredicate::Sgt, y, self.word(0)),
        }
        // With its bits flipped, a negative dividend rounds down as a positive one does.
        let sign = self.compute(Opcode::ASHR, &[x, self.word(63)]);
        let positive = self.compute(Opcode::XOR, &[x, sign]);
        let opcode = if is_remainder { Opcode::UREM } else { Opcode::UDIV };
        let part = self.compute(opcode, &[positive, y]);
        let part = self.compute(Opcode::XOR, &[part, sign]);
        if !is_remainder {
            return part;
        }
        let correction = self.compute(Opcode::AND, &[sign, y]);
        self.compute(Opcode::ADD, &[part, correction])
    }
}
