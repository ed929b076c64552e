//! Dominators and loops that follow the edits of loop passes.
//!
//! A loop pass changes only what lies between a loop's preheader and its exits. That part has one
//! entry, so it can be analysed anew by itself, and outside it only the blocks that hung directly
//! under it in the dominator tree move. The loops around it are marked stale and are analysed anew
//! when their own turn comes, so an edit costs no more than the size of the loop that was edited.
//!
//! Until then the answers describe the graph as if no edge out of the edited part had been removed.
//! They may then miss a dominator, or count a block to a loop that it has left; both are safe.

use lapidary_ir::{Block, Body, DomTree, Handle};

use super::{Dominators, Loop, Loops, Search};

/// How often the blocks after a loop are passed over to find their dominators.
const MAX_ROUNDS: usize = 8;

/// The loops and dominators of a body, in a form that can follow the edits of loop passes.
pub struct LoopGraph {
    /// The loops.
    pub loops: Loops,
    /// The dominator tree.
    pub dominators: Dominators,
    /// The blocks with a lower index than this were there at the last update.
    known_blocks: usize,
    search: Search,
}

/// What [`LoopGraph::refresh`] found.
pub struct Refreshed {
    /// The loops that now stand in the place of the old one, inner first, and whether each is new.
    pub loops: Vec<(Loop, bool)>,
    /// The blocks that can no longer run, for the caller to erase.
    pub dead: Vec<Block>,
}

impl LoopGraph {
    /// Starts from the analyses of a body as it is.
    pub fn new(body: &Body, loops: Loops, tree: &DomTree) -> Self {
        let known_blocks = body.block_capacity();
        let dominators = Dominators::new(tree, known_blocks);
        Self { loops, dominators, known_blocks, search: Search::default() }
    }

    fn mark_stale(&mut self, mut around: Option<Loop>) {
        while let Some(each) = around.filter(|&each| !self.loops.is_stale(each)) {
            self.loops.loops[each.0 as usize].is_stale = true;
            around = self.loops.parent(each);
        }
    }

    /// Notes a new block in the loop `around` that took over some of the edges to its one successor.
    #[doc(hidden)]
    pub fn add_landing(&mut self, body: &Body, block: Block, around: Option<Loop>) {
        let parent = self.meeting_point(body, block);
        self.dominators.set_parent(block, parent);
        for next in body.successors(block) {
            let is_back = |source| self.dominators.dominates(next, source);
            if body.predecessors(next).all(|source| source == block || is_back(source)) {
                self.dominators.set_parent(next, Some(block));
            }
        }
        self.loops.innermost[block] = around;
        self.mark_stale(around);
        self.known_blocks = body.block_capacity();
    }

    /// The lowest block that dominates all the ways into `block`.
    fn meeting_point(&self, body: &Body, block: Block) -> Option<Block> {
        let tree = &self.dominators;
        let sources = body.predecessors(block).filter(|&source| {
            (tree.parent(source).is_some() || body.is_entry(source))
                && !tree.dominates(block, source)
        });
        sources.reduce(|first, second| tree.common_dominator(first, second))
    }

    /// Analyses anew what lies between `preheader` and the exits of `edited`.
    ///
    /// Since the last update, only the loop's blocks and new ones may have been edited or jumped to
    /// from there, apart from its exit blocks. No cycle may have gained a second entry.
    #[doc(hidden)]
    pub fn refresh(&mut self, body: &Body, edited: Loop, preheader: Block) -> Refreshed {
        let (mut former, mut fringe) = (vec![preheader], Vec::new());
        let mut visited = 0;
        while let Some(&block) = former.get(visited) {
            for child in self.dominators.children(block) {
                if self.loops.contains(edited, child) { &mut former } else { &mut fringe }
                    .push(child);
            }
            visited += 1;
        }
        let first_new = std::mem::replace(&mut self.known_blocks, body.block_capacity());
        let loops = &self.loops;
        let is_inside = |block: Block| block.index() >= first_new || loops.contains(edited, block);
        self.search.walk(body, &[preheader], is_inside);

        former.extend((first_new..self.known_blocks).map(Block::from_index));
        former.retain(|&block| self.search.numbers[block].is_none());
        self.update_dominators(body, preheader, &former, &fringe);

        let around = self.loops.parent(edited);
        let first_new_loop = self.loops.loops.len() as u32;
        let found = self.loops.find(body, &self.search, around, Some(preheader));
        former.iter().for_each(|&block| self.loops.innermost[block] = None);
        self.mark_stale(around);
        former.retain(|&block| body.is_block_live(block));
        let loops = found.into_iter().map(|each| (each, each.0 >= first_new_loop)).collect();
        Refreshed { loops, dead: former }
    }

    /// The blocks that the last [refresh](Self::refresh) analysed.
    #[doc(hidden)]
    pub fn refreshed_blocks(&self) -> &[Block] {
        &self.search.order
    }

    fn update_dominators(&mut self, body: &Body, top: Block, dead: &[Block], fringe: &[Block]) {
        let (search, tree) = (&self.search, &mut self.dominators);
        let mut is_placed = vec![false; search.order.len()];
        is_placed[0] = true;
        for &number in search.postorder.iter().rev().skip(1) {
            let sources = search.sources(body, number).filter(|&it| is_placed[it as usize]);
            let sources = sources.map(|source| search.order[source as usize]);
            let parent = sources.reduce(|first, second| tree.common_dominator(first, second));
            tree.set_parent(search.order[number as usize], parent);
            is_placed[number as usize] = true;
        }
        fringe.iter().for_each(|&block| tree.set_parent(block, Some(top)));
        dead.iter().for_each(|&block| tree.set_parent(block, None));
        for _ in 0..MAX_ROUNDS {
            let mut is_settled = true;
            for &block in fringe {
                let parent = self.meeting_point(body, block).or(Some(top));
                is_settled &= parent == self.dominators.parent(block);
                self.dominators.set_parent(block, parent);
            }
            if is_settled || fringe.len() == 1 {
                break;
            }
        }
    }
}
