//! `for x in generator(...)` as a plain loop: the generator's code, with the body at its `yield`.

use lapidary_ir::{Block, Value};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::names::{Storage, is_builtin};
use super::scopes::Place;
use super::{Frame, Front};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;

/// The most statements and expressions that a generator may have, since each loop gets a copy.
const MAX_NODES: usize = 200;

/// The loop that the generator at hand runs for.
pub(super) struct Consumer<'a> {
    statement: &'a ast::StmtFor,
    frame: Frame<'a>,
    scope: usize,
    after: Block,
}

/// Whether code can run in another's frame, and be left at its `yield` with nothing to clean up.
#[derive(Default)]
struct Inspection {
    nodes: usize,
    yields: usize,
    /// The `yield`s that are statements, outside any `try` and `with`.
    plain_yields: usize,
    guards: usize,
    has_definitions: bool,
}

impl<'a> Visitor<'a> for Inspection {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let is_guard = usize::from(matches!(stmt, Stmt::Try(_) | Stmt::With(_)));
        let is_yield = stmt.as_expr_stmt().is_some_and(|it| it.value.is_yield_expr());
        self.plain_yields += usize::from(is_yield && self.guards == 0);
        self.has_definitions |= matches!(stmt, Stmt::FunctionDef(_) | Stmt::ClassDef(_));
        (self.nodes, self.guards) = (self.nodes + 1, self.guards + is_guard);
        visitor::walk_stmt(self, stmt);
        self.guards -= is_guard;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.nodes += 1;
        self.yields += usize::from(matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_)));
        visitor::walk_expr(self, expr);
    }
}

impl<'a> Front<'a> {
    /// The function of this module that a name stands for whenever it is bound.
    fn only_definition(&self, name: &str) -> Option<&'a ast::StmtFunctionDef> {
        let (scopes, program) = (self.scopes(), self.program);
        let unit = &program.units[self.unit];
        let is_fixed = scopes.resolve(self.scope, name) == Place::Global
            && scopes.mangle(self.scope, name) == name
            && scopes.all[0].bindings.get(name)?.stores == 1
            && scopes.starred.is_empty()
            && !program.survey.may_set(name)
            && !program.has(&format!("{}.{name}", unit.name))
            && !program.has("builtins")
            && !is_builtin(name);
        let mut functions = unit.body.iter().filter_map(Stmt::as_function_def_stmt);
        is_fixed.then(|| functions.find(|it| it.name.id == name && it.decorator_list.is_empty()))?
    }

    fn fusible(&self, call: &ast::ExprCall) -> Option<&'a ast::StmtFunctionDef> {
        let function = self.only_definition(&call.func.as_name_expr()?.id)?;
        let (ast::Arguments { args, keywords, .. }, all) = (&call.arguments, &function.parameters);
        let is_plain = keywords.is_empty()
            && !args.iter().any(Expr::is_starred_expr)
            && [all.len(), all.posonlyargs.len() + all.args.len()] == [args.len(); 2];
        let scope = self.scopes().at(function);
        (is_plain && self.scopes().all[scope].is_generator && scope != self.scope).then_some(())?;
        let mut found = Inspection::default();
        found.visit_body(&function.body);
        let is_simple = found.yields == 1 && found.plain_yields == 1 && !found.has_definitions;
        (is_simple && found.nodes <= MAX_NODES && self.frame.consumer.is_none()).then_some(function)
    }

    /// Emits a loop up to its `else`, if it goes through a generator that can be inlined.
    pub(super) fn fused_loop(&mut self, statement: &'a ast::StmtFor, after: Block) -> Option<()> {
        let call = statement.iter.as_call_expr()?;
        let function = self.fusible(call)?;
        // Its name may not be bound yet.
        self.expression(&call.func);
        let names = function.parameters.iter().map(|it| it.name().to_string());
        let parameters: Vec<_> = names.zip(self.expressions(&call.arguments.args)).collect();
        let (scope, done) = (self.scope, self.join_block());
        let failed = self.in_scope(function, |this| {
            // This loop may be in the body of another over the same generator.
            let outer = this.variables();
            let inner = Frame::new(this.describe(None, this.none()), this.frame.this, done);
            let frame = std::mem::replace(&mut this.frame, inner);
            this.frame.exit = Some(done);
            this.frame.consumer = Some(Box::new(Consumer { statement, frame, scope, after }));
            this.open_scope(&parameters);
            let failed = this.catching(|this| this.statements(&function.body));
            if let Some(consumer) = this.frame.consumer.take() {
                this.frame = consumer.frame;
            }
            this.storage.extend(outer);
            failed
        });
        self.jump(done, &[self.none()]);
        self.enter(failed);
        self.op(Kind::LeaveGenerator, &[]);
        self.jump(self.frame.handler.traced, &[self.line()]);
        self.enter(done);
        Some(())
    }

    fn variables(&self) -> Vec<((usize, String), Storage)> {
        let keys = self.here().bindings.keys().map(|name| (self.scope, name.clone()));
        keys.filter_map(|key| Some((key.clone(), *self.storage.get(&key)?))).collect()
    }

    /// Suspends the generator or, if it is inlined, runs the body of its loop.
    pub(super) fn yield_value(&mut self, item: Value) -> Value {
        let Some(mut consumer) = self.frame.consumer.take() else {
            return self.run(Kind::Yield, &[item]);
        };
        let (statement, after, next) = (consumer.statement, consumer.after, self.new_block(&[]));
        let mut switch = |this: &mut Self| {
            std::mem::swap(&mut this.frame, &mut consumer.frame);
            std::mem::swap(&mut this.scope, &mut consumer.scope);
        };
        switch(self);
        let runs_once = std::mem::take(&mut self.frame.runs_once);
        self.assign(&statement.target, item);
        self.loop_body(&statement.body, next, after);
        self.frame.runs_once = runs_once;
        switch(self);
        self.frame.consumer = Some(consumer);
        self.fall_into(next, &[]);
        self.none()
    }
}
