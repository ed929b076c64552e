//! Program order: ops within blocks, and blocks within regions.
//!
//! The ops of a block carry ascending order numbers with gaps, so that which of two comes first is
//! one comparison.

use std::iter::successors;

use super::{Block, BlockData, Body, Def, Op, Position, Region};
use crate::Name;

/// A place between ops.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    /// Just before an op, after the debug records that precede it.
    Before(Op),
    /// Just after an op.
    After(Op),
    /// At the start of a block.
    Start(Block),
    /// At the end of a block.
    End(Block),
}

const ORDER_GAP: u32 = 32;

impl Body {
    /// The block that a live op stands in.
    #[inline]
    pub fn block_of(&self, op: Op) -> Block {
        self.positions[op].block.expect("the op is not erased")
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.positions[op].next
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.positions[op].prev
    }

    /// The first op of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first
    }

    /// The last op of a block, which in a complete one is its terminator.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last
    }

    /// The ops of a block, in order, without those in their regions.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// A number that rises along the ops of a block. Inserting an op may change it.
    #[inline]
    #[doc(hidden)]
    pub fn order(&self, op: Op) -> u32 {
        self.positions[op].order
    }

    /// Whether `first` comes before `second` in the block that holds both.
    #[inline]
    pub fn precedes(&self, first: Op, second: Op) -> bool {
        self.order(first) < self.order(second)
    }

    /// The block through which a region is entered.
    #[inline]
    pub fn entry_of(&self, region: Region) -> Option<Block> {
        self.regions[region].first
    }

    /// Whether a block is the first of its region.
    #[inline]
    pub fn is_entry(&self, block: Block) -> bool {
        self.is_block_live(block) && self.blocks[block].prev.is_none()
    }

    /// The block after this one in its region.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next
    }

    /// The blocks of a region, in order.
    #[inline]
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + '_ {
        successors(self.entry_of(region), |&block| self.next_block(block))
    }

    /// Whether any op has, or had, a region.
    #[inline]
    #[doc(hidden)]
    pub fn has_nested_regions(&self) -> bool {
        self.regions.len() > 1
    }

    /// The blocks of a region, followed by those nested in it at any depth, outer before inner.
    pub fn blocks_within(&self, region: Region) -> Vec<Block> {
        let mut found: Vec<Block> = self.blocks(region).collect();
        let mut searched = if self.has_nested_regions() { 0 } else { found.len() };
        while let Some(&block) = found.get(searched) {
            let nested = self.ops(block).flat_map(|op| self.regions(op));
            found.extend(nested.flat_map(|&region| self.blocks(region)));
            searched += 1;
        }
        found
    }

    /// Every block, outer before inner.
    pub fn all_blocks(&self) -> Vec<Block> {
        if self.has_nested_regions() {
            return self.blocks_within(Self::ROOT);
        }
        let mut found = Vec::with_capacity(self.block_capacity());
        self.blocks(Self::ROOT).for_each(|block| found.push(block));
        found
    }

    /// Every op, block by block.
    pub fn all_ops(&self) -> impl Iterator<Item = Op> + '_ {
        self.all_blocks().into_iter().flat_map(|block| self.ops(block))
    }

    /// The region that a live block lies in.
    #[inline]
    pub fn region_of(&self, block: Block) -> Region {
        self.blocks[block].region.expect("the block is placed")
    }

    /// The op that a region belongs to; none for the root.
    #[inline]
    pub fn region_parent(&self, region: Region) -> Option<Op> {
        self.regions[region].parent
    }

    /// The op in one of whose regions `op` directly stands.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_parent(self.region_of(self.block_of(op)))
    }

    /// Whether a block lies in a region.
    #[inline]
    pub fn is_block_live(&self, block: Block) -> bool {
        self.blocks[block].region.is_some()
    }

    /// The name that a block had in the input. Names need not be unique.
    #[inline]
    pub fn block_name(&self, block: Block) -> Option<Name> {
        self.blocks[block].name
    }

    /// Names a block.
    pub fn set_block_name(&mut self, block: Block, name: Option<Name>) {
        self.record.assign(&mut self.blocks[block].name, name);
    }

    /// The label by which constants take a block's address. Such a block is never erased.
    #[inline]
    #[doc(hidden)]
    pub fn label(&self, block: Block) -> Option<Name> {
        self.blocks[block].label
    }

    /// Gives a block a label that is unique in its body.
    #[doc(hidden)]
    pub fn set_label(&mut self, block: Block, label: Name) {
        self.record.assign(&mut self.blocks[block].label, Some(label));
    }

    /// Makes a block that lies in no region until it is [placed](Self::place_block).
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Puts or moves a block into `region`, before the block `before` or else at the end.
    pub fn place_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.unplace_block(block);
        let prev = before.map_or(self.regions[region].last, |next| self.blocks[next].prev);
        let data = &mut self.blocks[block];
        (data.region, data.prev, data.next) = (Some(region), prev, before);
        self.chain_blocks(region, prev, Some(block));
        self.chain_blocks(region, Some(block), before);
    }

    fn chain_blocks(&mut self, region: Region, first: Option<Block>, second: Option<Block>) {
        *first.map_or(&mut self.regions[region].first, |block| &mut self.blocks[block].next) =
            second;
        *second.map_or(&mut self.regions[region].last, |block| &mut self.blocks[block].prev) =
            first;
        self.record.edited_cfg();
    }

    fn unplace_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        if let (Some(region), prev, next) = (data.region.take(), data.prev.take(), data.next.take())
        {
            self.chain_blocks(region, prev, next);
        }
    }

    /// Makes a block at the end of a region.
    pub fn append_block(&mut self, region: Region) -> Block {
        let block = self.new_block();
        self.place_block(block, region, None);
        block
    }

    /// Makes a block just after another.
    pub fn insert_block_after(&mut self, prev: Block) -> Block {
        let block = self.new_block();
        self.place_block(block, self.region_of(prev), self.next_block(prev));
        block
    }

    /// Erases the ops of a block, and its debug records.
    pub fn clear_block(&mut self, block: Block) {
        while let Some(last) = self.last_op(block) {
            self.erase(last);
        }
        let records = self.blocks[block].trailing_records.take();
        self.discard_records(records);
    }

    /// Erases a block with its ops. Edges that enter it are the caller's to remove.
    pub fn erase_block(&mut self, block: Block) {
        self.clear_block(block);
        for arg in self.blocks[block].args.clone() {
            self.abandon(arg);
            self.set_def(arg, Def::Missing);
        }
        self.unplace_block(block);
    }

    /// Moves an op. The debug records before it stay where they are.
    pub fn move_op(&mut self, op: Op, to: Point) {
        let stays = match to {
            Point::Before(next) => next == op || self.next_op(op) == Some(next),
            Point::After(prev) => prev == op || self.prev_op(op) == Some(prev),
            Point::Start(block) => self.first_op(block) == Some(op),
            Point::End(block) => self.last_op(block) == Some(op),
        };
        if !stays {
            self.unplace(op);
            self.place(op, to);
        }
    }

    /// Moves `first` and all that follows it in its block, debug records too, to the end of `to`.
    pub fn move_tail(&mut self, first: Op, to: Block) {
        let mut next = Some(first);
        while let Some(op) = next {
            next = self.next_op(op);
            let records = self.sources[op].records.take();
            self.unplace(op);
            self.place(op, Point::End(to));
            self.sources[op].records = self.join_records(self.sources[op].records, records);
        }
    }

    #[inline]
    fn chain_ops(&mut self, block: Block, first: Option<Op>, second: Option<Op>) {
        *first.map_or(&mut self.blocks[block].first, |op| &mut self.positions[op].next) = second;
        *second.map_or(&mut self.blocks[block].last, |op| &mut self.positions[op].prev) = first;
    }

    #[inline]
    pub(super) fn place(&mut self, op: Op, at: Point) {
        let (block, prev, next) = match at {
            Point::Before(next) => (self.block_of(next), self.prev_op(next), Some(next)),
            Point::After(prev) => (self.block_of(prev), Some(prev), self.next_op(prev)),
            Point::Start(block) => (block, None, self.first_op(block)),
            Point::End(block) => (block, self.last_op(block), None),
        };
        if self.has_debug_records() {
            self.sources[op].records = match at {
                Point::Before(next) => self.sources[next].records.take(),
                Point::End(block) => self.blocks[block].trailing_records.take(),
                Point::After(_) | Point::Start(_) => None,
            };
        }
        self.positions[op] = Position { block: Some(block), prev, next, order: 0 };
        self.chain_ops(block, prev, Some(op));
        self.chain_ops(block, Some(op), next);
        let floor = prev.map_or(0, |prev| self.order(prev));
        match floor.checked_add(ORDER_GAP) {
            Some(order) if next.is_none() => self.positions[op].order = order,
            _ => self.make_order_gap(op, floor),
        }
        self.record.touched(op);
        if self.ops[op].extra.is_some() {
            self.record.edited_cfg();
        }
    }

    /// Numbers `op` above `floor` by spreading it and its followers over the first stretch that is
    /// sparse enough, which keeps repeated insertion at one point near logarithmic (Dietz, Sleator).
    fn make_order_gap(&mut self, op: Op, floor: u32) {
        let (mut count, mut end) = (1u64, self.next_op(op));
        while let Some(next) =
            end.filter(|&next| u64::from(self.order(next) - floor) <= count * count)
        {
            (count, end) = (count + 1, self.next_op(next));
        }
        let room = u64::from(end.map_or(u32::MAX, |end| self.order(end)) - floor) / (count + 1);
        let step = if end.is_some() { room } else { room.min(count.max(ORDER_GAP.into())) };
        let (first, mut order, step, end) = match step {
            0 => (self.first_op(self.block_of(op)), 0, 2, None),
            _ => (Some(op), floor, step as u32, end),
        };
        let mut current = first;
        while let Some(op) = current.filter(|_| current != end) {
            order += step;
            self.positions[op].order = order;
            current = self.next_op(op);
        }
    }

    #[inline]
    pub(super) fn unplace(&mut self, op: Op) {
        let block = self.block_of(op);
        let Position { prev, next, .. } = std::mem::take(&mut self.positions[op]);
        self.chain_ops(block, prev, next);
        if self.has_debug_records()
            && let Some(records) = self.sources[op].records.take()
        {
            self.prepend_records(records, next.map_or(Point::End(block), Point::Before));
        }
        self.record.edited();
        if self.ops[op].extra.is_some() {
            self.record.edited_cfg();
        }
    }
}
