//! Whether a smaller case still fails as the first did.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::cli::failure::{Blame, Failure};
use crate::cli::format::Format;
use crate::cli::opt::Rerun;
use crate::cli::scratch::Scratch;
use crate::cli::trial::{self, Ending, Finished, Test};

/// Without `--timeout`, a command may take so many times as long as the first case, and more.
const SLOWDOWN: u32 = 5;
const GRACE: Duration = Duration::from_secs(1);

/// What tells one failure from another.
#[derive(PartialEq)]
enum Symptom {
    /// The optimizer fails, in that pass if it says so.
    Optimizer(Ending, Option<String>),
    Test(Ending),
}

pub(super) struct Judge {
    pub(super) rerun: Rerun,
    format: Format,
    scratch: Scratch,
    timeout: Option<Duration>,
    test: Option<Test>,
    symptom: Option<Symptom>,
    /// Whether the test must pass without the pipeline, as it did for the first case.
    blames_pipeline: bool,
    /// How often the test has run, or without one the optimizer.
    pub(super) runs: AtomicUsize,
}

impl Judge {
    pub(super) fn new(
        rerun: Rerun,
        format: Format,
        test: Option<Test>,
        timeout: Option<Duration>,
    ) -> Result<Self, Failure> {
        let (scratch, runs) = (trial::prepare()?, AtomicUsize::new(0));
        Ok(Self {
            rerun,
            format,
            scratch,
            timeout,
            test,
            symptom: None,
            blames_pipeline: false,
            runs,
        })
    }

    /// Optimizes and tests a module. Each worker has a directory of its own.
    fn observe(
        &self,
        text: &[u8],
        pipeline: &str,
        worker: usize,
    ) -> Result<(Option<Symptom>, Option<Finished>), Failure> {
        let directory = self.scratch.directory(&worker.to_string())?;
        let input = write(&directory, self.format, text)?;
        let mut output = input.clone();
        if !pipeline.is_empty() || self.rerun.format != self.format {
            output = directory.join(self.rerun.format.file_name("optimized"));
            let mut command = self.rerun.command(&input, pipeline, &output);
            command.arg("--reproducer").arg(directory.join("reproducer"));
            self.runs.fetch_add(usize::from(self.test.is_none()), Ordering::Relaxed);
            let finished = trial::run(&mut command, self.timeout)?;
            if !finished.ending.is_success() {
                let named =
                    finished.printed.split_once("pass '").and_then(|it| it.1.split_once('\''));
                let pass = named.map(|(pass, _)| pass.to_owned());
                return Ok((Some(Symptom::Optimizer(finished.ending, pass)), Some(finished)));
            }
        }
        let is_untouched = || fs::read(&output).is_ok_and(|optimized| optimized == text);
        let is_spared = self.blames_pipeline && !pipeline.is_empty() && is_untouched()
            || matches!(self.symptom, Some(Symptom::Optimizer(..)));
        let Some(test) = self.test.as_ref().filter(|_| !is_spared) else { return Ok((None, None)) };
        self.runs.fetch_add(1, Ordering::Relaxed);
        let finished = trial::run(&mut test.command(&[&output, &input]), self.timeout)?;
        let fails = !finished.ending.is_success() && !finished.ending.is_undecided();
        Ok((fails.then_some(Symptom::Test(finished.ending)), Some(finished)))
    }

    /// Learns how the first case fails, and says so.
    pub(super) fn learn(&mut self, text: &[u8], pipeline: &str) -> Result<String, Failure> {
        let started = Instant::now();
        let (symptom, finished) = self.observe(text, pipeline, 0)?;
        let Some(finished) = finished.map(Finished::require_runnable).transpose()? else {
            return Err(Failure::new(Blame::Input, "the optimizer does not fail on this input")
                .with_note("say with --test what is wrong with its result"));
        };
        self.timeout.get_or_insert(started.elapsed() * SLOWDOWN + GRACE);
        let description = match &symptom {
            None => return Err(finished.refusal("the test does not fail on this input")),
            Some(Symptom::Optimizer(ending, Some(pass))) => {
                format!("pass '{pass}' fails ({ending})")
            }
            Some(Symptom::Optimizer(ending, None)) => format!("the optimizer fails ({ending})"),
            Some(Symptom::Test(ending)) => {
                self.blames_pipeline = !pipeline.is_empty() && self.passes_unoptimized(text, 0)?;
                let only = if self.blames_pipeline { ", but not without the passes" } else { "" };
                format!("the test fails ({ending}){only}")
            }
        };
        self.symptom = symptom;
        Ok(description)
    }

    fn passes_unoptimized(&self, text: &[u8], worker: usize) -> Result<bool, Failure> {
        Ok(self.observe(text, "", worker)?.1.is_some_and(|it| it.ending.is_success()))
    }

    pub(super) fn still_fails(
        &self,
        text: &[u8],
        pipeline: &str,
        worker: usize,
    ) -> Result<bool, Failure> {
        if self.blames_pipeline && pipeline.is_empty() {
            return Ok(false);
        }
        // A test that looks at both files makes the comparison itself.
        let compares = self.test.as_ref().is_some_and(|test| test.mentions(2));
        Ok(self.observe(text, pipeline, worker)?.0 == self.symptom
            && (!self.blames_pipeline || compares || self.passes_unoptimized(text, worker)?))
    }

    /// What passes make of a module, with the flags of the case or without.
    pub(super) fn transform(
        &self,
        text: &[u8],
        passes: &str,
        with_flags: bool,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let directory = self.scratch.directory("passes")?;
        let (input, output) = (write(&directory, self.format, text)?, directory.join("output"));
        let mut command = match with_flags {
            true => self.rerun.command(&input, passes, &output),
            false => Rerun::bare_command(&input, passes, &output),
        };
        trial::run(command.arg("--reproducer").arg(directory.join("reproducer")), self.timeout)?;
        Ok(fs::read(output).ok())
    }
}

fn write(directory: &Path, format: Format, text: &[u8]) -> Result<PathBuf, Failure> {
    let path = directory.join(format.file_name("input"));
    fs::write(&path, text).map_err(|error| Failure::io("write a candidate", error))?;
    Ok(path)
}
