//! Brings a function into its simplest agreed form, as MLIR's pass of the same name does.
//!
//! It is the pattern rewriter, with `simplifycfg` where a region has branches and `dce` where
//! values could keep each other alive around a loop.

use lapidary_ir::{Body, Diagnostic, Opcode};
use lapidary_pass::{ERASED, FOLDED, Pass, PassContext, PassResult, Stop, pass, rewrite_greedily};

use super::{Dce, SimplifyCfg};

pass! {
    /// Folds and rewrites ops, absorbs constants, and simplifies regions and branches.
    pub struct Canonicalize("canonicalize") {
        /// The most times that rewriting and the simplification of regions take turns.
        max_iterations: u32 = 10,
        /// Whether blocks, their arguments and carried values are simplified: `disabled` or not.
        region_simplify: String = "normal".to_owned(),
        /// Accepted as MLIR accepts it. Ops are always visited from the top.
        top_down: bool = true,
        /// Accepted as MLIR accepts it. The limit always follows from the size of the function.
        max_num_rewrites: i64 = -1,
        /// Fail if the function has not settled when a limit is reached.
        test_convergence: bool = false,
    }
}

impl Pass for Canonicalize {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        clear_the_way(body, cx);
        let mut has_settled = false;
        for _ in 0..self.max_iterations {
            let stop = rewrite_greedily(body, cx);
            let (rewritten, blocks) = (body.stamp(), body.all_blocks());
            let has_branches = blocks.iter().any(|&block| !body.is_entry(block));
            let mut ends = blocks.iter().skip(1).filter_map(|&block| body.last_op(block));
            let simplifies = self.region_simplify != "disabled";
            if simplifies && (has_branches || ends.any(|end| !body.operands(end).is_empty())) {
                Dce::default().run(body, cx)?;
            }
            if simplifies && has_branches {
                SimplifyCfg::default().run(body, cx)?;
            }
            if body.stamp() == rewritten {
                has_settled = stop == Stop::Settled;
                break;
            }
        }
        if self.test_convergence && !has_settled {
            return Err(Diagnostic::new(None, "the function had not settled at the limit").into());
        }
        Ok(())
    }
}

/// Absorbs constants and erases unused ops in one sweep upward, which is far cheaper than the
/// rewriter's way of revisiting all that each of them touches.
fn clear_the_way(body: &mut Body, cx: &mut PassContext) {
    let mut rest = Vec::from_iter(body.blocks(Body::ROOT).filter_map(|block| body.last_op(block)));
    while let Some(op) = rest.pop() {
        rest.extend(body.prev_op(op));
        if body.is_dead(cx.symbols(), op) {
            body.erase_unused(op);
            cx.count(ERASED);
        } else if body.opcode(op) == Opcode::CONSTANT {
            body.replace_op(op, body.operand(op, 0));
            cx.count(FOLDED);
        } else {
            let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
            rest.extend(blocks.filter_map(|block| body.last_op(block)));
        }
    }
}
