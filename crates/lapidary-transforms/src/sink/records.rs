//! Debug records never hold an op back. They follow it, or else say that its value is unknown.

use lapidary_ir::{Block, Body, DebugKind, DebugRecord, DomTree, Handle, Op, Point};
use rustc_hash::{FxHashMap, FxHashSet};

/// The block of each record, and whether it is the last there to speak of its variable.
pub(super) struct Records(FxHashMap<DebugRecord, (Block, bool)>);

impl Records {
    pub(super) fn find(body: &Body) -> Self {
        let mut found = FxHashMap::default();
        for block in if body.has_debug_records() { body.all_blocks() } else { Vec::new() } {
            let records: Vec<_> =
                body.ops(block).flat_map(|op| body.debug_records_before(op)).collect();
            let mut spoken = FxHashSet::default();
            for record in records.into_iter().rev() {
                found.insert(record, (block, spoken.insert(body.debug_record(record).subject)));
            }
        }
        Self(found)
    }

    /// Mends the records that mention an op which has left `home`. One is repeated after the op if
    /// nothing on the way there can have outdated it.
    pub(super) fn bring_along(&self, body: &mut Body, dominators: &DomTree, op: Op, home: Block) {
        let (value, block) = (body.result(op), body.block_of(op));
        let mut records: Vec<_> = body.debug_users(value).collect();
        records.sort_by_key(|&record| std::cmp::Reverse(record.index()));
        records.dedup();
        let is_next = !records.is_empty() && body.predecessors(block).all(|source| source == home);
        for record in records {
            let left_behind = self.0.get(&record).filter(|it| !dominators.dominates(block, it.0));
            let Some(&place) = left_behind else { continue };
            let (data, mut operands) =
                (body.debug_record(record), body.debug_operands(record).to_vec());
            if is_next
                && place == (home, true)
                && data.kind == DebugKind::Value
                && operands == [value]
            {
                body.add_debug_record(Point::After(op), data, &operands);
            }
            let unknown = body.cx().poison(body.ty(value));
            operands.iter_mut().filter(|it| **it == value).for_each(|it| *it = unknown);
            body.set_debug_record(record, data, &operands);
        }
    }
}
