//! Modules: those that the program has, and those that the runtime implements.

pub mod array;
mod channel;
pub mod deque;
mod fields;
pub mod functools;
pub mod io;
pub mod itertools;
mod math;
pub mod operator;
mod ordered;
pub mod random;
mod record;
mod system;
mod time;

use crate::abi::FUNCTIONS;
use crate::entry::export;
use crate::exception::about;
use crate::prelude::*;
use crate::shape::{self, Cache, How};
use crate::value::ELLIPSIS;
use crate::{heap, native};

#[repr(C)]
pub struct Module {
    shape: Ref<Shape>,
    name: Value,
    /// The attributes that compiled code has no variable for.
    dict: Ref<Dict>,
    /// The position of each of the others.
    positions: Ref<Dict>,
    access: Option<Access>,
    /// Whether it stands for a module of CPython's, which may have more.
    is_library: bool,
}

/// Sets the variable at a position, if given a value, and returns what it holds. Since no address is
/// handed out, the compiler sees every store.
type Access = extern "C" fn(usize, Option<Value>) -> Value;

/// What the compiler says of a module.
#[repr(C)]
struct Compiled {
    name: Value,
    /// The names of its variables.
    names: Value,
    access: Access,
    run: extern "C" fn() -> Option<Value>,
    is_library: Value,
}

impl Ref<Module> {
    fn position(self, name: Value) -> Option<usize> {
        Some(self.positions.get_name(name)?.small()? as usize)
    }

    pub fn variable(self, position: usize) -> Option<Value> {
        Some(self.access?(position, None)).filter(|&value| value != ABSENT)
    }

    pub fn get(self, name: Value, cache: Option<Ref<Cache>>) -> Option<Value> {
        let (found, second, how) = match self.position(name) {
            Some(position) => (self.variable(position), position, How::Variable),
            None => {
                self.dict.get_name(name).map(|it| (Some(it), it.bits() as usize, How::Constant))?
            }
        };
        cache.into_iter().for_each(|cache| cache.fill(name, 0, second, how));
        found
    }

    /// Sets or, without a value, deletes an attribute.
    pub fn set(self, name: Value, value: Option<Value>) -> Outcome<()> {
        if value.is_none() && self.get(name, None).is_none() {
            return Err(crate::attribute::missing(self.value(), name));
        }
        if !crate::start::may_be_set(name) {
            return unsupported(format_args!(
                "setting a module's '{}' by a computed name",
                name.str()
            ));
        }
        shape::invalidate(name);
        match (self.position(name).zip(self.access), value) {
            (Some((position, access)), _) => _ = access(position, value.or(Some(ABSENT))),
            (None, Some(value)) => self.dict.set_name(name, value),
            (None, None) => drop(self.dict.remove(name)?),
        }
        Ok(())
    }

    pub fn snapshot(self) -> Ref<Dict> {
        let all = self.dict.copy();
        for (name, _) in self.positions.pairs() {
            self.get(name, None).into_iter().for_each(|value| all.set_name(name, value));
        }
        all
    }

    /// Its name, unless the attribute that it lacks may be one that CPython's module has.
    pub fn refuse_if_unsupported(self, attribute: &str) -> Outcome<&'static str> {
        let name = self.name.str();
        let is_complete = matches!(name, "math" | "itertools" | "bisect" | "heapq");
        if self.is_library && !is_complete && !attribute.starts_with("__") {
            return unsupported(format_args!("{name}.{attribute}"));
        }
        Ok(name)
    }

    fn add_functions(self, functions: Methods) {
        self.add_methods(functions, None);
    }

    /// Adds functions that are methods of any class that takes them in, if it derives from `owner`.
    fn add_methods(self, functions: Methods, owner: Option<Type>) {
        for function in functions {
            let home = self.name.str();
            let (name, value) = heap::permanently(|| native::define(function, home, owner));
            self.add(name, value);
        }
    }

    fn add(self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        self.dict.set_name(name.into(), value);
    }
}

fn loaded() -> Ref<Dict> {
    *STATE.get().modules.get_or_insert_with(Dict::new)
}

fn new_module(name: Value, access: Option<Access>, is_library: bool) -> Ref<Module> {
    // A shape of its own, so that its attributes can be cached.
    let shape = Shape::root(Type::Module.class(), Type::Module, 0).allocate();
    let (dict, positions) = (Dict::new(), Dict::new());
    let module = Ref::new(Module { shape, name, dict, positions, access, is_library });
    loaded().set_name(name, module.value());
    module
}

/// One of [`crate::abi::MODULES`].
pub fn native_module(name: Value) -> Ref<Module> {
    if let Some(module) = loaded().get_name(name) {
        return module.cast();
    }
    let module = new_module(name, None, true);
    module.add("__name__", name);
    let add_class = |ty: Type| module.dict.set_name(ty.class().name, ty.value());
    match name.str() {
        "_bisect" => module.add_functions(ordered::BISECT),
        "_heapq" => module.add_functions(ordered::HEAP),
        "_collections" => {
            add_class(Type::Deque);
            module.add_functions(record::HELPERS);
            module.add_functions(fields::HELPERS);
            module.add_methods(crate::types::dict::HELPERS, Some(Type::Dict));
        }
        "_functools" => {
            [Type::Partial, Type::Memo].into_iter().for_each(add_class);
            module.add_functions(functools::FUNCTIONS);
        }
        "operator" => {
            [Type::ItemGetter, Type::AttrGetter, Type::MethodCaller]
                .into_iter()
                .for_each(add_class);
            module.add_functions(operator::ARITHMETIC);
            module.add_functions(operator::FUNCTIONS);
        }
        "_random" => add_class(Type::Random),
        "array" => {
            add_class(Type::Array);
            module.add("typecodes", "bBuhHiIlLqQfd");
        }
        "io" => {
            let classes = [Type::StringIo, Type::BytesIo, Type::File, Type::UnsupportedOperation];
            classes.into_iter().for_each(add_class);
            let open = FUNCTIONS.iter().position(|&it| it == "open").map(native::known_function);
            module.add("open", open.map(Ref::value));
            (0..).zip(["SEEK_SET", "SEEK_CUR", "SEEK_END"]).for_each(|it| module.add(it.1, it.0));
        }
        "itertools" => {
            Type::ALL
                .iter()
                .copied()
                .filter(|ty| ty.path().starts_with("itertools."))
                .for_each(add_class);
            module.add_functions(itertools::FUNCTIONS);
        }
        "math" => math::fill(module),
        "sys" => system::fill(module),
        "time" => time::fill(module),
        _ => {
            for (index, name) in FUNCTIONS.iter().enumerate().filter(|it| !it.1.contains('.')) {
                module.add(name, native::known_function(index));
            }
            Type::ALL
                .iter()
                .filter_map(|ty| Type::named(ty.path()))
                .filter(|ty| !ty.path().contains('.'))
                .for_each(add_class);
            ["IOError", "EnvironmentError"]
                .iter()
                .for_each(|it| module.add(it, Type::OSError.value()));
            module.add("NotImplemented", NOT_IMPLEMENTED);
            module.add("Ellipsis", ELLIPSIS);
        }
    }
    module
}

export! {
    /// A built-in, which may be unbound, in a program that may rebind them.
    fn py_find_builtin(name: Value) {
        Ok(native_module(crate::class::name!("builtins")).get(name, None).unwrap_or(ABSENT))
    }
    fn py_import_native(name: Value) { Ok(native_module(name)) }
    /// Runs a module unless it has been, and makes it an attribute of its package.
    fn py_import(compiled: Ref<Compiled>) {
        if let Some(module) = loaded().get_name(compiled.name) {
            return Ok(module);
        }
        let module = new_module(compiled.name, Some(compiled.access), compiled.is_library == TRUE);
        for (position, &name) in compiled.names.sequence().iter().enumerate() {
            module.positions.set_name(name, position.into());
        }
        if (compiled.run)().is_none() {
            return loaded().remove(compiled.name).and(Err(Raised));
        }
        if let Some((package, name)) = compiled.name.str().rsplit_once('.')
            && let Some(package) = loaded().get_str(package)
        {
            set_attribute(package, name.into(), module.value())?;
        }
        ok(module)
    }
    fn py_import_from(module: Ref<Module>, name: Value) {
        if let Some(found) = module.get(name, None) {
            return Ok(found);
        }
        let (from, text) = (module.refuse_if_unsupported(name.str())?, name.str());
        let file = module.get("__file__".into(), None).and_then(Value::as_str);
        let place = file.unwrap_or("unknown location");
        let raised: Outcome = fail!(ImportError, "cannot import name '{text}' from '{from}' ({place})");
        raised.map_err(|_| about(module.name))
    }
    /// Gives a module what `import *` binds and it has no variable for, since others may ask for that.
    fn py_import_rest(importer: Ref<Module>, module: Ref<Module>) {
        for (name, _) in module.snapshot().pairs().filter(|it| importer.position(it.0).is_none()) {
            let value = py_import_public(module, name).ok_or(Raised)?;
            if value != ABSENT {
                shape::invalidate(name);
                importer.dict.set_name(name, value);
            }
        }
        Ok(())
    }

    /// What `import *` binds a name to, if anything.
    fn py_import_public(module: Ref<Module>, name: Value) {
        match module.get("__all__".into(), None) {
            Some(listed) if contains(listed, name)? => get_attribute(module.value(), name),
            None if !name.str().starts_with('_') => Ok(module.get(name, None).unwrap_or(ABSENT)),
            _ => Ok(ABSENT),
        }
    }
}

pub const METHODS: Methods = &[
    ("@__dict__", |a| {
        Ok(crate::types::views::view(Type::MappingProxy, a.this::<Module>().snapshot()))
    }),
    ("__repr__", |a| {
        let (module, name) = (a.this::<Module>(), a.this::<Module>().name.str());
        match module.get("__file__".into(), None) {
            Some(file) => ok(format!("<module '{name}' from {}>", repr(file)?.str())),
            None => ok(format!("<module '{name}' (built-in)>")),
        }
    }),
];
