//! The loops among the blocks of each region, by Havlak's algorithm.
//!
//! Every cycle of reachable blocks lies in a loop, one with several entries too. An op that repeats
//! its regions is no loop here: ask [`Body::runs_at_most_once`].

use std::fmt::Write;

use lapidary_ir::{Block, Body, Table};
use lapidary_pass::{Analysis, AnalysisContext, Input, Printable, Same, block_label};

/// One loop of a [`Loops`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loop(u32);

#[derive(PartialEq)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    is_natural: bool,
    /// Where its blocks start in `Loops::blocks`, and how many they are.
    start: u32,
    len: u32,
}

/// The forest of loops.
#[derive(Default, PartialEq)]
pub struct Loops {
    /// Inner loops come before those around them.
    loops: Vec<LoopData>,
    innermost: Table<Block, Option<Loop>>,
    blocks: Vec<Block>,
}

/// The reachable blocks of all regions, depth first, and the stretch of each one's descendants.
fn search(body: &Body) -> (Vec<Block>, Table<Block, std::ops::Range<u32>>) {
    let mut order = Vec::new();
    let mut spans: Table<Block, std::ops::Range<u32>> = Table::with_len(body.block_capacity());
    let entries = body.all_blocks().into_iter().rev().filter(|&block| body.is_entry(block));
    let mut stack: Vec<(Block, bool)> = entries.map(|entry| (entry, false)).collect();
    while let Some((block, is_leaving)) = stack.pop() {
        let count = order.len() as u32;
        if is_leaving {
            spans[block].end = count;
        } else if spans[block].is_empty() {
            spans[block] = count..count + 1;
            order.push(block);
            stack.push((block, true));
            stack.extend(body.successors(block).rev().map(|next| (next, false)));
        }
    }
    (order, spans)
}

/// The header of the outermost loop found so far around a block, or else the block.
fn outermost(absorbed_by: &mut Table<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(above) = absorbed_by[block] {
        absorbed_by[block] = absorbed_by[above].or(Some(above));
        block = above;
    }
    block
}

impl Loops {
    /// Finds the loops of a body.
    pub fn new(body: &Body) -> Self {
        let (order, spans) = search(body);
        let mut found = Self::default();
        let mut absorbed_by = Table::default();
        let mut entered_from: Table<Block, Vec<Block>> = Table::default();
        for &header in order.iter().rev() {
            let is_below = |block: Block| spans[header].contains(&spans[block].start);
            let sources = |block| body.predecessors(block).filter(|&it| !spans[it].is_empty());
            let mut pending: Vec<Block> = sources(header).filter(|&it| is_below(it)).collect();
            if pending.is_empty() {
                continue;
            }
            let this = Loop(found.loops.len() as u32);
            let (mut side_entries, mut len) = (Vec::new(), 1);
            found.innermost[header] = Some(this);
            while let Some(block) = pending.pop() {
                if !is_below(block) {
                    side_entries.push(block);
                    continue;
                }
                let member = outermost(&mut absorbed_by, block);
                if member == header {
                    continue;
                }
                absorbed_by[member] = Some(header);
                pending.extend(sources(member));
                pending.append(&mut entered_from[member]);
                match *found.innermost[member].get_or_insert(this) {
                    Loop(inner) if inner != this.0 => {
                        found.loops[inner as usize].parent = Some(this);
                        len += found.loops[inner as usize].len;
                    }
                    _ => len += 1,
                }
            }
            let is_natural = side_entries.is_empty();
            entered_from[header] = side_entries;
            found.loops.push(LoopData {
                header,
                parent: None,
                depth: 1,
                is_natural,
                start: 0,
                len,
            });
        }
        found.lay_out(&order);
        found
    }

    /// Gives each loop a stretch of `blocks` that starts with its header and holds its inner loops.
    fn lay_out(&mut self, order: &[Block]) {
        let mut next_free = vec![0; self.loops.len()];
        for &block in order {
            let Some(Loop(index)) = self.innermost[block] else { continue };
            let index = index as usize;
            let LoopData { header, parent, len, .. } = self.loops[index];
            if header == block {
                let (start, depth) = match parent {
                    Some(parent) => {
                        next_free[parent.0 as usize] += len;
                        (next_free[parent.0 as usize] - len, self.depth(parent) + 1)
                    }
                    None => {
                        self.blocks.resize(self.blocks.len() + len as usize, block);
                        (self.blocks.len() as u32 - len, 1)
                    }
                };
                (self.loops[index].start, self.loops[index].depth) = (start, depth);
                next_free[index] = start;
            }
            self.blocks[next_free[index] as usize] = block;
            next_free[index] += 1;
        }
    }

    fn data(&self, of: Loop) -> &LoopData {
        &self.loops[of.0 as usize]
    }

    /// Every loop, inner ones before those around them.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The innermost loop that a block lies in.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The block through which a loop is entered; if there are several, one of them.
    pub fn header(&self, of: Loop) -> Block {
        self.data(of).header
    }

    /// Whether a loop is entered only through its header, which then dominates it.
    pub fn is_natural(&self, of: Loop) -> bool {
        self.data(of).is_natural
    }

    /// The loop directly around another.
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.data(of).parent
    }

    /// How many loops a loop lies in, itself included.
    pub fn depth(&self, of: Loop) -> u32 {
        self.data(of).depth
    }

    /// The blocks of a loop and of those inside it, header first.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[self.data(of).start as usize..][..self.data(of).len as usize]
    }

    /// Whether a block lies in a loop, or in one inside it.
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let LoopData { start, len, .. } = *self.data(outer);
        self.innermost(block).is_some_and(|inner| self.data(inner).start.wrapping_sub(start) < len)
    }

    /// The innermost loop around `block`, if `other` lies outside it. `block` may then run many
    /// times for one run of `other`.
    pub fn loop_apart_from(&self, block: Block, other: Block) -> Option<Loop> {
        self.innermost(block).filter(|&inner| !self.contains(inner, other))
    }
}

impl Analysis for Loops {
    const NAME: &'static str = "loops";
    const INPUT: Input = Input::ControlFlow;
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(body: &Body, _: &mut AnalysisContext<'_>) -> Self {
        Self::new(body)
    }
}

impl Printable for Loops {
    fn print(&self, body: &Body) -> String {
        let mut text = format!("{} found\n", self.loops.len());
        for each in self.all().rev() {
            let kind = if self.is_natural(each) { "loop" } else { "irreducible loop" };
            let blocks = self.blocks(each).iter().map(|&block| block_label(body, block));
            let blocks = blocks.collect::<Vec<_>>().join(", ");
            _ = writeln!(text, "  {kind} at depth {}: {blocks}", self.depth(each));
        }
        text
    }
}
