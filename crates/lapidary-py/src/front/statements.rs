//! Statements, and the targets of assignments.

use lapidary_ir::Value;
use lapidary_py_runtime::abi;
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::expressions::operator;
use super::handlers::Control;
use super::scopes::ScopeKind;
use super::{Front, MAX_OPS};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;

/// A value, or a tuple that has not been made since it may be taken apart at once.
#[derive(Clone)]
pub(super) enum Item {
    One(Value),
    Many(Vec<Item>),
}

/// The ops that get, set and delete a part of an object, and what they are given to find it.
struct Part([Kind; 3], Vec<Value>);

/// The elements of a tuple or list display without a star.
fn plain_elements(expr: &Expr) -> Option<&[Expr]> {
    let (Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. })) = expr
    else {
        return None;
    };
    (!elts.iter().any(Expr::is_starred_expr)).then_some(elts)
}

impl<'a> Front<'a> {
    pub(super) fn statements(&mut self, body: &'a [Stmt]) {
        for stmt in body {
            if self.body.op_count() > MAX_OPS {
                self.fail("the module is too large");
            }
            if self.error.is_none() {
                self.at(stmt, |this| this.statement(stmt));
            }
        }
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(ast::StmtFunctionDef { is_async: true, .. })
            | Stmt::For(ast::StmtFor { is_async: true, .. })
            | Stmt::With(ast::StmtWith { is_async: true, .. }) => _ = self.refuse("'async'"),
            Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => _ = self.fail("invalid syntax"),
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => {}
            Stmt::Expr(it) => _ = self.expression(&it.value),
            Stmt::FunctionDef(it) => self.function_definition(it),
            Stmt::ClassDef(it) => self.class_definition(it),
            Stmt::Return(it) => self.return_value(it.value.as_deref()),
            Stmt::Delete(it) => it.targets.iter().for_each(|target| self.delete(target)),
            Stmt::Assign(it) => self.assignment(&it.targets, &it.value),
            Stmt::AnnAssign(it) => {
                it.value
                    .iter()
                    .for_each(|value| self.assignment(std::slice::from_ref(&it.target), value));
            }
            Stmt::AugAssign(it) => self.augmented(it),
            Stmt::For(it) => self.for_statement(it),
            Stmt::While(it) => self.while_statement(it),
            Stmt::If(it) => self.if_statement(it),
            Stmt::With(it) => self.with_statement(&it.items, &it.body),
            Stmt::Match(it) => self.match_statement(it),
            Stmt::Raise(it) => self.raise_statement(it),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::Assert(it) => self.assertion(it),
            Stmt::Import(it) => self.import_statement(it),
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::Break(_) | Stmt::Continue(_) => self.leave_loop(stmt.is_break_stmt()),
        }
    }

    pub(super) fn return_value(&mut self, value: Option<&'a Expr>) {
        let Some(exit) = self.frame.exit.filter(|_| self.here().kind == ScopeKind::Function) else {
            self.fail("'return' outside function");
            return;
        };
        let value = self.optional(value);
        self.unwind(0, exit, &[value]);
    }

    fn leave_loop(&mut self, is_break: bool) {
        let innermost =
            self.frame.controls.iter().enumerate().rev().find_map(|(at, control)| match *control {
                Control::Loop { next, after } => {
                    Some((at + 1, if is_break { after } else { next }))
                }
                Control::Guarded(..) => None,
            });
        match innermost {
            Some((kept, to)) => self.unwind(kept, to, &[]),
            None if is_break => _ = self.fail("'break' outside loop"),
            None => _ = self.fail("'continue' not properly in loop"),
        }
    }

    fn if_statement(&mut self, it: &'a ast::StmtIf) {
        let after = self.new_block(&[]);
        let others = it.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (test, body) in std::iter::once((Some(&*it.test), &it.body)).chain(others) {
            let next = self.new_block(&[]);
            test.into_iter().for_each(|test| self.unless(test, true, next));
            self.statements(body);
            self.jump(after, &[]);
            self.enter(next);
        }
        self.fall_into(after, &[]);
    }

    fn assertion(&mut self, it: &'a ast::StmtAssert) {
        let holds = self.new_block(&[]);
        self.unless(&it.test, false, holds);
        let message: Vec<_> = it.msg.iter().map(|message| self.expression(message)).collect();
        self.raise_new(abi::Type::AssertionError, &message);
        self.fall_into(holds, &[]);
    }

    fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        if let ([target], Some(elements)) = (targets, plain_elements(value))
            && plain_elements(target).is_some_and(|it| it.len() == elements.len())
        {
            let items =
                elements.iter().map(|element| Item::One(self.expression(element))).collect();
            return self.assign_item(target, Item::Many(items));
        }
        let value = self.expression(value);
        targets.iter().for_each(|target| self.assign(target, value));
    }

    fn materialize(&mut self, item: Item) -> Value {
        match item {
            Item::One(value) => value,
            Item::Many(items) => {
                let values: Vec<_> = items.into_iter().map(|item| self.materialize(item)).collect();
                self.op(Kind::MakeTuple, &values)
            }
        }
    }

    pub(super) fn assign_item(&mut self, target: &'a Expr, item: Item) {
        match (plain_elements(target), item) {
            (Some(targets), Item::Many(items)) if targets.len() == items.len() => {
                targets.iter().zip(items).for_each(|(target, item)| self.assign_item(target, item));
            }
            (_, item) => {
                let value = self.materialize(item);
                self.assign(target, value);
            }
        }
    }

    /// The first `count` items of a list or a tuple that has them.
    pub(super) fn items(&mut self, sequence: Value, count: usize) -> Vec<Value> {
        (0..count).map(|index| self.op(Kind::Item, &[sequence, self.word(index)])).collect()
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Value) {
        self.at(target, |this| match target {
            Expr::Name(name) => this.store_name(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                this.unpack(elts, value)
            }
            Expr::Starred(_) => {
                _ = this.fail("starred assignment target must be in a list or tuple")
            }
            _ => this
                .part(target, true)
                .into_iter()
                .for_each(|part| _ = this.use_part(&part, 1, Some(value))),
        });
    }

    fn unpack(&mut self, targets: &'a [Expr], value: Value) {
        let stars: Vec<_> =
            (0..targets.len()).filter(|&at| targets[at].is_starred_expr()).collect();
        let count = self.word(targets.len());
        let sequence = match *stars {
            [] => self.run(Kind::Unpack, &[value, count]),
            [star] => self.run(Kind::UnpackStarred, &[value, count, self.word(star)]),
            _ => self.fail("multiple starred expressions in assignment"),
        };
        for (target, item) in targets.iter().zip(self.items(sequence, targets.len())) {
            self.assign(target.as_starred_expr().map_or(target, |starred| &starred.value), item);
        }
    }

    /// Evaluates an attribute's or a subscript's operands. A slice is made only if it must be.
    fn part(&mut self, target: &'a Expr, may_be_bounds: bool) -> Option<Part> {
        use Kind::*;
        Some(match target {
            Expr::Attribute(it) => Part(
                [GetAttribute, SetAttribute, DeleteAttribute],
                vec![self.expression(&it.value), self.identifier(&it.attr)],
            ),
            Expr::Subscript(it) => {
                let object = self.expression(&it.value);
                match it.slice.as_slice_expr().filter(|_| may_be_bounds) {
                    Some(slice) => Part(
                        [GetSlice, SetSlice, DeleteItem],
                        [&[object][..], &self.bounds(slice)].concat(),
                    ),
                    None => Part(
                        [GetItem, SetItem, DeleteItem],
                        vec![object, self.expression(&it.slice)],
                    ),
                }
            }
            _ => {
                self.fail("this cannot be assigned to");
                return None;
            }
        })
    }

    fn use_part(
        &mut self,
        Part(kinds, operands): &Part,
        which: usize,
        value: Option<Value>,
    ) -> Value {
        let cache =
            matches!(kinds[which], Kind::GetAttribute | Kind::SetAttribute).then(|| self.word(0));
        self.run(kinds[which], &[operands, value.as_slice(), cache.as_slice()].concat())
    }

    pub(super) fn subscript(&mut self, expr: &'a Expr) -> Value {
        self.part(expr, true).map_or(self.none(), |part| self.use_part(&part, 0, None))
    }

    fn augmented(&mut self, it: &'a ast::StmtAugAssign) {
        let update = |this: &mut Self, old| {
            let operands = [this.word(operator(it.op) as usize), old, this.expression(&it.value)];
            this.run(Kind::InPlace, &operands)
        };
        if let Expr::Name(name) = &*it.target {
            let old = self.load_name(&name.id);
            let new = update(self, old);
            self.store_name(&name.id, new);
        } else if let Some(part) = self.part(&it.target, true) {
            let old = self.use_part(&part, 0, None);
            let new = update(self, old);
            self.use_part(&part, 1, Some(new));
        }
    }

    fn delete(&mut self, target: &'a Expr) {
        match (target, plain_elements(target)) {
            (Expr::Name(name), _) => self.delete_name(&name.id),
            (_, Some(targets)) => targets.iter().for_each(|target| self.delete(target)),
            _ => self
                .part(target, false)
                .into_iter()
                .for_each(|part| _ = self.use_part(&part, 2, None)),
        }
    }
}
