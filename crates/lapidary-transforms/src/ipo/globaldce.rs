//! Removes the globals that nothing outside the module can need and nothing inside it reaches.
//!
//! The members of a comdat stay or go together, since the linker takes the group from one object.

use lapidary_analysis::{SymbolGraph, symbols_in_body};
use lapidary_ir::{GlobalKind, Module, Name, Symbol, Table};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;

pass! {
    /// Removes functions, variables and declarations that are not referred to and not exported.
    pub struct GlobalDce("globaldce", "symbol-dce") {}
    const REMOVED = "Globals removed";
}

impl Pass<Module> for GlobalDce {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        cx.add(REMOVED, remove_unreachable(module, |_, _| true));
        Ok(())
    }
}

/// Removes the unreachable globals among those that `may_go` accepts, and returns their number.
pub(super) fn remove_unreachable(
    module: &mut Module,
    may_go: impl Fn(&Module, Symbol) -> bool,
) -> usize {
    let symbols = module.symbols();
    let is_needed_outside = |symbol: Symbol| {
        let is_declaration = match &symbols[symbol].kind {
            GlobalKind::Function(_) => !symbols.has_body(symbol),
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            _ => false,
        };
        // In MLIR an attribute may name a declaration, and its linkage does not show that.
        !(symbols[symbol].linkage.is_discardable() || is_declaration && module.outline().is_none())
    };
    let mut pending: Vec<Symbol> = symbols
        .all()
        .iter()
        .copied()
        .filter(|&symbol| is_needed_outside(symbol) || !may_go(module, symbol))
        .collect();
    if pending.len() == symbols.all().len() {
        return 0;
    }
    pending.extend(module.outline().map(symbols_in_body).unwrap_or_default());
    let mut comdats: FxHashMap<Name, Vec<Symbol>> = FxHashMap::default();
    for &symbol in symbols.all() {
        symbols[symbol]
            .comdat
            .into_iter()
            .for_each(|comdat| comdats.entry(comdat).or_default().push(symbol));
    }
    let graph = SymbolGraph::references(module);
    let mut reached: Table<Symbol, bool> = Table::default();
    while let Some(symbol) = pending.pop() {
        if !std::mem::replace(&mut reached[symbol], true) {
            pending.extend(graph.targets(symbol));
            pending.extend(
                symbols[symbol]
                    .comdat
                    .and_then(|comdat| comdats.remove(&comdat))
                    .unwrap_or_default(),
            );
        }
    }
    let before = symbols.all().len();
    module.remove_symbols(|symbol| !reached[symbol]);
    before - module.symbols().all().len()
}
