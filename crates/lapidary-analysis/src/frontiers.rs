//! Dominance frontiers: where the paths that a block dominates meet others.

use lapidary_ir::{Block, Body, DomTree, Table};
use lapidary_pass::{Analysis, AnalysisContext, Input, Same};
use smallvec::SmallVec;

/// For each block, the joins that it does not strictly dominate although it dominates an edge to them.
#[derive(PartialEq)]
pub struct Frontiers(Table<Block, SmallVec<[Block; 4]>>);

impl Frontiers {
    /// The frontier of one block.
    pub fn of(&self, block: Block) -> &[Block] {
        &self.0[block]
    }
}

impl Analysis for Frontiers {
    const NAME: &'static str = "domfrontier";
    const INPUT: Input = Input::ControlFlow;
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        let mut frontiers: Table<Block, SmallVec<[Block; 4]>> =
            Table::with_len(body.block_capacity());
        for &join in dominators.preorder().iter().filter(|&&block| body.edges_in(block).len() > 1) {
            for pred in body.predecessors(join).filter(|&pred| dominators.is_reachable(pred)) {
                let mut above = Some(pred);
                while let Some(block) = above.filter(|_| above != dominators.parent(join))
                    && frontiers[block].last() != Some(&join)
                {
                    frontiers[block].push(join);
                    above = dominators.parent(block);
                }
            }
        }
        Self(frontiers)
    }
}
