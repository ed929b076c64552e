//! Proving comparisons: each becomes the claim that an exact expression is not negative.

use lapidary_ir::{Block, IntPredicate, Value};

use super::algebra::describe_extreme;
use super::guards::{Comparison, Guards};
use super::{EXACT, Evolution, Expr, Interval, Scev, Sign};
use crate::Loop;

/// How many claims one proof may try.
const FUEL: u32 = 24;

/// How many facts one proof may chain.
const MAX_CHAIN: u32 = 2;

/// The largest expression that a proof is tried on.
const MAX_SIZE: u32 = 64;

impl Evolution<'_> {
    /// The outcome of comparing two values in a block, if it is always the same.
    pub fn decide(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
        at: Block,
    ) -> Option<bool> {
        self.width_of(left)?;
        let guards = self.guards_at(at);
        let mut holds = |predicate| {
            let comparison = Comparison { predicate, left, right, same_sign: false };
            let slack = comparison.as_order().and_then(|it| self.slack(it, comparison.sign(), at));
            slack.is_some_and(|slack| {
                let slack = self.restate(slack, &guards);
                self.is_non_negative(slack, &guards)
            })
        };
        if !predicate.is_equality() {
            return [true, false]
                .into_iter()
                .find(|&truth| holds(if truth { predicate } else { predicate.inverse() }));
        }
        let orders = [IntPredicate::Slt, IntPredicate::Sgt, IntPredicate::Ult, IntPredicate::Ugt];
        orders.into_iter().any(holds).then_some(predicate == IntPredicate::Ne)
    }

    /// Whether an exact expression is never negative in a loop.
    pub fn is_non_negative_in(&mut self, exact: Scev, in_loop: Loop) -> bool {
        let guards = self.guards_in(Some(in_loop));
        let exact = self.restate(exact, &guards);
        self.is_non_negative(exact, &guards)
    }

    /// The interval in which an exact expression lies in a loop.
    pub fn bounds_in(&mut self, exact: Scev, in_loop: Loop) -> Interval {
        let guards = self.guards_in(Some(in_loop));
        self.bounds(exact, &guards)
    }

    pub(super) fn is_non_negative(&mut self, claim: Scev, guards: &Guards) -> bool {
        let mut fuel = FUEL;
        self.deeper(|this| this.prove(claim, guards, MAX_CHAIN, &mut fuel).then_some(())).is_some()
    }

    fn prove(&mut self, claim: Scev, guards: &Guards, chain: u32, fuel: &mut u32) -> bool {
        let known = self.bounds(claim, guards);
        if known.least >= 0 || known.most < 0 || *fuel == 0 || self.node(claim).size > MAX_SIZE {
            return known.least >= 0;
        }
        *fuel -= 1;
        if let Expr::Recurrence { start, step, of } = *self.expr(claim)
            && self.prove_ends(claim, (start, step, of), guards, chain, fuel)
        {
            return true;
        }
        if self.prove_by_estimates(claim, guards, chain, fuel) {
            return true;
        }
        if chain == 0 {
            return false;
        }
        let mentions = self.node(claim).mentions;
        for &fact in guards.non_negative.iter().rev() {
            if self.node(fact).mentions & mentions == 0 {
                continue;
            }
            let rest = self.subtract(claim, fact);
            let is_no_larger = self.node(rest).size <= self.node(claim).size;
            if self.bounds(rest, guards).least >= 0
                || is_no_larger && self.prove(rest, guards, chain - 1, fuel)
            {
                return true;
            }
        }
        // What is neither negative nor zero is at least one.
        guards.non_zero.iter().any(|&difference| {
            self.node(difference).mentions & mentions != 0
                && [1, -1].into_iter().any(|direction| {
                    let rest = self.sum(EXACT, 1, &[(1, claim), (-direction, difference)]);
                    self.as_number(rest).is_some_and(|rest| rest >= 0) && {
                        let difference = self.scale(difference, direction);
                        self.prove(difference, guards, chain - 1, fuel)
                    }
                })
        })
    }

    /// A recurrence moves one way, so it is least in its first iteration or in its last.
    fn prove_ends(
        &mut self,
        claim: Scev,
        (start, step, of): (Scev, Scev, Loop),
        guards: &Guards,
        chain: u32,
        fuel: &mut u32,
    ) -> bool {
        if !self.prove(start, guards, chain, fuel) {
            return false;
        }
        if self.prove(step, guards, 0, fuel) {
            return true;
        }
        let exits = self.exit_counts(of);
        exits.iter().flat_map(|exit| &exit.limits).any(|&limit| {
            self.at_iteration(claim, of, limit)
                .is_some_and(|last| self.prove(last, guards, chain, fuel))
        })
    }

    /// Replaces a quotient, a minimum or a maximum with what bounds it on the side that matters.
    fn prove_by_estimates(
        &mut self,
        claim: Scev,
        guards: &Guards,
        chain: u32,
        fuel: &mut u32,
    ) -> bool {
        for (factor, term) in self.terms(claim).1 {
            let Expr::Extend(sign, inner) = *self.expr(term) else { continue };
            let (own, estimates, factor_then) = match *self.expr(inner) {
                Expr::Quotient(dividend, by) if factor < 0 => {
                    let by = self.as_number(by).filter(|&by| by > 0).unwrap_or(1);
                    (Sign::Unsigned, [Some(dividend), None], factor.div_euclid(by))
                }
                Expr::Extreme(kind, left, right) if describe_extreme(kind).1 == (factor < 0) => {
                    (describe_extreme(kind).0, [Some(left), Some(right)], factor)
                }
                _ => continue,
            };
            if own != sign && self.narrow_bounds(inner, Sign::Signed, guards).least < 0 {
                continue;
            }
            for estimate in estimates.into_iter().flatten() {
                let estimate = self.extend(estimate, own, guards);
                let factor_then = self.number(EXACT, factor_then);
                let Some(estimate) = self.multiply(factor_then, estimate) else { continue };
                let weaker = self.sum(EXACT, 0, &[(1, claim), (-factor, term), (1, estimate)]);
                if self.prove(weaker, guards, chain, fuel) {
                    return true;
                }
            }
        }
        false
    }
}
