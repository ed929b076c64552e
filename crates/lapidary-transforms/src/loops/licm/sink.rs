//! Sinking into the exit blocks what is used only after the loop.

use lapidary_ir::{Block, Body, Op, Symbols, Use, Value};
use smallvec::SmallVec;

use super::hoist::is_movable;
use crate::edit::place::{copy_of, top_of};
use crate::loops::{LoopShape, LoopUnit};

/// The most exits that get a copy of one op.
const MAX_COPIES: usize = 2;

/// The most edges into an exit block that are compared.
const MAX_EDGES: usize = 8;

/// The most arguments of an exit block, since each sunk op searches them all.
const MAX_ARGS: usize = 256;

/// Returns how many ops were sunk.
pub(super) fn sink(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> usize {
    let carries = |&edge| unit.body.edge_args(edge).iter().any(|&it| !unit.is_invariant(shape, it));
    let is_crowded = |&exit| unit.body.block_args(exit).len() > MAX_ARGS;
    if !shape.has_dedicated_exits
        || shape.exits.iter().any(is_crowded)
        || !shape.exit_edges.iter().any(carries)
    {
        return 0;
    }
    let mut count = 0;
    for position in (0..unit.blocks(shape).len()).rev() {
        let block = unit.blocks(shape)[position];
        let is_own = unit.graph.loops.innermost(block) == Some(shape.id);
        let mut prev = unit.body.last_op(block).filter(|_| is_own);
        while let Some(op) = prev {
            prev = unit.body.prev_op(op);
            count += usize::from(sink_op(unit, symbols, shape, op).is_some());
        }
    }
    count
}

/// The exit block in which a use takes effect, if it is no use within the loop.
fn exit_of(unit: &LoopUnit, shape: &LoopShape, slot: Use) -> Option<Block> {
    let body = &unit.body;
    let user_block = body.block_of(body.user(slot));
    if !unit.contains(shape, user_block) {
        return shape.exits.iter().take(MAX_EDGES).copied().find(|&exit| exit == user_block);
    }
    let exit = body.target(body.use_edge(slot)?);
    let edges = body.edges_in(exit);
    let agrees = |&edge| body.edge_args(edge)[body.use_index(slot)] == body.used_value(slot);
    (!unit.contains(shape, exit) && edges.len() <= MAX_EDGES && edges.iter().all(agrees))
        .then_some(exit)
}

fn sink_op(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape, op: Op) -> Option<()> {
    let body = &unit.body;
    let value = body.result(op);
    let mut exits = SmallVec::<[Block; MAX_COPIES]>::new();
    for slot in body.uses(value) {
        let exit = exit_of(unit, shape, slot)?;
        if !exits.contains(&exit) {
            (exits.len() < MAX_COPIES).then(|| exits.push(exit))?;
        }
    }
    let effects = body.effects(symbols, op);
    (!exits.is_empty() && effects.is_pure() && is_movable(body, op, effects)).then_some(())?;
    exits.sort_by_key(|&exit| lapidary_ir::Handle::index(exit));
    exits.into_iter().for_each(|exit| recompute_in(&mut unit.body, op, value, exit));
    unit.body.erase_unused(op);
    Some(())
}

fn recompute_in(body: &mut Body, op: Op, value: Value, exit: Block) {
    let copy = copy_of(body, op, top_of(body, exit));
    let new = body.result(copy);
    body.set_value_name(new, body.value_name(value));
    body.set_location(copy, body.location(op).map(|location| body.cx().without_line(location)));
    let passed = body.block_args(exit).iter().zip(body.edge_args(body.edges_in(exit)[0]));
    let holds_value =
        |index| body.edges_in(exit).iter().all(|&it| body.edge_args(it)[index] == value);
    let args =
        passed.enumerate().filter(|&(index, _)| holds_value(index)).map(|(_, (&arg, _))| arg);
    let args: SmallVec<[Value; 2]> = args.collect();
    args.iter().for_each(|&arg| body.replace_all_uses(arg, new));
    body.remove_block_args(exit, |arg| args.contains(&arg));
    let direct = body.uses(value).filter(|&slot| body.block_of(body.user(slot)) == exit);
    direct.collect::<Vec<_>>().into_iter().for_each(|slot| body.set_use(slot, new));
}
