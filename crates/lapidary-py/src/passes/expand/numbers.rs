//! Testing, unboxing and comparing small integers and floats, and the operators with one operand.

use lapidary_ir::{FloatPredicate, IntPredicate, Opcode, Type, Value};
use lapidary_py_runtime::abi::{Comparison, INT_BASE, INT_ZERO, Unary};

use super::{Operand, Site};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::types::Types;

/// What two operands of some likely types are taken for, in the case that one at least is a float.
pub(super) fn as_floats(likely: [Types; 2]) -> Option<[Types; 2]> {
    let all_may_be = |types| likely.iter().all(|it| it.meets(types));
    (all_may_be(Types::UNBOXED) && (likely[0] | likely[1]).meets(Types::FLOAT)).then_some(())?;
    // Only one may be converted, or two integers could come this way.
    let is_float = |it: Types| all_may_be(Types::SMALL) && it.meets(Types::FLOAT);
    Some(likely.map(|it| if is_float(it) { Types::FLOAT } else { it }))
}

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

    /// Goes on only if all are small integers, and otherwise tries the next case.
    pub(super) fn only_integers(&mut self, operands: &[Operand]) {
        let mut unknown = Vec::new();
        for &Operand { value, .. } in operands.iter().filter(|it| !it.is(Types::SMALL)) {
            unknown.extend((!unknown.contains(&value)).then_some(value));
        }
        let are_small = match *unknown {
            [] => return,
            [only] => self.is(only, Types::SMALL),
            [first, ref others @ ..] => {
                let mut common = self.cast(Opcode::PTRTOINT, first, Type::I64);
                for &other in others {
                    let bits = self.cast(Opcode::PTRTOINT, other, Type::I64);
                    common = self.compute(Opcode::AND, &[common, bits]);
                }
                self.icmp(IntPredicate::Uge, common, self.word(INT_BASE as usize))
            }
        };
        self.only_if(are_small);
    }

    pub(super) fn require_small(&mut self, number: Value) {
        let encoded = self.plus(number, INT_ZERO as i64);
        self.require_that(IntPredicate::Uge, encoded, self.word(INT_BASE as usize));
    }

    /// Gives an integer, unless it is too large to be small.
    fn give_integer(&mut self, number: Value) {
        self.require_small(number);
        self.give_boxed(Kind::BoxInt, number);
    }

    /// Tries the next case for a NaN, which is what anything but a float unboxes to.
    pub(super) fn only_number(&mut self, float: Value) {
        let is_number = self.floats_are("ord", float, self.double(0.0));
        self.only_if(is_number);
    }

    /// Gives a float, unless it is a NaN.
    pub(super) fn give_float(&mut self, number: Value) {
        self.only_number(number);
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
                site.only_integers(&[left, right]);
                // The encoding keeps the order.
                let [x, y] =
                    [left, right].map(|it| site.cast(Opcode::PTRTOINT, it.value, Type::I64));
                let holds = site.icmp(of_integers, x, y);
                finish(site, holds);
            });
        }
        if let Some(types) = as_floats([left.likely, right.likely]) {
            self.case(|site| {
                let [x, y] = [(left, types[0]), (right, types[1])]
                    .map(|(it, likely)| site.converted(Operand { likely, ..it }));
                let are_numbers = site.floats_are("ord", x, y);
                site.only_if(are_numbers);
                let holds = site.floats_are(of_floats, x, y);
                finish(site, holds);
            });
        }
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
            site.only_integers(&[start, stop, step]);
            let [first, last, mut stride] =
                [start, stop, step].map(|it| site.op(Kind::AsInt, &[it.value]));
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
