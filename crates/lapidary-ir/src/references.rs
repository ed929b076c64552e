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
    symbols_in(body.cx(), body.all_ops().flat_map(|op| body.inputs(op)))
}

impl Module {
    /// The globals that one names, in its body and outside it.
    pub fn references(&self, symbol: Symbol) -> Vec<Symbol> {
        let mut found = symbols_in(self.cx(), self.symbols()[symbol].constants());
        found.extend(self.body(symbol).map(symbols_in_body).unwrap_or_default());
        found
    }
}
