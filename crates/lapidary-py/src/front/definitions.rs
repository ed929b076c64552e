//! Functions, generators and classes, and the frames that their code runs in.

use lapidary_ir::{NewOp, Opcode, Type, Value};
use lapidary_py_runtime::abi::{MAX_DIRECT, Singleton, offset};
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::names::Storage;
use super::scopes::{CLASS_CELL, ScopeKind};
use super::{Frame, Front};
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::Objects;
use crate::types::Types;

/// The attribute from which `dataclass` and `NamedTuple` learn the fields of a class.
const ANNOTATED: &str = "__annotated__";

impl<'a> Front<'a> {
    pub(super) fn docstring(&mut self, body: &[Stmt]) -> Value {
        let text =
            body.first().and_then(|first| first.as_expr_stmt()?.value.as_string_literal_expr());
        text.map_or(self.none(), |text| self.string(text.value.to_str()))
    }

    /// The tuple that describes the current scope's code, in the order of `abi::Code`.
    pub(super) fn describe(&mut self, parameters: Option<&ast::Parameters>, doc: Value) -> Value {
        let (none, scopes, scope) = (ast::Parameters::default(), self.scopes(), self.scope);
        let all = parameters.unwrap_or(&none);
        let names = [&self.here().name, &self.here().qualified_name]
            .map(|it| if scope == 0 { "<module>" } else { it });
        let parts = [
            self.string(names[0]),
            self.string(names[1]),
            self.string(&self.program.files[self.unit].path),
            self.string(&self.program.units[self.unit].name),
            doc,
            self.strings(all.iter_non_variadic_params().map(|it| scopes.mangle(scope, it.name()))),
            self.small((all.posonlyargs.len() + all.args.len()) as i64),
            self.small(all.posonlyargs.len() as i64),
            self.boolean(all.vararg.is_some()),
            self.boolean(all.kwarg.is_some()),
        ];
        self.tuple(&parts)
    }

    pub(super) fn in_scope<T>(
        &mut self,
        node: impl Ranged,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let inner = self.scopes().at(node);
        let outer = std::mem::replace(&mut self.scope, inner);
        let result = emit(self);
        self.scope = outer;
        result
    }

    /// Emits the code of a frame that counts toward the depth of recursion, and that `end` returns from.
    pub(super) fn frame_code(&mut self, end: Opcode, emit: impl FnOnce(&mut Self)) {
        let (exit, [failure, too_deep]) =
            (self.join_block(), [(); 2].map(|()| self.new_block(&[])));
        let (depth, start) = (self.begin_call(too_deep), self.block());
        for (block, is_failure) in [(exit, false), (failure, true)] {
            let returned = self.enter(block);
            let returned = if is_failure { self.null() } else { self.known(returned, Types::ANY) };
            self.end_call(depth);
            self.end(end, &[returned], &[]);
        }
        (self.frame.exit, self.frame.handler) = (Some(exit), self.tracing_into(failure));
        self.enter(too_deep);
        self.op(Kind::TooDeep, &[]);
        self.jump(failure, &[]);
        self.enter(start);
        emit(self);
        self.jump(exit, &[self.none()]);
    }

    /// Adds an op whose region, of `arguments` values, is a frame of its own. Its description comes first.
    fn region(
        &mut self,
        kind: Kind,
        operands: &[Value],
        arguments: usize,
        emit: impl FnOnce(&mut Self, &[Value]),
    ) -> Value {
        let op = self.insert(NewOp::new(kind.opcode(self.module.cx()), Type::PTR, operands));
        let (region, outer_cursor) = (self.body.add_region(op), self.cursor);
        let entry = self.body.append_block(region);
        let args: Vec<_> =
            (0..arguments).map(|_| self.body.add_block_arg(entry, Type::PTR)).collect();
        let outer = std::mem::replace(&mut self.frame, Frame::new(operands[0], args[0], entry));
        self.enter(entry);
        emit(self, &args[1..]);
        (self.frame, self.cursor) = (outer, outer_cursor);
        self.body.result(op)
    }

    /// A generator. The pass that makes it a state machine also counts its depth.
    pub(super) fn generator(&mut self, code: Value, emit: impl FnOnce(&mut Self)) -> Value {
        self.region(Kind::Generator, &[code], 2, |this, _| {
            let (entry, exit, failure) = (this.block(), this.join_block(), this.new_block(&[]));
            let end = Kind::Return.opcode(this.module.cx());
            let returned = this.enter(exit);
            this.store(returned, Field::Header, this.frame.this, offset::RETURNED);
            this.end(end, &[this.singleton(Singleton::Stop)], &[]);
            this.enter(failure);
            this.op(Kind::LeaveGenerator, &[]);
            this.end(end, &[this.null()], &[]);
            (this.frame.exit, this.frame.handler) = (Some(exit), this.tracing_into(failure));
            this.enter(entry);
            emit(this);
            this.jump(exit, &[this.none()]);
        })
    }

    fn defaults(&mut self, parameters: &'a ast::Parameters) -> [Value; 2] {
        let positional = parameters.posonlyargs.iter().chain(&parameters.args);
        let values: Vec<_> =
            positional.filter_map(|it| it.default()).map(|it| self.expression(it)).collect();
        let mut pairs = Vec::new();
        for (name, default) in
            parameters.kwonlyargs.iter().filter_map(|it| Some((it.name(), it.default()?)))
        {
            pairs.extend([self.identifier(name), self.expression(default)]);
        }
        [
            if values.is_empty() { self.none() } else { self.tuple(&values) },
            if pairs.is_empty() { self.none() } else { self.run(Kind::MakeDict, &pairs) },
        ]
    }

    pub(super) fn function(
        &mut self,
        node: impl Ranged,
        parameters: Option<&'a ast::Parameters>,
        doc: Value,
        emit: impl FnOnce(&mut Self),
    ) -> Value {
        let [defaults, keyword_defaults] =
            parameters.map_or([self.none(); 2], |it| self.defaults(it));
        let runs_once = self.frame.runs_once;
        self.in_scope(node, |this| {
            let plain =
                parameters.iter().flat_map(|it| it.iter_non_variadic_params()).map(|it| it.name());
            let starred = parameters
                .iter()
                .flat_map(|it| it.vararg.iter().chain(&it.kwarg))
                .map(|it| &it.name);
            let names: Vec<_> =
                plain.chain(starred).map(|it| this.scopes().mangle(this.scope, it)).collect();
            let positional = parameters.map_or(0, |it| it.posonlyargs.len() + it.args.len());
            let is_direct = names.len() <= MAX_DIRECT;
            let arity = this.signed(if is_direct && positional == names.len() {
                positional as i64
            } else {
                -1
            });
            let code = this.describe(parameters, doc);
            let operands = [code, defaults, keyword_defaults, arity, runs_once.into()];
            this.region(
                Kind::Func,
                &operands,
                if is_direct { names.len() + 1 } else { 2 },
                |this, args| {
                    let value = |index| {
                        let given = if is_direct {
                            args[index]
                        } else {
                            this.load(Type::PTR, Field::Item, args[0], 8 * index)
                        };
                        this.known(given, Types::ANY)
                    };
                    let values: Vec<_> = (0..names.len()).map(value).collect();
                    let parameters: Vec<_> = names.into_iter().zip(values).collect();
                    let (end, is_generator) =
                        (Kind::Return.opcode(this.module.cx()), this.here().is_generator);
                    let body = |this: &mut Self| {
                        this.open_scope(&parameters);
                        emit(this);
                    };
                    if !is_generator {
                        return this.frame_code(end, body);
                    }
                    let generator = this.generator(code, body);
                    this.end(end, &[generator], &[]);
                },
            )
        })
    }

    fn decorated(
        &mut self,
        name: &str,
        decorators: &'a [ast::Decorator],
        make: impl FnOnce(&mut Self) -> Value,
    ) {
        let values: Vec<_> =
            decorators.iter().map(|it| (it, self.expression(&it.expression))).collect();
        let mut made = make(self);
        for (node, decorator) in values.into_iter().rev() {
            made = self.at(node, |this| this.call_value(decorator, &[made]));
        }
        self.store_name(name, made);
    }

    pub(super) fn function_definition(&mut self, it: &'a ast::StmtFunctionDef) {
        if it.name.id == "__del__" && self.here().kind == ScopeKind::Class {
            self.refuse("__del__");
        }
        self.decorated(&it.name, &it.decorator_list, |this| {
            let doc = this.docstring(&it.body);
            this.function(it, Some(&it.parameters), doc, |this| this.statements(&it.body))
        });
    }

    pub(super) fn class_definition(&mut self, it: &'a ast::StmtClassDef) {
        if let Some(keyword) = it.arguments.as_ref().and_then(|it| it.find_keyword("metaclass")) {
            self.at(keyword, |this| this.refuse("a metaclass"));
        } else if let Some(base) =
            it.bases().iter().find(|base| self.builtin_name(base) == Some("type"))
        {
            self.at(base, |this| this.refuse("a metaclass"));
        }
        self.decorated(&it.name, &it.decorator_list, |this| {
            let (name, bases) = (this.string(&it.name), this.tuple_display(it.bases()));
            let (keywords, runs_once) = (this.keywords(it.keywords(), name), this.frame.runs_once);
            let class = this.in_scope(it, |this| {
                let mut cell = this.none();
                if this.here().bindings.contains_key(CLASS_CELL) {
                    cell = this.op(Kind::MakeCell, &[this.unbound()]);
                    this.storage.insert((this.scope, CLASS_CELL.to_owned()), Storage::Cell(cell));
                }
                let (code, attributes) =
                    (this.describe(None, this.none()), this.here().attributes.len());
                this.region(
                    Kind::Class,
                    &[code, name, bases, keywords, cell, this.word(attributes)],
                    2,
                    |this, args| {
                        (this.frame.namespace, this.frame.runs_once) = (Some(args[0]), runs_once);
                        this.frame_code(Kind::Return.opcode(this.module.cx()), |this| {
                            this.class_body(args[0], &it.body)
                        });
                    },
                )
            });
            this.check(class)
        });
    }

    /// The name and the text of each annotation in a class, if the library will ask for them.
    fn annotations(&mut self, body: &[Stmt]) -> Value {
        let (text, mut pairs) = (&self.program.files[self.unit].text, Vec::new());
        let is_wanted = self.program.survey.words.contains(ANNOTATED);
        for it in body.iter().filter_map(Stmt::as_ann_assign_stmt).filter(|_| is_wanted) {
            if let Some(name) = it.target.as_name_expr() {
                let pair = [self.identifier(&name.id), self.string(&text[it.annotation.range()])];
                pairs.push(self.tuple(&pair));
            }
        }
        if pairs.is_empty() { self.none() } else { self.tuple(&pairs) }
    }

    fn class_body(&mut self, namespace: Value, body: &'a [Stmt]) {
        let module = self.string(&self.program.units[self.unit].name);
        let implicit = [
            ("__module__", module),
            ("__qualname__", self.string(&self.here().qualified_name)),
            ("__doc__", self.docstring(body)),
            (ANNOTATED, self.annotations(body)),
        ];
        for (name, value) in implicit {
            if value != self.none() {
                let key = self.string(name);
                self.run(Kind::SetItem, &[namespace, key, value]);
            }
        }
        self.statements(body);
    }
}
