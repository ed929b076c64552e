//! Makes sure that a program's bounds and conditions can be computed in 64 bits.

use lapidary_isl::{Binary, Expr};

use super::{Leaf, Program, Step};
use crate::model::PARAMETER_LIMIT;

/// Leaves room for the steps of unrolled and tiled loops.
const LIMIT: i128 = 1 << 61;

/// The largest magnitude of each iterator in scope.
type Scope<'a> = Vec<(&'a str, i128)>;

fn magnitude(expr: &Expr, scope: &Scope) -> Option<i128> {
    let parts = expr.parts().iter().map(|part| magnitude(part, scope));
    let parts = parts.collect::<Option<Vec<_>>>()?;
    let most = match expr {
        Expr::Int(number) => number.saturating_abs(),
        Expr::Name(name) => {
            scope.iter().rfind(|it| it.0 == name).map_or(PARAMETER_LIMIT, |it| it.1)
        }
        Expr::Binary(Binary::Add | Binary::Sub, _) => parts[0] + parts[1],
        Expr::Binary(Binary::Mul, _) => parts[0] * parts[1],
        Expr::Binary(Binary::Div | Binary::FloorDiv, sides) => match sides[1] {
            Expr::Int(divisor @ 1..) => parts[0] / divisor + 1,
            _ => parts[0],
        },
        Expr::Binary(Binary::Max | Binary::Min, _) => parts[0].max(parts[1]),
        Expr::Binary(Binary::Rem, _) => parts[1],
        Expr::Binary(..) => 1,
        Expr::Select(_) => parts[1].max(parts[2]),
    };
    (most <= LIMIT).then_some(most)
}

fn check<'a>(steps: &'a [Step], scope: &mut Scope<'a>) -> Option<()> {
    for step in steps {
        match step {
            Step::Loop(inner) => {
                let most = magnitude(&inner.first, scope)?.max(magnitude(&inner.last, scope)?);
                scope.push((
                    &inner.iterator,
                    most.checked_add(inner.step).filter(|it| *it < LIMIT)?,
                ));
                check(&inner.body, scope)?;
                scope.pop();
            }
            Step::If(condition, then, otherwise) => {
                magnitude(condition, scope)?;
                check(then, scope).and(check(otherwise, scope))?;
            }
            Step::Run(run) => {
                let indices = run.leaves.iter().filter_map(|leaf| match leaf {
                    Leaf::Index(index) => Some(index),
                    _ => None,
                });
                // Sums may wrap: an address or an index is needed only to 64 bits.
                for sum in run.references().flat_map(|it| &it.subscripts).chain(indices) {
                    let mut numbers = sum.terms().iter().map(|it| it.1).chain([sum.constant]);
                    numbers.all(|number| number.saturating_abs() < 1 << 100).then_some(())?;
                    sum.terms().iter().try_for_each(|term| magnitude(&term.0, scope).map(drop))?;
                }
            }
        }
    }
    Some(())
}

impl Program {
    /// Whether nothing that must be exact can overflow.
    pub(crate) fn check_range(&self) -> bool {
        let bounds = self.temporaries.iter().flat_map(|it| it.extents.iter().flatten());
        let mut tests = bounds.chain(&self.pays_if).chain(self.otherwise.iter().map(|it| &it.0));
        let mut versions = self.otherwise.iter().map(|it| &it.1).chain([&self.steps]);
        tests.all(|test| magnitude(test, &Vec::new()).is_some())
            && versions.all(|steps| check(steps, &mut Vec::new()).is_some())
    }
}
