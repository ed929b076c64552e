//! Functions and `memref.global`.

use lapidary_ir::dialects::MlirAttr;
use lapidary_ir::{
    Attr, Body, Constant, Dict, Global, GlobalKind, Module, Name, NamedAttr, Spelling, Symbol,
    Symbols, Type, Value, Variable,
};

use super::WriteOptions;
use super::ops::{Header, OpWriter};
use super::text::Text;
use super::view::{Entries, local_name};

struct GlobalWriter<'a> {
    ops: OpWriter<'a>,
    global: &'a Global,
    name: Name,
    has_body: bool,
}

/// The text of one global; none if MLIR's dialects cannot say what it is.
pub(super) fn write_global(
    module: &Module,
    symbol: Symbol,
    indent: usize,
    options: WriteOptions,
    out: Text<'_>,
) -> Option<Vec<u8>> {
    let empty = Body::new(module.cx().clone(), Spelling::Mlir);
    let body = module.body(symbol).unwrap_or(&empty);
    write_with_body(body, module.symbols(), symbol, indent, options, out)
}

/// `body` is empty if the global has none.
pub(super) fn write_with_body(
    body: &Body,
    symbols: &Symbols,
    symbol: Symbol,
    indent: usize,
    options: WriteOptions,
    out: Text<'_>,
) -> Option<Vec<u8>> {
    let (global, has_body) = (&symbols[symbol], symbols.has_body(symbol));
    let mut ops = OpWriter::new(out, body, symbols, options, false);
    ops.out.bytes.reserve(64 * (1 + ops.body.op_count()));
    ops.indent = indent;
    ops.start_line();
    let mut writer = GlobalWriter { ops, global, name: local_name(symbols, symbol)?, has_body };
    match &global.kind {
        GlobalKind::Function(_) => writer.function()?,
        GlobalKind::Variable(variable) => writer.variable(variable)?,
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => return None,
    }
    let location = writer.detail(Name::LOC).and_then(|location| {
        match symbols.cx().as_mlir_attr(location)? {
            MlirAttr::Location(location) => Some(*location),
            _ => None,
        }
    });
    writer.ops.location(location);
    let mut out = writer.ops.out;
    out.put("\n");
    (!out.is_unspellable).then_some(out.bytes)
}

impl GlobalWriter<'_> {
    fn detail(&self, key: Name) -> Option<Attr> {
        self.ops.out.cx.attr(self.global.details, key)
    }

    fn visibility(&self) -> Option<Name> {
        let cx = self.ops.out.cx;
        let is_declaration = self.global.as_function().is_some() && !self.has_body;
        let must_hide = self.global.linkage.is_local() || is_declaration;
        match self.detail(Name::SYM_VISIBILITY) {
            Some(Attr::String(stated)) if !must_hide || cx.bytes(stated) != b"public" => {
                Some(stated)
            }
            _ => must_hide.then(|| cx.name("private")),
        }
    }

    fn generic(&mut self, op: &str, props: &[(Name, Option<Attr>)]) {
        let cx = self.ops.out.cx;
        let common = [(Name::SYM_NAME, Some(self.name)), (Name::SYM_VISIBILITY, self.visibility())];
        let all = common
            .map(|(key, text)| (key, text.map(Attr::String)))
            .into_iter()
            .chain(props.iter().copied());
        let mut entries: Entries =
            all.filter_map(|(key, value)| Some(NamedAttr::new(key, value?))).collect();
        entries.sort_by_key(|entry| cx.bytes(entry.key));
        self.ops.out.string(op.as_bytes()).put("() <").dict(&entries).put(">");
        if self.global.as_function().is_some() {
            self.ops.out.put(" (");
            self.ops.region(Body::ROOT, Header::Nothing);
            self.ops.out.put(")");
        }
        self.attrs(" ", None);
        self.ops.out.put(" : () -> ()");
    }

    fn attrs(&mut self, lead: &str, extra: Option<NamedAttr>) {
        let notes = self.ops.out.cx.entries(self.global.notes);
        if extra.is_some() || !notes.is_empty() {
            self.ops.out.put(lead).dict(extra.iter().chain(notes));
        }
    }

    fn function(&mut self) -> Option<()> {
        let (cx, global) = (self.ops.out.cx, self.global);
        let signature = cx.function_type(global.ty).filter(|signature| !signature.variadic)?;
        let attrs = &global.as_function()?.attrs;
        // What a pass has inferred is spelled as in LLVM, without a dialect's name.
        let param = |index| {
            Attr::Dict(
                cx.retain_attrs(attrs.param(index), |entry| cx.bytes(entry.key).contains(&b'.')),
            )
        };
        let params: Vec<_> = (0..signature.params.len()).map(param).collect();
        let results = match self.detail(Name::RES_ATTRS) {
            Some(Attr::List(list)) if cx.items(list).len() == signature.results.len() => {
                Some(cx.items(list))
            }
            _ => None,
        };
        let params = (!attrs.params.is_empty()).then_some(&params[..]);
        let is_void = |dicts: &[Attr]| dicts.iter().all(|&dict| dict == Attr::Dict(Dict::EMPTY));
        let no_inline = self.detail(Name::NO_INLINE);
        if self.ops.options.generic || params.is_some_and(is_void) || results.is_some_and(is_void) {
            let [params, results] =
                [params, results].map(|dicts| Some(Attr::List(cx.attr_list(dicts?))));
            let ty = Some(Attr::Type(global.ty));
            self.generic(
                "func.func",
                &[
                    (Name::ARG_ATTRS, params),
                    (Name::RES_ATTRS, results),
                    (Name::FUNCTION_TYPE, ty),
                    (Name::NO_INLINE, no_inline),
                ],
            );
            return Some(());
        }
        let dict_at = |out: &mut Text<'_>, dicts: Option<&[Attr]>, index: usize| {
            if let Some(&Attr::Dict(dict)) = dicts.and_then(|dicts| dicts.get(index))
                && dict != Dict::EMPTY
            {
                out.put(" ").dict(cx.entries(dict));
            }
        };
        let (visibility, ops) = (self.visibility(), &mut self.ops);
        ops.out
            .put("func.func ")
            .name(visibility.unwrap_or(Name::EMPTY))
            .space()
            .symbol(self.name)
            .put("(");
        for (index, &ty) in signature.params.iter().enumerate() {
            ops.out.put(if index == 0 { "" } else { ", " });
            let arg = ops.body.params().get(index).copied();
            if let Some(arg) = arg {
                ops.value(arg).put(": ");
            }
            dict_at(ops.out.ty(ty), params, index);
            arg.into_iter().for_each(|arg| ops.location(ops.body.arg_info(arg).location));
        }
        ops.out.put(")");
        if results.is_some() {
            ops.out.put(" -> (").list(signature.results.iter().enumerate(), |out, (index, &ty)| {
                dict_at(out.ty(ty), results, index);
                out
            });
            ops.out.put(")");
        } else if !signature.results.is_empty() {
            ops.out.put(" -> ").result_types(&signature.results);
        }
        self.attrs(" attributes ", no_inline.map(|value| NamedAttr::new(Name::NO_INLINE, value)));
        if self.has_body {
            self.ops.out.put(" ");
            self.ops.region(Body::ROOT, Header::Block);
        }
        Some(())
    }

    /// The resource that the input named for this initial value.
    fn resource_of(&self, value: Value) -> Option<Attr> {
        let Attr::List(both) = self.detail(Name::INITIAL_VALUE)? else { return None };
        let &[resource, elements] = self.ops.out.cx.items(both) else { return None };
        (elements == Attr::Const(value)).then_some(resource)
    }

    fn variable(&mut self, variable: &Variable) -> Option<()> {
        let (cx, global) = (self.ops.out.cx, self.global);
        cx.as_memref(global.ty)?;
        let initial = variable.initializer.map(|value| match cx.as_constant(value) {
            Some(Constant::Undef) => Attr::Unit,
            Some(&Constant::Opaque(attr)) => attr,
            _ => self.resource_of(value).unwrap_or(Attr::Const(value)),
        });
        let alignment = global.align.map(|align| Attr::Const(cx.uint(Type::I64, align)));
        if self.ops.options.generic {
            let (constant, ty) =
                (variable.constant.then_some(Attr::Unit), Some(Attr::Type(global.ty)));
            self.generic(
                "memref.global",
                &[
                    (Name::ALIGNMENT, alignment),
                    (Name::CONSTANT, constant),
                    (Name::INITIAL_VALUE, initial),
                    (Name::TYPE, ty),
                ],
            );
            return Some(());
        }
        let (visibility, out) = (self.visibility(), &mut self.ops.out);
        out.put("memref.global ");
        if let Some(visibility) = visibility {
            out.string(cx.bytes(visibility)).put(" ");
        }
        out.put(if variable.constant { "constant " } else { "" })
            .symbol(self.name)
            .put(" : ")
            .ty(global.ty);
        match initial {
            Some(Attr::Unit) => _ = out.put(" = uninitialized"),
            Some(value) => _ = out.put(" = ").untyped_attr(value),
            None => {}
        }
        self.attrs(" ", alignment.map(|value| NamedAttr::new(Name::ALIGNMENT, value)));
        Some(())
    }
}
