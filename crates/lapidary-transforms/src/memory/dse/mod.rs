//! Dead store elimination.
//!
//! A write goes if every path from it overwrites the place, or ends the life of its object, before
//! anything can read it; or if the place holds that value already. An object that is never read goes
//! with its writes. Volatile and atomic stores stay, and so does what a caller could see after an
//! exception. In a function that calls `setjmp` only unread objects go.

mod overwritten;
mod unread;

use lapidary_analysis::{
    Alias, AliasAnalysis, BulkOp, Iteration, Location, MemorySsa, MemoryState, Span,
};
use lapidary_ir::{Body, DebugKind, Effects, Name, Op, Touches};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

pub(super) use self::overwritten::Overwrites;
use super::content::Content;

pass! {
    /// Erases writes that nothing can read or that change nothing, and objects that are never read.
    pub struct Dse("dse") {}
    const DEAD = "Stores that nothing reads";
    const IDLE = "Stores that change nothing";
    const OBJECTS = "Objects that are never read";
}

impl Pass for Dse {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let erased = unread::erase_objects(body, cx.symbols(), cx.function());
        cx.add(OBJECTS, erased);
        let memory = super::memory_ssa(body, cx);
        let Some(overwrites) = Overwrites::new(body, cx, &memory.aliases) else { return Ok(()) };
        for &op in overwrites.writes() {
            if overwrites.is_dead(body, op) {
                forget_variables(body, &memory.aliases, op);
                cx.count(DEAD);
            } else if changes_nothing(body, &memory, op) == Some(true) {
                cx.count(IDLE);
            } else {
                continue;
            }
            body.erase(op);
        }
        Ok(())
    }
}

/// Hides from the debugger the variables that `write` assigns. A declaration holds for the whole
/// function, so without the write it would show an old value.
fn forget_variables(body: &mut Body, aliases: &AliasAnalysis<'_>, write: Op) {
    if !body.has_debug_records() {
        return;
    }
    let Some(place) = written_place(body, aliases, write) else { return };
    for (object, _) in aliases.origins(body, place.base) {
        let is_declaration = |&record: &_| body.debug_record(record).kind == DebugKind::Declare;
        let declarations: Vec<_> = body.debug_users(object).filter(is_declaration).collect();
        declarations.into_iter().for_each(|record| body.erase_debug_record(record));
    }
}

/// The place that an op writes, if it has no other effect but to read.
pub(crate) fn written_place(body: &Body, aliases: &AliasAnalysis<'_>, op: Op) -> Option<Location> {
    if let Some(access) = aliases.access(body, op) {
        return access.stored.and_then(|_| aliases.location(body, op));
    }
    if let Some(bulk) = BulkOp::of(body, aliases.symbols(), op) {
        return Some(bulk.target(body).noted(body.notes(op)));
    }
    if body.has_traits(op, lapidary_ir::Traits::CALL)
        || !body.has_no_uses(op)
        || !body.regions(op).is_empty()
    {
        return None;
    }
    body.cx().registry().interface::<Touches>().get(body.opcode(op))?;
    let (effects, footprint) = (body.effects(aliases.symbols(), op), aliases.footprint(body, op));
    let mut written = footprint.places.iter().filter(|place| place.1.contains(Effects::WRITE));
    let &(place, _) = written.next()?;
    let is_alone = written.next().is_none()
        && footprint.escaped.iter().all(|kind| !kind.1.contains(Effects::WRITE))
        && !body.has_traits(op, lapidary_ir::Traits::TERMINATOR);
    (is_alone && effects.always_continues()).then_some(place)
}

/// Whether a store writes what was read from its place, or what the last write left there.
fn changes_nothing(body: &Body, memory: &MemorySsa<'_>, store: Op) -> Option<bool> {
    let aliases = &memory.aliases;
    let (value, location) = (aliases.access(body, store)?.stored?, aliases.location(body, store)?);
    // A store also gives its place a type, on which later reads rely.
    let tag = |op| body.cx().md_attr(body.notes(op), Name::TBAA);
    if let Some(load) = body.defining_op(value)
        && let Some(read) = aliases.location(body, load)
        && (read.base == location.base || matches!(read.span, Span::Element(_)))
        && aliases.alias(body, read, location, Iteration::Same) == Alias::Must
    {
        return Some(
            tag(load) == tag(store)
                && memory.is_unchanged(body, location.noted(Default::default()), load, store),
        );
    }
    if !value.is_const() {
        return None;
    }
    let state = memory.last_change(body, store, location.noted(Default::default()))?;
    let MemoryState::Write(earlier) = state else { return None };
    let is_there = match Content::in_state(body, aliases, state, location, body.ty(value))? {
        Content::Value(held) => held == value,
        Content::Repeated { byte, .. } => body.cx().is_zero(byte) && body.cx().is_zero(value),
        _ => false,
    };
    Some(is_there && (tag(earlier).is_none() || tag(earlier) == tag(store)))
}
