//! The test that tells sizes for which tiles and copies pay from those for which they do not.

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

    /// Whether a loop of the deepest parts is longer than this.
    pub(super) fn exceeds(&self, parts: &[Part], length: i128) -> Result<Size> {
        let depth = parts.iter().map(|part| part.counters.len()).max();
        let mut longer = Vec::<Linear>::new();
        for part in parts.iter().filter(|part| Some(part.counters.len()) == depth) {
            for counter in &part.counters {
                let excess = self.span(part, counter)? + -(length + 1);
                match excess.as_number() {
                    Some(0..) => return Ok(Size::Large),
                    None if longer.iter().all(|it| it.terms() != excess.terms()) => {
                        longer.push(excess)
                    }
                    _ => {}
                }
            }
        }
        let any = longer.chunks(1).filter_map(condition).reduce(|any, it| any.with(Binary::Or, it));
        Ok(any.map_or(Size::Small, Size::LargeIf))
    }

    /// Whether the loops that were just planned for these parts pay.
    pub(super) fn size(&self, parts: &[Part]) -> Result<Size> {
        let is_deep = parts.iter().any(|part| part.counters.len() > 2);
        let long = self.exceeds(parts, self.lengths.small * if is_deep { 1 } else { 2 })?;
        let mut thick = Vec::new();
        for part in parts {
            for counter in part
                .counters
                .iter()
                .filter(|it| self.packed.contains(&(part.run.statement, (*it).clone())))
            {
                thick.push(self.span(part, counter)? + -self.lengths.thin);
            }
        }
        thick.retain(|it| it.as_number().is_none());
        thick.sort();
        thick.dedup_by(|later, earlier| later.terms() == earlier.terms());
        Ok(match (long, condition(&thick)) {
            (Size::Large, Some(thick)) => Size::LargeIf(thick),
            (Size::LargeIf(long), Some(thick)) => Size::LargeIf(long.with(Binary::And, thick)),
            (long, _) => long,
        })
    }
}
