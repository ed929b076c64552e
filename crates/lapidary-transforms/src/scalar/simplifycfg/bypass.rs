//! Sends an edge past a block that only branches on, where the way that it will go is known.
//!
//! ```text
//! br i1 %a, rhs, test(false)              br i1 %a, rhs, no
//! test(%c): br i1 %c, yes, no      =>     test(%c): br i1 %c, yes, no
//! ```

use lapidary_ir::{Block, Body, Def, Edge, Opcode, Point, Table, Traits, Value};

use super::loop_notes;
use crate::edit::cfg::{Args, forget_assignments};

/// How many edges are searched for one that conflicts.
const MAX_SCAN: usize = 256;

/// Returns whether any edge into `block` was sent past it.
pub(super) fn forward_edges(body: &mut Body, block: Block, is_header: &Table<Block, bool>) -> bool {
    let Some(branch) = body.first_op(block).filter(|&first| body.has_traits(first, Traits::BRANCH))
    else {
        return false;
    };
    let Some(taken) = body.info(branch).taken_edge else { return false };
    // Were an argument used further on, those uses would lose their definition.
    if !body.block_args(block).iter().all(|&arg| body.users(arg).all(|user| user == branch)) {
        return false;
    }
    let mut reached: Vec<Block> = Vec::new();
    for edge in body.edges_in(block).to_vec() {
        let seen_from_edge = |values: &[Value]| -> Args {
            let substitute = |&value: &Value| match body.def(value) {
                Def::Arg(home, index) if home == block => body.edge_args(edge)[index as usize],
                _ => value,
            };
            values.iter().map(substitute).collect()
        };
        let Some(way) = taken(body, branch, &seen_from_edge(body.operands(branch)))
            .map(|index| body.edges(branch)[index])
        else {
            continue;
        };
        let (target, args) = (body.target(way), seen_from_edge(body.edge_args(way)));
        if target == block
            || !can_redirect(body, edge, target, &args)
            || is_header[target]
                && !loop_notes::take_over(body, is_header, branch, body.edge_op(edge))
        {
            continue;
        }
        body.redirect_edge(edge, target, &args);
        reached.extend((reached.last() != Some(&target)).then_some(target));
    }
    reached.iter().for_each(|&target| forget_assignments(body, block, Point::Start(target)));
    // Debug records further on may name an argument, which now speaks of only some ways there.
    for index in (0..body.block_args(block).len()).filter(|_| !reached.is_empty()) {
        let arg = body.block_args(block)[index];
        body.replace_debug_uses(arg, body.cx().poison(body.ty(arg)));
    }
    !reached.is_empty()
}

fn can_redirect(body: &Body, edge: Edge, target: Block, args: &[Value]) -> bool {
    let from = body.edge_op(edge);
    if !(body.has_traits(from, Traits::BRANCH) || body.opcode(from) == Opcode::INVOKE) {
        return false;
    }
    // Two edges between the same blocks cannot pass different values in LLVM IR.
    let candidates =
        std::cmp::min_by_key(body.edges(from), body.edges_in(target), |edges| edges.len());
    let conflicts = |&other: &Edge| {
        body.edge_op(other) == from && body.target(other) == target && body.edge_args(other) != args
    };
    args.is_empty() || candidates.len() <= MAX_SCAN && !candidates.iter().any(conflicts)
}
