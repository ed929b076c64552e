//! The pattern rewriter: folds, erases and rewrites ops from a worklist until none applies.
//!
//! A dialect adds a rule by attaching a [`Pattern`] to an opcode in its registry. Every rule must
//! make progress by some measure, such as fewer or cheaper ops, or an agreed form: two rules that
//! undo each other are stopped only by the budget.

use std::ops::{Deref, DerefMut};

use lapidary_ir::{
    Body, Context, Dict, DomTree, Flags, Interface, NewOp, Op, Opcode, Point, Symbol, Symbols,
    Type, Value, Worklist,
};

use crate::{PassContext, Statistic};

/// What a pattern did to the op that it was given.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Rewrite {
    /// Its result is to be replaced by this value, and the op erased.
    Replace(Value),
    /// It was changed or erased in place.
    Done,
}

impl From<Value> for Rewrite {
    fn from(value: Value) -> Self {
        Self::Replace(value)
    }
}

/// A named rule. It returns `None`, having edited nothing, where it does not apply.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// Its name in statistics.
    pub name: &'static str,
    /// The rule.
    pub apply: fn(&mut Rewriter<'_>, Op) -> Option<Rewrite>,
}

/// The opcode whose patterns are tried on every op that has regions, before the op's own.
pub const ANY_WITH_REGIONS: Opcode = Opcode::MODULE;

/// Why rewriting ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// The worklist ran empty.
    Settled,
    /// The budget ran out.
    OutOfBudget,
}

/// A body, as a pattern sees it. What it builds goes before the op being rewritten, at its location.
pub struct Rewriter<'a> {
    body: &'a mut Body,
    /// The module's globals.
    pub symbols: &'a Symbols,
    /// The context of types and constants.
    pub cx: &'a Context,
    /// The function that the body belongs to.
    pub function: Symbol,
    root: Op,
}

impl Deref for Rewriter<'_> {
    type Target = Body;
    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl Rewriter<'_> {
    /// Builds an op, unless its operands are constants from which it folds.
    pub fn build(&mut self, new: NewOp<'_>) -> Value {
        self.body.insert_or_fold(Point::Before(self.root), new.located_like(self.body, self.root))
    }

    /// Builds an op on two operands that has the type of the first.
    pub fn binary(&mut self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Value {
        self.build(NewOp::new(opcode, self.ty(left), &[left, right]).flags(flags))
    }

    /// Builds a conversion, unless `value` has the type already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.build(NewOp::new(opcode, ty, &[value])) }
    }

    /// Turns the op being rewritten into another that gives the same result.
    pub fn morph(&mut self, opcode: Opcode, flags: Flags, operands: &[Value]) -> Option<Rewrite> {
        let root = self.root;
        if self.opcode(root) != opcode {
            self.set_opcode(root, opcode);
            self.set_props(root, lapidary_ir::Props::NONE);
            self.set_notes(root, Dict::EMPTY);
        }
        self.set_flags(root, flags);
        self.set_operands(root, operands);
        Some(Rewrite::Done)
    }
}

/// Counts the ops that the rewriter folded.
pub const FOLDED: Statistic = Statistic("Ops folded");
/// Counts the unused ops that the rewriter erased.
pub const ERASED: Statistic = Statistic("Unused ops erased");

/// How many rewrites each op of the input pays for.
const REWRITES_PER_OP: usize = 50;

/// Rewrites the reachable ops of a body with the folds and patterns in its registry.
///
/// Each pattern is counted as a statistic of the running pass, under its name.
pub fn rewrite_greedily(body: &mut Body, cx: &mut PassContext<'_>) -> Stop {
    let patterns: Interface<'_, Pattern> = cx.ir().registry().interface();
    // Ops in unreachable blocks may use their own results, which would make rules loop.
    let dominators = cx.analysis::<DomTree>(body);
    let known_blocks = body.block_capacity();
    let is_reachable =
        |block| dominators.is_reachable(block) || lapidary_ir::Handle::index(block) >= known_blocks;

    let mut worklist = Worklist::default();
    for &block in dominators.reverse_postorder().iter().rev() {
        worklist.extend(std::iter::successors(body.last_op(block), |&op| body.prev_op(op)));
    }
    let mut budget = REWRITES_PER_OP * (body.op_count() + 20);
    let mut touched = Vec::new();
    body.keep_journal(true);
    // The ops around what changed. They wait for the rest, since a look at one takes in its regions.
    let mut enclosing = Worklist::default();
    while let Some(op) = worklist.pop().or_else(|| enclosing.pop()).filter(|_| budget > 0) {
        if !body.is_live(op) || !is_reachable(body.block_of(op)) {
            continue;
        }
        let parent = if body.has_nested_regions() { body.parent_op(op) } else { None };
        let Some(statistic) = rewrite_once(body, cx, patterns, op) else { continue };
        enclosing.extend(std::iter::successors(parent, |&inner| body.parent_op(inner)));
        cx.count(statistic);
        budget -= 1;
        if body.is_live(op) {
            worklist.extend(body.results(op).flat_map(|result| body.users(result)));
            worklist.push(op);
        }
        body.drain_journal(&mut touched);
        for op in touched.drain(..).rev().filter(|&op| body.is_live(op)) {
            // Many rules ask that an operand have no other use.
            worklist.extend(body.only_use(body.result(op)).map(|only| body.user(only)));
            worklist.push(op);
            if body.has_nested_regions() {
                enclosing.extend(body.parent_op(op));
                // A conditional merges with the one before it.
                enclosing.extend(body.next_op(op).filter(|&next| !body.regions(next).is_empty()));
            }
        }
    }
    body.keep_journal(false);
    if budget > 0 { Stop::Settled } else { Stop::OutOfBudget }
}

fn rewrite_once(
    body: &mut Body,
    cx: &PassContext<'_>,
    patterns: Interface<'_, Pattern>,
    op: Op,
) -> Option<Statistic> {
    let symbols = cx.symbols();
    if body.is_dead(symbols, op) {
        body.erase_unused(op);
        return Some(ERASED);
    }
    if let Some(value) = body.fold(symbols, op) {
        body.replace_op(op, value);
        return Some(FOLDED);
    }
    let general = if body.regions(op).is_empty() { &[] } else { patterns.all(ANY_WITH_REGIONS) };
    let mut candidates = general.iter().chain(patterns.all(body.opcode(op)));
    let mut rewriter = Rewriter { body, symbols, cx: cx.ir(), function: cx.function(), root: op };
    let (pattern, rewrite) =
        candidates.find_map(|pattern| Some((pattern, (pattern.apply)(&mut rewriter, op)?)))?;
    if let Rewrite::Replace(value) = rewrite {
        if !value.is_const() && body.value_name(value).is_none() && body.is_unused(value) {
            body.set_value_name(value, body.value_name(body.result(op)));
        }
        body.replace_op(op, value);
    }
    Some(Statistic(pattern.name))
}
