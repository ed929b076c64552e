//! Hiding all of a whole program but its entry points.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Diagnostic, Global, Linkage, Module, Name, Symbol, Visibility, symbols_in};

/// What the code generator calls on by itself.
const RUNTIME_NAMES: &str =
    "bcmp memcmp memcpy memmove memset __ssp_canary_word __stack_chk_fail __stack_chk_guard";

/// The globals that something which the IR does not show may refer to.
fn needed_by_name(module: &Module) -> FxHashSet<Symbol> {
    let (cx, symbols) = (module.cx(), module.symbols());
    let lookup = |name: &[u8]| symbols.lookup(cx.name(name));
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let lines = module.header.assembly.iter().map(|&line| cx.bytes(line));
    let words =
        lines.chain([RUNTIME_NAMES.as_bytes()]).flat_map(|line| line.split(|it| !is_in_word(it)));
    let used = lookup(b"llvm.used").into_iter().flat_map(|list| symbols[list].constants());
    let annexes = module.header.annexes.iter().copied();
    words.filter_map(lookup).chain(symbols_in(cx, used)).chain(annexes).collect()
}

/// Makes every definition local, except those named in `entry_points` and those that LLVM's rules
/// keep visible. Returns how many it made local.
pub fn internalize(
    module: &mut Module,
    entry_points: &[impl AsRef<str>],
) -> Result<usize, Diagnostic> {
    if module.outline().is_some() {
        // An attribute of MLIR's may name a global, and only its linkage says so.
        let refusal = Diagnostic::new(None, "only LLVM IR can be internalized");
        return Err(refusal.with_help(super::LOWER_FIRST));
    }
    let (cx, symbols) = (module.cx().clone(), module.symbols());
    let mut needed = needed_by_name(module);
    for name in entry_points.iter().map(AsRef::as_ref) {
        let found = symbols.lookup(cx.name(name)).filter(|&symbol| symbols.is_defined(symbol));
        let missing = || Diagnostic::new(None, format!("the entry point '{name}' is not defined"));
        needed.insert(found.ok_or_else(missing)?);
    }
    let dllexport = cx.name("dllexport");
    let stays_visible = |symbol: Symbol| {
        let global = &symbols[symbol];
        needed.contains(&symbol)
            || !symbols.is_defined(symbol)
            || matches!(global.linkage, Linkage::Appending | Linkage::AvailableExternally)
            || symbols.name(symbol).is_some_and(|name| cx.bytes(name).starts_with(b"llvm."))
            || cx.has_attr(global.details, dllexport)
            || global.as_variable().is_some_and(|variable| variable.externally_initialized)
    };
    // The number of members of each comdat, and whether one stays visible, so that all must.
    let mut comdats: FxHashMap<Name, (usize, bool)> = FxHashMap::default();
    for &symbol in symbols.all() {
        if let Some(comdat) = symbols.comdat_of(symbol) {
            let (members, is_visible) = comdats.entry(comdat).or_default();
            *members += 1;
            *is_visible |= !symbols[symbol].linkage.is_local() && stays_visible(symbol);
        }
    }
    let hide = |&symbol: &Symbol| {
        let (global, group) = (&symbols[symbol], symbols.comdat_of(symbol).map(|it| comdats[&it]));
        let is_hidden =
            !(global.linkage.is_local() || stays_visible(symbol) || group.is_some_and(|it| it.1));
        is_hidden.then(|| {
            let comdat = global.comdat.filter(|_| group.is_some_and(|group| group.0 > 1));
            let (linkage, visibility) = (Linkage::Internal, Visibility::Default);
            (symbol, Global { linkage, visibility, dso_local: true, comdat, ..global.clone() })
        })
    };
    let hidden: Vec<_> = symbols.all().iter().filter_map(hide).collect();
    let count = hidden.len();
    hidden.into_iter().for_each(|(symbol, global)| module.symbols_mut().set(symbol, global));
    // A group still ties its members together, but that of another object may not replace it.
    for (name, kind) in &mut module.header.comdats {
        if comdats.get(name).is_some_and(|group| !group.1) {
            *kind = cx.name("nodeduplicate");
        }
    }
    Ok(count)
}
