//! Metadata: the graph of nodes that carries debug information and hints.
//!
//! Nodes may be cyclic or distinct, which hash-consing cannot express, so a node can also be
//! reserved first and defined later. Such a node is equal only to itself.

use std::sync::OnceLock;

use crate::handle::handle;
use crate::{Context, Handle, Name, Value};

handle! {
    /// A metadata node.
    pub Md
}

/// An operand of a metadata node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MdOperand {
    /// `null`.
    Null,
    /// Another node.
    Node(Md),
    /// A string.
    String(Name),
    /// A constant.
    Const(Value),
    /// A number that is not negative.
    Int(u64),
    /// Anything else, as written: `DW_TAG_member`, `DIFlagA | DIFlagB`, `true`, `-1`.
    #[doc(hidden)]
    Word(Name),
}

/// A place in the source program.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SourceLocation {
    /// The line, from 1; 0 where there is none.
    pub line: u32,
    /// The column, from 1; 0 where there is none.
    pub column: u32,
    /// The enclosing subprogram or lexical block.
    pub scope: Md,
    /// The location of the call, if this code was inlined.
    pub inlined_at: Option<Md>,
    /// Whether the compiler made this code up.
    pub implicit: bool,
    /// The source construct that the op is a key instruction of, or 0.
    pub atom_group: u64,
    /// Its precedence within that group.
    pub atom_rank: u8,
}

/// The content of a metadata node.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum MdKind {
    /// `!{...}`.
    Tuple(Box<[MdOperand]>),
    /// `!DILocation(...)`, which passes build so often that it has a form of its own.
    #[doc(hidden)]
    Location(SourceLocation),
    /// `!DIExpression(...)`: words for operations, each followed by its arguments.
    #[doc(hidden)]
    Expression(Box<[MdOperand]>),
    /// Any other specialized node: its kind, such as `DISubprogram`, and its fields as written.
    Record(Name, Box<[(Name, MdOperand)]>),
}

/// A metadata node's content and identity.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MdNode {
    /// Whether it differs from every other node, whatever their content.
    pub distinct: bool,
    /// The content.
    pub kind: MdKind,
}

impl MdKind {
    /// Calls `visit` with each operand, in order.
    #[doc(hidden)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(MdOperand)) {
        match self {
            Self::Tuple(items) | Self::Expression(items) => items.iter().copied().for_each(visit),
            Self::Record(_, fields) => fields.iter().for_each(|field| visit(field.1)),
            Self::Location(location) => {
                visit(MdOperand::Node(location.scope));
                location.inlined_at.map(MdOperand::Node).into_iter().for_each(visit);
            }
        }
    }
}

impl Context {
    /// Interns a node that is not distinct.
    pub fn md(&self, kind: MdKind) -> Md {
        Md::at(self.metadata.intern_with(
            kind,
            |entry, kind| entry.get().is_some_and(|node| node.kind == *kind),
            |kind| OnceLock::from(MdNode { distinct: false, kind }),
        ))
    }

    /// Makes a distinct node.
    pub fn distinct_md(&self, kind: MdKind) -> Md {
        Md::at(self.metadata.push_unique(OnceLock::from(MdNode { distinct: true, kind })))
    }

    /// Makes a node that [`Self::define_md`] will fill.
    #[doc(hidden)]
    pub fn reserve_md(&self) -> Md {
        Md::at(self.metadata.push_unique(OnceLock::new()))
    }

    /// Fills a reserved node. Returns false if it was filled before.
    #[doc(hidden)]
    pub fn define_md(&self, md: Md, node: MdNode) -> bool {
        self.metadata.get(md.index()).set(node).is_ok()
    }

    /// The node, unless it is only reserved.
    #[inline]
    #[doc(hidden)]
    pub fn md_node(&self, md: Md) -> Option<&MdNode> {
        self.metadata.get(md.index()).get()
    }

    /// The operands of a tuple or an expression; none for another node.
    pub fn md_operands(&self, md: Md) -> &[MdOperand] {
        match self.md_node(md).map(|node| &node.kind) {
            Some(MdKind::Tuple(items) | MdKind::Expression(items)) => items,
            _ => &[],
        }
    }

    /// A field of a specialized node.
    pub fn md_field(&self, md: Md, key: Name) -> Option<MdOperand> {
        let MdKind::Record(_, fields) = &self.md_node(md)?.kind else { return None };
        fields.iter().find(|field| field.0 == key).map(|field| field.1)
    }

    /// The location that `md` describes.
    #[doc(hidden)]
    pub fn source_location(&self, md: Md) -> Option<&SourceLocation> {
        match &self.md_node(md)?.kind {
            MdKind::Location(location) => Some(location),
            _ => None,
        }
    }
}
