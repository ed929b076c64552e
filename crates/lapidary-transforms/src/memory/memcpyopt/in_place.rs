//! Builds a temporary in the place that it is then copied to.
//!
//! ```text
//! call @make(ptr %temporary)
//! memcpy(%result, %temporary)    =>    call @make(ptr %result)
//! ```
//!
//! All uses of the temporary lie before the copy in its block, and nothing there touches the
//! destination. If control may leave on the way, the destination must be one that nobody then reads.

use lapidary_analysis::{AliasAnalysis, BulkOp, Iteration, Location, MemorySsa, Origin, Reach};
use lapidary_ir::{Attr, Body, Def, Effects, Flags, Intrinsic, Name, Op, Opcode, Point, Value};

use super::{SlotUses, ensure_alignment, forget_variables, frame_slot};
use crate::edit::builder::{Builder, aligned_argument};

/// How many ops before the copy the first use of the temporary may be.
const MAX_OPS: usize = 128;

pub(super) fn build_in_destination(
    body: &mut Body,
    memory: &mut MemorySsa<'_>,
    reach: &Reach,
    op: Op,
) -> Option<()> {
    let (aliases, symbols) = (&memory.aliases, memory.aliases.symbols());
    let copy = BulkOp::of(body, symbols, op)?;
    let ((slot, size), target) = (frame_slot(body, copy.from)?, copy.target(body));
    if target.size() != Some(size)
        || body.ty(copy.to) != body.ty(copy.from)
        || aliases.object(body, copy.to) == copy.from
    {
        return None;
    }
    let uses = SlotUses::of(body, symbols, copy.from)?;
    let block = body.block_of(op);
    let derivations = uses
        .derived
        .iter()
        .map(|&derived| body.defining_op(derived).filter(|&op| body.opcode(op) == Opcode::GEP));
    let users = uses.accesses.iter().map(|access| Some(access.0)).chain(derivations);
    let mut first = op;
    for user in users {
        let user = user.filter(|&user| body.block_of(user) == block && !body.precedes(op, user))?;
        first = if body.precedes(user, first) { user } else { first };
    }
    let is_start = |op| body.intrinsic(symbols, op) == Some(Intrinsic::LifetimeStart);
    // In a loop the temporary could carry something over from the last iteration.
    let is_renewed = |&marker: &Op| {
        is_start(marker) && body.block_of(marker) == block && body.precedes(marker, first)
    };
    if first == op
        || reach.may_repeat(block) && !uses.markers.iter().any(is_renewed)
        || !memory.dominators.is_available(body, target.base, first)
    {
        return None;
    }
    let (mut late_start, mut leaves) = (None, Effects::empty());
    let between = std::iter::successors(Some(first), |&next| body.next_op(next))
        .take_while(|&next| next != op);
    for (distance, next) in between.enumerate() {
        leaves |= body.effects(symbols, next) & (Effects::UNWIND | Effects::DIVERGE);
        if is_start(next)
            && body.operands(next).last() == Some(&target.base)
            && late_start.is_none()
        {
            late_start = Some(next);
        } else if distance == MAX_OPS
            || !aliases.effects_on(body, next, target, Iteration::Same).is_empty()
        {
            return None;
        }
    }
    if !leaves.is_empty() && !is_private(body, aliases, target, leaves) {
        return None;
    }
    ensure_alignment(
        body,
        copy.to,
        aligned_argument(body, symbols, op, 0).align,
        body.flags(slot).align()?,
    )?;

    if let Some(marker) = late_start {
        let (old, operands) = (body.describe(marker), body.operands(marker).to_vec());
        let new = lapidary_ir::NewOp::new(old.opcode, old.ty, &operands)
            .props(old.props)
            .located_like(body, marker);
        let new = body.insert(Point::Before(first), new);
        memory.insert(body, new);
        body.erase(marker);
    }
    let address: Value = match memory.dominators.is_available(body, copy.to, first) {
        true => copy.to,
        false => Builder::before(body, symbols.cx(), first).offset(
            target.base,
            target.start,
            Flags::NONE,
        ),
    };
    uses.forget_aliasing(body);
    forget_variables(body, copy.from);
    uses.markers.iter().chain([&op]).for_each(|&doomed| body.erase(doomed));
    body.replace_op(slot, address);
    Some(())
}

/// Whether a place can be written early, though the function may then be left in these ways.
fn is_private(body: &Body, aliases: &AliasAnalysis<'_>, place: Location, leaves: Effects) -> bool {
    let cx = body.cx();
    let size = match (aliases.origin(body, place.base), body.def(place.base)) {
        (Origin::Restricted, Def::Arg(_, index)) => {
            let attrs = aliases.param_attrs(index as usize);
            let is_unseen =
                !leaves.contains(Effects::UNWIND) || cx.has_attr(attrs, Name::DEAD_ON_UNWIND);
            let size = match cx.attr(attrs, Name::SRET) {
                Some(Attr::Type(ty)) => cx.layout(ty).map(|layout| layout.size),
                _ => cx.int_attr(attrs, Name::DEREFERENCEABLE),
            };
            size.filter(|_| is_unseen && cx.has_attr(attrs, Name::WRITABLE))
        }
        _ => frame_slot(body, place.base).map(|(_, size)| size),
    };
    let whole = |size| Location::new(body, place.base, lapidary_analysis::Span::Bytes(size));
    size.is_some_and(|size| place.offset_in(whole(size)).is_some())
}
