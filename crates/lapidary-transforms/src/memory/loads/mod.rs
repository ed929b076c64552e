//! Replaces reads whose values are known on every path to them, or on all but one.
//!
//! A search goes up the states of memory until it meets an earlier read of the place, a write to it,
//! or a join. It goes on through a copy to the place that was copied.

mod joins;
mod translate;

use std::sync::Arc;

use lapidary_analysis::{Alias, BulkOp, Iteration, Location, MemorySsa, MemoryState, Reach};
use lapidary_ir::{Block, Body, Edge, Op, Point, Type, Value};
use lapidary_pass::PassContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::content::{Content, can_reinterpret};
use crate::edit::cfg::split_edge;
use crate::scalar::is_visible;

/// How many states and edges the search for one read looks at.
const MAX_STEPS: usize = 160;

/// How many reads of one place in one state are tried.
const MAX_CANDIDATES: usize = 8;

/// How a read was replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Replaced {
    /// By values that were there.
    Fully,
    /// By those, and a new read on the one edge that had none.
    Partly,
}

enum Answer {
    Found(Content),
    /// The place holds what this one does on entry to the block.
    AtJoin(Block, Location),
    Missing,
}

pub(super) struct Loads<'a> {
    memory: MemorySsa<'a>,
    reach: Arc<Reach>,
    /// The reads of a base and offset that run in a state.
    reads: FxHashMap<(MemoryState, Value, i64), SmallVec<[Op; 2]>>,
    /// What a place holds on entry to a block, or that some path there gives no value.
    joined: FxHashMap<(Block, Location, Type), Option<Value>>,
    /// The ops that belong on an edge. They wait at the end of its source, so that the tree stays valid.
    on_edges: Vec<(Edge, SmallVec<[Op; 2]>)>,
    /// The number of the first op that was added.
    first_new_op: usize,
    /// Whether blocks in loops may be given arguments.
    pub(super) joins_in_loops: bool,
}

impl<'a> Loads<'a> {
    pub(super) fn new(body: &Body, cx: &mut PassContext<'a>) -> Self {
        let (memory, reach) = (super::memory_ssa(body, cx), cx.analysis::<Reach>(body));
        let reads = FxHashMap::with_capacity_and_hasher(body.op_count() / 4, Default::default());
        let (joined, on_edges, first_new_op) =
            (FxHashMap::default(), Vec::new(), body.op_capacity());
        let mut loads = Self {
            memory,
            reach: reach.clone(),
            reads,
            joined,
            on_edges,
            first_new_op,
            joins_in_loops: true,
        };
        // A read at the bottom of a loop can serve one at its top.
        for &block in loads.memory.dominators.clone().preorder() {
            for op in body.ops(block).take_while(|_| reach.may_repeat(block)) {
                if let Some((state, location)) = loads.as_read(body, op) {
                    loads.remember(op, state, location);
                }
            }
        }
        loads
    }

    pub(super) fn memory(&self) -> &MemorySsa<'a> {
        &self.memory
    }

    fn as_read(&self, body: &Body, op: Op) -> Option<(MemoryState, Location)> {
        self.memory.aliases.access(body, op).filter(|access| access.stored.is_none())?;
        self.memory.before(body, op).zip(self.memory.aliases.location(body, op))
    }

    fn remember(&mut self, read: Op, state: MemoryState, location: Location) {
        let reads = self.reads.entry((state, location.base, location.start)).or_default();
        if reads.last() != Some(&read) {
            reads.push(read);
        }
    }

    /// Replaces `op` if it is a read of a known value. Reads are to be given in dominator order.
    ///
    /// `always_runs` says that it runs whenever its block is entered.
    pub(super) fn replace(
        &mut self,
        body: &mut Body,
        op: Op,
        always_runs: bool,
    ) -> Option<Replaced> {
        let (state, location) = self.as_read(body, op)?;
        let (ty, mut budget) = (body.result_type(op), MAX_STEPS);
        let answer = self.search(body, state, location, ty, op, &mut budget);
        if let Answer::Found(content) = answer {
            let value = content.build(body, self.memory.aliases.symbols().cx(), ty, location.notes);
            body.replace_op(op, value);
            return Some(Replaced::Fully);
        }
        self.remember(op, state, location);
        let Answer::AtJoin(join, place) = answer else { return None };
        let may_move = always_runs && place == location && join == body.block_of(op);
        let found = self.merge(body, op, (join, place), may_move, budget);
        self.joined.insert((join, place, ty), found.map(|(value, _)| value));
        let (value, how) = found?;
        body.replace_op(op, value);
        Some(how)
    }

    /// What a read of `ty` at `user` would find, looking from `state` up to the nearest join.
    fn search(
        &self,
        body: &Body,
        mut state: MemoryState,
        mut location: Location,
        ty: Type,
        user: Op,
        budget: &mut usize,
    ) -> Answer {
        let aliases = &self.memory.aliases;
        while let Some(left) = budget.checked_sub(1) {
            *budget = left;
            if let Some(read) = self.earlier_read(body, state, location, ty, user) {
                return Answer::Found(Content::Loaded(read));
            }
            let write = match state {
                MemoryState::Join(block) => return self.at_join(body, block, location, ty),
                MemoryState::Start(_) => None,
                MemoryState::Write(write) => Some(write),
            };
            if write.is_none_or(|write| aliases.may_write(body, write, location, Iteration::Same)) {
                if let Some(content) = Content::in_state(body, aliases, state, location, ty) {
                    return Answer::Found(content);
                }
                match write.and_then(|write| self.copied_from(body, write, location)) {
                    Some(source) => location = source,
                    None => break,
                }
            }
            match write.and_then(|write| self.memory.before(body, write)) {
                Some(earlier) => state = earlier,
                None => break,
            }
        }
        Answer::Missing
    }

    fn at_join(&self, body: &Body, block: Block, location: Location, ty: Type) -> Answer {
        match self.joined.get(&(block, location, ty)) {
            Some(None) => Answer::Missing,
            // The reads that made up the value promise no more than one with the same notes.
            Some(&Some(value)) if body.defining_op(value).is_none_or(|op| body.is_live(op)) => {
                Answer::Found(Content::Value(value))
            }
            _ => Answer::AtJoin(block, location),
        }
    }

    fn earlier_read(
        &self,
        body: &Body,
        state: MemoryState,
        location: Location,
        ty: Type,
        user: Op,
    ) -> Option<Op> {
        let (aliases, dominators) = (&self.memory.aliases, &self.memory.dominators);
        let reads = self.reads.get(&(state, location.base, location.start))?;
        reads.iter().rev().take(MAX_CANDIDATES).copied().find(|&read| {
            is_visible(body, dominators, read, user)
                && (body.block_of(read) != body.block_of(user) || body.precedes(read, user))
                && aliases.location(body, read).is_some_and(|theirs| {
                    match body.result_type(read) == ty {
                        true => {
                            aliases.alias(body, theirs, location, Iteration::Same) == Alias::Must
                        }
                        false => {
                            location.offset_in(theirs) == Some(0) && can_reinterpret(body, read, ty)
                        }
                    }
                })
        })
    }

    fn copied_from(&self, body: &Body, write: Op, location: Location) -> Option<Location> {
        let copy = BulkOp::of(body, self.memory.aliases.symbols(), write)?;
        let (source, offset) = (copy.source(body)?, location.offset_in(copy.target(body))?);
        Some(Location {
            start: source.start.checked_add_unsigned(offset)?,
            span: location.span,
            ..source
        })
    }

    /// Puts the new reads on their edges.
    pub(super) fn finish(self, body: &mut Body) {
        let mut homes: FxHashMap<Edge, Op> = FxHashMap::default();
        for (edge, ops) in self.on_edges {
            if body.edges(body.edge_op(edge)).len() == 1 {
                continue;
            }
            let end = *homes.entry(edge).or_insert_with(|| {
                let block = split_edge(body, edge);
                body.last_op(block).expect("the new block ends in a jump")
            });
            for op in ops {
                if body.is_live(op) {
                    body.move_op(op, Point::Before(end));
                }
            }
        }
    }
}
