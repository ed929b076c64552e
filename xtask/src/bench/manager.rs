//! The pass manager against itself: what running a pass costs, and what a second core gains.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::comparisons::sqlite_ir;
use super::measure::{self, Spread, print_row};
use crate::process::{Run, text};
use crate::programs::build::Build;

use crate::workspace::Lapidary;

const O1_MODULE_PASSES: &str = "--disable-pass=always-inline,inliner,globaldce";

const NO_OP: &str = "no-op-function";
const NO_OP_COUNT: usize = 100;

/// SQLite's unoptimized IR, and a place for each side's output. The build owns them.
fn files() -> Result<(Build, PathBuf, [PathBuf; 2])> {
    let (build, input) = sqlite_ir()?;
    let outputs = ["first.ll", "second.ll"].map(|side| build.product(&input, side));
    Ok((build, input, outputs))
}

fn require_same([first, second]: &[PathBuf; 2]) -> Result<()> {
    ensure!(fs::read(first)? == fs::read(second)?, "the two sides' outputs differ");
    Ok(())
}

/// The numbers in the row of `--time-passes` for a pass or a stage.
fn timed_row(mut command: Command, name: &str) -> Result<Vec<f64>> {
    let output = command.arg("--time-passes").capture()?;
    let report = text(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{report}");
    let row = report.lines().find_map(|line| line.strip_suffix(name));
    let words = row.with_context(|| format!("'{name}' is not in\n{report}"))?.split_whitespace();
    Ok(words.map(|word| word.trim_end_matches('%').parse()).collect::<Result<_, _>>()?)
}

fn function_count(ir: &Path) -> Result<usize> {
    Ok(fs::read_to_string(ir)?.lines().filter(|line| line.starts_with("define ")).count())
}

/// Whole processes that read and write SQLite, with the passes and without.
pub fn no_op_passes(name: &str, lapidary: &Lapidary, rounds: u32) -> Result<()> {
    let (_build, input, outputs) = files()?;
    let passes = format!("--passes={}", [NO_OP; NO_OP_COUNT].join(","));
    let with = || lapidary.opt(&input, &outputs[0], &[&passes]);
    let mut without = lapidary.opt(&input, &outputs[1], &[]);
    let runs = timed_row(with(), NO_OP)?.pop().context("the row is empty")?;
    ensure!(runs as usize == NO_OP_COUNT * function_count(&input)?, "some passes were skipped");
    without.quietly()?;
    require_same(&outputs)?;

    // The difference is small beside the noise, and a round is short.
    let pairs = measure::interleave(&with(), &without, 5 * rounds)?;
    println!("\n{name:<26}{:>12}{:>12}", "with", "without");
    let seconds = [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].seconds)).median);
    let growth = pairs.iter().map(|[with, without]| with.seconds / without.seconds);
    print_row("seconds", seconds, 3, Spread::of(growth), "as long");
    Ok(())
}

/// The function passes of `-O1` alone, without reading, verifying and writing.
pub fn two_cores(name: &str, lapidary: &Lapidary, rounds: u32) -> Result<()> {
    let (_build, input, outputs) = files()?;
    let mut printing = lapidary.command("opt");
    let printing = printing.args(["-O1", O1_MODULE_PASSES, "--print-pipeline"]);
    let pipeline = printing.quietly()?;
    let is_one_nest = pipeline.starts_with("function(") && !pipeline.contains("),");
    ensure!(is_one_nest, "-O1 with {O1_MODULE_PASSES} is not its function passes: {pipeline}");
    let seconds_of = |side: usize| {
        let flags = ["-O1", O1_MODULE_PASSES, ["-j2", "-j1"][side]];
        let row = timed_row(lapidary.opt(&input, &outputs[side], &flags), " optimize")?;
        row.first().copied().context("the row is empty")
    };
    let mut pairs = Vec::new();
    for round in 0..rounds as usize {
        let mut pair = [0.0; 2];
        for side in [round % 2, 1 - round % 2] {
            pair[side] = seconds_of(side)?;
        }
        pairs.push(pair);
    }
    require_same(&outputs)?;

    println!("\n{name:<26}{:>12}{:>12}", "two threads", "one");
    let seconds = [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side])).median);
    let speedup = Spread::of(pairs.iter().map(|[two, one]| one / two));
    print_row("seconds in passes", seconds, 3, speedup, "as fast");
    Ok(())
}
