//! Widens a narrow counter that is extended to index memory, with the arithmetic on it.
//!
//! ```text
//! %i = phi i32 ...                       %i = phi i64 ...
//! %j = add nsw i32 %i, %k          =>    %j = add nsw i64 %i, %k.wide
//! %x = sext i32 %j to i64
//! ```
//!
//! Only ops that cannot wrap are widened. Any other use gets a truncation.

use lapidary_analysis::Sign;
use lapidary_ir::{Body, Flags, NewOp, Op, Opcode, Point, Symbols, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Counter, counters, increment};
use crate::loops::{Expander, LoopShape, LoopUnit};

/// What becomes of the uses of one counter.
struct Plan {
    sign: Sign,
    /// The arithmetic to widen, each op after those that give its operands.
    arithmetic: Vec<Op>,
    /// The extensions, addresses and comparisons that can take wide operands.
    consumers: Vec<Op>,
    /// How many of those extend.
    gain: usize,
}

/// Returns how many counters were widened.
pub(super) fn widen_counters(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> usize {
    let cx = symbols.cx();
    let Some(wide) = cx.offset_type(Type::PTR) else { return 0 };
    let mut count = 0;
    for mut counter in counters(unit, symbols, shape) {
        let width = cx.int_width(unit.body.ty(counter.arg));
        if width.is_none_or(|width| width == 1 || Some(width) >= cx.int_width(wide)) {
            continue;
        }
        let carried = shape.carried(&unit.body).into_iter().find(|it| it[0] == counter.arg);
        counter.next = carried.map_or(counter.next, |[.., next]| next);
        let plans = [Sign::Unsigned, Sign::Signed]
            .map(|sign| plan(unit, symbols, shape, counter, sign, wide));
        if let Some(best) = plans.into_iter().flatten().max_by_key(|plan| plan.gain) {
            apply(&mut unit.body, shape, counter, &best, wide);
            unit.memo.forget();
            count += 1;
        }
    }
    count
}

fn plan(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    counter: Counter,
    sign: Sign,
    wide: Type,
) -> Option<Plan> {
    let mut evolution = unit.evolution(symbols);
    let (body, loops) = (evolution.body(), &evolution.graph().loops);
    let is_extension = |op| matches!(body.opcode(op), Opcode::SEXT | Opcode::ZEXT | Opcode::GEP);
    let exact = evolution.exact(counter.arg, sign)?;
    let (_, step) = evolution.as_recurrence(exact, shape.id)?;
    increment(body, counter)?;
    let mut plan = Plan { sign, arithmetic: Vec::new(), consumers: Vec::new(), gain: 0 };
    let mut narrow = FxHashSet::from_iter([counter.arg]);
    for op in loops.blocks(shape.id).iter().flat_map(|&block| body.ops(block)) {
        let operands = body.operands(op);
        if !operands.iter().any(|operand| narrow.contains(operand)) {
            continue;
        }
        let is_outside =
            |value| body.defining_block(value).is_none_or(|it| !loops.contains(shape.id, it));
        let has_wide_operands = operands.iter().all(|&it| narrow.contains(&it) || is_outside(it));
        // Both extensions agree on what is not negative.
        let mut extends_as = |value, wanted| {
            wanted == sign
                || evolution.exact(value, sign).is_some_and(|ours| {
                    evolution.exact(value, wanted) == Some(ours)
                        || sign == Sign::Signed && evolution.is_non_negative_in(ours, shape.id)
                })
        };
        let is_consumer = match body.opcode(op) {
            Opcode::SEXT => body.result_type(op) == wide && extends_as(operands[0], Sign::Signed),
            Opcode::ZEXT => {
                let is_either = body.flags(op).contains(Flags::NNEG);
                body.result_type(op) == wide
                    && (is_either || extends_as(operands[0], Sign::Unsigned))
            }
            Opcode::GEP if body.cx().offset_type(body.result_type(op)) == Some(wide) => {
                operands.iter().all(|&it| !narrow.contains(&it) || extends_as(it, Sign::Signed))
            }
            // Sign extension keeps both orders.
            Opcode::ICMP => {
                has_wide_operands
                    && (sign == Sign::Signed || !body.flags(op).int_predicate().is_signed())
            }
            Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::SHL | Opcode::OR => {
                let is_plain = body.opcode(op) != Opcode::SHL || operands[1].is_const();
                if has_wide_operands && is_plain && evolution.never_wraps(op, sign) {
                    plan.arithmetic.push(op);
                    narrow.insert(body.result(op));
                }
                false
            }
            _ => false,
        };
        if is_consumer {
            plan.consumers.push(op);
            plan.gain += usize::from(is_extension(op));
        }
    }
    // Arithmetic that no wide operand comes of is better left narrow.
    let mut needed: FxHashSet<Value> =
        plan.consumers.iter().flat_map(|&op| body.operands(op)).copied().collect();
    needed.insert(counter.next);
    plan.arithmetic.reverse();
    plan.arithmetic.retain(|&op| {
        let is_needed = needed.contains(&body.result(op));
        needed.extend(body.operands(op).iter().filter(|_| is_needed));
        is_needed
    });
    plan.arithmetic.reverse();
    let stated_step = body.with_constant(counter.next, Opcode::ADD).map(|it| it.1.signed());
    let is_steady = narrow.contains(&counter.next)
        || stated_step.is_some() && stated_step == evolution.as_number(step);
    (plan.gain > 0 && is_steady).then_some(plan)
}

fn apply(body: &mut Body, shape: &LoopShape, counter: Counter, plan: &Plan, wide: Type) {
    let outside = Expander::before(shape.entry_jump(body));
    let extension = if plan.sign == Sign::Signed { Opcode::SEXT } else { Opcode::ZEXT };
    let extend =
        |body: &mut Body, opcode, value| outside.build(body, NewOp::new(opcode, wide, &[value]));
    let arg = body.add_block_arg(shape.header, wide);
    body.set_value_name(arg, body.value_name(counter.arg));
    let mut widened = FxHashMap::from_iter([(counter.arg, arg)]);
    let wide_operands = |body: &mut Body, widened: &FxHashMap<Value, Value>, op| {
        [body.operand(op, 0), body.operand(op, 1)].map(|operand| {
            widened.get(&operand).copied().unwrap_or_else(|| extend(body, extension, operand))
        })
    };
    let flag = plan.sign.no_wrap_flag();
    for &op in &plan.arithmetic {
        let operands = wide_operands(body, &widened, op);
        let opcode = if body.opcode(op) == Opcode::OR { Opcode::ADD } else { body.opcode(op) };
        let new =
            NewOp::new(opcode, wide, &operands).flags(flag | Flags::NSW).located_like(body, op);
        let new = body.insert_value(Point::Before(op), new);
        body.set_value_name(new, body.value_name(body.result(op)));
        widened.insert(body.result(op), new);
    }
    let first = extend(body, extension, counter.first);
    let is_next_wide = widened.contains_key(&counter.next);
    let next = match body.defining_op(counter.next).filter(|_| !is_next_wide) {
        // It may wrap once the loop is over, as one that counts down to zero does.
        Some(step) => {
            let operands = [arg, extend(body, Opcode::SEXT, body.operand(step, 1))];
            let new = NewOp::new(Opcode::ADD, wide, &operands).flags(Flags::NSW);
            body.insert_value(Point::Before(step), new.located_like(body, step))
        }
        None => widened[&counter.next],
    };
    body.push_edge_arg(shape.entry, first);
    body.push_edge_arg(shape.back, next);

    for &op in &plan.consumers {
        match body.opcode(op) {
            Opcode::ICMP => {
                let operands = wide_operands(body, &widened, op);
                body.set_operands(op, &operands);
            }
            Opcode::GEP => {
                let operands = body.operands(op).iter().map(|it| *widened.get(it).unwrap_or(it));
                body.set_operands(op, &operands.collect::<Vec<_>>());
            }
            _ => body.replace_op(op, widened[&body.operand(op, 0)]),
        }
    }
    for &op in plan.arithmetic.iter().rev() {
        narrow_again(body, body.result(op), widened[&body.result(op)], flag, Point::Before(op));
        body.erase(op);
    }
    narrow_again(body, counter.arg, arg, flag, Point::Start(shape.header));
    body.remove_block_args(shape.header, |other| other == counter.arg);
}

/// Gives the remaining uses of a narrow value the truncation of its wide form.
fn narrow_again(body: &mut Body, narrow: Value, wide: Value, flag: Flags, at: Point) {
    // A debugger reads as many bits as the variable has.
    body.replace_debug_uses(narrow, wide);
    if !body.is_unused(narrow) {
        let operands = [wide];
        let truncated = body
            .insert_value(at, NewOp::new(Opcode::TRUNC, body.ty(narrow), &operands).flags(flag));
        body.replace_all_uses(narrow, truncated);
    }
}
