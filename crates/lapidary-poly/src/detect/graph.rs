//! The stretches of a control-flow graph that have one entry, one exit and whole loops in between.

use std::sync::Arc;

use lapidary_analysis::affine::Obstacle;
use lapidary_analysis::{Loop, LoopHints, Loops};
use lapidary_ir::{Block, Body, DomTree, Edge, Op, Opcode, Symbols, Table, Value};

use rustc_hash::FxHashSet;

use super::MOST_DEPTH;
use super::screen::screen;
use crate::guard::FALLBACK_HINT;

/// The most blocks of a region.
const MOST_BLOCKS: usize = 300;

/// How many branches before a loop a region may start.
const MOST_GUARDS: usize = 4;

/// Some loops, and what lies between them.
#[derive(Clone)]
pub(crate) struct Stretch {
    /// The edges that enter it: one of a branch, or all.
    pub(crate) entries: Vec<Edge>,
    /// Each after those that lead to it, with those of a loop together.
    pub(crate) blocks: Vec<Block>,
    /// Where it leads, unless it fails.
    pub(crate) exit: Block,
    /// Its outermost loops.
    pub(crate) nests: Vec<Loop>,
}

impl Stretch {
    /// Each of its values that is used after its exit, with the ops that use it there.
    pub(crate) fn uses_after(&self, body: &Body) -> Vec<(Value, Vec<Op>)> {
        let (mut is_after, mut pending) = (Table::<Block, bool>::default(), vec![self.exit]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_after[block], true) {
                let edges = body.edges_out(block).iter().filter(|it| !self.entries.contains(it));
                pending.extend(edges.map(|&it| body.target(it)));
            }
        }
        let values = self.blocks.iter().flat_map(|&block| {
            body.block_args(block)
                .iter()
                .copied()
                .chain(body.ops(block).flat_map(|op| body.results(op)))
        });
        let users =
            |value| body.users(value).filter(|&it| is_after[body.block_of(it)]).collect::<Vec<_>>();
        values.map(|value| (value, users(value))).filter(|it| !it.1.is_empty()).collect()
    }
}

/// The graph of a function, as it is now.
pub(super) struct Graph<'a> {
    pub(super) body: &'a Body,
    pub(super) symbols: &'a Symbols,
    pub(super) loops: Arc<Loops>,
    pub(super) dominators: Arc<DomTree>,
}

impl Graph<'_> {
    /// The branch that closes a loop.
    pub(super) fn latch(&self, of: Loop) -> Option<Op> {
        let edges = self.body.edges_in(self.loops.header(of)).iter().copied();
        edges
            .rev()
            .find(|&it| self.loops.contains(of, self.body.source(it)))
            .map(|it| self.body.edge_op(it))
    }

    pub(super) fn is_fallback(&self, of: Loop) -> bool {
        self.latch(of)
            .is_some_and(|it| LoopHints::on(self.body, it).has(self.body.cx(), FALLBACK_HINT))
    }

    /// Says what plainly keeps a loop out of any region.
    pub(super) fn screen_loop(&self, of: Loop, latch: Op) -> Result<(), Obstacle> {
        let blocks = self.loops.blocks(of);
        if !self.loops.is_reducible(of) {
            return Err(Obstacle::new(
                latch,
                "a `goto` or a `case` leads into the middle of a loop",
            ));
        }
        if blocks.len() > MOST_BLOCKS || self.loops.height(of) > MOST_DEPTH {
            return Err(Obstacle::new(latch, "it has too many branches or levels"));
        }
        blocks.iter().try_for_each(|&block| self.screen_block(block))
    }

    fn screen_block(&self, block: Block) -> Result<(), Obstacle> {
        self.body.ops(block).try_for_each(|op| screen(self.body, self.symbols, op))
    }

    /// The blocks that lead only to a panic, a trap or a throw.
    pub(super) fn failures(&self) -> Table<Block, bool> {
        let (body, loops, mut fails) = (self.body, &self.loops, Table::<Block, bool>::default());
        let order = self.dominators.reverse_postorder();
        for &block in order.iter().rev().filter(|&&it| loops.innermost(it).is_none()) {
            let returns = body.last_op(block).is_some_and(|it| body.opcode(it) == Opcode::RET);
            fails[block] = !returns && body.successors(block).all(|it| fails[it]);
        }
        // Where a program ends in `exit`, its last loop still has an ordinary end.
        let mut ends = Vec::new();
        for each in loops.all().filter(|&it| loops.parent(it).is_none()) {
            let exits = |block| body.successors(block).filter(move |&it| !loops.contains(each, it));
            if loops.blocks(each).iter().flat_map(|&it| exits(it)).all(|it| fails[it]) {
                let tests = self.latch(each).map(|it| body.block_of(it)).into_iter();
                ends.extend(tests.chain([loops.header(each)]).flat_map(exits).next());
            }
        }
        while let Some(block) = ends.pop() {
            if std::mem::take(&mut fails[block]) {
                ends.extend(body.successors(block));
            }
        }
        fails
    }

    /// The regions whose first loop is `first`: those with the most loops first, and for each number
    /// the smallest. `is_free` says which other loops they may hold.
    pub(super) fn regions_from(
        &self,
        first: Loop,
        fails: &Table<Block, bool>,
        is_free: &impl Fn(Loop) -> bool,
    ) -> Vec<Stretch> {
        let (body, header, level) = (self.body, self.loops.header(first), self.loops.parent(first));
        let is_entry = |&edge: &Edge| {
            !self.loops.contains(first, body.source(edge))
                && self.dominators.is_reachable(body.source(edge))
        };
        let entries: Vec<Edge> = body.edges_in(header).iter().copied().filter(is_entry).collect();
        let above =
            std::iter::successors(self.dominators.parent(header), |&it| self.dominators.parent(it));
        let guards = above.take_while(|&it| self.loops.innermost(it) == level).take(MOST_GUARDS);
        let starts = [&entries[..]].into_iter().filter(|it| it.len() == 1);
        let is_branch = |edges: &&[Edge]| {
            let opcode = edges.first().map(|&it| body.opcode(body.edge_op(it)));
            matches!(opcode, Some(Opcode::JUMP | Opcode::BR | Opcode::SWITCH))
        };
        let starts = starts.chain(guards.map(|it| body.edges_out(it))).filter(is_branch);
        let mut regions: Vec<Stretch> =
            starts.flat_map(|it| self.grow(it, level, fails, is_free)).collect();
        regions.retain(|it| it.nests.contains(&first));
        regions.sort_by_key(|it| (std::cmp::Reverse(it.nests.len()), it.blocks.len()));
        regions.dedup_by_key(|it| it.nests.len());
        regions
    }

    /// Takes in blocks and whole loops, and notes each point at which one block is left to go to.
    fn grow(
        &self,
        entries: &[Edge],
        level: Option<Loop>,
        fails: &Table<Block, bool>,
        is_free: &impl Fn(Loop) -> bool,
    ) -> Vec<Stretch> {
        let (body, loops) = (self.body, &self.loops);
        let (mut blocks, mut nests, mut found) = (Vec::new(), Vec::new(), Vec::<Stretch>::new());
        let mut ahead: Vec<Block> = entries.iter().map(|&it| body.target(it)).collect();
        let mut taken = FxHashSet::<Block>::default();
        while blocks.len() <= MOST_BLOCKS && ahead.len() <= MOST_BLOCKS {
            let mut seen = FxHashSet::default();
            ahead.retain(|&it| !fails[it] && !taken.contains(&it) && seen.insert(it));
            if let [exit] = ahead[..]
                && nests.len() > found.last().map_or(0, |it| it.nests.len())
            {
                found.push(Stretch {
                    entries: entries.to_vec(),
                    blocks: blocks.clone(),
                    exit,
                    nests: nests.clone(),
                });
            }
            let is_next = |&block: &Block| {
                let headed = loops.headed_by(block);
                let is_inside = |&edge: &Edge| {
                    let source = body.source(edge);
                    entries.contains(&edge)
                        || taken.contains(&source)
                        || headed.is_some_and(|it| loops.contains(it, source))
                        || !self.dominators.is_reachable(source)
                };
                body.edges_in(block).iter().all(is_inside)
                    && match headed {
                        Some(headed) => loops.parent(headed) == level && is_free(headed),
                        None => loops.innermost(block) == level && self.screen_block(block).is_ok(),
                    }
            };
            let Some(next) = ahead.iter().copied().find(is_next) else { break };
            let known = blocks.len();
            nests.extend(loops.headed_by(next));
            self.list(next, &mut blocks);
            taken.extend(&blocks[known..]);
            ahead.extend(blocks[known..].iter().flat_map(|&it| body.successors(it)));
        }
        found
    }

    /// Appends a block, and the rest of the loop that it heads.
    fn list(&self, block: Block, blocks: &mut Vec<Block>) {
        blocks.push(block);
        let Some(headed) = self.loops.headed_by(block) else { return };
        for &inner in &self.loops.blocks(headed)[1..] {
            let level = self
                .loops
                .headed_by(inner)
                .map_or(self.loops.innermost(inner), |it| self.loops.parent(it));
            if level == Some(headed) {
                self.list(inner, blocks);
            }
        }
    }
}
