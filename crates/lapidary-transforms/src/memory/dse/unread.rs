//! Objects that are only written, compared with null, and freed.

use lapidary_analysis::{AliasAnalysis, Allocation, PointerUse, Release, for_each_pointer_use};
use lapidary_ir::{
    AllocatesSlot, Body, Effects, IntPredicate, Intrinsic, Op, Opcode, Symbol, Symbols, Value,
};

use super::written_place;
use crate::edit::cfg::erase_call;

/// An object may be unread once the one that held its address is gone. This bounds such chains.
const MAX_ROUNDS: usize = 4;

/// Erases those objects with their uses, and returns their number.
pub(super) fn erase_objects(body: &mut Body, symbols: &Symbols, function: Symbol) -> usize {
    let (aliases, slots) = (
        AliasAnalysis::new(symbols, function),
        symbols.cx().registry().interface::<AllocatesSlot>(),
    );
    let allocates = |&op: &Op| {
        slots.get(body.opcode(op)).is_some_and(|slot| slot.0(body, op).is_some())
            || body.info(op).effects.contains(Effects::ALLOCATE)
                && Allocation::of(body, symbols, function, op).is_some()
    };
    let mut objects: Vec<Op> = body.all_ops().filter(allocates).collect();
    let count = objects.len();
    for _ in 0..MAX_ROUNDS {
        let before = objects.len();
        objects.retain(|&object| {
            let Some(users) = dispensable_users(body, &aliases, object) else { return true };
            for (user, answer) in users.into_iter().rev().chain([(object, None)]) {
                match answer {
                    _ if !body.is_live(user) => {}
                    Some(answer) => body.replace_op(user, answer),
                    None => erase_call(body, user),
                }
            }
            false
        });
        if objects.len() == before {
            break;
        }
    }
    count - objects.len()
}

/// Every op that uses the object, with what a comparison gives, if none reads it or lets it out.
fn dispensable_users(
    body: &Body,
    aliases: &AliasAnalysis<'_>,
    maker: Op,
) -> Option<Vec<(Op, Option<Value>)>> {
    let (symbols, function, object) = (aliases.symbols(), aliases.function(), body.result(maker));
    let allocation = Allocation::of(body, symbols, function, maker);
    let mut users = Vec::new();
    for_each_pointer_use(body, symbols, object, |slot, kind| {
        let user = body.user(slot);
        let is_dispensable = match kind {
            PointerUse::Returns => false,
            PointerUse::Derives(_) => {
                body.use_edge(slot).is_none() && body.opcode(user) != Opcode::SELECT
            }
            _ if body.opcode(user) == Opcode::ICMP => {
                allocation.filter(|allocation| allocation.can_succeed(body.cx()))?;
                users.push((user, Some(compared_with_null(body, user, object)?)));
                return Some(());
            }
            _ if matches!(
                body.intrinsic(symbols, user),
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
            ) =>
            {
                true
            }
            _ => match written_place(body, aliases, user) {
                Some(place) => aliases.object(body, place.base) == object,
                None => {
                    let release = Release::of(body, symbols, function, user)?;
                    release.family == allocation?.family
                        && aliases.object(body, release.object) == object
                }
            },
        };
        is_dispensable.then(|| users.push((user, None)))
    })?;
    Some(users)
}

fn compared_with_null(body: &Body, comparison: Op, object: Value) -> Option<Value> {
    let (predicate, left, right) = body.as_icmp(body.result(comparison))?;
    (predicate.is_equality() && left == object && body.cx().is_zero(right))
        .then(|| (predicate == IntPredicate::Ne).into())
}
