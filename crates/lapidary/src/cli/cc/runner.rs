//! Runs jobs, and owns the temporary files between them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::{ffi::OsString, fs};

use bstr::ByteSlice;

use super::job::Job;
use super::words;
use crate::cli::failure::{Blame, Failure, write_to_stderr};
use crate::cli::scratch::Scratch;

const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGKILL: i32 = 9;
const SIGPIPE: i32 = 13;
const SIGTERM: i32 = 15;
const SIGXFSZ: i32 = 25;

/// How clang says that it could not write a file.
const WRITE_FAILURES: [&str; 2] = ["unable to open output file", "IO failure on output stream"];

pub(super) struct Runner {
    scratch: Scratch,
    echo: bool,
}

impl Runner {
    pub(super) fn new() -> Result<Runner, Failure> {
        Ok(Runner { scratch: Scratch::new()?, echo: false })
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
        let finished = match run_with(&job.args) {
            Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
                self.write_response_file(job).and_then(|argument| run_with(&[argument]))
            }
            finished => finished,
        }
        .map_err(|error| Failure::io(format_args!("run {}", job.program.display()), error))?;
        let Some(cause) = hindrance(&finished) else { return Ok(finished) };
        write_to_stderr(&finished.stderr);
        let operation = format_args!("finish running {}", job.program.display());
        Err(Failure::io(operation, io::Error::other(cause)))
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

/// What stopped a job from outside: a signal that is no crash, or a disk that takes no more.
fn hindrance(finished: &Output) -> Option<String> {
    let is_complaint = |it| finished.stderr.contains_str(it);
    match signal(finished.status) {
        Some(SIGHUP | SIGINT | SIGKILL | SIGTERM | SIGXFSZ) => Some(finished.status.to_string()),
        _ if finished.status.success() => None,
        _ => WRITE_FAILURES.iter().any(is_complaint).then(|| "its output was not written".into()),
    }
}

/// A job that exits has explained itself; one that a signal ends may not have.
pub(super) fn require_success(job: &Job, status: ExitStatus) -> Result<(), Failure> {
    if status.success() {
        Ok(())
    } else if matches!(signal(status), None | Some(SIGPIPE)) {
        Err(Failure::rendered(Blame::Input, String::new()))
    } else {
        Err(Failure::new(Blame::Input, format!("{} ended by {status}", job.program.display())))
    }
}

#[cfg(unix)]
fn signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
fn signal(_: ExitStatus) -> Option<i32> {
    None
}
