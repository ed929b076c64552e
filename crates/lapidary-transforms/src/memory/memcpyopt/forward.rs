//! Reading from where the bytes came from.

use lapidary_analysis::{
    Alias, BulkOp, Capture, Iteration, Location, MemorySsa, MemoryState, Span, may_call_builtin,
};
use lapidary_ir::{Attr, Body, Intrinsic, Name, Op, Tail, Value};
use lapidary_pass::Statistic;

use super::{ERASED, FORWARDED, TO_FILL, ensure_alignment, frame_slot};
use crate::edit::builder::{Builder, aligned_argument};
use crate::edit::intrinsics::{self, Site};
use crate::memory::content::is_undefined;

/// Puts the call that gives `new` in the place of `old`.
fn replace(body: &mut Body, memory: &mut MemorySsa<'_>, old: Op, new: Value) -> Option<Op> {
    let new = body.defining_op(new)?;
    memory.insert(body, new);
    body.erase(old);
    Some(new)
}

/// Simplifies a copy by what last wrote its source. Returns what was done, and what stands in its place.
pub(super) fn source(
    body: &mut Body,
    memory: &mut MemorySsa<'_>,
    op: Op,
) -> Option<(Statistic, Option<Op>)> {
    let (aliases, symbols) = (&memory.aliases, memory.aliases.symbols());
    let copy = BulkOp::of(body, symbols, op)?;
    let (read, written) = (copy.source(body)?, copy.target(body));
    let state = memory.last_change(body, op, read)?;
    if is_undefined(body, aliases, state, read) {
        body.erase(op);
        return Some((ERASED, None));
    }
    let MemoryState::Write(earlier) = state else { return None };
    let first = BulkOp::of(body, symbols, earlier)?;
    let is_whole = (first.to, first.length) == (copy.from, copy.length);
    let offset = if is_whole { 0 } else { read.offset_in(first.target(body))? };
    let (to, site) = (aligned_argument(body, symbols, op, 0), Site::before(op));
    let Some(origin) = first.source(body) else {
        let fill = intrinsics::fill(body, symbols, site, to, first.from, copy.length);
        replace(body, memory, op, fill);
        return Some((TO_FILL, None));
    };
    let origin =
        Location { start: origin.start.checked_add_unsigned(offset)?, span: read.span, ..origin };
    // The search starts before the first copy, which does not write its own source unless it is a move.
    let is_intact = match first.kind {
        Intrinsic::Memcpy => memory.is_unchanged_after(body, origin, earlier, op),
        _ => memory.is_unchanged(body, origin, earlier, op),
    };
    if !is_intact || (origin.base, origin.start) == (read.base, read.start) {
        return None;
    }
    let overlap = aliases.alias(body, origin, written, Iteration::Same);
    if overlap == Alias::Must {
        body.erase(op);
        return Some((ERASED, None));
    }
    let may_overlap = overlap == Alias::May && !aliases.is_constant(body, origin);
    // A move of many bytes is a call, where two copies might have been a few instructions.
    let may_move = || {
        frame_slot(body, read.base).is_some()
            && may_call_builtin(symbols, aliases.function(), "memmove")
    };
    if may_overlap && copy.kind == Intrinsic::Memcpy && !may_move() {
        return None;
    }
    let start = aligned_argument(body, symbols, earlier, 1);
    let from = Builder::before(body, symbols.cx(), op).inside(start, offset);
    let new = intrinsics::copy(body, symbols, site, [to, from], copy.length, may_overlap);
    Some((FORWARDED, replace(body, memory, op, new)))
}

/// Turns a move between places that do not overlap into a copy.
pub(super) fn without_overlap(body: &mut Body, memory: &mut MemorySsa<'_>, op: Op) -> Option<Op> {
    let symbols = memory.aliases.symbols();
    let copy = BulkOp::of(body, symbols, op).filter(|copy| copy.kind == Intrinsic::Memmove)?;
    if memory.aliases.may_write(body, op, copy.source(body)?, Iteration::Same) {
        return None;
    }
    let ends = [0, 1].map(|position| aligned_argument(body, symbols, op, position));
    let new = intrinsics::copy(body, symbols, Site::before(op), ends, copy.length, false);
    replace(body, memory, op, new)
}

/// Passes originals in place of the copies that a call only reads. Returns how many.
pub(super) fn arguments(body: &mut Body, memory: &MemorySsa<'_>, call: Op) -> usize {
    (1..body.operands(call).len())
        .filter_map(|operand| argument(body, memory, call, operand - 1))
        .count()
}

fn argument(body: &mut Body, memory: &MemorySsa<'_>, op: Op, index: usize) -> Option<()> {
    let (aliases, symbols) = (&memory.aliases, memory.aliases.symbols());
    let (cx, temporary) = (symbols.cx(), body.operand(op, index + 1));
    let (slot, slot_size) = frame_slot(body, temporary)?;
    let call = body.as_call(symbols, op).filter(|call| index < call.args.len())?;
    let has = |key| call.arg_attr(index, key).is_some();
    let (size, align) = match (call.arg_attr(index, Name::BYVAL), call.arg_attr(index, Name::ALIGN))
    {
        (Some(Attr::Type(ty)), Some(Attr::Int(align))) => (cx.layout(ty)?.size, align),
        (None, _)
            if has(Name::NOALIAS)
                && has(Name::READONLY)
                && Capture::by_call(cx, &call, index).is_empty() =>
        {
            (slot_size, body.flags(slot).align()?)
        }
        _ => return None,
    };
    let read = Location::new(body, temporary, Span::Bytes(size));
    let MemoryState::Write(earlier) = memory.last_change(body, op, read)? else { return None };
    let copy = BulkOp::of(body, symbols, earlier).filter(|copy| copy.kind == Intrinsic::Memcpy)?;
    let origin = Location { span: read.span, ..copy.source(body)? };
    let is_as_good = read.offset_in(copy.target(body)) == Some(0)
        && copy.from != temporary
        && body.ty(copy.from) == body.ty(temporary)
        && body.flags(op).tail() != Tail::Must
        && memory.is_unchanged_after(body, origin, earlier, op)
        && (has(Name::BYVAL) || !aliases.may_write(body, op, origin, Iteration::Same));
    let from = Some(aligned_argument(body, symbols, earlier, 1)).filter(|_| is_as_good)?;
    ensure_alignment(body, from.address, from.align, align)?;
    body.set_operand(op, index + 1, from.address);
    body.set_notes(op, read.noted(body.notes(op)).unscoped(body).notes);
    Some(())
}
