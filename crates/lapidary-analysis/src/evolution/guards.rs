//! What the branches that lead to a block say about values.

use std::rc::Rc;

use lapidary_ir::{Block, Flags, IntPredicate, Opcode, Value};
use smallvec::{SmallVec, smallvec};

use super::{EXACT, Evolution, Expr, Interval, Scev, Sign};
use crate::Loop;

/// How many dominators are searched for branches.
const MAX_DOMINATORS: usize = 24;

/// How many comparisons are taken from one search, or from one condition.
const MAX_COMPARISONS: usize = 8;

/// How many facts are held at once.
const MAX_FACTS: usize = 24;

/// What the branches before some place say of expressions.
#[derive(Clone, Default)]
pub(super) struct Guards {
    /// Exact expressions that are not negative.
    pub(super) non_negative: Vec<Scev>,
    /// Exact expressions that are not zero.
    pub(super) non_zero: Vec<Scev>,
    /// Integers in their own width, each with the interval of its signed or its unsigned reading.
    pub(super) limits: Vec<(Scev, Interval)>,
}

/// A comparison that holds.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub(super) predicate: IntPredicate,
    pub(super) left: Value,
    pub(super) right: Value,
    pub(super) same_sign: bool,
}

impl Comparison {
    pub(super) fn sign(self) -> Sign {
        if self.predicate.is_signed() { Sign::Signed } else { Sign::Unsigned }
    }

    /// An order as `lesser + gap <= greater`.
    pub(super) fn as_order(self) -> Option<(Value, i128, Value)> {
        match self.predicate.unsigned() {
            IntPredicate::Ult => Some((self.left, 1, self.right)),
            IntPredicate::Ule => Some((self.left, 0, self.right)),
            IntPredicate::Ugt => Some((self.right, 1, self.left)),
            IntPredicate::Uge => Some((self.right, 0, self.left)),
            _ => None,
        }
    }
}

impl Evolution<'_> {
    /// Comparisons that hold if `condition` is `truth`, and whether they say all that it does.
    pub(super) fn comparisons(
        &self,
        condition: Value,
        truth: bool,
    ) -> (SmallVec<[Comparison; 2]>, bool) {
        let body = self.body;
        let (mut found, mut is_all) = (SmallVec::new(), true);
        let mut pending: SmallVec<[(Value, bool); 4]> = smallvec![(condition, truth)];
        for _ in 0..2 * MAX_COMPARISONS {
            let Some((value, truth)) = pending.pop() else { break };
            let joint = if truth { Opcode::AND } else { Opcode::OR };
            let both = body.operands_of(value, joint).or_else(|| {
                match (body.operands_of(value, Opcode::SELECT)?, truth) {
                    ([first, second, Value::FALSE], true)
                    | ([first, Value::TRUE, second], false) => Some([first, second]),
                    _ => None,
                }
            });
            if let Some([first, second]) = both {
                pending.extend([(second, truth), (first, truth)]);
            } else if let Some(inner) = body.as_not(value) {
                pending.push((inner, !truth));
            } else if let Some((predicate, left, right)) = body.as_icmp(value) {
                let predicate = if truth { predicate } else { predicate.inverse() };
                let same_sign = body.flags_of(value).contains(Flags::SAMESIGN);
                found.push(Comparison { predicate, left, right, same_sign });
            } else {
                is_all = false;
            }
        }
        (found, is_all && pending.is_empty())
    }

    /// What holds whenever a loop runs.
    pub(super) fn guards_in(&mut self, around: Option<Loop>) -> Rc<Guards> {
        let Some(of) = around else { return Rc::default() };
        if let Some(known) = self.memo.guards.get(&of) {
            return known.clone();
        }
        let header = self.graph.loops.header(of);
        let before =
            self.graph.dominators.parent(header).filter(|_| self.graph.loops.is_natural(of));
        self.memo.guards.insert(of, Rc::default());
        let Some(before) = before else { return Rc::default() };
        let guards = self.deeper(|this| Some(this.gather(header, before))).unwrap_or_default();
        self.memo.guards.insert(of, guards.clone());
        guards
    }

    /// What holds whenever a block runs.
    pub(super) fn guards_at(&mut self, block: Block) -> Rc<Guards> {
        match self.graph.loops.headed_by(block) {
            Some(of) => self.guards_in(Some(of)),
            None => self.gather(block, block),
        }
    }

    /// Collects the conditions on the way to `block`, as seen from `before`.
    fn gather(&mut self, block: Block, before: Block) -> Rc<Guards> {
        let (body, graph) = (self.body, self.graph);
        let around = graph.loops.innermost(before);
        let mut comparisons: SmallVec<[Comparison; 8]> = SmallVec::new();
        for below in graph.dominators.ancestors(block).take(MAX_DOMINATORS) {
            if comparisons.len() >= MAX_COMPARISONS
                || around.is_some_and(|around| graph.loops.header(around) == below)
            {
                break;
            }
            let edge = match (body.edges_in(below), graph.loops.headed_by(below)) {
                (&[edge], _) => edge,
                (&[first, second], Some(of)) if graph.loops.is_natural(of) => {
                    if graph.loops.contains(of, body.source(first)) { second } else { first }
                }
                _ => continue,
            };
            let branch = body.edge_op(edge);
            if body.opcode(branch) == Opcode::BR {
                let truth = body.edges(branch)[0] == edge;
                let found = self.comparisons(body.operand(branch, 0), truth).0.into_iter();
                comparisons.extend(
                    found.filter(|it| self.may_matter(it.left) || self.may_matter(it.right)),
                );
            }
        }
        let outer = self.guards_in(around);
        if comparisons.is_empty() {
            return outer;
        }
        let mut guards = Guards::clone(&outer);
        for &comparison in comparisons.iter().rev() {
            self.learn(comparison, before, &mut guards);
        }
        for list in [&mut guards.non_negative, &mut guards.non_zero] {
            list.drain(..list.len().saturating_sub(MAX_FACTS));
        }
        guards.limits.drain(..guards.limits.len().saturating_sub(2 * MAX_FACTS));
        for index in 0..guards.non_negative.len() {
            guards.non_negative[index] = self.restate(guards.non_negative[index], &guards);
        }
        Rc::new(guards)
    }

    /// Whether a fact about a value can bear on any other. Most tests are of flags that are read once.
    fn may_matter(&self, value: Value) -> bool {
        let body = self.body;
        let is_opaque =
            matches!(body.opcode_of(value), Some(Opcode::LOAD | Opcode::CALL | Opcode::AND));
        !(value.is_const() || is_opaque && body.has_one_use(value))
    }

    /// The exact value of `greater - lesser - gap`, as seen from a block.
    pub(super) fn slack(
        &mut self,
        (lesser, gap, greater): (Value, i128, Value),
        sign: Sign,
        at: Block,
    ) -> Option<Scev> {
        let (lesser, greater) =
            (self.exact_at(lesser, sign, at)?, self.exact_at(greater, sign, at)?);
        Some(self.sum(EXACT, -gap, &[(1, greater), (-1, lesser)]))
    }

    fn learn(&mut self, comparison: Comparison, at: Block, guards: &mut Guards) -> Option<()> {
        let Comparison { predicate, left, right, same_sign } = comparison;
        if let Some(order) = comparison.as_order() {
            let sign = comparison.sign();
            for sign in [Some(sign), same_sign.then_some(sign.other())].into_iter().flatten() {
                let slack = self.slack(order, sign, at)?;
                self.learn_non_negative(slack, guards);
            }
        } else if self.body.cx().address_space(self.body.ty(left)).is_some() {
            // Tests of pointers for equality are many, and bound nothing.
        } else if predicate == IntPredicate::Eq {
            for order in [(left, 0, right), (right, 0, left)] {
                let slack = self.slack(order, Sign::Signed, at)?;
                self.learn_non_negative(slack, guards);
            }
        } else if self.body.cx().is_zero(right) {
            let slack = self.slack((right, 1, left), Sign::Unsigned, at)?;
            self.learn_non_negative(slack, guards);
        } else {
            for sign in [Sign::Signed, Sign::Unsigned] {
                guards.non_zero.push(self.slack((left, 0, right), sign, at)?);
            }
        }
        Some(())
    }

    fn learn_non_negative(&mut self, slack: Scev, guards: &mut Guards) {
        let (number, terms) = self.terms(slack);
        for &(factor, term) in terms.iter().filter(|term| term.0.abs() == 1) {
            let Expr::Extend(_, inner) = *self.expr(term) else { continue };
            let others = terms.iter().filter(|other| other.1 != term);
            let rest = others.fold(Interval::only(number), |sum, &(factor, other)| {
                sum.plus(self.bounds(other, guards).times(Interval::only(factor)))
            });
            let known = self.bounds(term, guards);
            let limit = known.meet(match factor {
                1 => Interval { least: -rest.most, ..Interval::ALL },
                _ => Interval { most: rest.most, ..Interval::ALL },
            });
            guards.limits.extend((limit != known).then_some((inner, limit)));
        }
        let is_all_noted = match *terms {
            [(1 | -1, only)] => matches!(self.expr(only), Expr::Extend(..)),
            _ => terms.is_empty(),
        };
        if !is_all_noted {
            guards.non_negative.push(slack);
        }
    }

    /// An exact expression in the form that it has where `guards` hold.
    pub(super) fn restate(&mut self, exact: Scev, guards: &Guards) -> Scev {
        let limited = guards.limits.iter().fold(0, |all, limit| all | self.node(limit.0).mentions);
        if self.node(exact).mentions & limited == 0 {
            return exact;
        }
        let atom = &mut |this: &mut Self, atom| match *this.expr(atom) {
            Expr::Extend(sign, inner) => Some(this.extend(inner, sign, guards)),
            _ => Some(atom),
        };
        self.map_atoms(exact, EXACT, atom).unwrap_or(exact)
    }
}
