//! The step of `cargo xtask conformance` that optimizes each file under `--check-each`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::process::{Run, text};
use crate::workspace::Lapidary;

/// The share of the changed functions of a whole corpus that must be judged.
const REQUIRED_PERCENT: u64 = 70;

/// How many functions were judged and how many changed, by the line that the check ends with.
fn counts(report: &str) -> Option<(u64, u64)> {
    let (judged, rest) = report.split_once("check-each: judged ")?.1.split_once(" of ")?;
    Some((judged.parse().ok()?, rest.split(' ').next()?.parse().ok()?))
}

fn check(lapidary: &Lapidary, file: &Path, scratch: &Path) -> Result<(u64, u64), String> {
    let reproducer = format!("--reproducer={}", scratch.join("reproducer").display());
    let flags = ["-O2", "-j1", "--check-each", "--ignore-optnone", "--disable-output", &reproducer];
    let ran = lapidary.opt(file, Path::new("-"), &flags).capture().map_err(|it| it.to_string())?;
    let report = text(&ran.stderr);
    match ran.status.code() {
        Some(0) => counts(&report).ok_or_else(|| report.to_string()),
        // The round trip has already judged whether the refusal is clear.
        Some(1) => Ok((0, 0)),
        _ => Err(format!("{}\n{}", report.trim(), ran.status)),
    }
}

pub fn check_all(lapidary: &Lapidary, files: &[PathBuf], is_whole_corpus: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let outcomes: Vec<_> =
        files.par_iter().map(|file| check(lapidary, file, scratch.path())).collect();
    let (mut judged, mut changed, mut alarms) = (0, 0, 0);
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok(counts) => (judged, changed) = (judged + counts.0, changed + counts.1),
            Err(report) => {
                println!("stopped by --check-each: {}\n{report}", file.display());
                alarms += 1;
            }
        }
    }
    println!("{judged:6} of {changed} changed functions judged by --check-each");
    ensure!(alarms == 0, "--check-each stopped {alarms} of {} files", files.len());
    ensure!(
        !is_whole_corpus || judged * 100 >= changed * REQUIRED_PERCENT,
        "--check-each judged under {REQUIRED_PERCENT}% of the changed functions"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_come_from_the_summary() {
        let summary =
            "check-each: judged 7 of 9 changed functions; could not judge 2 (2 out of steps)";
        assert_eq!(counts(summary), Some((7, 9)));
        assert_eq!(counts("error"), None);
    }
}
