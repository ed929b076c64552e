//! Expressions, as values and as conditions.

use lapidary_ir::{Block, Type, Value};
use lapidary_py_runtime::abi::{self, Binary, Comparison, INT_LIMIT, Singleton, Unary};
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Number, Operator, UnaryOp};
use ruff_text_size::Ranged;

use super::Front;
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::{Object, Objects, define};
use crate::types::Types;

pub(super) fn operator(op: Operator) -> Binary {
    let same = Binary::ALL.iter().find(|it| it.text() == op.as_str());
    *same.expect("the runtime has every operator")
}

impl<'a> Front<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Value {
        self.at(expr, |this| this.evaluate(expr))
    }

    pub(super) fn optional(&mut self, expr: Option<&'a Expr>) -> Value {
        expr.map_or(self.none(), |expr| self.expression(expr))
    }

    pub(super) fn expressions(&mut self, exprs: &'a [Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Value {
        match expr {
            Expr::Name(it) => self.load_name(&it.id),
            Expr::NoneLiteral(_) => self.none(),
            Expr::EllipsisLiteral(_) => self.singleton(Singleton::Ellipsis),
            Expr::BooleanLiteral(it) => self.boolean(it.value),
            Expr::NumberLiteral(it) => self.number(&it.value),
            Expr::StringLiteral(it) => self.literal(it.value.to_str(), it),
            Expr::BytesLiteral(it) => self.bytes(&it.value.bytes().collect::<Vec<_>>()),
            Expr::FString(it) => self.formatted(it),
            Expr::Attribute(it) => self.attribute(it),
            Expr::Subscript(_) => self.subscript(expr),
            Expr::Call(it) => self.call_expression(it),
            Expr::BinOp(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                self.binary(operator(it.op), left, right)
            }
            Expr::UnaryOp(it) => self.unary(it),
            Expr::BoolOp(it) => self.short_circuit(it),
            Expr::Compare(it) => self.comparison(it),
            Expr::If(it) => {
                let (otherwise, join) = (self.new_block(&[]), self.join_block());
                self.unless(&it.test, true, otherwise);
                let value = self.expression(&it.body);
                self.jump(join, &[value]);
                self.enter(otherwise);
                let value = self.expression(&it.orelse);
                self.fall_into(join, &[value])
            }
            Expr::Named(it) => {
                let value = self.expression(&it.value);
                self.assign(&it.target, value);
                value
            }
            Expr::Lambda(it) => self.function(it, it.parameters.as_deref(), self.none(), |this| {
                this.return_value(Some(&it.body))
            }),
            Expr::Tuple(it) => self.tuple_display(&it.elts),
            Expr::List(it) => self.list_display(&it.elts),
            Expr::Set(it) => self.set_display(&it.elts),
            Expr::Dict(it) => self.dict_display(&it.items),
            Expr::Slice(it) => {
                let bounds = self.bounds(it);
                self.op(Kind::MakeSlice, &bounds)
            }
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => self.comprehension(expr),
            Expr::Generator(it) => self.generator_expression(it),
            Expr::Yield(it) => {
                let value = self.optional(it.value.as_deref());
                self.yield_value(value)
            }
            Expr::YieldFrom(it) => self.yield_from(&it.value),
            Expr::Await(_) => self.refuse("'await'"),
            Expr::Starred(_) => self.fail("can't use starred expression here"),
            Expr::TString(_) | Expr::IpyEscapeCommand(_) => self.fail("invalid syntax"),
        }
    }

    pub(super) fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let operands = [self.word(op as usize), left, right];
        crate::passes::fold_arithmetic(self.table(), &operands)
            .unwrap_or_else(|| self.run(Kind::Binary, &operands))
    }

    pub(super) fn bounds(&mut self, slice: &'a ast::ExprSlice) -> [Value; 3] {
        [&slice.lower, &slice.upper, &slice.step].map(|bound| self.optional(bound.as_deref()))
    }

    fn number(&mut self, number: &Number) -> Value {
        match number {
            Number::Float(number) => self.float(*number),
            Number::Complex { .. } => self.refuse("a complex number"),
            Number::Int(number) => match number.as_i64().filter(|&it| it < INT_LIMIT) {
                Some(small) => self.small(small),
                None => {
                    let made =
                        define(self.module.symbols_mut(), "int", false, |it, _| it.unbound());
                    let held = self.load(Type::PTR, Field::Variable, made, 0);
                    self.or_else(held, |this| {
                        let digits = this.string(&number.to_string());
                        let value = this.run(Kind::MakeInt, &[digits]);
                        this.store(value, Field::Variable, made, 0);
                        value
                    })
                }
            },
        }
    }

    /// The parser gives U+FFFD for a surrogate, which a string cannot hold.
    fn literal(&mut self, text: &str, node: impl Ranged) -> Value {
        let source = || self.program.files[self.unit].text[node.range()].to_ascii_lowercase();
        let escapes = ["\\ud", "\\u0000d"]
            .map(|start| "89abcdef".chars().map(move |it| format!("{start}{it}")));
        if text.contains('\u{FFFD}')
            && escapes.into_iter().flatten().any(|escape| source().contains(&escape))
        {
            return self.refuse("a surrogate in a string");
        }
        self.string(text)
    }

    fn formatted(&mut self, it: &'a ast::ExprFString) -> Value {
        let mut parts = Vec::new();
        for part in &it.value {
            match part {
                ast::FStringPart::Literal(text) => parts.push(self.literal(text, text)),
                ast::FStringPart::FString(inner) => self.fields(&inner.elements, &mut parts),
            }
        }
        self.joined(&parts)
    }

    fn joined(&mut self, parts: &[Value]) -> Value {
        match *parts {
            [] => self.string(""),
            [only] => only,
            _ => self.op(Kind::Join, parts),
        }
    }

    fn fields(&mut self, elements: &'a ast::InterpolatedStringElements, parts: &mut Vec<Value>) {
        for element in elements {
            let field = match element {
                ast::InterpolatedStringElement::Interpolation(field) => field,
                ast::InterpolatedStringElement::Literal(text) => {
                    parts.push(self.literal(text, text));
                    continue;
                }
            };
            parts.extend(field.debug_text.as_ref().map(|text| self.string(text.as_str())));
            let (mut value, mut spec) = (self.expression(&field.expression), Vec::new());
            field.format_spec.iter().for_each(|inner| self.fields(&inner.elements, &mut spec));
            let converter = match field.conversion {
                ast::ConversionFlag::Str => Some(self.class(abi::Type::Str)),
                ast::ConversionFlag::Ascii => self.native("ascii"),
                ast::ConversionFlag::None
                    if field.debug_text.is_none() || field.format_spec.is_some() =>
                {
                    None
                }
                _ => self.native("repr"),
            };
            converter
                .into_iter()
                .for_each(|converter| value = self.call_value(converter, &[value]));
            let spec = self.joined(&spec);
            parts.push(self.run(Kind::Format, &[value, spec]));
        }
    }

    fn unary(&mut self, it: &'a ast::ExprUnaryOp) -> Value {
        let operand = self.expression(&it.operand);
        let op = match (it.op, self.decode(operand)) {
            (UnaryOp::Not, _) => {
                let is_true = self.ask(Kind::Truth, &[operand]);
                let is_false = self.not(is_true);
                return self.op(Kind::BoxBool, &[is_false]);
            }
            (UnaryOp::USub, Some(Object::Small(number))) if -number < INT_LIMIT => {
                return self.small(-number);
            }
            (UnaryOp::USub, Some(Object::Float(number))) => return self.float(-number),
            (UnaryOp::USub, _) => Unary::Neg,
            (UnaryOp::UAdd, _) => Unary::Pos,
            (UnaryOp::Invert, _) => Unary::Invert,
        };
        self.run(Kind::Unary, &[self.word(op as usize), operand])
    }

    fn short_circuit(&mut self, it: &'a ast::ExprBoolOp) -> Value {
        let (join, mut value) = (self.join_block(), self.expression(&it.values[0]));
        for next in &it.values[1..] {
            let is_true = self.ask(Kind::Truth, &[value]);
            self.leave_if(is_true, it.op == BoolOp::Or, join, &[value]);
            value = self.expression(next);
        }
        self.fall_into(join, &[value])
    }

    /// One comparison: its result, or with `Kind::Test` only the truth of that.
    pub(super) fn compare(&mut self, kind: Kind, op: CmpOp, left: Value, right: Value) -> Value {
        let holds = match Comparison::ALL.iter().find(|it| it.text() == op.as_str()) {
            Some(&rich) => return self.run(kind, &[self.word(rich as usize), left, right]),
            None if matches!(op, CmpOp::Is | CmpOp::IsNot) => self.same(left, right),
            None => self.ask(Kind::Contains, &[right, left]),
        };
        let holds = if matches!(op, CmpOp::IsNot | CmpOp::NotIn) { self.not(holds) } else { holds };
        self.op(Kind::BoxBool, &[holds])
    }

    fn comparison(&mut self, it: &'a ast::ExprCompare) -> Value {
        let (join, mut left, mut result) = (self.join_block(), self.expression(&it.left), None);
        for (&op, next) in it.ops.iter().zip(&it.comparators) {
            if let Some(result) = result {
                let is_true = self.ask(Kind::Truth, &[result]);
                self.leave_if(is_true, false, join, &[result]);
            }
            let right = self.expression(next);
            (result, left) = (Some(self.compare(Kind::Compare, op, left, right)), right);
        }
        self.fall_into(join, &[result.unwrap_or(left)])
    }

    /// Goes on if the truth of an expression is `wanted`, and otherwise to a block.
    pub(super) fn unless(&mut self, expr: &'a Expr, wanted: bool, otherwise: Block) {
        self.at(expr, |this| match expr {
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => {
                this.unless(&it.operand, !wanted, otherwise)
            }
            Expr::BoolOp(it) if (it.op == BoolOp::And) == wanted => {
                it.values.iter().for_each(|part| this.unless(part, wanted, otherwise));
            }
            Expr::BoolOp(it) => {
                let decided = this.new_block(&[]);
                it.values.iter().for_each(|part| this.unless(part, !wanted, decided));
                this.jump(otherwise, &[]);
                this.enter(decided);
            }
            Expr::Compare(it) => {
                let (fails, mut left) = (
                    if wanted { otherwise } else { this.new_block(&[]) },
                    this.expression(&it.left),
                );
                for (&op, next) in it.ops.iter().zip(&it.comparators) {
                    let right = this.expression(next);
                    let answer = this.compare(Kind::Test, op, left, right);
                    let holds = this.same(answer, this.boolean(true));
                    this.leave_if(holds, false, fails, &[]);
                    left = right;
                }
                if !wanted {
                    this.jump(otherwise, &[]);
                    this.enter(fails);
                }
            }
            _ => {
                let value = this.expression(expr);
                let is_true = match this.decode(value) {
                    Some(Object::Small(number)) => (number != 0).into(),
                    _ if value == this.boolean(true) => Value::TRUE,
                    _ => this.ask(Kind::Truth, &[value]),
                };
                this.leave_if(is_true, !wanted, otherwise, &[]);
            }
        });
    }

    fn yield_from(&mut self, iterable: &'a Expr) -> Value {
        let iterable = self.expression(iterable);
        let (inner, step, done) =
            (self.run(Kind::Iter, &[iterable]), self.join_block(), self.new_block(&[]));
        // What is thrown in arrives as null, and goes on to the inner generator.
        let sent = self.fall_into(step, &[self.none()]);
        let item = self.run(Kind::Delegate, &[inner, sent]);
        let has_ended = self.same(item, self.singleton(Singleton::Stop));
        self.leave_if(has_ended, true, done, &[]);
        let item = self.known(item, Types::ANY);
        let sent = self.op(Kind::Yield, &[item]);
        self.jump(step, &[sent]);
        self.enter(done);
        self.op(Kind::Delegated, &[])
    }
}
