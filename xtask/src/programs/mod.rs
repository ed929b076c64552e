//! Real programs as tests: each must behave after Lapidary as it does without.

pub mod build;
pub mod catalog;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use crate::process::{Run, llvm, text};
use crate::verdict::{self, Outcome, Verdict};
use crate::workspace::Lapidary;
use crate::{is_selected, judge};
use build::Build;
use catalog::{Language, PROGRAMS, Program};

/// Starts the name of each of these tests.
pub const PREFIX: &str = "programs";

const LEVEL: &str = "-O1";

/// How much of a diff or a diagnostic a failure shows.
const EVIDENCE_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// The program prints what the plain toolchain's does.
    Runs,
    /// Each unit's IR round-trips, and optimizes to valid IR that no thread count changes.
    Ir,
    /// It prints the same after `-O2`, which debug information does not sway.
    Optimized,
}

struct Test {
    name: String,
    flags: &'static [&'static str],
    check: Check,
}

/// Runs the selected tests, reporting each as it ends. Returns whether each passed.
pub fn test_all(lapidary: &Lapidary, filters: &[String]) -> Vec<bool> {
    PROGRAMS.par_iter().flat_map(|program| test_program(lapidary, program, filters)).collect()
}

fn tests_of(program: &Program) -> Vec<Test> {
    let variants: &[&[&str]] =
        if program.language == Language::C { &[&[], &["-g"]] } else { &[&[]] };
    let mut tests = Vec::new();
    for &flags in variants {
        for (check, label) in [(Check::Runs, "runs"), (Check::Ir, "ir")] {
            let name = format!("{PREFIX}::{}{}::{label}", program.name, flags.concat());
            tests.push(Test { name, flags, check });
        }
    }
    let flags = variants[variants.len() - 1];
    tests.push(Test {
        name: format!("{PREFIX}::{}::O2", program.name),
        flags,
        check: Check::Optimized,
    });
    tests
}

fn test_program(lapidary: &Lapidary, program: &Program, filters: &[String]) -> Vec<bool> {
    let mut tests = tests_of(program);
    tests.retain(|test| is_selected(&test.name, filters));
    let expected = if tests.iter().any(|test| test.check != Check::Ir) {
        Build::new(program.name, program, &[])
            .and_then(|build| output_of(&build.plain_executable()?))
    } else {
        Ok(String::new())
    };
    let run = |test: &Test| {
        let build = Build::new(&test.name, program, test.flags)?;
        let result = match (test.check, &expected) {
            (Check::Ir, _) => build.sources.all().into_par_iter().try_for_each(|source| {
                check_ir(lapidary, &build, source).with_context(|| source.display().to_string())
            }),
            (Check::Runs, Ok(expected)) => build
                .lapidary_executable(lapidary, LEVEL)
                .and_then(|executable| require_output(&executable, expected)),
            (Check::Optimized, Ok(expected)) => build
                .link_each(|source| optimized_object(lapidary, &build, source))
                .and_then(|executable| require_output(&executable, expected)),
            (_, Err(error)) => return Err(anyhow!("without Lapidary: {error:#}")),
        };
        result.with_context(|| format!("the files are in {}", build.keep().display()))
    };
    tests.par_iter().map(|test| report(&test.name, || run(test))).collect()
}

/// Runs one test and prints its line. Returns whether it passed.
pub fn report(name: &str, test: impl FnOnce() -> Result<()>) -> bool {
    let start = Instant::now();
    let result = test();
    match &result {
        Ok(()) => println!("test {name} ... ok ({:.0?})", start.elapsed()),
        Err(error) => {
            let evidence = format!("{error:#}");
            let evidence: Vec<&str> = evidence.lines().take(EVIDENCE_LINES).collect();
            println!("test {name} ... FAILED\n    {}", evidence.join("\n    "));
        }
    }
    result.is_ok()
}

/// What a workload prints at its smallest scale.
pub fn output_of(executable: &Path) -> Result<String> {
    let output = Command::new(executable).arg("1").quietly()?;
    ensure!(!output.is_empty(), "{} printed nothing", executable.display());
    Ok(output)
}

pub fn require_output(executable: &Path, expected: &str) -> Result<()> {
    let output = output_of(executable)?;
    ensure!(output == expected, "the output differs:\n{}", judge::diff(expected, &output));
    Ok(())
}

fn check_ir(lapidary: &Lapidary, build: &Build, source: &Path) -> Result<()> {
    let ir = build.unoptimized_ir(source)?;
    let Outcome { verdict, evidence } = verdict::check(lapidary, &ir, &[LEVEL])?;
    ensure!(verdict == Verdict::Same, "{verdict}\n{evidence}");

    let optimized_with = |threads| {
        let output = build.product(source, &format!("{threads}.ll"));
        lapidary.opt(&ir, &output, &[LEVEL, threads]).quietly()?;
        anyhow::Ok(fs::read(output)?)
    };
    ensure!(optimized_with("-j1")? == optimized_with("-j8")?, "-j1 and -j8 differ");
    Ok(())
}

/// Optimizes a unit on eight threads. One thread must give the same without its debug information.
fn optimized_object(lapidary: &Lapidary, build: &Build, source: &Path) -> Result<PathBuf> {
    let step = |input: &Path, name, flags: Option<&[&str]>| {
        let (output, mut strip) = (build.product(source, name), llvm("opt")?);
        strip.args(["-S", "-strip-debug"]).arg(input).arg("-o").arg(&output);
        flags.map_or(strip, |flags| lapidary.opt(input, &output, flags)).quietly()?;
        anyhow::Ok(output)
    };
    let ir = build.unoptimized_ir(source)?;
    let optimized = step(&ir, "O2.ll", Some(&["-O2", "-j8"]))?;
    let bare = step(&step(&ir, "bare.ll", None)?, "bare.O2.ll", Some(&["-O2", "-j1"]))?;
    let [with, without] =
        [&optimized, &bare].map(|ir| instructions(&step(ir, "stripped.ll", None)?));
    let (with, without) = (with?, without?);
    ensure!(with == without, "-g or -j changes the code:\n{}", judge::diff(&without, &with));
    build.object_from_ir(&optimized, "-O0")
}

/// The lines inside the functions of a file that `opt` wrote, without comments and metadata.
fn instructions(ir: &Path) -> Result<String> {
    let text = text(&fs::read(ir)?);
    let lines = text.lines().filter(|line| line.starts_with("  "));
    Ok(lines
        .flat_map(|line| {
            [line.split(['!', '#']).next().unwrap_or(line).trim_end_matches([' ', ',']), "\n"]
        })
        .collect())
}
