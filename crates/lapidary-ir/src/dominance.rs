//! Dominator trees, by the semi-NCA algorithm.
//!
//! One tree covers a whole body: the entry of a nested region hangs under the block of its op.

use crate::{Block, Body, Def, Edge, Op, Opcode, Table, Value};

#[derive(Clone, Copy, Default, PartialEq)]
struct Node {
    parent: Option<Block>,
    /// The position in the tree's preorder plus one, or 0 if the block is unreachable.
    first: u32,
    /// The number of blocks that it dominates, itself included.
    size: u32,
    depth: u32,
    /// An ancestor, so spaced that any other is a logarithmic number of steps away (Myers).
    skip: Option<Block>,
}

/// Which blocks every path to a block must pass.
#[derive(PartialEq)]
pub struct DomTree {
    nodes: Table<Block, Node>,
    preorder: Vec<Block>,
    reverse_postorder: Vec<Block>,
}

/// A depth-first walk of the reachable blocks. Blocks are numbered in the order it finds them.
struct Walk {
    blocks: Vec<Block>,
    parents: Vec<u32>,
    numbers: Table<Block, Option<u32>>,
    postorder: Vec<Block>,
}

impl Walk {
    fn new(body: &Body) -> Self {
        let capacity = body.block_capacity();
        let mut walk = Walk {
            blocks: Vec::with_capacity(capacity),
            parents: Vec::with_capacity(capacity),
            numbers: Table::with_len(capacity),
            postorder: Vec::with_capacity(capacity),
        };
        enum Step {
            Enter(Block, u32),
            Leave(Block),
        }
        let mut stack =
            Vec::from_iter(body.entry_of(Body::ROOT).map(|entry| Step::Enter(entry, 0)));
        while let Some(step) = stack.pop() {
            match step {
                Step::Leave(block) => walk.postorder.push(block),
                Step::Enter(block, _) if walk.numbers[block].is_some() => {}
                Step::Enter(block, parent) => {
                    let number = walk.blocks.len() as u32;
                    walk.numbers[block] = Some(number);
                    walk.blocks.push(block);
                    walk.parents.push(parent);
                    stack.push(Step::Leave(block));
                    // What is pushed first is entered last, and so comes first in reverse postorder.
                    if body.has_nested_regions() {
                        let regions = body.ops(block).flat_map(|op| body.regions(op));
                        let entries = regions.filter_map(|&region| body.entry_of(region));
                        stack.extend(entries.map(|entry| Step::Enter(entry, number)));
                    }
                    let unseen =
                        body.successors(block).filter(|&next| walk.numbers[next].is_none());
                    stack.extend(unseen.map(|next| Step::Enter(next, number)));
                }
            }
        }
        walk
    }

    /// The number of each block's immediate dominator.
    fn immediate_dominators(&self, body: &Body) -> Vec<u32> {
        let count = self.blocks.len();
        let mut semi: Vec<u32> = (0..count as u32).collect();
        let mut least = semi.clone();
        let mut ancestors = self.parents.clone();
        let mut path = Vec::new();
        for number in (1..count).rev() {
            let mut best = self.parents[number];
            for pred in body.predecessors(self.blocks[number]).filter_map(|pred| self.numbers[pred])
            {
                let mut top = pred as usize;
                while top > number && ancestors[top] as usize > number {
                    path.push(top);
                    top = ancestors[top] as usize;
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                best = best.min(least[pred as usize]);
            }
            (semi[number], least[number]) = (best, best);
        }
        let mut dominators = self.parents.clone();
        for number in 1..count {
            while dominators[number] > semi[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }
}

impl DomTree {
    /// Computes the tree of a body.
    pub fn new(body: &Body) -> Self {
        let walk = Walk::new(body);
        let dominators = walk.immediate_dominators(body);
        let mut nodes: Table<Block, Node> = Table::with_len(body.block_capacity());
        for (number, &block) in walk.blocks.iter().enumerate().rev() {
            nodes[block].size += 1;
            if number > 0 {
                let parent = walk.blocks[dominators[number] as usize];
                nodes[block].parent = Some(parent);
                nodes[parent].size += nodes[block].size;
            }
        }
        let mut reverse_postorder = walk.postorder;
        reverse_postorder.reverse();
        let mut preorder = walk.blocks;
        let mut next_free: Table<Block, u32> = Table::with_len(body.block_capacity());
        for &block in &reverse_postorder {
            let Node { parent, size, .. } = nodes[block];
            let (first, depth) = parent.map_or((1, 0), |parent| {
                next_free[parent] += size;
                (next_free[parent] - size, nodes[parent].depth + 1)
            });
            let skip = parent.map(|parent| {
                let near = nodes[parent].skip.unwrap_or(parent);
                let far = nodes[near].skip.unwrap_or(near);
                let is_even = depth - 1 + nodes[far].depth == 2 * nodes[near].depth;
                if is_even { far } else { parent }
            });
            nodes[block] = Node { parent, first, size, depth, skip };
            next_free[block] = first + 1;
            preorder[first as usize - 1] = block;
        }
        Self { nodes, preorder, reverse_postorder }
    }

    /// The reachable blocks, each before those it dominates. Siblings are in reverse postorder.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The position of a reachable block in [`Self::preorder`].
    #[inline]
    #[doc(hidden)]
    pub fn preorder_index(&self, block: Block) -> Option<u32> {
        self.nodes[block].first.checked_sub(1)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// Whether a path from the entry reaches a block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].first != 0
    }

    /// The immediate dominator of a block.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// The distance of a block from the root.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// The blocks that `block` immediately dominates.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let at = move |index: u32| {
            self.preorder
                .get(index as usize)
                .copied()
                .filter(|&child| self.parent(child) == Some(block))
        };
        std::iter::successors(at(self.nodes[block].first), move |&child| {
            at(self.nodes[child].first - 1 + self.nodes[child].size)
        })
    }

    /// Whether both blocks are reachable and every path to `below` passes `above`, or they are one.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = self.nodes[above];
        self.nodes[below].first.wrapping_sub(above.first) < above.size
    }

    /// The highest ancestor of `block`, or else itself, that does not dominate `other`.
    #[doc(hidden)]
    pub fn highest_apart_from(&self, mut block: Block, other: Block) -> Block {
        let is_apart = |&above: &Block| !self.dominates(above, other);
        while let Some(above) =
            self.nodes[block].skip.filter(is_apart).or_else(|| self.parent(block).filter(is_apart))
        {
            block = above;
        }
        block
    }

    /// The lowest block that dominates two reachable ones.
    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        if self.dominates(first, second) {
            return first;
        }
        self.parent(self.highest_apart_from(first, second)).unwrap_or(first)
    }

    /// Whether every path to `block` takes `edge`.
    pub fn edge_dominates(&self, body: &Body, edge: Edge, block: Block) -> bool {
        let target = body.target(edge);
        let loops_back = |other: Edge| {
            let source = body.source(other);
            self.dominates(target, source) || !self.is_reachable(source)
        };
        self.dominates(target, block)
            && body.edges_in(target).iter().all(|&other| other == edge || loops_back(other))
    }

    /// Whether `value` can be an operand of `user`, which is reachable.
    pub fn is_available(&self, body: &Body, value: Value, user: Op) -> bool {
        let Some(home) = body.defining_block(value) else { return value.is_const() };
        let mut user = user;
        if body.has_nested_regions() {
            while body.region_of(body.block_of(user)) != body.region_of(home) {
                let Some(outer) = body.parent_op(user) else { return false };
                user = outer;
            }
        }
        let block = body.block_of(user);
        match body.def(value) {
            Def::Result(op, _) if body.opcode(op) == Opcode::INVOKE => body
                .edges(op)
                .first()
                .is_some_and(|&normal| self.edge_dominates(body, normal, block)),
            Def::Result(op, _) if block == home => body.precedes(op, user),
            _ => self.dominates(home, block),
        }
    }

    /// Whether `value` can be an argument on `edge`, which is reachable.
    pub fn is_available_on(&self, body: &Body, value: Value, edge: Edge) -> bool {
        let terminator = body.edge_op(edge);
        if body.defining_op(value) == Some(terminator) {
            return body.opcode(terminator) != Opcode::INVOKE || body.edges(terminator)[0] == edge;
        }
        self.is_available(body, value, terminator)
    }
}
