//! Two comparisons of one value that together test a single range.
//!
//! ```text
//! x >= 48 && x <= 57    =>    x - 48 <u 10
//! ```

use lapidary_analysis::Range;
use lapidary_ir::{Body, Flags, Int, IntPredicate, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, build_icmp, constant_like, width_of};

pub(super) const RULES: &[Rule] =
    &[("join-range-tests", &[Opcode::AND, Opcode::OR, Opcode::SELECT], join_range_tests)];

/// A value and the range in which it lies exactly when `test` holds.
fn tested_range(body: &Body, test: Value) -> Option<(Value, Range)> {
    let (predicate, x, bound) = body.as_icmp(test)?;
    let bound = body.cx().as_splat_int(bound).filter(|_| width_of(body, body.ty(x)).is_some())?;
    let range =
        Range::satisfying(predicate, Range::of_number(bound)?).filter(|it| !it.is_full())?;
    Some(
        body.with_constant(x, Opcode::ADD)
            .map_or((x, range), |(x, added)| (x, range.shifted(-added))),
    )
}

/// The numbers in both ranges, if they are one range; `Some(None)` if there are none.
fn in_both(first: Range, second: Range) -> Option<Option<Range>> {
    match first.overlap(second) {
        [Some(_), Some(_)] => None,
        [one, another] => Some(one.or(another)),
    }
}

fn join_range_tests(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right, both) = match (r.opcode(op), r.operands(op)) {
        (Opcode::SELECT, &[left, right, no]) if r.cx.lane_value(no) == Value::FALSE => {
            (left, right, true)
        }
        (Opcode::SELECT, &[left, yes, right]) if r.cx.lane_value(yes) == Value::TRUE => {
            (left, right, false)
        }
        (opcode, &[left, right]) => (left, right, opcode == Opcode::AND),
        _ => return None,
    };
    let ((x, first), (y, second)) = tested_range(r, left).zip(tested_range(r, right))?;
    if x != y || !r.has_one_use(left) || !r.has_one_use(right) {
        return None;
    }
    let joined = match both {
        true => in_both(first, second)?,
        false => in_both(first.complement()?, second.complement()?)?.and_then(Range::complement),
    };
    let Some((first, last)) = joined.map(|range| (range.first(), range.last())) else {
        return Some(r.cx.int(r.result_type(op), (!both).into()).into());
    };
    let least = Int::signed_min(first.width());
    let (predicate, x, bound) = match () {
        () if first == last => (IntPredicate::Eq, x, first),
        () if first.is_zero() => (IntPredicate::Ule, x, last),
        () if last.is_all_ones() => (IntPredicate::Uge, x, first),
        () if first == least => (IntPredicate::Sle, x, last),
        () if last == !least => (IntPredicate::Sge, x, first),
        () => (
            IntPredicate::Ule,
            r.binary(Opcode::ADD, Flags::NONE, x, constant_like(r, x, -first)),
            last - first,
        ),
    };
    Some(build_icmp(r, predicate, x, constant_like(r, x, bound)).into())
}
