//! Moves an op without effects into the region or block that alone uses it.
//!
//! ```text
//! %x = arith.muli %a, %b         scf.if %c {
//! scf.if %c {               =>     %x = arith.muli %a, %b
//!   use(%x)                        use(%x)
//! }                              }
//! ```
//!
//! Users are visited before what feeds them, so a whole chain follows in one sweep. Nothing enters
//! a loop, a region that may run twice, or one that we do not understand.

use lapidary_ir::{Block, Body, OP_COST, Op, Point, Traits, Use};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;

use super::limits::Limits;
use super::records::Records;
use crate::edit::place::{copy_of, top_of};

pass! {
    /// Moves ops without effects into the conditionally run region, or the block, that alone uses them.
    pub struct ControlFlowSink("control-flow-sink") {
        /// Whether a cheap op that several branches use is copied into each.
        duplicate: bool = false,
        /// The most that the copies of one op may cost, where an ordinary op costs 5.
        max_copy_cost: u32 = 3 * OP_COST,
    }
    const SUNK = "Ops sunk";
    const COPIED = "Ops copied into a branch";
}

impl Pass for ControlFlowSink {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let limits = Limits::new(body, cx);
        let (target, symbols, mut copies) = (cx.target(), cx.symbols(), 0);
        let records = Records::find(body);
        let sunk = sweep(body, &limits, |body, op| {
            if !limits.is_movable(body, op) {
                return false;
            }
            let (home, mut pending) = (body.block_of(op), vec![op]);
            let mut spare_copies = match self.duplicate {
                true => (self.max_copy_cost / target.cost(body, symbols, op).max(1)) as usize,
                false => 0,
            };
            while let Some(op) = pending.pop() {
                if let Some(block) = destination(body, &limits, op) {
                    body.move_op(op, top_of(body, block));
                }
                let made = copy_into_branches(body, &limits, op, spare_copies);
                let added = made.len().saturating_sub(1);
                (spare_copies, copies) = (spare_copies - added, copies + added);
                pending.extend(made);
            }
            let moved = body.block_of(op) != home;
            if moved {
                records.bring_along(body, &limits.dominators, op, home);
            }
            moved
        });
        cx.add(SUNK, sunk);
        cx.add(COPIED, copies);
        Ok(())
    }
}

/// Sinks ops into the regions and blocks that alone use them, and returns how many moved.
///
/// `should_move_into_region` is asked about each op without regions for which there is such a
/// block, in a region or not, that runs no more often. It alone judges the op's effects.
/// `move_into_region` then puts the op at the point given, or wherever else its uses allow. Neither
/// may change the flow of control or erase another op.
pub fn control_flow_sink(
    body: &mut Body,
    cx: &mut PassContext<'_>,
    mut should_move_into_region: impl FnMut(&Body, Op, Block) -> bool,
    mut move_into_region: impl FnMut(&mut Body, Op, Point),
) -> usize {
    let (limits, records) = (Limits::new(body, cx), Records::find(body));
    sweep(body, &limits, |body, op| {
        let (home, block) = (body.block_of(op), destination(body, &limits, op));
        let Some(block) = block.filter(|&block| should_move_into_region(body, op, block)) else {
            return false;
        };
        move_into_region(body, op, top_of(body, block));
        if body.is_live(op) && body.block_of(op) != home {
            records.bring_along(body, &limits.dominators, op, home);
        }
        true
    })
}

/// Offers each op that is used and stands by itself, after all its users. Counts those that moved.
fn sweep(
    body: &mut Body,
    limits: &Limits<'_>,
    mut sink: impl FnMut(&mut Body, Op) -> bool,
) -> usize {
    let mut moved = 0;
    for &block in limits.dominators.preorder().iter().rev() {
        let is_ordered = !body.is_graph_region(body.region_of(block));
        let mut next =
            body.last_op(block).filter(|_| is_ordered).and_then(|last| body.prev_op(last));
        while let Some(op) = next {
            next = body.prev_op(op);
            // Nothing can stand before a pad in its block.
            let feeds_pad = || {
                let mut users = uses(body, op).map(|(slot, _)| body.user(slot));
                users.any(|user| body.has_traits(user, Traits::EXCEPTION_PAD))
            };
            let is_offered = body.regions(op).is_empty() && !body.has_no_uses(op) && !feeds_pad();
            moved += usize::from(is_offered && sink(body, op));
        }
    }
    moved
}

fn uses(body: &Body, op: Op) -> impl Iterator<Item = (Use, Block)> + '_ {
    let slots = body.results(op).flat_map(|result| body.uses(result));
    slots.map(|slot| (slot, body.block_of(body.user(slot))))
}

/// The block below its own in which an op serves all its users.
fn destination(body: &Body, limits: &Limits<'_>, op: Op) -> Option<Block> {
    let (home, mut common) = (body.block_of(op), None);
    for (_, block) in uses(body, op) {
        if block == home || !limits.dominators.is_reachable(block) {
            return None;
        }
        common =
            Some(common.map_or(block, |common| limits.dominators.common_dominator(common, block)));
    }
    Some(limits.nearest(body, op, common?)).filter(|&block| block != home)
}

/// Whether no run of their common dominator leads into two of these blocks.
fn are_alternatives(body: &Body, branches: &[Block]) -> bool {
    let owner = |block| body.region_parent(body.region_of(block)).filter(|_| body.is_entry(block));
    match owner(branches[0]) {
        None => branches.iter().all(|&branch| body.edges_in(branch).len() == 1),
        Some(op) => {
            branches.iter().all(|&branch| owner(branch) == Some(op))
                && body.all_transfers(op).iter().all(|(from, way)| *from == op || way.to.is_none())
        }
    }
}

/// Gives each branch that uses an op its own, if that takes at most `spare` copies. Returns them
/// all, the original included.
fn copy_into_branches(body: &mut Body, limits: &Limits<'_>, op: Op, spare: usize) -> Vec<Op> {
    let home = body.block_of(op);
    let mut by_branch: FxHashMap<Block, Vec<Use>> = FxHashMap::default();
    for (slot, block) in uses(body, op) {
        if by_branch.len() > spare + 1
            || spare == 0
            || block == home
            || !limits.dominators.dominates(home, block)
        {
            return Vec::new();
        }
        by_branch.entry(limits.dominators.highest_apart_from(block, home)).or_default().push(slot);
    }
    let mut branches: Vec<Block> = by_branch.keys().copied().collect();
    branches.sort_by_key(|&branch| limits.dominators.preorder_index(branch));
    if !(2..=spare + 1).contains(&branches.len())
        || !are_alternatives(body, &branches)
        || branches.iter().any(|&branch| limits.nearest(body, op, branch) != branch)
    {
        return Vec::new();
    }
    let mut made = vec![op];
    for &branch in &branches[1..] {
        let copy = copy_of(body, op, top_of(body, branch));
        let pairs: Vec<_> = body.results(op).zip(body.results(copy)).collect();
        for &slot in &by_branch[&branch] {
            let new = pairs.iter().find(|pair| pair.0 == body.used_value(slot));
            new.into_iter().for_each(|pair| body.set_use(slot, pair.1));
        }
        made.push(copy);
    }
    body.move_op(op, top_of(body, branches[0]));
    made
}
