//! The canonical form of a loop.
//!
//! - One edge enters it, from a *preheader* that ends in a jump.
//! - One edge goes back to its header, from the *latch*.
//! - Only the loop leads to its exit blocks, except where an edge cannot be split: a landing pad, or
//!   the target of an `indirectbr`, may be shared.
//! - Its values are used outside it only as arguments on the edges that leave it.
//!
//! A loop cannot have this form if it holds an irreducible cycle or an op with regions, if a token or
//! an `alloca` leaves it, or if the edges to its header cannot be split.

use lapidary_analysis::{Loop, LoopHints};
use lapidary_ir::{Block, Body, Edge, Op, Opcode, Traits, Value};
use smallvec::SmallVec;

use super::LoopUnit;
use crate::edit::cfg::{Args, append_jump};

/// A loop with more levels than this inside it is left alone, since each level visits them all.
const MAX_HEIGHT: u32 = 16;

/// The parts of a loop in canonical form.
///
/// One edge enters it, from a preheader that ends in a jump, and one goes back to its header. Its
/// values are used outside it only as arguments on the edges that leave it.
#[derive(Clone, Debug)]
pub struct LoopShape {
    /// The loop.
    pub id: Loop,
    /// The block before it.
    pub preheader: Block,
    /// Its first block.
    pub header: Block,
    /// The block that goes back to the header.
    pub latch: Block,
    /// The edge from the preheader.
    pub entry: Edge,
    /// The edge from the latch to the header.
    pub back: Edge,
    pub(crate) exit_edges: SmallVec<[Edge; 4]>,
    pub(crate) exits: SmallVec<[Block; 4]>,
    /// Whether only the loop leads to its [exit blocks](Self::exits).
    pub has_dedicated_exits: bool,
}

impl LoopShape {
    /// The edges that leave the loop, in the order of its blocks.
    pub fn exit_edges(&self) -> &[Edge] {
        &self.exit_edges
    }

    /// The blocks that those edges lead to.
    pub fn exits(&self) -> &[Block] {
        &self.exits
    }

    /// The jump that enters the loop. What is computed once for the loop goes before it.
    pub fn entry_jump(&self, body: &Body) -> Op {
        body.edge_op(self.entry)
    }

    /// The edge on which the latch leaves the loop, if it ends in a two-way branch that does.
    pub fn latch_exit(&self, body: &Body) -> Option<Edge> {
        let branch = body.edge_op(self.back);
        let other = body.edges(branch).iter().find(|&&edge| edge != self.back).copied();
        other.filter(|edge| body.opcode(branch) == Opcode::BR && self.exit_edges.contains(edge))
    }

    /// Each argument of the header, with its first value and its next.
    pub fn carried(&self, body: &Body) -> Vec<[Value; 3]> {
        let passed = std::iter::zip(body.edge_args(self.entry), body.edge_args(self.back));
        let args = body.block_args(self.header).iter().zip(passed);
        args.map(|(&arg, (&first, &next))| [arg, first, next]).collect()
    }
}

pub(super) fn can_split(body: &Body, edge: Edge) -> bool {
    let op = body.edge_op(edge);
    body.has_traits(op, Traits::BRANCH)
        || body.opcode(op) == Opcode::INVOKE && body.edges(op)[0] == edge
}

/// Leads edges that have one target through a new block, which it puts after `after`.
pub(super) fn join_edges(body: &mut Body, edges: &[Edge], after: Block) -> Block {
    let (target, like) = (body.target(edges[0]), body.edge_op(edges[0]));
    let block = body.insert_block_after(after);
    let mut onward = Args::from(body.edge_args(edges[0]));
    let mut kept = SmallVec::<[usize; 8]>::new();
    for (index, value) in onward.iter_mut().enumerate() {
        // What an edge leaves with stays on it, for it may be leaving a loop.
        let is_common =
            value.is_const() && edges.iter().all(|&it| body.edge_args(it)[index] == *value);
        if !is_common {
            let old = body.block_args(target)[index];
            *value = body.add_block_arg(block, body.ty(old));
            body.set_value_name(*value, body.value_name(old));
            kept.push(index);
        }
    }
    for &edge in edges {
        let args: Args = kept.iter().map(|&index| body.edge_args(edge)[index]).collect();
        body.redirect_edge(edge, block, &args);
    }
    append_jump(body, block, like, target, &onward);
    block
}

/// Replaces each argument of a block that gets one value on all edges, if `may_stand` accepts it.
pub(super) fn remove_plain_args(
    body: &mut Body,
    block: Block,
    may_stand: impl Fn(&Body, Value) -> bool,
) {
    let mut doomed = Args::new();
    for index in 0..body.block_args(block).len() {
        let arg = body.block_args(block)[index];
        let passed = body.edges_in(block).iter().map(|&edge| body.edge_args(edge)[index]);
        let mut others = passed.filter(|&value| value != arg);
        let only = others.next().filter(|&first| others.all(|other| other == first));
        drop(others);
        if let Some(only) = only.filter(|&only| may_stand(body, only)) {
            body.replace_all_uses(arg, only);
            doomed.push(arg);
        }
    }
    let mut doomed = doomed.into_iter().peekable();
    body.remove_block_args(block, |arg| doomed.next_if_eq(&arg).is_some());
}

impl LoopUnit {
    pub(super) fn canonicalize(&mut self, id: Loop) -> Option<LoopShape> {
        let loops = &self.graph.loops;
        let header = loops.header(id);
        (loops.headed_by(header) == Some(id) && loops.is_reducible(id)).then_some(())?;
        (loops.height(id) <= MAX_HEIGHT).then_some(())?;
        let entry = self.make_preheader(id)?;
        let preheader = self.body.source(entry);
        let relist = |this: &mut Self| {
            if this.graph.loops.is_stale(id) {
                this.refresh(id, preheader);
            }
            (this.graph.loops.headed_by(header) == Some(id)).then_some(())
        };
        relist(self)?;
        let (body, loops) = (&self.body, &self.graph.loops);
        let mut ops = loops.blocks(id).iter().flat_map(|&block| body.ops(block));
        (!body.has_nested_regions() || ops.all(|op| body.regions(op).is_empty())).then_some(())?;
        drop(ops);
        let back = self.make_latch(id, entry)?;
        relist(self)?;
        remove_plain_args(&mut self.body, header, |_, _| true);

        let (body, loops) = (&self.body, &self.graph.loops);
        let edges = loops.blocks(id).iter().flat_map(|&block| body.edges_out(block)).copied();
        let mut shape = LoopShape {
            id,
            preheader,
            header,
            latch: body.source(back),
            entry,
            back,
            exit_edges: edges.filter(|&edge| !loops.contains(id, body.target(edge))).collect(),
            exits: SmallVec::new(),
            has_dedicated_exits: true,
        };
        self.dedicate_exits(&mut shape);
        self.close(&shape).then_some(shape)
    }

    fn add_landing(&mut self, edges: &[Edge], after: Block, around: Option<Loop>) -> Option<Block> {
        edges.iter().all(|&edge| can_split(&self.body, edge)).then_some(())?;
        let block = join_edges(&mut self.body, edges, after);
        self.graph.add_landing(&self.body, block, around);
        Some(block)
    }

    /// The edges that enter a loop's header from inside it, or those from outside.
    fn header_edges(&self, id: Loop, inside: bool) -> SmallVec<[Edge; 4]> {
        let (body, loops) = (&self.body, &self.graph.loops);
        let edges = body.edges_in(loops.header(id)).iter().copied();
        edges.filter(|&edge| loops.contains(id, body.source(edge)) == inside).collect()
    }

    /// Returns the edge that enters the loop.
    fn make_preheader(&mut self, id: Loop) -> Option<Edge> {
        let (edges, around) = (self.header_edges(id, false), self.graph.loops.parent(id));
        let source = self.body.source(*edges.first()?);
        if let [edge] = edges[..]
            && self.body.opcode(self.body.edge_op(edge)) == Opcode::JUMP
            && self.graph.loops.innermost(source) == around
        {
            return Some(edge);
        }
        let block = self.add_landing(&edges, source, around)?;
        let (body, loops) = (&mut self.body, &self.graph.loops);
        body.place_block(block, body.region_of(source), Some(loops.header(id)));
        self.drop_needless_args(block);
        self.body.edges_out(block).first().copied()
    }

    /// Removes the arguments of a new block that always get one value, unless that leaves a loop.
    fn drop_needless_args(&mut self, block: Block) {
        let loops = &self.graph.loops;
        remove_plain_args(&mut self.body, block, |body, value| {
            body.defining_block(value).is_none_or(|it| loops.loop_apart_from(it, block).is_none())
        });
    }

    /// Returns the edge that goes back to the header.
    fn make_latch(&mut self, id: Loop, entry: Edge) -> Option<Edge> {
        let edges = self.header_edges(id, true);
        let is_own =
            |this: &Self, edge| this.graph.loops.innermost(this.body.source(edge)) == Some(id);
        if let [edge] = edges[..]
            && is_own(self, edge)
        {
            return Some(edge);
        }
        let block = self.add_landing(&edges, self.body.source(*edges.last()?), Some(id))?;
        self.drop_needless_args(block);
        let own = edges.iter().filter(|&&edge| is_own(self, edge));
        let branches: Vec<Op> = own.map(|&edge| self.body.edge_op(edge)).collect();
        self.move_hints(&branches, block);
        self.body.edges_in(self.body.target(entry)).iter().copied().find(|&edge| edge != entry)
    }

    /// Hands the pragmas on some branches to the end of a block, if they agree.
    fn move_hints(&mut self, from: &[Op], to: Block) {
        let mut all = from.iter().map(|&branch| LoopHints::on(&self.body, branch).0);
        let agreed = all.next().filter(|&first| all.all(|other| other == first)).flatten();
        from.iter().for_each(|&branch| self.set_hints(branch, LoopHints(None)));
        if let Some(last) = self.body.last_op(to) {
            self.set_hints(last, LoopHints(agreed));
        }
    }

    fn dedicate_exits(&mut self, shape: &mut LoopShape) {
        let mut positions = rustc_hash::FxHashMap::default();
        let mut groups: SmallVec<[SmallVec<[Edge; 2]>; 4]> = SmallVec::new();
        for &edge in &shape.exit_edges {
            let position = *positions.entry(self.body.target(edge)).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), SmallVec::new);
            groups[position].push(edge);
        }
        for edges in groups {
            let (exit, source) = (self.body.target(edges[0]), self.body.source(edges[0]));
            if self.body.edges_in(exit).len() == edges.len() {
                shape.exits.push(exit);
                continue;
            }
            let loops = &self.graph.loops;
            let mut outward = std::iter::successors(loops.parent(shape.id), |&it| loops.parent(it));
            let around = outward.find(|&outer| loops.contains(outer, exit));
            let closes_outer = around.is_some() && loops.headed_by(exit) == around;
            let landing = self.add_landing(&edges, source, around);
            if let Some(landing) = landing {
                self.body.place_block(landing, self.body.region_of(exit), Some(exit));
            }
            if let Some(landing) = landing.filter(|_| closes_outer) {
                let branches = edges.iter().map(|&edge| self.body.edge_op(edge));
                let branches = branches.filter(|&op| op != self.body.edge_op(shape.back));
                self.move_hints(&branches.collect::<Vec<_>>(), landing);
            }
            shape.has_dedicated_exits &= landing.is_some();
            shape.exits.push(landing.unwrap_or(exit));
        }
    }
}
