//! Modules: their variables, how the runtime reaches those, and the `import` statements.

use std::collections::BTreeSet;

use lapidary_ir::{
    Attr, Body, Diagnostic, Global, Linkage, Name, NamedAttr, Opcode, Point, Spelling, Symbol,
    Symbols, Type, TypeData, Value,
};
use lapidary_py_runtime::abi;
use ruff_python_ast::{self as ast, Expr};

use super::names::is_builtin;
use super::scopes::{Place, Scopes};
use super::{Frame, Front};
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::{Objects, add_global, define, function};
use crate::passes::{MAIN, SETTABLE, add_attribute, define_setting, mark_as_top_level};
use crate::source::Program;

const IMPLICIT: [&str; 4] = ["__name__", "__doc__", "__file__", "__package__"];

/// What is settled about a module before any code is emitted.
pub(super) struct Compiled {
    pub(super) scopes: Scopes,
    pub(super) line_starts: Vec<u32>,
    /// The names of its variables, in order.
    names: Vec<String>,
    pub(super) variables: Value,
    run: Symbol,
    /// What the runtime is given to import it.
    description: Value,
}

impl Compiled {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|it| it.as_str().cmp(name)).ok()
    }

    pub(super) fn is_fixed_builtin(&self, program: &Program, name: &str) -> bool {
        self.position(name).is_none() && !program.has("builtins")
    }
}

/// The names that each module needs a variable for.
fn variable_names(program: &Program, scopes: &[Scopes]) -> Vec<BTreeSet<String>> {
    let own = |(unit, scopes): (usize, &Scopes)| {
        let used = scopes
            .all
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.used.iter().map(move |name| (at, name)));
        let globals =
            used.filter(|&(scope, name)| !matches!(scopes.resolve(scope, name), Place::Local(_)));
        let may_shadow = |name: &str| match name {
            "pow"
                if !scopes.starred.is_empty()
                    && ["math", "operator"].iter().any(|it| program.has(it)) =>
            {
                true
            }
            _ => {
                !is_builtin(name)
                    || unit != 0 && !program.files[unit].is_library && program.survey.may_set(name)
            }
        };
        let names = globals
            .map(|it| it.1)
            .filter(|name| may_shadow(name))
            .chain(scopes.all[0].bindings.keys());
        names.cloned().chain(IMPLICIT.map(str::to_owned)).collect()
    };
    let mut names: Vec<BTreeSet<String>> = scopes.iter().enumerate().map(own).collect();
    // Each round takes names one `import *` further.
    for _ in 0..scopes.iter().filter(|it| !it.starred.is_empty()).count() {
        for (unit, scopes) in scopes.iter().enumerate() {
            for (level, module) in &scopes.starred {
                let source = program.units[unit].absolute(*level, module.as_deref());
                let more = source.and_then(|it| program.unit(&it)).map(|it| names[it].clone());
                names[unit].extend(more.unwrap_or_default());
            }
        }
    }
    names
}

pub(super) fn declare_modules(
    program: &Program,
    symbols: &mut Symbols,
) -> Result<Vec<Compiled>, Diagnostic> {
    let units = || program.units.iter().zip(&program.files);
    let scopes: Vec<_> =
        units().map(|(unit, file)| Scopes::of(&unit.body, file.start)).collect::<Result<_, _>>()?;
    let names = variable_names(program, &scopes);
    let mut all = Vec::new();
    for (((unit, file), mut scopes), names) in units().zip(scopes).zip(names) {
        scopes.finish(|name| !names.contains(name) && !program.has("builtins"));
        let variables = define(symbols, &format!("{}.variables", unit.name), false, |it, _| {
            let ty = it
                .cx()
                .intern_type(TypeData::Array { element: Type::PTR, len: names.len() as u64 });
            it.cx().aggregate(ty, &vec![it.unbound(); names.len()])
        });
        let mut run = function(symbols, &[], Type::PTR);
        mark_as_top_level(symbols.cx(), &mut run);
        add_attribute(symbols.cx(), &mut run, NamedAttr::new(Name::NORECURSE, Attr::Unit));
        let run = match all.is_empty() {
            true => add_global(symbols, MAIN, Global { linkage: Linkage::External, ..run }),
            false => add_global(symbols, &format!("{}.run", unit.name), run),
        };
        let description =
            define(symbols, &format!("{}.module", unit.name), true, |it, _| it.null());
        let breaks = file.text.match_indices('\n').map(|it| file.start + it.0 as u32 + 1);
        let line_starts = std::iter::once(file.start).chain(breaks).collect();
        all.push(Compiled {
            scopes,
            line_starts,
            names: Vec::from_iter(names),
            variables,
            run,
            description,
        });
    }
    Ok(all)
}

impl<'a> Front<'a> {
    fn define_body(&mut self, symbol: Symbol, parameters: &[Type], emit: impl FnOnce(&mut Self)) {
        self.body = Body::new(self.module.cx().clone(), Spelling::Llvm);
        let entry = self.body.append_block(Body::ROOT);
        parameters.iter().for_each(|&ty| _ = self.body.add_block_arg(entry, ty));
        self.cursor.at = Point::End(entry);
        emit(self);
        self.module.set_body(symbol, Some(self.body.take()));
    }

    pub(super) fn define_module(&mut self, index: usize) {
        let (unit, file) = (&self.program.units[index], &self.program.files[index]);
        (self.unit, self.scope, self.cursor.origin) = (index, 0, Some(file.start));
        self.define_body(self.compiled[index].run, &[], |this| {
            let doc = this.docstring(&unit.body);
            let code = this.describe(None, doc);
            this.frame = Frame { runs_once: true, ..Frame::new(code, this.null(), this.block()) };
            this.frame_code(Opcode::RET, |this| {
                let package = unit.absolute(1, None).unwrap_or_default();
                let package = if index == 0 { this.none() } else { this.string(&package) };
                let values = [this.string(&unit.name), doc, this.string(&file.path), package];
                IMPLICIT
                    .into_iter()
                    .zip(values)
                    .for_each(|(name, value)| this.store_name(name, value));
                this.statements(&unit.body);
            });
        });
        if index != 0 {
            self.describe_module();
        }
    }

    /// Defines the function through which the runtime gets and sets the module's variables.
    fn define_access(&mut self) -> Value {
        let (compiled, parameters) = (&self.compiled[self.unit], [Type::I64, Type::PTR]);
        let global = function(self.table(), &parameters, Type::PTR);
        let name = format!("{}.access", self.program.units[self.unit].name);
        let access = add_global(self.module.symbols_mut(), &name, global);
        self.define_body(access, &parameters, |this| {
            let (position, value) = (this.body.params()[0], this.body.params()[1]);
            let (entry, default) = (this.block(), this.new_block(&[]));
            let (mut cases, mut edges) = (vec![position], vec![(default, &[][..])]);
            for (index, name) in compiled.names.iter().enumerate() {
                cases.push(this.word(index));
                edges.push((this.new_block(&[]), &[]));
                this.enter(edges[index + 1].0);
                if this.program.survey.may_set(name) {
                    let is_given = this.differ(value, this.null());
                    this.when(is_given, |this| {
                        this.store(value, Field::Variable, compiled.variables, 8 * index)
                    });
                }
                let held = this.load(Type::PTR, Field::Variable, compiled.variables, 8 * index);
                this.end(Opcode::RET, &[held], &[]);
            }
            this.enter(default);
            this.unreachable();
            this.enter(entry);
            this.end(Opcode::SWITCH, &cases, &edges);
        });
        self.table().address(access)
    }

    fn describe_module(&mut self) {
        let compiled = &self.compiled[self.unit];
        let fields = [
            self.string(&self.program.units[self.unit].name),
            self.strings(&compiled.names),
            self.define_access(),
            self.table().address(compiled.run),
            self.boolean(self.program.files[self.unit].is_library),
        ];
        let (record, symbols) = (self.record(&fields), self.module.symbols_mut());
        crate::objects::set_content(symbols, compiled.description, record);
    }

    /// Says which attributes of modules and functions the program may set.
    pub(super) fn define_program(&mut self) {
        let survey = &self.program.survey;
        let submodules =
            self.program.units.iter().filter_map(|it| Some(it.name.rsplit_once('.')?.1));
        let names = match survey.stores_any {
            true => self.none(),
            false => self.strings(survey.stored.iter().map(String::as_str).chain(submodules)),
        };
        define_setting(self.module.symbols_mut(), SETTABLE, names);
    }

    /// Imports a module and the packages above it. Returns the first and the last of them.
    fn import(&mut self, path: &str) -> [Value; 2] {
        let mut modules = Vec::new();
        for end in path.match_indices('.').map(|it| it.0).chain([path.len()]) {
            let name = &path[..end];
            modules.push(match self.program.unit(name) {
                Some(unit) => self.run(Kind::Import, &[self.compiled[unit].description]),
                None if self.program.has(name) => {
                    let name = self.string(name);
                    self.run(Kind::ImportNative, &[name])
                }
                None => {
                    let message = self.string(&format!("No module named '{name}'"));
                    self.raise_new(abi::Type::ModuleNotFoundError, &[message]);
                    self.none()
                }
            });
        }
        [modules[0], modules[modules.len() - 1]]
    }

    pub(super) fn import_statement(&mut self, import: &ast::StmtImport) {
        for alias in &import.names {
            let [top, last] = self.import(&alias.name);
            match &alias.asname {
                Some(name) => self.store_name(name, last),
                None => self.store_name(alias.name.split('.').next().unwrap_or_default(), top),
            }
        }
    }

    pub(super) fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let Some(path) =
            self.program.units[self.unit].absolute(import.level, import.module.as_deref())
        else {
            self.fail("this relative import has no parent package");
            return;
        };
        if path == "__future__" {
            return;
        }
        let [_, module] = self.import(&path);
        for alias in &import.names {
            if alias.name.id == "*" {
                return self.import_all(module);
            }
            let submodule = format!("{path}.{}", alias.name);
            let by_name = |this: &mut Self| {
                if this.program.has(&submodule) {
                    return this.import(&submodule)[1];
                }
                let name = this.string(&alias.name);
                this.run(Kind::ImportFrom, &[module, name])
            };
            let value = match self.member(&path, &alias.name) {
                Some(value) => self.or_else(value, by_name),
                None => by_name(self),
            };
            self.store_name(alias.asname.as_ref().unwrap_or(&alias.name), value);
        }
    }

    fn import_all(&mut self, module: Value) {
        for name in &self.compiled[self.unit].names {
            let key = self.string(name);
            let value = self.run(Kind::ImportPublic, &[module, key]);
            let is_bound = self.differ(value, self.unbound());
            self.when(is_bound, |this| this.store_name(name, value));
        }
        if self.unit != 0 {
            let own = self.run(Kind::Import, &[self.compiled[self.unit].description]);
            self.run(Kind::ImportRest, &[own, module]);
        }
    }

    /// An attribute of an imported module, which may be unbound, if it can be had without a lookup.
    fn member(&mut self, module: &str, name: &str) -> Option<Value> {
        match (self.program.unit(module), module, name) {
            (Some(unit), ..) => self.load_variable(unit, name),
            _ if self.program.survey.may_set(name) => None,
            (_, "math", "pi") => Some(self.float(std::f64::consts::PI)),
            (_, "math", "inf") => Some(self.float(f64::INFINITY)),
            (_, "array", "array") => Some(self.class(abi::Type::Array)),
            _ => self.native(&format!("{module}.{name}")),
        }
    }

    /// The module that an expression stands for, if only one `import` ever binds it.
    pub(super) fn imported_module(&self, expr: &Expr) -> Option<&'a str> {
        let name = expr.as_name_expr()?.id.as_str();
        let owner = match self.scopes().resolve(self.scope, name) {
            Place::Local(owner) => owner,
            Place::Global if self.unit == 0 || !self.program.survey.may_set(name) => 0,
            _ => return None,
        };
        let binding = self.scopes().all[owner].bindings.get(name)?;
        binding
            .module
            .as_deref()
            .filter(|_| binding.stores == 1 && self.scopes().starred.is_empty())
    }

    pub(super) fn attribute(&mut self, attribute: &'a ast::ExprAttribute) -> Value {
        let (object, name) = (self.expression(&attribute.value), &attribute.attr);
        let look_up = |this: &mut Self| {
            let name = this.identifier(name);
            this.run(Kind::GetAttribute, &[object, name, this.word(0)])
        };
        let mangled = self.scopes().mangle(self.scope, name);
        match self
            .imported_module(&attribute.value)
            .and_then(|module| self.member(module, &mangled))
        {
            Some(value) => self.or_else(value, look_up),
            None => look_up(self),
        }
    }
}
