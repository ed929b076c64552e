//! What a run leaves besides the IR. Each worker fills a log of its own, and they are joined in the
//! module's order, so that threads change nothing but the times.

use std::time::{Duration, Instant};

use lapidary_ir::Stamp;
use rustc_hash::FxHashMap;

use crate::{Ir, Remark, Settings, Statistic};

/// A kind of work that is timed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Activity {
    /// A run of a pass.
    Pass,
    /// The part of a module pass that works on one function. Its time counts as that of the pass.
    Sweep,
    /// The computation of an analysis.
    Analysis,
}

/// The time of one pass or analysis, on all threads, without that of the others that it ran.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// Its name.
    pub name: &'static str,
    /// What it is.
    pub activity: Activity,
    /// How long it took.
    pub time: Duration,
    /// How often it ran.
    pub runs: u64,
}

/// One stretch of work in a trace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The name of the pass or analysis.
    pub name: &'static str,
    /// What it is.
    pub activity: Activity,
    /// The function that it ran on.
    pub function: Option<String>,
    /// The number of its thread in the pool.
    pub thread: usize,
    /// When it started.
    pub started: Instant,
    /// How long it took, with all that it ran.
    pub duration: Duration,
    /// What it counted.
    pub counts: Vec<(Statistic, u64)>,
}

/// The value of a [counter](crate::PassContext::sample) at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The name of the counter.
    pub counter: &'static str,
    /// The moment.
    pub at: Instant,
    /// The value.
    pub value: u64,
}

/// A span that has begun, with the state of the one around it.
pub(crate) struct OpenSpan {
    started: Instant,
    outer_nested_time: Duration,
    outer_counts: Vec<(Statistic, u64)>,
}

enum Line {
    Text(String),
    Remark(Box<Remark>),
}

/// The text, remarks, statistics, times and trace of a run.
#[derive(Default)]
pub struct Log {
    lines: Vec<Line>,
    counts: FxHashMap<(&'static str, Statistic), u64>,
    times: FxHashMap<(&'static str, Activity), (Duration, u64)>,
    spans: Vec<Span>,
    samples: Vec<Sample>,
    /// What the innermost open span has counted.
    span_counts: Vec<(Statistic, u64)>,
    /// The time that it has spent in spans of its own.
    pub(crate) nested_time: Duration,
    /// The passes that changed something, where that is asked for.
    pub(crate) editors: Vec<&'static str>,
    /// How many passes were skipped, where those are named.
    pub(crate) skipped: usize,
    /// The body that [`VerifyEach`](crate::VerifyEach) saw last.
    pub(crate) verified: Option<Stamp>,
}

impl Log {
    /// Appends to the text.
    pub fn print(&mut self, text: &str) {
        self.lines.push(Line::Text(text.to_owned()));
    }

    /// Does work of an instrument's, whose time is not to count as that of the running pass.
    #[doc(hidden)]
    pub fn untimed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.nested_time += started.elapsed();
        result
    }

    pub(crate) fn remark(&mut self, settings: &Settings, ir: Ir<'_>, remark: Remark) {
        settings.instruments.iter().for_each(|hook| hook.on_remark(&remark, ir));
        self.lines.push(Line::Remark(Box::new(remark)));
    }

    /// What passes and instruments printed, with the remarks among it.
    pub fn text(&self) -> String {
        self.text_with(|remark| format!("{remark}\n"))
    }

    /// That text, with each remark as `show` has it.
    pub fn text_with(&self, mut show: impl FnMut(&Remark) -> String) -> String {
        let mut text = String::new();
        for line in &self.lines {
            match line {
                Line::Text(printed) => text += printed,
                Line::Remark(remark) => text += &show(remark),
            }
        }
        text
    }

    /// The remarks.
    pub fn remarks(&self) -> impl Iterator<Item = &Remark> {
        self.lines.iter().filter_map(|line| match line {
            Line::Remark(remark) => Some(&**remark),
            Line::Text(_) => None,
        })
    }

    /// Adds to a statistic of a pass or an instrument.
    pub fn add(&mut self, pass: &'static str, statistic: Statistic, amount: u64) {
        if amount > 0 {
            *self.counts.entry((pass, statistic)).or_default() += amount;
        }
    }

    /// Each pass and statistic with its count, in alphabetical order. Zeros are left out.
    pub fn statistics(&self) -> Vec<(&'static str, &'static str, u64)> {
        let mut all: Vec<_> =
            self.counts.iter().map(|(key, &count)| (key.0, key.1.0, count)).collect();
        all.sort_unstable();
        all
    }

    /// The time of each pass and analysis, slowest first.
    pub fn times(&self) -> Vec<Timing> {
        let timing = |(&(name, activity), &(time, runs))| Timing { name, activity, time, runs };
        let mut all: Vec<_> = self.times.iter().map(timing).collect();
        all.sort_unstable_by_key(|it| (std::cmp::Reverse(it.time), it.name, it.activity));
        all
    }

    /// The spans of the trace, each after those inside it.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The samples of the trace's counters.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub(crate) fn add_sample(&mut self, counter: &'static str, value: u64) {
        self.samples.push(Sample { counter, at: Instant::now(), value });
    }

    pub(crate) fn add_to_span(&mut self, statistic: Statistic, amount: u64) {
        match self.span_counts.iter_mut().find(|counted| counted.0 == statistic) {
            Some(counted) => counted.1 += amount,
            None => self.span_counts.extend((amount > 0).then_some((statistic, amount))),
        }
    }

    pub(crate) fn note_editor(&mut self, pass: &'static str) {
        if !self.editors.contains(&pass) {
            self.editors.push(pass);
        }
    }

    #[inline]
    pub(crate) fn begin(&mut self, settings: &Settings) -> Option<OpenSpan> {
        (settings.timing || settings.tracing).then(|| OpenSpan {
            outer_nested_time: std::mem::take(&mut self.nested_time),
            outer_counts: std::mem::take(&mut self.span_counts),
            started: Instant::now(),
        })
    }

    pub(crate) fn end(
        &mut self,
        settings: &Settings,
        span: Option<OpenSpan>,
        name: &'static str,
        activity: Activity,
        ir: Ir<'_>,
    ) {
        let Some(OpenSpan { started, outer_nested_time, outer_counts }) = span else { return };
        let duration = started.elapsed();
        let own = duration.saturating_sub(self.nested_time);
        match activity {
            Activity::Sweep => self.add_time((name, Activity::Pass), (own, 0)),
            _ => self.add_time((name, activity), (own, 1)),
        }
        self.nested_time = outer_nested_time + duration;
        let counts = std::mem::replace(&mut self.span_counts, outer_counts);
        if settings.tracing {
            let (function, thread) = (ir.function_name(), rayon::current_thread_index());
            let thread = thread.unwrap_or_default();
            self.spans.push(Span { name, activity, function, thread, started, duration, counts });
        }
    }

    pub(crate) fn begin_analysis(
        &mut self,
        settings: &Settings,
        name: &'static str,
        ir: Ir<'_>,
    ) -> Option<OpenSpan> {
        settings.instruments.iter().for_each(|hook| hook.before_analysis(name, ir, self));
        self.begin(settings)
    }

    pub(crate) fn end_analysis(
        &mut self,
        settings: &Settings,
        span: Option<OpenSpan>,
        name: &'static str,
        ir: Ir<'_>,
    ) {
        self.end(settings, span, name, Activity::Analysis, ir);
        settings.instruments.iter().for_each(|hook| hook.after_analysis(name, ir, self));
    }

    fn add_time(&mut self, key: (&'static str, Activity), (time, runs): (Duration, u64)) {
        let total = self.times.entry(key).or_default();
        *total = (total.0 + time, total.1 + runs);
    }

    pub(crate) fn is_empty(&self) -> bool {
        // Spans and samples come with times.
        self.lines.is_empty()
            && self.counts.is_empty()
            && self.times.is_empty()
            && self.editors.is_empty()
            && self.skipped == 0
    }

    pub(crate) fn absorb(&mut self, other: Log) {
        self.lines.extend(other.lines);
        self.spans.extend(other.spans);
        self.samples.extend(other.samples);
        self.skipped += other.skipped;
        other.editors.into_iter().for_each(|pass| self.note_editor(pass));
        other.counts.into_iter().for_each(|((pass, what), count)| self.add(pass, what, count));
        other.times.into_iter().for_each(|(key, time)| self.add_time(key, time));
    }
}
