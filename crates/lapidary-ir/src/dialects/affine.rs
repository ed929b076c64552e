//! Affine expressions, maps and integer sets. They are kept as built, without simplification.

use smallvec::SmallVec;

use super::types::dynamic_or;
use super::{DYNAMIC, Strides};
use crate::handle::handle;
use crate::{Context, Handle};

handle! {
    /// An interned affine expression.
    pub AffineExpr
}

/// The operators of affine expressions. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOperator {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, which is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

impl AffineOperator {
    /// The result, unless a divisor is not positive. Sums and products wrap.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => Some(left.wrapping_add(right)),
            Self::Mul => Some(left.wrapping_mul(right)),
            _ if right <= 0 => None,
            Self::Mod => Some(left.rem_euclid(right)),
            Self::FloorDiv => Some(left.div_euclid(right)),
            Self::CeilDiv => Some(left.div_euclid(right) + i64::from(left % right != 0)),
        }
    }
}

/// The structure of an affine expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineExprData {
    /// The dimension at that position.
    Dim(u32),
    /// The symbol at that position.
    Symbol(u32),
    /// A number.
    Const(i64),
    /// An operator with its operands.
    Binary(AffineOperator, AffineExpr, AffineExpr),
}

/// A function from dimensions and symbols to a list of indices.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    /// How many dimensions it takes. They are its first inputs.
    pub dims: u32,
    /// How many symbols it takes after them.
    pub symbols: u32,
    /// What it gives.
    pub results: SmallVec<[AffineExpr; 4]>,
}

/// The points at which each of some expressions is zero, or is not negative.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// The expressions.
    pub constraints: AffineMap,
    /// For each, whether it must be zero.
    pub is_equality: Box<[bool]>,
}

impl AffineMap {
    /// The map without inputs that gives `value`.
    pub fn constant(cx: &Context, value: i64) -> Self {
        let results = [cx.affine_expr(AffineExprData::Const(value))].into_iter().collect();
        Self { dims: 0, symbols: 0, results }
    }

    /// How many operands it is applied to.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }

    /// Whether it gives its dimensions, in order.
    pub fn is_identity(&self, cx: &Context) -> bool {
        let results = self.results.iter().map(|&result| cx.affine_expr_data(result));
        results.eq((0..self.dims).map(AffineExprData::Dim))
    }

    /// The value of `expr`, given that of the input at each position.
    pub fn evaluate(
        &self,
        cx: &Context,
        expr: AffineExpr,
        input: &impl Fn(usize) -> Option<i64>,
    ) -> Option<i64> {
        match cx.affine_expr_data(expr) {
            AffineExprData::Dim(dim) => input(dim as usize),
            AffineExprData::Symbol(symbol) => input((self.dims + symbol) as usize),
            AffineExprData::Const(value) => Some(value),
            AffineExprData::Binary(operator, left, right) => {
                operator.apply(self.evaluate(cx, left, input)?, self.evaluate(cx, right, input)?)
            }
        }
    }

    /// The layout that the map describes, if it is one sum of multiples of its dimensions.
    pub(super) fn strides(&self, cx: &Context) -> Option<Strides> {
        let &[sum] = &*self.results else { return None };
        let mut layout = Strides { offset: 0, strides: SmallVec::from_elem(0, self.dims as usize) };
        self.add_terms(cx, sum, 1, &mut layout).map(|()| layout)
    }

    fn add_terms(&self, cx: &Context, expr: AffineExpr, by: i64, to: &mut Strides) -> Option<()> {
        let invariant = |expr| {
            (!cx.mentions_dims(expr)).then(|| self.evaluate(cx, expr, &|_| None).unwrap_or(DYNAMIC))
        };
        let scaled = |value| dynamic_or(value, by, i64::checked_mul);
        let (total, term) = match cx.affine_expr_data(expr) {
            AffineExprData::Dim(dim) => (to.strides.get_mut(dim as usize)?, by),
            AffineExprData::Binary(AffineOperator::Add, left, right) => {
                self.add_terms(cx, left, by, to)?;
                return self.add_terms(cx, right, by, to);
            }
            AffineExprData::Binary(AffineOperator::Mul, left, right) => {
                return match invariant(right) {
                    Some(factor) => self.add_terms(cx, left, scaled(factor), to),
                    None => self.add_terms(cx, right, scaled(invariant(left)?), to),
                };
            }
            _ => (&mut to.offset, scaled(invariant(expr)?)),
        };
        *total = dynamic_or(*total, term, i64::checked_add);
        Some(())
    }
}

impl Context {
    /// Interns an affine expression.
    #[inline]
    pub fn affine_expr(&self, data: AffineExprData) -> AffineExpr {
        AffineExpr::at(self.affine_exprs.intern(data))
    }

    /// The structure of an affine expression.
    #[inline]
    pub fn affine_expr_data(&self, expr: AffineExpr) -> AffineExprData {
        *self.affine_exprs.get(expr.index())
    }

    /// Whether a dimension occurs in `expr`.
    pub fn mentions_dims(&self, expr: AffineExpr) -> bool {
        match self.affine_expr_data(expr) {
            AffineExprData::Binary(_, left, right) => {
                self.mentions_dims(right) || self.mentions_dims(left)
            }
            leaf => matches!(leaf, AffineExprData::Dim(_)),
        }
    }

    /// `expr` with each dimension, symbol and number replaced by what `replace` gives for it.
    pub fn substitute(
        &self,
        expr: AffineExpr,
        replace: &mut impl FnMut(AffineExprData) -> AffineExpr,
    ) -> AffineExpr {
        match self.affine_expr_data(expr) {
            AffineExprData::Binary(operator, left, right) => {
                let (left, right) =
                    (self.substitute(left, replace), self.substitute(right, replace));
                self.affine_expr(AffineExprData::Binary(operator, left, right))
            }
            leaf => replace(leaf),
        }
    }
}
