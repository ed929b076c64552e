//! From polynomials and conditions to isl's functions and sets, and to expressions of the entry test.

use lapidary_analysis::affine::{Atom, Condition, Piecewise, Polynomial};
use lapidary_isl::{
    Aff, Binary, Dim, Expr, Id, LocalSpace, Map, PwAff, PwMultiAff, Set, Space, Val,
};

use super::{Builder, Built, refuse};
use crate::model::PARAMETER_LIMIT;

/// The most pieces of a set or a function.
const MOST_PIECES: usize = 24;

impl Builder<'_> {
    /// The position of the parameter that stands for a product of invariants.
    fn parameter(&mut self, atoms: &[Atom]) -> usize {
        let ids = atoms
            .iter()
            .filter_map(|it| if let Atom::Invariant(id) = it { Some(*id) } else { None });
        let factors: Vec<usize> = ids.collect();
        self.entry.numbers.iter().position(|it| it.1 == factors).unwrap_or_else(|| {
            let (body, symbols) = (self.survey.body, self.survey.symbols);
            let values = factors.iter().map(|&id| self.survey.affine.invariant_value(id));
            let names: Vec<String> =
                values.map(|it| self.names.of_invariant(body, symbols, it)).collect();
            let name = match &names[..] {
                [only] => only.clone(),
                _ => self.names.fresh(&names.join("_times_")),
            };
            self.space = self.space.add_param_id(&Id::new(&self.isl, &name));
            self.entry.numbers.push((name, factors));
            self.entry.numbers.len() - 1
        })
    }

    /// What the types of the parameters say, and the limit that the entry test sets.
    pub(super) fn limits(&self) -> Set {
        let (body, affine) = (self.survey.body, &self.survey.affine);
        self.entry.numbers.iter().enumerate().fold(
            Set::universe(&self.space),
            |set, (position, (_, factors))| {
                let width = body.cx().int_width(body.ty(affine.invariant_value(factors[0])));
                let [least, most] = match width.filter(|_| factors.len() == 1) {
                    Some(1) => [0, 1],
                    Some(width @ ..=40) => [-1 << (width - 1), (1 << (width - 1)) - 1],
                    _ => [-PARAMETER_LIMIT, PARAMETER_LIMIT],
                };
                let set = set.lower_bound_val(Dim::Param, position, &self.val(least));
                set.upper_bound_val(Dim::Param, position, &self.val(most))
            },
        )
    }

    pub(super) fn val(&self, number: i128) -> Val {
        Val::int(&self.isl, number)
    }

    pub(super) fn space_of(&self, depth: usize) -> Space {
        self.space.set_from_params().add_dims(Dim::SET, depth)
    }

    /// An affine number, as a function of the counters of `loops`.
    pub(super) fn function(&mut self, number: &Polynomial, loops: &[usize]) -> Built<PwAff> {
        let (mut plain, mut others) = (Vec::new(), Vec::new());
        for (atoms, factor) in number.terms().filter(|it| !it.0.is_empty()) {
            match *atoms {
                [Atom::Counter(of)] => match loops.iter().position(|&it| it == of) {
                    Some(position) => plain.push((Dim::In, position, factor)),
                    None => others.push((self.last_count(of, loops)?, factor)),
                },
                [Atom::Function(id)] => others.push((self.piecewise(id, loops)?, factor)),
                _ if atoms.iter().all(|it| it.is_invariant()) => {
                    plain.push((Dim::Param, self.parameter(atoms), factor))
                }
                _ => {
                    return refuse(
                        self.anchor(),
                        "a subscript or a bound is a product of variables",
                    );
                }
            }
        }
        let space = LocalSpace::from_space(&self.space_of(loops.len()));
        let constant = Aff::val_on_domain(&space, &self.val(number.constant()));
        let plain = plain.into_iter().fold(constant, |sum, (kind, position, factor)| {
            sum.set_coefficient_val(kind, position as i32, &self.val(factor))
        });
        others.into_iter().try_fold(PwAff::from_aff(&plain), |sum, (other, factor)| {
            let sum = sum.add(&other.scale_val(&self.val(factor))).coalesce();
            self.limit_pieces(sum.n_piece()?).map(|()| sum)
        })
    }

    /// An invariant number, as a function of the parameters alone.
    pub(super) fn fixed_function(&mut self, number: &Polynomial) -> Built<PwAff> {
        Ok(self.function(number, &[])?.project_domain_on_params())
    }

    pub(super) fn limit_pieces(&self, pieces: usize) -> Built<()> {
        match pieces <= MOST_PIECES {
            true => Ok(()),
            false => refuse(self.anchor(), "its bounds and conditions fall into too many cases"),
        }
    }

    fn piecewise(&mut self, id: usize, loops: &[usize]) -> Built<PwAff> {
        Ok(match &self.survey.affine.function(id).clone() {
            Piecewise::Floor(number, by) => {
                self.function(number, loops)?.scale_down_val(&self.val(*by)).floor()
            }
            Piecewise::Min(first, second) => {
                self.function(first, loops)?.min(&self.function(second, loops)?)
            }
            Piecewise::Max(first, second) => {
                self.function(first, loops)?.max(&self.function(second, loops)?)
            }
            Piecewise::Choice(condition, first, second) => {
                let holds = self.set(condition, loops)?;
                let otherwise = self.function(second, loops)?.intersect_domain(&holds.complement());
                self.function(first, loops)?.intersect_domain(&holds).union_add(&otherwise)
            }
        })
    }

    /// The counter of a loop that has ended, or zero where it never started.
    fn last_count(&mut self, of: usize, loops: &[usize]) -> Built<PwAff> {
        let header = self.outline.loops[of].parts.start;
        let around = self.outline.loops_around(header);
        let shared = std::iter::zip(&around, loops).take_while(|(own, other)| own == other).count();
        let ending = around[shared..].iter().fold(self.domains[header].clone(), |set, &it| {
            let inner = around.len() + 1 - self.outline.loops[it].depth;
            set.subtract(&self.endless[it].add_dims(Dim::SET, inner))
        });
        let last = Map::from_range(&ending).move_dims(Dim::In, 0, Dim::Out, 0, shared).lexmax();
        let last = PwMultiAff::from_map(&last).get_pw_aff((around.len() - shared - 1) as i32);
        let zero = PwAff::val_on_domain(&last.domain().complement(), &self.val(0));
        Ok(last.union_add(&zero).add_dims(Dim::In, loops.len() - shared))
    }

    /// Where an affine condition holds.
    pub(super) fn set(&mut self, condition: &Condition, loops: &[usize]) -> Built<Set> {
        let space = self.space_of(loops.len());
        let (start, parts, join): (_, _, fn(&Set, &Set) -> Set) = match condition {
            Condition::NotNegative(number) => {
                return Ok(self.function(number, loops)?.nonneg_set());
            }
            Condition::Zero(number) => return Ok(self.function(number, loops)?.zero_set()),
            Condition::All(parts) => (Set::universe(&space), parts, Set::intersect),
            Condition::Any(parts) => (Set::empty(&space), parts, Set::union),
        };
        parts.iter().try_fold(start, |all, part| {
            let all = join(&all, &self.set(part, loops)?);
            self.simplified(&all)
        })
    }

    pub(super) fn simplified(&self, set: &Set) -> Built<Set> {
        let set = if set.n_basic_set()? > 1 { set.coalesce() } else { set.clone() };
        self.limit_pieces(set.n_basic_set()?).map(|()| set)
    }

    /// An invariant number, for the entry test.
    pub(super) fn expr(&mut self, number: &Polynomial) -> Expr {
        let terms = number.terms().filter(|it| !it.0.is_empty()).map(|(atoms, factor)| {
            let names = atoms.iter().map(|&atom| {
                let position = self.parameter(&[atom]);
                Expr::Name(self.entry.numbers[position].0.clone())
            });
            names.fold(Expr::Int(factor), times)
        });
        terms.fold(Expr::Int(0), plus).plus(number.constant())
    }

    /// A number at some counters, with one value for every invariant.
    pub(super) fn evaluate(&self, number: &Polynomial, at: &Point) -> Option<i128> {
        let atom = |atom: &Atom| match *atom {
            Atom::Invariant(_) => Some(at.invariant),
            Atom::Counter(of) => at.counters.iter().find(|it| it.0 == of).map(|it| it.1),
            Atom::Function(id) => Some(match self.survey.affine.function(id) {
                Piecewise::Floor(number, by) => self.evaluate(number, at)?.div_euclid(*by),
                Piecewise::Min(first, second) => {
                    self.evaluate(first, at)?.min(self.evaluate(second, at)?)
                }
                Piecewise::Max(first, second) => {
                    self.evaluate(first, at)?.max(self.evaluate(second, at)?)
                }
                Piecewise::Choice(condition, first, second) => {
                    self.evaluate(if self.holds(condition, at)? { first } else { second }, at)?
                }
            }),
        };
        number.terms().try_fold(0, |sum: i128, (atoms, factor)| {
            sum.checked_add(
                atoms.iter().try_fold(factor, |product, it| product.checked_mul(atom(it)?))?,
            )
        })
    }

    fn holds(&self, condition: &Condition, at: &Point) -> Option<bool> {
        match condition {
            Condition::NotNegative(number) => Some(self.evaluate(number, at)? >= 0),
            Condition::Zero(number) => Some(self.evaluate(number, at)? == 0),
            Condition::All(parts) => {
                parts.iter().try_fold(true, |all, it| Some(all && self.holds(it, at)?))
            }
            Condition::Any(parts) => {
                parts.iter().try_fold(false, |any, it| Some(any || self.holds(it, at)?))
            }
        }
    }

    /// The part of a set in which all parameters have one value. Guesses are tried on it.
    pub(super) fn with_parameters_at(&self, set: &Set, value: i128) -> Built<Set> {
        let all = 0..set.dim(Dim::Param)?;
        Ok(all
            .fold(set.clone(), |set, position| set.fix_val(Dim::Param, position, &self.val(value))))
    }
}

/// Values for the atoms of polynomials.
pub(super) struct Point {
    pub(super) invariant: i128,
    /// Loops, each with its counter.
    pub(super) counters: Vec<(usize, i128)>,
}

pub(super) fn plus(first: Expr, second: Expr) -> Expr {
    match (first, second) {
        (Expr::Int(number), other) | (other, Expr::Int(number)) => other.plus(number),
        (first, second) => first.with(Binary::Add, second),
    }
}

pub(super) fn times(first: Expr, second: Expr) -> Expr {
    match (first, second) {
        (Expr::Int(first), Expr::Int(second)) => Expr::Int(first.saturating_mul(second)),
        (Expr::Int(0), _) | (_, Expr::Int(0)) => Expr::Int(0),
        (Expr::Int(1), other) | (other, Expr::Int(1)) => other,
        (first, second) => first.with(Binary::Mul, second),
    }
}
