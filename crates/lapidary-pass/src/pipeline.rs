//! Sequences of passes, and how each is run.

use std::any::Any;
use std::fmt;
use std::hash::BuildHasher;

use lapidary_ir::{Body, Diagnostic, Module};
use rustc_hash::FxBuildHasher;

use crate::builtin::EachFunction;
use crate::guard::{InPasses, guarded};
use crate::option::PIPELINE_KIND;
use crate::text::print_pass;
use crate::{
    Activity, Contract, Kept, Log, ModuleScope, OptionText, OptionValue, Pass, PassContext,
    PassError, PassInfo, PassResult, Passes, PipelineError, Role, Settings, Statistic, Unit,
};

const RECOMPUTED: Statistic = Statistic("Cached analyses recomputed");

struct Step<U: Unit> {
    pass: Box<dyn Pass<U>>,
    info: &'static PassInfo,
    role: Role,
    /// Whether what follows can do without it, and without all that it runs.
    is_optional: bool,
    /// The pass with its options, as pipeline text.
    text: String,
    /// A hash of that text, under which a unit remembers that the pass was idle.
    key: u64,
}

/// Passes that run on one kind of unit, in order. It prints as text that parses back to it.
pub struct Pipeline<U: Unit = Module> {
    steps: Vec<Step<U>>,
    pub(crate) contract: Contract,
}

impl<U: Unit> Default for Pipeline<U> {
    fn default() -> Self {
        Self { steps: Vec::new(), contract: Contract::default() }
    }
}

impl<U: Unit> Pipeline<U> {
    /// Initializes a pass, as if no other pass or plugin were known, and appends it.
    pub fn push(&mut self, mut pass: impl Pass<U>) -> Result<(), Diagnostic> {
        pass.initialize(&Passes::default().setup())?;
        self.push_initialized(Box::new(pass), &[], PipelineError::default);
        Ok(())
    }

    /// `defaults` are those of its options, and `place` points at the pass in the pipeline's text.
    pub(crate) fn push_initialized(
        &mut self,
        pass: Box<dyn Pass<U>>,
        defaults: &[String],
        place: impl Fn() -> PipelineError,
    ) {
        let (info, role, text) = (pass.info(), pass.role(), print_pass(&*pass, defaults));
        let own = Contract::of(info, role, place);
        let mut is_optional = role == Role::Optimization && !own.is_required;
        self.contract.append(own);
        for mut nested in pass.option_contracts() {
            if pass.repeats() {
                nested.repeat();
            }
            is_optional &= !nested.is_required;
            self.contract.append(nested);
        }
        let key = FxBuildHasher.hash_one(&text);
        self.steps.push(Step { key, text, info, role, is_optional, pass });
    }

    /// Whether it holds no pass.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether all its passes are optimizations that may be [left out](PassContext::optionally).
    #[doc(hidden)]
    pub fn is_optional(&self) -> bool {
        !self.contract.is_required
    }

    /// The descriptions of its passes, without those nested in them.
    pub fn passes(&self) -> impl Iterator<Item = &'static PassInfo> {
        self.steps.iter().map(|step| step.info)
    }

    /// Runs the passes on a unit, from within another pass.
    pub fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        self.run_first(self.steps.len(), unit, cx)
    }

    fn run_first(&self, count: usize, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        let (owner, settings) = (cx.pass, cx.settings);
        let instruments = if count == 0 { &[] } else { &settings.instruments[..] };
        let is_watched = !instruments.is_empty()
            || cx.names_editors
            || settings.gate.is_some()
            || settings.timing
            || settings.tracing
            || settings.verify_analyses;
        for hook in instruments {
            hook.before_pipeline(owner, unit.ir(&cx.scope), cx.log)?;
        }
        let outcome =
            self.steps[..count].iter().try_for_each(|step| step.run(unit, cx, is_watched));
        cx.pass = owner;
        outcome?;
        instruments.iter().for_each(|hook| hook.after_pipeline(owner, unit.ir(&cx.scope), cx.log));
        Ok(())
    }
}

impl Pipeline<Module> {
    /// Runs the passes, from within another, except for function passes at the end.
    ///
    /// It returns those, for the caller to run in a [sweep](PassContext::sweep) of its own.
    #[doc(hidden)]
    pub fn run_up_to_sweep(
        &self,
        module: &mut Module,
        cx: &mut PassContext<'_, Module>,
    ) -> Result<Option<&Pipeline<Body>>, Box<PassError>> {
        let last = self
            .steps
            .last()
            .and_then(|step| (&*step.pass as &dyn Any).downcast_ref::<EachFunction>());
        let swept = last.filter(|nest| nest.within.is_empty()).map(|nest| &nest.pipeline);
        self.run_first(self.steps.len() - usize::from(swept.is_some()), module, cx).map(|()| swept)
    }

    /// Runs the passes on a module, on the threads of the current `rayon` pool.
    ///
    /// If a pass would lack a property that it requires, none runs.
    pub fn run_on(&self, module: &mut Module, settings: &Settings, log: &mut Log) -> PassResult {
        if let Some(need) = self.contract.unmet() {
            return Err(Diagnostic::new(None, need.into_error("").message).into());
        }
        let (_passes, scope) = (InPasses::enter(), ModuleScope::default());
        let mut cx = PassContext { settings, log, pass: "pipeline", names_editors: false, scope };
        guarded(module, &mut cx, |module, cx| self.run(module, cx))
    }
}

impl<U: Unit> Step<U> {
    #[inline]
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>, is_watched: bool) -> PassResult {
        if !unit.accepts(self.info) {
            return Ok(());
        }
        let is_optimization = self.role == Role::Optimization;
        if is_optimization && !unit.wants(&cx.scope, self.key) {
            cx.log.skipped += usize::from(cx.names_editors);
            return Ok(());
        }
        cx.pass = self.info.name;
        guarded(unit, cx, |unit, cx| {
            let before = is_optimization.then(|| unit.stamp());
            if is_watched { self.run_watched(unit, cx) } else { self.run_alone(unit, cx) }?;
            if before.is_some_and(|before| before == unit.stamp()) {
                unit.note_idle(&mut cx.scope, self.key);
            }
            Ok(())
        })
    }

    #[inline]
    fn run_alone(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        self.pass.run(unit, cx).map(|()| unit.settle())
    }

    #[inline(never)]
    fn run_watched(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        if self.is_optional {
            cx.optionally(unit, |unit, cx| self.run_instrumented(unit, cx))
        } else {
            self.run_instrumented(unit, cx)
        }
    }

    fn run_instrumented(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        let (info, settings, is_reported) = (self.info, cx.settings, self.role != Role::Container);
        let instruments = if is_reported { &settings.instruments[..] } else { &[] };
        let kept: Vec<Kept> = (instruments.iter())
            .map(|hook| hook.before_pass(info, unit.ir(&cx.scope), cx.log))
            .collect();
        let before = unit.stamp();
        let fingerprint = settings.verify_analyses.then(|| unit.ir(&cx.scope).fingerprint());

        let span = cx.log.begin(settings);
        let outcome = guarded(unit, cx, |unit, cx| self.run_alone(unit, cx));
        cx.log.end(settings, span, info.name, Activity::Pass, unit.ir(&cx.scope));
        if let Err(error) = &outcome {
            instruments.iter().for_each(|hook| hook.pass_failed(info, error, cx.log));
            return outcome;
        }

        let changed = unit.stamp() != before;
        if changed && is_reported && cx.names_editors {
            cx.log.note_editor(info.name);
        }
        for (hook, kept) in std::iter::zip(instruments, kept) {
            hook.after_pass(info, unit.ir(&cx.scope), changed, kept, cx.log)?;
        }
        if let Some(fingerprint) = fingerprint {
            if !changed && fingerprint != unit.ir(&cx.scope).fingerprint() {
                let message = "it made an edit that the IR did not record, so analyses are stale";
                return Err(PassError::fault(Diagnostic::new(None, message)));
            }
            let count = unit.verify_analyses(&mut cx.scope, settings)?;
            cx.log.add("verify-analyses", RECOMPUTED, count as u64);
        }
        Ok(())
    }
}

impl<U: Unit> fmt::Display for Pipeline<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps.iter().map(|step| step.text.as_str()).collect::<Vec<_>>().join(","))
    }
}

impl<U: Unit> OptionValue for Pipeline<U> {
    const KIND: &'static str = PIPELINE_KIND;

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        text.as_pipeline()
    }

    fn print(&self) -> String {
        self.to_string()
    }

    fn contract(&self) -> Contract {
        self.contract.clone()
    }
}
