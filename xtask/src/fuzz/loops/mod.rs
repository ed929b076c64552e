//! Random loop nests must compute after `-O3`, bit for bit, what they do without any optimizer.
//!
//! A seed decides a kernel, its runs and the flags it is built with. Starting a compiler costs more
//! than a kernel does, so consecutive seeds share a file.

mod nest;
mod shapes;
mod statements;
mod style;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::process::{Run, llvm, text};
use crate::workspace::Lapidary;

const DRIVER: &str = include_str!("driver.c");

const KERNELS_PER_FILE: u32 = 25;

/// Only a kernel that was made endless comes near it, even on a busy machine.
const RUN_LIMIT: Duration = Duration::from_secs(60);

/// The reference gets this flag too, since it decides whether products and sums are fused.
const NATIVE: &str = "-march=native";

/// What follows `lapidary cc -O3`. Files take these in turn.
const VARIATIONS: [(Option<&str>, &str); 12] = [
    (Some(NATIVE), ""),
    (Some(NATIVE), "-Xlapidary --pass-option=plan:miniature"),
    (None, "-mllvm -polly-process-unprofitable"),
    (Some(NATIVE), "-Xlapidary --pass-option=plan:miniature -Xlapidary --parallel"),
    (None, "-mllvm -polly-process-unprofitable -mllvm -polly-tile-sizes=3,5,4"),
    (None, "-Xlapidary --pass-option=plan:miniature"),
    (Some(NATIVE), "-mllvm -polly-process-unprofitable -Xlapidary --parallel"),
    (Some(NATIVE), "-Xlapidary --pass-option=plan:miniature -mllvm -polly-process-unprofitable"),
    (Some(NATIVE), "-mllvm -polly-tile-sizes=8,16,8 -Xlapidary --parallel"),
    (None, "-Xlapidary --pass-option=plan:miniature -Xlapidary --parallel"),
    (None, "-mllvm -polly-process-unprofitable -mllvm -polly-enable-mse -mllvm -polly-run-dce"),
    (Some(NATIVE), "-mllvm -polly-position=early -mllvm -polly-vectorizer=stripmine"),
];

pub struct Round<'a> {
    pub lapidary: &'a Lapidary,
    pub first_seed: u32,
    pub count: u32,
    /// Whether to leave out the flags that steer the optimizer.
    pub is_plain: bool,
    /// Where failing kernels are saved.
    pub keep: PathBuf,
}

#[derive(Default)]
struct Tally {
    compared_runs: usize,
    void_runs: usize,
    failures: usize,
}

/// What came of building and running some kernels together.
struct Trial {
    tally: Tally,
    /// The seeds that may be at fault.
    suspects: BTreeSet<u32>,
    evidence: String,
}

/// A C file of these kernels, which needs nothing but libm.
fn program(seeds: &[u32]) -> String {
    let kernels: String = seeds.iter().map(|&seed| nest::kernel(seed)).collect();
    let entries: String = seeds.iter().map(|seed| format!("&entry{seed}, ")).collect();
    format!("{DRIVER}\n{kernels}const struct kernel *const kernels[] = {{{entries}NULL}};\n")
}

impl Round<'_> {
    pub fn run(&self) -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("driver.c"), DRIVER)?;
        llvm("clang")?.args(["-O2", "-c", "driver.c"]).current_dir(&folder).quietly()?;
        let driver = folder.path().join("driver.o");

        let seeds: Vec<u32> = (0..self.count).map(|at| self.first_seed.wrapping_add(at)).collect();
        let files = seeds.par_chunk_by(|a, b| a / KERNELS_PER_FILE == b / KERNELS_PER_FILE);
        let tallies: Vec<Tally> =
            files.map(|seeds| self.check(seeds, &driver)).collect::<Result<_>>()?;

        let total = |of: fn(&Tally) -> usize| tallies.iter().map(of).sum::<usize>();
        let (compared, failures) = (total(|it| it.compared_runs), total(|it| it.failures));
        println!(
            "{} kernels, {failures} failures; {compared} runs compared, {} left out as not finite",
            self.count,
            total(|it| it.void_runs)
        );
        let plain = if self.is_plain { " --plain" } else { "" };
        ensure!(
            failures == 0,
            "repeat one with `cargo xtask fuzz --loops{plain} --count 1 --seed N`"
        );
        ensure!(compared > 0, "no run was compared");
        Ok(())
    }

    /// The flags of both compilers, and those of Lapidary alone.
    fn flags(&self, seed: u32) -> (Option<&str>, &str) {
        let (target, ours) = VARIATIONS[(seed / KERNELS_PER_FILE) as usize % VARIATIONS.len()];
        (target, if self.is_plain { "" } else { ours })
    }

    /// Tries the kernels together, and then each suspect alone.
    fn check(&self, seeds: &[u32], driver: &Path) -> Result<Tally> {
        let Trial { mut tally, suspects, evidence } = self.try_together(seeds, driver)?;
        for &seed in &suspects {
            let alone = self.try_together(&[seed], driver)?;
            if !alone.suspects.is_empty() {
                self.report(&format!("seed-{seed}"), &[seed], &alone.evidence)?;
                tally.failures += 1;
            }
        }
        if tally.failures == 0 && !suspects.is_empty() {
            self.report(&format!("seeds-from-{}", seeds[0]), seeds, &evidence)?;
            tally.failures += 1;
        }
        Ok(tally)
    }

    fn try_together(&self, seeds: &[u32], driver: &Path) -> Result<Trial> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("kernels.c"), program(seeds))?;
        let (target, our_flags) = self.flags(seeds[0]);
        let output_of = |mut compiler: Command| -> Result<(String, Option<String>)> {
            compiler.args(target).args(["-w", "-DKERNELS_ONLY", "kernels.c"]).arg(driver);
            compiler.args(["-lm", "-o", "kernels"]).current_dir(&folder).quietly()?;
            let mut program = Command::new(folder.path().join("kernels"));
            // An odd number divides few loops evenly. Threads that spin would starve the others.
            program.env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive");
            let finished = program.capture_within(RUN_LIMIT)?.context("it does not end")?;
            let fault =
                (!finished.status.success()).then(|| format!("it ends with {}", finished.status));
            Ok((text(&finished.stdout), fault))
        };
        let (expected, fault) = output_of(llvm("clang")?)?;
        ensure!(fault.is_none(), "the reference fails, on a kernel from seed {} on", seeds[0]);

        let mut ours = self.lapidary.command("cc");
        ours.args(["-O3", "-Xlapidary", "-j1"]).args(our_flags.split_whitespace());
        let (found, fault) =
            output_of(ours).unwrap_or_else(|error| (String::new(), Some(format!("{error:#}"))));
        let mut trial = compare(&expected, &found)?;
        if let Some(fault) = fault {
            trial.suspects.extend(seeds.last());
            trial.evidence = fault;
        }
        Ok(trial)
    }

    fn report(&self, name: &str, seeds: &[u32], evidence: &str) -> Result<()> {
        fs::create_dir_all(&self.keep).with_context(|| self.keep.display().to_string())?;
        let path = self.keep.join(format!("loops-{name}.c"));
        let (target, ours) = self.flags(seeds[0]);
        let target = target.unwrap_or_default();
        let notes = format!(
            "reference: clang {target} FILE -lm\nfailing:   lapidary cc -O3 {target} {ours} FILE -lm\n{evidence}"
        );
        let header: String = notes.lines().map(|line| format!("// {line}\n")).collect();
        fs::write(&path, header + "\n" + &program(seeds))?;
        let summary: Vec<&str> = evidence.lines().take(4).collect();
        println!("{name} fails; see {}\n    {}", path.display(), summary.join("\n    "));
        Ok(())
    }
}

/// Each line is a seed, the number of a run, a hash, and whether all values stayed finite. Only the
/// reference is asked that: optimized code may compute values that it then does not use.
fn compare(expected: &str, found: &str) -> Result<Trial> {
    let mut trial =
        Trial { tally: Tally::default(), suspects: BTreeSet::new(), evidence: String::new() };
    let mut found = found.lines();
    for line in expected.lines() {
        let found = found.next().and_then(|line| line.split(' ').nth(2));
        let [seed, run, hash, "finite"] = line.split(' ').collect::<Vec<_>>()[..] else {
            trial.tally.void_runs += 1;
            continue;
        };
        trial.tally.compared_runs += 1;
        if found != Some(hash) {
            trial.suspects.insert(seed.parse()?);
            trial.evidence += &format!("kernel{seed} differs on runs{seed}[{run}]\n");
        }
    }
    Ok(trial)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_or_missing_hash_is_suspect_unless_the_reference_overflowed() {
        let expected = "1 0 aa finite\n2 0 bb void\n3 0 cc finite\n4 0 dd finite\n";
        let trial = compare(expected, "1 0 aa void\n2 0 00 void\n3 0 00 finite\n").unwrap();
        assert_eq!(trial.suspects, BTreeSet::from([3, 4]));
        assert_eq!((trial.tally.compared_runs, trial.tally.void_runs), (3, 1));
    }

    #[test]
    fn kernels_are_free_of_undefined_behaviour() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.c"), program(&Vec::from_iter(0..40))).unwrap();
        let mut clang = llvm("clang").unwrap();
        clang.args(["-w", "-fsanitize=address,undefined", "-fno-sanitize-recover", "a.c", "-lm"]);
        clang.current_dir(&folder).quietly().unwrap();
        let mut program = Command::new(folder.path().join("a.out"));
        let output = program.env("ASAN_OPTIONS", "detect_leaks=0").quietly().unwrap();
        assert!(output.matches("finite").count() > 4 * output.matches("void").count());
    }
}
