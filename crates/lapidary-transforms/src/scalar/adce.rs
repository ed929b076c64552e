//! Erases the branches that decide nothing, and then what `dce` does.
//!
//! A branch is needed only if it decides whether a needed op runs, or which value a needed block
//! argument gets. Any other becomes a jump to where its ways meet again. Loops stay, since they may
//! not end; so do the branches of a function with regions.

use lapidary_ir::{Block, Body, Def, DomTree, Op, Opcode, Point, Table, Traits, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::Dce;
use crate::edit::cfg::{Args, forget_assignments, keep_only_edge};

pass! {
    /// Erases the branches that no needed op depends on, with the code that only they needed.
    pub struct Adce("adce") {}
    const BRANCHES_REMOVED = "Branches removed";
}

/// How many steps up the tree each edge pays for.
const STEPS_PER_EDGE: usize = 64;

impl Pass for Adce {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let dominators = cx.analysis::<DomTree>(body);
        let order = dominators.reverse_postorder();
        if let Some(control) = Control::of(body, order).filter(|_| !body.has_nested_regions()) {
            let needed = control.needed_branches(body, cx, order);
            let mut skipped_to: Table<Block, Option<Block>> = Table::default();
            for &block in order.iter().filter(|&&block| !needed[block]) {
                let Some((branch, meeting)) = body.last_op(block).zip(control.meeting[block])
                else {
                    continue;
                };
                if body.edges(branch).len() > 1 {
                    forget_skipped(body, branch, meeting, &mut skipped_to);
                    let args: Args = body
                        .block_args(meeting)
                        .iter()
                        .map(|&it| cx.ir().poison(body.ty(it)))
                        .collect();
                    keep_only_edge(body, branch, 0);
                    body.redirect_edge(body.edges(branch)[0], meeting, &args);
                    cx.count(BRANCHES_REMOVED);
                }
            }
        }
        Dce::default().run(body, cx)
    }
}

/// Tells the debugger that what is assigned between a branch and `meeting` is not known there.
fn forget_skipped(
    body: &mut Body,
    branch: Op,
    meeting: Block,
    skipped_to: &mut Table<Block, Option<Block>>,
) {
    let mut pending: Vec<Block> =
        body.successors(body.block_of(branch)).filter(|_| body.has_debug_records()).collect();
    while let Some(block) = pending.pop() {
        if block != meeting && skipped_to[block].replace(meeting) != Some(meeting) {
            forget_assignments(body, block, Point::Start(meeting));
            pending.extend(body.successors(block));
        }
    }
}

/// Which branches decide whether each block runs, where going round a loop counts as leaving.
struct Control {
    /// The first block that all ways from a block pass, unless one of them leaves before.
    meeting: Table<Block, Option<Block>>,
    deciders: Table<Block, Vec<Block>>,
}

impl Control {
    /// `None` if that would take too long.
    fn of(body: &Body, order: &[Block]) -> Option<Self> {
        let blocks = body.block_capacity();
        let mut found =
            Self { meeting: Table::with_len(blocks), deciders: Table::with_len(blocks) };
        let mut rank: Table<Block, usize> = Table::with_len(blocks);
        order.iter().enumerate().for_each(|(position, &block)| rank[block] = position);
        let mut budget = 0usize;
        for &block in order.iter().rev() {
            budget += STEPS_PER_EDGE * body.edges_out(block).len();
            let ahead = |next: Block| (rank[next] > rank[block]).then_some(next);
            let mut meeting = body.successors(block).next().and_then(ahead);
            for mut other in body.successors(block).map(ahead) {
                while let Some((ours, theirs)) = meeting.zip(other).filter(|(a, b)| a != b) {
                    budget = budget.checked_sub(1)?;
                    match rank[ours] < rank[theirs] {
                        true => meeting = found.meeting[ours],
                        false => other = found.meeting[theirs],
                    }
                }
                meeting = meeting.and(other);
            }
            found.meeting[block] = meeting;
            for mut below in body.successors(block).map(ahead) {
                while let Some(decided) = below.filter(|_| below != meeting) {
                    budget = budget.checked_sub(1)?;
                    found.deciders[decided].push(block);
                    below = found.meeting[decided];
                }
            }
        }
        Some(found)
    }

    /// The blocks whose terminators are needed.
    fn needed_branches(
        &self,
        body: &Body,
        cx: &PassContext,
        order: &[Block],
    ) -> Table<Block, bool> {
        let is_root = |&op: &Op| match body.has_traits(op, Traits::TERMINATOR) {
            true => {
                !body.has_traits(op, Traits::BRANCH) || self.meeting[body.block_of(op)].is_none()
            }
            false => !body.effects(cx.symbols(), op).is_removable(),
        };
        let mut ops: Vec<Op> =
            order.iter().flat_map(|&block| body.ops(block)).filter(is_root).collect();
        let (mut is_needed, mut runs) = (
            Table::<Op, bool>::with_len(body.op_capacity()),
            Table::<Block, bool>::with_len(body.block_capacity()),
        );
        let (mut is_read, mut values) = (Table::<Value, bool>::default(), Vec::new());
        while let Some(op) = ops.pop() {
            if std::mem::replace(&mut is_needed[op], true) {
                continue;
            }
            let block = body.block_of(op);
            if !std::mem::replace(&mut runs[block], true) {
                ops.extend(
                    self.deciders[block].iter().filter_map(|&decider| body.last_op(decider)),
                );
            }
            values.extend(body.operands(op));
            if body.opcode(op) == Opcode::UNKNOWN {
                values.extend(
                    body.edges(op).iter().flat_map(|&edge| body.block_args(body.target(edge))),
                );
            }
            while let Some(value) = values.pop() {
                match body.def(value) {
                    Def::Result(source, _) => ops.push(source),
                    Def::Arg(home, index) if !std::mem::replace(&mut is_read[value], true) => {
                        for &edge in body.edges_in(home) {
                            values.push(body.edge_args(edge)[index as usize]);
                            ops.push(body.edge_op(edge));
                        }
                    }
                    _ => {}
                }
            }
        }
        let mut needed = Table::default();
        order.iter().for_each(|&block| {
            needed[block] = body.last_op(block).is_none_or(|last| is_needed[last])
        });
        needed
    }
}
