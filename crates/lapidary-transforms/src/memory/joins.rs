//! Which blocks need an argument for a variable that is being promoted.
//!
//! The candidates are the iterated dominance frontier of its writes, and those stay whose value a
//! read can see. The search goes from one candidate to the next by dominance, so the blocks that lie
//! between cost nothing, however many variables are live across them.

use lapidary_analysis::Frontiers;
use lapidary_ir::{Block, Body, DomTree, Table};
use lapidary_pass::PassContext;
use smallvec::SmallVec;

use super::promote::{Touch, Variable};

/// Marks on blocks for one variable at a time. Each holds the number of the last to set it.
#[derive(Clone, Copy, Default)]
struct Marks {
    touched: u32,
    /// The block's first touch of that variable.
    first: Option<(u32, Touch)>,
    writes: u32,
    meets: u32,
    joined: u32,
}

struct Placer<'a> {
    body: &'a Body,
    dominators: &'a DomTree,
    marks: Table<Block, Marks>,
    /// For each entry of the frontiers, the number of the last variable to have passed it.
    walked: Vec<u32>,
    writing: Vec<Block>,
    reading: Vec<Block>,
    nearest: Nearest,
}

impl Placer<'_> {
    /// Sorts the blocks that touch a variable. Returns whether its value may differ by path.
    fn survey(&mut self, variable: &Variable, number: u32) -> bool {
        let body = self.body;
        self.writing.clear();
        self.reading.clear();
        for &(op, touch) in &variable.touches {
            let (block, order) = (body.block_of(op), body.order(op));
            if !self.dominators.is_reachable(block) {
                continue;
            }
            let marks = &mut self.marks[block];
            if std::mem::replace(&mut marks.touched, number) != number {
                marks.first = None;
                self.reading.push(block);
            }
            if marks.first.is_none_or(|(earliest, _)| order < earliest) {
                marks.first = Some((order, touch));
            }
            if touch != Touch::Read && std::mem::replace(&mut marks.writes, number) != number {
                self.writing.push(block);
            }
        }
        self.reading.retain(|&block| matches!(self.marks[block].first, Some((_, Touch::Read))));
        match self.writing[..] {
            [] => false,
            [only] => !self
                .reading
                .iter()
                .all(|&block| block != only && self.dominators.dominates(only, block)),
            _ => !self.reading.is_empty(),
        }
    }

    /// A block that writes the variable before any read, and dominates all that touch it.
    fn scope(&self, number: u32) -> Option<Block> {
        let touching = self.writing.iter().chain(&self.reading).copied();
        let top = touching.reduce(|top, block| self.dominators.common_dominator(top, block))?;
        let marks = self.marks[top];
        (marks.writes == number && !matches!(marks.first, Some((_, Touch::Read)))).then_some(top)
    }

    /// Adds to the writing blocks those in which two of the variable's values may meet.
    fn add_meetings(&mut self, frontiers: &Frontiers, number: u32) {
        let (dominators, scope) = (self.dominators, self.scope(number));
        // The scope's own block dominates the joins below its depth, which come first in a frontier.
        let is_in_scope =
            |join| scope.is_none_or(|top| dominators.depth(join) > dominators.depth(top));
        self.walked.resize(frontiers.entry_count(), 0);
        let mut next = 0;
        while let Some(&block) = self.writing.get(next) {
            for (entry, join) in frontiers.numbered(block).take_while(|it| is_in_scope(it.1)) {
                if std::mem::replace(&mut self.walked[entry as usize], number) == number {
                    break;
                }
                let marks = &mut self.marks[join];
                if std::mem::replace(&mut marks.meets, number) != number && marks.writes != number {
                    self.writing.push(join);
                }
            }
            next += 1;
        }
    }

    /// The blocks that need an argument for the variable just surveyed.
    fn joins(&mut self, frontiers: &Frontiers, number: u32, mut found: impl FnMut(Block)) {
        self.add_meetings(frontiers, number);
        self.nearest.reset(self.dominators, &mut self.writing);
        // The meeting whose value a block ends with, unless a write comes after it.
        let at_end = |marks: &Table<Block, Marks>, block| {
            self.nearest
                .above(self.dominators, block)
                .filter(|&source| marks[source].writes != number)
        };
        while let Some(block) = self.reading.pop() {
            let marks = &mut self.marks[block];
            if marks.meets != number {
                self.reading.extend(
                    self.dominators.parent(block).and_then(|parent| at_end(&self.marks, parent)),
                );
            } else if std::mem::replace(&mut marks.joined, number) != number {
                found(block);
                self.reading.extend(
                    self.body.predecessors(block).filter_map(|pred| at_end(&self.marks, pred)),
                );
            }
        }
    }
}

/// Finds the lowest of a few chosen blocks that dominates any other.
#[derive(Default)]
struct Nearest {
    /// The answer, from each of these positions in the tree's preorder up to the next.
    stretches: Vec<(u32, Option<Block>)>,
    /// The chosen blocks whose subtrees have not ended, with where each does.
    open: Vec<(u32, Block)>,
}

impl Nearest {
    fn reset(&mut self, dominators: &DomTree, chosen: &mut [Block]) {
        self.stretches.clear();
        chosen.sort_unstable_by_key(|&block| dominators.preorder_index(block));
        for &block in &*chosen {
            let Some(start) = dominators.preorder_index(block) else { continue };
            self.close_up_to(start);
            let rest = &dominators.preorder()[start as usize..];
            let size = rest.partition_point(|&below| dominators.dominates(block, below));
            self.open.push((start + size as u32, block));
            self.stretches.push((start, Some(block)));
        }
        self.close_up_to(u32::MAX);
    }

    fn close_up_to(&mut self, position: u32) {
        while let Some((end, _)) = self.open.pop_if(|(end, _)| *end <= position) {
            self.stretches.push((end, self.open.last().map(|&(_, outer)| outer)));
        }
    }

    fn above(&self, dominators: &DomTree, block: Block) -> Option<Block> {
        let position = dominators.preorder_index(block)?;
        self.stretches[..self.stretches.partition_point(|&(start, _)| start <= position)].last()?.1
    }
}

/// For each block, the variables that its new arguments stand for.
pub(super) type Joins = Table<Block, SmallVec<[u32; 4]>>;

pub(super) fn place_joins(
    body: &Body,
    cx: &mut PassContext,
    dominators: &DomTree,
    variables: &[Variable],
) -> Joins {
    let marks = Table::with_len(body.block_capacity());
    let (walked, writing, reading, nearest) = Default::default();
    let mut placer = Placer { body, dominators, marks, walked, writing, reading, nearest };
    let (mut joins, mut frontiers) = (Joins::default(), None);
    for (index, variable) in (0..).zip(variables) {
        if placer.survey(variable, index + 1) {
            let frontiers = frontiers.get_or_insert_with(|| cx.analysis::<Frontiers>(body));
            placer.joins(frontiers, index + 1, |join| joins[join].push(index));
        }
    }
    joins
}
