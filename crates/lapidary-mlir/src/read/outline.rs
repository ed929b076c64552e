//! What stands outside function bodies: modules, functions' headers and globals.

use lapidary_ir::dialects::{MlirAttr, ShapeKind, ShapedType};
use lapidary_ir::{
    Attr, Constant, Dict, Function, Global, GlobalKind, Linkage, Md, Name, NamedAttr, Op, Opcode,
    Props, Type, Variable,
};

use super::ops::OpState;
use super::regions::Args;
use super::tokens::fault;
use super::types::Types;
use super::{Parser, Result};
use crate::syntax::{ROUND, Syntax};

const VISIBILITIES: [&str; 3] = ["private", "public", "nested"];

/// The text of a function's body, left for a worker.
pub(super) struct DeferredBody<'a> {
    pub start: usize,
    pub end: usize,
    pub depth: usize,
    pub args: Args<'a>,
}

/// A function or a `memref.global`.
pub(super) struct Definition<'a> {
    /// The op that marks its place.
    pub mark: Op,
    pub name: Name,
    pub global: Global,
    pub body: Option<DeferredBody<'a>>,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// The body of the function that is being read.
    pub last_body: Option<DeferredBody<'a>>,
    /// Each location that is named before its alias is defined, with where.
    pub later_locations: Vec<(&'a [u8], usize, Md)>,
}

impl<'a> Parser<'a> {
    pub(super) fn module(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() == b'@' {
            state.set(Name::SYM_NAME, Attr::String(self.symbol_name()?));
        }
        self.attrs_after_keyword(state)?;
        self.module_parents += 1;
        self.single_block(state, &[])?;
        self.module_parents -= 1;
        Ok(())
    }

    fn optional_dict(&mut self, dicts: &mut Vec<Attr>) -> Result<()> {
        dicts.push(Attr::Dict(if self.peek() == b'{' { self.dict()? } else { Dict::EMPTY }));
        Ok(())
    }

    pub(super) fn function(&mut self, state: &mut OpState) -> Result<()> {
        if let Some(visibility) = VISIBILITIES.into_iter().find(|word| self.eat_text(word)) {
            state.set(Name::SYM_VISIBILITY, Attr::String(self.cx.name(visibility)));
        }
        state.set(Name::SYM_NAME, Attr::String(self.symbol_name()?));
        let (mut args, mut params, mut results) = (Args::new(), Types::new(), Types::new());
        let (mut arg_attrs, mut res_attrs) = (Vec::new(), Vec::new());
        self.list(ROUND, |parser| {
            let at = parser.pos;
            let arg = if parser.peek() == b'%' { Some(parser.typed_arg()?) } else { None };
            params.push(arg.map_or_else(|| parser.ty(), |arg| Ok(arg.ty))?);
            parser.optional_dict(&mut arg_attrs)?;
            let location = parser.trailing_location(at)?;
            args.extend(arg.map(|arg| super::regions::Arg { location, ..arg }));
            if !args.is_empty() && args.len() != params.len() {
                return fault(at, "either every parameter has a name, or none");
            }
            Ok(())
        })?;
        if self.eat_text("->") {
            if self.peek() == b'(' {
                results = self.collect(ROUND, |parser| {
                    let ty = parser.ty()?;
                    parser.optional_dict(&mut res_attrs).map(|()| ty)
                })?;
            } else {
                results.push(self.ty()?);
            }
        }
        state.set(Name::FUNCTION_TYPE, Attr::Type(self.function_type(&params, &results)));
        for (key, dicts) in [(Name::ARG_ATTRS, arg_attrs), (Name::RES_ATTRS, res_attrs)] {
            if dicts.iter().any(|&dict| dict != Attr::Dict(Dict::EMPTY)) {
                state.set(key, Attr::List(self.cx.attr_list(&dicts)));
            }
        }
        self.attrs_after_keyword(state)?;
        if self.peek() == b'{' && self.byte(self.pos + 1) != b'-' {
            let at = self.pos;
            self.function_region(state, args)?;
            if self.outline.as_ref().is_some_and(|outline| outline.last_body.is_none()) {
                return fault(at, "the body of a function cannot be empty");
            }
        } else if self.outline.is_none() {
            self.new_region(state);
        }
        Ok(())
    }

    fn tensor_like(&self, memref: Type) -> Option<Type> {
        let memref = self.cx.as_memref(memref).filter(|memref| memref.element_count().is_some())?;
        Some(self.cx.shaped_type(ShapedType::new(ShapeKind::Tensor, &memref.dims, memref.element)))
    }

    pub(super) fn global(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() == b'"' {
            state.set(Name::SYM_VISIBILITY, Attr::String(self.key("a visibility")?));
        }
        if self.eat_text("constant") {
            state.set(Name::CONSTANT, Attr::Unit);
        }
        state.set(Name::SYM_NAME, Attr::String(self.symbol_name()?));
        self.expect(b':')?;
        let (at, ty) = (self.pos, self.ty()?);
        let Some(tensor) = self.tensor_like(ty) else {
            return fault(at, "expected a memref of static shape");
        };
        state.set(Name::TYPE, Attr::Type(ty));
        if self.eat(b'=') {
            let value = match self.peek() {
                b'#' => self.attr()?,
                _ if self.eat_text("uninitialized") => Attr::Unit,
                _ if matches!(self.peek_word(), b"dense" | b"dense_resource" | b"sparse") => {
                    self.dense(Some(tensor))?
                }
                _ => return self.expected("'uninitialized' or elements"),
            };
            state.set(Name::INITIAL_VALUE, value);
        }
        self.optional_attrs(state)
    }

    /// Records a function or a global, and marks its place.
    pub(super) fn definition(&mut self, syntax: &Syntax, state: &mut OpState) -> Result<Op> {
        let cx = self.cx;
        let body = self.outline.as_mut().and_then(|outline| outline.last_body.take());
        let origin = state.origin;
        let needs = |what: &str| fault(origin, format!("'{}' needs {what}", syntax.name));
        let is_function = syntax.opcode == Opcode::NESTED_FUNC;
        let global =
            if is_function { self.function_global(state) } else { self.variable_global(state) };
        let mut global = match global {
            Ok(global) => global,
            Err(what) => return needs(what),
        };
        let Some(Attr::String(name)) = state.get(Name::SYM_NAME) else {
            return needs("a 'sym_name'");
        };
        if !(state.operands.is_empty()
            && state.results.is_empty()
            && state.successors.is_empty()
            && state.op.is_none())
        {
            return needs("no operands, results, successors or other regions");
        }
        let visibility = match state.get(Name::SYM_VISIBILITY) {
            Some(Attr::String(visibility)) => cx.text(visibility),
            Some(_) => "".into(),
            None => "public".into(),
        };
        if !VISIBILITIES.contains(&&*visibility) {
            return needs("the visibility 'public', 'private' or 'nested'");
        }
        if is_function && body.is_none() && visibility == "public" {
            return fault(origin, "a function without a body must be 'private' or 'nested'");
        }
        let is_defined =
            body.is_some() || global.as_variable().is_some_and(|it| it.initializer.is_some());
        if is_defined {
            global.linkage = self.linkage(&state.attrs, visibility == "private");
        }
        let location = state.location.map(|location| cx.mlir_attr(MlirAttr::Location(location)));
        state.props.extend(location.map(|location| NamedAttr::new(Name::LOC, location)));
        (global.details, global.notes) = (cx.dict(&state.props), cx.dict(&state.attrs));
        global.origin = Some(origin as u32);
        state.attrs.clear();
        state.opcode = Opcode::DEFINITION;
        let mark = self.insert(state, Props::NONE);
        if let Some(outline) = &mut self.outline {
            outline.definitions.push(Definition { mark, name, global, body });
        }
        Ok(mark)
    }

    /// What passes may assume of a definition. Attributes for the lowering can show a private one
    /// to the linker, or let that replace it.
    fn linkage(&self, attrs: &[NamedAttr], is_private: bool) -> Linkage {
        let cx = self.cx;
        let find = |key: &[u8]| attrs.iter().find(|entry| cx.bytes(entry.key) == key);
        let stated =
            find(b"llvm.linkage").and_then(|entry| Linkage::stated_in_mlir(cx, entry.value));
        match stated {
            Some(Linkage::Weak | Linkage::LinkOnce) => Linkage::Weak,
            _ if find(b"llvm.emit_c_interface").is_some() => Linkage::External,
            _ if is_private && stated.is_none_or(Linkage::is_local) => Linkage::Internal,
            _ => Linkage::External,
        }
    }

    fn function_global(&self, state: &mut OpState) -> std::result::Result<Global, &'static str> {
        let cx = self.cx;
        let Some(Attr::Type(ty)) = state.take(Name::FUNCTION_TYPE) else {
            return Err("a 'function_type'");
        };
        let signature = cx.function_type(ty).ok_or("a 'function_type'")?;
        let dicts = |list: Option<Attr>, len: usize| {
            let Some(Attr::List(list)) = list else { return list.is_none().then(Box::default) };
            let is_dialects = |entry: &NamedAttr| cx.bytes(entry.key).contains(&b'.');
            let dict = |item: &Attr| match *item {
                Attr::Dict(dict) if cx.entries(dict).iter().all(is_dialects) => Some(dict),
                _ => None,
            };
            (cx.items(list).len() == len).then(|| cx.items(list).iter().map(dict).collect())?
        };
        let mut function = Function::default();
        function.attrs.params = dicts(state.take(Name::ARG_ATTRS), signature.params.len())
            .ok_or("a dictionary for each parameter, whose keys start with a dialect's name")?;
        dicts(state.get(Name::RES_ATTRS), signature.results.len())
            .ok_or("a dictionary for each result, whose keys start with a dialect's name")?;
        if state.get(Name::NO_INLINE).is_some() {
            function.attrs.function = cx.dict(&[NamedAttr::new(Name::NOINLINE, Attr::Unit)]);
        }
        Ok(Global::new(GlobalKind::Function(function), ty))
    }

    fn variable_global(&self, state: &mut OpState) -> std::result::Result<Global, &'static str> {
        let cx = self.cx;
        let Some(Attr::Type(ty)) = state.take(Name::TYPE) else { return Err("a 'type'") };
        let tensor = self.tensor_like(ty).ok_or("a memref of static shape")?;
        let initializer = match state.take(Name::INITIAL_VALUE) {
            None => None,
            Some(Attr::Unit) => Some(cx.undef(tensor)),
            Some(other) if self.attr_type(other) != Some(tensor) => {
                return Err("an initial value of its own shape");
            }
            Some(Attr::Const(value)) => Some(value),
            Some(other) => Some(cx.constant(tensor, Constant::Opaque(other))),
        };
        let constant = state.take(Name::CONSTANT).is_some();
        let mut global = Global::new(
            GlobalKind::Variable(Variable { initializer, constant, ..Variable::default() }),
            ty,
        );
        if let Some(align) = state.take(Name::ALIGNMENT) {
            let align = cx.as_number(align).and_then(|align| u64::try_from(align).ok());
            global.align = Some(
                align
                    .filter(|align| align.is_power_of_two())
                    .ok_or("an alignment that is a power of two")?,
            );
        }
        Ok(global)
    }
}
