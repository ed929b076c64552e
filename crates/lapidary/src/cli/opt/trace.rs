//! A run in Chrome's trace event format.

use std::time::{Duration, Instant};

use lapidary_pass::{Activity, Log};
use serde_json::{Map, Value, json};

use super::report::Stages;

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1000.0
}

/// The events come in the module's order, one to a line; a viewer sorts them by time.
pub(super) fn json(log: &Log, stages: &Stages) -> String {
    let since_start = |moment: Instant| microseconds(moment - stages.started);
    let span = |name: &str, category: &str, thread: usize, started, duration, details: Value| {
        json!({
            "name": name, "cat": category, "ph": "X", "pid": 1, "tid": thread,
            "ts": since_start(started), "dur": microseconds(duration), "args": details,
        })
    };
    let thread = rayon::current_thread_index().unwrap_or_default();
    let stage_events = (stages.finished.iter()).map(|&(name, started, duration)| {
        span(name, "stage", thread, started, duration, json!({}))
    });
    let span_events = log.spans().iter().map(|it| {
        let function = it.function.iter().map(|name| ("function".to_owned(), json!(name)));
        let counts = it.counts.iter().map(|(what, count)| (what.0.to_owned(), json!(count)));
        let details: Map<_, _> = function.chain(counts).collect();
        let category = if it.activity == Activity::Analysis { "analysis" } else { "pass" };
        span(it.name, category, it.thread, it.started, it.duration, details.into())
    });
    let counter_events = log.samples().iter().map(|it| {
        json!({
            "name": it.counter, "ph": "C", "pid": 1, "tid": thread,
            "ts": since_start(it.at), "args": { "value": it.value },
        })
    });
    let events = stage_events.chain(span_events).chain(counter_events);
    let lines: Vec<_> = events.map(|event| event.to_string()).collect();
    format!("{{\"traceEvents\":[\n{}\n]}}\n", lines.join(",\n"))
}
