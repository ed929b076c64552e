//! What must be known of a body before any part of the module is printed.

use lapidary_ir::{
    Attr, Block, Body, Constant, Context, DebugKind, Dict, Edge, Md, Name, NewOp, Op, Opcode,
    Point, Symbol, Traits, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a body refers to, in the order of its text. Entries may repeat.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) nodes: Vec<Md>,
    pub(super) groups: Vec<Dict>,
    /// The ops that are spelled as intrinsics, with their types.
    pub(super) intrinsics: Vec<(Opcode, Type)>,
    pub(super) labelled: Vec<(Name, Block)>,
    /// A copy to print instead, if phis cannot express the body's edges as they are.
    pub(super) rewritten: Option<Box<Body>>,
}

/// The nodes among `notes`.
pub(super) fn attached(cx: &Context, notes: Dict) -> impl Iterator<Item = Md> + '_ {
    cx.entries(notes).iter().filter_map(|entry| match entry.value {
        Attr::Metadata(node) => Some(node),
        _ => None,
    })
}

impl Survey {
    pub(super) fn of(body: &Body) -> Self {
        let mut survey = Self::default();
        for block in body.all_blocks() {
            survey.labelled.extend(body.label(block).map(|label| (label, block)));
            for info in body.block_args(block).iter().map(|&arg| body.arg_info(arg)) {
                survey
                    .nodes
                    .extend(info.location.into_iter().chain(attached(body.cx(), info.notes)));
            }
            body.ops(block).for_each(|op| survey.op(body, op));
            for edge in conflicting_edges(body, block) {
                split(survey.rewritten.get_or_insert_with(|| Box::new(body.clone())), edge);
            }
        }
        survey
    }

    #[inline]
    fn op(&mut self, body: &Body, op: Op) {
        let (cx, opcode) = (body.cx(), body.opcode(op));
        for record in body.debug_records_before(op) {
            let data = body.debug_record(record);
            if data.location.is_some() {
                self.operands(cx, body.debug_operands(record));
                self.nodes.push(data.subject);
                self.nodes.extend(data.expression);
                if let DebugKind::Assign { id, address_expression } = data.kind {
                    self.nodes.extend([id, address_expression]);
                }
                self.nodes.extend(data.location);
            }
        }
        match opcode {
            Opcode::CALL
            | Opcode::INVOKE
            | Opcode::CALLBR
            | Opcode::CATCHPAD
            | Opcode::CLEANUPPAD => {
                self.operands(cx, body.operands(op));
                let attrs = cx.call_props(body.props(op)).map(|call| call.attrs.function);
                self.groups.extend(attrs.filter(|&attrs| attrs != Dict::EMPTY));
            }
            Opcode::CONSTANT => return,
            _ if opcode.is_llvm_intrinsic() => self.intrinsics.push((opcode, body.result_type(op))),
            _ => {}
        }
        if let Some(location) = body.location(op) {
            self.nodes.push(location);
        }
        attached(cx, body.notes(op)).for_each(|node| self.nodes.push(node));
    }

    fn operands(&mut self, cx: &Context, operands: &[Value]) {
        for &operand in operands {
            if let Some(&Constant::Metadata(node)) = cx.as_constant(operand) {
                self.nodes.push(node);
            }
        }
    }
}

/// The edges that pass other values than an earlier edge from the same block to the same target.
fn conflicting_edges(body: &Body, block: Block) -> Vec<Edge> {
    let carrying =
        || body.edges_out(block).iter().filter(|&&edge| !body.edge_args(edge).is_empty());
    if carrying().nth(1).is_none() {
        return Vec::new();
    }
    let mut first: FxHashMap<Block, Edge> = FxHashMap::default();
    let conflicts = |&edge: &Edge| {
        body.edge_args(*first.entry(body.target(edge)).or_insert(edge)) != body.edge_args(edge)
    };
    carrying().copied().filter(conflicts).collect()
}

/// Routes an edge through a block of its own, unless it must enter its target directly.
fn split(body: &mut Body, edge: Edge) {
    let (from, target) = (body.edge_op(edge), body.target(edge));
    if body.has_traits(from, Traits::BRANCH) || body.opcode(from) == Opcode::CALLBR {
        let (between, args) =
            (body.insert_block_after(body.source(edge)), body.edge_args(edge).to_vec());
        let jump = NewOp::new(Opcode::JUMP, Type::VOID, &[]).located_like(body, from);
        let jump = body.insert(Point::End(between), jump);
        body.add_edge(jump, target, &args);
        body.redirect_edge(edge, between, &[]);
    }
}

/// Adds the functions whose blocks a constant takes the address of.
pub(super) fn addressed_functions(cx: &Context, value: Value, found: &mut FxHashSet<Symbol>) {
    match cx.as_constant(value) {
        Some(&Constant::BlockAddress(function, _)) => _ = found.insert(function),
        Some(constant) => {
            constant.parts().iter().for_each(|&part| addressed_functions(cx, part, found))
        }
        None => {}
    }
}
