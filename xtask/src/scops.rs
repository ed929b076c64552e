//! `cargo xtask conformance --scops`: how much of what Polly models is modelled here.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::judge::Reading;
use crate::process::{Run, llvm, text};
use crate::workspace::Lapidary;

/// The share of Polly's files that must be ours too.
const REQUIRED_PERCENT: usize = 90;

const POLLY: [&str; 4] = [
    "-passes=polly-custom<scops>",
    "-polly-print-scops",
    "-polly-process-unprofitable",
    "-disable-output",
];

/// As for Polly, no other pass prepares the code.
const OURS: [&str; 4] = [
    "--passes=scop<process-unprofitable>(print-model,simplify,forward-optree,delicm,simplify,plan,codegen)",
    "--ignore-optnone",
    "--verify-each",
    "--remarks=scop",
];

/// Whether Polly has a model in a file, and whether we have.
fn check(lapidary: &Lapidary, file: &Path) -> Result<[bool; 2]> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("output.ll");
    let polly = llvm("opt")?.args(POLLY).arg(file).capture()?;
    let ours = lapidary.opt(file, &output, &OURS).capture()?;
    let said = text(&ours.stdout) + &text(&ours.stderr);
    let Ok(input) = Reading::of(file) else { return Ok([false; 2]) };
    ensure!(ours.status.success(), "{said}");
    input.of_derived(&output)?;
    Ok([text(&polly.stdout).contains("Statements {"), said.contains("model of ")])
}

pub fn compare(lapidary: &Lapidary, files: &[PathBuf]) -> Result<()> {
    let outcomes: Vec<_> = files.par_iter().map(|file| check(lapidary, file)).collect();
    let (mut both, mut only_polly, mut only_ours, mut wrong) = (0, 0, 0, 0);
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok([true, true]) => both += 1,
            Ok([true, false]) => {
                println!("only Polly: {}", file.display());
                only_polly += 1;
            }
            Ok([false, ours]) => only_ours += usize::from(ours),
            Err(error) => {
                println!("went wrong: {}\n{error:#}", file.display());
                wrong += 1;
            }
        }
    }
    println!(
        "{both} of the {} files with a model by Polly have one here, and {only_ours} others",
        both + only_polly
    );
    ensure!(wrong == 0, "{wrong} of {} files went wrong", files.len());
    ensure!(
        both * 100 >= (both + only_polly) * REQUIRED_PERCENT,
        "that is under {REQUIRED_PERCENT}%"
    );
    Ok(())
}
