//! `cargo xtask conformance`: runs every file of a corpus through Lapidary and tallies the verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::is_selected;
use crate::verdict::{self, Outcome, Verdict};
use crate::workspace::{Lapidary, Profile};

/// Each format's directory and extension, with the percentage of its files that must round-trip.
/// The rest must be refused clearly.
const FORMATS: [(&str, usize); 2] = [("ll", 99), ("mlir", 98)];

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory with LLVM IR under `ll/`, and MLIR under `mlir/`
    corpus: PathBuf,
    /// Check only the files whose path contains one of these
    filters: Vec<String>,
    /// Print whole diffs and diagnostics, as is done when only one file is checked
    #[arg(short, long)]
    verbose: bool,
    /// Stop after the round trip
    #[arg(long)]
    no_optimize: bool,
    /// Instead, count the files in which Polly models a region, and those of them in which we do
    #[arg(long)]
    scops: bool,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut sets = Vec::new();
    for (format, percent) in FORMATS {
        let files = find_files(&arguments.corpus, format, &arguments.filters)?;
        sets.extend((!files.is_empty()).then_some((format, percent, files)));
    }
    ensure!(!sets.is_empty(), "no file to check under {}", arguments.corpus.display());
    let lapidary = Lapidary::build(arguments.profile)?;
    if arguments.scops {
        return crate::scops::compare(
            &lapidary,
            &find_files(&arguments.corpus, "ll", &arguments.filters)?,
        );
    }
    let mut outcome = Ok(());
    for (format, percent, files) in sets {
        println!("{format}:");
        let tally = check_all(&lapidary, &files, arguments)?;
        outcome = outcome.and(assess(&tally, percent));
        if !arguments.no_optimize {
            outcome = outcome.and(crate::refinement::check_all(
                &lapidary,
                &files,
                arguments.filters.is_empty(),
            ));
        }
    }
    outcome
}

fn check_all(
    lapidary: &Lapidary,
    files: &[PathBuf],
    arguments: &Arguments,
) -> Result<BTreeMap<Verdict, usize>> {
    let levels: &[&str] = if arguments.no_optimize { &[] } else { &["-O1", "-O2"] };
    let outcomes: Vec<Outcome> = files
        .par_iter()
        .map(|file| verdict::check(lapidary, file, levels))
        .collect::<Result<_>>()?;

    let mut tally = BTreeMap::new();
    for (file, Outcome { verdict, evidence }) in files.iter().zip(&outcomes) {
        *tally.entry(*verdict).or_insert(0) += 1;
        let is_detailed = arguments.verbose || files.len() == 1;
        if *verdict != Verdict::Same && (is_detailed || *verdict != Verdict::NotLowered) {
            println!("{verdict}: {}", file.display());
            print_evidence(evidence, is_detailed);
        }
    }
    for (verdict, count) in &tally {
        println!("{count:6} {verdict}");
    }
    Ok(tally)
}

fn find_files(corpus: &Path, format: &str, filters: &[String]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let directory = Some(corpus.join(format)).filter(|directory| directory.exists());
    for entry in directory.into_iter().flat_map(|it| WalkDir::new(it).sort_by_file_name()) {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        if name.ends_with(&format!(".{format}")) && is_selected(&name, filters) {
            files.push(path);
        }
    }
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

fn assess(tally: &BTreeMap<Verdict, usize>, percent: usize) -> Result<()> {
    let count = |verdict| tally.get(&verdict).copied().unwrap_or(0);
    let total: usize = tally.values().sum();
    let same = count(Verdict::Same) + count(Verdict::NotLowered);
    let wrong = total - same - count(Verdict::Refused);
    ensure!(wrong == 0, "{wrong} of {total} files went wrong; name one to see the details");
    ensure!(same * 100 >= total * percent, "under {percent}% of files round-trip");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_clear_refusals_are_tolerated() {
        let passes =
            |same, other| assess(&BTreeMap::from([(Verdict::Same, same), other]), 99).is_ok();
        assert!(passes(99, (Verdict::Refused, 1)));
        assert!(!passes(98, (Verdict::Refused, 1)));
        assert!(!passes(1000, (Verdict::Changed, 1)));
    }
}
