//! The loops among the blocks of each region, by Havlak's algorithm.
//!
//! Every cycle of reachable blocks lies in a loop, one with several entries too. An op that repeats
//! its regions is no loop here: ask [`Body::runs_at_most_once`].

mod dominators;
mod graph;
mod hints;

use std::fmt::Write;

use lapidary_ir::{Block, Body, Table};
use lapidary_pass::{Analysis, AnalysisContext, Input, Printable, Same, block_label};

pub use dominators::Dominators;
pub use graph::{LoopGraph, Refreshed};
pub use hints::LoopHints;

/// One loop of a [`Loops`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loop(u32);

#[derive(Clone, PartialEq)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    height: u32,
    is_natural: bool,
    is_reducible: bool,
    /// Whether its stretch of blocks is outdated by an edit inside it.
    is_stale: bool,
    /// Where its blocks start in `Loops::blocks`, and how many they are.
    start: u32,
    len: u32,
}

/// The forest of loops.
#[derive(Clone, Default, PartialEq)]
pub struct Loops {
    /// As first found, inner loops come before those around them.
    loops: Vec<LoopData>,
    innermost: Table<Block, Option<Loop>>,
    blocks: Vec<Block>,
}

/// A depth-first walk of some blocks, which it numbers in the order it finds them.
#[derive(Default)]
struct Search {
    order: Vec<Block>,
    numbers: Table<Block, Option<u32>>,
    /// For each number, the first after it that is not a descendant's.
    ends: Vec<u32>,
    postorder: Vec<u32>,
}

impl Search {
    /// Walks from `entries` through the blocks that `admits` accepts. The last walk is forgotten.
    fn walk(&mut self, body: &Body, entries: &[Block], mut admits: impl FnMut(Block) -> bool) {
        self.order.drain(..).for_each(|block| self.numbers[block] = None);
        self.ends.clear();
        self.postorder.clear();
        let mut stack: Vec<(Block, bool)> = entries.iter().map(|&entry| (entry, false)).collect();
        while let Some((block, is_leaving)) = stack.pop() {
            let count = self.order.len() as u32;
            match self.numbers[block] {
                Some(number) if is_leaving => {
                    self.ends[number as usize] = count;
                    self.postorder.push(number);
                }
                Some(_) => {}
                None => {
                    self.numbers[block] = Some(count);
                    self.order.push(block);
                    self.ends.push(count);
                    stack.push((block, true));
                    let admitted = body.successors(block).filter(|&next| admits(next));
                    stack.extend(admitted.map(|next| (next, false)));
                }
            }
        }
    }

    fn reverse_postorder(&self) -> impl Iterator<Item = Block> + '_ {
        self.postorder.iter().rev().map(|&number| self.order[number as usize])
    }

    /// The numbers of the walked blocks that lead to the one with this number.
    fn sources<'a>(&'a self, body: &'a Body, number: u32) -> impl Iterator<Item = u32> + 'a {
        body.predecessors(self.order[number as usize]).filter_map(|source| self.numbers[source])
    }
}

/// The header of the outermost loop found so far around a block, or else the block.
fn outermost(absorbed_by: &mut [Option<u32>], mut block: u32) -> u32 {
    while let Some(above) = absorbed_by[block as usize] {
        absorbed_by[block as usize] = absorbed_by[above as usize].or(Some(above));
        block = above;
    }
    block
}

impl Loops {
    /// Finds the loops of a body.
    pub fn new(body: &Body) -> Self {
        let mut entries = body.all_blocks();
        entries.retain(|&block| body.is_entry(block));
        let numbers = Table::with_len(body.block_capacity());
        let mut search = Search { numbers, ..Search::default() };
        search.walk(body, &entries, |_| true);
        let mut found = Self::default();
        found.find(body, &search, None, None);
        found
    }

    /// Finds the loops among the walked blocks, which all lie in `around`. A loop whose header was
    /// one before keeps its handle. Returns them, inner before outer and otherwise as they run.
    ///
    /// The edges that enter `top` are not looked at.
    fn find(
        &mut self,
        body: &Body,
        search: &Search,
        around: Option<Loop>,
        top: Option<Block>,
    ) -> Vec<Loop> {
        let count = search.order.len();
        let mut found = Vec::new();
        let mut innermost: Vec<Option<Loop>> = vec![None; count];
        let mut absorbed_by = vec![None; count];
        let mut entered_from: rustc_hash::FxHashMap<u32, Vec<u32>> = Default::default();
        let mut pending = Vec::new();
        for header in (u32::from(top.is_some())..count as u32).rev() {
            let below = header..search.ends[header as usize];
            pending.extend(search.sources(body, header).filter(|source| below.contains(source)));
            if pending.is_empty() {
                continue;
            }
            let this = self.start_loop(search.order[header as usize], around);
            let mut data = self.data(this).clone();
            let mut side_entries = Vec::new();
            innermost[header as usize] = Some(this);
            while let Some(block) = pending.pop() {
                if !below.contains(&block) {
                    side_entries.push(block);
                    continue;
                }
                let member = outermost(&mut absorbed_by, block);
                if member == header {
                    continue;
                }
                absorbed_by[member as usize] = Some(header);
                pending.extend(search.sources(body, member));
                match *innermost[member as usize].get_or_insert(this) {
                    inner if inner != this => {
                        pending.extend(entered_from.remove(&member).unwrap_or_default());
                        let inner = &mut self.loops[inner.0 as usize];
                        inner.parent = Some(this);
                        data.len += inner.len;
                        data.height = data.height.max(inner.height + 1);
                        data.is_reducible &= inner.is_reducible;
                    }
                    _ => data.len += 1,
                }
            }
            data.is_natural = side_entries.is_empty();
            data.is_reducible &= data.is_natural;
            entered_from.insert(header, side_entries);
            self.loops[this.0 as usize] = data;
            found.push(this);
        }
        if around.is_some() || !self.loops.is_empty() {
            for (&block, inner) in search.order.iter().zip(innermost) {
                self.innermost[block] = inner.or(around);
            }
            self.lay_out(search, around);
        }
        found.sort_by_key(|&each| {
            (self.data(each).start + self.data(each).len, std::cmp::Reverse(self.depth(each)))
        });
        found
    }

    fn start_loop(&mut self, header: Block, parent: Option<Loop>) -> Loop {
        let data = LoopData {
            header,
            parent,
            depth: 1,
            height: 1,
            is_natural: true,
            is_reducible: true,
            is_stale: false,
            start: 0,
            len: 1,
        };
        let this = self.headed_by(header).unwrap_or_else(|| {
            self.loops.push(data.clone());
            Loop(self.loops.len() as u32 - 1)
        });
        self.loops[this.0 as usize] = data;
        this
    }

    /// Gives each loop a stretch of `blocks` that starts with its header and holds its inner loops.
    ///
    /// While that goes on, `len` counts the blocks that are in place.
    fn lay_out(&mut self, search: &Search, around: Option<Loop>) {
        for block in search.reverse_postorder() {
            let Some(this) = self.innermost[block].filter(|&it| Some(it) != around) else {
                continue;
            };
            let LoopData { header, parent, len, .. } = *self.data(this);
            if header == block {
                let start = match parent.filter(|_| parent != around) {
                    Some(parent) => self.claim(parent, len),
                    None => {
                        self.blocks.resize(self.blocks.len() + len as usize, block);
                        self.blocks.len() as u32 - len
                    }
                };
                let depth = parent.map_or(0, |parent| self.depth(parent)) + 1;
                let data = &mut self.loops[this.0 as usize];
                (data.start, data.len, data.depth) = (start, 0, depth);
            }
            let place = self.claim(this, 1);
            self.blocks[place as usize] = block;
        }
    }

    fn claim(&mut self, of: Loop, count: u32) -> u32 {
        let data = &mut self.loops[of.0 as usize];
        data.len += count;
        data.start + data.len - count
    }

    fn data(&self, of: Loop) -> &LoopData {
        &self.loops[of.0 as usize]
    }

    /// Every loop, inner ones before those around them. Not for a forest that a loop pass has edited.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// Those loops, inner before outer and otherwise in the order in which they run.
    pub fn inner_first(&self) -> Vec<Loop> {
        let mut all: Vec<Loop> = self.all().collect();
        all.sort_by_key(|&each| self.data(each).start + self.data(each).len);
        all
    }

    /// The innermost loop that a block lies in.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loop that a block is the header of.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&inner| self.header(inner) == block)
    }

    /// The block through which a loop is entered; if there are several, one of them.
    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        self.data(of).header
    }

    /// Whether a loop is entered only through its header, which then dominates it.
    pub fn is_natural(&self, of: Loop) -> bool {
        self.data(of).is_natural
    }

    /// Whether a loop and all those inside it are natural.
    pub fn is_reducible(&self, of: Loop) -> bool {
        self.data(of).is_reducible
    }

    /// The loop directly around another.
    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.data(of).parent
    }

    /// How many loops a loop lies in, itself included.
    #[inline]
    pub fn depth(&self, of: Loop) -> u32 {
        self.data(of).depth
    }

    /// How deeply loops nest in a loop, itself included: 1 for one that holds no other.
    pub fn height(&self, of: Loop) -> u32 {
        self.data(of).height
    }

    /// Whether blocks have come or gone since those of a loop were listed.
    #[doc(hidden)]
    pub fn is_stale(&self, of: Loop) -> bool {
        self.data(of).is_stale
    }

    /// The blocks of a loop and of those inside it: the header first, and each before its successors
    /// except along back edges. After a loop pass has edited a loop, those around it list their
    /// former blocks until their own turn.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[self.data(of).start as usize..][..self.data(of).len as usize]
    }

    /// Whether a block lies in a loop, or in one inside it.
    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(outer, inner))
    }

    /// Whether `inner` is `outer`, or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, mut inner: Loop) -> bool {
        let LoopData { start, len, depth, is_stale, .. } = *self.data(outer);
        if !is_stale {
            return self.data(inner).start.wrapping_sub(start) < len;
        }
        while let Some(parent) = self.parent(inner).filter(|_| self.depth(inner) > depth) {
            inner = parent;
        }
        inner == outer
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
