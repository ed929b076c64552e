//! A hash of what the IR says, whatever its handles, names and debug records.

use std::hash::{Hash, Hasher};

use lapidary_ir::{Block, Body, Module, Table, Value};
use rustc_hash::FxHasher;

use crate::Ir;

impl Ir<'_> {
    /// Equal for IR that was taken apart and built again as it was. It holds within one context.
    pub(crate) fn fingerprint(self) -> u64 {
        let mut hasher = FxHasher::default();
        match self {
            Ir::Module(module) => hash_module(module, &mut hasher),
            Ir::Function { body, .. } => hash_body(body, &mut hasher),
        }
        hasher.finish()
    }
}

fn hash_module(module: &Module, hasher: &mut FxHasher) {
    let symbols = module.symbols();
    for &symbol in symbols.all() {
        (symbols.name(symbol), &symbols[symbol]).hash(hasher);
        module.body(symbol).into_iter().for_each(|body| hash_body(body, hasher));
    }
}

fn hash_body(body: &Body, hasher: &mut FxHasher) {
    let blocks = body.all_blocks();
    let mut block_numbers: Table<Block, usize> = Table::with_len(body.block_capacity());
    let mut value_numbers: Table<Value, u32> = Table::with_len(body.value_capacity());
    let mut count = 0;
    for (number, &block) in blocks.iter().enumerate() {
        block_numbers[block] = number;
        let results = body.ops(block).flat_map(|op| body.results(op));
        for value in body.block_args(block).iter().copied().chain(results) {
            count += 1;
            value_numbers[value] = count;
            body.ty(value).hash(hasher);
        }
    }
    let hash_values = |values: &[Value], hasher: &mut FxHasher| {
        values.len().hash(hasher);
        for &value in values {
            if value.is_const() { Ok(value) } else { Err(value_numbers[value]) }.hash(hasher);
        }
    };
    for &block in &blocks {
        (body.is_entry(block), body.block_args(block).len()).hash(hasher);
        for op in body.ops(block) {
            (body.opcode(op), body.flags(op), body.props(op), body.notes(op)).hash(hasher);
            hash_values(body.operands(op), hasher);
            for &edge in body.edges(op) {
                block_numbers[body.target(edge)].hash(hasher);
                hash_values(body.edge_args(edge), hasher);
            }
            for &region in body.regions(op) {
                body.entry_of(region).map(|entry| block_numbers[entry]).hash(hasher);
            }
        }
    }
}
