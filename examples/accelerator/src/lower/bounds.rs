//! What is known of sizes and counters.
//!
//! In these polynomials `Atom::Invariant(n)` is the kernel's argument `n`, which is never negative,
//! and each counter starts at 0.

use std::collections::BTreeMap;

use lapidary::analysis::affine::{Atom, Condition, Polynomial};

use crate::machine::MAX_ARGUMENT;

/// How many cases a condition may fall into.
pub const MAX_CASES: usize = 16;

/// How many sizes one case may speak of.
const MAX_LIMITS: usize = 8;

/// Some launches: those in which each of a few sizes is within its limits.
#[derive(Clone, Default, PartialEq)]
pub struct Launches(BTreeMap<Polynomial, [i128; 2]>);

/// The iterations of a loop in which `step` times its counter is from `least` to `most`.
#[derive(Clone)]
pub struct Span {
    pub of: usize,
    pub step: i128,
    pub least: Polynomial,
    pub most: Polynomial,
}

/// A size as `factor * key + constant`, with one key for all its multiples.
fn split(size: &Polynomial) -> (Polynomial, i128, i128) {
    let varying = size.clone() - size.constant();
    let divisor = varying.terms().fold(0, |mut a, (_, mut b)| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a.abs()
    });
    let factor = varying.terms().next().map_or(1, |(_, first)| first.signum() * divisor);
    (varying.divide_exactly(&factor.into()).unwrap_or_default(), factor, size.constant())
}

impl Launches {
    /// The least value of a size, going by the limits of each argument.
    fn least_by_terms(&self, size: &Polynomial) -> i128 {
        let least = size.terms().map(|(atoms, factor)| {
            atoms.iter().fold(factor, |product, &atom| {
                let limits = self.0.get(&atom.into()).unwrap_or(&[0, MAX_ARGUMENT]);
                product.saturating_mul(limits[usize::from(factor < 0)])
            })
        });
        least.fold(0, i128::saturating_add)
    }

    fn natural_limits(key: &Polynomial) -> [i128; 2] {
        let all = Self::default();
        [all.least_by_terms(key), all.least_by_terms(&-key.clone()).saturating_neg()]
    }

    fn limits(&self, key: &Polynomial) -> [i128; 2] {
        self.0.get(key).copied().unwrap_or_else(|| Self::natural_limits(key))
    }

    fn with_limits(mut self, key: Polynomial, limits: [i128; 2]) -> Self {
        match limits == Self::natural_limits(&key) {
            true => self.0.remove(&key),
            false => self.0.insert(key, limits),
        };
        self
    }

    /// Whether a number is sure not to be negative in these iterations. Inner loops come last.
    pub fn proves(&self, spans: &[Span], mut number: Polynomial) -> bool {
        for span in spans.iter().rev() {
            let slope = number.coefficient(Atom::Counter(span.of));
            number = number - slope.clone() * Atom::Counter(span.of);
            let rises = self.least_by_terms(&slope) >= 0;
            if !rises && self.least_by_terms(&-slope.clone()) < 0 {
                return false;
            }
            number = match (slope.divide_exactly(&span.step.into()), rises) {
                (Some(slope), true) => number + slope * span.least.clone(),
                (None, true) => number,
                (exact, false) => number + exact.unwrap_or(slope) * span.most.clone(),
            };
        }
        let (key, factor, constant) = split(&number);
        let by_key = factor.saturating_mul(self.limits(&key)[usize::from(factor < 0)]);
        number.is_invariant() && (by_key >= -constant || self.least_by_terms(&number) >= 0)
    }

    /// Whether a condition is sure to hold in these iterations.
    pub fn ensures(&self, spans: &[Span], condition: &Condition) -> bool {
        match condition {
            Condition::NotNegative(number) => self.proves(spans, number.clone()),
            Condition::Zero(it) => {
                self.proves(spans, it.clone()) && self.proves(spans, -it.clone())
            }
            Condition::All(parts) => parts.iter().all(|part| self.ensures(spans, part)),
            Condition::Any(parts) => parts.iter().any(|part| self.ensures(spans, part)),
        }
    }

    /// Those of these launches in which a size is positive, if there are any.
    pub fn with_positive(&self, size: &Polynomial) -> Option<Self> {
        let (key, factor, constant) = split(size);
        let ([least, most], bound) = (self.limits(&key), (constant - 1).div_euclid(factor.abs()));
        let limits = if factor > 0 { [least.max(-bound), most] } else { [least, most.min(bound)] };
        (limits[0] <= limits[1]).then(|| self.clone().with_limits(key, limits))
    }

    /// The sizes that are all positive in just these launches.
    pub fn guards(&self) -> Vec<Polynomial> {
        let both = |(key, [least, most]): (&Polynomial, &[i128; 2])| {
            [key.clone() - *least + 1, -key.clone() + *most + 1]
        };
        self.0.iter().flat_map(both).filter(|it| !Self::default().is_positive(it)).collect()
    }

    pub fn is_positive(&self, size: &Polynomial) -> bool {
        self.proves(&[], size.clone() - 1)
    }

    /// Both together, if that is a set of this kind.
    fn union(&self, other: &Self) -> Option<Self> {
        let contains = |a: &Self, b: &Self| a.guards().iter().all(|guard| b.is_positive(guard));
        if let Some((larger, _)) =
            [(self, other), (other, self)].iter().find(|it| contains(it.0, it.1))
        {
            return Some((*larger).clone());
        }
        let keys = self.0.keys().chain(other.0.keys());
        let mut differing = keys.filter(|key| self.limits(key) != other.limits(key));
        let key = differing.next().filter(|&first| differing.all(|key| key == first))?;
        let ([a, b], [c, d]) = (self.limits(key), other.limits(key));
        let touch = a.max(c) - 1 <= b.min(d);
        touch.then(|| self.clone().with_limits(key.clone(), [a.min(c), b.max(d)]))
    }
}

/// The launches in any of several cases, in as few cases as are found.
pub fn merged(cases: impl IntoIterator<Item = Launches>) -> Vec<Launches> {
    let mut kept: Vec<Launches> = Vec::new();
    for mut case in cases {
        while let Some((index, both)) =
            kept.iter().enumerate().find_map(|(index, it)| Some((index, it.union(&case)?)))
        {
            kept.remove(index);
            case = both;
        }
        kept.push(case);
    }
    kept
}

/// Those of some launches in which a condition on sizes holds, unless that is too involved.
/// No launch is in two of the cases.
pub fn restricted(cases: &[Launches], condition: &Condition) -> Option<Vec<Launches>> {
    let found = match condition {
        Condition::NotNegative(size) => {
            merged(cases.iter().filter_map(|case| case.with_positive(&(size.clone() + 1))))
        }
        Condition::Zero(size) => {
            let sides = [size.clone(), -size.clone()].map(Condition::NotNegative);
            restricted(cases, &Condition::All(sides.into()))?
        }
        Condition::All(parts) => {
            parts.iter().try_fold(cases.to_vec(), |left, part| restricted(&left, part))?
        }
        Condition::Any(parts) => {
            let (mut found, mut left) = (Vec::new(), cases.to_vec());
            for part in parts {
                found.extend(restricted(&left, part)?);
                left = restricted(&left, &part.clone().being(false))?;
            }
            merged(found)
        }
    };
    (found.len() <= MAX_CASES && found.iter().all(|it| it.0.len() <= MAX_LIMITS)).then_some(found)
}
