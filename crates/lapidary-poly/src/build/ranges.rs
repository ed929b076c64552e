//! The least and the greatest that numbers become.

use std::collections::BTreeMap;

use lapidary_analysis::affine::{Atom, Polynomial};
use lapidary_isl::{AstBuild, Binary, Expr, Map, PwAff, Set};

use super::numbers::{plus, times};
use super::{Builder, Built};

/// The least and the greatest of `factor × x`, for an `x` between two numbers.
pub(super) fn scaled(factor: Expr, [least, most]: [Expr; 2]) -> [Expr; 2] {
    let [first, second] = [times(factor.clone(), least), times(factor.clone(), most)];
    match factor {
        Expr::Int(0..) => [first, second],
        Expr::Int(_) => [second, first],
        _ if first == second => [first, second],
        _ => [Binary::Min, Binary::Max].map(|it| first.clone().with(it, second.clone())),
    }
}

pub(super) fn added([first, second]: [Expr; 2], [least, most]: [Expr; 2]) -> [Expr; 2] {
    [plus(first, least), plus(second, most)]
}

impl Builder<'_> {
    /// The values that affine numbers take, each where a part runs.
    pub(super) fn values(&mut self, numbers: &[(usize, Polynomial)], stage: usize) -> Built<Set> {
        let (mut all, mut seen) = (Set::empty(&self.space_of(1)), Vec::new());
        for (part, number) in numbers {
            let key = (self.survey.control.leader(*part), number);
            if !seen.contains(&key) {
                seen.push(key);
                let function = self.function(number, &self.outline.loops_around(*part))?;
                let domain = self.domains[*part].intersect_params(&self.context_at(stage));
                all = all.union(&Map::from_pw_aff(&function).intersect_domain(&domain).range());
            }
        }
        Ok(all.coalesce())
    }

    /// The ends of some values, for the parameters for which there are any.
    pub(super) fn ends(&self, values: &Set) -> [PwAff; 2] {
        let values = values.remove_divs().coalesce();
        [values.dim_min(0).coalesce(), values.dim_max(0).coalesce()]
    }

    /// The same, for the entry test. Where there are no values, they are any numbers.
    pub(super) fn end_exprs(&self, ends: &[PwAff; 2]) -> Built<[Expr; 2]> {
        let each = |end: &PwAff| -> Built<Expr> {
            let pieces = end.pieces()?;
            self.limit_pieces(pieces.len() / 2)?;
            let Some((_, first)) = pieces.first() else { return Ok(Expr::Int(0)) };
            let (end, known) = match pieces.len() {
                1 => (PwAff::from_aff(first), Set::universe(&first.get_domain_space())),
                _ => (end.clone(), end.domain().coalesce()),
            };
            Ok(AstBuild::from_context(&known).expr_from_pw_aff(&end).to_expr()?)
        };
        Ok([each(&ends[0])?, each(&ends[1])?])
    }

    /// Bounds on any number where a part runs. What each product of invariants multiplies is bounded by itself.
    pub(super) fn extremes(
        &mut self,
        number: &Polynomial,
        part: usize,
        stage: usize,
    ) -> Built<[Expr; 2]> {
        let mut sums: BTreeMap<Vec<Atom>, Polynomial> = BTreeMap::new();
        for (atoms, factor) in number.terms() {
            let (fixed, varying): (Vec<Atom>, Vec<Atom>) =
                atoms.iter().partition(|it| it.is_invariant());
            let sum = sums.entry(fixed).or_default();
            *sum = sum.clone() + Polynomial::term(factor, &varying);
        }
        let mut total = [Expr::Int(0), Expr::Int(0)];
        for (fixed, sum) in sums {
            let ends = match sum.as_number() {
                Some(number) => [Expr::Int(number), Expr::Int(number)],
                None => {
                    let values = self.values(&[(part, sum)], stage)?;
                    self.end_exprs(&self.ends(&values))?
                }
            };
            total = added(total, scaled(self.expr(&Polynomial::term(1, &fixed)), ends));
        }
        Ok(total)
    }
}
