//! Which loops, which array, which subscripts: code as an [`Outline`], and its numbers as
//! [`Polynomial`]s. `lapidary::analysis::affine` has the introduction.

mod conditions;
mod counters;
mod invariants;
mod outline;
mod places;
mod polynomial;
mod running;
mod structured;
mod values;

use lapidary_ir::{Body, Op, Symbols, Value};
use rustc_hash::FxHashMap;

pub use conditions::Condition;
pub use invariants::Invariant;
pub use outline::{Goal, Outline, OutlineLoop, Part, Test, Way};
pub use places::{Place, Root};
pub use polynomial::{Atom, Polynomial};

/// What stands in the way of an answer.
#[derive(Clone, Debug)]
pub struct Obstacle {
    /// The op to blame.
    pub op: Op,
    /// What is wrong with it, as a phrase for the author of the source.
    pub reason: String,
}

impl Obstacle {
    /// Blames an op.
    pub fn new(op: Op, reason: impl Into<String>) -> Self {
        Self { op, reason: reason.into() }
    }
}

/// That a number does not wrap, wherever a part runs.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Fits {
    /// The number.
    pub number: Polynomial,
    /// The least that it may be.
    pub least: i128,
    /// The most.
    pub most: i128,
    /// The part; none for the start of the outline.
    pub part: Option<usize>,
}

impl Fits {
    /// Sets no bounds, and says only that an invariant is the same wherever it is computed. An
    /// answer rests on that even if the invariant drops out of it, as from `x - x`.
    fn steady(invariant: usize) -> Self {
        let number = Atom::Invariant(invariant).into();
        Self { number, least: i128::MIN, most: i128::MAX, part: None }
    }

    /// Whether it has no bounds, and asks only that nothing writes what its number loads.
    pub fn is_unbounded(&self) -> bool {
        self.most == i128::MAX
    }
}

/// An answer, with what it rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Provided<T> {
    /// The answer.
    pub answer: T,
    /// It is right if all these hold.
    pub fits: Vec<Fits>,
}

/// A function that is no polynomial.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Piecewise {
    /// A quotient by a positive number, rounded down.
    Floor(Polynomial, i128),
    /// The lesser.
    Min(Polynomial, Polynomial),
    /// The greater.
    Max(Polynomial, Polynomial),
    /// The first where the condition holds, else the second.
    #[doc(hidden)]
    Choice(Condition, Polynomial, Polynomial),
}

impl Piecewise {
    /// The numbers that it is a function of.
    pub fn numbers(&self) -> Vec<&Polynomial> {
        match self {
            Self::Floor(only, _) => vec![only],
            Self::Min(first, second) | Self::Max(first, second) => vec![first, second],
            Self::Choice(condition, first, second) => {
                condition.numbers().into_iter().chain([first, second]).collect()
            }
        }
    }
}

/// The counter of a loop. It rises by one in each iteration.
///
/// Where the source has a variable that steps by one, it is that variable or its negation.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Counter {
    /// Its first value.
    pub first: Polynomial,
    /// The variable of the source that it stands for.
    pub variable: Option<Value>,
    /// Whether it is the negation of that.
    pub is_negated: bool,
}

/// The integers and addresses of an outline.
pub struct Affine<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    outline: &'a Outline,
    invariants: invariants::Invariants,
    counters: Vec<Counter>,
    /// Each with how deeply such functions nest in it.
    functions: Vec<(Piecewise, u32)>,
    forms: FxHashMap<Value, Result<values::Form, Obstacle>>,
    depth: u32,
    /// The first part of the loop whose counter was chosen last. Forms from there on depend on it.
    reached: usize,
}

impl<'a> Affine<'a> {
    /// Analyses an outline. The ops in `varying` are never taken for invariants.
    pub fn new(body: &'a Body, symbols: &'a Symbols, outline: &'a Outline, varying: &[Op]) -> Self {
        let mut this = Self {
            body,
            symbols,
            outline,
            invariants: invariants::Invariants::new(body, symbols, outline, varying),
            counters: vec![Counter::default(); outline.loops.len()],
            functions: Vec::new(),
            forms: FxHashMap::default(),
            depth: 0,
            reached: 0,
        };
        // In the order of the code, so that no question leads far back.
        for (position, part) in outline.parts.iter().enumerate() {
            if let Some(headed) = outline.loop_headed_by(position) {
                this.find_counter(headed);
            }
            for &op in &part.ops {
                body.results(op).for_each(|result| drop(this.form(result, op)));
            }
        }
        this
    }

    /// The counter of a loop.
    pub fn counter(&self, of: usize) -> &Counter {
        &self.counters[of]
    }

    /// The counters and invariants that a number depends on, through any functions.
    pub fn leaves(&self, number: &Polynomial) -> Vec<Atom> {
        let (mut pending, mut seen): (Vec<Atom>, _) = (number.atoms().collect(), Vec::new());
        while let Some(atom) = pending.pop() {
            if !seen.contains(&atom) {
                seen.push(atom);
                if let Atom::Function(id) = atom {
                    pending.extend(
                        self.function(id).numbers().into_iter().flat_map(Polynomial::atoms),
                    );
                }
            }
        }
        seen.retain(|atom| !matches!(atom, Atom::Function(_)));
        seen
    }

    /// What an [`Atom::Function`] stands for.
    pub fn function(&self, id: usize) -> &Piecewise {
        &self.functions[id].0
    }
}
