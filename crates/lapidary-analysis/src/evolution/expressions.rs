//! Interned expressions. They are kept in a normal form, so equal polynomials have equal handles.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use lapidary_ir::{Opcode, Value};
use rustc_hash::FxHashMap;

use super::{EXACT, Sign};
use crate::Loop;

/// An expression of scalar evolution.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Scev(u32);

/// The top of an expression. Numbers are kept sign-extended from its width.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Expr {
    /// A number.
    Const(i128),
    /// A value that is not taken apart. If it is a pointer, it is the base of any sum it stands in.
    Value(Value),
    /// The address that a pointer holds, as an integer.
    Address(Value),
    /// A number plus multiples of expressions that are no sums.
    Sum(i128, Rc<[(i128, Scev)]>),
    /// A product of expressions that are no numbers.
    Product(Rc<[Scev]>),
    /// `start + step * k`, in iteration `k` of a loop in which neither varies.
    Recurrence {
        /// The value in the first iteration.
        start: Scev,
        /// What each iteration adds.
        step: Scev,
        /// The loop.
        of: Loop,
    },
    /// A narrower expression, extended.
    Extend(Sign, Scev),
    /// The low bits of a wider expression.
    Truncate(Scev),
    /// An unsigned division, by what is not zero wherever the result matters.
    Quotient(Scev, Scev),
    /// `smin`, `smax`, `umin` or `umax`.
    Extreme(Opcode, Scev, Scev),
    /// An expression, or any number where that is poison.
    Frozen(Scev),
}

impl Expr {
    /// Calls `visit` with each expression that this one is made of.
    pub fn for_each_part(&self, mut visit: impl FnMut(Scev)) {
        match *self {
            Expr::Const(_) | Expr::Value(_) | Expr::Address(_) => {}
            Expr::Sum(_, ref terms) => terms.iter().for_each(|term| visit(term.1)),
            Expr::Product(ref factors) => factors.iter().copied().for_each(visit),
            Expr::Extend(_, part) | Expr::Truncate(part) | Expr::Frozen(part) => visit(part),
            Expr::Recurrence { start: first, step: second, .. }
            | Expr::Quotient(first, second)
            | Expr::Extreme(_, first, second) => [first, second].into_iter().for_each(visit),
        }
    }
}

pub(super) struct Node {
    expr: Expr,
    width: u32,
    base: Option<Value>,
    /// How many nodes it has when written out.
    pub(super) size: u32,
    /// The bits of the largest number in its polynomial.
    pub(super) magnitude: u32,
    /// One bit, of few, for each value and loop that it mentions.
    pub(super) mentions: u64,
}

/// The table of expressions, which an [`Evolution`](super::Evolution) dereferences to.
#[derive(Default)]
pub struct Expressions {
    nodes: Vec<Node>,
    handles: FxHashMap<(Expr, u32), Scev>,
    leaves: u32,
}

/// `number`, sign-extended from its low `width` bits.
pub(super) fn wrap(width: u32, number: i128) -> i128 {
    number << (EXACT - width) >> (EXACT - width)
}

fn magnitude(number: i128) -> u32 {
    EXACT - number.unsigned_abs().leading_zeros()
}

impl Expressions {
    pub(super) fn clear(&mut self) {
        if self.nodes.len() > 1024 {
            *self = Self::default();
        }
        self.nodes.clear();
        self.handles.clear();
        self.leaves = 0;
    }

    pub(super) fn intern(&mut self, expr: Expr, width: u32) -> Scev {
        self.intern_with_base(expr, width, None)
    }

    pub(super) fn intern_with_base(&mut self, expr: Expr, width: u32, base: Option<Value>) -> Scev {
        let place = match self.handles.entry((expr, width)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(place) => place,
        };
        let expr = place.key().0.clone();
        let mut node = Node { expr: expr.clone(), width, base, size: 1, magnitude: 0, mentions: 0 };
        expr.for_each_part(|part| {
            let part = &self.nodes[part.0 as usize];
            node.base = node.base.or(part.base);
            node.size = node.size.saturating_add(part.size);
            node.magnitude = node.magnitude.max(part.magnitude);
            node.mentions |= part.mentions;
        });
        match expr {
            Expr::Const(number) => node.magnitude = magnitude(number),
            Expr::Sum(number, terms) => {
                let numbers = terms.iter().map(|term| term.0).chain([number]);
                node.magnitude = numbers.map(magnitude).fold(node.magnitude, u32::max);
            }
            Expr::Value(_) | Expr::Address(_) => {
                node.mentions = 2 << (self.leaves % 63);
                self.leaves += 1;
            }
            Expr::Recurrence { .. } => node.mentions |= 1,
            Expr::Product(_) => {}
            _ => node.magnitude = 0,
        }
        self.nodes.push(node);
        *place.insert(Scev(self.nodes.len() as u32 - 1))
    }

    #[inline]
    pub(super) fn node(&self, of: Scev) -> &Node {
        &self.nodes[of.0 as usize]
    }

    /// The top of an expression.
    #[inline]
    #[doc(hidden)]
    pub fn expr(&self, of: Scev) -> &Expr {
        &self.node(of).expr
    }

    /// The number of bits in which an expression is computed: 128 for an exact one.
    #[inline]
    pub fn width(&self, of: Scev) -> u32 {
        self.node(of).width
    }

    /// The pointer from which an expression that is a pointer is derived.
    #[inline]
    pub fn base(&self, of: Scev) -> Option<Value> {
        self.node(of).base
    }

    /// The signed value of an expression that is a number.
    #[inline]
    pub fn as_number(&self, of: Scev) -> Option<i128> {
        if let Expr::Const(number) = *self.expr(of) { Some(number) } else { None }
    }

    /// The start and step of an expression that is a recurrence of this loop.
    #[inline]
    pub fn as_recurrence(&self, expression: Scev, in_loop: Loop) -> Option<(Scev, Scev)> {
        match *self.expr(expression) {
            Expr::Recurrence { start, step, of } if of == in_loop => Some((start, step)),
            _ => None,
        }
    }

    /// About how many instructions it takes to compute an expression.
    #[doc(hidden)]
    pub fn cost(&self, of: Scev) -> u32 {
        let is_power_of_two = |by| self.as_number(by).is_some_and(|by| by.count_ones() == 1);
        let mut cost = match *self.expr(of) {
            Expr::Sum(number, ref terms) => {
                let scaled = terms.iter().filter(|term| term.0.unsigned_abs() != 1).count();
                (terms.len() + scaled) as u32 - u32::from(number == 0)
            }
            Expr::Product(ref factors) => factors.len() as u32 - 1,
            Expr::Quotient(_, by) if is_power_of_two(by) => 1,
            Expr::Quotient(_, by) if self.as_number(by).is_some() => 3,
            Expr::Quotient(..) => 16,
            Expr::Recurrence { .. } | Expr::Extreme(..) => 2,
            _ => 0,
        };
        self.expr(of).for_each_part(|part| cost = cost.saturating_add(self.cost(part)));
        cost
    }
}
