//! A constant-time test of whether one op can run after another.

use lapidary_ir::{Block, Body, DomTree, Edge, Op, Table};
use lapidary_pass::{Analysis, AnalysisContext, Input, Same};

/// For each block its number in reverse postorder, and the least number that a path from it reaches.
#[derive(PartialEq)]
#[doc(hidden)]
pub struct Reach {
    numbers: Table<Block, Option<u32>>,
    least_next: Table<Block, Option<u32>>,
}

impl Reach {
    /// Numbers the blocks of a body.
    pub fn new(body: &Body, dominators: &DomTree) -> Self {
        let table = || Table::with_len(body.block_capacity());
        let (mut reach, mut pending) = (Self { numbers: table(), least_next: table() }, Vec::new());
        for (number, &block) in (0..).zip(dominators.reverse_postorder()) {
            reach.numbers[block] = Some(number);
            pending.push(block);
            while let Some(reached) = pending.pop() {
                for pred in body.predecessors(reached) {
                    if reach.least_next[pred].is_none() {
                        reach.least_next[pred] = Some(number);
                        pending.push(pred);
                    }
                }
            }
        }
        reach
    }

    /// Whether `later` may run after `earlier` did. False is certain.
    pub fn may_reach(&self, body: &Body, earlier: Op, later: Op) -> bool {
        let (from, to) = (body.block_of(earlier), body.block_of(later));
        let (Some(_), Some(goal)) = (self.numbers[from], self.numbers[to]) else { return true };
        body.has_nested_regions()
            || from == to && body.precedes(earlier, later)
            || self.least_next[from].is_some_and(|least| least <= goal)
    }

    /// Whether a block may lie on a cycle of edges. False is certain.
    pub fn may_repeat(&self, block: Block) -> bool {
        self.numbers[block]
            .is_none_or(|own| self.least_next[block].is_some_and(|least| least <= own))
    }

    /// Whether an edge goes against reverse postorder. Every cycle has such an edge.
    pub fn goes_back(&self, body: &Body, edge: Edge) -> bool {
        let numbers = self.numbers[body.source(edge)].zip(self.numbers[body.target(edge)]);
        numbers.is_none_or(|(from, to)| to <= from)
    }
}

impl Analysis for Reach {
    const NAME: &'static str = "reach";
    const INPUT: Input = Input::ControlFlow;
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        Self::new(body, &dominators)
    }
}
