//! Conditions on polynomials.

use lapidary_ir::{IntPredicate, Op, Opcode, Value};

use super::values::merge;
use super::{Affine, Atom, Fits, Obstacle, Polynomial, Provided, Test};

/// How many `and`s and `or`s a condition may have.
const MAX_CONNECTIVES: u32 = 24;

/// A statement about numbers.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Condition {
    /// It is zero or more.
    NotNegative(Polynomial),
    /// It is zero.
    Zero(Polynomial),
    /// All hold.
    All(Vec<Condition>),
    /// At least one holds.
    Any(Vec<Condition>),
}

impl Condition {
    /// That the first is less than the second.
    pub fn below(first: Polynomial, second: Polynomial) -> Self {
        Self::NotNegative(second - first - 1)
    }

    /// This condition if `holds`, and else its opposite.
    pub fn being(self, holds: bool) -> Self {
        let opposites = |parts: Vec<Self>| parts.into_iter().map(|it| it.being(false)).collect();
        match self {
            _ if holds => self,
            Self::NotNegative(number) => Self::below(number, 0.into()),
            Self::Zero(number) => Self::Any(vec![
                Self::below(number.clone(), 0.into()),
                Self::below(0.into(), number),
            ]),
            Self::All(parts) => Self::Any(opposites(parts)),
            Self::Any(parts) => Self::All(opposites(parts)),
        }
    }

    /// The numbers that it speaks of.
    pub fn numbers(&self) -> Vec<&Polynomial> {
        match self {
            Self::NotNegative(number) | Self::Zero(number) => vec![number],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::numbers).collect(),
        }
    }
}

impl Affine<'_> {
    /// When a test, which the op `at` makes, passes.
    pub fn condition(&mut self, test: &Test, at: Op) -> Result<Provided<Condition>, Obstacle> {
        let mut fits = Vec::new();
        let answer = match *test {
            Test::Always => Condition::All(Vec::new()),
            Test::Is(value, holds) => self.truth(value, at, &mut fits)?.being(holds),
            Test::Among(value, ref cases, holds) => {
                let number = self.signed(value, at, &mut fits)?;
                let cases = cases.iter().map(|&case| self.signed(case, at, &mut fits));
                let equal = cases.map(|case| Ok(Condition::Zero(number.clone() - case?)));
                Condition::Any(equal.collect::<Result<_, Obstacle>>()?).being(holds)
            }
            Test::Enters(op, holds) => match self.bulk_count(op, &mut fits)? {
                Some((counter, count)) => Condition::below(counter.into(), count).being(holds),
                None => self.enters(op, &mut fits)?.being(holds),
            },
        };
        Ok(Provided { answer, fits })
    }

    /// When an `i1` is true.
    pub(super) fn truth(
        &mut self,
        value: Value,
        at: Op,
        fits: &mut Vec<Fits>,
    ) -> Result<Condition, Obstacle> {
        self.connected(value, at, fits, &mut { MAX_CONNECTIVES })
    }

    fn connected(
        &mut self,
        value: Value,
        at: Op,
        fits: &mut Vec<Fits>,
        fuel: &mut u32,
    ) -> Result<Condition, Obstacle> {
        let value = self.outline.resolve(self.body, value);
        if value == Value::TRUE || value == Value::FALSE {
            return Ok(Condition::All(Vec::new()).being(value == Value::TRUE));
        }
        let known = fits.len();
        let found = self.take_condition_apart(value, at, fits, fuel);
        let is_tame = |it: &Condition| {
            let mut numbers = it.numbers().into_iter();
            numbers.all(|it| it.terms().all(|it| it.1.abs() < 1 << 32))
                && fits[known..].iter().all(|it| it.most > 1 << 16)
        };
        match self.invariant_of(value) {
            Some(id) if !found.as_ref().is_ok_and(is_tame) => {
                fits.truncate(known);
                merge(fits, self.steadiness(id));
                Ok(Condition::below(0.into(), Atom::Invariant(id).into()))
            }
            _ => found,
        }
    }

    fn take_condition_apart(
        &mut self,
        value: Value,
        at: Op,
        fits: &mut Vec<Fits>,
        fuel: &mut u32,
    ) -> Result<Condition, Obstacle> {
        let body = self.body;
        if let Some((of, at_first)) = self.first_iteration_flag(value) {
            let is_first = self.counters[of].first.clone() - Atom::Counter(of);
            return Ok(Condition::NotNegative(is_first).being(at_first));
        }
        let Some(op) = body.defining_op(value) else {
            return Ok(Condition::below(0.into(), self.unsigned(value, at, fits)?));
        };
        *fuel = fuel.checked_sub(1).ok_or_else(|| Obstacle::new(op, "it has too many parts"))?;
        let mut part = |value| self.connected(value, op, fits, fuel);
        Ok(match (body.opcode(op), body.operands(op)) {
            (Opcode::AND, &[first, second]) | (Opcode::SELECT, &[first, second, Value::FALSE]) => {
                Condition::All(vec![part(first)?, part(second)?])
            }
            (Opcode::OR, &[first, second]) | (Opcode::SELECT, &[first, Value::TRUE, second]) => {
                Condition::Any(vec![part(first)?, part(second)?])
            }
            (Opcode::XOR, &[only, Value::TRUE]) => part(only)?.being(false),
            (Opcode::ICMP, &[left, right]) => self.comparison(op, [left, right], fits)?,
            (Opcode::FCMP, _) => {
                return Err(Obstacle::new(op, "it compares floating-point numbers"));
            }
            _ => Condition::below(0.into(), self.unsigned(value, at, fits)?),
        })
    }

    fn comparison(
        &mut self,
        op: Op,
        sides: [Value; 2],
        fits: &mut Vec<Fits>,
    ) -> Result<Condition, Obstacle> {
        use IntPredicate::*;
        let mut predicate = self.body.flags(op).int_predicate();
        let roots = [self.form(sides[0], op)?.root, self.form(sides[1], op)?.root];
        if roots[0] != roots[1] || matches!(roots[0], Some(super::Root::Row(_))) {
            return Err(Obstacle::new(
                op,
                "it compares pointers that may lie in different arrays; count with an integer",
            ));
        }
        if self.width(sides[0]) == Some(1) && !predicate.is_equality() {
            return Err(Obstacle::new(op, "it orders truth values"));
        }
        let (mut left, mut right) =
            (self.signed(sides[0], op, fits)?, self.signed(sides[1], op, fits)?);
        // The side that changes less often is taken for the bound.
        let rank = |side: &Polynomial| side.atoms().max();
        if rank(&left) < rank(&right) {
            (left, right, predicate) = (right, left, predicate.swapped());
        }
        let holds = matches!(predicate, Eq | Slt | Sle | Ult | Ule);
        if predicate.is_equality() {
            return Ok(Condition::Zero(left - right).being(holds));
        }
        let limit = right.clone() + i128::from(matches!(predicate, Sle | Ule | Sgt | Ugt));
        let is_below = Condition::below(left.clone(), limit);
        // Two pointers into one object lie as their offsets do.
        if predicate.is_signed() || roots[0].is_some() {
            return Ok(is_below.being(holds));
        }
        let parts = vec![Condition::NotNegative(left), is_below];
        if right.as_number().is_some_and(|it| it < 0) {
            return Ok(Condition::Any(parts).being(holds));
        }
        self.require(&right, [0, i64::MAX.into()], op, fits);
        Ok(Condition::All(parts).being(holds))
    }
}
