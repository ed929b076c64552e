//! Taking metadata to another context.
//!
//! Nodes that are not distinct are interned bottom-up, so that what several modules say alike is
//! held once. A distinct node is reserved when met and filled later, which cuts most cycles; any
//! other cycle is cut by reserving the node at which it closes.

use rustc_hash::FxHashSet;

use super::Remap;
use crate::{Md, MdKind, MdNode, MdOperand, Relabel, SourceLocation};

impl Remap<'_> {
    /// What a node becomes.
    pub(crate) fn node(&mut self, old: Md) -> Md {
        if self.stays_in_context() {
            return old;
        }
        if let Some(new) = self.nodes[old] {
            return new;
        }
        let is_outermost = !std::mem::replace(&mut self.is_filling_nodes, true);
        self.walk(old);
        if is_outermost {
            let from = self.from.clone();
            while let Some((old, new)) = self.unfilled_nodes.pop() {
                let Some(node) = from.md_node(old) else { continue };
                let kind = self.md_kind(&node.kind);
                self.to.define_md(new, MdNode { distinct: node.distinct, kind });
            }
            self.is_filling_nodes = false;
        }
        self.nodes[old].expect("the walk maps its root")
    }

    fn reserve(&mut self, old: Md) {
        let new = self.to.reserve_md();
        self.nodes[old] = Some(new);
        self.unfilled_nodes.push((old, new));
    }

    fn walk(&mut self, root: Md) {
        let from = self.from.clone();
        let (mut pending, mut entered) = (vec![(root, false)], FxHashSet::default());
        while let Some((old, operands_are_mapped)) = pending.pop() {
            match from.md_node(old).filter(|node| !node.distinct) {
                _ if self.nodes[old].is_some() => {}
                Some(node) if operands_are_mapped => {
                    let kind = self.md_kind(&node.kind);
                    self.nodes[old] = Some(self.to.md(kind));
                }
                Some(node) if entered.insert(old) => {
                    pending.push((old, true));
                    node.kind.for_each_operand(|operand| {
                        if let MdOperand::Node(inner) = operand {
                            pending.push((inner, false));
                        }
                    });
                }
                _ => self.reserve(old),
            }
        }
    }

    pub(super) fn md_operand(&mut self, old: MdOperand) -> MdOperand {
        match old {
            MdOperand::Null | MdOperand::Int(_) => old,
            MdOperand::Node(node) => MdOperand::Node(self.node(node)),
            MdOperand::String(text) => MdOperand::String(self.name(text)),
            MdOperand::Word(text) => MdOperand::Word(self.name(text)),
            MdOperand::Const(value) => MdOperand::Const(self.constant(value)),
        }
    }

    fn md_kind(&mut self, old: &MdKind) -> MdKind {
        let mut all = |items: &[MdOperand]| items.iter().map(|&it| self.md_operand(it)).collect();
        match old {
            MdKind::Tuple(items) => MdKind::Tuple(all(items)),
            MdKind::Expression(items) => MdKind::Expression(all(items)),
            MdKind::Location(place) => MdKind::Location(SourceLocation {
                scope: self.node(place.scope),
                inlined_at: self.location(place.inlined_at),
                ..*place
            }),
            MdKind::Record(kind, fields) => MdKind::Record(
                self.name(*kind),
                fields.iter().map(|&(key, it)| (self.name(key), self.md_operand(it))).collect(),
            ),
        }
    }
}
