//! The types, initializers and attributes of functions and of `memref.global`.

use lapidary_ir::{
    Attr, Constant, Context, Diagnostic, Dict, Function, Global, GlobalKind, Linkage, Module, Name,
    NamedAttr, SignatureAttrs, Spelling, Symbol, Type, TypeData, Value, Variable,
};

use super::descriptor::{ALIGNED, MemRef};
use super::types::{array, lower_constant, lower_signature, lower_type, part_types};
use crate::lower::{Lowered, Refusal, refuse, required};

/// The attributes of LLVM that MLIR lets a parameter or a result have, after `llvm.`.
const POINTER_ATTRS: [&str; 6] =
    ["noalias", "nonnull", "nofree", "readnone", "readonly", "writeonly"];
const INTEGER_ATTRS: [&str; 2] = ["signext", "zeroext"];

pub(super) fn refused(module: &Module, symbol: Symbol, why: Refusal) -> Diagnostic {
    let symbols = module.symbols();
    let kind = if symbols[symbol].as_function().is_some() { "func.func" } else { "memref.global" };
    why.of(&format!("{kind} @{}", symbols.display_name(symbol)), symbols[symbol].origin)
}

/// An attribute that the input gave to a global.
pub(super) fn stated(cx: &Context, global: &Global, key: Name) -> Option<Attr> {
    cx.attr(global.notes, key)
}

pub(super) fn lower_globals(module: &mut Module) -> Result<(), Diagnostic> {
    for symbol in module.symbols().all().to_vec() {
        if module.body(symbol).is_some_and(|body| body.spelling() == Spelling::Llvm) {
            continue;
        }
        let (cx, old) = (module.cx(), &module.symbols()[symbol]);
        let name = module.symbols().name(symbol).map_or(&b"0"[..], |name| cx.bytes(name));
        let has_body = module.symbols().has_body(symbol);
        let new = match &old.kind {
            _ if name.is_empty() || name.contains(&0) || has_body && name.starts_with(b"llvm.") => {
                refuse("LLVM does not allow its name")
            }
            GlobalKind::Function(function) => lower_function(cx, old, function, has_body),
            GlobalKind::Variable(variable) if cx.as_memref(old.ty).is_some() => {
                lower_variable(cx, old, variable)
            }
            _ => continue,
        };
        let new = new.map_err(|why| refused(module, symbol, why))?;
        module.symbols_mut().set(symbol, new);
    }
    Ok(())
}

fn lower_variable(cx: &Context, old: &Global, variable: &Variable) -> Lowered<Global> {
    lower_type(cx, old.ty)?;
    let memref = MemRef::new(cx, old.ty, Default::default())?;
    if memref.shape.layout.is_some() {
        return refuse("its layout is not row-major");
    }
    let ty = array(cx, memref.element, required(memref.shape.element_count())?);
    let Some(layout) = cx.layout(ty) else { return refuse("it has no fixed size") };
    let (ty, initializer) = match variable.initializer.and_then(|value| cx.as_constant(value)) {
        Some(bytes @ Constant::Bytes(_)) => {
            let ty = array(cx, Type::I8, layout.size);
            (ty, Some(cx.constant(ty, bytes.clone())))
        }
        _ => (ty, variable.initializer.map(|value| lower_constant(cx, value, ty)).transpose()?),
    };
    let variable = Variable { initializer, constant: variable.constant, ..Variable::default() };

    let align = Some(old.align.unwrap_or(1).max(layout.align));
    let new = Global::new(GlobalKind::Variable(variable), ty);
    Ok(Global {
        align,
        linkage: old.linkage,
        address_space: old.address_space,
        origin: old.origin,
        ..new
    })
}

fn lower_function(
    cx: &Context,
    old: &Global,
    function: &Function,
    has_body: bool,
) -> Lowered<Global> {
    let signature = required(cx.function_type(old.ty))?;
    let mut lowered = lower_signature(cx, signature)?;
    lowered.variadic |= stated(cx, old, cx.name("func.varargs")) == Some(Attr::Const(Value::TRUE));
    let mut params = Vec::new();
    for (index, &param) in signature.params.iter().enumerate() {
        let is_memref = cx.as_memref(param).is_some();
        for (position, ty) in part_types(cx, param)?.into_iter().enumerate() {
            // What is said of a memref is said of its elements, not of the rest of the descriptor.
            let applies =
                !is_memref || position == ALIGNED && cx.as_memref(param).is_some_and(|m| m.ranked);
            let stated = if applies { function.attrs.param(index) } else { Dict::EMPTY };
            params.push(value_attrs(cx, stated, ty, is_memref));
        }
    }
    let attrs = SignatureAttrs {
        function: inlining_attrs(cx, function.attrs.function),
        result: Dict::EMPTY,
        params: params.into(),
    };
    let kind = GlobalKind::Function(Function { attrs, ..Function::default() });
    let linkage = stated(cx, old, cx.name("llvm.linkage")).filter(|_| has_body);
    let linkage = linkage.and_then(|it| Linkage::stated_in_mlir(cx, it)).unwrap_or(old.linkage);
    let new = Global::new(kind, cx.intern_type(TypeData::Function(lowered)));
    Ok(Global { linkage, origin: old.origin, ..new })
}

/// `noinline`, for a function or a call that MLIR's `no_inline` marks.
pub(super) fn inlining_attrs(cx: &Context, stated: Dict) -> Dict {
    cx.retain_attrs(stated, |entry| entry.key == Name::NOINLINE)
}

fn value_attrs(cx: &Context, stated: Dict, ty: Type, is_memref: bool) -> Dict {
    let known: &[&str] = match cx.type_data(ty) {
        // `noalias` still holds: elements are reached through the aligned pointer alone.
        TypeData::Ptr(_) if is_memref => &POINTER_ATTRS[..1],
        TypeData::Ptr(_) => &POINTER_ATTRS,
        TypeData::Int(_) => &INTEGER_ATTRS,
        _ => &[],
    };
    let carried = cx.entries(stated).iter().filter_map(|entry| {
        let name = cx.bytes(entry.key).strip_prefix(b"llvm.")?;
        let is_known = known.iter().any(|known| known.as_bytes() == name);
        is_known.then(|| NamedAttr::new(cx.name(name), Attr::Unit))
    });
    cx.dict(&carried.collect::<Vec<_>>())
}
