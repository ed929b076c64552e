//! Simplifies the counters of a loop with what scalar evolution knows of them.
//!
//! Comparisons with a known outcome become constants, counters that repeat another go, the values
//! that leave the loop are computed before it, and narrow counters that index memory are widened.

mod exits;
mod widen;

use lapidary_analysis::{Evolution, Expr, Scev, Sign};
use lapidary_ir::{Body, Flags, Int, NewOp, Op, Opcode, Point, Symbols, Value};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Expander, LoopContext, LoopShape, LoopUnit};

pass! {
    /// Decides comparisons of loop counters, and removes, widens or precomputes the counters.
    pub struct IndVars("indvars") {
        /// Whether a loop that counts by one ends on equality, which suits the code generator.
        equality_exits: bool = true,
    }
    const DECIDED = "Comparisons and remainders decided";
    const MERGED = "Counters merged";
    const PRECOMPUTED = "Exit values precomputed";
    const WIDENED = "Counters widened";
    const EQUALITIES = "Exit tests turned into equalities";
}

/// The most arguments of a header that are looked at.
const MAX_COUNTERS: usize = 32;

impl Pass<LoopUnit> for IndVars {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let symbols = cx.symbols();
        let Some(shape) = unit.reshapable() else { return Ok(()) };
        if counters(unit, symbols, &shape).is_empty() {
            return Ok(());
        }
        // No step changes an edge, so the shape stays.
        cx.add(DECIDED, decide(unit, symbols, &shape));
        cx.add(MERGED, merge_counters(unit, symbols, &shape));
        give_increments(unit, symbols, &shape);
        note_no_wrap(unit, symbols, &shape);
        cx.add(PRECOMPUTED, exits::precompute_values(unit, symbols, &shape));
        cx.add(WIDENED, widen::widen_counters(unit, symbols, &shape));
        if self.equality_exits {
            cx.add(EQUALITIES, exits::end_on_equality(unit, symbols, &shape).into_iter().count());
        }
        erase_idle_counters(&mut unit.body, &shape);
        Ok(())
    }
}

/// An argument of the header that is a recurrence.
#[derive(Clone, Copy)]
struct Counter {
    arg: Value,
    first: Value,
    next: Value,
    start: Scev,
    step: Scev,
}

fn counters(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Vec<Counter> {
    let mut evolution = unit.evolution(symbols);
    let carried = shape.carried(evolution.body()).into_iter().take(MAX_COUNTERS);
    let as_counter = |[arg, first, next]: [Value; 3]| {
        let own = evolution.of(arg)?;
        let (start, step) = evolution.as_recurrence(own, shape.id)?;
        Some(Counter { arg, first, next, start, step })
    };
    carried.filter_map(as_counter).collect()
}

/// Replaces comparisons whose outcome is known, and remainders of what is at most the divisor.
fn decide(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> usize {
    use lapidary_ir::IntPredicate::{Eq, Ule, Ult};
    let mut evolution = unit.evolution(symbols);
    let (body, loops) = (evolution.body(), &evolution.graph().loops);
    let (mut decided, mut wrapping) = (Vec::new(), Vec::new());
    // What ends a loop is true and false in turn.
    let only_test = match shape.exit_edges[..] {
        [exit] => body.operands(body.edge_op(exit)).first().copied(),
        _ => None,
    };
    for &block in loops.blocks(shape.id).iter().filter(|&&it| loops.innermost(it) == Some(shape.id))
    {
        for op in body.ops(block) {
            let (Opcode::ICMP | Opcode::UREM, &[left, right]) =
                (body.opcode(op), body.operands(op))
            else {
                continue;
            };
            let mut counts = |value| {
                let own = evolution.of_at(value, block);
                own.is_some_and(|own| evolution.as_recurrence(own, shape.id).is_some())
            };
            if only_test == Some(body.result(op)) || !counts(left) && !counts(right) {
                continue;
            }
            let found = match body.opcode(op) {
                Opcode::UREM => {
                    (evolution.decide(Ult, left, right, block) == Some(true)).then_some(None)
                }
                _ => evolution.decide(body.flags(op).int_predicate(), left, right, block).map(Some),
            };
            if found.is_none()
                && body.opcode(op) == Opcode::UREM
                && evolution.decide(Ule, left, right, block) == Some(true)
            {
                let dividend = evolution.of_at(left, block);
                wrapping.push((op, dividend.is_some_and(|it| is_one_number(&evolution, it))));
            }
            decided.extend(found.map(|outcome| (op, outcome)));
        }
    }
    for &(op, outcome) in &decided {
        unit.body.replace_op(op, outcome.map_or(unit.body.operand(op, 0), Value::from));
    }
    // `(i + 1) % n` is `i + 1`, but for the last iteration.
    for &(op, may_repeat) in &wrapping {
        let (body, here) = (&mut unit.body, Expander::before(op));
        let (left, right) = (body.operand(op, 0), body.operand(op, 1));
        let left = if may_repeat { left } else { here.freeze(body, left) };
        let (wraps, ty) = (here.compare(body, Eq, left, right), body.ty(left));
        let operands = [wraps, body.cx().zero(ty), left];
        let remainder = here.build(body, NewOp::new(Opcode::SELECT, ty, &operands));
        body.replace_op(op, remainder);
    }
    let count = decided.len() + wrapping.len();
    if count > 0 {
        unit.memo.forget();
    }
    count
}

/// Whether an expression holds nothing that may be `undef`, of which each use can see another number.
fn is_one_number(evolution: &Evolution<'_>, expression: Scev) -> bool {
    match *evolution.expr(expression) {
        Expr::Value(value) | Expr::Address(value) => evolution.body().is_well_defined(value),
        ref other => {
            let mut all = true;
            other.for_each_part(|part| all &= is_one_number(evolution, part));
            all
        }
    }
}

/// The op that steps a counter, if one op does.
fn increment(body: &Body, counter: Counter) -> Option<Op> {
    body.defining_op(counter.next).filter(|&op| body.operands(op).first() == Some(&counter.arg))
}

/// Replaces a counter that always equals another, or that runs one step ahead of another.
fn merge_counters(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> usize {
    for count in 0..MAX_COUNTERS {
        let all = counters(unit, symbols, shape);
        let pairs = all.iter().flat_map(|&kept| all.iter().map(move |&other| (kept, other)));
        let mut alike =
            pairs.filter(|(kept, other)| kept.arg != other.arg && kept.step == other.step);
        let Some(gone) = alike.find_map(|(kept, other)| {
            let same = merge_equal(&mut unit.body, kept, other);
            let new = same.or_else(|| follow_trailing(unit, symbols, shape, kept, other))?;
            unit.body.replace_all_uses(other.arg, new);
            Some(other.arg)
        }) else {
            return count;
        };
        unit.body.remove_block_args(shape.header, |arg| arg == gone);
        unit.memo.forget();
    }
    MAX_COUNTERS
}

fn merge_equal(body: &mut Body, kept: Counter, other: Counter) -> Option<Value> {
    let (ours, theirs) = (increment(body, kept)?, increment(body, other)?);
    let is_alike = kept.first == other.first
        && body.opcode(ours) == body.opcode(theirs)
        && body.props(ours) == body.props(theirs)
        && body.operands(ours)[1..] == body.operands(theirs)[1..];
    is_alike.then(|| {
        body.set_flags(ours, body.flags(ours).common_promises(body.flags(theirs)));
        kept.arg
    })
}

/// Computes a counter from the one that takes its value an iteration later, as rotation leaves it.
fn follow_trailing(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    trailing: Counter,
    leading: Counter,
) -> Option<Value> {
    let mut evolution = unit.evolution(symbols);
    let body = evolution.body();
    let width = body.cx().int_width(body.ty(leading.arg))?;
    let step = evolution.as_number(leading.step)?;
    let is_derived = body.cx().as_int(trailing.first).is_some()
        || body.with_constant(leading.first, Opcode::ADD).is_some_and(|it| it.0 == trailing.first);
    let is_ahead = evolution.add(trailing.start, leading.step) == leading.start;
    (trailing.next == leading.arg && is_derived && is_ahead).then_some(())?;
    let step = Int::from_signed(width, step);
    step_from(unit, symbols, trailing.arg, step, leading.arg, Point::Start(shape.header))
}

/// Builds `from + step`, which equals `like`, with the promises that hold of that.
fn step_from(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    from: Value,
    step: Int,
    like: Value,
    at: Point,
) -> Option<Value> {
    let mut evolution = unit.evolution(symbols);
    let mut flags = Flags::NONE;
    for (sign, step) in [(Sign::Signed, step.signed()), (Sign::Unsigned, step.unsigned() as i128)] {
        let (behind, ahead) = (evolution.exact(from, sign)?, evolution.exact(like, sign)?);
        flags |= sign.no_wrap_flag().when(evolution.offset(behind, step) == ahead);
    }
    let body = &mut unit.body;
    let operands = [from, body.cx().int(body.ty(from), step)];
    Some(body.insert_value(at, NewOp::new(Opcode::ADD, body.ty(from), &operands).flags(flags)))
}

/// Has a counter whose next value is the extension of another's count by itself, so it can be widened.
fn give_increments(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) {
    for Counter { arg, first, next, step, .. } in counters(unit, symbols, shape) {
        let body = &unit.body;
        let extension = body.defining_op(next).filter(|&op| {
            body.is_live(op) && matches!(body.opcode(op), Opcode::ZEXT | Opcode::SEXT)
        });
        if let Some(extension) =
            extension.filter(|&op| unit.graph.loops.innermost(body.block_of(op)) == Some(shape.id))
            && let (Some(first), Some(step)) =
                (body.cx().as_int(first), unit.memo.expressions.as_number(step))
            && let step = Int::from_signed(first.width(), step)
            && let Some(own) = step_from(unit, symbols, arg, step, next, Point::Before(extension))
        {
            unit.body.replace_op(extension, own);
            unit.memo.forget();
        }
    }
}

/// Marks the increments that cannot wrap.
fn note_no_wrap(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) {
    for counter in counters(unit, symbols, shape) {
        let add = increment(&unit.body, counter).filter(|&op| unit.body.opcode(op) == Opcode::ADD);
        for (op, sign) in add.into_iter().flat_map(|op| [(op, Sign::Signed), (op, Sign::Unsigned)])
        {
            let flag = sign.no_wrap_flag().when(unit.evolution(symbols).never_wraps(op, sign));
            unit.body.set_flags(op, unit.body.flags(op) | flag);
        }
    }
}

/// Erases the counters that nothing reads but their own increment.
fn erase_idle_counters(body: &mut Body, shape: &LoopShape) {
    for [arg, _, next] in shape.carried(body).into_iter().take(2 * MAX_COUNTERS) {
        let is_step = |&op: &Op| matches!(body.opcode(op), Opcode::ADD | Opcode::GEP);
        let step = body.defining_op(next).filter(is_step);
        if let Some(step) =
            step.filter(|&op| body.only_use(arg).is_some_and(|it| body.user(it) == op))
            && body.has_one_use(next)
        {
            body.remove_block_args(shape.header, |other| other == arg);
            body.erase(step);
        }
    }
}
