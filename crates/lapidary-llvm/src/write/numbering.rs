//! Numbers for metadata nodes, attribute groups and unnamed globals, given in the order of the text.

use lapidary_ir::{
    Body, Context, Dict, GlobalKind, Handle, Md, MdKind, MdOperand, Name, Symbol, Symbols, Table,
};
use rustc_hash::FxHashMap;

use super::locals::{Local, Locals};
use super::survey::{Survey, attached};

/// Handles in the order in which they were first met.
pub(super) struct Sequence<K> {
    numbers: Table<K, Option<std::num::NonZeroU32>>,
    pub(super) order: Vec<K>,
}

impl<K> Default for Sequence<K> {
    fn default() -> Self {
        Self { numbers: Table::default(), order: Vec::new() }
    }
}

impl<K: Handle> Sequence<K> {
    #[inline]
    pub(super) fn number(&self, key: K) -> Option<u32> {
        self.numbers[key].map(|number| number.get() - 1)
    }

    fn add(&mut self, key: K) {
        if self.number(key).is_none() {
            self.order.push(key);
            self.numbers[key] = std::num::NonZeroU32::new(self.order.len() as u32);
        }
    }
}

#[derive(Default)]
pub(super) struct Numbering {
    pub(super) nodes: Sequence<Md>,
    pub(super) groups: Sequence<Dict>,
    pub(super) unnamed: Table<Symbol, u32>,
    /// How each block whose address is taken is written.
    pub(super) labels: FxHashMap<(Symbol, Name), Local>,
    /// The functions in which such blocks must have names.
    pub(super) named_labels: Table<Symbol, bool>,
    /// Whether the nodes that a numbered node refers to go without numbers.
    pub(super) shallow: bool,
    stack: Vec<Md>,
}

/// Variables, then aliases and ifuncs, then functions, each in the module's order.
pub(super) fn globals_in_text_order(symbols: &Symbols) -> Vec<Symbol> {
    let mut all = symbols.all().to_vec();
    all.sort_by_cached_key(|&symbol| match symbols[symbol].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => 1,
        GlobalKind::Function(_) => 2,
    });
    all
}

impl Numbering {
    pub(super) fn number_globals(&mut self, symbols: &Symbols, order: &[Symbol]) {
        let unnamed = order.iter().filter(|&&symbol| symbols.name(symbol).is_none());
        for (number, &symbol) in unnamed.enumerate() {
            self.unnamed[symbol] = number as u32;
        }
    }

    /// Numbers a node and all that it reaches, in preorder.
    #[inline]
    pub(super) fn add_node(&mut self, cx: &Context, root: Md) {
        if self.nodes.number(root).is_none() {
            self.add_new_node(cx, root);
        }
    }

    fn add_new_node(&mut self, cx: &Context, root: Md) {
        self.stack.push(root);
        while let Some(md) = self.stack.pop() {
            let Some(node) = cx.md_node(md).filter(|_| self.nodes.number(md).is_none()) else {
                continue;
            };
            if matches!(node.kind, MdKind::Expression(_)) && !node.distinct {
                continue;
            }
            self.nodes.add(md);
            let first = self.stack.len();
            node.kind.for_each_operand(|operand| match operand {
                MdOperand::Node(next) if !self.shallow && self.nodes.number(next).is_none() => {
                    self.stack.push(next);
                }
                _ => {}
            });
            self.stack[first..].reverse();
        }
    }

    pub(super) fn add_global(&mut self, symbols: &Symbols, symbol: Symbol) {
        let (cx, global) = (symbols.cx(), &symbols[symbol]);
        attached(cx, global.notes).for_each(|node| self.add_node(cx, node));
        let attrs = global.as_variable().map_or(global.function_attrs(), |variable| variable.attrs);
        if attrs != Dict::EMPTY {
            self.groups.add(attrs);
        }
    }

    pub(super) fn add_body(&mut self, symbol: Symbol, body: &Body, survey: &Survey) {
        survey.nodes.iter().for_each(|&node| self.add_node(body.cx(), node));
        survey.groups.iter().for_each(|&attrs| self.groups.add(attrs));
        if !survey.labelled.is_empty() {
            let body = survey.rewritten.as_deref().unwrap_or(body);
            let locals = Locals::new(body, self.named_labels[symbol]);
            let labelled = survey.labelled.iter();
            self.labels
                .extend(labelled.map(|&(label, block)| ((symbol, label), locals.blocks[block])));
        }
    }
}
