//! Two comparisons of one value that together test a single range.
//!
//! ```text
//! x >= 48 && x <= 57    =>    x - 48 <u 10
//! ```

use lapidary_ir::{Body, Flags, Int, IntPredicate, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, build_icmp, constant_like, width_of};

pub(super) const RULES: &[Rule] =
    &[("join-range-tests", &[Opcode::AND, Opcode::OR, Opcode::SELECT], join_range_tests)];

/// The numbers from `first` up to `last`, wrapping around. It is neither empty nor everything.
#[derive(Clone, Copy)]
struct Range {
    first: Int,
    last: Int,
}

impl Range {
    fn complement(self) -> Self {
        let one = self.first.with_bits(1);
        Self { first: self.last + one, last: self.first - one }
    }

    /// The numbers in both, if they are one range; `Some(None)` if there are none.
    fn intersect(self, other: Self) -> Option<Option<Self>> {
        // Seen from `self.first`, this range starts at zero and does not wrap.
        let seen = |number: Int| (number - self.first).unsigned();
        let (end, start, stop) = (seen(self.last), seen(other.first), seen(other.last));
        let piece = |first: u128, last: u128| {
            let at = |offset| self.first + self.first.with_bits(offset);
            (first <= end).then(|| Self { first: at(first), last: at(last.min(end)) })
        };
        match start <= stop {
            true => Some(piece(start, stop)),
            false => (start > end || stop >= end).then(|| piece(0, stop)),
        }
    }
}

/// A value and the range in which it lies exactly when `test` holds.
fn tested_range(body: &Body, test: Value) -> Option<(Value, Range)> {
    let (predicate, x, bound) = body.as_icmp(test)?;
    let bound = body.cx().as_splat_int(bound).filter(|_| width_of(body, body.ty(x)).is_some())?;
    let least =
        if predicate.is_signed() { Int::signed_min(bound.width()) } else { bound.with_bits(0) };
    let range = match predicate.unsigned() {
        IntPredicate::Eq => Range { first: bound, last: bound },
        IntPredicate::Ne => Range { first: bound, last: bound }.complement(),
        IntPredicate::Ult if bound != least => Range { first: bound, last: !least }.complement(),
        IntPredicate::Ugt if bound != !least => Range { first: least, last: bound }.complement(),
        _ => return None,
    };
    Some(match body.with_constant(x, Opcode::ADD) {
        Some((x, added)) => (x, Range { first: range.first - added, last: range.last - added }),
        None => (x, range),
    })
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
        true => first.intersect(second)?,
        false => first.complement().intersect(second.complement())?.map(Range::complement),
    };
    let Some(Range { first, last }) = joined else {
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
