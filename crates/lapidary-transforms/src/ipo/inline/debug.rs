//! What becomes of locations, notes and debug records when code is inlined.

use lapidary_ir::{
    Attr, Context, DebugKind, DebugRecordData, Dict, Md, MdKind, MdNode, MdOperand, Name,
    NamedAttr, Relabel, SourceLocation, Symbol, Symbols,
};
use rustc_hash::FxHashMap;

/// How many levels of inlining a location records.
const MAX_INLINING_DEPTH: usize = 4096;

/// A location without a line, if the function is described.
pub(super) fn somewhere_in(symbols: &Symbols, function: Symbol) -> Option<Md> {
    let cx = symbols.cx();
    Some(cx.md(MdKind::Location(SourceLocation {
        line: 0,
        column: 0,
        scope: cx.md_attr(symbols[function].notes, Name::DBG)?,
        inlined_at: None,
        implicit: false,
        atom_group: 0,
        atom_rank: 0,
    })))
}

pub(super) struct Inlined<'a> {
    cx: &'a Context,
    call_location: Option<Md>,
    /// A node for this call alone, if the callee's code keeps locations of its own.
    inlined_at: Option<Md>,
    /// The copies of locations and of distinct nodes.
    copies: FxHashMap<Md, Md>,
}

impl<'a> Inlined<'a> {
    pub(super) fn new(
        symbols: &'a Symbols,
        has_subprogram: bool,
        call_location: Option<Md>,
    ) -> Self {
        let cx = symbols.cx();
        let place = call_location
            .and_then(|location| cx.source_location(location))
            .filter(|_| has_subprogram);
        // Two calls on one line are two instances of the callee, so the node is distinct.
        let inlined_at = place.map(|&place| {
            cx.distinct_md(MdKind::Location(SourceLocation {
                atom_group: 0,
                atom_rank: 0,
                ..place
            }))
        });
        Self { cx, call_location, inlined_at, copies: FxHashMap::default() }
    }

    /// The location with this call added at the end of its chain of calls.
    fn extend(&mut self, location: Md, mut outer: Md) -> Md {
        let cx = self.cx;
        let mut chain = Vec::new();
        for link in
            std::iter::successors(Some(location), |&link| cx.source_location(link)?.inlined_at)
                .take(MAX_INLINING_DEPTH)
        {
            if let Some(&copy) = self.copies.get(&link) {
                outer = copy;
                break;
            }
            chain.extend(cx.source_location(link).map(|&place| (link, place)));
        }
        for (link, place) in chain.into_iter().rev() {
            let kind = MdKind::Location(SourceLocation { inlined_at: Some(outer), ..place });
            outer = if cx.md_node(link).is_some_and(|node| node.distinct) {
                cx.distinct_md(kind)
            } else {
                cx.md(kind)
            };
            self.copies.insert(link, outer);
        }
        outer
    }

    /// A loop's node names itself and the lines that the loop spans.
    fn copy_loop_node(&mut self, node: Md) -> Md {
        if let Some(&copy) = self.copies.get(&node) {
            return copy;
        }
        let (cx, copy) = (self.cx, self.cx.reserve_md());
        let operands = cx.md_operands(node).iter().filter_map(|&operand| match operand {
            MdOperand::Node(inner) if inner == node => Some(MdOperand::Node(copy)),
            MdOperand::Node(inner) if cx.source_location(inner).is_some() => {
                self.location(Some(inner)).map(MdOperand::Node)
            }
            other => Some(other),
        });
        cx.define_md(copy, MdNode { distinct: true, kind: MdKind::Tuple(operands.collect()) });
        self.copies.insert(node, copy);
        copy
    }

    fn copy_assignment_id(&mut self, id: Md) -> Md {
        *self.copies.entry(id).or_insert_with(|| {
            self.cx.md_node(id).map_or(id, |node| self.cx.distinct_md(node.kind.clone()))
        })
    }
}

impl Relabel for Inlined<'_> {
    fn location(&mut self, location: Option<Md>) -> Option<Md> {
        match self.inlined_at {
            Some(call) => location.map(|location| self.extend(location, call)),
            None => self.call_location,
        }
    }

    fn notes(&mut self, notes: Dict) -> Dict {
        let cx = self.cx;
        let changes = |note: &NamedAttr| matches!(note.key, Name::LOOP | Name::ASSIGN_ID);
        if !cx.entries(notes).iter().any(changes) {
            return notes;
        }
        let copy = |note: &NamedAttr| match (note.key, note.value) {
            (Name::LOOP, Attr::Metadata(node)) => {
                Some(NamedAttr::new(note.key, Attr::Metadata(self.copy_loop_node(node))))
            }
            (Name::ASSIGN_ID, Attr::Metadata(id)) => {
                Some(NamedAttr::new(note.key, Attr::Metadata(self.copy_assignment_id(id))))
            }
            _ => Some(*note),
        };
        cx.dict(&cx.entries(notes).iter().filter_map(copy).collect::<Vec<_>>())
    }

    fn record(&mut self, record: DebugRecordData) -> Option<DebugRecordData> {
        self.inlined_at?;
        let kind = match record.kind {
            DebugKind::Assign { id, address_expression } => {
                DebugKind::Assign { id: self.copy_assignment_id(id), address_expression }
            }
            other => other,
        };
        Some(DebugRecordData { kind, location: self.location(record.location), ..record })
    }
}
