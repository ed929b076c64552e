//! `cargo xtask test`: every test of the workspace, then the manual, and real and random programs.

use std::io::{BufRead, BufReader};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result};

use crate::process::text;
use crate::workspace::{Lapidary, Profile, cargo};
use crate::{debugging, fuzz, is_selected, manual, packages, programs};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the tests whose name contains one of these, such as `programs::lua`
    filters: Vec<String>,
    #[command(flatten)]
    profile: Profile,
}

#[derive(Debug, Default, PartialEq)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn run(Arguments { filters, profile }: &Arguments) -> Result<ExitCode> {
    packages::install_missing()?;
    let mut tally = Tally::default();
    let is_ours = |filter: &String| {
        [manual::PREFIX, programs::PREFIX, "fuzz"].iter().any(|it| filter.starts_with(it))
    };
    // Not every test harness takes several filters.
    let wanted = filters.iter().filter(|filter| !is_ours(filter)).map(Some);
    for filter in wanted.chain(filters.is_empty().then_some(None)) {
        run_cargo_tests(filter, *profile, &mut tally)?;
    }
    let lapidary = Lapidary::build(*profile)?;
    let mut results = manual::test_all(*profile, filters)?;
    results.extend(programs::test_all(&lapidary, filters));
    for (name, test) in debugging::TESTS.iter().filter(|test| is_selected(test.0, filters)) {
        results.push(programs::report(name, || test(&lapidary)));
    }
    if is_selected(fuzz::TEST_NAME, filters) {
        results.push(programs::report(fuzz::TEST_NAME, || fuzz::short_round(&lapidary, *profile)));
    }
    if is_selected(fuzz::LOOPS_TEST_NAME, filters) {
        results.push(programs::report(fuzz::LOOPS_TEST_NAME, || {
            fuzz::short_round_of_loops(&lapidary)
        }));
    }
    for passed in results {
        *(if passed { &mut tally.passed } else { &mut tally.failed }) += 1;
    }
    println!("\n{} passed, {} failed", tally.passed, tally.failed);
    Ok(if tally.failed == 0 && tally.passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_cargo_tests(filter: Option<&String>, profile: Profile, tally: &mut Tally) -> Result<()> {
    let mut child = cargo()
        .args(["test", "--workspace", "--no-fail-fast"])
        .args(profile.release.then_some("--release"))
        .args(["--", "--include-ignored"])
        .args(filter)
        .stdout(Stdio::piped())
        .spawn()?;
    for line in BufReader::new(child.stdout.take().context("no pipe from cargo")?).split(b'\n') {
        let line = text(&line?);
        println!("{line}");
        tally.add_summary(&line);
    }
    // A build error or an abort leaves no summary.
    if !child.wait()?.success() {
        tally.failed = tally.failed.max(1);
    }
    Ok(())
}

impl Tally {
    /// Counts the line with which a test executable ends, and no other.
    fn add_summary(&mut self, line: &str) {
        let Some(summary) = line.strip_prefix("test result: ") else { return };
        let words: Vec<&str> = summary.split(' ').collect();
        for pair in words.windows(2) {
            match (pair[0].parse::<usize>(), pair[1]) {
                (Ok(count), "passed;") => self.passed += count,
                // A test that declines to run has not passed.
                (Ok(count), "failed;" | "ignored;") => self.failed += count,
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_add_up_and_skipping_is_failing() {
        let mut tally = Tally::default();
        tally.add_summary("test result: ok. 5 passed; 0 failed; 1 ignored; 0 measured; 9 filtered");
        tally.add_summary("test result: FAILED. 2 passed; 3 failed; 0 ignored; 0 measured");
        tally.add_summary("test about::7 passed; ... ok");
        assert_eq!(tally, Tally { passed: 7, failed: 4 });
    }
}
