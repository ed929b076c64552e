//! One walk over a module, for what must be known of the whole program before any of it is compiled.

use std::collections::{BTreeMap, BTreeSet};

use lapidary_ir::Diagnostic;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use ruff_text_size::Ranged;

use super::Unit;

/// How deeply statements and expressions may nest. Every later walk recurses.
const MAX_DEPTH: usize = 3000;

pub(super) struct Import {
    pub(super) module: String,
    pub(super) origin: u32,
    /// Whether a handler of `ImportError` is around it.
    pub(super) is_optional: bool,
    /// Whether its last part comes after `import`, and so need not be a module.
    pub(super) may_be_attribute: bool,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Every name, attribute and short string.
    pub(crate) words: BTreeSet<String>,
    /// The attributes that are set or deleted.
    pub(crate) stored: BTreeSet<String>,
    /// Whether one with a computed name may be, in something other than `self`.
    pub(crate) stores_any: bool,
    /// The modules after which `import *` comes.
    pub(crate) starred: BTreeSet<String>,
    /// For each class, whether it has an `__init__`, and the name of its first base.
    pub(crate) classes: BTreeMap<String, (bool, Option<String>)>,
    /// The loops and comprehensions of one module.
    pub(super) loops: Vec<std::ops::Range<u32>>,
}

struct Walk<'a> {
    unit: &'a Unit,
    start: u32,
    survey: Survey,
    imports: Vec<Import>,
    is_optional: bool,
    depth: usize,
    error: Option<Diagnostic>,
}

impl Survey {
    pub(super) fn of(
        unit: &Unit,
        start: u32,
        body: &[Stmt],
    ) -> Result<(Self, Vec<Import>), Diagnostic> {
        let (survey, imports) = Default::default();
        let mut walk =
            Walk { unit, start, survey, imports, is_optional: false, depth: 0, error: None };
        walk.visit_body(body);
        walk.imports.reverse();
        walk.error.map_or(Ok((walk.survey, walk.imports)), Err)
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.words.extend(other.words);
        self.stored.extend(other.stored);
        self.classes.extend(other.classes);
        self.stores_any |= other.stores_any;
        self.starred.extend(other.starred);
    }

    /// Whether something may set an attribute of this name, in a module or a function.
    pub(crate) fn may_set(&self, name: &str) -> bool {
        self.stores_any || self.stored.contains(name)
    }
}

impl Walk<'_> {
    fn nest(&mut self, node: impl Ranged, inner: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            let message = format!("this is nested more than {MAX_DEPTH} deep");
            self.error
                .get_or_insert(Diagnostic::new(Some(self.start + node.start().to_u32()), message));
            return;
        }
        self.depth += 1;
        inner(self);
        self.depth -= 1;
    }

    fn import(&mut self, module: String, node: impl Ranged, may_be_attribute: bool) {
        let (origin, is_optional) = (self.start + node.start().to_u32(), self.is_optional);
        self.imports.push(Import { module, origin, is_optional, may_be_attribute });
    }

    fn note_loop(&mut self, node: impl Ranged) {
        self.survey
            .loops
            .push(self.start + node.start().to_u32()..self.start + node.end().to_u32());
    }

    fn note_setter(&mut self, call: &ast::ExprCall) {
        let is_own =
            |it: &Expr| it.as_name_expr().is_some_and(|it| it.id == "self" || it.id == "cls");
        match &*call.arguments.args {
            [_, Expr::StringLiteral(name), ..] => {
                _ = self.survey.stored.insert(name.value.to_string())
            }
            [object, ..] if is_own(object) => {}
            _ => self.survey.stores_any = true,
        }
    }
}

fn catches_missing_module(handler: &ast::ExceptHandler) -> bool {
    let ast::ExceptHandler::ExceptHandler(handler) = handler;
    let is_it = |it: &Expr| {
        it.as_name_expr()
            .is_some_and(|it| ["ImportError", "ModuleNotFoundError"].contains(&it.id.as_str()))
    };
    match handler.type_.as_deref() {
        Some(Expr::Tuple(classes)) => classes.iter().any(is_it),
        class => class.is_some_and(is_it),
    }
}

impl<'a> Visitor<'a> for Walk<'_> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let was_optional = self.is_optional;
        match stmt {
            Stmt::Import(it) => {
                for alias in &it.names {
                    self.survey.words.extend(alias.name.split('.').map(str::to_owned));
                    self.import(alias.name.to_string(), alias, false);
                }
            }
            Stmt::ImportFrom(it) => match self.unit.absolute(it.level, it.module.as_deref()) {
                Some(module) if module == "__future__" => {}
                Some(module) => {
                    self.import(module.clone(), it, false);
                    for name in it.names.iter().map(|it| it.name.as_str()) {
                        self.survey.starred.extend((name == "*").then(|| module.clone()));
                        self.survey.words.insert(name.to_owned());
                        self.import(format!("{module}.{name}"), it, true);
                    }
                }
                None => {}
            },
            Stmt::For(_) | Stmt::While(_) => self.note_loop(stmt),
            Stmt::Try(it) => self.is_optional |= it.handlers.iter().any(catches_missing_module),
            Stmt::ClassDef(it) => {
                let is_init = |it: &Stmt| {
                    it.as_function_def_stmt().is_some_and(|it| it.name.id == "__init__")
                };
                let base =
                    it.bases().first().and_then(|base| Some(base.as_name_expr()?.id.to_string()));
                self.survey
                    .classes
                    .insert(it.name.to_string(), (it.body.iter().any(is_init), base));
            }
            _ => {}
        }
        self.nest(stmt, |this| visitor::walk_stmt(this, stmt));
        self.is_optional = was_optional;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(it) => _ = self.survey.words.insert(it.id.to_string()),
            Expr::StringLiteral(it) if it.value.len() < 32 => {
                _ = self.survey.words.insert(it.value.to_string())
            }
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                self.note_loop(expr)
            }
            Expr::Attribute(it) => {
                self.survey.words.insert(it.attr.to_string());
                self.survey.stored.extend((!it.ctx.is_load()).then(|| it.attr.to_string()));
            }
            Expr::Call(it)
                if it
                    .func
                    .as_name_expr()
                    .is_some_and(|it| it.id == "setattr" || it.id == "delattr") =>
            {
                self.note_setter(it);
            }
            // With a name that is spelt out, it is like any other use of an attribute.
            Expr::Call(it)
                if it
                    .func
                    .as_name_expr()
                    .is_some_and(|it| it.id == "getattr" || it.id == "hasattr")
                    && let Some(Expr::StringLiteral(name)) = it.arguments.args.get(1) =>
            {
                self.survey.words.insert(name.value.to_string());
                return self.nest(expr, |this| this.visit_arguments(&it.arguments));
            }
            _ => {}
        }
        self.nest(expr, |this| visitor::walk_expr(this, expr));
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        self.nest(pattern, |this| visitor::walk_pattern(this, pattern));
    }
}
