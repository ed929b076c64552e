//! Blocks, phis, operands and debug records.

use lapidary_ir::{
    Block, Body, DebugKind, DebugRecord, Edge, Flags, Md, Opcode, Region, Type, Value,
};

use super::locals::{Local, Locals};
use super::printer::Printer;
use crate::spelling::{FAST_MATH, takes_fast_math};

pub(super) struct BodyPrinter<'p, 'a> {
    pub(super) p: &'p mut Printer<'a>,
    pub(super) body: &'p Body,
    pub(super) locals: Locals,
}

impl BodyPrinter<'_, '_> {
    pub(super) fn blocks(&mut self) {
        self.region(Body::ROOT);
    }

    /// Shows a region of a dialect's op, indented, to a person who watches passes.
    #[cold]
    pub(super) fn inner_region(&mut self, region: Region) {
        let args = self.body.entry_of(region).map_or(&[][..], |entry| self.body.block_args(entry));
        self.p.put(" (");
        self.typed_list(args);
        self.p.put(")");
        let start = self.p.out.len();
        self.region(region);
        let lines = self.p.out.split_off(start);
        let lines: Vec<_> = lines.split(|&byte| byte == b'\n').collect();
        self.p.out.extend(lines.join(&b"\n  "[..]));
    }

    #[inline]
    fn region(&mut self, region: Region) {
        let body = self.body;
        self.p.put(" {");
        for block in body.blocks(region) {
            self.label(block);
            if !body.is_entry(block) {
                (0..body.block_args(block).len()).for_each(|index| self.phi(block, index));
            }
            for op in body.ops(block) {
                body.debug_records_before(op).for_each(|record| self.debug_record(record));
                if body.opcode(op) != Opcode::CONSTANT {
                    self.instruction(op);
                    self.p.locate_fault(|| body.origin(op));
                }
            }
        }
        self.p.put("}");
    }

    fn label(&mut self, block: Block) {
        self.p.put("\n");
        match self.locals.blocks[block] {
            Local::Name(name) => self.p.identifier(name),
            Local::Number(number) if !self.body.is_entry(block) => self.p.number(number.into()),
            _ => return,
        }
        self.p.put(":\n");
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        if value.is_const() {
            self.p.constant(value)
        } else {
            self.p.local(self.locals.values[value])
        }
    }

    pub(super) fn typed(&mut self, value: Value) {
        self.p.ty(self.body.ty(value));
        self.p.put(" ");
        self.value(value);
    }

    #[inline]
    pub(super) fn typed_list(&mut self, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.p.separate(index);
            self.typed(value);
        }
    }

    pub(super) fn target(&mut self, edge: Edge) {
        self.p.put("label ");
        self.p.local(self.locals.blocks[self.body.target(edge)]);
    }

    pub(super) fn targets(&mut self, edges: &[Edge]) {
        for (index, &edge) in edges.iter().enumerate() {
            self.p.separate(index);
            self.target(edge);
        }
    }

    /// Puts the fast-math flags of a `phi`, `select` or `call`, if its type can have them.
    #[inline]
    pub(super) fn fast_math(&mut self, flags: Flags, ty: Type) {
        if flags & Flags::FAST != Flags::NONE && takes_fast_math(self.p.cx, ty) {
            self.p.flags(FAST_MATH, flags);
        }
    }

    fn phi(&mut self, block: Block, index: usize) {
        let (body, arg) = (self.body, self.body.block_args(block)[index]);
        let info = body.arg_info(arg);
        self.p.put("  ");
        self.value(arg);
        self.p.put(" = phi ");
        self.fast_math(info.flags, body.ty(arg));
        self.p.ty(body.ty(arg));
        for (position, &edge) in body.edges_in(block).iter().enumerate() {
            self.p.put(if position == 0 { " [ " } else { ", [ " });
            match body.edge_args(edge).get(index) {
                Some(&value) => self.value(value),
                None => self.p.unspellable("an edge that lacks an argument".into()),
            }
            self.p.put(", ");
            self.p.local(self.locals.blocks[body.source(edge)]);
            self.p.put(" ]");
        }
        self.p.end_instruction(info.location, info.notes);
    }

    pub(super) fn metadata_operand(&mut self, value: Value) {
        let ty = self.body.ty(value);
        if ty == Type::METADATA {
            self.value(value);
        } else {
            self.typed(if self.p.is_dangling(value) { self.p.cx.poison(ty) } else { value });
        }
    }

    fn next_node(&mut self, node: Md) {
        self.p.put(", ");
        self.p.node(node);
    }

    /// LLVM has no spelling for a record without a location, and the program needs none.
    fn debug_record(&mut self, record: DebugRecord) {
        let (data, mut operands) =
            (self.body.debug_record(record), self.body.debug_operands(record));
        let Some(location) = data.location else { return };
        self.p.put(match data.kind {
            DebugKind::Value => "    #dbg_value(",
            DebugKind::Declare => "    #dbg_declare(",
            DebugKind::DeclareValue => "    #dbg_declare_value(",
            DebugKind::Assign { .. } => "    #dbg_assign(",
            DebugKind::Label => "    #dbg_label(",
        });
        let is_assign = matches!(data.kind, DebugKind::Assign { .. });
        let address = if is_assign { operands.split_off_last() } else { None };
        if data.kind != DebugKind::Label {
            let as_list = data.arg_list || operands.len() != 1;
            self.p.put(if as_list { "!DIArgList(" } else { "" });
            for (index, &operand) in operands.iter().enumerate() {
                self.p.separate(index);
                self.metadata_operand(operand);
            }
            self.p.put(if as_list { "), " } else { ", " });
        }
        self.p.node(data.subject);
        data.expression.into_iter().for_each(|expression| self.next_node(expression));
        if let (DebugKind::Assign { id, address_expression }, Some(&address)) = (data.kind, address)
        {
            self.next_node(id);
            self.p.put(", ");
            self.metadata_operand(address);
            self.next_node(address_expression);
        }
        self.next_node(location);
        self.p.put(")\n");
    }
}
