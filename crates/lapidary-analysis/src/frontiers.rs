//! Dominance frontiers: where the paths that a block dominates meet others.
//!
//! In a nest of loops that test at the bottom, each frontier holds the headers of all the loops
//! around it. So that this takes no quadratic space, a frontier is a linked list, deepest join
//! first, that shares its tail with the frontier of a block below.

use std::cmp::Reverse;

use lapidary_ir::{Block, Body, DomTree, Table};
use lapidary_pass::{Analysis, AnalysisContext, Input, Same};

/// The position of a list's first link.
type List = Option<u32>;

#[derive(Clone, Copy, PartialEq)]
struct Link {
    join: Block,
    rest: List,
    /// How many joins the list has from here on.
    len: u32,
}

/// For each block, the joins that it does not strictly dominate although it dominates an edge to them.
#[derive(PartialEq)]
pub struct Frontiers {
    lists: Table<Block, List>,
    links: Vec<Link>,
}

impl Frontiers {
    /// The frontier of one block, from the deepest join in the dominator tree to the highest.
    pub fn of(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.numbered(block).map(|(_, join)| join)
    }

    /// The same with a number for each entry. Frontiers that share a number agree from there on.
    #[doc(hidden)]
    pub fn numbered(&self, block: Block) -> impl Iterator<Item = (u32, Block)> + '_ {
        self.walk(self.lists[block])
    }

    /// One more than the highest of those numbers.
    #[doc(hidden)]
    pub fn entry_count(&self) -> usize {
        self.links.len()
    }

    fn link(&self, list: List) -> Option<Link> {
        list.map(|at| self.links[at as usize])
    }

    fn len(&self, list: List) -> u32 {
        self.link(list).map_or(0, |link| link.len)
    }

    fn walk(&self, list: List) -> impl Iterator<Item = (u32, Block)> + '_ {
        std::iter::successors(list, |&at| self.links[at as usize].rest)
            .map(|at| (at, self.links[at as usize].join))
    }

    /// A list with `joins` added. What follows the last new one is shared. `front` is scratch space.
    fn union(
        &mut self,
        dominators: &DomTree,
        list: List,
        joins: &mut Vec<Block>,
        front: &mut Vec<Block>,
    ) -> List {
        let rank = |join| (Reverse(dominators.depth(join)), dominators.preorder_index(join));
        joins.sort_unstable_by_key(|&join| rank(join));
        joins.dedup();
        front.clear();
        let (mut rest, mut shared, mut copied) = (list, list, 0);
        for join in joins.drain(..) {
            while let Some(link) = self.link(rest).filter(|link| rank(link.join) < rank(join)) {
                front.push(link.join);
                rest = link.rest;
            }
            if self.link(rest).is_none_or(|link| link.join != join) {
                front.push(join);
                (shared, copied) = (rest, front.len());
            }
        }
        front[..copied].iter().rev().fold(shared, |rest, &join| {
            self.links.push(Link { join, rest, len: self.len(rest) + 1 });
            Some(self.links.len() as u32 - 1)
        })
    }
}

impl Analysis for Frontiers {
    const NAME: &'static str = "domfrontier";
    const INPUT: Input = Input::ControlFlow;
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        let mut found = Self { lists: Table::with_len(body.block_capacity()), links: Vec::new() };
        let (mut joins, mut front) = (Vec::new(), Vec::new());
        for &block in dominators.preorder().iter().rev() {
            let is_beyond = |join| dominators.depth(join) <= dominators.depth(block);
            let mut longest = None;
            for child in dominators.children(block) {
                let mut list = found.numbered(child).find(|it| is_beyond(it.1)).map(|it| it.0);
                if found.len(list) > found.len(longest) {
                    std::mem::swap(&mut list, &mut longest);
                }
                joins.extend(found.walk(list).map(|(_, join)| join));
            }
            joins.extend(body.successors(block).filter(|&next| is_beyond(next)));
            found.lists[block] = found.union(&dominators, longest, &mut joins, &mut front);
        }
        found
    }
}
