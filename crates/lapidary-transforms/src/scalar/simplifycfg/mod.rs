//! Tidies the control-flow graph.
//!
//! It erases blocks that cannot run, merges a block with its only successor, sends edges past blocks
//! that only branch on, and turns small diamonds into `select`. Loop headers and the blocks that
//! lead into them are not bypassed, so loops keep one entry.

mod arguments;
mod branches;
mod bypass;
mod chains;
mod dead_ends;
pub(super) mod loop_notes;
mod shared;
mod speculate;

use lapidary_ir::{Block, Body, DomTree, Opcode, Table, Worklist};
use lapidary_pass::{Pass, PassContext, PassResult, Statistic, pass};

use crate::edit::cfg::{erase_dead_block, erase_dead_blocks};

pass! {
    /// Merges, bypasses and erases blocks, and simplifies branches.
    pub struct SimplifyCfg("simplifycfg") destroys [crate::loops::LOOPS_CANONICAL] {
        /// Also join branches that follow each other, and the work that both sides of one do.
        join_branches: bool = false,
    }
    const BLOCKS_ERASED = "Blocks erased";
    const BLOCKS_MERGED = "Blocks merged";
    const EDGES_FORWARDED = "Blocks bypassed";
    const BRANCHES_SIMPLIFIED = "Branches simplified";
    const INVOKES_SIMPLIFIED = "Invokes turned into calls";
    const ARGUMENTS_REMOVED = "Block arguments simplified";
    const BRANCHES_JOINED = "Branches joined with the next";
    const SHARED = "Ops that both sides share";
    const DEAD_ENDS = "Dead ends shortened";
    const SPECULATED = "Branches turned into selects";
}

/// Each round starts afresh from the reachable blocks. Few functions need a third.
const MAX_ROUNDS: usize = 8;

/// How many changes each block pays for in one round.
const CHANGES_PER_BLOCK: usize = 16;

/// Around a changed block, at most this many neighbours are looked at again in the same round.
const MAX_NEIGHBOURS: usize = 8;

/// A look at a block costs as much as it has edges, so one with more than this many is not looked
/// at again for each change around it.
const MAX_NARROW_EDGES: usize = 24;

/// The loops of a body when a round began.
#[derive(Default)]
struct Loops {
    is_header: Table<Block, bool>,
    is_entry_edge_source: Table<Block, bool>,
}

impl Loops {
    fn find(body: &Body, dominators: &DomTree) -> Self {
        let mut loops = Self::default();
        for &block in dominators.preorder() {
            let closes_loop = |pred| dominators.dominates(block, pred);
            if body.predecessors(block).any(closes_loop) {
                loops.is_header[block] = true;
                body.predecessors(block)
                    .filter(|&pred| !closes_loop(pred))
                    .for_each(|pred| loops.is_entry_edge_source[pred] = true);
            }
        }
        loops
    }

    /// Sends edges past a block, unless it starts a loop or leads into one.
    fn bypass(&self, body: &mut Body, block: Block) -> bool {
        let guards_loop = self.is_header[block] || self.is_entry_edge_source[block];
        !guards_loop && bypass::forward_edges(body, block, &self.is_header)
    }
}

impl Pass for SimplifyCfg {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let blocks = body.all_blocks().into_iter();
        let cut =
            blocks.filter_map(|block| dead_ends::cut_after_last_call(body, cx.symbols(), block));
        let cut = cut.count();
        cx.add(DEAD_ENDS, cut);
        for round in 1.. {
            let dominators = cx.analysis::<DomTree>(body);
            cx.add(BLOCKS_ERASED, erase_dead_blocks(body, |block| dominators.is_reachable(block)));
            if round > MAX_ROUNDS || !run_round(body, cx, &dominators, self.join_branches) {
                break;
            }
        }
        Ok(())
    }
}

/// Returns whether it did what could leave more to do: lose an edge, or not revisit a neighbour.
fn run_round(body: &mut Body, cx: &mut PassContext, dominators: &DomTree, joins: bool) -> bool {
    let mut loops = Loops::find(body, dominators);
    let mut worklist = Worklist::default();
    worklist.extend(dominators.reverse_postorder().iter().rev().copied());
    let mut budget = CHANGES_PER_BLOCK * dominators.preorder().len();
    let (mut neighbours, mut unsettled) = (Vec::new(), false);
    let mut was_wide_join: Table<Block, bool> = Table::default();
    while let Some(block) = worklist.pop().filter(|_| budget > 0) {
        if !body.is_block_live(block) || body.is_graph_region(body.region_of(block)) {
            continue;
        }
        neighbours.clear();
        neighbours.extend(body.successors(block).take(MAX_NEIGHBOURS));
        neighbours.extend(body.predecessors(block).take(MAX_NEIGHBOURS));
        let is_wide_join = body.edges_in(block).len() > MAX_NARROW_EDGES;
        let arguments_wait = is_wide_join && std::mem::replace(&mut was_wide_join[block], true);
        let is_entered = !body.edges_in(block).is_empty();
        let change = (is_entered && !arguments_wait && arguments::simplify(body, block))
            .then_some(ARGUMENTS_REMOVED)
            .or_else(|| simplify(body, cx, block, &mut loops))
            .or_else(|| (!is_wide_join && loops.bypass(body, block)).then_some(EDGES_FORWARDED))
            .or_else(|| joins.then(|| join(body, cx, block)).flatten());
        let Some(statistic) = change else { continue };
        cx.count(statistic);
        budget -= 1;
        unsettled |= neighbours.len() >= MAX_NEIGHBOURS
            || ![BLOCKS_MERGED, ARGUMENTS_REMOVED, SPECULATED].contains(&statistic);
        for &neighbour in &neighbours {
            if body.edges_in(neighbour).len().max(body.edges_out(neighbour).len())
                > MAX_NARROW_EDGES
            {
                unsettled = true;
            } else {
                worklist.push(neighbour);
            }
        }
        worklist.push(block);
    }
    // Last to first, so that along a chain of empty blocks each edge is moved once.
    for &block in dominators.reverse_postorder().iter().rev().filter(|&&block| was_wide_join[block])
    {
        if body.is_block_live(block) && loops.bypass(body, block) {
            cx.count(EDGES_FORWARDED);
            unsettled = true;
        }
    }
    unsettled || budget == 0
}

fn simplify(
    body: &mut Body,
    cx: &PassContext,
    block: Block,
    loops: &mut Loops,
) -> Option<Statistic> {
    if body.edges_in(block).is_empty() && !body.is_entry(block) {
        return erase_dead_block(body, block).then_some(BLOCKS_ERASED);
    }
    let terminator = body.last_op(block)?;
    merge_successor(body, block, loops)
        .map(|()| BLOCKS_MERGED)
        .or_else(|| branches::simplify(body, cx, terminator).map(|()| BRANCHES_SIMPLIFIED))
        .or_else(|| {
            branches::simplify_invoke(body, cx.symbols(), terminator).map(|()| INVOKES_SIMPLIFIED)
        })
        .or_else(|| {
            dead_ends::clear_before_unreachable(body, cx.symbols(), block).map(|()| DEAD_ENDS)
        })
        .or_else(|| speculate::flatten(body, cx, terminator).map(|()| SPECULATED))
}

fn join(body: &mut Body, cx: &PassContext, block: Block) -> Option<Statistic> {
    let branch = body.last_op(block)?;
    // Only a branch with several ways can be joined, or share work between them.
    if body.edges(branch).len() < 2 && body.opcode(branch) != Opcode::SWITCH {
        return shared::sink_stores(body, block).map(|()| SHARED);
    }
    chains::gather_cases(body, branch)
        .or_else(|| chains::test_range(body, branch))
        .or_else(|| chains::join_conditions(body, cx, branch))
        .map(|()| BRANCHES_JOINED)
        .or_else(|| {
            shared::hoist(body, cx, branch)
                .or_else(|| shared::sink_stores(body, block))
                .map(|()| SHARED)
        })
}

/// Appends to `block` the block that it alone jumps to.
fn merge_successor(body: &mut Body, block: Block, loops: &mut Loops) -> Option<()> {
    let jump = body.last_op(block).filter(|&last| body.opcode(last) == Opcode::JUMP)?;
    let edge = body.edges(jump)[0];
    let next = body.target(edge);
    if next == block || body.edges_in(next).len() != 1 || body.label(next).is_some() {
        return None;
    }
    for index in 0..body.block_args(next).len() {
        body.replace_all_uses(body.block_args(next)[index], body.edge_args(edge)[index]);
    }
    body.erase(jump);
    body.first_op(next).into_iter().for_each(|first| body.move_tail(first, block));
    body.erase_block(next);
    loops.is_entry_edge_source[block] = loops.is_entry_edge_source[next];
    Some(())
}
