//! Arithmetic and comparisons on small integers and floats.
//!
//! Anything but a float unboxes to a NaN, so one test of a result stands for those of both operands.

use lapidary_ir::{FloatPredicate, IntPredicate, NewOp, Opcode, Type, TypeData, Value};
use lapidary_py_runtime::abi::{Binary, Comparison, INT_BASE, INT_ZERO, Unary};

use super::{Operand, Site};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::types::Types;

const PLAIN: Types = Types(Types::SMALL.0 | Types::FLOAT.0);

impl Site<'_> {
    pub(super) fn double(&self, number: f64) -> Value {
        self.table().cx().float(Type::F64, number.to_bits().into())
    }

    /// Compares floats by a predicate as LLVM spells it.
    pub(super) fn floats_are(&mut self, predicate: &str, left: Value, right: Value) -> Value {
        self.fcmp(
            FloatPredicate::from_name(predicate.as_bytes()).expect("it is spelt right"),
            left,
            right,
        )
    }

    pub(super) fn require_that(&mut self, predicate: IntPredicate, left: Value, right: Value) {
        let holds = self.icmp(predicate, left, right);
        self.require(holds);
    }

    /// The number of a small integer. Anything else tries the next case.
    pub(super) fn integer(&mut self, operand: Operand) -> Value {
        self.only(operand, Types::SMALL);
        self.op(Kind::AsInt, &[operand.value])
    }

    fn integers(&mut self, left: Operand, right: Operand) -> [Value; 2] {
        if left.is(Types::SMALL) || right.is(Types::SMALL) || left.value == right.value {
            self.only(if left.is(Types::SMALL) { right } else { left }, Types::SMALL);
        } else {
            let bits = [left, right].map(|it| self.cast(Opcode::PTRTOINT, it.value, Type::I64));
            let common = self.compute(Opcode::AND, &bits);
            let are_small = self.icmp(IntPredicate::Uge, common, self.word(INT_BASE as usize));
            self.only_if(are_small);
        }
        [left, right].map(|it| self.op(Kind::AsInt, &[it.value]))
    }

    /// Gives an integer, unless it is too large to be small.
    pub(super) fn give_integer(&mut self, number: Value) {
        let encoded = self.plus(number, INT_ZERO as i64);
        self.require_that(IntPredicate::Uge, encoded, self.word(INT_BASE as usize));
        self.give_boxed(Kind::BoxInt, number);
    }

    /// Gives a float, unless it is a NaN.
    pub(super) fn give_float(&mut self, number: Value) {
        let is_number = self.floats_are("ord", number, self.double(0.0));
        self.only_if(is_number);
        self.give_boxed(Kind::BoxFloat, number);
    }

    /// A float's number, that of a small integer if that is likely, or else a NaN.
    pub(super) fn converted(&mut self, operand: Operand) -> Value {
        if !operand.may_be(Types::FLOAT) {
            let number = self.integer(operand);
            return self.cast(Opcode::SITOFP, number, Type::F64);
        }
        let float = self.op(Kind::AsFloat, &[operand.value]);
        if !operand.may_be(Types::SMALL) {
            return float;
        }
        let (join, is_small) = (self.new_block(&[Type::F64]), self.is(operand.value, Types::SMALL));
        self.leave_if(is_small, false, join, &[float]);
        let number = self.op(Kind::AsInt, &[operand.value]);
        let number = self.cast(Opcode::SITOFP, number, Type::F64);
        self.jump(join, &[number]);
        self.enter(join)
    }

    /// Adds the case for two operands of which one at least is a float.
    fn with_floats(
        &mut self,
        left: Operand,
        right: Operand,
        emit: impl FnOnce(&mut Self, [Value; 2]),
    ) {
        if left.may_be(PLAIN)
            && right.may_be(PLAIN)
            && (left.may_be(Types::FLOAT) || right.may_be(Types::FLOAT))
        {
            // Only one may be converted, or two integers could come this way.
            let follows_integers = left.may_be(Types::SMALL) && right.may_be(Types::SMALL);
            let narrow = |it: Operand| match follows_integers && it.may_be(Types::FLOAT) {
                true => Operand { likely: Types::FLOAT, ..it },
                false => it,
            };
            self.case(|site| {
                let numbers = [left, right].map(|it| site.converted(narrow(it)));
                emit(site, numbers);
            });
        }
    }

    pub(super) fn arithmetic(&mut self, op: Binary, left: Operand, right: Operand) {
        let is_square = op == Binary::Pow && self.as_small(right.value) == Some(2);
        let has_integer_case =
            is_square || !matches!(op, Binary::Div | Binary::Pow | Binary::MatMul | Binary::DivMod);
        if has_integer_case && left.may_be(Types::SMALL) && right.may_be(Types::SMALL) {
            self.case(|site| {
                let [x, y] = site.integers(left, right);
                if is_square {
                    site.on_integers(Binary::Mul, x, x)
                } else {
                    site.on_integers(op, x, y)
                }
            });
        }
        let opcode = match op {
            Binary::Add => Opcode::FADD,
            Binary::Sub => Opcode::FSUB,
            Binary::Mul => Opcode::FMUL,
            Binary::Div if left.may_be(PLAIN) && right.may_be(PLAIN) => {
                return self.case(|site| site.divide(left, right));
            }
            _ => return,
        };
        self.with_floats(left, right, |site, numbers| {
            let result = site.compute(opcode, &numbers);
            if [left, right].iter().all(|it| it.is(Types::FLOAT) || it.is(Types::SMALL)) {
                site.give_boxed(Kind::BoxFloat, result);
            } else {
                site.give_float(result);
            }
        });
    }

    fn divide(&mut self, left: Operand, right: Operand) {
        let numbers = [left, right].map(|it| self.converted(it));
        let is_defined = self.floats_are("une", numbers[1], self.double(0.0));
        self.require(is_defined);
        let quotient = self.compute(Opcode::FDIV, &numbers);
        self.give_float(quotient);
    }

    fn multiply(&mut self, x: Value, y: Value) -> Value {
        /// A small integer times one below this cannot overflow a word.
        const SAFE_FACTOR: u64 = 1 << 13;
        if [x, y].iter().any(|&it| {
            self.body().known_number(it).is_some_and(|it| it.unsigned_abs() < SAFE_FACTOR)
        }) {
            return self.compute(Opcode::MUL, &[x, y]);
        }
        let fields = [Type::I64, Type::I1].into();
        let pair = self
            .table()
            .cx()
            .intern_type(TypeData::Struct(lapidary_ir::StructType { fields, packed: false }));
        let both = self.call_external(pair, "llvm.smul.with.overflow.i64", &[x, y]);
        let [product, overflows] = [(0, Type::I64), (1, Type::I1)].map(|(index, ty)| {
            let props = self.table().cx().props(lapidary_ir::PropsData::Path([index].into()));
            self.build(NewOp::new(Opcode::EXTRACTVALUE, ty, &[both]).props(props))
        });
        let fits = self.not(overflows);
        self.require(fits);
        product
    }

    fn on_integers(&mut self, op: Binary, x: Value, y: Value) {
        let shift = self
            .body()
            .known_number(y)
            .filter(|&it| it > 0 && it.count_ones() == 1)
            .map(i64::trailing_zeros);
        let (number, may_grow) = match (op, shift) {
            (Binary::Add, _) => (self.compute(Opcode::ADD, &[x, y]), true),
            (Binary::Sub, _) => (self.compute(Opcode::SUB, &[x, y]), true),
            (Binary::Mul, _) => (self.multiply(x, y), true),
            (Binary::FloorDiv, Some(shift)) => {
                (self.compute(Opcode::ASHR, &[x, self.word(shift as usize)]), false)
            }
            (Binary::Mod, Some(shift)) => {
                (self.compute(Opcode::AND, &[x, self.word((1 << shift) - 1)]), false)
            }
            (Binary::FloorDiv | Binary::Mod, None) => {
                self.require_that(IntPredicate::Sgt, y, self.word(0));
                // With its bits flipped, a negative dividend rounds down as a positive one does.
                let sign = self.compute(Opcode::ASHR, &[x, self.word(63)]);
                let positive = self.compute(Opcode::XOR, &[x, sign]);
                let part = self.compute(
                    if op == Binary::Mod { Opcode::UREM } else { Opcode::UDIV },
                    &[positive, y],
                );
                let part = self.compute(Opcode::XOR, &[part, sign]);
                let correction = self.compute(
                    Opcode::AND,
                    &[sign, if op == Binary::Mod { y } else { self.word(0) }],
                );
                (self.compute(Opcode::ADD, &[part, correction]), false)
            }
            (Binary::Shl | Binary::Shr, _) => {
                self.require_that(IntPredicate::Ult, y, self.word(64));
                let shifted = self
                    .compute(if op == Binary::Shl { Opcode::SHL } else { Opcode::ASHR }, &[x, y]);
                if op == Binary::Shl {
                    let restored = self.compute(Opcode::ASHR, &[shifted, y]);
                    self.require_that(IntPredicate::Eq, restored, x);
                }
                (shifted, op == Binary::Shl)
            }
            (Binary::And, _) => (self.compute(Opcode::AND, &[x, y]), false),
            (Binary::Or, _) => (self.compute(Opcode::OR, &[x, y]), false),
            _ => (self.compute(Opcode::XOR, &[x, y]), false),
        };
        if may_grow { self.give_integer(number) } else { self.give_boxed(Kind::BoxInt, number) }
    }

    /// Adds the cases that compare numbers, each of which `finish` ends.
    pub(super) fn order(
        &mut self,
        op: Comparison,
        left: Operand,
        right: Operand,
        finish: impl Fn(&mut Self, Value),
    ) {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt};
        let predicates =
            [(Slt, "olt"), (Sle, "ole"), (Eq, "oeq"), (Ne, "une"), (Sgt, "ogt"), (Sge, "oge")];
        let (of_integers, of_floats) = predicates[op as usize];
        if left.may_be(Types::SMALL) && right.may_be(Types::SMALL) {
            self.case(|site| {
                site.integers(left, right);
                // The encoding keeps the order.
                let [x, y] =
                    [left, right].map(|it| site.cast(Opcode::PTRTOINT, it.value, Type::I64));
                let holds = site.icmp(of_integers, x, y);
                finish(site, holds);
            });
        }
        self.with_floats(left, right, |site, [x, y]| {
            let are_numbers = site.floats_are("ord", x, y);
            site.only_if(are_numbers);
            let holds = site.floats_are(of_floats, x, y);
            finish(site, holds);
        });
    }

    pub(super) fn unary(&mut self, op: Unary, operand: Operand) {
        if operand.may_be(Types::SMALL) && op != Unary::Pos {
            self.case(|site| {
                let number = site.integer(operand);
                let negated = site
                    .compute(Opcode::SUB, &[site.signed(-i64::from(op == Unary::Invert)), number]);
                let result = if op == Unary::Abs {
                    site.compute(Opcode::SMAX, &[number, negated])
                } else {
                    negated
                };
                site.give_integer(result);
            });
        }
        if operand.may_be(Types::FLOAT) && matches!(op, Unary::Neg | Unary::Abs) {
            self.case(|site| {
                let number = site.op(Kind::AsFloat, &[operand.value]);
                let result = site
                    .compute(if op == Unary::Neg { Opcode::FNEG } else { Opcode::FABS }, &[number]);
                site.give_float(result);
            });
        }
    }

    /// The length of a range.
    pub(super) fn count(&mut self, start: Operand, stop: Operand, step: Operand) {
        let is_descending = self.as_small(step.value).is_some_and(|step| step < 0);
        self.case(|site| {
            let ([first, last], mut stride) = (site.integers(start, stop), site.integer(step));
            let distance = site
                .compute(Opcode::SUB, &if is_descending { [first, last] } else { [last, first] });
            if is_descending {
                stride = site.compute(Opcode::SUB, &[site.word(0), stride]);
            }
            site.require_that(IntPredicate::Sgt, stride, site.word(0));
            let (distance, slack) =
                (site.compute(Opcode::SMAX, &[distance, site.word(0)]), site.plus(stride, -1));
            let padded = site.compute(Opcode::ADD, &[distance, slack]);
            let count = site.compute(Opcode::UDIV, &[padded, stride]);
            site.give_integer(count);
        });
    }
}
