//! `try`, `with`, and the clean-up on the way out of them.

use lapidary_ir::{Block, Type, Value};
use ruff_python_ast::{self as ast, Stmt};

use super::Front;
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;

/// Where a pending exception goes.
#[derive(Clone, Copy)]
pub(super) struct Handler {
    /// It takes the line, and adds that to the traceback.
    pub(super) traced: Block,
    /// For an exception whose traceback has this frame already.
    pub(super) silent: Block,
}

/// What must be done on leaving a statement.
#[derive(Clone, Copy)]
pub(super) enum Cleanup<'a> {
    Finally(&'a [Stmt]),
    /// Calling a bound `__exit__`.
    Exit(Value),
    /// Going back to handling an earlier exception, or none.
    Restore(Value),
    Unbind(&'a str),
}

/// A statement that the code at hand is in.
#[derive(Clone, Copy)]
pub(super) enum Control<'a> {
    Loop {
        next: Block,
        after: Block,
    },
    /// With the handler that is outside it.
    Guarded(Cleanup<'a>, Handler),
}

impl<'a> Front<'a> {
    pub(super) fn tracing_into(&mut self, silent: Block) -> Handler {
        let (here, traced) = (self.block(), self.new_block(&[Type::I64]));
        let line = self.enter(traced);
        self.op(Kind::Trace, &[self.frame.code, line]);
        self.jump(silent, &[]);
        self.enter(here);
        Handler { traced, silent }
    }

    /// Emits code whose exceptions go to the block that this returns.
    pub(super) fn catching(&mut self, emit: impl FnOnce(&mut Self)) -> Block {
        let caught = self.new_block(&[]);
        let inner = self.tracing_into(caught);
        let outer = std::mem::replace(&mut self.frame.handler, inner);
        emit(self);
        self.frame.handler = outer;
        caught
    }

    fn clean_up(&mut self, cleanup: Cleanup<'a>) {
        match cleanup {
            Cleanup::Finally(body) => self.statements(body),
            Cleanup::Exit(exit) => _ = self.call_value(exit, &[self.none(); 3]),
            Cleanup::Restore(earlier) => _ = self.op(Kind::Handle, &[earlier]),
            Cleanup::Unbind(name) => {
                self.store_name(name, self.none());
                self.store_name(name, self.unbound());
            }
        }
    }

    /// Emits code with a clean-up after it. An exception goes to `failed` instead, which may go on.
    fn guarded(
        &mut self,
        cleanup: Cleanup<'a>,
        emit: impl FnOnce(&mut Self),
        failed: impl FnOnce(&mut Self),
    ) {
        self.frame.controls.push(Control::Guarded(cleanup, self.frame.handler));
        let (caught, after) = (self.catching(emit), self.new_block(&[]));
        self.frame.controls.pop();
        self.clean_up(cleanup);
        self.jump(after, &[]);
        self.enter(caught);
        failed(self);
        self.fall_into(after, &[]);
    }

    /// The same for a clean-up that cannot raise, and so can run while an exception is pending.
    fn finally(&mut self, cleanup: Cleanup<'a>, emit: impl FnOnce(&mut Self)) {
        self.guarded(cleanup, emit, |this| {
            this.clean_up(cleanup);
            this.leave(this.frame.handler.silent, &[]);
        });
    }

    /// Takes the pending exception, and emits code that runs while it is being handled.
    fn handling(&mut self, emit: impl FnOnce(&mut Self, Value)) {
        let exception = self.op(Kind::Catch, &[]);
        let earlier = self.op(Kind::Handle, &[exception]);
        self.finally(Cleanup::Restore(earlier), |this| emit(this, exception));
    }

    fn raise_on(&mut self, exception: Value) {
        self.op(Kind::ResumeRaising, &[exception]);
        self.leave(self.frame.handler.silent, &[]);
    }

    /// Cleans up after the statements inside the first `kept`, and jumps.
    pub(super) fn unwind(&mut self, kept: usize, to: Block, args: &[Value]) {
        let (controls, handler) = (self.frame.controls.clone(), self.frame.handler);
        while self.frame.controls.len() > kept {
            if let Some(Control::Guarded(cleanup, outer)) = self.frame.controls.pop() {
                self.frame.handler = outer;
                self.clean_up(cleanup);
            }
        }
        (self.frame.controls, self.frame.handler) = (controls, handler);
        self.leave(to, args);
    }

    pub(super) fn try_statement(&mut self, it: &'a ast::StmtTry) {
        if it.is_star {
            self.refuse("'except*'");
        } else if it.finalbody.is_empty() {
            self.try_except(it);
        } else {
            self.guarded(
                Cleanup::Finally(&it.finalbody),
                |this| this.try_except(it),
                |this| {
                    this.handling(|this, exception| {
                        this.statements(&it.finalbody);
                        this.raise_on(exception);
                    });
                },
            );
        }
    }

    fn try_except(&mut self, it: &'a ast::StmtTry) {
        if it.handlers.is_empty() {
            return self.statements(&it.body);
        }
        let (caught, after) =
            (self.catching(|this| this.statements(&it.body)), self.new_block(&[]));
        self.statements(&it.orelse);
        self.jump(after, &[]);
        self.enter(caught);
        self.handling(|this, exception| {
            let handled = this.new_block(&[]);
            for (index, ast::ExceptHandler::ExceptHandler(clause)) in it.handlers.iter().enumerate()
            {
                let next = this.new_block(&[]);
                this.at(clause, |this| {
                    if clause.type_.is_none() && index + 1 < it.handlers.len() {
                        this.fail("default 'except:' must be last");
                    }
                    this.except_clause(clause, exception, next);
                });
                this.jump(handled, &[]);
                this.enter(next);
            }
            this.raise_on(exception);
            this.fall_into(handled, &[]);
        });
        self.fall_into(after, &[]);
    }

    fn except_clause(
        &mut self,
        clause: &'a ast::ExceptHandlerExceptHandler,
        exception: Value,
        next: Block,
    ) {
        if let Some(classes) = &clause.type_ {
            let classes = self.expression(classes);
            let matches = self.ask(Kind::Matches, &[exception, classes]);
            self.leave_if(matches, false, next, &[]);
        }
        let Some(name) = &clause.name else { return self.statements(&clause.body) };
        self.store_name(name, exception);
        self.finally(Cleanup::Unbind(name), |this| this.statements(&clause.body));
    }

    pub(super) fn with_statement(&mut self, items: &'a [ast::WithItem], body: &'a [Stmt]) {
        /// As many blocks as CPython can nest.
        const MAX_ITEMS: usize = 20;
        let Some((item, rest)) = items.split_first() else { return self.statements(body) };
        if items.len() > MAX_ITEMS {
            self.fail("too many statically nested blocks");
            return;
        }
        let manager = self.expression(&item.context_expr);
        let exit = self.run(Kind::FindExit, &[manager]);
        let entered = self.run(Kind::Enter, &[manager]);
        let inner = |this: &mut Self| {
            item.optional_vars.iter().for_each(|target| this.assign(target, entered));
            this.with_statement(rest, body);
        };
        self.guarded(Cleanup::Exit(exit), inner, |this| {
            this.handling(|this, exception| {
                let is_swallowed = this.ask(Kind::Exit, &[exit, exception]);
                let goes_on = this.not(is_swallowed);
                this.when(goes_on, |this| this.raise_on(exception));
            });
        });
    }

    pub(super) fn raise_statement(&mut self, it: &'a ast::StmtRaise) {
        let operands: Vec<_> =
            it.exc.iter().chain(&it.cause).map(|it| self.expression(it)).collect();
        if !operands.is_empty() {
            return self
                .raise(if operands.len() == 1 { Kind::Raise } else { Kind::RaiseFrom }, &operands);
        }
        self.run(Kind::RaiseAgain, &[]);
        self.leave(self.frame.handler.silent, &[]);
    }
}
