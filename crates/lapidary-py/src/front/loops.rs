//! Loops and comprehensions. `range`, `enumerate`, `zip` and `reversed` become counters, not objects.

use lapidary_ir::{Block, IntPredicate, Opcode, Type, Value};
use lapidary_py_runtime::abi::{self, Binary, Singleton};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::Front;
use super::handlers::Control;
use super::statements::Item;
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::types::Types;

/// What a loop goes through. It holds only Python values, so a generator can capture it.
enum Source {
    /// An iterable that has not been asked for its iterator yet.
    Unopened(Value),
    /// What `pyHIR.iterate` gave.
    Items(Value),
    /// Integers: the first, the step, and how many there are unless they go on for ever.
    Count(Value, Value, Option<Value>),
    Zip(Vec<Source>),
    /// The items come first, but are second in the pair.
    Enumerate(Box<[Source; 2]>),
}

type Advance<'a> = Box<dyn FnOnce(&mut Front<'a>, Value, Block) -> Item + 'a>;

impl<'a> Front<'a> {
    fn source(&mut self, expr: &'a Expr) -> Source {
        let is_plain = |call: &&ast::ExprCall| {
            call.arguments.keywords.is_empty()
                && !call.arguments.args.iter().any(Expr::is_starred_expr)
        };
        let as_builtin = |expr: &'a Expr| {
            let call = expr.as_call_expr().filter(is_plain)?;
            Some((self.builtin_name(&call.func)?, &*call.arguments.args))
        };
        let inner = as_builtin(expr).and_then(|(_, args)| as_builtin(args.first()?));
        match (as_builtin(expr), inner) {
            (Some(("range", args @ [_, ..])), _) if args.len() <= 3 => self.range(args, false),
            (Some(("reversed", [_])), Some(("range", args @ ([_] | [_, _])))) => {
                self.range(args, true)
            }
            (Some(("enumerate", [items, start @ ..])), _) if start.len() <= 1 => {
                let items = self.source(items);
                let start = start.first().map_or(self.small(0), |start| self.expression(start));
                let numbers = Source::Count(self.index(start), self.small(1), None);
                Source::Enumerate(Box::new([self.open(items), numbers]))
            }
            (Some(("zip", args @ [_, ..])), _) => {
                let all: Vec<_> = args.iter().map(|arg| self.source(arg)).collect();
                Source::Zip(all.into_iter().map(|source| self.open(source)).collect())
            }
            _ => Source::Unopened(self.expression(expr)),
        }
    }

    fn open(&mut self, source: Source) -> Source {
        let Source::Unopened(iterable) = source else { return source };
        Source::Items(self.run(Kind::Iterate, &[iterable]))
    }

    fn opened(&mut self, expr: &'a Expr, target: &Expr) -> Source {
        let method = expr.as_call_expr().and_then(|call| call.func.as_attribute_expr());
        let may_lend = target.is_tuple_expr() && method.is_some_and(|it| it.attr.id == "items");
        self.at(expr, |this| {
            let source = match this.source(expr) {
                Source::Unopened(items) if may_lend => {
                    Source::Unopened(this.run(Kind::Lend, &[items]))
                }
                source => source,
            };
            this.open(source)
        })
    }

    fn index(&mut self, value: Value) -> Value {
        if self.as_small(value).is_some() { value } else { self.run(Kind::Index, &[value]) }
    }

    fn range(&mut self, args: &'a [Expr], is_reversed: bool) -> Source {
        let values = self.expressions(args);
        let (mut bounds, first) =
            ([self.small(0), self.small(0), self.small(1)], usize::from(args.len() == 1));
        values
            .into_iter()
            .enumerate()
            .for_each(|(at, value)| bounds[first + at] = self.index(value));
        if is_reversed {
            let [stop, start] =
                [0, 1].map(|at| self.binary(Binary::Sub, bounds[at], self.small(1)));
            bounds = [start, stop, self.small(-1)];
        }
        Source::Count(bounds[0], bounds[2], Some(self.run(Kind::Count, &bounds)))
    }

    /// Emits what comes before a loop, and returns what emits each step, given its number and the end.
    fn prepare(&mut self, source: Source) -> Advance<'a> {
        match source {
            Source::Unopened(source) | Source::Items(source) => {
                Box::new(move |this, index, done| {
                    let item = this.run(Kind::Advance, &[source, index]);
                    let has_ended = this.same(item, this.singleton(Singleton::Stop));
                    this.leave_if(has_ended, true, done, &[]);
                    Item::One(this.known(item, Types::ANY))
                })
            }
            Source::Count(start, step, count) => self.prepare_count(start, step, count),
            Source::Zip(sources) => {
                let all: Vec<_> = sources.into_iter().map(|source| self.prepare(source)).collect();
                Box::new(move |this, index, done| {
                    Item::Many(all.into_iter().map(|it| it(this, index, done)).collect())
                })
            }
            Source::Enumerate(sources) => {
                let [items, numbers] = sources.map(|source| self.prepare(source));
                Box::new(move |this, index, done| {
                    let item = items(this, index, done);
                    Item::Many(vec![numbers(this, index, done), item])
                })
            }
        }
    }

    fn prepare_count(&mut self, start: Value, step: Value, count: Option<Value>) -> Advance<'a> {
        // No loop runs for long enough to take these beyond the small integers.
        let modest = self
            .as_small(start)
            .zip(self.as_small(step))
            .filter(|it| it.0.abs() < 1 << 40 && it.1.abs() <= 4);
        let (count, next) =
            (count.map(|count| self.op(Kind::AsInt, &[count])), self.variable(start));
        Box::new(move |this, index, done| {
            if let Some(count) = count {
                let goes_on = this.icmp(IntPredicate::Slt, index, count);
                this.leave_if(goes_on, false, done, &[]);
            }
            if let Some((start, step)) = modest {
                let distance = this.compute(Opcode::MUL, &[index, this.signed(step)]);
                let number = this.plus(distance, start);
                return Item::One(this.op(Kind::BoxInt, &[number]));
            }
            let number = this.read(Type::PTR, next);
            let after = this.binary(Binary::Add, number, step);
            this.write(after, next);
            Item::One(number)
        })
    }

    /// Emits a loop whose body is given the block that starts the next round. It goes on after the last.
    fn repeat(&mut self, source: Source, target: &'a Expr, body: impl FnOnce(&mut Self, Block)) {
        let (advance, runs_once) =
            (self.prepare(source), std::mem::take(&mut self.frame.runs_once));
        let [head, next, done] =
            [&[Type::I64][..], &[], &[]].map(|arguments| self.new_block(arguments));
        let index = self.fall_into(head, &[self.word(0)]);
        let item = advance(self, index, done);
        self.assign_item(target, item);
        body(self, next);
        self.fall_into(next, &[]);
        let index = self.plus(index, 1);
        self.jump(head, &[index]);
        self.enter(done);
        self.frame.runs_once = runs_once;
    }

    pub(super) fn loop_body(&mut self, body: &'a [ast::Stmt], next: Block, after: Block) {
        self.frame.controls.push(Control::Loop { next, after });
        self.statements(body);
        self.frame.controls.pop();
    }

    pub(super) fn for_statement(&mut self, it: &'a ast::StmtFor) {
        let after = self.new_block(&[]);
        if self.fused_loop(it, after).is_none() {
            let source = self.opened(&it.iter, &it.target);
            self.repeat(source, &it.target, |this, next| this.loop_body(&it.body, next, after));
        }
        self.statements(&it.orelse);
        self.fall_into(after, &[]);
    }

    pub(super) fn while_statement(&mut self, it: &'a ast::StmtWhile) {
        let [head, done, after] = [(); 3].map(|()| self.new_block(&[]));
        let runs_once = std::mem::take(&mut self.frame.runs_once);
        self.fall_into(head, &[]);
        self.unless(&it.test, true, done);
        self.loop_body(&it.body, head, after);
        self.jump(head, &[]);
        self.enter(done);
        self.frame.runs_once = runs_once;
        self.statements(&it.orelse);
        self.fall_into(after, &[]);
    }

    fn clauses(
        &mut self,
        source: Source,
        clauses: &'a [ast::Comprehension],
        body: &mut dyn FnMut(&mut Self),
    ) {
        /// Each takes a level of recursion here.
        const MAX_CLAUSES: usize = 100;
        if clauses[0].is_async || clauses.len() > MAX_CLAUSES {
            self.refuse(if clauses[0].is_async {
                "'async'"
            } else {
                "a comprehension with so many clauses"
            });
            return;
        }
        self.repeat(source, &clauses[0].target, |this, next| {
            clauses[0].ifs.iter().for_each(|test| this.unless(test, true, next));
            let Some(inner) = clauses.get(1) else { return body(this) };
            let source = this.opened(&inner.iter, &inner.target);
            this.clauses(source, &clauses[1..], body);
        });
    }

    /// Runs a comprehension in this frame, though tracebacks show it as one of its own.
    fn inline(
        &mut self,
        node: impl Ranged,
        clauses: &'a [ast::Comprehension],
        is_lazy: bool,
        mut body: impl FnMut(&mut Self),
    ) {
        let (source, after, outer) = (
            self.opened(&clauses[0].iter, &clauses[0].target),
            self.new_block(&[]),
            self.frame.code,
        );
        let failed = self.in_scope(node, |this| {
            this.frame.code = this.describe(None, this.none());
            this.open_scope(&[]);
            this.catching(|this| this.clauses(source, clauses, &mut body))
        });
        self.frame.code = outer;
        self.jump(after, &[]);
        self.enter(failed);
        if is_lazy {
            self.op(Kind::LeaveGenerator, &[]);
        }
        self.jump(self.frame.handler.traced, &[self.line()]);
        self.enter(after);
    }

    pub(super) fn comprehension(&mut self, expr: &'a Expr) -> Value {
        let (make, add, clauses, parts) = match expr {
            Expr::ListComp(it) => (Kind::MakeList, Kind::Append, &it.generators, vec![&*it.elt]),
            Expr::SetComp(it) => (Kind::MakeSet, Kind::Add, &it.generators, vec![&*it.elt]),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                (Kind::MakeDict, Kind::SetItem, generators, vec![&**key, value])
            }
            _ => return self.fail("invalid syntax"),
        };
        let made = self.op(make, &[]);
        self.inline(expr, clauses, false, |this| {
            let operands: Vec<_> =
                std::iter::once(made).chain(parts.iter().map(|it| this.expression(it))).collect();
            this.run(add, &operands);
        });
        made
    }

    pub(super) fn generator_expression(&mut self, it: &'a ast::ExprGenerator) -> Value {
        let source = self.opened(&it.generators[0].iter, &it.generators[0].target);
        self.in_scope(it, |this| {
            let code = this.describe(None, this.none());
            this.generator(code, |this| {
                this.open_scope(&[]);
                this.clauses(source, &it.generators, &mut |this| {
                    let item = this.expression(&it.elt);
                    this.run(Kind::Yield, &[item]);
                });
            })
        })
    }

    /// A built-in that goes through a generator expression, as one loop.
    pub(super) fn consume(
        &mut self,
        name: &str,
        callee: &'a Expr,
        it: &'a ast::ExprGenerator,
    ) -> Value {
        let initial = match name {
            "sum" => self.small(0),
            "any" | "all" => self.boolean(name == "all"),
            _ => self.op(if name == "set" { Kind::MakeSet } else { Kind::MakeList }, &[]),
        };
        let (total, join, outer) = (self.variable(initial), self.join_block(), self.frame.handler);
        self.inline(it, &it.generators, true, |this| {
            let item = this.expression(&it.elt);
            // What the built-in itself raises does not pass through the generator.
            let inner = std::mem::replace(&mut this.frame.handler, outer);
            match name {
                "sum" => {
                    let sum = this.read(Type::PTR, total);
                    let sum = this.binary(Binary::Add, sum, item);
                    this.write(sum, total);
                }
                "any" | "all" => {
                    let is_true = this.ask(Kind::Truth, &[item]);
                    this.leave_if(is_true, name == "any", join, &[this.boolean(name == "any")]);
                }
                _ => {
                    _ = this
                        .run(if name == "set" { Kind::Add } else { Kind::Append }, &[initial, item])
                }
            }
            this.frame.handler = inner;
        });
        let mut result = self.read(Type::PTR, total);
        if name == abi::Type::Tuple.path() || name == "sorted" {
            let callee = self.expression(callee);
            result = self.call_value(callee, &[result]);
        }
        self.fall_into(join, &[result])
    }
}
