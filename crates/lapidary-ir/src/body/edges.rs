//! The edges of the control-flow graph.

use smallvec::SmallVec;

use super::uses::Owner;
use super::{Block, Body, Edge, EdgeData, Op, Span, Use};
use crate::{Handle, Value};

impl Body {
    /// The edges that leave a terminator.
    #[inline]
    pub fn edges(&self, op: Op) -> &[Edge] {
        self.extra(op).map_or(&[], |extra| &extra.edges)
    }

    /// The edges that leave a block.
    #[inline]
    pub fn edges_out(&self, block: Block) -> &[Edge] {
        self.last_op(block).map_or(&[], |last| self.edges(last))
    }

    /// The edges that enter a block. Their order reflects the history of edits.
    #[inline]
    pub fn edges_in(&self, block: Block) -> &[Edge] {
        &self.blocks[block].preds
    }

    /// The target of each edge that leaves a block.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.edges_out(block).iter().map(|&edge| self.target(edge))
    }

    /// The source of each edge that enters a block.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.edges_in(block).iter().map(|&edge| self.source(edge))
    }

    /// The terminator that an edge leaves.
    #[inline]
    pub fn edge_op(&self, edge: Edge) -> Op {
        self.edges[edge].from
    }

    /// The block that an edge leaves.
    #[inline]
    pub fn source(&self, edge: Edge) -> Block {
        self.block_of(self.edge_op(edge))
    }

    /// The block that an edge enters.
    #[inline]
    pub fn target(&self, edge: Edge) -> Block {
        self.edges[edge].to
    }

    /// What an edge passes for its target's arguments.
    #[inline]
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        &self.slots.values[self.edges[edge].args.range()]
    }

    /// Appends an edge to a terminator.
    pub fn add_edge(&mut self, from: Op, to: Block, args: &[Value]) -> Edge {
        let edge =
            self.edges.push(EdgeData { from, to, args: Span::default(), capacity: 0, slot: 0 });
        self.extra_mut(from).edges.push(edge);
        self.connect(edge, to, args);
        edge
    }

    fn connect(&mut self, edge: Edge, to: Block, args: &[Value]) {
        let slot = self.blocks[to].preds.len() as u32;
        self.blocks[to].preds.push(edge);
        (self.edges[edge].to, self.edges[edge].slot) = (to, slot);
        args.iter().for_each(|&arg| self.push_edge_arg(edge, arg));
        self.record.edited_cfg();
    }

    fn disconnect(&mut self, edge: Edge) {
        let EdgeData { to, args, slot, .. } = self.edges[edge];
        self.release_slots(args);
        self.edges[edge].args.len = 0;
        let preds = &mut self.blocks[to].preds;
        preds.swap_remove(slot as usize);
        if let Some(&moved) = preds.get(slot as usize) {
            self.edges[moved].slot = slot;
        }
        self.record.edited_cfg();
    }

    /// Removes the edge at `index` of a terminator. Later edges move down.
    pub fn remove_edge(&mut self, op: Op, index: usize) {
        let edge = self.extra_mut(op).edges.remove(index);
        self.disconnect(edge);
    }

    /// Removes the edges of a terminator at the positions where `keep` is false.
    pub fn retain_edges(&mut self, op: Op, keep: &[bool]) {
        for (edge, &keep) in std::mem::take(&mut self.extra_mut(op).edges).into_iter().zip(keep) {
            if keep {
                self.extra_mut(op).edges.push(edge);
            } else {
                self.disconnect(edge);
            }
        }
    }

    /// Exchanges two edges of a terminator.
    pub fn swap_edges(&mut self, op: Op, first: usize, second: usize) {
        self.extra_mut(op).edges.swap(first, second);
        self.record.edited_cfg();
    }

    /// Makes an edge enter another block, with other arguments.
    pub fn redirect_edge(&mut self, edge: Edge, to: Block, args: &[Value]) {
        if self.target(edge) != to || self.edge_args(edge) != args {
            self.disconnect(edge);
            self.connect(edge, to, args);
        }
    }

    /// Appends an argument to an edge.
    pub fn push_edge_arg(&mut self, edge: Edge, value: Value) {
        let EdgeData { from, to, args, capacity, .. } = self.edges[edge];
        if args.len == capacity {
            let held: SmallVec<[Value; 8]> = self.edge_args(edge).into();
            let capacity = (2 * held.len()).max(self.blocks[to].args.len()).max(1);
            self.release_slots(args);
            self.edges[edge].args = self.allocate_slots(Owner::edge(edge), &held, capacity);
            self.edges[edge].capacity = capacity as u32;
        }
        let slot = self.edges[edge].args.range().end;
        self.edges[edge].args.len += 1;
        self.fill(slot, value);
        self.record.touched(from);
    }

    /// Changes one argument of an edge.
    pub fn set_edge_arg(&mut self, edge: Edge, index: usize, value: Value) {
        let span = self.edges[edge].args;
        assert!(index < span.len as usize, "the edge has no argument {index}");
        self.set_use(Use::from_index(span.start as usize + index), value);
    }

    pub(super) fn retain_edge_args(&mut self, edge: Edge, keep: &[bool]) {
        let span = self.edges[edge].args;
        let mut end = span.start as usize;
        for (slot, &keep) in span.range().zip(keep) {
            if slot != end || !keep {
                let value = self.vacate(slot);
                if keep {
                    self.fill(end, value);
                }
            }
            end += usize::from(keep);
        }
        self.edges[edge].args.len = end as u32 - span.start;
    }
}
