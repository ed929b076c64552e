//! The order between two values that are not constants.

use lapidary_ir::{Body, Flags, IntPredicate, Opcode, Value};
use smallvec::SmallVec;

use super::{Facts, Range};

/// How many steps one proof may try.
const MAX_STEPS: u32 = 24;

/// How many of a value's latest relations are looked at.
const MAX_RELATIONS: usize = 8;

/// Says that the value which leads here stands in `predicate` to `other`. It is never the greater.
pub(super) struct Relation {
    predicate: IntPredicate,
    other: Value,
    previous: Option<u32>,
}

/// The claim that `low + gap <= high`, as whole numbers.
#[derive(Clone, Copy)]
struct Claim {
    low: Value,
    gap: i128,
    high: Value,
}

impl Facts<'_> {
    pub(super) fn relate(&mut self, predicate: IntPredicate, left: Value, right: Value) {
        if left.is_const() || right.is_const() {
            return;
        }
        for (predicate, value, other) in
            [(predicate, left, right), (predicate.swapped(), right, left)]
        {
            if !matches!(predicate.unsigned(), IntPredicate::Ugt | IntPredicate::Uge) {
                self.undo.push((value, self.known[value]));
                let previous = self.known[value].last_relation.replace(self.relations.len() as u32);
                self.relations.push(Relation { predicate, other, previous });
            }
        }
    }

    fn relations_of(&self, value: Value) -> impl Iterator<Item = &Relation> {
        let at = |place: Option<u32>| place.map(|place| &self.relations[place as usize]);
        let last =
            Some(value).filter(|it| !it.is_const()).and_then(|it| self.known[it].last_relation);
        std::iter::successors(at(last), move |relation| at(relation.previous)).take(MAX_RELATIONS)
    }

    /// The answer to a comparison of two scalars, if the facts settle it.
    pub fn compare(
        &self,
        body: &Body,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let (ours, theirs) = (self.range(body, left)?, self.range(body, right)?);
        let by_range = ours.compare(predicate, theirs);
        if by_range.is_some() || left.is_const() || right.is_const() {
            return by_range;
        }
        let proves = |low, gap, high, signed| self.prove(body, Claim { low, gap, high }, signed);
        let (low, high) = match predicate.unsigned() {
            IntPredicate::Ult | IntPredicate::Ule => (left, right),
            IntPredicate::Ugt | IntPredicate::Uge => (right, left),
            _ => {
                let says = |said| {
                    self.relations_of(left).any(|it| (it.predicate, it.other) == (said, right))
                };
                let differ =
                    |signed| proves(left, 1, right, signed) || proves(right, 1, left, signed);
                let is_equal = left == right || says(IntPredicate::Eq);
                return (is_equal || says(IntPredicate::Ne) || differ(false) || differ(true))
                    .then_some(is_equal == (predicate == IntPredicate::Eq));
            }
        };
        let gap = i128::from(!predicate.accepts(std::cmp::Ordering::Equal));
        let agree = ours.is_non_negative() && theirs.is_non_negative();
        let holds = |low, gap, high| {
            let signed = predicate.is_signed();
            proves(low, gap, high, signed) || agree && proves(low, gap, high, !signed)
        };
        holds(low, gap, high).then_some(true).or_else(|| holds(high, 1 - gap, low).then_some(false))
    }

    /// Searches, nearest first, for a chain of steps from the low side to the high one.
    fn prove(&self, body: &Body, claim: Claim, signed: bool) -> bool {
        let mut claims: SmallVec<[Claim; 8]> = SmallVec::from_elem(claim, 1);
        for next in 0..MAX_STEPS as usize {
            let Some(&Claim { low, gap, high }) = claims.get(next) else { break };
            if low == high {
                if gap <= 0 {
                    return true;
                }
                continue;
            }
            let mut raise = |low, slack: i128| claims.push(Claim { low, gap: gap - slack, high });
            self.for_each_above(body, low, signed, &mut raise);
            let mut lower = |high, slack: i128| claims.push(Claim { low, gap: gap - slack, high });
            self.for_each_below(body, high, signed, &mut lower);
        }
        false
    }

    /// `x` and `c`, where `value` is `x + c` as whole numbers.
    fn as_offset(&self, body: &Body, value: Value, signed: bool) -> Option<(Value, i128)> {
        let (x, added) = body.with_constant(value, Opcode::ADD)?;
        let fits = |opcode, amount| {
            self.range(body, x)
                .is_some_and(|it| it.never_wraps(opcode, Range::exactly(amount), signed))
        };
        if body.flags_of(value).contains(if signed { Flags::NSW } else { Flags::NUW })
            || fits(Opcode::ADD, added)
        {
            return Some((x, if signed { added.signed() } else { added.unsigned() as i128 }));
        }
        (!signed && fits(Opcode::SUB, -added)).then(|| (x, -((-added).unsigned() as i128)))
    }

    /// Visits values that are at least `value` plus the given slack.
    fn for_each_above(
        &self,
        body: &Body,
        value: Value,
        signed: bool,
        visit: &mut impl FnMut(Value, i128),
    ) {
        let is_natural = |it| self.range(body, it).is_some_and(Range::is_non_negative);
        let differs = |other| {
            self.relations_of(value).any(|it| (it.predicate, it.other) == (IntPredicate::Ne, other))
        };
        for &Relation { predicate, other, .. } in self.relations_of(value) {
            // Below a natural number in the unsigned order, or above one in the signed, both agree.
            let carries_over = || is_natural(if signed { other } else { value });
            match predicate {
                IntPredicate::Ne => {}
                IntPredicate::Eq => visit(other, 0),
                _ if predicate.is_signed() == signed || carries_over() => visit(
                    other,
                    (predicate.unsigned() == IntPredicate::Ult || differs(other)).into(),
                ),
                _ => {}
            }
        }
        let Some(op) = body.defining_op(value) else { return };
        match (body.opcode(op), body.operands(op), signed) {
            (Opcode::ADD, ..) => self
                .as_offset(body, value, signed)
                .into_iter()
                .for_each(|(x, added)| visit(x, -added)),
            (Opcode::UMIN | Opcode::AND, both, false) | (Opcode::SMIN, both, true) => {
                both.iter().for_each(|&operand| visit(operand, 0))
            }
            (Opcode::LSHR | Opcode::UDIV | Opcode::USUB_SAT, &[x, _], false) => visit(x, 0),
            (Opcode::SUB, &[x, _], false) if body.flags(op).contains(Flags::NUW) => visit(x, 0),
            (Opcode::UREM, &[_, divisor], false) => visit(divisor, 1),
            _ => {}
        }
    }

    /// Visits values that `value` is computed from, and is at least the given slack above.
    fn for_each_below(
        &self,
        body: &Body,
        value: Value,
        signed: bool,
        visit: &mut impl FnMut(Value, i128),
    ) {
        let Some(op) = body.defining_op(value) else { return };
        match (body.opcode(op), body.operands(op), signed) {
            (Opcode::ADD, ..) if let Some((x, added)) = self.as_offset(body, value, signed) => {
                visit(x, added)
            }
            (Opcode::ADD, both, false) if body.flags(op).contains(Flags::NUW) => {
                both.iter().for_each(|&operand| visit(operand, 0))
            }
            (Opcode::UMAX | Opcode::OR, both, false) | (Opcode::SMAX, both, true) => {
                both.iter().for_each(|&operand| visit(operand, 0))
            }
            _ => {}
        }
    }
}
