//! Global value numbering, with the elimination of redundant loads.
//!
//! ```text
//! a: store %x, %p; br c            a: store %x, %p; br c(%x)
//! b: br c                    =>    b: %v = load %p; br c(%v)
//! c: %y = load %p                  c(%y):
//! ```
//!
//! One walk down the dominator tree merges equal ops and replaces loads, so that each finds work for
//! the other. A load is added only on one edge into the block of a load that it replaces and that was
//! sure to run. Volatile and atomic loads stay.

use lapidary_ir::{Body, Op, Traits};
use lapidary_pass::{Pass, PassContext, PassResult, Statistic, pass};

use super::loads::{Loads, Replaced};
use crate::scalar::{Expressions, is_visible, merge_into};

pass! {
    /// Replaces ops that repeat earlier ones, and loads whose values are known on the paths to them.
    pub struct Gvn("gvn") {
        /// Move a load to the one edge on which its value is not known.
        load_pre: bool = true,
        /// Replace loads by values that meet where branches join in a loop, or come from its last iteration.
        loop_joins: bool = true,
    }
    const SIMPLIFIED = "Ops folded or unused";
    const OPS_REUSED = "Ops replaced by earlier ones";
    const LOADS_REPLACED = "Loads replaced";
    const LOADS_MOVED = "Partly redundant loads moved";
}

impl Pass for Gvn {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let mut loads = Loads::new(body, cx);
        loads.joins_in_loops = self.loop_joins;
        let mut expressions = Expressions::with_capacity(body.op_count() / 2);
        for &block in loads.memory().dominators.clone().preorder() {
            if body.is_graph_region(body.region_of(block)) {
                continue;
            }
            let (mut next, mut always_runs) = (body.first_op(block), self.load_pre);
            while let Some(op) = next {
                next = body.next_op(op);
                if let Some(done) = visit(body, &mut loads, &mut expressions, op, &mut always_runs)
                {
                    cx.count(done);
                }
            }
        }
        loads.finish(body);
        Ok(())
    }
}

fn visit(
    body: &mut Body,
    loads: &mut Loads<'_>,
    expressions: &mut Expressions,
    op: Op,
    always_runs: &mut bool,
) -> Option<Statistic> {
    let symbols = loads.memory().aliases.symbols();
    let effects = body.effects(symbols, op);
    *always_runs &= effects.always_continues();
    let is_read =
        loads.memory().aliases.access(body, op).is_some_and(|access| access.stored.is_none());
    if !(is_read || effects.is_pure())
        || body.has_traits(op, Traits::TERMINATOR)
        || !body.regions(op).is_empty()
    {
        return None;
    }
    if body.has_no_uses(op) {
        body.erase_unused(op);
        return Some(SIMPLIFIED);
    }
    if let Some(value) = body.fold(symbols, op) {
        body.replace_op(op, value);
        return Some(SIMPLIFIED);
    }
    if is_read {
        let how = loads.replace(body, op, *always_runs)?;
        return Some(if how == Replaced::Fully { LOADS_REPLACED } else { LOADS_MOVED });
    }
    let dominators = &loads.memory().dominators;
    let earlier = expressions
        .find_or_add(body, op, None, |earlier| is_visible(body, dominators, earlier, op))?;
    merge_into(body, op, earlier);
    Some(OPS_REUSED)
}
