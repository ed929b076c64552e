//! What may sink, and how far: never to where it could run more often.

use std::sync::Arc;

use lapidary_analysis::Loops;
use lapidary_ir::{Block, Body, DomTree, Name, Op, Opcode, Symbols, Traits, Type};
use lapidary_pass::PassContext;
use smallvec::SmallVec;

pub(super) struct Limits<'a> {
    pub(super) dominators: Arc<DomTree>,
    loops: Arc<Loops>,
    symbols: &'a Symbols,
    /// A call must name the funclet that it stands in, and a coroutine may resume on another thread.
    calls_stay: bool,
}

impl<'a> Limits<'a> {
    pub(super) fn new(body: &Body, cx: &mut PassContext<'a>) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        let mut firsts = dominators.preorder().iter().filter_map(|&block| body.first_op(block));
        let has_funclets =
            firsts.any(|op| matches!(body.opcode(op), Opcode::CATCHPAD | Opcode::CLEANUPPAD));
        let calls_stay =
            has_funclets || cx.ir().has_attr(cx.function_attrs(), Name::PRESPLITCOROUTINE);
        Self { loops: cx.analysis(body), dominators, symbols: cx.symbols(), calls_stay }
    }

    /// Whether an op gives the same results, and nothing else, wherever it stands.
    pub(super) fn is_movable(&self, body: &Body, op: Op) -> bool {
        body.regions(op).is_empty()
            && body.own_effects(self.symbols, op).is_pure()
            && !body.has_traits(op, Traits::TERMINATOR)
            && body.result_type(op) != Type::TOKEN
            && !(self.calls_stay && body.has_traits(op, Traits::CALL))
            && !body.is_graph_region(body.region_of(body.block_of(op)))
    }

    /// The block nearest to `goal`, on the way there from its own, in which an op runs no more often.
    pub(super) fn nearest(&self, body: &Body, op: Op, goal: Block) -> Block {
        let mut start = body.block_of(op);
        // The goal, and the block around it in each region up to the op's.
        let mut around: SmallVec<[Block; 8]> = SmallVec::from_elem(goal, 1);
        let mut region = body.region_of(goal);
        while let Some(parent) =
            body.region_parent(region).filter(|_| region != body.region_of(start))
        {
            around.push(body.block_of(parent));
            region = body.region_of(body.block_of(parent));
        }
        if region != body.region_of(start) || !self.dominators.dominates(start, goal) {
            return start;
        }
        let may_nest = around.len() > 1 && !body.is_bound_to_scope(op);
        while let Some(wanted) = around.pop() {
            let reached = self.outside_loops(body, start, wanted);
            let inner = around.last().map(|&inner| body.region_of(inner)).filter(|&inner| {
                may_nest
                    && reached == wanted
                    && body.runs_at_most_once(inner)
                    && !body.is_graph_region(inner)
            });
            match inner.and_then(|inner| body.entry_of(inner)) {
                Some(entry) => start = entry,
                None => return reached,
            }
        }
        start
    }

    /// The lowest dominator of `block` that can hold an op and lies in no loop that `start` is outside.
    fn outside_loops(&self, body: &Body, start: Block, mut block: Block) -> Block {
        while block != start {
            let barred = match self.loops.loop_apart_from(block, start) {
                Some(inner) if self.loops.is_natural(inner) => self.loops.header(inner),
                None if body
                    .first_op(block)
                    .is_none_or(|op| body.opcode(op) != Opcode::CATCHSWITCH) =>
                {
                    break;
                }
                _ => block,
            };
            block = self.dominators.parent(barred).unwrap_or(start);
        }
        block
    }
}
