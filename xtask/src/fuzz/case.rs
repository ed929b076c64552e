//! One Csmith program, built in several ways from one run of the front end.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::packages::csmith_headers;
use crate::process::{Run, llvm, text};
use crate::workspace::Lapidary;

/// Most programs end in a millisecond, and the rest hardly ever.
const REFERENCE_LIMIT: Duration = Duration::from_millis(300);

/// Only a program that was made endless comes near it, even on a busy machine.
const OPTIMIZED_LIMIT: Duration = Duration::from_secs(20);

/// Small programs are quick to build and to reduce.
const SHAPE: [&str; 5] =
    ["--no-argc", "--concise", "--max-funcs=5", "--max-block-depth=4", "--max-array-len-per-dim=4"];

/// Each is used for half of the seeds, since one feature can keep passes away from another.
const VARIATIONS: [&str; 6] = [
    "--no-volatiles",
    "--no-pointers",
    "--no-arrays",
    "--no-jumps",
    "--no-bitfields",
    "--inline-function",
];

const PASSES_OFF: [&str; 2] = ["-Xclang", "-disable-llvm-passes"];

#[derive(PartialEq)]
pub enum Outcome {
    Agrees,
    /// The program does not end soon even without Lapidary. Its IR is valid after each pipeline.
    TooSlow,
    /// The pipeline, and what went wrong after it.
    Fails(String),
}

pub struct Case<'a> {
    lapidary: &'a Lapidary,
    seed: u32,
    folder: TempDir,
}

impl<'a> Case<'a> {
    /// Writes `program.c` and its unoptimized `program.ll`.
    pub fn new(lapidary: &'a Lapidary, seed: u32) -> Result<Self> {
        let case = Self { lapidary, seed, folder: tempfile::tempdir()? };
        let mut random = fastrand::Rng::with_seed(seed.into());
        case.here(Command::new("csmith"))
            .args(["--seed", &seed.to_string(), "--output", "program.c"])
            .args(SHAPE.iter().flat_map(|option| option.split('=')))
            .args(VARIATIONS.iter().filter(|_| random.bool()))
            .quietly()?;
        case.here(llvm("clang")?)
            .args(["-w", "-O2", "-S", "-emit-llvm", "program.c", "-I"])
            .arg(csmith_headers()?)
            .args(PASSES_OFF)
            .args(seed.is_multiple_of(4).then_some("-g"))
            .quietly()?;
        Ok(case)
    }

    fn here(&self, mut command: Command) -> Command {
        command.current_dir(&self.folder);
        command
    }

    /// Compares the standard pipeline of `level`, and each of `orders` under the flag `check`,
    /// with no pipeline at all.
    pub fn run(&self, level: &str, orders: &[String], check: &str) -> Result<Outcome> {
        self.link("program.ll", "reference")?;
        let expected = self.output_of("reference", REFERENCE_LIMIT)?;
        let compare = |executable| {
            let Some(expected) = &expected else { return Ok(()) };
            let found = self.output_of(executable, OPTIMIZED_LIMIT)?.context("it does not end")?;
            ensure!(found == *expected, "it prints {found:?} in place of {expected:?}");
            Ok(())
        };
        let standard = self.compile(level).and_then(|()| compare("standard"));
        let result = standard.with_context(|| format!("-O{level}")).and_then(|()| {
            orders.iter().try_for_each(|order| {
                let passes = format!("--passes={order}");
                self.reorder(&passes, check).and_then(|()| compare("reordered")).context(passes)
            })
        });
        Ok(match (result, expected) {
            (Err(error), _) => Outcome::Fails(format!("{error:#}")),
            (Ok(()), Some(_)) => Outcome::Agrees,
            (Ok(()), None) => Outcome::TooSlow,
        })
    }

    fn compile(&self, level: &str) -> Result<()> {
        let level = format!("-O{level}");
        // The quick code generator ignores lifetimes and tail calls, so some seeds get the real one.
        let generator = if self.seed % 8 == 1 { &level } else { "-O0" };
        let mut cc = self.here(self.lapidary.command("cc"));
        cc.args([generator, "-Xlapidary", &level, "-Xlapidary", "-j1"]);
        cc.args(["program.ll", "-o", "standard"]).quietly().map(drop)
    }

    fn reorder(&self, passes: &str, check: &str) -> Result<()> {
        let flags = [passes, "-j1", check];
        let opt = self.lapidary.opt("program.ll".as_ref(), "reordered.ll".as_ref(), &flags);
        // Standard error is no sign of a fault: the check reports there, and some passes print.
        let finished = self.here(opt).capture()?;
        ensure!(finished.status.success(), "{}\n{}", finished.status, text(&finished.stderr));
        self.link("reordered.ll", "reordered")
    }

    /// Runs LLVM's verifier and code generator, and none of its passes.
    fn link(&self, ir: &str, executable: &str) -> Result<()> {
        let mut clang = self.here(llvm("clang")?);
        clang.args(["-O0", ir, "-o", executable]).args(PASSES_OFF).quietly().map(drop)
    }

    fn output_of(&self, executable: &str, limit: Duration) -> Result<Option<String>> {
        let mut program = Command::new(self.folder.path().join(executable));
        let finished = program.capture_within(limit)?;
        Ok(finished.map(|output| format!("{} ({})", text(&output.stdout).trim(), output.status)))
    }

    /// Copies the files of the case into a folder of its own under `parent`, and returns that.
    pub fn keep(&self, parent: &Path, evidence: &str) -> Result<PathBuf> {
        let folder = parent.join(format!("seed-{}", self.seed));
        fs::create_dir_all(&folder).with_context(|| format!("creating {}", folder.display()))?;
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
        fs::write(folder.join("failure.txt"), format!("{evidence}\n"))?;
        Ok(folder)
    }
}
