//! The table of ops seen so far, by what they compute, and the reuse of one for another.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use lapidary_ir::{Body, DomTree, Flags, Op, Opcode, Traits};
use rustc_hash::FxBuildHasher;

use super::memory::State;

/// Each op with its hash and, if it reads memory, the state that it read.
pub(crate) struct Expressions(HashTable<(u64, Op, Option<State>)>);

fn exchanges_operands(body: &Body, op: Op) -> bool {
    body.operands(op).len() == 2
        && (body.has_traits(op, Traits::COMMUTATIVE) || body.opcode(op) == Opcode::ICMP)
}

fn hash(body: &Body, op: Op, state: Option<State>) -> u64 {
    let head =
        FxBuildHasher.hash_one((body.opcode(op), body.result_type(op), body.props(op), state));
    match body.operands(op) {
        [left, right] if exchanges_operands(body, op) => {
            head ^ FxBuildHasher.hash_one(left).wrapping_add(FxBuildHasher.hash_one(right))
        }
        operands => FxBuildHasher.hash_one((head, operands)),
    }
}

/// Whether two ops compute the same, promises and notes apart.
fn are_alike(body: &Body, first: Op, second: Op) -> bool {
    let (ours, theirs) = (body.describe(first), body.describe(second));
    if (ours.opcode, ours.ty, ours.props) != (theirs.opcode, theirs.ty, theirs.props)
        || !body
            .results(first)
            .map(|result| body.ty(result))
            .eq(body.results(second).map(|result| body.ty(result)))
    {
        return false;
    }
    let same_flags =
        |flags: Flags| flags.without(Flags::PROMISES) == theirs.flags.without(Flags::PROMISES);
    if ours.operands == theirs.operands && same_flags(ours.flags) {
        return true;
    }
    let mirrored = match ours.opcode {
        Opcode::ICMP => ours.flags.with_int_predicate(ours.flags.int_predicate().swapped()),
        _ => ours.flags,
    };
    exchanges_operands(body, first)
        && ours.operands.iter().rev().eq(theirs.operands)
        && same_flags(mirrored)
}

impl Expressions {
    pub(crate) fn with_capacity(ops: usize) -> Self {
        Self(HashTable::with_capacity(ops))
    }

    /// Finds a usable op like `op`, or else enters `op`.
    ///
    /// One that is not usable here is replaced: a walk down the dominator tree has left it for good.
    pub(crate) fn find_or_add(
        &mut self,
        body: &Body,
        op: Op,
        state: Option<State>,
        usable: impl Fn(Op) -> bool,
    ) -> Option<Op> {
        let new = (hash(body, op, state), op, state);
        let same = |old: &(u64, Op, Option<State>)| {
            old.0 == new.0 && old.2 == state && are_alike(body, old.1, op)
        };
        match self.0.entry(new.0, same, |old| old.0) {
            Entry::Occupied(found) if usable(found.get().1) => return Some(found.get().1),
            entry => _ = entry.insert(new),
        }
        None
    }
}

/// Whether `user` can take the place of, or rely on, the op `earlier` that the walk has passed.
pub(crate) fn is_visible(body: &Body, dominators: &DomTree, earlier: Op, user: Op) -> bool {
    if !body.is_live(earlier) {
        return false;
    }
    if !body.has_nested_regions() {
        return dominators.dominates(body.block_of(earlier), body.block_of(user));
    }
    let home = body.region_of(body.block_of(earlier));
    let mut outer = std::iter::successors(Some(user), |&inner| {
        body.parent_op(inner).filter(|&parent| body.has_traits(parent, Traits::NESTED_EFFECTS))
    });
    outer.any(|op| body.region_of(body.block_of(op)) == home)
        && dominators.is_available(body, body.result(earlier), user)
}

/// Replaces `op` by the like op `kept`, which then promises only what both did.
pub(crate) fn merge_into(body: &mut Body, op: Op, kept: Op) {
    body.set_flags(kept, body.flags(kept).common_promises(body.flags(op)));
    if body.notes(kept) != body.notes(op) {
        let theirs = body.cx().entries(body.notes(op));
        body.set_notes(
            kept,
            body.cx().retain_attrs(body.notes(kept), |note| theirs.contains(note)),
        );
    }
    for index in 0..body.further_results(op).len() {
        body.replace_all_uses(body.further_results(op)[index], body.further_results(kept)[index]);
    }
    body.replace_op(op, body.result(kept));
}
