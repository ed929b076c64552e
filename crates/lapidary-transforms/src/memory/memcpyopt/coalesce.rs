//! Merges two slots, one of which is copied whole to the other.
//!
//! They can share storage unless one is written, other than by such a copy, while the other holds
//! something that will be read. That is found by walking back from each read to what defines it.

use lapidary_analysis::{BulkOp, Reach};
use lapidary_ir::{Block, Body, Effects, Op, Symbols, Value};
use rustc_hash::FxHashSet;

use super::{SlotUses, forget_variables, frame_slot};

/// How many edges the walk back from the reads of one slot follows.
const MAX_EDGES: usize = 256;

/// What an op means for the slot whose reads are followed back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// It reads the slot. That comes before whatever else the op does.
    Read,
    /// It writes the other slot.
    Conflict,
    /// Nothing that the slot held before matters after it.
    Definition,
}

pub(super) fn slots(body: &mut Body, symbols: &Symbols, reach: &Reach, op: Op) -> Option<()> {
    let copy = BulkOp::of(body, symbols, op).filter(|copy| copy.to != copy.from)?;
    let ((source, size), (target, other_size)) =
        (frame_slot(body, copy.from)?, frame_slot(body, copy.to)?);
    if size != other_size
        || body.cx().as_u64(copy.length) != Some(size)
        || body.ty(copy.to) != body.ty(copy.from)
    {
        return None;
    }
    let (from, to) =
        (SlotUses::of(body, symbols, copy.from)?, SlotUses::of(body, symbols, copy.to)?);
    let links = |op| {
        BulkOp::of(body, symbols, op).is_some_and(|other| {
            other.length == copy.length
                && [(copy.to, copy.from), (copy.from, copy.to)].contains(&(other.to, other.from))
        })
    };
    let shares = |&(op, access): &(Op, Effects)| {
        to.accesses.iter().any(|other| other.0 == op && (access | other.1).contains(Effects::WRITE))
            && !links(op)
    };
    if from.accesses.iter().any(shares) {
        return None;
    }
    check_undisturbed(body, symbols, (copy.from, size), &from, &to, &links)?;
    check_undisturbed(body, symbols, (copy.to, size), &to, &from, &links)?;

    let copies = from.accesses.iter().map(|access| access.0).filter(|&op| links(op));
    let doomed: Vec<Op> = copies.chain(from.markers.iter().chain(&to.markers).copied()).collect();
    let align = body.flags(source).align()?.max(body.flags(target).align()?);
    let overwrites_copy = |&(user, access): &(Op, Effects)| {
        access.contains(Effects::WRITE) && !links(user) && reach.may_reach(body, op, user)
    };
    if from.accesses.iter().any(overwrites_copy) {
        forget_variables(body, copy.to);
    }
    from.forget_aliasing(body);
    to.forget_aliasing(body);
    forget_variables(body, copy.from);
    doomed.into_iter().for_each(|op| body.erase(op));
    let (kept, merged) =
        if body.precedes(source, target) { (source, target) } else { (target, source) };
    body.set_flags(kept, body.flags(kept).with_align(align));
    body.replace_op(merged, body.result(kept));
    Some(())
}

/// Fails if `other` may be written between a definition of `slot` and a read of it.
fn check_undisturbed(
    body: &Body,
    symbols: &Symbols,
    (slot, size): (Value, u64),
    uses: &SlotUses,
    other: &SlotUses,
    links: &dyn Fn(Op) -> bool,
) -> Option<()> {
    let defines = |op| {
        BulkOp::of(body, symbols, op)
            .is_some_and(|bulk| bulk.to == slot && body.cx().as_u64(bulk.length) == Some(size))
    };
    let reads = uses.accesses.iter().filter(|access| access.1.contains(Effects::READ));
    let definitions = uses.accesses.iter().map(|access| access.0).filter(|&op| defines(op));
    let conflicts = other
        .accesses
        .iter()
        .filter(|access| access.1.contains(Effects::WRITE) && !links(access.0));
    let mut events: Vec<(Block, u32, Event)> = (reads.map(|access| (access.0, Event::Read)))
        .chain(definitions.chain(uses.markers.iter().copied()).map(|op| (op, Event::Definition)))
        .chain(conflicts.map(|access| (access.0, Event::Conflict)))
        .map(|(op, event)| (body.block_of(op), body.order(op), event))
        .collect();
    let key = |block| lapidary_ir::Handle::index(block);
    events.sort_unstable_by_key(|&(block, order, event)| (key(block), order, event));

    // Whether the slot is needed on entry to a block, given whether it is at the end.
    let needed_on_entry = |block: Block, at_end: bool| {
        let first = events.partition_point(|event| key(event.0) < key(block));
        let last = events.partition_point(|event| key(event.0) <= key(block));
        events[first..last].iter().rev().try_fold(at_end, |is_needed, event| match event.2 {
            Event::Conflict => (!is_needed).then_some(false),
            event => Some(event == Event::Read),
        })
    };
    let mut pending = Vec::new();
    for group in events.chunk_by(|first, second| first.0 == second.0) {
        pending.extend(needed_on_entry(group[0].0, false)?.then_some(group[0].0));
    }
    let (mut needed_at_end, mut budget) = (FxHashSet::default(), MAX_EDGES);
    while let Some(block) = pending.pop() {
        for pred in body.predecessors(block) {
            budget = budget.checked_sub(1)?;
            if needed_at_end.insert(pred) && needed_on_entry(pred, true)? {
                pending.push(pred);
            }
        }
    }
    Some(())
}
