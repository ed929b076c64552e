//! Polynomials with integer coefficients.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

/// A variable of a polynomial.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Atom {
    /// An [invariant](super::Affine::invariant), read as a signed number; or 0 or 1 for an `i1`.
    Invariant(usize),
    /// The [counter](super::Affine::counter) of a loop. After the loop, it is as in the iteration
    /// that left.
    Counter(usize),
    /// A [function](super::Affine::function) of counters.
    Function(usize),
}

impl Atom {
    /// Whether it is the same throughout the outline.
    pub fn is_invariant(self) -> bool {
        matches!(self, Self::Invariant(_))
    }
}

/// A product of atoms, in their order.
type Monomial = Vec<Atom>;

/// A sum of multiples of monomials.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

impl Polynomial {
    /// A multiple of a product.
    pub fn term(factor: i128, atoms: &[Atom]) -> Self {
        let mut sum = Self::default();
        sum.add_term(atoms.to_vec(), factor);
        sum
    }

    fn add_term(&mut self, mut atoms: Monomial, factor: i128) {
        atoms.sort_unstable();
        let total = self.0.remove(&atoms).unwrap_or(0).saturating_add(factor);
        if total != 0 {
            self.0.insert(atoms, total);
        }
    }

    /// Each monomial with its coefficient. That of the constant is empty.
    pub fn terms(&self) -> impl Iterator<Item = (&[Atom], i128)> {
        self.0.iter().map(|(atoms, &factor)| (&atoms[..], factor))
    }

    /// The atoms of all terms.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    /// Its constant term.
    pub fn constant(&self) -> i128 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<i128> {
        self.atoms().next().is_none().then(|| self.constant())
    }

    /// Whether it is the same throughout the outline.
    pub fn is_invariant(&self) -> bool {
        self.atoms().all(Atom::is_invariant)
    }

    /// Whether whatever varies in it is multiplied by numbers alone.
    pub fn is_affine(&self) -> bool {
        self.0.keys().all(|atoms| atoms.len() < 2 || atoms.iter().all(|it| it.is_invariant()))
    }

    /// What multiplies an atom, in the terms that have it.
    pub fn coefficient(&self, atom: Atom) -> Self {
        let terms = self
            .terms()
            .filter_map(|(atoms, factor)| Some(Self::term(factor, &without(atoms, &[atom])?)));
        terms.sum()
    }

    /// The quotient and the remainder. No term of that is a multiple of the divisor's highest.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let rank = |term: &(&[Atom], i128)| (term.0.len(), term.0.to_vec());
        let (mut quotient, mut rest) = (Self::default(), self.clone());
        let Some((top, scale)) = divisor.terms().max_by_key(rank) else { return (quotient, rest) };
        for _ in 0..64 {
            let fitting =
                rest.terms().filter(|it| it.1 % scale == 0 && without(it.0, top).is_some());
            let Some((atoms, factor)) = fitting.max_by_key(rank) else { break };
            let step = Self::term(factor / scale, &without(atoms, top).unwrap_or_default());
            rest = rest - step.clone() * divisor.clone();
            quotient = quotient + step;
        }
        (quotient, rest)
    }

    /// The quotient, if nothing remains.
    pub fn divide_exactly(&self, divisor: &Self) -> Option<Self> {
        let (quotient, rest) = self.divide(divisor);
        rest.0.is_empty().then_some(quotient)
    }

    /// Whether it is small enough that a product of two such is exact, and cheap.
    pub(super) fn is_modest(&self) -> bool {
        self.0.len() <= 32
            && self.terms().all(|it| it.0.len() <= 6 && it.1.unsigned_abs() <= 1 << 63)
    }
}

fn without(atoms: &[Atom], taken: &[Atom]) -> Option<Monomial> {
    let mut left = atoms.to_vec();
    for atom in taken {
        left.remove(left.iter().position(|it| it == atom)?);
    }
    Some(left)
}

impl From<i128> for Polynomial {
    fn from(number: i128) -> Self {
        Self::term(number, &[])
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Self::term(1, &[atom])
    }
}

impl<T: Into<Self>> Add<T> for Polynomial {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        other.into().0.into_iter().for_each(|(atoms, factor)| self.add_term(atoms, factor));
        self
    }
}

impl<T: Into<Self>> Mul<T> for Polynomial {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let (other, mut product) = (other.into(), Self::default());
        for (left, first) in self.terms() {
            for (right, second) in other.terms() {
                product.add_term([left, right].concat(), first.saturating_mul(second));
            }
        }
        product
    }
}

impl Neg for Polynomial {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.0.values_mut().for_each(|factor| *factor = factor.saturating_neg());
        self
    }
}

impl<T: Into<Self>> Sub<T> for Polynomial {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl std::iter::Sum for Polynomial {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}
