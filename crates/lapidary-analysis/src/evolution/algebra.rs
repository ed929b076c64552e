//! Arithmetic on expressions.
//!
//! In the normal form products are multiplied out, like terms are collected, and the recurrence of
//! the innermost loop takes into its start whatever does not vary in that loop.

use lapidary_ir::{Opcode, Value};
use smallvec::{SmallVec, smallvec};

use super::expressions::wrap;
use super::{EXACT, Evolution, Expr, Scev, Sign};
use crate::Loop;

/// The most that the sizes of two factors may come to, multiplied, for sums to be multiplied out.
const MAX_DISTRIBUTED: u32 = 64;

/// The bits that a number in an exact product may have, so that no sum of such numbers overflows.
const MAX_MAGNITUDE: u32 = 110;

pub(super) type Terms = SmallVec<[(i128, Scev); 4]>;

impl Evolution<'_> {
    pub(super) fn intern(&mut self, expr: Expr, width: u32) -> Scev {
        self.memo.expressions.intern(expr, width)
    }

    /// A number of `width` bits.
    pub fn number(&mut self, width: u32, number: i128) -> Scev {
        self.intern(Expr::Const(wrap(width, number)), width)
    }

    /// `start + step * k` in iteration `k` of a loop.
    #[doc(hidden)]
    pub fn recurrence(&mut self, start: Scev, step: Scev, of: Loop) -> Scev {
        if self.as_number(step) == Some(0) {
            return start;
        }
        self.intern(Expr::Recurrence { start, step, of }, self.width(start))
    }

    /// Whether an expression has the same value all through one run of a loop, and before it.
    pub fn is_invariant(&self, expression: Scev, in_loop: Loop) -> bool {
        let loops = &self.graph.loops;
        match *self.expr(expression) {
            Expr::Value(value) | Expr::Address(value) => !self.is_defined_in(value, in_loop),
            Expr::Recurrence { of, .. } => of != in_loop && loops.encloses(of, in_loop),
            ref other => {
                let mut is_invariant = true;
                other.for_each_part(|part| is_invariant &= self.is_invariant(part, in_loop));
                is_invariant
            }
        }
    }

    pub(super) fn is_defined_in(&self, value: Value, in_loop: Loop) -> bool {
        self.body.defining_block(value).is_some_and(|home| self.graph.loops.contains(in_loop, home))
    }

    /// An expression as a number and multiples of what is no sum.
    pub(super) fn terms(&self, of: Scev) -> (i128, Terms) {
        match *self.expr(of) {
            Expr::Const(number) => (number, Terms::new()),
            Expr::Sum(number, ref terms) => (number, Terms::from_slice(terms)),
            _ => (0, smallvec![(1, of)]),
        }
    }

    /// `number` plus multiples of expressions of `width` bits. At most one is a pointer, taken once.
    #[doc(hidden)]
    pub fn sum(&mut self, width: u32, mut number: i128, parts: &[(i128, Scev)]) -> Scev {
        let mut terms = Terms::new();
        for &(factor, part) in parts {
            match self.expr(part) {
                Expr::Const(own) => number = number.wrapping_add(factor.wrapping_mul(*own)),
                Expr::Sum(own, inner) => {
                    number = number.wrapping_add(factor.wrapping_mul(*own));
                    terms.extend(inner.iter().map(|&(own, term)| (factor.wrapping_mul(own), term)));
                }
                _ => terms.push((factor, part)),
            }
        }
        terms.sort_unstable_by_key(|term| term.1);
        terms.dedup_by(|next, kept| {
            kept.0 = kept.0.wrapping_add(if next.1 == kept.1 { next.0 } else { 0 });
            next.1 == kept.1
        });
        terms.retain(|term| {
            term.0 = wrap(width, term.0);
            term.0 != 0
        });
        number = wrap(width, number);
        if let (0, &[(1, only)]) = (number, &terms[..]) {
            return only;
        }
        let loops = terms.iter().filter_map(|term| match *self.expr(term.1) {
            Expr::Recurrence { of, .. } => Some(of),
            _ => None,
        });
        match loops.max_by_key(|&of| self.graph.loops.depth(of)) {
            Some(of) => self.sum_in_loop(width, number, &terms, of),
            None => self.plain_sum(width, number, &terms),
        }
    }

    fn plain_sum(&mut self, width: u32, number: i128, terms: &[(i128, Scev)]) -> Scev {
        match (number, terms) {
            (_, []) => self.number(width, number),
            (0, &[(1, only)]) => only,
            _ => self.intern(Expr::Sum(number, terms.into()), width),
        }
    }

    fn sum_in_loop(&mut self, width: u32, number: i128, terms: &[(i128, Scev)], of: Loop) -> Scev {
        let (mut starts, mut steps, mut varying) = (Terms::new(), Terms::new(), Terms::new());
        for &(factor, term) in terms {
            if let Some((start, step)) = self.as_recurrence(term, of) {
                starts.push((factor, start));
                steps.push((factor, step));
            } else if self.is_invariant(term, of) {
                starts.push((factor, term));
            } else {
                varying.push((factor, term));
            }
        }
        let (start, step) = (self.sum(width, number, &starts), self.sum(width, 0, &steps));
        let recurrence = self.recurrence(start, step, of);
        varying.push((1, recurrence));
        if recurrence == start {
            return self.sum(width, 0, &varying);
        }
        varying.sort_unstable_by_key(|term| term.1);
        self.plain_sum(width, 0, &varying)
    }

    /// `left + right`, of which at most one is a pointer.
    pub fn add(&mut self, left: Scev, right: Scev) -> Scev {
        self.sum(self.width(left), 0, &[(1, left), (1, right)])
    }

    /// `expression + number`.
    pub fn offset(&mut self, expression: Scev, number: i128) -> Scev {
        self.sum(self.width(expression), number, &[(1, expression)])
    }

    /// `left - right`. The difference of two pointers is an integer.
    pub fn subtract(&mut self, mut left: Scev, mut right: Scev) -> Scev {
        if self.base(right).is_some() {
            (left, right) = (self.as_integer(left), self.as_integer(right));
        }
        self.sum(self.width(left), 0, &[(1, left), (-1, right)])
    }

    /// `factor * expression`, for an integer.
    pub fn scale(&mut self, expression: Scev, factor: i128) -> Scev {
        self.sum(self.width(expression), 0, &[(factor, expression)])
    }

    /// The product of two integers. An exact one fails if its numbers grow too large.
    pub fn multiply(&mut self, left: Scev, right: Scev) -> Option<Scev> {
        let width = self.width(left);
        let (ours, theirs) = (self.node(left), self.node(right));
        if width == EXACT && ours.magnitude + theirs.magnitude > MAX_MAGNITUDE {
            return None;
        }
        let distributes = ours.size.saturating_mul(theirs.size) <= MAX_DISTRIBUTED;
        if let Some((factor, other)) =
            self.as_number(left).zip(Some(right)).or(self.as_number(right).zip(Some(left)))
        {
            return Some(self.scale(other, factor));
        }
        for (one, other) in [(left, right), (right, left)] {
            if let Expr::Recurrence { start, step, of } = *self.expr(one)
                && self.is_invariant(other, of)
            {
                let (start, step) = (self.multiply(start, other)?, self.multiply(step, other)?);
                return Some(self.recurrence(start, step, of));
            }
        }
        for (one, other) in [(left, right), (right, left)] {
            if distributes && matches!(self.expr(one), Expr::Sum(..)) {
                let (number, mut terms) = self.terms(one);
                for term in &mut terms {
                    term.1 = self.multiply(term.1, other)?;
                }
                terms.push((number, other));
                return Some(self.sum(width, 0, &terms));
            }
        }
        let mut factors = Vec::new();
        for each in [left, right] {
            match self.expr(each) {
                Expr::Product(inner) => factors.extend_from_slice(inner),
                _ => factors.push(each),
            }
        }
        factors.sort_unstable();
        Some(self.intern(Expr::Product(factors.into()), width))
    }

    /// The polynomial of an expression, in `width` bits and over other atoms.
    pub(super) fn map_atoms(
        &mut self,
        expression: Scev,
        width: u32,
        atom: &mut dyn FnMut(&mut Self, Scev) -> Option<Scev>,
    ) -> Option<Scev> {
        match self.expr(expression).clone() {
            Expr::Const(number) => Some(self.number(width, number)),
            Expr::Sum(number, terms) => {
                let mut terms = Terms::from_slice(&terms);
                for term in &mut terms {
                    term.1 = self.map_atoms(term.1, width, atom)?;
                    let bits = self.node(term.1).magnitude + self.node(expression).magnitude;
                    (width != EXACT || bits <= MAX_MAGNITUDE).then_some(())?;
                }
                Some(self.sum(width, number, &terms))
            }
            Expr::Product(factors) => {
                factors.iter().try_fold(self.number(width, 1), |product, &factor| {
                    let factor = self.map_atoms(factor, width, atom)?;
                    self.multiply(product, factor)
                })
            }
            Expr::Recurrence { start, step, of } => {
                let start = self.map_atoms(start, width, atom)?;
                let step = self.map_atoms(step, width, atom)?;
                Some(self.recurrence(start, step, of))
            }
            _ => atom(self, expression),
        }
    }

    /// The address that a pointer holds; an integer itself.
    pub(super) fn as_integer(&mut self, expression: Scev) -> Scev {
        let (Some(base), width) = (self.base(expression), self.width(expression)) else {
            return expression;
        };
        let address = self.intern(Expr::Address(base), width);
        let atom = &mut |this: &mut Self, atom| Some(this.base(atom).map_or(atom, |_| address));
        self.map_atoms(expression, width, atom).unwrap_or(address)
    }

    /// The low `width` bits of an integer that has at least as many, or of an exact one.
    pub fn truncate(&mut self, expression: Scev, width: u32) -> Scev {
        if self.width(expression) == width {
            return expression;
        }
        let atom = &mut |this: &mut Self, atom| {
            Some(match *this.expr(atom) {
                Expr::Extend(sign, inner) if this.width(inner) < width => {
                    this.intern(Expr::Extend(sign, inner), width)
                }
                Expr::Extend(_, inner) | Expr::Truncate(inner) => this.truncate(inner, width),
                _ => this.intern(Expr::Truncate(atom), width),
            })
        };
        (self.map_atoms(expression, width, atom))
            .unwrap_or_else(|| self.intern(Expr::Truncate(expression), width))
    }

    /// An integer of at most 64 bits, or any number where it is poison.
    #[doc(hidden)]
    pub fn frozen(&mut self, expression: Scev) -> Scev {
        match self.as_number(expression) {
            Some(_) => expression,
            None => self.intern(Expr::Frozen(expression), self.width(expression)),
        }
    }

    /// The unsigned quotient of two integers of at most 64 bits.
    pub(super) fn quotient(&mut self, dividend: Scev, divisor: Scev) -> Scev {
        let width = self.width(dividend);
        let unsigned = |of| self.as_number(of).map(|number| number & ((1 << width) - 1));
        match (unsigned(dividend), unsigned(divisor)) {
            (_, Some(1)) => dividend,
            (Some(left), Some(right @ 2..)) => self.number(width, left / right),
            _ => self.intern(Expr::Quotient(dividend, divisor), width),
        }
    }

    /// The `smin`, `smax`, `umin` or `umax` of two integers of at most 64 bits.
    pub(super) fn extreme(&mut self, kind: Opcode, left: Scev, right: Scev) -> Scev {
        let (sign, is_least) = describe_extreme(kind);
        let (ours, theirs) = (self.bounds_as(left, sign), self.bounds_as(right, sign));
        if left == right || ours.most <= theirs.least {
            if is_least { left } else { right }
        } else if theirs.most <= ours.least {
            if is_least { right } else { left }
        } else {
            self.intern(Expr::Extreme(kind, left.min(right), left.max(right)), self.width(left))
        }
    }

    /// The value of an expression in the iteration of a loop that the exact `count` numbers.
    pub fn at_iteration(&mut self, expression: Scev, of: Loop, count: Scev) -> Option<Scev> {
        let Some((start, step)) = self.as_recurrence(expression, of) else {
            return self.is_invariant(expression, of).then_some(expression);
        };
        let count = self.truncate(count, self.width(step));
        let distance = self.multiply(step, count)?;
        Some(self.add(start, distance))
    }

    /// How many low bits of an integer are known to be clear.
    pub(super) fn trailing_zeros(&self, of: Scev) -> u32 {
        let found = match *self.expr(of) {
            Expr::Const(number) => number.trailing_zeros(),
            Expr::Sum(number, ref terms) => (terms.iter())
                .map(|&(factor, term)| factor.trailing_zeros() + self.trailing_zeros(term))
                .fold(number.trailing_zeros(), u32::min),
            Expr::Product(ref factors) => factors.iter().map(|&it| self.trailing_zeros(it)).sum(),
            Expr::Recurrence { start: first, step: second, .. }
            | Expr::Extreme(_, first, second) => {
                self.trailing_zeros(first).min(self.trailing_zeros(second))
            }
            Expr::Extend(_, part) | Expr::Truncate(part) => self.trailing_zeros(part),
            Expr::Value(value) => crate::KnownBits::of(self.body, value)
                .map_or(0, |bits| (!bits.zeros).trailing_zeros()),
            _ => 0,
        };
        found.min(self.width(of))
    }
}

/// How an [`Expr::Extreme`] reads its operands, and whether it takes the lesser.
pub(super) fn describe_extreme(kind: Opcode) -> (Sign, bool) {
    let is_signed = matches!(kind, Opcode::SMIN | Opcode::SMAX);
    let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
    (sign, matches!(kind, Opcode::SMIN | Opcode::UMIN))
}
