//! What a running pass can reach.

use std::sync::Arc;

use lapidary_ir::{Body, GenericTarget, Target};

use crate::{Gate, Instrument, Log, Statistic, Unit};

/// How pipelines are run.
#[non_exhaustive]
pub struct Settings {
    /// The machine that the code is for.
    pub target: Arc<dyn Target>,
    /// What watches each pass.
    pub instruments: Vec<Box<dyn Instrument>>,
    /// What may leave optimizations out.
    #[doc(hidden)]
    pub gate: Option<Arc<dyn Gate>>,
    /// Whether statistics are counted.
    pub statistics: bool,
    /// Whether passes are timed.
    pub timing: bool,
    /// Whether each run of a pass or an analysis is kept as a [`Span`](crate::Span).
    pub tracing: bool,
    /// Whether every cached analysis is recomputed after every pass, and compared.
    pub verify_analyses: bool,
    /// Whether remarks are kept.
    pub remarks: bool,
    /// Whether `optnone` functions are optimized all the same.
    pub ignore_optnone: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: Arc::new(GenericTarget),
            instruments: Vec::new(),
            gate: None,
            statistics: false,
            timing: false,
            tracing: false,
            verify_analyses: false,
            remarks: false,
            ignore_optnone: false,
        }
    }
}

/// The surroundings of a pass that runs on one unit.
pub struct PassContext<'a, U: Unit = Body> {
    pub(crate) settings: &'a Settings,
    pub(crate) log: &'a mut Log,
    /// The name of the running pass.
    pub(crate) pass: &'static str,
    /// Whether the log is to name the passes that change something.
    pub(crate) names_editors: bool,
    pub(crate) scope: U::Scope<'a>,
}

impl<'a, U: Unit> PassContext<'a, U> {
    /// The machine that the code is for.
    pub fn target(&self) -> &'a dyn Target {
        &*self.settings.target
    }

    /// How the pipeline is run.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// What the kind of unit provides.
    pub fn scope(&mut self) -> &mut U::Scope<'a> {
        &mut self.scope
    }

    /// Counts one event.
    #[inline]
    pub fn count(&mut self, statistic: Statistic) {
        self.add(statistic, 1);
    }

    /// Counts several events.
    #[inline]
    pub fn add(&mut self, statistic: Statistic, amount: usize) {
        if self.settings.statistics {
            self.log.add(self.pass, statistic, amount as u64);
        }
        if self.settings.tracing {
            self.log.add_to_span(statistic, amount as u64);
        }
    }

    /// Notes the value that a quantity has now, for the trace to draw as a graph.
    #[inline]
    pub fn sample(&mut self, counter: &'static str, value: impl FnOnce() -> u64) {
        if self.settings.tracing {
            self.log.add_sample(counter, value());
        }
    }

    /// Prints text, which appears in the module's order whatever the number of threads.
    pub fn print(&mut self, text: &str) {
        self.log.print(text);
    }

    /// The context for passes on a unit inside this one.
    pub fn enter<'b, V: Unit>(&'b mut self, scope: V::Scope<'b>) -> PassContext<'b, V> {
        let Self { settings, pass, names_editors, .. } = *self;
        PassContext { settings, log: self.log, pass, names_editors, scope }
    }
}
