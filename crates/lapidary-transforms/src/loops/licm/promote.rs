//! Keeps a place in a register while a loop runs: one load before it, and one store at each exit.
//!
//! Where something else may read the place meanwhile, or a store at an exit would be one that the
//! program did not make, the stores stay and only the loads go.

use lapidary_analysis::{Location, Origin};
use lapidary_ir::{Block, Body, Dict, Effects, Name, NewOp, Op, Opcode, Point, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::LoopMemory;
use crate::edit::place::top_of;
use crate::edit::ssa::SsaUpdater;
use crate::loops::{LoopShape, LoopUnit};

/// The most places that are promoted in one loop. More would not find registers.
const MAX_PLACES: usize = 24;

/// The most exits that get a store, and the most stores that are compared with each.
const MAX_EXITS: usize = 16;

/// The accesses of a loop to one invariant address, all of one type, in order.
struct Place {
    address: Value,
    ty: Type,
    ops: Vec<Op>,
}

fn is_store(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::STORE
}

/// Returns how many places were promoted.
pub(super) fn promote(
    unit: &mut LoopUnit,
    shape: &LoopShape,
    memory: &mut LoopMemory,
    sure: &FxHashSet<Op>,
) -> usize {
    let mut count = 0;
    for place in find_places(unit, shape, memory) {
        if count < MAX_PLACES && promote_place(unit, shape, memory, sure, &place).is_some() {
            count += 1;
        }
    }
    count
}

fn find_places(unit: &LoopUnit, shape: &LoopShape, memory: &LoopMemory) -> Vec<Place> {
    let body = &unit.body;
    let key_of = |op| {
        matches!(body.opcode(op), Opcode::LOAD | Opcode::STORE).then_some(())?;
        let access =
            memory.alias.access(body, op).filter(|it| unit.is_invariant(shape, it.base))?;
        let found = body.offset_from_base(access.base);
        Some(((found.base, found.bytes, access.ty), access.base))
    };
    let (mut places, mut positions) = (Vec::new(), FxHashMap::default());
    for (key, address) in memory.writers.iter().filter_map(|&op| key_of(op)) {
        positions.entry(key).or_insert_with(|| {
            places.push(Place { address, ty: key.2, ops: Vec::new() });
            places.len() - 1
        });
    }
    if !places.is_empty() {
        for op in unit.ops(shape) {
            if let Some(&position) = key_of(op).and_then(|(key, _)| positions.get(&key)) {
                places[position].ops.push(op);
            }
        }
    }
    places.retain(|place| !body.cx().is_aggregate(place.ty));
    places
}

/// The type that all the accesses agree on, and their scopes if those hold for the whole loop.
fn common_notes(body: &Body, ops: &[Op], keeps_scopes: bool) -> Dict {
    let cx = body.cx();
    cx.retain_attrs(body.notes(ops[0]), |note| {
        (note.key == Name::TBAA
            || keeps_scopes && matches!(note.key, Name::ALIAS_SCOPE | Name::NOALIAS))
            && ops.iter().all(|&op| cx.attr(body.notes(op), note.key) == Some(note.value))
    })
}

fn promote_place(
    unit: &mut LoopUnit,
    shape: &LoopShape,
    memory: &mut LoopMemory,
    sure: &FxHashSet<Op>,
    place: &Place,
) -> Option<()> {
    let (body, ops) = (&unit.body, &place.ops[..]);
    let notes = common_notes(body, ops, !memory.declares_scopes);
    let location: Location = memory.alias.location(body, ops[0])?.noted(notes);
    let own: FxHashSet<Op> = ops.iter().copied().collect();
    let mut others =
        |access| memory.may_access(unit, shape, location, access, |op| own.contains(&op));
    (!others(Effects::WRITE)).then_some(())?;
    let may_sink = shape.has_dedicated_exits
        && (1..=MAX_EXITS).contains(&shape.exits.len())
        && !others(Effects::READ);

    let stores = || ops.iter().copied().filter(|&op| is_store(body, op));
    let is_stored_before = |&exit: &Block| {
        let mut blocks = stores().take(MAX_EXITS).map(|store| body.block_of(store));
        blocks.any(|block| unit.graph.dominators.dominates(block, exit))
    };
    let is_always_stored = may_sink && shape.exits.iter().all(is_stored_before);
    let is_sure_stored = stores().any(|store| sure.contains(&store));
    let certain = ops.iter().copied().find(|op| sure.contains(op));
    let readable =
        certain.or(Some(ops[0]).filter(|&op| memory.is_readable_before(unit, shape, op)));
    let object = memory.alias.object(body, place.address);
    let is_private = readable.is_some()
        && memory.alias.origin(body, object) == Origin::Slot
        && memory.alias.exposure(body, object, None).is_empty();
    let is_stored = is_always_stored || is_sure_stored;
    // If no store runs, the exit puts back the old value, and types and scopes promise nothing.
    let is_undisturbed = |memory: &mut LoopMemory| {
        let bare = location.noted(Dict::EMPTY);
        is_stored || !memory.may_access(unit, shape, bare, Effects::WRITE, |op| own.contains(&op))
    };
    let sinks = may_sink && (!memory.may_stop && is_stored || is_private && is_undisturbed(memory));
    let has_loads = stores().count() < ops.len();
    (sinks || has_loads).then_some(())?;
    (readable.is_some() || !has_loads && is_always_stored).then_some(())?;

    // Only an access that is known to happen vouches for its alignment and its type.
    let least_aligned = ops.iter().map(|&op| body.flags(op)).min_by_key(|flags| flags.align())?;
    let jump = shape.entry_jump(body);
    let operands = [place.address];
    let load = NewOp::new(Opcode::LOAD, place.ty, &operands).flags(least_aligned);
    let load = NewOp { notes: if certain.is_some() { notes } else { Dict::EMPTY }, ..load };
    let first = match readable {
        Some(_) => unit.body.insert_value(Point::Before(jump), load),
        None => body.cx().poison(place.ty),
    };
    let body = &mut unit.body;
    let (mut variable, loaded) = trace(body, shape, place, first);
    for &exit in shape.exits.iter().filter(|_| sinks) {
        let operands = [variable.value_at_start(body, exit), place.address];
        let store = NewOp::new(Opcode::STORE, Type::VOID, &operands).flags(least_aligned);
        let notes = if is_stored { notes } else { Dict::EMPTY };
        body.insert(top_of(body, exit), NewOp { notes, ..store });
    }
    // A load may give what an earlier one does, so the later ones go first.
    loaded.into_iter().rev().for_each(|(load, value)| body.replace_op(load, value));
    for &op in ops.iter().filter(|_| sinks) {
        if body.is_live(op) {
            body.erase(op);
        }
    }
    if let Some(load) = body.defining_op(first).filter(|&load| body.has_no_uses(load)) {
        body.erase(load);
    }
    // A pointer that went through memory may now reach other ops directly.
    memory.alias.forget();
    Some(())
}

/// The variable that the place is, and the value of it that each load gives.
fn trace(
    body: &mut Body,
    shape: &LoopShape,
    place: &Place,
    first: Value,
) -> (SsaUpdater, Vec<(Op, Value)>) {
    let mut variable = SsaUpdater::new(place.ty, None);
    variable.define(shape.preheader, first);
    for &store in place.ops.iter().filter(|&&op| is_store(body, op)) {
        variable.define(body.block_of(store), body.operand(store, 0));
    }
    let (mut loaded, mut stored) = (Vec::new(), None);
    for &op in &place.ops {
        let block = body.block_of(op);
        match stored {
            _ if is_store(body, op) => stored = Some((block, body.operand(op, 0))),
            Some((home, value)) if home == block => loaded.push((op, value)),
            _ => loaded.push((op, variable.value_at_start(body, block))),
        }
    }
    (variable, loaded)
}
