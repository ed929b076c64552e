//! Edits of the control-flow graph.

use lapidary_ir::{
    Block, Body, DebugKind, DebugRecordData, Edge, Flags, Name, NewOp, Op, Opcode, Point, Type,
    Value,
};
use smallvec::SmallVec;

/// The values on an edge, held apart from the body.
pub(crate) type Args = SmallVec<[Value; 8]>;

/// Ends `block` with a jump that stands in the source where `like` does.
pub fn append_jump(body: &mut Body, block: Block, like: Op, target: Block, args: &[Value]) -> Op {
    let jump = body.insert(
        Point::End(block),
        NewOp::new(Opcode::JUMP, Type::VOID, &[]).located_like(body, like),
    );
    body.add_edge(jump, target, args);
    jump
}

/// Ends `block` with a two-way branch that stands in the source where `like` does. The caller adds
/// the edges that `ways` leaves out.
pub(crate) fn append_branch(
    body: &mut Body,
    block: Block,
    like: Op,
    condition: Value,
    ways: &[(Block, &[Value])],
) -> Op {
    let operands = [condition];
    let new = NewOp::new(Opcode::BR, Type::VOID, &operands).located_like(body, like);
    let branch = body.insert(Point::End(block), new);
    for &(target, args) in ways {
        body.add_edge(branch, target, args);
    }
    branch
}

/// Turns a branch into a jump along its edge at `index`.
pub fn keep_only_edge(body: &mut Body, branch: Op, index: usize) {
    let keep: SmallVec<[bool; 8]> =
        (0..body.edges(branch).len()).map(|position| position == index).collect();
    body.retain_edges(branch, &keep);
    body.set_operands(branch, &[]);
    body.set_opcode(branch, Opcode::JUMP);
    body.set_flags(branch, Flags::NONE);
    body.set_props(branch, lapidary_ir::Props::NONE);
    body.set_notes(
        branch,
        body.cx().retain_attrs(body.notes(branch), |note| note.key == Name::LOOP),
    );
}

/// Removes the cases of a `switch` at the positions where `keep` is false.
pub fn retain_cases(body: &mut Body, switch: Op, keep: &[bool]) {
    let keep: Vec<bool> = std::iter::once(true).chain(keep.iter().copied()).collect();
    let kept = || (0..keep.len()).filter(|&index| keep[index]);
    let operands: Vec<Value> = kept().map(|index| body.operand(switch, index)).collect();
    body.set_operands(switch, &operands);
    body.retain_edges(switch, &keep);
    super::weights::reorder(body, switch, kept());
}

/// Moves what follows `op` to a new block, which it returns. The block of `op` is left without an end.
pub(crate) fn split_after(body: &mut Body, op: Op) -> Block {
    let rest = body.insert_block_after(body.block_of(op));
    body.next_op(op).into_iter().for_each(|next| body.move_tail(next, rest));
    rest
}

/// Whether a region may have more than one block.
pub(crate) fn takes_branches(body: &Body, region: lapidary_ir::Region) -> bool {
    body.region_parent(region).is_none_or(|op| body.opcode(op) == Opcode::SCF_EXECUTE_REGION)
}

/// Turns an `invoke` into a call and a jump along its normal edge.
pub(crate) fn invoke_to_call(body: &mut Body, invoke: Op) {
    let normal = body.edges(invoke)[0];
    let (target, args) = (body.target(normal), Args::from(body.edge_args(normal)));
    body.retain_edges(invoke, &[false, false]);
    body.set_opcode(invoke, Opcode::CALL);
    body.set_notes(
        invoke,
        body.cx().retain_attrs(body.notes(invoke), |note| {
            note.key != Name::PROF && note.key != Name::LOOP
        }),
    );
    append_jump(body, body.block_of(invoke), invoke, target, &args);
}

/// Erases a block that cannot run. One whose address is taken stays, with nothing in it.
///
/// Returns whether it was erased.
pub(crate) fn erase_dead_block(body: &mut Body, block: Block) -> bool {
    if body.label(block).is_none() {
        body.erase_block(block);
        return true;
    }
    if body.first_op(block).is_none_or(|first| body.opcode(first) != Opcode::UNREACHABLE) {
        body.clear_block(block);
        body.insert(Point::End(block), NewOp::new(Opcode::UNREACHABLE, Type::VOID, &[]));
    }
    body.remove_block_args(block, |_| true);
    false
}

/// Erases the blocks that `runs` rejects, to which no edge from another leads. Returns their number.
pub fn erase_dead_blocks(body: &mut Body, runs: impl Fn(Block) -> bool) -> usize {
    let dead: Vec<Block> = body.all_blocks().into_iter().filter(|&block| !runs(block)).collect();
    dead.into_iter()
        .filter(|&block| body.is_block_live(block) && erase_dead_block(body, block))
        .count()
}

/// Whether two edges lead to the same block with the same values.
pub(crate) fn edges_agree(body: &Body, first: Edge, second: Edge) -> bool {
    body.target(first) == body.target(second) && body.edge_args(first) == body.edge_args(second)
}

/// Says at `at` that the variables which `block` assigns have no known value, so that a debugger
/// does not show an old one once that block is bypassed.
pub(crate) fn forget_assignments(body: &mut Body, block: Block, at: Point) {
    if !body.has_debug_records() {
        return;
    }
    let records = body.ops(block).flat_map(|op| body.debug_records_before(op));
    let assignments: Vec<_> = records.map(|record| body.debug_record(record)).collect();
    let mut forgotten = rustc_hash::FxHashSet::default();
    for data in assignments {
        let (DebugKind::Value | DebugKind::Assign { .. }, Some(expression)) =
            (data.kind, data.expression)
        else {
            continue;
        };
        let expression =
            Some(body.cx().debug_expression(&[], body.cx().split_fragment(expression).1));
        if forgotten.insert((data.subject, expression, data.location)) {
            let data =
                DebugRecordData { kind: DebugKind::Value, expression, arg_list: false, ..data };
            body.add_debug_record(at, data, &[body.cx().poison(Type::I32)]);
        }
    }
}

/// Erases an op. An `invoke` leaves a jump along its normal edge.
pub fn erase_call(body: &mut Body, op: Op) {
    if body.opcode(op) == Opcode::INVOKE {
        invoke_to_call(body, op);
    }
    body.erase(op);
}

/// Puts a new block on an edge of a branch, and returns it.
pub fn split_edge(body: &mut Body, edge: Edge) -> Block {
    let (target, args) = (body.target(edge), Args::from(body.edge_args(edge)));
    let block = body.insert_block_after(body.source(edge));
    append_jump(body, block, body.edge_op(edge), target, &args);
    body.redirect_edge(edge, block, &[]);
    block
}
