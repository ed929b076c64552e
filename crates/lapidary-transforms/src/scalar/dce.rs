//! Erases unreachable blocks, and the ops and block arguments that nothing depends on.
//!
//! Everything is dead until an effect or a branch needs it, so values that only feed each other
//! around a loop go too. Branches stay.

use lapidary_ir::{Block, Body, Def, DomTree, Op, Region, Symbols, Table, Traits, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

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
        Ok(())
    }
}

struct Needed {
    ops: Table<Op, bool>,
    args: Table<Value, bool>,
    pending: Vec<Value>,
    regions: Vec<Region>,
}

impl Needed {
    fn find(body: &Body, symbols: &Symbols) -> Self {
        let (ops, args) = (Table::with_len(body.op_capacity()), Table::default());
        let mut needed = Self { ops, args, pending: Vec::new(), regions: vec![Body::ROOT] };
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
            }
        }
    }

    fn need(&mut self, body: &Body, op: Op) {
        self.ops[op] = true;
        self.pending.extend(body.operands(op).iter().filter(|operand| !operand.is_const()));
        self.regions.extend(body.regions(op));
    }
}
