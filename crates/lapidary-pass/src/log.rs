//! What a run leaves besides the IR. Each worker fills a log of its own, and they are joined in the
//! module's order, so that threads change nothing but the times.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::Statistic;

/// The text, statistics and times of a run.
#[derive(Default)]
pub struct Log {
    text: String,
    counts: FxHashMap<(&'static str, Statistic), u64>,
    times: FxHashMap<&'static str, (Duration, u64)>,
    /// The time that the running pass has spent in passes of its own.
    pub(crate) nested_time: Duration,
}

impl Log {
    /// Appends to the text.
    pub fn print(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// What passes and instruments printed.
    pub fn text(&self) -> &str {
        &self.text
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

    /// Each pass with its time on all threads and the number of its runs, slowest first.
    pub fn times(&self) -> Vec<(&'static str, Duration, u64)> {
        let mut all: Vec<_> =
            self.times.iter().map(|(&pass, &(time, runs))| (pass, time, runs)).collect();
        all.sort_unstable_by_key(|&(pass, time, _)| (std::cmp::Reverse(time), pass));
        all
    }

    pub(crate) fn add_time(&mut self, pass: &'static str, time: Duration, runs: u64) {
        let total = self.times.entry(pass).or_default();
        *total = (total.0 + time, total.1 + runs);
    }

    pub(crate) fn absorb(&mut self, other: Log) {
        self.text.push_str(&other.text);
        other
            .counts
            .into_iter()
            .for_each(|((pass, statistic), count)| self.add(pass, statistic, count));
        other.times.into_iter().for_each(|(pass, (time, runs))| self.add_time(pass, time, runs));
    }
}
