//! Which variable each name stands for.

use std::collections::{BTreeMap, BTreeSet};

use lapidary_ir::Diagnostic;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;

/// How deeply functions, classes and comprehensions may nest.
const MAX_DEPTH: usize = 200;

/// The built-ins that go through a generator expression at once, so that it can be a plain loop.
const CONSUMERS: [&str; 7] = ["all", "any", "list", "set", "sorted", "sum", "tuple"];

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum ScopeKind {
    #[default]
    Module,
    Class,
    Function,
    /// A comprehension, which runs in the frame around it.
    Inline,
    /// A generator expression that has a frame of its own.
    Lazy,
}

#[derive(Default)]
pub(super) struct Binding {
    /// How many places bind or delete it.
    pub(super) stores: usize,
    /// Whether the code of another frame uses it.
    pub(super) is_captured: bool,
    /// The module that an `import` binds it to.
    pub(super) module: Option<String>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub(super) kind: ScopeKind,
    pub(super) parent: usize,
    pub(super) name: String,
    pub(super) qualified_name: String,
    pub(super) bindings: BTreeMap<String, Binding>,
    pub(super) used: BTreeSet<String>,
    pub(super) is_generator: bool,
    pub(super) first_parameter: Option<String>,
    /// For a class, the attributes that its methods set in their first parameter.
    pub(super) attributes: BTreeSet<String>,
    globals: BTreeSet<String>,
    nonlocals: BTreeMap<String, TextRange>,
    /// The innermost class, for private names.
    private: String,
    /// For a generator expression, the function that it is the first argument of.
    consumer: Option<String>,
}

/// Where a name is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Global,
    /// The variable of the function or comprehension that is this scope.
    Local(usize),
    /// The namespace of the class that is being defined.
    Namespace,
}

/// The scopes of a module, of which the first is its own.
#[derive(Default)]
pub(super) struct Scopes {
    pub(super) all: Vec<Scope>,
    by_node: FxHashMap<TextRange, usize>,
    /// The level and the name of each module after `import *`.
    pub(super) starred: Vec<(u32, Option<String>)>,
    current: usize,
    start: u32,
    error: Option<Diagnostic>,
}

/// The name of the cell through which methods find their class.
pub(super) const CLASS_CELL: &str = "__class__";

impl Scopes {
    pub(super) fn of(body: &[Stmt], start: u32) -> Result<Self, Diagnostic> {
        let mut scopes = Self { all: vec![Scope::default()], start, ..Self::default() };
        scopes.visit_body(body);
        for (scope, declared) in scopes.all.iter().enumerate() {
            for (name, range) in &declared.nonlocals {
                if scopes.enclosing(scope, name) == Place::Global {
                    let message = format!("no binding for nonlocal '{name}' found");
                    return Err(Diagnostic::new(Some(start + range.start().to_u32()), message));
                }
            }
        }
        scopes.error.take().map_or(Ok(scopes), Err)
    }

    /// Decides which generator expressions are plain loops, and then what is captured.
    pub(super) fn finish(&mut self, is_builtin: impl Fn(&str) -> bool) {
        for scope in 0..self.all.len() {
            let Scope { consumer: Some(name), parent, .. } = &self.all[scope] else { continue };
            if self.resolve(*parent, name) == Place::Global && is_builtin(name) {
                self.all[scope].kind = ScopeKind::Inline;
            }
        }
        for scope in 0..self.all.len() {
            for name in self.all[scope].used.clone() {
                let Place::Local(owner) = self.resolve(scope, &name) else { continue };
                let is_captured = self.frame(owner) != self.frame(scope);
                let is_rebound = self.all[scope].nonlocals.contains_key(&name);
                let binding = self.all[owner].bindings.entry(name).or_default();
                binding.is_captured |= is_captured;
                binding.stores += usize::from(is_rebound);
            }
        }
    }

    pub(super) fn at(&self, node: impl Ranged) -> usize {
        self.by_node[&node.range()]
    }

    /// The scope whose frame a scope's code runs in.
    pub(super) fn frame(&self, mut scope: usize) -> usize {
        while self.all[scope].kind == ScopeKind::Inline {
            scope = self.all[scope].parent;
        }
        scope
    }

    pub(super) fn mangle(&self, scope: usize, name: &str) -> String {
        let class = self.all[scope].private.trim_start_matches('_');
        let is_private = name.starts_with("__") && !name.ends_with("__") && !class.is_empty();
        if is_private { format!("_{class}{name}") } else { name.to_owned() }
    }

    pub(super) fn resolve(&self, scope: usize, name: &str) -> Place {
        let here = &self.all[scope];
        match here.kind {
            _ if scope == 0 || here.globals.contains(name) => Place::Global,
            _ if !here.bindings.contains_key(name) => self.enclosing(scope, name),
            ScopeKind::Class => Place::Namespace,
            _ => Place::Local(scope),
        }
    }

    fn enclosing(&self, mut scope: usize, name: &str) -> Place {
        while scope != 0 {
            scope = self.all[scope].parent;
            let here = &self.all[scope];
            match here.kind {
                ScopeKind::Class if name == CLASS_CELL => return Place::Local(scope),
                ScopeKind::Class | ScopeKind::Module => {}
                _ if here.globals.contains(name) => break,
                _ if here.bindings.contains_key(name) => return Place::Local(scope),
                _ => {}
            }
        }
        Place::Global
    }

    fn fail(&mut self, node: impl Ranged, message: impl Into<String>) {
        self.error
            .get_or_insert(Diagnostic::new(Some(self.start + node.start().to_u32()), message));
    }

    fn mention(&mut self, name: &str) -> String {
        let name = self.mangle(self.current, name);
        self.all[self.current].used.insert(name.clone());
        name
    }

    fn bind(&mut self, name: &str) {
        self.bind_module(name, None);
    }

    fn bind_module(&mut self, name: &str, module: Option<&str>) {
        let (name, here) = (self.mention(name), &self.all[self.current]);
        if !here.nonlocals.contains_key(&name) {
            let scope = if here.globals.contains(&name) { 0 } else { self.current };
            let binding = self.all[scope].bindings.entry(name).or_default();
            (binding.stores, binding.module) = (binding.stores + 1, module.map(str::to_owned));
        }
    }

    fn nested(
        &mut self,
        node: impl Ranged,
        kind: ScopeKind,
        name: &str,
        inner: impl FnOnce(&mut Self),
    ) {
        let (parent, outer) = (self.current, &self.all[self.current]);
        let qualified_name = match outer.kind {
            _ if parent == 0 || outer.globals.contains(name) => name.to_owned(),
            ScopeKind::Function => format!("{}.<locals>.{name}", outer.qualified_name),
            _ => format!("{}.{name}", outer.qualified_name),
        };
        let private = if kind == ScopeKind::Class { name } else { &outer.private }.to_owned();
        if std::iter::successors(Some(parent), |&it| (it != 0).then(|| self.all[it].parent)).count()
            > MAX_DEPTH
        {
            return self.fail(node, "too many nested scopes");
        }
        self.current = self.all.len();
        self.by_node.insert(node.range(), self.current);
        self.all.push(Scope {
            kind,
            parent,
            name: name.to_owned(),
            qualified_name,
            private,
            ..Scope::default()
        });
        inner(self);
        self.current = parent;
    }

    fn function(
        &mut self,
        node: impl Ranged,
        name: &str,
        parameters: Option<&ast::Parameters>,
        body: impl FnOnce(&mut Self),
    ) {
        let all = || parameters.into_iter().flatten();
        all().filter_map(|it| it.default()).for_each(|default| self.visit_expr(default));
        self.nested(node, ScopeKind::Function, name, |this| {
            for parameter in all() {
                let name = this.mangle(this.current, parameter.name());
                if this.all[this.current].bindings.contains_key(&name) {
                    this.fail(
                        parameter,
                        format!("duplicate argument '{name}' in function definition"),
                    );
                }
                this.bind(&name);
            }
            let first = parameters.and_then(|it| it.posonlyargs.first().or(it.args.first()));
            this.all[this.current].first_parameter = first.map(|it| it.name().to_string());
            body(this);
        });
    }

    fn comprehension(
        &mut self,
        node: &Expr,
        name: &str,
        loops: &[ast::Comprehension],
        parts: &[&Expr],
    ) {
        loops.iter().take(1).for_each(|first| self.visit_expr(&first.iter));
        let kind = if node.is_generator_expr() { ScopeKind::Lazy } else { ScopeKind::Inline };
        self.nested(node, kind, name, |this| {
            for (index, each) in loops.iter().enumerate() {
                let iterable = (index > 0).then_some(&each.iter);
                iterable
                    .into_iter()
                    .chain([&each.target])
                    .chain(&each.ifs)
                    .for_each(|it| this.visit_expr(it));
            }
            parts.iter().for_each(|part| this.visit_expr(part));
        });
    }

    fn is_comprehension(&self, scope: usize) -> bool {
        matches!(self.all[scope].kind, ScopeKind::Inline | ScopeKind::Lazy)
    }

    /// `name := ...`, which binds outside any comprehension.
    fn bind_outside(&mut self, target: &ast::ExprName) {
        let (name, inner) = (self.mention(&target.id), self.current);
        while self.is_comprehension(self.current) {
            if self.all[self.current].bindings.contains_key(&name) {
                self.fail(target, format!("assignment expression cannot rebind comprehension iteration variable '{name}'"));
            }
            self.current = self.all[self.current].parent;
        }
        if inner != self.current && self.all[self.current].kind == ScopeKind::Class {
            self.fail(
                target,
                "assignment expression within a comprehension cannot be used in a class body",
            );
        }
        self.bind(&name);
        self.current = inner;
    }

    fn declare(&mut self, names: &[ast::Identifier], is_global: bool) {
        let word = if is_global { "global" } else { "nonlocal" };
        for identifier in names {
            let (name, here) = (self.mangle(self.current, identifier), &self.all[self.current]);
            let is_repeated = if is_global {
                here.globals.contains(&name)
            } else {
                here.nonlocals.contains_key(&name)
            };
            if here.used.contains(&name) && !is_repeated {
                self.fail(
                    identifier,
                    format!("name '{name}' is used before its {word} declaration"),
                );
            } else if is_global {
                self.all[self.current].globals.insert(name);
            } else {
                self.all[self.current].nonlocals.insert(name, identifier.range());
            }
        }
    }
}

impl<'a> Visitor<'a> for Scopes {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(it) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.bind(&it.name);
                self.function(it, &it.name, Some(&it.parameters), |this| this.visit_body(&it.body));
            }
            Stmt::ClassDef(it) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                it.arguments.iter().for_each(|it| self.visit_arguments(it));
                self.bind(&it.name);
                self.nested(it, ScopeKind::Class, &it.name, |this| this.visit_body(&it.body));
            }
            Stmt::Global(it) => self.declare(&it.names, true),
            Stmt::Nonlocal(it) => self.declare(&it.names, false),
            Stmt::Import(it) => {
                for alias in &it.names {
                    let top = alias.name.split('.').next().unwrap_or_default();
                    let module = if alias.asname.is_some() { &alias.name } else { top };
                    self.bind_module(alias.asname.as_deref().unwrap_or(top), Some(module));
                }
            }
            Stmt::ImportFrom(it) => {
                for alias in &it.names {
                    match alias.asname.as_deref().unwrap_or(&alias.name) {
                        "*" if self.current != 0 => {
                            self.fail(it, "import * only allowed at module level")
                        }
                        "*" => {
                            self.starred.push((it.level, it.module.as_deref().map(str::to_owned)))
                        }
                        name => self.bind(name),
                    }
                }
            }
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(it) if !it.ctx.is_load() => self.bind(&it.id),
            Expr::Name(it) => {
                if self.mention(&it.id) == "super"
                    && self.all[self.current].kind == ScopeKind::Function
                {
                    self.mention(CLASS_CELL);
                }
            }
            Expr::Named(it) => {
                self.visit_expr(&it.value);
                it.target.as_name_expr().into_iter().for_each(|target| self.bind_outside(target));
            }
            Expr::Lambda(it) => self.function(it, "<lambda>", it.parameters.as_deref(), |this| {
                this.visit_expr(&it.body)
            }),
            Expr::ListComp(it) => {
                self.comprehension(expr, "<listcomp>", &it.generators, &[&it.elt])
            }
            Expr::SetComp(it) => self.comprehension(expr, "<setcomp>", &it.generators, &[&it.elt]),
            Expr::Generator(it) => {
                self.comprehension(expr, "<genexpr>", &it.generators, &[&it.elt])
            }
            Expr::DictComp(it) => {
                let parts = [it.key.as_deref().unwrap_or(&it.value), &it.value];
                self.comprehension(expr, "<dictcomp>", &it.generators, &parts);
            }
            _ => visitor::walk_expr(self, expr),
        }
        let here = &self.all[self.current];
        match expr {
            Expr::Yield(_) | Expr::YieldFrom(_) => match here.kind {
                ScopeKind::Function => self.all[self.current].is_generator = true,
                ScopeKind::Inline | ScopeKind::Lazy => {
                    self.fail(expr, "'yield' inside a comprehension")
                }
                _ => self.fail(expr, "'yield' outside function"),
            },
            Expr::Attribute(it) if it.ctx.is_store() => {
                let object = it.value.as_name_expr().map(|it| it.id.as_str());
                if object.is_some() && object == here.first_parameter.as_deref() {
                    let parent = here.parent;
                    self.all[parent].attributes.insert(it.attr.to_string());
                }
            }
            Expr::Call(it) if it.arguments.keywords.is_empty() => {
                if let (Expr::Name(callee), [only @ Expr::Generator(_)]) =
                    (&*it.func, &*it.arguments.args)
                    && let Some(&scope) = self.by_node.get(&only.range())
                    && CONSUMERS.contains(&callee.id.as_str())
                {
                    self.all[scope].consumer = Some(callee.id.to_string());
                }
            }
            _ => {}
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => &it.name,
            Pattern::MatchStar(it) => &it.name,
            Pattern::MatchMapping(it) => &it.rest,
            _ => &None,
        };
        name.iter().for_each(|name| self.bind(name));
        visitor::walk_pattern(self, pattern);
    }
}
