//! Calls and their arguments.

use lapidary_ir::{Type, Value};
use lapidary_py_runtime::abi::{self, MAX_DIRECT};
use ruff_python_ast::{self as ast, Expr};

use super::Front;
use super::scopes::ScopeKind;
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::Objects;

impl<'a> Front<'a> {
    pub(super) fn call_value(&mut self, callee: Value, args: &[Value]) -> Value {
        self.run(Kind::Call, &[&[self.none(), callee], args].concat())
    }

    pub(super) fn call_expression(&mut self, call: &'a ast::ExprCall) -> Value {
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        let is_spread =
            args.iter().any(Expr::is_starred_expr) || keywords.iter().any(|it| it.arg.is_none());
        let is_plain = !is_spread && keywords.is_empty() && args.len() <= MAX_DIRECT;
        match (self.builtin_name(&call.func), &**args, &*call.func) {
            (Some(name @ ("vars" | "dir")), [], _) => {
                return self.refuse(&format!("{name}() without an argument"));
            }
            (Some(name), [Expr::Generator(items)], _)
                if self.scopes().all[self.scopes().at(items)].kind == ScopeKind::Inline =>
            {
                return self.consume(name, &call.func, items);
            }
            (_, _, Expr::Attribute(method))
                if is_plain
                    && args.len() < MAX_DIRECT
                    && self.imported_module(&method.value).is_none() =>
            {
                return self.method_call(method, args);
            }
            _ => {}
        }
        let callee = self.expression(&call.func);
        if is_spread {
            let all = match &**args {
                [Expr::Starred(only)] => self.expression(&only.value),
                _ => self.list_display(args),
            };
            let keywords = self.keywords(keywords, callee);
            return self.run(Kind::CallSpread, &[callee, all, keywords]);
        }
        let mut values = self.expressions(args);
        if values.is_empty() && call.func.as_name_expr().is_some_and(|it| it.id == "super") {
            values.extend(self.implicit_super().into_iter().flatten());
        }
        if is_plain {
            let likely =
                self.likely_initializer(&call.func).map_or(self.none(), |it| self.string(&it));
            return self.run(Kind::Call, &[&[likely, callee], &values[..]].concat());
        }
        values.extend(keywords.iter().map(|keyword| self.expression(&keyword.value)));
        let names = self.strings(keywords.iter().filter_map(|keyword| keyword.arg.as_deref()));
        self.run(Kind::CallNamed, &[&[callee, names], &values[..]].concat())
    }

    /// The `__init__` that a call runs, if the callee is the class that its name suggests.
    fn likely_initializer(&self, callee: &Expr) -> Option<String> {
        let name = callee
            .as_attribute_expr()
            .map(|it| &it.attr.id)
            .or(callee.as_name_expr().map(|it| &it.id))?;
        let classes = &self.program.survey.classes;
        let lineage =
            std::iter::successors(Some(name.as_str()), |&class| classes.get(class)?.1.as_deref());
        let owner =
            lineage.take(classes.len()).find(|&class| classes.get(class).is_some_and(|it| it.0))?;
        Some(format!("{owner}.__init__"))
    }

    /// A dictionary of keyword arguments, or `None`.
    pub(super) fn keywords(&mut self, keywords: &'a [ast::Keyword], callee: Value) -> Value {
        let all = if keywords.is_empty() { self.none() } else { self.run(Kind::MakeDict, &[]) };
        for keyword in keywords {
            let mut more = self.expression(&keyword.value);
            if let Some(name) = &keyword.arg {
                let name = self.string(name);
                more = self.run(Kind::MakeDict, &[name, more]);
            }
            self.run(Kind::AddKeywords, &[all, more, callee]);
        }
        all
    }

    /// The class and the object of an expression that calls `super`.
    fn super_arguments(&mut self, expr: &'a Expr) -> Option<[Value; 2]> {
        let call = expr.as_call_expr().filter(|it| it.arguments.keywords.is_empty())?;
        match &*call.arguments.args {
            _ if self.builtin_name(&call.func) != Some(abi::Type::Super.path()) => None,
            [] => self.implicit_super(),
            [class @ Expr::Name(_), object @ Expr::Name(_)] => {
                Some([class, object].map(|it| self.expression(it)))
            }
            _ => None,
        }
    }

    /// Calls a method without making a bound one.
    fn method_call(&mut self, method: &'a ast::ExprAttribute, args: &'a [Expr]) -> Value {
        let (name, count) = (self.identifier(&method.attr), self.word(args.len()));
        let (kind, object, operands) = match self.super_arguments(&method.value) {
            Some([class, object]) => (Kind::FindInherited, object, [class, object, name, count]),
            None => {
                let object = self.expression(&method.value);
                (Kind::FindMethod, object, [object, name, count, self.word(0)])
            }
        };
        self.at(&method.attr, |this| {
            let found = this.run(kind, &operands);
            let [callee, code] =
                [0, 8].map(|bytes| this.load(Type::PTR, Field::Cache, found, bytes));
            let values = this.expressions(args);
            this.run(Kind::CallMethod, &[&[name, code, callee, object], &values[..]].concat())
        })
    }
}
