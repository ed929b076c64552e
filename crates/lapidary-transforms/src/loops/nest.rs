//! Takes the loops of a function through loop passes, inner loops first.

use lapidary_analysis::{EvolutionMemo, LoopGraph, Loops};
use lapidary_ir::{Body, Diagnostic, DomTree, OP_COST, Opcode, Spelling};
use lapidary_pass::{
    Nest, Pass, PassContext, PassError, PassResult, Pipeline, Property, Role, block_label, pass,
};

use super::scopes::{confine_scopes, find_declarer};
use super::{LoopContext, LoopUnit};
use crate::edit::cfg::erase_dead_blocks;

/// Every loop that can have [canonical form](super::LoopShape) has it.
///
/// A pass on a [`LoopUnit`] need not require this: each loop is given that form before its turn.
pub const LOOPS_CANONICAL: Property = Property::new("loops-canonical");

pass! {
    /// Runs a pipeline on every loop, inner loops first, after putting it into canonical form.
    pub struct EachLoop("loop", "loop-mssa") {
        /// The passes, which one loop goes through before the next.
        pipeline: Pipeline<LoopUnit> = Pipeline::default(),
        /// Whether to check the updated dominators and loops against fresh ones after each loop.
        verify: bool = false,
    }
}

pass! {
    /// Gives each loop a preheader, one latch, exits of its own, and exit arguments for its values.
    pub struct LoopSimplify("loop-simplify", "lcssa") establishes [LOOPS_CANONICAL] {}
}

/// What copying loops may add to any function, besides as much as it holds.
const LEAST_GROWTH: u32 = 4000 * OP_COST;

/// How many turns there are for each loop of the input, counting those of the loops made from it.
const TURNS_PER_LOOP: usize = 64;

impl EachLoop {
    fn run_on_loops(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        for_each_loop(body, cx, |unit, cx| {
            self.pipeline.run(unit, cx)?;
            let is_checked = self.verify || cx.settings().verify_analyses;
            let mismatch = is_checked.then(|| unit.find_mismatch()).flatten();
            mismatch.map_or(Ok(()), |text| Err(PassError::fault(Diagnostic::new(None, text))))
        })
    }
}

impl Pass for EachLoop {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        // Giving loops their form is an edit too, which bisection must be able to leave out.
        if self.pipeline.is_optional() {
            cx.optionally(body, |body, cx| self.run_on_loops(body, cx))
        } else {
            self.run_on_loops(body, cx)
        }
    }

    fn repeats(&self) -> bool {
        true
    }

    fn role(&self) -> Role {
        Role::Container
    }
}

impl Nest<Body> for EachLoop {
    type Inner = LoopUnit;
}

impl Pass for LoopSimplify {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        for_each_loop(body, cx, |_, _| Ok(()))
    }
}

/// Whether a body has control flow that blocks and arguments cannot freely be added to.
fn is_rigid(body: &Body, dominators: &DomTree) -> bool {
    dominators.preorder().iter().any(|&block| {
        let is_funclet = |op| matches!(body.opcode(op), Opcode::CATCHPAD | Opcode::CLEANUPPAD);
        let is_opaque = |op| body.opcode(op) == Opcode::UNKNOWN && !body.edges(op).is_empty();
        match body.spelling() {
            Spelling::Llvm => body.first_op(block).is_some_and(is_funclet),
            Spelling::Mlir => body.last_op(block).is_some_and(is_opaque),
        }
    })
}

/// Calls `work` with each loop that can be put into canonical form.
pub(super) fn for_each_loop(
    body: &mut Body,
    cx: &mut PassContext,
    mut work: impl FnMut(&mut LoopUnit, &mut LoopContext) -> PassResult,
) -> PassResult {
    if !cx.scope().may_optimize() {
        return Ok(());
    }
    let loops = cx.analysis::<Loops>(body);
    let mut pending = loops.inner_first();
    if pending.is_empty() {
        return Ok(());
    }
    let dominators = cx.analysis::<DomTree>(body);
    if is_rigid(body, &dominators) {
        return Ok(());
    }
    let scope_declarer = find_declarer(body, cx.symbols(), &loops);
    if let Some(declarer) = scope_declarer {
        confine_scopes(body, &loops, declarer, &body.all_blocks());
    }
    erase_dead_blocks(body, |block| dominators.is_reachable(block));
    pending.retain(|&each| dominators.is_reachable(loops.header(each)));
    pending.reverse();
    let turns = TURNS_PER_LOOP * pending.len();
    let mut unit = LoopUnit {
        graph: LoopGraph::new(body, Loops::clone(&loops), &dominators),
        memo: EvolutionMemo::default(),
        function: cx.function(),
        shape: None,
        updated_at: body.stamp(),
        pending,
        growth_left: (body.op_count() as u32).saturating_mul(OP_COST).saturating_add(LEAST_GROWTH),
        has_lost_exits: false,
        scope_declarer,
        body: body.take(),
    };
    let mut outcome = Ok(());
    for _ in 0..turns {
        let Some(next) = unit.pending.pop().filter(|_| outcome.is_ok()) else { break };
        unit.memo.clear();
        unit.turn_to(Some(next));
        if unit.shape.is_some() {
            outcome = work(&mut unit, &mut cx.enter_part());
            unit.update();
        }
    }
    *body = unit.body;
    if unit.has_lost_exits && outcome.is_ok() {
        let dominators = cx.analysis::<DomTree>(body);
        erase_dead_blocks(body, |block| dominators.is_reachable(block));
    }
    outcome
}

impl LoopUnit {
    /// Compares the updated analyses with fresh ones. They may know less only where exits were lost
    /// or a cycle is irreducible, and never claim more.
    fn find_mismatch(&self) -> Option<String> {
        let (body, graph) = (&self.body, &self.graph);
        let (tree, loops) = (DomTree::new(body), Loops::new(body));
        let is_exact = !self.has_lost_exits && loops.all().all(|each| loops.is_natural(each));
        for &block in tree.preorder() {
            let (kept, fresh) = (graph.dominators.parent(block), tree.parent(block));
            let is_weaker = kept.is_some_and(|kept| tree.dominates(kept, block));
            let is_found = fresh.is_none_or(|fresh| graph.dominators.dominates(fresh, block));
            if !(kept == fresh && is_found || is_weaker && !is_exact) {
                return Some(format!("the dominator of {} is outdated", block_label(body, block)));
            }
            let header_in = |loops: &Loops| loops.innermost(block).map(|each| loops.header(each));
            let is_listed = graph.loops.innermost(block).is_none_or(|it| !graph.loops.is_stale(it));
            if is_exact && is_listed && header_in(&graph.loops) != header_in(&loops) {
                return Some(format!("the loop of {} is outdated", block_label(body, block)));
            }
        }
        None
    }
}
