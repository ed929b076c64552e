//! Erases unreachable blocks, and the ops and block arguments that nothing depends on.
//!
//! Everything is dead until an effect or a branch needs it, so values that only feed each other
//! around a loop go too. Branches stay.

use std::ops::Range;

use lapidary_ir::{Block, Body, Def, DomTree, Op, Region, Symbols, Table, Traits, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;

use crate::edit::cfg::erase_dead_blocks;

pass! {
    /// Erases unreachable blocks, and unused ops and block arguments.
    pub struct Dce("dce") {}
    const BLOCKS_REMOVED = "Number of blocks removed";
    const OPS_REMOVED = "Number of ops removed";
    const ARGS_REMOVED = "Number of block arguments removed";
}

impl Pass for Dce {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let dominators = cx.analysis::<DomTree>(body);
        cx.add(BLOCKS_REMOVED, erase_dead_blocks(body, |block| dominators.is_reachable(block)));
        let needed = Needed::find(body, cx.symbols());
        // Users go before what they use, so that debug records can be restated step by step.
        for &block in dominators.reverse_postorder().iter().rev() {
            let mut next = body.last_op(block);
            while let Some(op) = next {
                next = body.prev_op(op);
                if !needed.ops[op] && body.parent_op(op).is_none_or(|parent| needed.ops[parent]) {
                    body.erase_unused(op);
                    cx.count(OPS_REMOVED);
                }
            }
            if !body.is_entry(block) {
                let before = body.block_args(block).len();
                body.remove_block_args(block, |arg| !needed.args[arg]);
                cx.add(ARGS_REMOVED, before - body.block_args(block).len());
            }
        }
        for &op in &needed.carriers {
            cx.add(
                ARGS_REMOVED,
                body.remove_carried_values(op, |it| needed.sources.contains_key(&it)),
            );
        }
        Ok(())
    }
}

#[derive(Default)]
struct Needed {
    ops: Table<Op, bool>,
    args: Table<Value, bool>,
    pending: Vec<Value>,
    regions: Vec<Region>,
    /// The needed ops that can hand on fewer values through their regions.
    carriers: Vec<Op>,
    /// Which operands of those, and of their exits, are needed only if a receiver is.
    handed_on: FxHashMap<Op, Range<usize>>,
    /// What each of their arguments and results is given, until it is found to be needed.
    sources: FxHashMap<Value, Vec<Value>>,
}

impl Needed {
    fn find(body: &Body, symbols: &Symbols) -> Self {
        let (ops, args) = (Table::with_len(body.op_capacity()), Table::default());
        let mut needed = Self { ops, args, regions: vec![Body::ROOT], ..Self::default() };
        while let Some(region) = needed.regions.pop() {
            body.blocks(region).for_each(|block| needed.seed(body, symbols, block));
        }
        needed
    }

    fn seed(&mut self, body: &Body, symbols: &Symbols, block: Block) {
        for op in body.ops(block) {
            if self.ops[op]
                || !body.has_traits(op, Traits::TERMINATOR)
                    && body.effects(symbols, op).is_removable()
            {
                continue;
            }
            self.need(body, op);
            // Only a plain branch is known to do nothing with its edges' arguments but pass them on.
            if body.opcode(op) == lapidary_ir::Opcode::UNKNOWN {
                self.pending.extend(
                    body.edges(op).iter().flat_map(|&edge| body.block_args(body.target(edge))),
                );
            }
            while let Some(value) = self.pending.pop() {
                match body.def(value) {
                    Def::Result(op, _) if !self.ops[op] => self.need(body, op),
                    Def::Arg(block, index) if !std::mem::replace(&mut self.args[value], true) => {
                        self.pending.extend(
                            body.edges_in(block)
                                .iter()
                                .map(|&edge| body.edge_args(edge)[index as usize]),
                        );
                    }
                    _ => {}
                }
                if !self.sources.is_empty() {
                    self.pending.extend(self.sources.remove(&value).unwrap_or_default());
                }
            }
        }
    }

    fn need(&mut self, body: &Body, op: Op) {
        self.ops[op] = true;
        if body.carrier(op).is_some() {
            self.note_carrier(body, op);
        }
        let passed = if self.handed_on.is_empty() { None } else { self.handed_on.remove(&op) };
        let own =
            &body.operands(op)[..passed.map_or(body.operands(op).len(), |passed| passed.start)];
        self.pending.extend(own.iter().filter(|operand| !operand.is_const()));
        self.regions.extend(body.regions(op));
    }

    fn note_carrier(&mut self, body: &Body, op: Op) {
        self.carriers.push(op);
        for (from, transfer) in body.all_transfers(op) {
            let receivers = transfer.receivers(body, op).into_iter().skip(transfer.first_receiver);
            for (index, receiver) in transfer.passed.clone().zip(receivers) {
                self.sources.entry(receiver).or_default().push(body.operand(from, index));
            }
            self.handed_on.extend((!transfer.passed.is_empty()).then_some((from, transfer.passed)));
        }
    }
}
