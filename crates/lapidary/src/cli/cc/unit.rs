//! Compiles one translation unit: clang's front end, our pipeline, LLVM's code generator.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Output, Stdio};

use bstr::ByteSlice;

use super::arguments::Invocation;
use super::delegation;
use super::job::Job;
use super::runner::{Runner, require_success};
use crate::cli::failure::{Blame, Failure, write_to_stderr};
use crate::cli::opt::Optimizer;
use crate::cli::output::write_to;

const PASSES_OFF: &str = "-disable-llvm-passes";

pub(super) struct Unit<'a> {
    /// The job with which clang would do all three steps.
    pub(super) job: &'a Job,
    pub(super) invocation: &'a Invocation,
    pub(super) runner: &'a Runner,
}

impl Unit<'_> {
    pub(super) fn compile(&self) -> Result<(), Failure> {
        let mut flags = vec![OsString::from(self.job.optimization_level())];
        flags
            .extend(self.job.disabled_passes().map(|pass| format!("--disable-pass={pass}").into()));
        flags.extend_from_slice(&self.invocation.for_optimizer);
        let optimizer = Optimizer::from_flags(&flags)?;

        if let Some(feature) = delegation::feature_in_flags(self.job) {
            delegation::announce(self.job, &format!("{feature} needs LLVM's passes"));
            return self.runner.run(&self.whole_job());
        }

        // Warnings are held back until it is clear that the front end will not run again.
        let unoptimized = self.runner.scratch_file("unoptimized.ll");
        let front_end = self.runner.capture(&self.front_end(&unoptimized), |_| Ok(()))?;
        if !front_end.status.success() {
            write_to_stderr(&front_end.stderr);
            return require_success(self.job, front_end.status);
        }
        let warnings = front_end.stderr;
        let ir = fs::read(&unoptimized).map_err(|error| Failure::io("read clang's IR", error))?;
        if let Some(feature) = delegation::feature_in_ir(&ir) {
            delegation::announce(self.job, &format!("{feature} needs LLVM's passes"));
            return self.start_again_in_clang(&unoptimized, &warnings);
        }

        let name = self.job.source_name();
        let optimized = self.runner.scratch_file("optimized.ll");
        let ir = optimizer.run_on_text(&name, ir)?;
        fs::write(&optimized, ir).map_err(|error| Failure::io("write the optimized IR", error))?;

        // Clang leaves a temporary file beside its output if the disk fills, so it writes elsewhere.
        let code = self.runner.scratch_file("code");
        let job = self.back_end().with(PASSES_OFF).with_output(code.as_os_str());
        let back_end = self.run_on_ir(&job, &optimized)?;
        if back_end.status.success() {
            self.conclude(&warnings, &back_end)?;
            let output = self.job.output().map_or(Path::new("-"), Path::new);
            return write_to(output, |out| Ok(io::copy(&mut File::open(code)?, out).map(drop)?));
        }
        self.require_valid(&optimized)?;
        // The unit may count on folding that we lack. If it is wrong instead, clang says where.
        self.start_again_in_clang(&unoptimized, &warnings)?;
        delegation::announce(self.job, &why_rejected(&back_end));
        Ok(())
    }

    fn whole_job(&self) -> Job {
        let job = self.job.clone();
        if self.invocation.wants_color() { job.with("-fcolor-diagnostics") } else { job }
    }

    fn front_end(&self, output: &Path) -> Job {
        let keep_names = self.invocation.wants_value_names();
        self.whole_job()
            .without(|flag| keep_names && flag == "-discard-value-names", 0)
            .without(|flag| flag == "-emit-llvm-uselists", 0)
            .with_action("-emit-llvm")
            .with(PASSES_OFF)
            .with_output(output.as_os_str())
    }

    /// Flags of the preprocessor and the language stay, since they do nothing to IR. Those go that
    /// would overwrite a report of the front end's, or dress up a diagnostic that we must edit.
    fn back_end(&self) -> Job {
        self.job
            .clone()
            .without(|flag| flag == "-serialize-diagnostic-file", 1)
            .without(|flag| flag.starts_with("-ftime-trace") || flag == "-fcolor-diagnostics", 0)
            .with("-fno-caret-diagnostics")
            .reading_ir_from_stdin()
    }

    /// Holds back all that the job prints, since `-o -` gets output even from one that fails.
    fn run_on_ir(&self, job: &Job, ir: &Path) -> Result<Output, Failure> {
        let mut finished = self.runner.capture(job, |command| {
            command.stdin(File::open(ir)?).stdout(Stdio::piped());
            Ok(())
        })?;
        finished.stderr = attribute_to_source(&finished.stderr, &self.job.source_name());
        Ok(finished)
    }

    /// Invalid IR is our bug, which falling back on clang would hide.
    fn require_valid(&self, ir: &Path) -> Result<(), Failure> {
        let read_only = self.back_end().with_action("-emit-llvm-only").with(PASSES_OFF);
        let finished = self.run_on_ir(&read_only, ir)?;
        if finished.status.success() {
            return Ok(());
        }
        let message = format!(
            "LLVM rejects the IR made from {}; this is a bug in Lapidary\n{}",
            self.job.source_name(),
            finished.stderr.as_bstr(),
        );
        Err(Failure::new(Blame::Lapidary, message))
    }

    /// From the source, for the best diagnostics, unless it came from a pipe that is now empty.
    fn start_again_in_clang(&self, unoptimized: &Path, warnings: &[u8]) -> Result<(), Failure> {
        let source = self.job.input();
        if source != "-" && Path::new(source).is_file() {
            return self.runner.run(&self.whole_job());
        }
        self.conclude(warnings, &self.run_on_ir(&self.back_end(), unoptimized)?)
    }

    /// Prints what was held back from the front end and from the job that ran last.
    fn conclude(&self, warnings: &[u8], last: &Output) -> Result<(), Failure> {
        write_to_stderr([warnings, &last.stderr].concat());
        let mut stdout = io::stdout();
        match stdout.write_all(&last.stdout).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::io("write to standard output", error))
            }
            _ => require_success(self.job, last.status),
        }
    }
}

/// The code generator's places are offsets into the source that it looks up in the IR, and so are
/// wrong. The source's name alone is the best that can be said.
fn attribute_to_source(diagnostics: &[u8], source: &str) -> Vec<u8> {
    let mut edited = Vec::new();
    for line in diagnostics.lines_with_terminator() {
        let without_place = match line.strip_prefix(b"<stdin>:") {
            Some(rest) => rest.trim_start_with(|c| c.is_ascii_digit() || c == ':').trim_start(),
            None => line,
        };
        if ["error:", "warning:", "note:", "remark:", "fatal error:", "<inline asm>:"]
            .iter()
            .any(|opening| without_place.starts_with_str(opening))
        {
            edited.extend(format!("{source}: ").bytes());
        }
        edited.extend(without_place.replace("<unknown>:0:0: ", ""));
    }
    edited
}

fn why_rejected(back_end: &Output) -> String {
    let first_error = back_end.stderr.lines().find_map(|line| line.split_once_str("error: "));
    let complaint =
        first_error.map_or(back_end.status.to_string(), |(_, text)| text.as_bstr().to_string());
    format!("the code generator needs more folding than ours ({complaint})")
}
