//! Puts a vector loop before the old one, which runs the iterations that are left over, or all of
//! them if they are too few or the accesses overlap.

use lapidary_ir::{
    Block, Body, Flags, IntPredicate, NewOp, Op, Opcode, Point, Symbols, Type, Value,
};
use rustc_hash::FxHashMap;

use super::accesses::Check;
use super::plan::{Carried, Counter, Plan, always_runs};
use super::reductions::Reduction;
use super::widen::{Widener, after_steps};
use crate::edit::cfg::{Args, append_branch, append_jump, forget_assignments};
use crate::edit::lanes::{self, vector_type};
use crate::loops::{Expander, LoopShape, LoopUnit};

/// Computes whether a check is passed.
fn passes(unit: &mut LoopUnit, at: &mut Expander, check: Check, lanes: u32) -> Value {
    match check {
        Check::Lead { lead, size } => {
            let (lead, body) = (at.expand(unit, lead), &mut unit.body);
            let [one, reach] =
                [1, size as u64 * u64::from(lanes) - 1].map(|it| body.cx().uint(body.ty(lead), it));
            let beyond = at.binary(body, Opcode::SUB, lead, one);
            at.compare(body, IntPredicate::Uge, beyond, reach)
        }
        Check::Apart { gap, lengths: [first, second] } => {
            let ([gap, first, second], body) =
                ([gap, first, second].map(|it| at.expand(unit, it)), &mut unit.body);
            let back = at.binary(body, Opcode::SUB, body.cx().zero(body.ty(gap)), gap);
            let [ahead, behind] = [(gap, first), (back, second)]
                .map(|(distance, length)| at.compare(body, IntPredicate::Uge, distance, length));
            at.binary(body, Opcode::AND, ahead, behind)
        }
    }
}

/// Joins the lanes of a reduction, by halves.
fn total(
    body: &mut Body,
    at: &Expander,
    reduction: &Reduction,
    mut parts: Value,
    mut lanes: u32,
) -> Value {
    while lanes > 1 {
        let half = lanes / 2;
        let halves =
            [0..half, half..lanes].map(|positions| lanes::shuffle(body, at, parts, positions));
        let flags = reduction.flags.without(Flags::NINF | Flags::NNAN);
        (parts, lanes) = (
            at.build(body, NewOp::new(reduction.opcode, body.ty(halves[0]), &halves).flags(flags)),
            half,
        );
    }
    lanes::extract(body, at, parts, 0)
}

/// An argument of the vector loop.
struct Variable {
    start: Value,
    next: Value,
}

/// Gives the vector loop a counter for each lane. Returns it, and the value that it stands for.
fn count_lanes(
    body: &mut Body,
    [once, each]: [&Expander; 2],
    group: Block,
    (start, step): (Value, Value),
    lanes: u32,
) -> (Variable, Value) {
    let (ty, is_pointer) = (body.ty(step), body.ty(start) != body.ty(step));
    let numbers: Vec<Value> = (0..lanes).map(|lane| body.cx().uint(ty, lane.into())).collect();
    let (numbers, steps) =
        (lanes::gather(body, once, &numbers), lanes::splat(body, once, step, lanes));
    let (offsets, starts) =
        (once.binary(body, Opcode::MUL, numbers, steps), lanes::splat(body, once, start, lanes));
    let stride = once.binary(body, Opcode::MUL, step, body.cx().uint(ty, lanes.into()));
    let strides = lanes::splat(body, once, stride, lanes);
    let current = body.add_block_arg(group, body.ty(offsets));
    let next = each.binary(body, Opcode::ADD, current, strides);
    if !is_pointer {
        return (
            Variable { start: once.binary(body, Opcode::ADD, starts, offsets), next },
            current,
        );
    }
    let (operands, props) = ([starts, current], body.cx().byte_gep_props());
    let addresses =
        each.build(body, NewOp::new(Opcode::GEP, body.ty(starts), &operands).props(props));
    (Variable { start: offsets, next }, addresses)
}

pub(super) fn vectorize(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    plan: &Plan,
    lanes: u32,
) {
    let (cx, latch) = (symbols.cx(), unit.body.edge_op(shape.back));
    let number = |number: u64| cx.uint(Type::I64, number);
    unit.close_debug_records(shape);
    let blocks: Vec<(Block, bool)> =
        unit.blocks(shape).iter().map(|&block| (block, always_runs(unit, shape, block))).collect();
    let ops: Vec<Op> = unit.ops(shape).collect();

    let mut before = Expander::before(shape.entry_jump(&unit.body));
    let count = unit.evolution(symbols).truncate(plan.count, 64);
    let count = before.expand(unit, count);
    let count = before.freeze(&mut unit.body, count);
    let mut may_run = before.compare(
        &mut unit.body,
        IntPredicate::Uge,
        count,
        number(u64::from(lanes) - u64::from(!plan.needs_last)),
    );
    for &check in &plan.memory.checks {
        let passed = passes(unit, &mut before, check, lanes);
        let passed = before.freeze(&mut unit.body, passed);
        may_run = before.binary(&mut unit.body, Opcode::AND, may_run, passed);
    }
    let mut expand =
        |(start, step): Counter| (before.expand(unit, start), before.expand(unit, step));
    let walk =
        |op: &Op| plan.memory.accesses.get(op)?.walk.map(|walk| (*op, (walk.start, walk.step)));
    let walks: FxHashMap<Op, _> =
        ops.iter().filter_map(walk).map(|(op, walk)| (op, expand(walk))).collect();
    let resumed: Vec<_> = plan
        .carried
        .iter()
        .map(|kind| if let Carried::Counter(it) = *kind { Some(expand(it)) } else { None })
        .collect();
    let mut counted: Vec<(Value, Counter)> =
        plan.counters.iter().map(|(&value, &counter)| (value, counter)).collect();
    counted.sort_by_key(|(value, _)| lapidary_ir::Handle::index(*value));
    let counted: Vec<_> =
        counted.into_iter().map(|(value, counter)| (value, expand(counter))).collect();

    let carried = shape.carried(&unit.body);
    let group = unit.body.insert_block_after(shape.preheader);
    let after = unit.body.insert_block_after(group);
    let [to_groups, _] = unit.branch_before(shape, may_run, group, shape.header);
    let body = &mut unit.body;
    let (before_loop, end) =
        (body.edge_op(to_groups), append_branch(body, group, latch, Value::TRUE, &[]));
    let (once, each) = (Expander::before(before_loop), Expander::before(end));
    blocks
        .iter()
        .for_each(|&(block, _)| forget_assignments(body, block, Point::Before(before_loop)));
    let trips = once.binary(body, Opcode::ADD, count, number((!plan.needs_last).into()));
    let grouped = once.binary(body, Opcode::AND, trips, number(u64::from(lanes).wrapping_neg()));

    let (index, (vectors, masks, handed_on)) =
        (body.add_block_arg(group, Type::I64), Default::default());
    let mut widener =
        Widener { symbols, plan, lanes, before_loop, end, index, walks, vectors, masks, handed_on };
    let mut variables = vec![Variable { start: number(0), next: index }];
    for (value, counter) in counted {
        let (variable, current) = count_lanes(body, [&once, &each], group, counter, lanes);
        variables.push(variable);
        widener.vectors.insert(value, current);
    }
    let reductions = || {
        plan.carried.iter().zip(&carried).filter_map(|(kind, &values)| {
            if let Carried::Reduction(it) = kind { Some((it, values)) } else { None }
        })
    };
    for (_, [arg, ..]) in reductions() {
        widener
            .vectors
            .insert(arg, body.add_block_arg(group, vector_type(cx, body.ty(arg), lanes)));
    }
    let is_previous = |(kind, _): &(&Carried, _)| matches!(kind, Carried::Previous);
    let previous =
        || plan.carried.iter().zip(carried.iter().copied()).filter(is_previous).map(|it| it.1);
    for [arg, _, next] in previous() {
        widener.handed_on.push([
            next,
            arg,
            body.add_block_arg(group, vector_type(cx, body.ty(arg), lanes)),
        ]);
    }
    for &(block, always_runs) in &blocks {
        widener.block(body, block, block == shape.header, always_runs);
    }
    body.set_location(end, body.location(latch));

    let leave = append_jump(body, after, latch, shape.header, &[]);
    let (last, mut totals) = (Expander::before(leave), FxHashMap::default());
    for (reduction, [arg, first, next]) in reductions() {
        let others = lanes::splat(
            body,
            &once,
            reduction.identity(body, body.ty(arg)).unwrap_or(first),
            lanes,
        );
        let (start, parts) =
            (lanes::insert(body, &once, others, 0, first), widener.vector(body, next));
        variables.push(Variable { start, next: parts });
        totals.insert(next, total(body, &last, reduction, parts, lanes));
    }
    for [_, first, next] in previous() {
        let (start, vector) = (lanes::splat(body, &once, first, lanes), widener.vector(body, next));
        variables.push(Variable { start, next: vector });
        totals.insert(next, lanes::extract(body, &last, vector, lanes - 1));
    }
    variables[0].next = each.binary(body, Opcode::ADD, index, number(lanes.into()));
    let goes_on = each.compare(body, IntPredicate::Ne, variables[0].next, grouped);
    body.set_operand(end, 0, goes_on);
    body.add_edge(end, group, &variables.iter().map(|it| it.next).collect::<Args>());
    body.add_edge(end, after, &[]);
    body.redirect_edge(to_groups, group, &variables.iter().map(|it| it.start).collect::<Args>());

    let resume = |(counter, [.., next]): (Option<_>, [Value; 3])| {
        counter.map_or_else(|| totals[&next], |it| after_steps(body, &last, it, grouped))
    };
    let resumed: Args = resumed.into_iter().zip(carried.iter().copied()).map(resume).collect();
    body.redirect_edge(body.edges(leave)[0], shape.header, &resumed);
    if !plan.needs_last {
        let has_rest = last.compare(body, IntPredicate::Ne, trips, grouped);
        let results: Args = body
            .edge_args(plan.exit)
            .iter()
            .map(|value| *totals.get(value).unwrap_or(value))
            .collect();
        body.set_opcode(leave, Opcode::BR);
        body.set_operands(leave, &[has_rest]);
        body.add_edge(leave, body.target(plan.exit), &results);
    }
    for branch in [end, latch] {
        let done = unit.hints(shape).edited(
            cx,
            &["vectorize.", "interleave."],
            &[("isvectorized", Some(1))],
        );
        unit.set_hints(branch, done);
    }
}
