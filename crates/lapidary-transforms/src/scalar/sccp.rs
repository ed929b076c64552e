//! Sparse conditional constant propagation.
//!
//! ```text
//! loop(%x = 1):                              loop:
//!   %c = icmp eq i32 %x, 1            =>       br label %loop
//!   br i1 %c, loop(%x), other
//! ```
//!
//! It finds constants that only hold because of the branches that they decide.

use lapidary_analysis::dataflow::{Solution, solve_forward};
use lapidary_analysis::{Constants, Constness};
use lapidary_ir::{Body, Symbols, Traits, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use crate::edit::cfg::{erase_dead_blocks, keep_only_edge};
use crate::edit::obstacles::is_must_tail;

pass! {
    /// Propagates constants, following only the branches that can be taken.
    pub struct Sccp("sccp") {}
    const VALUES_REPLACED = "Values replaced by constants";
    const BRANCHES_DECIDED = "Branches decided";
    const BLOCKS_REMOVED = "Blocks removed";
}

impl Pass for Sccp {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let solution = solve_forward(body, &Constants::new(cx.symbols()));
        let constant = |value| match *solution.fact(value) {
            Constness::Constant(constant) => Some(constant),
            _ => None,
        };
        let Applied { values, branches, blocks } = apply(body, cx.symbols(), &solution, constant);
        cx.add(VALUES_REPLACED, values);
        cx.add(BRANCHES_DECIDED, branches);
        cx.add(BLOCKS_REMOVED, blocks);
        Ok(())
    }
}

/// How many values were replaced, branches decided and blocks removed.
#[derive(Default)]
pub(crate) struct Applied {
    pub(crate) values: usize,
    pub(crate) branches: usize,
    pub(crate) blocks: usize,
}

/// Replaces each value that has a `constant`, and removes what the solution shows not to run.
pub(crate) fn apply(
    body: &mut Body,
    symbols: &Symbols,
    solution: &Solution<Constness>,
    constant: impl Fn(Value) -> Option<Value>,
) -> Applied {
    let mut applied = Applied::default();
    let mut replace = |body: &mut Body, value: Value| {
        let Some(constant) = constant(value) else { return false };
        applied.values += usize::from(!body.is_unused(value));
        body.replace_all_uses(value, constant);
        true
    };
    let running = body.all_blocks().into_iter().filter(|&block| solution.block_runs(block));
    let (mut decided, mut folded) = (Vec::new(), Vec::new());
    for block in running {
        for index in 0..body.block_args(block).len() {
            replace(body, body.block_args(block)[index]);
        }
        let mut next = body.first_op(block);
        while let Some(op) = next {
            next = body.next_op(op);
            if is_must_tail(body, op) {
                break;
            }
            for index in 0..body.further_results(op).len() {
                replace(body, body.further_results(op)[index]);
            }
            folded.extend(replace(body, body.result(op)).then_some(op));
            if body.edges(op).iter().any(|&edge| !solution.edge_runs(edge)) {
                decided.push(op);
            }
        }
    }
    for op in folded {
        if body.is_live(op) && body.is_dead(symbols, op) {
            body.erase(op);
        }
    }
    let mut all_decided = true;
    decided.retain(|&branch| body.is_live(branch));
    for branch in decided {
        match body.edges(branch).iter().position(|&edge| solution.edge_runs(edge)) {
            Some(taken) if body.has_traits(branch, Traits::BRANCH) => {
                keep_only_edge(body, branch, taken);
                applied.branches += 1;
            }
            _ => all_decided = false,
        }
    }
    if all_decided {
        // A region that never runs stays whole: its op may need it to have blocks.
        let mut stays = lapidary_ir::Table::with_len(body.block_capacity());
        for block in body.all_blocks() {
            let entry = body.entry_of(body.region_of(block)).unwrap_or(block);
            stays[block] = solution.block_runs(block) || !solution.block_runs(entry);
        }
        applied.blocks = erase_dead_blocks(body, |block| stays[block]);
    }
    applied
}
