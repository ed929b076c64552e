//! Runs jobs, and owns the temporary files between them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus, Output, Stdio};
use std::{ffi::OsString, fs};

use tempfile::TempDir;

use super::job::Job;
use super::words;
use crate::cli::failure::{Blame, Failure, write_to_stderr};

pub(super) struct Runner {
    scratch: TempDir,
    echo: bool,
}

impl Runner {
    pub(super) fn new() -> Result<Runner, Failure> {
        let scratch = TempDir::with_prefix("lapidary-")
            .map_err(|error| Failure::io("create a temporary directory", error))?;
        let directory = scratch.path().to_owned();
        // Refused where a signal is already spoken for, as under `nohup`, and rightly so.
        let _ = ctrlc::try_set_handler(move || {
            let _ = fs::remove_dir_all(&directory);
            process::exit(Blame::Interruption as i32);
        });
        Ok(Runner { scratch, echo: false })
    }

    /// Sets whether each job is printed before it runs.
    pub(super) fn echoing(self, echo: bool) -> Runner {
        Runner { echo, ..self }
    }

    pub(super) fn scratch_directory(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Runs a job on our own standard streams.
    pub(super) fn run(&self, job: &Job) -> Result<(), Failure> {
        let finished = self.capture(job, |command| {
            command.stderr(Stdio::inherit());
            Ok(())
        })?;
        require_success(job, finished.status)
    }

    /// Runs a job and holds back its diagnostics. `prepare` may redirect its streams.
    pub(super) fn capture(
        &self,
        job: &Job,
        prepare: impl Fn(&mut Command) -> io::Result<()>,
    ) -> Result<Output, Failure> {
        if self.echo {
            let program = format!(" \"{}\"", job.program.display());
            write_to_stderr([program.as_bytes(), &quoted_args(job), b"\n"].concat());
        }
        let run_with = |args: &[OsString]| {
            let mut command = Command::new(&job.program);
            command.args(args).stdin(Stdio::inherit()).stdout(Stdio::inherit());
            prepare(&mut command)?;
            command.output()
        };
        match run_with(&job.args) {
            Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
                self.write_response_file(job).and_then(|argument| run_with(&[argument]))
            }
            finished => finished,
        }
        .map_err(|error| Failure::io(format_args!("run {}", job.program.display()), error))
    }

    fn write_response_file(&self, job: &Job) -> io::Result<OsString> {
        let path = self.scratch_file("arguments");
        fs::write(&path, quoted_args(job))?;
        let mut argument = OsString::from("@");
        argument.push(path);
        Ok(argument)
    }
}

fn quoted_args(job: &Job) -> Vec<u8> {
    let mut text = Vec::new();
    job.args.iter().for_each(|arg| words::append(&mut text, arg));
    text
}

/// A job that exits has explained itself; one that a signal ends may not have.
pub(super) fn require_success(job: &Job, status: ExitStatus) -> Result<(), Failure> {
    if status.success() {
        Ok(())
    } else if status.code().is_some() || met_closed_pipe(status) {
        Err(Failure::rendered(Blame::Input, String::new()))
    } else {
        Err(Failure::new(Blame::Input, format!("{} ended by {status}", job.program.display())))
    }
}

#[cfg(unix)]
fn met_closed_pipe(status: ExitStatus) -> bool {
    const SIGPIPE: i32 = 13;
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGPIPE)
}

#[cfg(not(unix))]
fn met_closed_pipe(_: ExitStatus) -> bool {
    false
}
