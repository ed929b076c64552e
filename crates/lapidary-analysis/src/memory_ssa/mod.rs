//! Memory in SSA form: each op is linked to the last write, or join of writes, that it can see.
//!
//! All memory is one variable, and walks ask alias analysis which writes matter to a place. A join
//! stores no operands: they are the states at the ends of its predecessors. Erasing an op needs no
//! update, since links are followed past it. An op with regions is one write for all that they hold.

mod walk;

use std::cell::Cell;
use std::sync::Arc;

use lapidary_ir::{Block, Body, DomTree, Effects, Op, Opcode, Table, Traits};

use crate::{AliasAnalysis, is_hint};

/// The content of all memory at some point.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MemoryState {
    /// As it is on entry to the function, or to a region that runs at an unknown time.
    Start(Block),
    /// As one of the predecessors of this block left it. Every cycle of edges has one.
    Join(Block),
    /// As this op left it.
    Write(Op),
}

/// The states of memory in the reachable blocks of one function.
pub struct MemorySsa<'a> {
    /// The analysis that walks ask.
    pub aliases: AliasAnalysis<'a>,
    /// The tree of the body.
    #[doc(hidden)]
    pub dominators: Arc<DomTree>,
    before: Table<Op, Cell<Option<MemoryState>>>,
    at_start: Table<Block, Option<MemoryState>>,
    at_end: Table<Block, Option<MemoryState>>,
}

impl<'a> MemorySsa<'a> {
    /// Links the ops of a body. Its edges must stay as they are from then on.
    pub fn new(body: &Body, aliases: AliasAnalysis<'a>, dominators: Arc<DomTree>) -> Self {
        let (before, at_start, at_end) = Default::default();
        let mut ssa = Self { aliases, dominators, before, at_start, at_end };
        ssa.link(body);
        ssa
    }

    fn link(&mut self, body: &Body) {
        self.before = Table::with_len(body.op_capacity());
        self.at_start = Table::with_len(body.block_capacity());
        self.at_end = Table::with_len(body.block_capacity());
        for &block in self.dominators.clone().reverse_postorder() {
            if body.is_graph_region(body.region_of(block)) {
                continue;
            }
            let mut state = self.state_entering(body, block);
            self.at_start[block] = Some(state);
            for op in body.ops(block) {
                self.before[op].set(Some(state));
                if self.is_write(body, op) {
                    state = MemoryState::Write(op);
                }
            }
            self.at_end[block] = Some(state);
        }
    }

    fn state_entering(&self, body: &Body, block: Block) -> MemoryState {
        if body.is_entry(block) {
            let parent = body.region_parent(body.region_of(block));
            let state = parent.and_then(|parent| self.state_inside(body, parent));
            return state
                .filter(|_| body.edges_in(block).is_empty())
                .unwrap_or(MemoryState::Start(block));
        }
        let reachable = body.predecessors(block).filter(|&pred| self.dominators.is_reachable(pred));
        let mut states = reachable.map(|pred| self.at_end[pred]);
        let shared =
            states.next().flatten().filter(|&first| states.all(|state| state == Some(first)));
        shared.unwrap_or(MemoryState::Join(block))
    }

    /// The state in which the regions of `op` start.
    fn state_inside(&self, body: &Body, op: Op) -> Option<MemoryState> {
        body.region_flow(op).filter(|_| body.has_traits(op, Traits::NESTED_EFFECTS))?;
        let runs_one_once = body.regions(op).iter().all(|&region| body.runs_at_most_once(region))
            && body.all_transfers(op).iter().all(|(from, way)| *from == op || way.to.is_none());
        let before = self.before[op].get()?;
        Some(if runs_one_once || !self.is_write(body, op) {
            before
        } else {
            MemoryState::Write(op)
        })
    }

    /// Whether an op starts a new state. One that allocates does, unless it is part of the frame.
    fn is_write(&self, body: &Body, op: Op) -> bool {
        let symbols = self.aliases.symbols();
        body.effects(symbols, op).intersects(Effects::WRITE | Effects::ALLOCATE)
            && !(body.opcode(op) == Opcode::ALLOCA && body.is_entry(body.block_of(op)))
            && !is_hint(body, symbols, op)
    }

    /// The nearest state, from `state` up, that no erased op made.
    fn resolve(&self, body: &Body, state: MemoryState) -> MemoryState {
        let past_erased = |state| match state {
            MemoryState::Write(op) if !body.is_live(op) => Some((op, self.before[op].get()?)),
            _ => None,
        };
        let mut live = state;
        while let Some((_, earlier)) = past_erased(live) {
            live = earlier;
        }
        let mut passed = state;
        while let Some((op, earlier)) = past_erased(passed) {
            self.before[op].set(Some(live));
            passed = earlier;
        }
        live
    }

    /// The state that an op runs in; none if it is unreachable, in a region without order, or new
    /// and not [inserted](Self::insert).
    #[inline]
    pub fn before(&self, body: &Body, op: Op) -> Option<MemoryState> {
        Some(self.resolve(body, self.before[op].get()?))
    }

    /// The state after the last op of a reachable block.
    pub fn at_end(&self, body: &Body, block: Block) -> Option<MemoryState> {
        Some(self.resolve(body, self.at_end[block]?))
    }

    /// Links an op that was added to a reachable block.
    ///
    /// For a write, the work is in proportion to the code between it and the next writes.
    pub fn insert(&mut self, body: &Body, op: Op) {
        if body.has_nested_regions() {
            return self.link(body);
        }
        let block = body.block_of(op);
        let mut later = std::iter::successors(body.next_op(op), |&next| body.next_op(next));
        let state = later.find_map(|next| self.before[next].get()).or(self.at_end[block]);
        self.before[op] = Cell::new(state);
        if !self.is_write(body, op) {
            return;
        }
        let mut pending = vec![(block, body.next_op(op), MemoryState::Write(op))];
        'blocks: while let Some((block, first, state)) = pending.pop() {
            for next in std::iter::successors(first, |&next| body.next_op(next)) {
                self.before[next] = Cell::new(Some(state));
                if self.is_write(body, next) {
                    continue 'blocks;
                }
            }
            self.at_end[block] = Some(state);
            for successor in body.successors(block) {
                let is_join = body.edges_in(successor).len() > 1;
                let entering = if is_join { MemoryState::Join(successor) } else { state };
                if self.at_start[successor].replace(entering) != Some(entering) {
                    pending.push((successor, body.first_op(successor), entering));
                }
            }
        }
    }
}
