//! Which globals refer to which, and an order in which callees come before their callers.

use lapidary_ir::{Module, Symbol, Table, symbols_in};
use lapidary_pass::{ModuleAnalysis, ModuleAnalysisContext, Same};
use rayon::prelude::*;

/// For each global, the globals that it names, in the order of their first mention.
#[derive(PartialEq)]
pub struct SymbolGraph(Table<Symbol, Vec<Symbol>>);

/// As an analysis, it holds all direct calls.
impl ModuleAnalysis for SymbolGraph {
    const NAME: &'static str = "callgraph";
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(module: &Module, _: &mut ModuleAnalysisContext<'_>) -> Self {
        Self::calls(module, |_| true)
    }

    fn print(&self, module: &Module) -> String {
        let name = |&symbol: &Symbol| format!(" @{}", module.symbols().display_name(symbol));
        let line = |(caller, _)| {
            let callees: String = self.targets(caller).iter().map(name).collect();
            format!(
                " {} calls{}\n",
                name(&caller),
                if callees.is_empty() { " none" } else { &callees }
            )
        };
        std::iter::once("\n".to_owned()).chain(module.bodies().map(line)).collect()
    }
}

impl SymbolGraph {
    fn build(module: &Module, edges: impl Fn(Symbol) -> Vec<Symbol> + Sync) -> Self {
        let symbols = module.symbols().all();
        let found: Vec<_> = symbols.par_iter().map(|&symbol| edges(symbol)).collect();
        let mut graph = Table::default();
        symbols.iter().zip(found).for_each(|(&symbol, targets)| graph[symbol] = targets);
        Self(graph)
    }

    /// Every mention, in bodies and outside them.
    pub fn references(module: &Module) -> Self {
        Self::build(module, |symbol| module.references(symbol))
    }

    /// The direct calls that `wanted` accepts.
    pub fn calls(module: &Module, wanted: impl Fn(&lapidary_ir::Call<'_>) -> bool + Sync) -> Self {
        Self::build(module, |symbol| {
            let Some(body) = module.body(symbol) else { return Vec::new() };
            let calls = body.all_ops().filter_map(|op| body.as_call(module.symbols(), op));
            symbols_in(
                module.cx(),
                calls.filter(|call| call.direct.is_some() && wanted(call)).map(|call| call.callee),
            )
        })
    }

    /// The globals that one names.
    pub fn targets(&self, symbol: Symbol) -> &[Symbol] {
        &self.0[symbol]
    }

    /// For each global, how many of the module's globals name it.
    #[doc(hidden)]
    pub fn count_sources(&self, module: &Module) -> Table<Symbol, u32> {
        let mut counts = Table::default();
        for &source in module.symbols().all() {
            self.targets(source).iter().for_each(|&target| counts[target] += 1);
        }
        counts
    }

    /// All that `roots` lead to, in groups that lead to each other, each after those that it names.
    pub fn components(&self, roots: impl IntoIterator<Item = Symbol>) -> Vec<Vec<Symbol>> {
        let order = self.postorder(roots);
        let mut reversed = Self(Table::default());
        for &source in &order {
            self.targets(source).iter().for_each(|&target| reversed.0[target].push(source));
        }
        let (mut seen, mut groups) = (Table::default(), Vec::new());
        for &root in order.iter().rev() {
            let group = reversed.search([root], &mut seen);
            groups.extend((!group.is_empty()).then_some(group));
        }
        groups.reverse();
        groups
    }

    /// All that `roots` lead to, each after the globals that it names, except around a cycle.
    pub fn postorder(&self, roots: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        self.search(roots, &mut Table::default())
    }

    fn search(
        &self,
        roots: impl IntoIterator<Item = Symbol>,
        seen: &mut Table<Symbol, bool>,
    ) -> Vec<Symbol> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in roots {
            path.extend(
                (!std::mem::replace(&mut seen[root], true))
                    .then(|| (root, self.targets(root).iter())),
            );
            while let Some((symbol, targets)) = path.last_mut() {
                match targets.find(|&&target| !std::mem::replace(&mut seen[target], true)) {
                    Some(&target) => path.push((target, self.targets(target).iter())),
                    None => {
                        order.push(*symbol);
                        path.pop();
                    }
                }
            }
        }
        order
    }
}
