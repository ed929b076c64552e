//! What trip counts say about the exits of a loop.

use lapidary_analysis::Sign;
use lapidary_ir::{Body, Flags, IntPredicate, Opcode, Symbols, Value};

use crate::loops::deletion::has_no_effects;
use crate::loops::{Expander, LoopShape, LoopUnit};

/// What a value may cost before the loop, if that spares the loop a counter.
const COST_OF_COUNTER: u32 = 6;

/// What it may cost if the whole loop may then go.
const COST_OF_LOOP: u32 = 24;

/// The most values that are looked at on one exit.
const MAX_VALUES: usize = 64;

/// Whether `value` belongs to a counter that nothing in the loop reads.
fn only_counts(unit: &LoopUnit, shape: &LoopShape, value: Value) -> bool {
    let body: &Body = &unit.body;
    shape.carried(body).into_iter().any(|[arg, _, next]| {
        let is_idle = |slot| match body.use_edge(slot) {
            Some(edge) => edge == shape.back || !unit.contains(shape, body.target(edge)),
            None => body.result(body.user(slot)) == next,
        };
        (value == arg || value == next) && body.uses(arg).chain(body.uses(next)).all(is_idle)
    })
}

/// Computes before the loop what leaves it. Returns how many values those are.
pub(super) fn precompute_values(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
) -> usize {
    let (mut found, mut is_dead) = (Vec::new(), None);
    for exit in unit.evolution(symbols).exit_counts(shape.id).iter() {
        let Some(count) = exit.count else { continue };
        for index in 0..unit.body.edge_args(exit.edge).len().min(MAX_VALUES) {
            let value = unit.body.edge_args(exit.edge)[index];
            if unit.is_invariant(shape, value) {
                continue;
            }
            let mut evolution = unit.evolution(symbols);
            let mut own = evolution.of_at(value, evolution.body().source(exit.edge));
            // A step that is never taken may be poison.
            if let Some((start, step)) = own.and_then(|it| evolution.as_recurrence(it, shape.id)) {
                let step = evolution.frozen(step);
                own = Some(evolution.recurrence(start, step, shape.id));
            }
            let Some(last) = own.and_then(|own| evolution.at_iteration(own, shape.id, count))
            else {
                continue;
            };
            let cost = evolution.cost(last);
            let pays = cost == 0
                || cost <= COST_OF_COUNTER && only_counts(unit, shape, value)
                || cost <= COST_OF_LOOP
                    && *is_dead.get_or_insert_with(|| may_go(unit, symbols, shape));
            found.extend((pays && unit.can_expand(last)).then_some((exit.edge, index, last)));
        }
    }
    let mut expander = Expander::before(shape.entry_jump(&unit.body));
    for &(edge, index, last) in &found {
        let value = expander.expand(unit, last);
        unit.body.set_edge_arg(edge, index, value);
    }
    found.len()
}

/// Whether a loop does nothing but compute values that are known without it.
fn may_go(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> bool {
    let [exit] = shape.exit_edges[..] else { return false };
    let is_idle = has_no_effects(unit, symbols, shape);
    let mut evolution = unit.evolution(symbols);
    let body = evolution.body();
    is_idle
        && body.edge_args(exit).iter().all(|&value| {
            evolution.of_at(value, body.source(exit)).is_some_and(|own| {
                evolution.as_recurrence(own, shape.id).is_some()
                    || evolution.is_invariant(own, shape.id)
            })
        })
}

/// Turns the latch's `i < n` into `i != n`, where `i` starts at or below `n` and rises by one.
pub(super) fn end_on_equality(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
) -> Option<()> {
    let mut evolution = unit.evolution(symbols);
    let body = evolution.body();
    shape.latch_exit(body)?;
    let branch = body.edge_op(shape.back);
    let condition = Some(body.operand(branch, 0)).filter(|&it| body.has_one_use(it))?;
    let (test, stays) = (body.defining_op(condition)?, body.edges(branch)[0] == shape.back);
    let (predicate, left, right) = body.as_icmp(condition)?;
    let predicate = if stays { predicate } else { predicate.inverse() };
    let (lesser, greater) = match predicate.unsigned() {
        IntPredicate::Ult => (left, right),
        IntPredicate::Ugt => (right, left),
        _ => return None,
    };
    let sign = if predicate.is_signed() { Sign::Signed } else { Sign::Unsigned };
    let lesser = evolution.exact_at(lesser, sign, shape.latch)?;
    let greater = evolution.exact_at(greater, sign, shape.latch)?;
    let gap = evolution.subtract(greater, lesser);
    let (start, step) = evolution.as_recurrence(gap, shape.id)?;
    // A test against zero is as good as it is, and says more.
    let is_sign_test = [left, right].iter().any(|&side| body.cx().is_zero(side));
    (evolution.as_number(step) == Some(-1) && !is_sign_test && body.opcode(test) == Opcode::ICMP)
        .then_some(())?;
    evolution.is_non_negative_in(start, shape.id).then_some(())?;
    let equality = if stays { IntPredicate::Ne } else { IntPredicate::Eq };
    unit.body.set_flags(test, Flags::NONE.with_int_predicate(equality));
    Some(())
}
