//! `cargo xtask bench python`: compiled Python programs against CPython and PyPy.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::failures::Failures;
use super::measure::{Sample, Spread, geometric_mean, sample};
use crate::is_selected;
use crate::process::Run;
use crate::workspace::{Lapidary, root, target_directory};

/// Debian's, whatever else is on the path.
const CPYTHON: &str = "/usr/bin/python3";
const PYPERFORMANCE: &str = "pyperformance==1.14.0";

#[derive(Default, clap::Args)]
pub struct Arguments {
    /// Run only the programs whose name contains one of these
    filters: Vec<String>,
}

/// The folder of pyperformance's programs, which is installed on first use.
fn pyperformance() -> Result<PathBuf> {
    let home = target_directory().join(PYPERFORMANCE.replace("==", "-"));
    let programs = home.join("pyperformance/data-files/benchmarks");
    if !programs.is_dir() {
        let mut pip = Command::new(CPYTHON);
        pip.args(["-m", "pip", "install", "--quiet", "--no-deps", PYPERFORMANCE, "--target"])
            .arg(&home)
            .show()?;
    }
    Ok(programs)
}

pub fn run(lapidary: &Lapidary, Arguments { filters }: &Arguments, rounds: u32) -> Result<()> {
    let ours = root().join("benchmarks/python");
    println!("\nSeconds of processor time and peak megabytes; medians of {rounds} rounds\n");
    println!(
        "| Program | Build | Lapidary | CPython | PyPy | As fast as CPython | As fast as PyPy | Memory | Of CPython's |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let (mut is_any_selected, mut failures) = (false, Failures::default());
    for (folder, title) in [("drivers", "pyperformance"), ("programs", "others")] {
        let mut mains: Vec<_> =
            fs::read_dir(ours.join(folder))?.flatten().map(|entry| entry.path()).collect();
        mains.sort();
        let mut speedups = Vec::new();
        for main in mains {
            let name = main.file_stem().unwrap_or_default().to_string_lossy();
            if !is_selected(&name, filters) {
                continue;
            }
            is_any_selected = true;
            let measure = || {
                let work = tempfile::tempdir()?;
                fs::copy(&main, work.path().join("main.py"))?;
                if folder == "drivers" {
                    let program = pyperformance()?.join(format!("bm_{name}/run_benchmark.py"));
                    fs::copy(ours.join("pyperf.py"), work.path().join("pyperf.py"))?;
                    fs::copy(program, work.path().join("program.py"))?;
                }
                compare(lapidary, &name, work.path(), rounds)
            };
            speedups.extend(failures.keep(&name, measure()));
        }
        let mean =
            |side: usize| geometric_mean(&Vec::from_iter(speedups.iter().map(|it| it[side])));
        if let [Some(cpython), Some(pypy)] = [0, 1].map(mean) {
            println!(
                "| **Geometric mean, {title}** | | | | | **{cpython:.1}×** | **{pypy:.1}×** | | |"
            );
        }
    }
    ensure!(is_any_selected, "no program in {} has such a name", ours.display());
    failures.finish()
}

/// Prints a row, and returns how many times as fast the program is as on CPython and on PyPy.
fn compare(lapidary: &Lapidary, name: &str, work: &Path, rounds: u32) -> Result<[f64; 2]> {
    let build =
        sample(lapidary.command("py").args(["build", "main.py", "-o", "main"]).current_dir(work))?;
    let mut sides = [Command::new(work.join("main")), Command::new(CPYTHON), Command::new("pypy3")];
    sides.iter_mut().for_each(|side| _ = side.arg("main.py").current_dir(work));
    let round = |_| sides.iter().map(sample).collect::<Result<Vec<Sample>>>();
    let samples = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    ensure!(
        samples.iter().all(|it| it[0].output == it[1].output),
        "it does not print what CPython prints"
    );
    let median = |figure: &dyn Fn(&[Sample]) -> f64| {
        Spread::of(samples.iter().map(|round| figure(round))).median
    };
    let [ours, cpython, pypy] = [0, 1, 2].map(|side| median(&|it| it[side].processor_seconds));
    let speedups =
        [1, 2].map(|side| median(&|it| it[side].processor_seconds / it[0].processor_seconds));
    let (peak, growth) = (
        median(&|it| it[0].peak_megabytes),
        median(&|it| it[0].peak_megabytes / it[1].peak_megabytes),
    );
    println!(
        "| {name} | {:.1} | {ours:.2} | {cpython:.2} | {pypy:.2} | {:.1}× | {:.1}× | {peak:.0} | {growth:.2}× |",
        build.processor_seconds, speedups[0], speedups[1]
    );
    Ok(speedups)
}
