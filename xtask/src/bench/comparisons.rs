//! What is compared. To add a comparison, write a function that prepares it and list it below.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::measure::{self, Spread, print_row};
use super::middle_end::{self, growth, run_program};
use super::{generated_llvm, generated_mlir};
use crate::judge::Reading;
use crate::process::llvm;
use crate::programs::build::Build;
use crate::programs::catalog::SQLITE;
use crate::programs::{output_of, require_output};
use crate::workspace::Lapidary;

/// LLVM's passes of the same names as those of our `-O1`, in the same order.
const LLVM_O1_PIPELINE: &str = "always-inline,cgscc(inline,function(lower-expect,sroa,early-cse,\
    instcombine<no-verify-fixpoint>,simplifycfg,sroa,sccp,early-cse,instcombine<no-verify-fixpoint>,\
    dce,simplifycfg,tailcallelim)),globaldce";

/// Holds LLVM's inliner to small functions, as ours is.
const LLVM_O1_FLAGS: &[&str] = &["-inline-threshold=15"];

type Prepare = fn(&Lapidary) -> Result<Comparison>;

pub const COMPARISONS: &[(&str, Prepare)] = &[
    ("sqlite-read-verify-write", read_verify_write),
    ("sqlite-O1", optimize),
    ("mlir-canonicalize-cse", canonicalize),
    ("sqlite-O2-all-cores", |lapidary| middle_end::optimize(lapidary, &["-O2"])),
    ("sqlite-O2-one-core", |lapidary| middle_end::optimize(lapidary, &["-O2", "-j1"])),
    ("sqlite-whole-build", middle_end::whole_build),
    ("run-sqlite", |lapidary| run_program(lapidary, "sqlite")),
    ("run-lua", |lapidary| run_program(lapidary, "lua")),
    ("run-zlib", |lapidary| run_program(lapidary, "zlib")),
    ("run-zstd", |lapidary| run_program(lapidary, "zstd")),
    ("run-c++", |lapidary| run_program(lapidary, "c++")),
    ("run-rust", |lapidary| run_program(lapidary, "rust")),
    ("growth-functions", |lapidary| growth(lapidary, generated_llvm::many_functions, 10_000)),
    ("growth-blocks", |lapidary| growth(lapidary, generated_llvm::many_blocks, 200_000)),
    ("growth-stores", |lapidary| growth(lapidary, generated_llvm::many_stores, 100_000)),
];

/// Two commands that do the same job.
pub struct Comparison {
    pub ours: Command,
    pub theirs: Command,
    /// What to call `theirs`.
    pub rival: &'static str,
    /// Judges the outputs once both commands have run. It owns the files that they need.
    pub check: Box<dyn Fn() -> Result<Vec<Figure>>>,
}

/// Checks the outputs, times both sides and prints the figures.
pub fn compare(name: &str, comparison: &Comparison, rounds: u32) -> Result<()> {
    let Comparison { ours, theirs, rival, check } = comparison;
    // This round also warms the file cache.
    measure::interleave(ours, theirs, 1)?;
    let figures = check()?;
    let pairs = measure::interleave(ours, theirs, rounds)?;

    println!("\n{name:<26}{:>12}{rival:>12}", "lapidary");
    let seconds = [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].seconds)).median);
    let speedup = Spread::of(pairs.iter().map(|[ours, theirs]| theirs.seconds / ours.seconds));
    print_row("seconds", seconds, 3, speedup, "as fast");

    let peaks =
        [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].peak_megabytes)).median);
    let growth = pairs.iter().map(|[ours, theirs]| ours.peak_megabytes / theirs.peak_megabytes);
    print_row("peak megabytes", peaks, 0, Spread::of(growth), "as much");

    for Figure { name, ours, theirs } in figures {
        let ratio = ours as f64 / theirs as f64;
        println!("  {name:<24}{ours:>12}{theirs:>12}{ratio:>9.2}× as many");
    }
    Ok(())
}

/// Something other than time and memory that both sides have, and that is better when smaller.
pub struct Figure {
    pub name: &'static str,
    pub ours: usize,
    pub theirs: usize,
}

/// SQLite's unoptimized IR, with the build that owns it.
pub fn sqlite_ir() -> Result<(Build, PathBuf)> {
    let build = Build::new("bench", &SQLITE, &[])?;
    let input = build.unoptimized_ir(build.sources.library.first().context("no source")?)?;
    Ok((build, input))
}

/// `lapidary opt` and `opt -S` on SQLite's unoptimized IR. `check` gets their outputs.
pub fn on_sqlite_ir(
    lapidary: &Lapidary,
    our_flags: &[&str],
    their_flags: &[&str],
    check: fn(&Build, &Path, &Path) -> Result<Vec<Figure>>,
) -> Result<Comparison> {
    let (build, input) = sqlite_ir()?;
    let [our_output, their_output] =
        ["ours.ll", "theirs.ll"].map(|side| build.product(&input, side));
    let mut theirs = llvm("opt")?;
    theirs.arg("-S").arg(&input).arg("-o").arg(&their_output).args(their_flags);
    Ok(Comparison {
        ours: lapidary.opt(&input, &our_output, our_flags),
        theirs,
        rival: "opt",
        check: Box::new(move || check(&build, &our_output, &their_output)),
    })
}

fn read_verify_write(lapidary: &Lapidary) -> Result<Comparison> {
    on_sqlite_ir(lapidary, &[], &[], |_, ours, theirs| {
        let expected = Reading::of(theirs)?;
        match expected.difference(&expected.of_derived(ours)?) {
            Some(diff) => bail!("the modules differ:\n{diff:.2000}"),
            None => Ok(Vec::new()),
        }
    })
}

fn optimize(lapidary: &Lapidary) -> Result<Comparison> {
    let their_flags = [&["-passes", LLVM_O1_PIPELINE], LLVM_O1_FLAGS].concat();
    on_sqlite_ir(lapidary, &["-O1"], &their_flags, same_behaviour)
}

/// Runs SQLite's workload on both outputs, and counts their instructions.
pub fn same_behaviour(build: &Build, ours: &Path, theirs: &Path) -> Result<Vec<Figure>> {
    let workload = build.plain_object(&build.sources.workload)?;
    let executable = |ir| -> Result<PathBuf> {
        build.link(&[build.object_from_ir(ir, "-O0")?, workload.clone()])
    };
    let expected = output_of(&executable(theirs)?)?;
    require_output(&executable(ours)?, &expected)?;

    let theirs = Reading::of(theirs)?;
    let ours = theirs.of_derived(ours)?.instruction_count();
    Ok(vec![Figure { name: "instructions", ours, theirs: theirs.instruction_count() }])
}

/// `canonicalize,cse` on 12 MB of generated MLIR.
fn canonicalize(lapidary: &Lapidary) -> Result<Comparison> {
    let scratch = tempfile::tempdir()?;
    let [input, our_output, their_output] =
        ["kernels.mlir", "ours.mlir", "theirs.mlir"].map(|name| scratch.path().join(name));
    std::fs::write(&input, generated_mlir::module(12_000_000))?;
    let mut theirs = llvm("mlir-opt")?;
    // Nested, so that it too works on the functions in parallel.
    theirs.arg("--pass-pipeline=builtin.module(func.func(canonicalize,cse))");
    theirs.arg(&input).arg("-o").arg(&their_output);
    let ours = lapidary.opt(&input, &our_output, &["--passes=canonicalize,cse"]);
    let check = move || {
        let _files = &scratch;
        let theirs = Reading::of(&their_output)?;
        let ours = theirs.of_derived(&our_output)?.op_count();
        Ok(vec![Figure { name: "ops", ours, theirs: theirs.op_count() }])
    };
    Ok(Comparison { ours, theirs, rival: "mlir-opt", check: Box::new(check) })
}
