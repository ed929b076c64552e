//! The built-in functions that come to a few instructions.

use lapidary_ir::{IntPredicate, Opcode, Type, Value};
use lapidary_py_runtime::abi::{self, Comparison, INT_LIMIT, Unary, offset};

use super::containers::SIZED;
use super::{Operand, Site};
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::{Object, Objects};
use crate::types::Types;

impl Site<'_> {
    pub(super) fn builtin(&mut self, name: &str, args: &[Operand]) {
        let is_number = |operand: Operand| operand.may_be(Types::UNBOXED);
        match (name, args) {
            ("len", &[container]) if container.may_be(SIZED) => self.case(|site| {
                let len = site.length_of_any(container);
                site.give_boxed(Kind::BoxInt, len);
            }),
            ("abs", &[operand]) => self.unary(Unary::Abs, operand),
            ("min" | "max", &[first, second]) => {
                let op = if name == "min" { Comparison::Lt } else { Comparison::Gt };
                self.order(op, second, first, |site, replaces| {
                    let chosen =
                        site.compute(Opcode::SELECT, &[replaces, second.value, first.value]);
                    site.give(chosen);
                });
            }
            ("int", &[operand]) => self.truncate(operand),
            ("float" | "math.sqrt" | "math.sin" | "math.cos", &[operand]) if is_number(operand) => {
                self.case(|site| {
                    let number = site.converted(operand);
                    // Outside its domain each gives a NaN, and so leaves the error to the runtime.
                    let result = match name.strip_prefix("math.") {
                        Some("sqrt") => site.compute(Opcode::SQRT, &[number]),
                        Some(function) => site.call_external(Type::F64, function, &[number]),
                        None => number,
                    };
                    site.give_float(result);
                })
            }
            ("ord", &[text]) if text.may_be(Types::STR) => self.case(|site| {
                site.only(text, Types::STR);
                let len = site.length(text.value);
                site.require_that(IntPredicate::Eq, len, site.word(1));
                let code = site.letter(text.value, site.word(0));
                site.give_boxed(Kind::BoxInt, code);
            }),
            ("chr", &[code]) if code.may_be(Types::SMALL) => self.case(|site| {
                let code = site.integer(code);
                site.require_that(IntPredicate::Ult, code, site.word(128));
                site.give_character(code);
            }),
            ("type", &[object]) => self.by_encoding(
                object,
                |site, class| site.class(class),
                |site, shape| site.load(Type::PTR, Field::Header, shape, offset::CLASS),
            ),
            ("isinstance", &[object, class]) => self.is_instance(object, class),
            _ => {}
        }
    }

    fn truncate(&mut self, operand: Operand) {
        self.identity(operand, Types::SMALL);
        if operand.may_be(Types::FLOAT) {
            self.case(|site| {
                let number = site.op(Kind::AsFloat, &[operand.value]);
                let magnitude = site.compute(Opcode::FABS, &[number]);
                let fits = site.floats_are("olt", magnitude, site.double(INT_LIMIT as f64));
                site.only_if(fits);
                let whole = site.cast(Opcode::FPTOSI, number, Type::I64);
                site.give_boxed(Kind::BoxInt, whole);
            });
        }
    }

    /// Gives what follows from the class of a number or from the shape of an object.
    fn by_encoding(
        &mut self,
        operand: Operand,
        of_number: impl Fn(&Self, abi::Type) -> Value,
        of_shape: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.case(|site| {
            site.only_object(operand);
            let shape = site.load(Type::PTR, Field::Shape, operand.value, 0);
            let result = of_shape(site, shape);
            site.give(result);
        });
        self.case(|site| {
            let is_small = site.is(operand.value, Types::SMALL);
            site.give_if(is_small, of_number(site, abi::Type::Int));
            site.give(of_number(site, abi::Type::Float));
        });
    }

    /// The built-in classes that a constant lists, if their instances are all that have their layouts.
    fn layouts(&self, classes: Value) -> Option<Vec<abi::Type>> {
        use abi::Type::{Deque, Float, Int};
        let layout = |&class: &Value| match self.decode(class)? {
            Object::Class(it) if it as u8 <= Deque as u8 || matches!(it, Int | Float) => Some(it),
            _ => None,
        };
        self.items_of(classes).unwrap_or(&[classes]).iter().map(layout).collect()
    }

    fn is_instance(&mut self, object: Operand, class: Operand) {
        if let Some(layouts) = self.layouts(class.value) {
            let of_number = |site: &Self, class| site.boolean(layouts.contains(&class));
            return self.by_encoding(object, of_number, |site, shape| {
                let kind = site.load(Type::I8, Field::Header, shape, offset::KIND);
                let is_any = layouts.iter().fold(Value::FALSE, |is_any, &layout| {
                    let is_it = site.same(kind, site.table().cx().uint(Type::I8, layout as u64));
                    site.compute(Opcode::OR, &[is_any, is_it])
                });
                site.op(Kind::BoxBool, &[is_any])
            });
        }
        self.case(|site| {
            site.only_object(object);
            let shape = site.load(Type::PTR, Field::Shape, object.value, 0);
            let own = site.load(Type::PTR, Field::Header, shape, offset::CLASS);
            site.require_that(IntPredicate::Eq, own, class.value);
            site.give(site.boolean(true));
        });
    }
}
