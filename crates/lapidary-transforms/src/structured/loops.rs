//! Rules for the loops of scf and affine that run never, once, or to no purpose.

use lapidary_ir::dialects::{AffineFor, AffineParallel, AppliedMap, ScfFor, ScfParallel};
use lapidary_ir::{Body, Flags, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rules, is_from_outside, replace};

const COUNTED: &[Opcode] = &[Opcode::SCF_FOR, Opcode::AFFINE_FOR];

pub(super) const RULES: Rules = &[
    ("Loops of one iteration dissolved", run_once, COUNTED),
    ("Results of loops that are sure to run", forward_last_yield, COUNTED),
    (
        "Parallel loops of at most one iteration dissolved",
        parallel,
        &[Opcode::SCF_PARALLEL, Opcode::SCF_FORALL],
    ),
    (
        "Affine parallel loops without iterations erased",
        idle_affine_parallel,
        &[Opcode::AFFINE_PARALLEL],
    ),
    ("Conditions known in the body of a while", use_condition, &[Opcode::SCF_WHILE]),
];

/// Whether `upper` is `lower + step`, without wrapping.
fn is_one_step(body: &Body, view: &ScfFor<'_>) -> bool {
    let exact = if view.unsigned { Flags::NUW } else { Flags::NSW };
    body.operands_of(view.upper, Opcode::ADD) == Some([view.lower, view.step])
        && body.flags_of(view.upper).contains(exact)
        && body.known_number(view.step).is_some_and(|step| step > 0)
}

fn run_once(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let is_once = body.trip_count(op, body.operands(op)) == Some(1);
    let (first, inits) = match ScfFor::of(body, op) {
        Some(view) => (is_once || is_one_step(body, &view)).then_some((view.lower, view.inits))?,
        None => {
            let view = AffineFor::of(body, op).filter(|_| is_once)?;
            (body.cx.index(view.lower.known_extreme(body, i64::max)?), view.inits)
        }
    };
    let (args, region) = ([&[first], inits].concat(), body.regions(op)[0]);
    let end = body.hoist_region(region, &args, op)?;
    let results = body.operands(end).to_vec();
    replace(body, op, &results)
}

/// A loop that runs at least once gives what it yields, if that comes from outside.
fn forward_last_yield(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    body.results(op).next()?;
    body.trip_count(op, body.operands(op)).filter(|&trips| trips > 0)?;
    let end = body.last_op(body.region_entry(op, 0)?)?;
    let pairs = body.results(op).zip(body.operands(end).iter().copied());
    let known: Vec<(Value, Value)> = pairs
        .filter(|&(result, value)| !body.is_unused(result) && is_from_outside(body, op, value))
        .collect();
    known.iter().for_each(|&(result, value)| body.replace_all_uses(result, value));
    known.first().map(|_| Rewrite::Done)
}

fn parallel(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let view = ScfParallel::of(body, op)?;
    let distance = |dim: usize| match view.lower[dim] == view.upper[dim] {
        true => Some(0),
        false => {
            body.known_number(view.upper[dim])?.checked_sub(body.known_number(view.lower[dim])?)
        }
    };
    let mut dims = 0..view.lower.len();
    if dims.clone().any(|dim| distance(dim).is_some_and(|distance| distance <= 0)) {
        let inits = view.inits.to_vec();
        return replace(body, op, &inits);
    }
    let is_once =
        |dim| distance(dim).zip(body.known_number(view.steps[dim])).is_some_and(|it| it.0 <= it.1);
    let is_mapped = body.property(op, lapidary_ir::Name::MAPPING).is_some();
    if !dims.all(is_once)
        || is_mapped
        || body.opcode(op) == Opcode::SCF_FORALL && !view.inits.is_empty()
    {
        return None;
    }
    let (lower, mut results, region) =
        (view.lower.clone(), view.inits.to_vec(), body.regions(op)[0]);
    let reduce = body.hoist_region(region, &lower, op)?;
    for (index, result) in results.iter_mut().enumerate() {
        let (combiner, pair) =
            (body.regions(reduce)[index], [*result, body.operand(reduce, index)]);
        let end = body.hoist_region(combiner, &pair, op)?;
        *result = body.operand(end, 0);
    }
    replace(body, op, &results)
}

fn idle_affine_parallel(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let view = AffineParallel::of(body, op).filter(|view| view.reductions.is_empty())?;
    let value = |bound: AppliedMap<'_>, expr| {
        bound.map.evaluate(body.cx, expr, &|input| body.known_number(*bound.operands.get(input)?))
    };
    let is_empty = view.lower_groups.iter().zip(&view.upper_groups).any(|(lower, upper)| {
        let start = lower.iter().filter_map(|&expr| value(view.lower, expr)).max();
        let end = upper.iter().filter_map(|&expr| value(view.upper, expr)).min();
        start.zip(end).is_some_and(|(start, end)| start >= end)
    });
    is_empty.then(|| replace(body, op, &[]))?
}

/// A condition that is also handed on is true in the body, and false after the loop.
fn use_condition(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let test = body.last_op(body.region_entry(op, 0)?)?;
    let (&condition, passed) = body.operands(test).split_first()?;
    let receivers =
        body.block_args(body.region_entry(op, 1)?).iter().copied().zip(body.results(op));
    let (_, (arg, result)) = passed.iter().zip(receivers).find(|&(&value, (arg, result))| {
        value == condition && !(body.is_unused(arg) && body.is_unused(result))
    })?;
    body.replace_all_uses(arg, Value::TRUE);
    body.replace_all_uses(result, Value::FALSE);
    Some(Rewrite::Done)
}
