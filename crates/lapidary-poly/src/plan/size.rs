//! The test that tells sizes for which tiles and copies pay from those for which they do not.

use std::collections::BTreeSet;

use lapidary_isl::{Binary, Expr, Result};

use super::Planner;
use super::bounds::{condition, project};
use super::part::Part;
use crate::program::Linear;

/// Whether the parameters are large.
pub(super) enum Size {
    Small,
    Large,
    LargeIf(Expr),
}

impl Planner<'_> {
    /// How many values a counter takes in all, or a few more.
    fn span(&self, part: &Part, counter: &String) -> Result<Linear> {
        let others: Vec<_> = part.counters.iter().filter(|it| *it != counter).collect();
        let [first, last] = self.range(&[project(&part.constraints, &others)?], counter)?.limits;
        Ok(Linear::from(&last) - Linear::from(&first) + 1)
    }

    /// Judges the parts that these loops were planned for.
    pub(super) fn size(&self, parts: &[Part]) -> Result<Size> {
        let depth = parts.iter().map(|part| part.counters.len()).max().unwrap_or(0);
        let (mut long, mut thick) = (Vec::<Linear>::new(), BTreeSet::new());
        for part in parts.iter().filter(|part| part.counters.len() == depth) {
            for counter in &part.counters {
                let span = self.span(part, counter)?;
                if self.packed.contains(&(part.run.statement, counter.clone())) {
                    thick.insert(span.clone() + -self.lengths.thin);
                }
                if span.as_number().is_some() || long.iter().all(|it| it.terms() != span.terms()) {
                    long.push(
                        span + -(if depth > 2 {
                            self.lengths.small
                        } else {
                            2 * self.lengths.small
                        } + 1),
                    );
                }
            }
        }
        let is_long = long.iter().any(|it| it.as_number().is_some_and(|it| it >= 0));
        long.retain(|it| it.as_number().is_none());
        let mut thick: Vec<_> = thick.into_iter().filter(|it| it.as_number().is_none()).collect();
        thick.dedup_by(|later, earlier| later.terms() == earlier.terms());
        let any_long =
            long.chunks(1).filter_map(condition).reduce(|any, it| any.with(Binary::Or, it));
        let tests = match any_long {
            _ if is_long => None,
            None => return Ok(Size::Small),
            some => some,
        };
        let test =
            tests.into_iter().chain(condition(&thick)).reduce(|all, it| all.with(Binary::And, it));
        Ok(test.map_or(Size::Large, Size::LargeIf))
    }
}
