//! Rules by which an op with regions gives way to what it runs.

use lapidary_ir::{Body, Effects, Name, Op, Opcode, Transfer, Type, Value};
use lapidary_pass::{ANY_WITH_REGIONS, Rewrite, Rewriter};
use smallvec::SmallVec;

use super::{Rules, replace};
use crate::edit::cfg::{append_jump, split_after, takes_branches};

pub(super) const RULES: Rules = &[
    ("Decided region ops dissolved", dissolve, &[ANY_WITH_REGIONS]),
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
