//! Leads the values that are used after a loop through arguments of its exit blocks.
//!
//! A loop can then be copied or reshaped without a look at the rest of the function.

use lapidary_ir::{Block, DebugRecord, Edge, Opcode, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LoopShape, LoopUnit};
use crate::edit::cfg::Args;

/// How many dominators of a use are passed before the search starts from the loop instead. A
/// loop with many exits passes as many more, since that search tries each of them.
const NEAR: usize = 32;

/// The arguments that stand for one value after its loop.
struct Routing<'a> {
    value: Value,
    /// The blocks that hang directly under the loop in the dominator tree.
    fringe: &'a [Block],
    args: FxHashMap<Block, Value>,
    /// The blocks whose edges do not pass it yet.
    unfilled: Vec<Block>,
}

impl LoopUnit {
    /// Returns false if a value leaves that cannot be an argument.
    pub(super) fn close(&mut self, shape: &LoopShape) -> bool {
        let body = &self.body;
        let mut leaving: Vec<(Value, Use)> = Vec::new();
        let mut look_at = |value, home| {
            let is_outside = |block| block != home && !self.contains(shape, block);
            let uses = body.uses(value).filter(|&it| is_outside(body.block_of(body.user(it))));
            leaving.extend(uses.map(|slot| (value, slot)));
        };
        for &block in self.blocks(shape) {
            body.block_args(block).iter().for_each(|&arg| look_at(arg, block));
            body.ops(block).flat_map(|op| body.results(op)).for_each(|it| look_at(it, block));
        }
        if leaving.is_empty() {
            return true;
        }
        // Only an `alloca` itself can have its lifetime marked.
        let is_slot =
            |value| body.defining_op(value).is_some_and(|op| body.opcode(op) == Opcode::ALLOCA);
        if leaving.iter().any(|&(value, _)| body.ty(value) == Type::TOKEN || is_slot(value)) {
            return false;
        }
        // Filling in one value moves the arguments on edges, so uses are noted by their place.
        let place = |slot| (body.user(slot), body.use_edge(slot), body.use_index(slot));
        let leaving: Vec<_> = leaving.into_iter().map(|(value, it)| (value, place(it))).collect();
        let below = self.blocks(shape).iter().flat_map(|&it| self.graph.dominators.children(it));
        let fringe: &Vec<Block> = &below.filter(|&child| !self.contains(shape, child)).collect();
        for uses in leaving.chunk_by(|first, second| first.0 == second.0) {
            let mut routing = Routing {
                value: uses[0].0,
                fringe,
                args: FxHashMap::default(),
                unfilled: Vec::new(),
            };
            for &(_, (user, edge, index)) in uses {
                let arg = self.value_in(shape, self.body.block_of(user), &mut routing);
                match edge {
                    Some(edge) => self.body.set_edge_arg(edge, index, arg),
                    None => self.body.set_operand(user, index, arg),
                }
            }
            while let Some(block) = routing.unfilled.pop() {
                for index in 0..self.body.edges_in(block).len() {
                    let edge = self.body.edges_in(block)[index];
                    let passed = self.value_on(shape, edge, &mut routing);
                    self.body.push_edge_arg(edge, passed);
                }
            }
        }
        true
    }

    fn value_on(&mut self, shape: &LoopShape, edge: Edge, routing: &mut Routing) -> Value {
        let (body, value) = (&self.body, routing.value);
        let (source, branch) = (body.source(edge), body.edge_op(edge));
        let is_there = body
            .defining_block(value)
            .is_some_and(|it| self.graph.dominators.dominates(it, source));
        let is_thrown = body.defining_op(value) == Some(branch)
            && body.opcode(branch) == Opcode::INVOKE
            && body.edges(branch)[0] != edge;
        match self.contains(shape, source) {
            true if is_there && !is_thrown => value,
            false if !body.is_entry(source) => self.value_in(shape, source, routing),
            // Only a use that cannot run leads here.
            _ => body.cx().poison(body.ty(value)),
        }
    }

    fn value_in(&mut self, shape: &LoopShape, block: Block, routing: &mut Routing) -> Value {
        let home = self.first_after(shape, block, routing.fringe).unwrap_or(block);
        let (body, value) = (&mut self.body, routing.value);
        *routing.args.entry(home).or_insert_with(|| {
            let (loops, edges) = (&self.graph.loops, body.edges_in(home));
            let passes = |edge, index: usize| {
                body.edge_args(edge)[index] == value && loops.contains(shape.id, body.source(edge))
            };
            let newest = (0..body.block_args(home).len()).rev().take(NEAR);
            let known = newest.into_iter().find(|&index| edges.iter().all(|&it| passes(it, index)));
            if let Some(index) = known.filter(|_| !edges.is_empty()) {
                return body.block_args(home)[index];
            }
            routing.unfilled.push(home);
            let arg = body.add_block_arg(home, body.ty(value));
            body.set_value_name(arg, body.value_name(value));
            arg
        })
    }

    /// The dominator of a block that hangs directly under the loop.
    fn first_after(&self, shape: &LoopShape, block: Block, fringe: &[Block]) -> Option<Block> {
        let tree = &self.graph.dominators;
        let is_first = |&it: &Block| tree.parent(it).is_some_and(|up| self.contains(shape, up));
        tree.ancestors(block)
            .take(NEAR + fringe.len())
            .find(is_first)
            .or_else(|| fringe.iter().copied().find(|&child| tree.dominates(child, block)))
    }

    /// Makes the debug records outside `blocks` mention no value of those, which are about to get
    /// several definitions. They mention what `stand_in` gives, or else no value.
    pub(super) fn detach_debug_records(
        &mut self,
        blocks: &[Block],
        stand_in: &FxHashMap<Value, Value>,
    ) {
        let body = &mut self.body;
        if !body.has_debug_records() {
            return;
        }
        let ops = || blocks.iter().flat_map(|&block| body.ops(block));
        let inside: FxHashSet<_> = ops().flat_map(|op| body.debug_records_before(op)).collect();
        let args = blocks.iter().flat_map(|&block| body.block_args(block)).copied();
        let values = args.chain(ops().flat_map(|op| body.results(op)));
        let mentions = values.flat_map(|value| body.debug_users(value).map(move |it| (it, value)));
        let outside: Vec<(DebugRecord, Value)> =
            mentions.filter(|(record, _)| !inside.contains(record)).collect();
        for (record, old) in outside {
            let new = stand_in.get(&old).copied().unwrap_or_else(|| body.cx().poison(body.ty(old)));
            let operands = body.debug_operands(record).iter();
            let operands: Args = operands.map(|&it| if it == old { new } else { it }).collect();
            body.set_debug_record(record, body.debug_record(record), &operands);
        }
    }

    /// Makes the debug records after a loop mention none of its values.
    pub fn close_debug_records(&mut self, shape: &LoopShape) {
        if !self.body.has_debug_records() {
            return;
        }
        let body = &self.body;
        let stand_in = match shape.exit_edges[..] {
            [edge] if shape.has_dedicated_exits => {
                let args = body.block_args(body.target(edge)).iter().copied();
                body.edge_args(edge).iter().copied().zip(args).collect()
            }
            _ => FxHashMap::default(),
        };
        let blocks = self.blocks(shape).to_vec();
        self.detach_debug_records(&blocks, &stand_in);
    }
}
