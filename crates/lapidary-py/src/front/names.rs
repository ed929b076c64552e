//! Reading, binding and deleting names.

use lapidary_ir::{Type, Value};
use lapidary_py_runtime::abi::{self, Singleton, offset};
use ruff_python_ast::Expr;

use super::Front;
use super::scopes::{CLASS_CELL, Place, ScopeKind};
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::Objects;
use crate::types::Types;

/// What CPython has in `builtins` or in every module, and Lapidary lacks.
const MISSING: &str = "aiter anext breakpoint compile complex copyright credits eval exec globals help \
    license locals memoryview __import__ __build_class__ __builtins__ __spec__ __loader__ \
    __annotations__ BaseExceptionGroup ExceptionGroup EncodingWarning";

/// Where a local variable is.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    Slot(Value),
    Cell(Value),
    /// A parameter that is never bound again, which closures can capture as it is.
    Fixed(Value),
}

/// What `py.unbound` says that a variable is.
enum Complaint {
    Local,
    Free,
    Global,
}

pub(super) fn is_builtin(name: &str) -> bool {
    abi::Type::named(name).is_some()
        || abi::FUNCTIONS.contains(&name)
        || ["NotImplemented", "Ellipsis", "__debug__"].contains(&name)
        || MISSING.split(' ').any(|missing| missing == name)
}

impl Front<'_> {
    /// Gives the variables of the current scope their places, and the parameters their values.
    pub(super) fn open_scope(&mut self, parameters: &[(String, Value)]) {
        for (name, binding) in &self.here().bindings {
            let given = parameters.iter().find(|it| it.0 == *name).map(|it| it.1);
            let initial = given.unwrap_or(self.unbound());
            let storage = match given {
                Some(value) if binding.stores == 1 => Storage::Fixed(value),
                _ if binding.is_captured => Storage::Cell(self.op(Kind::MakeCell, &[initial])),
                _ => Storage::Slot(self.variable(initial)),
            };
            self.storage.insert((self.scope, name.clone()), storage);
        }
    }

    /// The name of the built-in that an expression certainly stands for.
    pub(super) fn builtin_name<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        let name = expr.as_name_expr()?.id.as_str();
        let is_global = self.scopes().resolve(self.scope, name) == Place::Global;
        (is_global && self.compiled[self.unit].is_fixed_builtin(self.program, name)).then_some(name)
    }

    pub(super) fn load_variable(&mut self, unit: usize, name: &str) -> Option<Value> {
        let compiled = &self.compiled[unit];
        Some(self.load(
            Type::PTR,
            Field::Variable,
            compiled.variables,
            8 * compiled.position(name)?,
        ))
    }

    /// `value` unless it is unbound, and otherwise what `fallback` gives.
    pub(super) fn or_else(
        &mut self,
        value: Value,
        fallback: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (missing, join) = (self.new_block(&[]), self.join_block());
        let is_unbound = self.same(value, self.unbound());
        self.escape_if(is_unbound, true, missing, &[]);
        let bound = self.known(value, Types::ANY);
        self.jump(join, &[bound]);
        self.enter(missing);
        let other = fallback(self);
        self.fall_into(join, &[other])
    }

    fn complain(&mut self, name: &str, complaint: Complaint) -> Value {
        let name = self.string(name);
        self.raise(Kind::Unbound, &[name, self.word(complaint as usize)]);
        self.none()
    }

    fn require(&mut self, value: Value, name: &str, complaint: Complaint) -> Value {
        self.or_else(value, |this| this.complain(name, complaint))
    }

    pub(super) fn load_name(&mut self, name: &str) -> Value {
        let name = &self.scopes().mangle(self.scope, name);
        let Some(namespace) = self.frame.namespace.filter(|_| self.here().kind == ScopeKind::Class)
        else {
            return self.load_from(self.scopes().resolve(self.scope, name), name);
        };
        match self.scopes().resolve(self.scope, name) {
            place if place == Place::Namespace || name.starts_with("__") => {
                let key = self.string(name);
                let found = self.op(Kind::FindName, &[namespace, key]);
                self.or_else(found, |this| this.load_from(place, name))
            }
            place => self.load_from(place, name),
        }
    }

    fn load_from(&mut self, place: Place, name: &str) -> Value {
        let Place::Local(owner) = place else {
            return match self.load_variable(self.unit, name) {
                Some(value) => self.or_else(value, |this| this.load_builtin(name)),
                None if MISSING.split(' ').any(|it| it == name) => {
                    self.refuse(&format!("'{name}'"))
                }
                None => self.load_builtin(name),
            };
        };
        let value = match self.storage[&(owner, name.to_owned())] {
            Storage::Fixed(value) => return value,
            Storage::Slot(slot) => self.read(Type::PTR, slot),
            Storage::Cell(cell) => self.load(Type::PTR, Field::Variable, cell, offset::CELL),
        };
        self.require(
            value,
            name,
            if owner == self.scope { Complaint::Local } else { Complaint::Free },
        )
    }

    fn load_builtin(&mut self, name: &str) -> Value {
        if self.program.has("builtins") && name != "__debug__" {
            let key = self.string(name);
            let found = self.op(Kind::FindBuiltin, &[key]);
            return self.require(found, name, Complaint::Global);
        }
        let known = match name {
            "NotImplemented" => Some(self.singleton(Singleton::NotImplemented)),
            "Ellipsis" => Some(self.singleton(Singleton::Ellipsis)),
            "__debug__" => Some(self.boolean(true)),
            _ => {
                abi::Type::named(name).map(|class| self.class(class)).or_else(|| self.native(name))
            }
        };
        known.unwrap_or_else(|| self.complain(name, Complaint::Global))
    }

    /// Binds a name, or unbinds it if the value says so.
    pub(super) fn store_name(&mut self, name: &str, value: Value) {
        let name = self.scopes().mangle(self.scope, name);
        match (self.scopes().resolve(self.scope, &name), self.frame.namespace) {
            _ if name == "__debug__" => _ = self.fail("cannot assign to __debug__"),
            (Place::Local(owner), _) => match self.storage[&(owner, name)] {
                Storage::Slot(slot) => self.write(value, slot),
                Storage::Cell(cell) => self.store(value, Field::Variable, cell, offset::CELL),
                Storage::Fixed(_) => unreachable!("only its parameter binds such a variable"),
            },
            (Place::Namespace, Some(namespace)) => {
                let key = self.string(&name);
                match value == self.unbound() {
                    true => self.run(Kind::DeleteItem, &[namespace, key]),
                    false => self.run(Kind::SetItem, &[namespace, key, value]),
                };
            }
            _ => {
                let compiled = &self.compiled[self.unit];
                let position = compiled.position(&name).expect("each bound name has a variable");
                self.store(value, Field::Variable, compiled.variables, 8 * position);
            }
        }
    }

    pub(super) fn delete_name(&mut self, name: &str) {
        let mangled = &self.scopes().mangle(self.scope, name);
        let present = match (self.scopes().resolve(self.scope, mangled), self.frame.namespace) {
            (Place::Local(_), _) => Some(self.load_name(name)),
            (Place::Namespace, Some(namespace)) => {
                let key = self.string(mangled);
                Some(self.op(Kind::FindName, &[namespace, key]))
            }
            _ => self.load_variable(self.unit, mangled),
        };
        present.into_iter().for_each(|value| _ = self.require(value, mangled, Complaint::Global));
        self.store_name(name, self.unbound());
    }

    /// The class and the object that `super()` stands for here.
    pub(super) fn implicit_super(&mut self) -> Option<[Value; 2]> {
        let first = self.here().first_parameter.as_deref()?;
        let is_in_class = self.scopes().resolve(self.scope, CLASS_CELL) != Place::Global;
        is_in_class.then(|| [CLASS_CELL, first].map(|name| self.load_name(name)))
    }
}
