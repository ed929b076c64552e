//! `cargo xtask conformance`: runs every file of a corpus through Lapidary and tallies the verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::is_selected;
use crate::verdict::{self, Outcome, Verdict};
use crate::workspace::{Lapidary, Profile};

/// The share of files that must round-trip. The rest must be refused clearly.
const REQUIRED_PERCENT: usize = 99;

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory with LLVM IR under `ll/`
    corpus: PathBuf,
    /// Check only the files whose path contains one of these
    filters: Vec<String>,
    /// Print whole diffs and diagnostics, as is done when only one file is checked
    #[arg(short, long)]
    verbose: bool,
    /// Stop after the round trip
    #[arg(long)]
    no_optimize: bool,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let files = find_files(&arguments.corpus.join("ll"), &arguments.filters)?;
    let lapidary = Lapidary::build(arguments.profile)?;
    let outcomes: Vec<Outcome> = files
        .par_iter()
        .map(|file| verdict::check(&lapidary, file, !arguments.no_optimize))
        .collect::<Result<_>>()?;

    let mut tally = BTreeMap::new();
    for (file, Outcome { verdict, evidence }) in files.iter().zip(&outcomes) {
        *tally.entry(*verdict).or_insert(0) += 1;
        if *verdict != Verdict::Same {
            println!("{verdict}: {}", file.display());
            print_evidence(evidence, arguments.verbose || files.len() == 1);
        }
    }
    for (verdict, count) in &tally {
        println!("{count:6} {verdict}");
    }
    assess(&tally)
}

fn find_files(directory: &Path, filters: &[String]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(directory).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        if name.ends_with(".ll") && is_selected(&name, filters) {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "no file to check under {}", directory.display());
    Ok(files)
}

/// In brief, the first lines that are not a diff's context.
fn print_evidence(evidence: &str, whole: bool) {
    let is_diff = evidence.starts_with("@@");
    let lines = evidence.lines().filter(|line| whole || !is_diff || line.starts_with(['+', '-']));
    for line in lines.take(if whole { usize::MAX } else { 3 }) {
        println!("    {line}");
    }
}

fn assess(tally: &BTreeMap<Verdict, usize>) -> Result<()> {
    let count = |verdict| tally.get(&verdict).copied().unwrap_or(0);
    let total: usize = tally.values().sum();
    let same = count(Verdict::Same);
    let wrong = total - same - count(Verdict::Refused);
    ensure!(wrong == 0, "{wrong} of {total} files went wrong; name one to see the details");
    ensure!(
        same * 100 >= total * REQUIRED_PERCENT,
        "under {REQUIRED_PERCENT}% of files round-trip"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_clear_refusals_are_tolerated() {
        let passes = |same, other| assess(&BTreeMap::from([(Verdict::Same, same), other])).is_ok();
        assert!(passes(99, (Verdict::Refused, 1)));
        assert!(!passes(98, (Verdict::Refused, 1)));
        assert!(!passes(1000, (Verdict::Changed, 1)));
    }
}
