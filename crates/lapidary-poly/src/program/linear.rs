//! Integer expressions in a normal form, so that equal sums compare equal.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use lapidary_isl::{Binary, Expr};

/// A number plus multiples of atoms. An atom is a name, or an expression that is not linear.
pub(crate) type Linear = Sum<Expr>;

/// A number plus multiples of atoms.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Sum<A> {
    /// Sorted, and without zeros.
    terms: Vec<(A, i128)>,
    pub(crate) constant: i128,
}

impl<A: Ord> Sum<A> {
    pub(crate) fn atom(atom: A) -> Self {
        Self { terms: vec![(atom, 1)], constant: 0 }
    }

    pub(crate) fn terms(&self) -> &[(A, i128)] {
        &self.terms
    }

    pub(crate) fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self - other`, if that is a number.
    pub(crate) fn distance(&self, other: &Self) -> Option<i128> {
        (self.terms == other.terms).then(|| self.constant.saturating_sub(other.constant))
    }

    /// The sum with the least factors that is negative for the same integers.
    pub(crate) fn tightened(mut self) -> Self {
        let common = gcd(self.terms.iter().map(|term| term.1));
        if common > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= common);
            self.constant = self.constant.div_euclid(common);
        }
        self
    }
}

impl Linear {
    pub(crate) fn name(name: &str) -> Self {
        Self::atom(Expr::Name(name.to_owned()))
    }

    /// Whether all its atoms are names.
    pub(crate) fn is_plain(&self) -> bool {
        self.terms.iter().all(|term| matches!(term.0, Expr::Name(_)))
    }

    /// The multiple of a name that it holds, outside any other atom.
    pub(crate) fn coefficient(&self, name: &str) -> i128 {
        let is_it = |term: &&(Expr, i128)| matches!(&term.0, Expr::Name(own) if own == name);
        self.terms.iter().find(is_it).map_or(0, |term| term.1)
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.terms.iter().any(|term| term.0.mentions(name))
    }

    /// What each step of a name adds, if that is always the same.
    pub(crate) fn slope(&self, name: &str) -> Option<i128> {
        let is_buried = |atom: &Expr| atom.parts().iter().any(|part| part.mentions(name));
        (!self.terms.iter().any(|term| is_buried(&term.0))).then(|| self.coefficient(name))
    }

    /// A copy in which `name` is `meaning`.
    pub(crate) fn substitute(&self, name: &str, meaning: &Self) -> Self {
        if !self.mentions(name) {
            return self.clone();
        }
        let replaced = |atom: &Expr| match atom {
            Expr::Name(own) if own == name => meaning.clone(),
            _ => Self::from(&substitute(atom, name, meaning)),
        };
        let terms = self.terms.iter().map(|(atom, factor)| replaced(atom) * *factor);
        terms.fold(self.constant.into(), Add::add)
    }

    /// The expression, as it would be written.
    pub(crate) fn to_expr(&self) -> Expr {
        let (rising, falling): (Vec<_>, Vec<_>) = self.terms.iter().partition(|term| term.1 > 0);
        let multiple = |(atom, factor): &(Expr, i128)| match factor.saturating_abs() {
            1 => atom.clone(),
            factor => Expr::Int(factor).with(Binary::Mul, atom.clone()),
        };
        let sum = rising.into_iter().map(multiple).reduce(|sum, it| sum.with(Binary::Add, it));
        let (start, rest) = sum.map_or((Expr::Int(self.constant), 0), |sum| (sum, self.constant));
        falling.into_iter().fold(start, |sum, it| sum.with(Binary::Sub, multiple(it))).plus(rest)
    }
}

/// The greatest common divisor, which is zero only if all the numbers are.
pub(crate) fn gcd(numbers: impl IntoIterator<Item = i128>) -> i128 {
    numbers.into_iter().map(i128::saturating_abs).fold(0, |mut first, mut second| {
        while second != 0 {
            (first, second) = (second, first % second);
        }
        first
    })
}

/// A copy of an expression in which `name` is `meaning`.
pub(super) fn substitute(expr: &Expr, name: &str, meaning: &Linear) -> Expr {
    expr.substitute(&|own| (own == name).then(|| meaning.to_expr()))
}

impl<A> From<i128> for Sum<A> {
    fn from(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<&Expr> for Linear {
    fn from(expr: &Expr) -> Self {
        let atom = || Self::atom(expr.clone());
        match expr {
            Expr::Int(number) => (*number).into(),
            Expr::Binary(operator @ (Binary::Add | Binary::Sub | Binary::Mul), parts) => {
                let [left, right] = parts.each_ref().map(Self::from);
                match (operator, left.as_number(), right.as_number()) {
                    (Binary::Add, ..) => left + right,
                    (Binary::Sub, ..) => left - right,
                    (_, Some(factor), _) => right * factor,
                    (_, _, Some(factor)) => left * factor,
                    _ => atom(),
                }
            }
            _ => atom(),
        }
    }
}

// Sums saturate. `Program::check_range` then refuses them.
impl<A: Ord> Add for Sum<A> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by(|term| term.0.cmp(&atom)) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.saturating_add(factor),
                Err(at) => self.terms.insert(at, (atom, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self + other.constant
    }
}

impl<A> Add<i128> for Sum<A> {
    type Output = Self;

    fn add(self, number: i128) -> Self {
        Self { constant: self.constant.saturating_add(number), ..self }
    }
}

impl<A> Mul<i128> for Sum<A> {
    type Output = Self;

    fn mul(mut self, factor: i128) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.saturating_mul(factor));
        self.terms.retain(|term| term.1 != 0);
        Self { constant: self.constant.saturating_mul(factor), ..self }
    }
}

impl<A> Neg for Sum<A> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl<A: Ord> Sub for Sum<A> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_expr().fmt(f)
    }
}
