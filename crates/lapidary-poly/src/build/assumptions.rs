//! What the entry test makes sure of about numbers: loops end, nothing wraps, no check fails.
//!
//! Tests come in stages. One of stage `n` needs the hoisted ops of the invariants below `n`, and is
//! made before any other is hoisted.

use lapidary_analysis::affine::{Atom, Condition, Fits, Polynomial};
use lapidary_ir::Op;
use lapidary_isl::{AstBuild, Binary, Dim, Expr, Set};

use super::hoisting::Safeguard;
use super::{Builder, Built, refuse};
use crate::guard::Test;

/// The size at which a guess about the parameters is tried.
pub(super) const TYPICAL_SIZE: i128 = 1000;

/// Something that must not happen.
struct Hazard {
    stage: usize,
    /// Where it would.
    part: usize,
    /// The parameters for which it would; or else a condition that is not affine and rules it out.
    cause: Result<Set, Condition>,
    op: Op,
    what: &'static str,
    /// Whether it would change which ops run.
    steers: bool,
}

impl Builder<'_> {
    pub(super) fn context(&self) -> Set {
        self.context_at(usize::MAX)
    }

    pub(super) fn context_at(&self, stage: usize) -> Set {
        let known = self.contexts.iter().rfind(|it| it.0 <= stage);
        known.unwrap_or(&self.contexts[0]).1.clone()
    }

    /// The first stage at which some invariants are at hand.
    pub(super) fn stage(&self, invariants: impl IntoIterator<Item = usize>) -> usize {
        let mut all = self.survey.ingredients(invariants).into_iter();
        all.rfind(|&id| self.survey.is_risky(id)).map_or(0, |id| id + 1)
    }

    pub(super) fn invariants_of_set(&self, set: &Set) -> Built<Vec<usize>> {
        let (set, mut found) = (set.align_params(&self.space), Vec::new());
        for (position, (_, factors)) in self.entry.numbers.iter().enumerate() {
            if set.involves_dims(Dim::Param, position, 1)? {
                found.extend(factors);
            }
        }
        Ok(found)
    }

    pub(super) fn assume_control(&mut self) -> Built<()> {
        let (outline, mut hazards) = (self.outline, Vec::new());
        for (id, each) in outline.loops.iter().enumerate() {
            let (part, op) = (each.parts.start, each.op);
            self.add_hazard(
                &mut hazards,
                Ok(self.endless[id].params()),
                (part, op),
                "the loop never ends",
                true,
            )?;
            // The source most likely has a test before the loop, outside the region.
            if let Some(forced) = self.forced[id].clone()
                && self.repeats_without(id, &forced)?
            {
                self.add_hazard(
                    &mut hazards,
                    Ok(forced),
                    (part, op),
                    "the loop runs only once",
                    false,
                )?;
            }
        }
        let control = &self.survey.control;
        let fit = |(fit, steers): (&Fits, bool)| {
            let [least, most] =
                [fit.number.clone() - fit.least, Polynomial::from(fit.most) - fit.number.clone()];
            let part = fit.part.unwrap_or(0);
            let op = outline.parts[part].ops.first().copied().unwrap_or(self.anchor());
            (
                Condition::All([least, most].map(Condition::NotNegative).into()),
                part,
                op,
                "a counter or a subscript wraps around; give it a wider or a signed type",
                steers,
            )
        };
        let fits = control
            .fits
            .iter()
            .map(|it| (it, true))
            .chain(self.survey.fits.iter().map(|it| (it, false)))
            .filter(|it| !it.0.is_unbounded());
        let checks = control.checks.iter().map(|(way, condition)| {
            (
                condition.clone(),
                outline.ways[*way].from,
                outline.ways[*way].op,
                "this check fails",
                true,
            )
        });
        let mut seen = Vec::new();
        for (condition, part, op, what, steers) in checks.chain(fits.map(fit)).collect::<Vec<_>>() {
            let key = (self.survey.control.leader(part), condition.clone());
            if seen.contains(&key) {
                continue;
            }
            seen.push(key);
            let cause = match condition
                .numbers()
                .iter()
                .all(|it| it.is_affine() && it.terms().all(|it| it.0.len() < 2))
            {
                true => {
                    let is_fixed = condition.numbers().iter().all(|it| it.is_invariant());
                    let fails = self.set(&condition.being(false), &outline.loops_around(part))?;
                    // What is unusual whether the part runs or not is ruled out in any case.
                    let is_unusual =
                        is_fixed && self.with_parameters_at(&fails, TYPICAL_SIZE)?.is_empty()?;
                    Ok(if is_unusual { fails } else { self.domains[part].intersect(&fails) }
                        .params())
                }
                false => Err(condition),
            };
            self.add_hazard(&mut hazards, cause, (part, op), what, steers)?;
        }
        hazards.sort_by_key(|it| (it.stage, it.cause.is_err()));
        for Hazard { stage, part, cause, op, what, steers } in hazards {
            match cause {
                Ok(bad) => self.rule_out(&bad, Some(part), stage, (op, what))?,
                Err(condition) => {
                    let test = self.always(&condition, part, stage)?;
                    let runs = self.condition(&self.domains[part].params(), stage)?;
                    self.test(stage, Expr::Select(Box::new([runs, test, Expr::Int(1)])));
                }
            }
            self.safeguards.extend(steers.then_some(Safeguard {
                stage,
                at: (part, usize::MAX),
                protects: None,
            }));
        }
        let finite = self
            .endless
            .iter()
            .fold(self.context(), |set, endless| set.subtract(&endless.params()));
        let finite = self.simplified(&finite)?;
        let stage = self
            .stage(self.invariants_of_set(&finite)?)
            .max(self.contexts[self.contexts.len() - 1].0);
        self.contexts.push((stage, finite));
        Ok(())
    }

    /// Whether a loop can run for long if the parameters lie outside a set.
    fn repeats_without(&mut self, of: usize, excluded: &Set) -> Built<bool> {
        let header = self.outline.loops[of].parts.start;
        let passed =
            Polynomial::from(Atom::Counter(of)) - self.survey.affine.counter(of).first.clone();
        let late = self.function(&(passed - 100), &self.outline.loops_around(header))?.nonneg_set();
        Ok(!self.domains[header].intersect(&late).params().is_subset(excluded)?)
    }

    fn add_hazard(
        &self,
        hazards: &mut Vec<Hazard>,
        cause: Result<Set, Condition>,
        (part, op): (usize, Op),
        what: &'static str,
        steers: bool,
    ) -> Built<()> {
        let cause = cause.map(|bad| bad.intersect(&self.limits()));
        let invariants = match &cause {
            Ok(bad) if bad.is_empty()? => return Ok(()),
            Ok(bad) => self.invariants_of_set(&bad.gist(&self.limits()))?,
            Err(condition) => {
                let own =
                    condition.numbers().into_iter().flat_map(|it| self.survey.invariants_in(it));
                own.chain(self.invariants_of_set(&self.domains[part])?).collect()
            }
        };
        hazards.push(Hazard { stage: self.stage(invariants), part, cause, op, what, steers });
        Ok(())
    }

    /// Tests that the parameters lie outside a set. Where it concerns a part, the test may also fail
    /// if that never runs, which keeps it simple.
    pub(super) fn rule_out(
        &mut self,
        bad: &Set,
        part: Option<usize>,
        stage: usize,
        (op, what): (Op, &str),
    ) -> Built<()> {
        let (context, limits) = (self.context_at(stage), self.limits());
        let known = context.intersect(&limits);
        if bad.intersect(&known).is_empty()? {
            return Ok(());
        }
        let mut bad = bad.compute_divs().gist(&known).coalesce();
        if let Some(part) = part {
            let wider = bad
                .gist(&self.domains[part].params().intersect(&limits).remove_divs())
                .union(&bad)
                .coalesce();
            if self.with_parameters_at(&wider, TYPICAL_SIZE)?.is_empty()?
                && self.stage(self.invariants_of_set(&wider)?) <= stage
            {
                bad = wider;
            }
        }
        let good = self.simplified(&context.subtract(&bad))?;
        if good.intersect(&limits).is_empty()? {
            return refuse(op, what);
        }
        let fails = self.condition(&bad, 0)?;
        self.test(stage, fails.with(Binary::Eq, Expr::Int(0)));
        if good.n_basic_set()? <= context.n_basic_set()?.max(2)
            && self.contexts.iter().all(|it| it.0 <= stage)
        {
            self.contexts.push((stage, good));
        }
        Ok(())
    }

    /// Whether the parameters lie in a set, once the tests before a stage have passed.
    fn condition(&self, set: &Set, stage: usize) -> Built<Expr> {
        let set = set.compute_divs();
        let set = if stage > 0 { set.gist(&self.context_at(stage - 1)) } else { set }.coalesce();
        Ok(AstBuild::from_context(&Set::universe(&set.get_space()))
            .expr_from_set(&set)
            .to_expr()?)
    }

    pub(super) fn test(&mut self, stage: usize, holds: Expr) {
        self.add_test(stage, Test::Holds(holds));
    }

    pub(super) fn add_test(&mut self, stage: usize, test: Test) {
        if !self.entry.tests.iter().any(|it| it.0 <= stage && it.1 == test) {
            self.entry.tests.push((stage, test));
        }
    }

    /// A test that passes only if a condition holds wherever a part runs.
    fn always(&mut self, condition: &Condition, part: usize, stage: usize) -> Built<Expr> {
        let (operator, unit, parts) = match condition {
            Condition::NotNegative(number) => {
                // The constant may be the limit of a type, which is too large to compute with.
                let [least, _] =
                    self.extremes(&(number.clone() - number.constant()), part, stage)?;
                return Ok(least.with(Binary::Ge, Expr::Int(-number.constant())));
            }
            Condition::Zero(number) => {
                let both = [number.clone(), -number.clone()].map(Condition::NotNegative);
                return self.always(&Condition::All(both.into()), part, stage);
            }
            Condition::All(parts) => (Binary::And, 1, parts),
            Condition::Any(parts) => (Binary::Or, 0, parts),
        };
        let parts =
            parts.iter().map(|it| self.always(it, part, stage)).collect::<Built<Vec<_>>>()?;
        Ok(parts.into_iter().reduce(|all, it| all.with(operator, it)).unwrap_or(Expr::Int(unit)))
    }
}
