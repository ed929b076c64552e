//! The passes that rewrite the model.

mod dead_instances;
mod delicm;
mod expansion;
mod forward;
mod print;
mod prune;
mod schedule;
mod simplify;

use std::ops::Range;

use lapidary_ir::{Body, Op, Symbols};
use lapidary_isl::Result;
use lapidary_pass::{Declared, PassResult, Passes, Statistic};

use crate::model::{ArrayId, Scop};
use crate::{ScopContext, ScopUnit};

pub(crate) fn register(passes: &mut Passes) {
    passes.add(simplify::Simplify::default);
    passes.add(forward::ForwardOperandTrees::default);
    passes.add(delicm::DeLicm::default);
    passes.add(dead_instances::DeadInstances::default);
    passes.add(expansion::StaticExpansion::default);
    passes.add(prune::PruneUnprofitable::default);
    passes.add(schedule::Reschedule::default);
    passes.add(print::FindDependences::default);
    passes.add(print::PrintModel::default);
    passes.add(crate::jscop::Import::default);
    passes.add(crate::jscop::Export::default);
}

/// A copy of the model that a pass is rewriting, and what the pass has to report so far.
struct Draft<'a> {
    scop: Scop,
    body: &'a Body,
    symbols: &'a Symbols,
    changes: Vec<(Statistic, Op, String)>,
}

impl Draft<'_> {
    /// Records a change to a statement. A draft without any is thrown away.
    fn note(&mut self, statistic: Statistic, statement: usize, message: String) {
        self.changes.push((statistic, self.scop.statements[statement].source, message));
    }

    fn has_effects(&self, statement: usize) -> bool {
        self.scop.statements[statement].has_effects(self.body, self.symbols)
    }

    /// Whether a statement would change `errno` by moving past some others.
    fn races_with(&self, statement: usize, mut others: Range<usize>) -> Result<bool> {
        let races = |other| self.scop.race_for_errno(self.body, self.symbols, [statement, other]);
        others.try_fold(false, |any, other| Ok(any || races(other)?))
    }

    /// What remarks call an array.
    fn name(&self, array: ArrayId) -> &str {
        self.scop[array].short_name()
    }
}

/// Rewrites the statements within a budget, wholly or not at all. Such rewrites reason about the
/// order of the source, so none is made once another order is chosen.
fn rewrite(
    unit: &mut ScopUnit,
    cx: &mut ScopContext,
    budget: u64,
    edit: impl FnOnce(&mut Draft) -> Result<()>,
) {
    if unit.scop().schedule.is_some() {
        return;
    }
    let (scop, symbols) = (unit.scop().clone(), cx.symbols());
    let mut draft = Draft { scop, body: &unit.body, symbols, changes: Vec::new() };
    let outcome = unit.scop().isl.within(budget, || edit(&mut draft));
    let Draft { scop, changes, .. } = draft;
    match outcome {
        Err(error) => cx.remark(&unit.body, unit.anchor, || format!("skipped: {error}")),
        Ok(()) if changes.is_empty() => {}
        Ok(()) => {
            *unit.edit() = scop;
            for (statistic, op, message) in changes {
                cx.count(statistic);
                cx.remark(&unit.body, op, || message);
            }
        }
    }
}

/// Ends a pass that has the option `print`.
fn finish(
    unit: &ScopUnit,
    cx: &mut ScopContext,
    pass: &dyn Declared,
    is_printed: bool,
) -> PassResult {
    if is_printed {
        print::model(unit, cx, &format!("after {}, model", pass.info().name));
    }
    Ok(())
}
