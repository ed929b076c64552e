//! Which globals a constant, a body or a definition names.

use rustc_hash::FxHashSet;

use crate::value::ValueKind;
use crate::{Attr, Body, Constant, Context, Global, MdOperand, Module, Symbol, Value};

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
    let mut constants = Vec::with_capacity(body.op_count() / 4);
    let mut note = |values: &[Value]| {
        for &value in values {
            if matches!(value.kind(), ValueKind::Interned(_)) {
                constants.push(value);
            }
        }
    };
    for block in body.all_blocks() {
        body.ops(block).for_each(|op| note(body.operands(op)));
        body.edges_out(block).iter().for_each(|&edge| note(body.edge_args(edge)));
    }
    symbols_in(body.cx(), constants.into_iter())
}

impl Global {
    /// Its [constants](Self::constants), and those in the attachments that tell the linker what it
    /// belongs with. A global that one of them names must stay whole.
    #[doc(hidden)]
    pub fn held<'a>(&self, cx: &'a Context) -> impl Iterator<Item = Value> + use<'a> {
        let tied = cx.entries(self.notes).iter().flat_map(|note| match note.value {
            Attr::Metadata(node)
                if matches!(cx.bytes(note.key), b"associated" | b"implicit.ref") =>
            {
                cx.md_operands(node)
            }
            _ => &[],
        });
        self.constants().chain(tied.filter_map(|operand| match *operand {
            MdOperand::Const(value) => Some(value),
            _ => None,
        }))
    }
}

impl Module {
    /// The globals that one names, in its body and outside it.
    pub fn references(&self, symbol: Symbol) -> Vec<Symbol> {
        let mut found = symbols_in(self.cx(), self.symbols()[symbol].held(self.cx()));
        found.extend(self.body(symbol).map(symbols_in_body).unwrap_or_default());
        found
    }
}
