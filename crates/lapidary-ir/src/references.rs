//! Which globals a constant, a body or a definition names.

use rustc_hash::FxHashSet;

use crate::{Body, Constant, Context, Module, Symbol, Value};

/// The globals that any of `values` is made from.
pub fn symbols_in(cx: &Context, values: impl Iterator<Item = Value>) -> Vec<Symbol> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), Vec::new());
    for value in values {
        let mut next = Some(value);
        while let Some(value) = next {
            match cx.as_constant(value) {
                Some(&(Constant::Symbol(symbol) | Constant::BlockAddress(symbol, _)))
                    if seen.insert(value) =>
                {
                    found.push(symbol)
                }
                Some(whole) if !whole.parts().is_empty() && seen.insert(value) => {
                    pending.extend(whole.parts().iter().rev())
                }
                _ => {}
            }
            next = pending.pop();
        }
    }
    found
}

/// The globals that the ops of a body name. Debug records and metadata do not count.
pub fn symbols_in_body(body: &Body) -> Vec<Symbol> {
    let mut constants = Vec::new();
    for block in body.all_blocks() {
        for op in body.ops(block) {
            constants.extend(body.operands(op).iter().filter(|it| it.is_const()));
        }
        for &edge in body.edges_out(block) {
            constants.extend(body.edge_args(edge).iter().filter(|it| it.is_const()));
        }
    }
    symbols_in(body.cx(), constants.into_iter())
}

impl Module {
    /// The globals that one names, in its body and outside it.
    pub fn references(&self, symbol: Symbol) -> Vec<Symbol> {
        let mut found = symbols_in(self.cx(), self.symbols()[symbol].constants());
        found.extend(self.body(symbol).map(symbols_in_body).unwrap_or_default());
        found
    }
}
