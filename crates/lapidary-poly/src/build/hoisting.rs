//! Makes sure that the loads and divisions which bounds and addresses need can run before the loops.
//!
//! The entry test runs such an op only if the source would. That the model says so counts only as
//! far as the model is already tested: whatever can run before the op must have had its tests.

use lapidary_analysis::affine::Invariant;
use lapidary_ir::{Op, Opcode, Spelling};
use lapidary_isl::{Dim, Map, Set};

use super::assumptions::TYPICAL_SIZE;
use super::{Builder, Built, Stop, refuse};

/// A test that a hoisted op may depend on.
pub(super) struct Safeguard {
    pub(super) stage: usize,
    /// The part and the position of what it keeps from going wrong.
    pub(super) at: (usize, usize),
    /// The invariant that it keeps from being overwritten, if that is its job.
    pub(super) protects: Option<usize>,
}

impl Builder<'_> {
    pub(super) fn ops_of(&self, invariant: usize) -> Vec<Op> {
        match self.survey.affine.invariant(invariant) {
            Invariant::Computed { ops, .. } => ops.clone(),
            Invariant::Given(_) => Vec::new(),
        }
    }

    pub(super) fn hoist(&mut self) -> Built<()> {
        // A load must give the same throughout even if its value dropped out of the model.
        let survey = &self.survey;
        let fits = survey.control.fits.iter().chain(&survey.fits).filter(|it| it.is_unbounded());
        let steady = survey.ingredients(fits.flat_map(|it| survey.invariants_in(&it.number)));
        steady.iter().try_for_each(|&id| self.test_invariant(id))?;
        let mut done = Vec::new();
        // The tests that one needs may mention others.
        loop {
            let mut needed = self.survey.ingredients(self.entry.all_needs());
            needed.retain(|id| !done.contains(id));
            if needed.is_empty() {
                break;
            }
            needed
                .iter()
                .filter(|id| !steady.contains(id))
                .try_for_each(|&id| self.test_invariant(id))?;
            done.extend(needed);
        }
        done.retain(|&id| self.survey.is_risky(id));
        done.sort_unstable();
        for &id in &done {
            self.test_runs(id)?;
        }
        if self.entry.tests.iter().any(|(stage, test)| self.stage(self.entry.needs(test)) > *stage)
        {
            return refuse(
                self.anchor(),
                "its bounds and addresses depend on each other in a circle",
            );
        }
        self.entry.hoisted = done;
        Ok(())
    }

    /// Tests that the source runs the op of an invariant.
    fn test_runs(&mut self, id: usize) -> Built<()> {
        let unsafe_for = |reason| Err(Stop::Unhoistable(id, reason));
        if self.survey.body.spelling() == Spelling::Mlir {
            return unsafe_for(
                "a bound or a subscript comes from an op that may fail; compute it before the loops",
            );
        }
        let places =
            self.ops_of(id).into_iter().filter_map(|op| Some((op, self.outline.place_of(op)?)));
        let places: Vec<_> =
            places.filter(|it| self.survey.control.guards[it.1.0].is_none()).collect();
        let Some(&(op, at)) = places.first() else {
            return unsafe_for(
                "a bound or an address is loaded only if data says so; load it before the loops",
            );
        };
        let runs = self.domains[at.0].params();
        let mut idle = runs.complement().intersect(&self.limits()).align_params(&self.space);
        for position in 0..self.entry.numbers.len() {
            if self.stage(self.entry.numbers[position].1.iter().copied()) > id {
                idle = idle.eliminate(Dim::Param, position, 1);
            }
        }
        if self.context().intersect(&self.limits()).is_subset(&idle)? {
            return unsafe_for(
                "a bound or an address is loaded under a condition that is not known before the loops",
            );
        }
        // A call may as well stay where it is, so the test must not usually fail for its sake.
        if self.survey.body.opcode(op) == Opcode::CALL
            && !self.with_parameters_at(&idle, TYPICAL_SIZE)?.is_empty()?
        {
            return unsafe_for("a bound comes from a call that does not always run");
        }
        for guard in &self.safeguards {
            if guard.stage > id
                && guard.protects.is_none_or(|it| it < id)
                && self.may_precede(guard.at, at, &idle)?
            {
                return unsafe_for(
                    "a bound or an address is loaded after a store or a check that may change the course of the loops; load it before them",
                );
            }
        }
        self.rule_out(&idle, None, id, (op, "it is never loaded"))
    }

    /// Whether one place may be reached before another is for the first time, apart from where that is `idle`.
    fn may_precede(
        &self,
        first: (usize, usize),
        second: (usize, usize),
        idle: &Set,
    ) -> Built<bool> {
        let [own, other] = [first.0, second.0].map(|it| self.outline.loops_around(it));
        let shared = std::iter::zip(&own, &other).take_while(|it| it.0 == it.1).count();
        let [own, other] = [(first.0, own), (second.0, other)].map(|(part, loops)| {
            self.domains[part].project_out(Dim::SET, shared, loops.len() - shared)
        });
        let space = self.space_of(shared);
        let after =
            other.apply(&if second < first { Map::lex_le(&space) } else { Map::lex_lt(&space) });
        Ok(!own.subtract(&after).params().intersect(&self.limits()).is_subset(idle)?)
    }
}
