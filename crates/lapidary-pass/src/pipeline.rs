//! Sequences of passes, and how each is run.

use std::fmt;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use lapidary_ir::{Diagnostic, Module};
use rustc_hash::FxBuildHasher;

use crate::text::{OptionText, PipelineError, print_pass};
use crate::{
    Kept, Log, ModuleScope, OptionValue, Pass, PassContext, PassError, PassResult, Role, Settings,
    Unit,
};

struct Step<U: Unit> {
    pass: Box<dyn Pass<U>>,
    /// The pass with its options, as pipeline text.
    text: String,
    /// A hash of that text, under which a unit remembers that the pass was idle.
    key: u64,
}

/// Passes that run on one kind of unit, in order. It prints as text that parses back to it.
pub struct Pipeline<U: Unit = Module> {
    steps: Vec<Step<U>>,
}

impl<U: Unit> Default for Pipeline<U> {
    fn default() -> Self {
        Self { steps: Vec::new() }
    }
}

impl<U: Unit> Pipeline<U> {
    /// Appends a pass.
    pub fn push(&mut self, pass: impl Pass<U>) {
        self.push_boxed(Box::new(pass));
    }

    pub(crate) fn push_boxed(&mut self, pass: Box<dyn Pass<U>>) {
        let text = print_pass(&*pass);
        self.steps.push(Step { key: FxBuildHasher.hash_one(&text), text, pass });
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.steps.append(&mut other.steps);
    }

    /// Whether it holds no pass.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Runs the passes on a unit, from within another pass.
    pub fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        let outer = cx.pass;
        let outcome = self.steps.iter().try_for_each(|step| step.run(unit, cx));
        cx.pass = outer;
        outcome
    }
}

impl Pipeline<Module> {
    /// Runs the passes on a module, on the threads of the current `rayon` pool.
    pub fn run_on(&self, module: &mut Module, settings: &Settings, log: &mut Log) -> PassResult {
        self.run(
            module,
            &mut PassContext { settings, log, pass: "pipeline", scope: ModuleScope::default() },
        )
    }
}

impl<U: Unit> Step<U> {
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        let role = self.pass.role();
        if role == Role::Optimization && !unit.wants(&cx.scope, self.key) {
            return Ok(());
        }
        let info = self.pass.info();
        cx.pass = info.name;
        guarded(unit, cx, |unit, cx| {
            let instruments =
                if role == Role::Container { &[] } else { &cx.settings.instruments[..] };
            let kept: Vec<Kept> = instruments
                .iter()
                .map(|hook| hook.before_pass(info, unit.ir(&cx.scope), cx.log))
                .collect();
            let before = unit.stamp();
            timed(cx, |cx| self.pass.run(unit, cx))?;
            let changed = unit.stamp() != before;
            if !changed && role == Role::Optimization {
                unit.note_idle(&mut cx.scope, self.key);
            }
            std::iter::zip(instruments, kept).try_for_each(|(hook, kept)| {
                hook.after_pass(info, unit.ir(&cx.scope), changed, kept, cx.log)
            })
        })
    }
}

/// Charges the running pass with the time of `work`, less that of the passes it runs.
fn timed<U: Unit>(
    cx: &mut PassContext<'_, U>,
    work: impl FnOnce(&mut PassContext<'_, U>) -> PassResult,
) -> PassResult {
    if !cx.settings.timing {
        return work(cx);
    }
    let earlier = std::mem::take(&mut cx.log.nested_time);
    let started = Instant::now();
    let outcome = work(cx);
    let elapsed = started.elapsed();
    cx.log.add_time(cx.pass, elapsed.saturating_sub(cx.log.nested_time), 1);
    cx.log.nested_time = earlier + elapsed;
    outcome
}

/// Turns a panic of `work` into an error, and has any error name the pass and the function.
pub(crate) fn guarded<U: Unit>(
    unit: &mut U,
    cx: &mut PassContext<'_, U>,
    work: impl FnOnce(&mut U, &mut PassContext<'_, U>) -> PassResult,
) -> PassResult {
    let pass = cx.pass;
    let outcome = catch_unwind(AssertUnwindSafe(|| work(unit, cx))).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref().copied());
        Err(PassError::fault(Diagnostic::new(
            None,
            format!("it panicked: {}", text.unwrap_or("no message")),
        )))
    });
    outcome.map_err(|mut error| {
        error.pass.get_or_insert(pass);
        error.function = error.function.or_else(|| unit.ir(&cx.scope).function_name());
        error
    })
}

impl<U: Unit> fmt::Display for Pipeline<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps.iter().map(|step| step.text.as_str()).collect::<Vec<_>>().join(","))
    }
}

/// The kind of an option that holds a pipeline. It is written in parentheses after the pass.
pub(crate) const PIPELINE_KIND: &str = "pipeline";

impl<U: Unit> OptionValue for Pipeline<U> {
    const KIND: &'static str = PIPELINE_KIND;

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        text.as_pipeline()
    }

    fn print(&self) -> String {
        self.to_string()
    }
}
