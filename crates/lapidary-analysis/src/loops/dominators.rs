//! A dominator tree in which a block can be given another parent.
//!
//! Rotating a loop moves all that follows it in the tree, so no numbering of the tree survives an
//! edit. This is Sleator and Tarjan's link-cut tree: paths are kept in splay trees, and moving a
//! subtree or finding a common ancestor takes logarithmic time on average.

use std::cell::Cell;

use lapidary_ir::{Block, DomTree, Table};

/// How many parents are looked at before the splay trees are asked.
const NEAR: usize = 4;

type Link = Cell<Option<Block>>;

#[derive(Default)]
struct Node {
    parent: Option<Block>,
    first_child: Option<Block>,
    next_sibling: Option<Block>,
    prev_sibling: Option<Block>,
    /// Its parent in its splay tree; for the root of that, the block above its path.
    up: Link,
    /// The parts of its path that lie above it and below it.
    sides: [Link; 2],
}

/// Which blocks every path to a block must pass, kept up to date by a [`LoopGraph`](super::LoopGraph).
pub struct Dominators {
    nodes: Table<Block, Node>,
}

impl Dominators {
    pub(super) fn new(tree: &DomTree, capacity: usize) -> Self {
        let mut this = Self { nodes: Table::with_len(capacity) };
        for &block in tree.preorder().iter().rev() {
            this.link(block, tree.parent(block));
        }
        this
    }

    /// The immediate dominator of a block.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// A block, its immediate dominator, and so on to the entry.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(Some(block), |&below| self.parent(below))
    }

    /// The blocks that `block` immediately dominates.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.nodes[block].first_child, |&child| {
            self.nodes[child].next_sibling
        })
    }

    /// Whether every path to `below` passes `above`, or they are one.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.ancestors(below).take(NEAR).any(|ancestor| ancestor == above)
            || self.parent(below).is_some()
                && self.nodes[above].first_child.is_some()
                && self.common_dominator(above, below) == above
    }

    /// The lowest block that dominates two reachable ones.
    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        if first == second {
            return first;
        }
        self.expose(first);
        self.expose(second)
    }

    /// Moves a block with all that it dominates, or with `None` takes it out of the tree.
    pub(super) fn set_parent(&mut self, block: Block, parent: Option<Block>) {
        let Node { parent: old, next_sibling, prev_sibling, .. } = self.nodes[block];
        if old == parent {
            return;
        }
        if let Some(old) = old {
            match prev_sibling {
                Some(prev) => self.nodes[prev].next_sibling = next_sibling,
                None => self.nodes[old].first_child = next_sibling,
            }
            if let Some(next) = next_sibling {
                self.nodes[next].prev_sibling = prev_sibling;
            }
            self.expose(block);
            if let Some(above) = self.nodes[block].sides[0].take() {
                self.nodes[above].up.set(None);
            }
        } else {
            self.splay(block);
        }
        self.link(block, parent);
    }

    fn link(&mut self, block: Block, parent: Option<Block>) {
        let next = parent.and_then(|parent| self.nodes[parent].first_child.replace(block));
        if let Some(next) = next {
            self.nodes[next].prev_sibling = Some(block);
        }
        let node = &mut self.nodes[block];
        (node.parent, node.next_sibling, node.prev_sibling) = (parent, next, None);
        node.up.set(parent);
    }

    /// The parent of a block in its splay tree, and the side of it that the block hangs on.
    #[inline]
    fn splay_parent(&self, block: Block) -> Option<(Block, usize)> {
        let up = self.nodes[block].up.get()?;
        Some((up, self.nodes[up].sides.iter().position(|side| side.get() == Some(block))?))
    }

    fn rotate(&self, block: Block, up: Block, side: usize) {
        if let Some((above, side)) = self.splay_parent(up) {
            self.nodes[above].sides[side].set(Some(block));
        }
        let between = self.nodes[block].sides[1 - side].replace(Some(up));
        self.nodes[up].sides[side].set(between);
        if let Some(between) = between {
            self.nodes[between].up.set(Some(up));
        }
        self.nodes[block].up.set(self.nodes[up].up.replace(Some(block)));
    }

    fn splay(&self, block: Block) {
        while let Some((up, side)) = self.splay_parent(block) {
            match self.splay_parent(up) {
                Some((above, same)) if same == side => {
                    self.rotate(up, above, side);
                    self.rotate(block, up, side);
                }
                Some((above, other)) => {
                    self.rotate(block, up, side);
                    self.rotate(block, above, other);
                }
                None => self.rotate(block, up, side),
            }
        }
    }

    /// Makes one path of the way from the entry to a block. Returns where that way left the last.
    fn expose(&self, block: Block) -> Block {
        let (mut at, mut below) = (block, None);
        loop {
            self.splay(at);
            self.nodes[at].sides[1].set(below);
            let Some(above) = self.nodes[at].up.get() else { break };
            (at, below) = (above, Some(at));
        }
        self.splay(block);
        at
    }
}
