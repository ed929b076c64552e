//! Rules for any op with regions, written against the region interfaces alone.

use lapidary_ir::{Body, Effects, Name, Op, Opcode, Transfer, Type, Value};
use lapidary_pass::{ANY_WITH_REGIONS, Rewrite, Rewriter};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Rules, is_from_outside, replace};
use crate::edit::cfg::{append_jump, split_after, takes_branches};

pub(super) const RULES: Rules = &[
    ("Decided region ops dissolved", dissolve, &[ANY_WITH_REGIONS]),
    ("Invariant carried values forwarded", forward_invariants, &[ANY_WITH_REGIONS]),
    ("Equal carried values merged", merge_equals, &[ANY_WITH_REGIONS]),
    ("Unused carried values removed", remove_unused, &[ANY_WITH_REGIONS]),
    ("Regions spliced into their parent", splice, &[Opcode::SCF_EXECUTE_REGION]),
    ("Scopes without allocations dissolved", drop_scope, &[Opcode::MEMREF_ALLOCA_SCOPE]),
];

/// The transfer that is sure to be taken from a place, if it gives every receiver a value.
fn decided(body: &Body, op: Op, from: Op) -> Option<Transfer> {
    let flow = body.region_flow(op)?;
    let taken = (flow.taken)(body, op, from, body.operands(from))?;
    let transfer = (flow.transfers)(body, op, from).into_iter().nth(taken)?;
    (transfer.passed.len() == transfer.receivers(body, op).len()).then_some(transfer)
}

fn passed(body: &Body, from: Op, transfer: &Transfer) -> SmallVec<[Value; 4]> {
    body.operands(from)[transfer.passed.clone()].into()
}

/// An op that is sure to run no region, or one block once, gives way to what it runs.
fn dissolve(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let own = body.own_effects(body.symbols, op) - Effects::DIVERGE;
    if !own.is_pure() || body.property(op, Name::NO_INLINE).is_some() {
        return None;
    }
    run_in_place(body, op)
}

fn run_in_place(body: &mut Body, op: Op) -> Option<Rewrite> {
    let entering = decided(body, op, op)?;
    let args = passed(body, op, &entering);
    let Some(region) = entering.to else { return replace(body, op, &args) };
    let exit = body.last_op(body.entry_of(region)?).filter(|&last| body.is_region_exit(last))?;
    let leaving = decided(body, op, exit).filter(|leaving| leaving.to.is_none())?;
    if body.opcode(exit) == Opcode::UNKNOWN {
        return None;
    }
    body.hoist_region(region, &args, op)?;
    let results = passed(body, exit, &leaving);
    replace(body, op, &results)
}

fn drop_scope(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let may_allocate = |inner| {
        body.opcode(inner) == Opcode::MEMREF_ALLOCA || body.opcode(inner) == Opcode::UNKNOWN
    };
    let blocks = body.blocks_within(*body.regions(op).first()?);
    if blocks.into_iter().flat_map(|block| body.ops(block)).any(may_allocate) {
        return None;
    }
    run_in_place(body, op)
}

/// The blocks of an `scf.execute_region` join those around it.
fn splice(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (block, &region) = (body.block_of(op), body.regions(op).first()?);
    let (outer, entry) = (body.region_of(block), body.entry_of(region)?);
    if !takes_branches(body, outer) || body.property(op, Name::NO_INLINE).is_some() {
        return None;
    }
    body.carrier(op)?;
    let (exits, blocks): (Vec<_>, Vec<_>) =
        (body.region_exits(region).collect(), body.blocks(region).collect());
    let rest = split_after(body, op);
    blocks.into_iter().for_each(|inner| body.place_block(inner, outer, Some(rest)));
    let types: Vec<Type> = body.results(op).map(|result| body.ty(result)).collect();
    let results: Vec<Value> = types.into_iter().map(|ty| body.add_block_arg(rest, ty)).collect();
    for (from, to) in exits.into_iter().map(|exit| (exit, rest)).chain([(op, entry)]) {
        let (args, source) = (body.operands(from).to_vec(), body.block_of(from));
        append_jump(body, source, from, to, &args);
        body.replace_results(from, &results);
    }
    Some(Rewrite::Done)
}

/// Each receiver of an op with what one transfer gives it; nothing if the op makes it.
fn deliveries(body: &Body, op: Op) -> Vec<(Value, Option<Value>)> {
    let mut found = Vec::new();
    for (from, transfer) in body.all_transfers(op) {
        let given = |index| transfer.operand_for(index).map(|at| body.operand(from, at));
        let receivers = transfer.receivers(body, op).into_iter().enumerate();
        found.extend(receivers.map(|(index, receiver)| (receiver, given(index))));
    }
    found
}

/// How often the search for invariant values goes round before it gives up.
const MAX_ROUNDS: usize = 16;

/// An argument or result that can only ever be one value from outside is that value.
fn forward_invariants(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let deliveries = deliveries(body, op);
    let receivers: FxHashSet<Value> = deliveries.iter().map(|delivery| delivery.0).collect();
    // A receiver is absent until something reaches it, and `None` once two values have.
    let mut known: FxHashMap<Value, Option<Value>> = FxHashMap::default();
    (0..MAX_ROUNDS).find(|_| {
        let mut settled = true;
        for &(receiver, given) in &deliveries {
            let given = match given {
                Some(value) if receivers.contains(&value) => known.get(&value).copied(),
                other => Some(other.filter(|&value| is_from_outside(body, op, value))),
            };
            let Some(given) = given else { continue };
            let joined = given.filter(|_| known.get(&receiver).is_none_or(|&old| old == given));
            settled &= known.insert(receiver, joined) == Some(joined);
        }
        settled
    })?;
    let mut done = None;
    for (receiver, _) in deliveries {
        if let Some(&Some(value)) = known.get(&receiver).filter(|_| !body.is_unused(receiver)) {
            body.replace_all_uses(receiver, value);
            done = Some(Rewrite::Done);
        }
    }
    done
}

/// Two results, or two arguments of one region, that are always given the same values are one.
fn merge_equals(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    body.further_results(op).first()?;
    let deliveries = deliveries(body, op);
    let mut histories: FxHashMap<Value, Vec<Option<Value>>> = FxHashMap::default();
    deliveries.iter().for_each(|&(to, given)| histories.entry(to).or_default().push(given));
    let (mut first_with, mut done) = (FxHashMap::default(), None);
    for (receiver, _) in deliveries {
        let Some(history) = histories.remove(&receiver).filter(|it| !it.contains(&None)) else {
            continue;
        };
        if !body.is_unused(receiver) {
            let first =
                *first_with.entry((body.defining_block(receiver), history)).or_insert(receiver);
            body.replace_all_uses(receiver, first);
            done = done.or((first != receiver).then_some(Rewrite::Done));
        }
    }
    done
}

/// Arguments and results that are only handed on, to others of their kind, go.
fn remove_unused(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    body.carrier(op)?;
    let transfers = body.all_transfers(op);
    let mut handed_on = FxHashSet::default();
    for (from, transfer) in &transfers {
        handed_on.extend(transfer.passed.clone().map(|index| (*from, index)));
    }
    let is_needed = |&value: &Value| {
        body.uses(value).any(|slot| !handed_on.contains(&(body.user(slot), body.use_index(slot))))
    };
    let deliveries = deliveries(body, op);
    let mut pending: Vec<Value> = deliveries.iter().map(|it| it.0).filter(is_needed).collect();
    if pending.len() == deliveries.len() {
        return None;
    }
    let mut sources: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    deliveries.iter().for_each(|&(to, given)| sources.entry(to).or_default().extend(given));
    while let Some(needed) = pending.pop() {
        pending.extend(sources.remove(&needed).unwrap_or_default());
    }
    (body.remove_carried_values(op, |value| sources.contains_key(&value)) > 0)
        .then_some(Rewrite::Done)
}
