//! Gives the declarations of library functions the attributes that their names imply.
//!
//! A name that any function of the module opts out of, as `-fno-builtin` does, is left alone. So are
//! C++'s `new` and `delete`, which the program may replace. What a declaration already says is kept.

use lapidary_analysis::{Behaviour, LibraryFunction, forbids_builtin};
use lapidary_ir::{
    Attr, Context, Dict, Effects, Function, Global, GlobalKind, MemoryEffects, MemoryKind, Module,
    Name, NamedAttr, SignatureAttrs,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashSet;

use super::READ_WRITE;

pass! {
    /// Puts what is known of the C library's functions on their declarations.
    pub struct InferAttrs("inferattrs") {}
    const ANNOTATED = "Declarations given attributes";
}

impl Pass<Module> for InferAttrs {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        declare_bcmp(module);
        let symbols = module.symbols();
        let ir = symbols.cx();
        let groups: FxHashSet<Dict> =
            symbols.all().iter().map(|&symbol| symbols[symbol].function_attrs()).collect();
        let mut changed = Vec::new();
        for &symbol in symbols.all().iter().filter(|_| module.outline().is_none()) {
            let Some(known) = LibraryFunction::of(symbols, symbol) else { continue };
            let mut global = symbols[symbol].clone();
            let own = global.function_attrs();
            if known.is_replaceable()
                || ir.has_attr(own, Name::NOBUILTIN)
                || ir.has_attr(own, Name::OPTNONE)
                || groups.iter().any(|&attrs| forbids_builtin(ir, attrs, known.name))
            {
                continue;
            }
            let arity = ir.function_type(global.ty).map_or(0, |signature| signature.params.len());
            if let GlobalKind::Function(function) = &mut global.kind {
                annotate(ir, known, arity, &mut function.attrs);
            }
            changed.extend((global != symbols[symbol]).then_some((symbol, global)));
        }
        cx.add(ANNOTATED, changed.len());
        changed.into_iter().for_each(|(symbol, global)| module.symbols_mut().set(symbol, global));
        Ok(())
    }
}

/// Declares `bcmp` where calls of `memcmp` could use it, since only the module knows its target.
fn declare_bcmp(module: &mut Module) -> Option<()> {
    let cx = module.cx().clone();
    let memcmp = module.symbols().lookup(cx.name("memcmp"))?;
    LibraryFunction::of(module.symbols(), memcmp)?;
    let triple = cx.text(module.header.triple?);
    ["linux-gnu", "linux-musl", "freebsd"].iter().find(|system| triple.contains(*system))?;
    let global =
        Global::new(GlobalKind::Function(Function::default()), module.symbols()[memcmp].ty);
    module.symbols_mut().add(Some(cx.name("bcmp")), global).map(drop)
}

fn annotate(cx: &Context, known: LibraryFunction<'_>, arity: usize, attrs: &mut SignatureAttrs) {
    let add = |dict: &mut Dict, key, value| {
        if !cx.has_attr(*dict, key) {
            *dict = cx.with_entry(*dict, NamedAttr::new(key, value));
        }
    };
    let has_any = |dict, keys: &[Name]| keys.iter().any(|&key| cx.has_attr(dict, key));
    let access_keys = [Name::READNONE, Name::READONLY, Name::WRITEONLY, Name::WRITABLE];
    let mut params: Vec<Dict> = (0..arity).map(|index| attrs.param(index)).collect();
    let mut through_arguments = Effects::empty();
    for (index, param) in params.iter_mut().enumerate() {
        let Some((access, is_kept)) = known.pointer_param(index) else { continue };
        through_arguments |= access;
        if !is_kept && !has_any(*param, &[Name::NOCAPTURE, Name::RETURNED]) {
            add(param, Name::CAPTURES, Attr::Text(cx.name("none")));
        }
        if access != READ_WRITE && !has_any(*param, &access_keys) {
            add(
                param,
                if access == Effects::READ { Name::READONLY } else { Name::WRITEONLY },
                Attr::Unit,
            );
        }
    }
    if known.has_unknown_pointer() {
        through_arguments = READ_WRITE;
    }
    let is_writable = params.iter().any(|&param| cx.has_attr(param, Name::WRITABLE));
    attrs.params = params.into();

    let arguments =
        MemoryEffects::everywhere(Effects::empty()).with(MemoryKind::Argument, through_arguments);
    let allocator = arguments
        .with(MemoryKind::Inaccessible, READ_WRITE)
        .with(MemoryKind::Errno, Effects::WRITE);
    let memory = match known.behaviour {
        Behaviour::Contained => Some(arguments),
        Behaviour::SetsErrno => Some(arguments.with(MemoryKind::Errno, Effects::WRITE)),
        Behaviour::ReadsState => Some(MemoryEffects::everywhere(Effects::READ)),
        Behaviour::Checked | Behaviour::Io | Behaviour::Releases => None,
        Behaviour::Frees => Some(allocator.with(MemoryKind::Errno, Effects::empty())),
        Behaviour::Allocates { .. } | Behaviour::Reallocates | Behaviour::Duplicates => {
            add(&mut attrs.result, Name::NOALIAS, Attr::Unit);
            Some(allocator)
        }
    };
    let function = &mut attrs.function;
    add(function, Name::NOUNWIND, Attr::Unit);
    if !matches!(known.behaviour, Behaviour::Frees | Behaviour::Reallocates | Behaviour::Releases) {
        add(function, Name::NOFREE, Attr::Unit);
    }
    let Some(memory) = memory.filter(|_| !cx.has_attr(*function, Name::NORETURN)) else { return };
    add(function, Name::WILLRETURN, Attr::Unit);
    if !is_writable && !has_any(*function, &access_keys) {
        let stated = match cx.attr(*function, Name::MEMORY) {
            Some(Attr::Memory(stated)) => stated.intersect(memory),
            _ => memory,
        };
        *function = cx.with_entry(*function, NamedAttr::new(Name::MEMORY, Attr::Memory(stated)));
    }
}
