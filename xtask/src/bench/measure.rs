//! Times two commands against each other.
//!
//! The runs alternate and each ratio comes from one adjacent pair, so a machine whose load drifts
//! slows both sides alike.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::process::Run;

pub struct Sample {
    pub seconds: f64,
    /// In the program and in the kernel, to a hundredth of a second.
    pub processor_seconds: f64,
    pub peak_megabytes: f64,
    pub output: String,
}

/// Runs the whole process once.
///
/// GNU `time` takes the peak. Our own `wait4` would not do: Linux starts a child's peak at that of
/// its parent, and this process holds whole modules.
pub fn sample(command: &Command) -> Result<Sample> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["--format=%M %U %S", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args());
    command.get_current_dir().into_iter().for_each(|folder| _ = timed.current_dir(folder));
    let start = Instant::now();
    let output = timed.quietly()?;
    let seconds = start.elapsed().as_secs_f64();
    let report = fs::read_to_string(report.path())?;
    let figures: Vec<f64> = report.split_whitespace().flat_map(str::parse).collect();
    let [kibibytes, user, system] = figures.try_into().ok().context("time's report")?;
    Ok(Sample {
        seconds,
        processor_seconds: user + system,
        peak_megabytes: kibibytes * 1024.0 / 1e6,
        output,
    })
}

/// Returns a sample of `ours` and one of `theirs` for each round. They take turns to go first.
pub fn interleave(ours: &Command, theirs: &Command, rounds: u32) -> Result<Vec<[Sample; 2]>> {
    let pair = |round| {
        if round % 2 == 0 {
            return Ok([sample(ours)?, sample(theirs)?]);
        }
        let earlier = sample(theirs)?;
        Ok([sample(ours)?, earlier])
    };
    (0..rounds).map(pair).collect()
}

#[derive(Debug, PartialEq)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub greatest: f64,
}

impl Spread {
    /// There must be at least one value.
    pub fn of(values: impl Iterator<Item = f64>) -> Spread {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        let median = values[last / 2].midpoint(values[last.div_ceil(2)]);
        Spread { least: values[0], median, greatest: values[last] }
    }
}

pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logarithms: f64 = values.iter().map(|value| value.ln()).sum();
    (!values.is_empty()).then(|| (logarithms / values.len() as f64).exp())
}

pub fn print_row(
    name: &str,
    [ours, theirs]: [f64; 2],
    decimals: usize,
    ratio: Spread,
    sense: &str,
) {
    let Spread { least, median, greatest } = ratio;
    println!(
        "  {name:<24}{ours:>12.decimals$}{theirs:>12.decimals$}{median:>9.2}× {sense} \
         ({least:.2} to {greatest:.2})"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        let spread = Spread::of([9.0, 1.0, 4.0, 2.0].into_iter());
        assert_eq!(spread, Spread { least: 1.0, median: 3.0, greatest: 9.0 });
        assert_eq!(Spread::of([9.0, 1.0, 4.0].into_iter()).median, 4.0);
    }
}
