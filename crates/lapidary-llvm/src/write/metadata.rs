//! Metadata.

use lapidary_ir::{Attr, Dict, Md, MdKind, MdOperand, Name, SourceLocation};

use super::printer::Printer;
use crate::spelling::is_name_byte;

impl Printer<'_> {
    /// Puts a node's number, or the node itself if it goes without one.
    #[inline]
    pub(super) fn node(&mut self, node: Md) {
        match self.numbering.nodes.number(node) {
            Some(number) => {
                self.put("!");
                self.number(number.into());
            }
            None => self.node_content(node),
        }
    }

    pub(super) fn node_definition(&mut self, node: Md) {
        self.node(node);
        let distinct = self.cx.md_node(node).is_some_and(|node| node.distinct);
        self.put(if distinct { " = distinct " } else { " = " });
        self.node_content(node);
        self.put("\n");
    }

    fn node_content(&mut self, node: Md) {
        let cx = self.cx;
        match cx.md_node(node).map(|node| &node.kind) {
            Some(MdKind::Location(location)) => self.location(location),
            Some(MdKind::Tuple(items)) => self.operands("!{", items, "}"),
            Some(MdKind::Expression(items)) => self.operands("!DIExpression(", items, ")"),
            Some(MdKind::Record(kind, fields)) => {
                self.put("!");
                self.raw(*kind);
                self.put("(");
                for (index, field) in
                    fields.chunk_by(|first, second| first.0 == second.0).enumerate()
                {
                    let (key, value) = field[0];
                    self.separate(index);
                    self.raw(key);
                    self.put(": ");
                    match value {
                        _ if cx.bytes(key) == b"operands" => {
                            self.operands(
                                "{",
                                &field.iter().map(|item| item.1).collect::<Vec<_>>(),
                                "}",
                            );
                        }
                        MdOperand::String(text) => self.string(text),
                        _ => self.metadata(value),
                    }
                }
                self.put(")");
            }
            None => self.unspellable("a metadata node that was never defined".into()),
        }
    }

    fn operands(&mut self, open: &str, items: &[MdOperand], close: &str) {
        self.put(open);
        for (index, &item) in items.iter().enumerate() {
            self.separate(index);
            self.metadata(item);
        }
        self.put(close);
    }

    pub(super) fn metadata(&mut self, operand: MdOperand) {
        match operand {
            MdOperand::Node(node) => self.node(node),
            MdOperand::Int(number) => self.number(number),
            MdOperand::Word(word) => self.raw(word),
            MdOperand::String(text) => {
                self.put("!");
                self.string(text);
            }
            MdOperand::Const(value) if !self.is_dangling(value) => self.typed_constant(value),
            MdOperand::Const(_) | MdOperand::Null => self.put("null"),
        }
    }

    fn location(&mut self, location: &SourceLocation) {
        self.put("!DILocation(line: ");
        self.number(location.line.into());
        self.nonzero_field(", column: ", location.column.into());
        self.put(", scope: ");
        self.node(location.scope);
        if let Some(call) = location.inlined_at {
            self.put(", inlinedAt: ");
            self.node(call);
        }
        if location.implicit {
            self.put(", isImplicitCode: true");
        }
        self.nonzero_field(", atomGroup: ", location.atom_group);
        self.nonzero_field(", atomRank: ", location.atom_rank.into());
        self.put(")");
    }

    #[inline]
    fn nonzero_field(&mut self, key: &str, number: u64) {
        if number != 0 {
            self.put(key);
            self.number(number);
        }
    }

    #[inline]
    pub(super) fn metadata_name(&mut self, name: Name) {
        if name == Name::TBAA {
            return self.put("!tbaa");
        }
        let bytes = self.text.cx.bytes(name);
        let (first, rest) = bytes.split_at(bytes.len().min(1));
        self.put("!");
        self.escaped(first, |byte| is_name_byte(byte) && !byte.is_ascii_digit());
        self.escaped(rest, is_name_byte);
    }

    /// Puts each attachment after `separator`. Notes that are not metadata mean nothing to LLVM.
    #[inline(always)]
    pub(super) fn attachments(&mut self, separator: &str, notes: Dict) {
        for entry in self.text.cx.entries(notes) {
            if let Attr::Metadata(node) = entry.value {
                self.put(separator);
                self.metadata_name(entry.key);
                self.put(" ");
                self.node(node);
            }
        }
    }

    /// Puts what ends an instruction's line.
    #[inline]
    pub(super) fn end_instruction(&mut self, location: Option<Md>, notes: Dict) {
        if let Some(location) = location {
            self.put(", !dbg ");
            self.node(location);
        }
        if notes != Dict::EMPTY {
            self.attachments(", ", notes);
        }
        self.put("\n");
    }
}
