//! Running the commands of `bisect` and `reduce`, which may hang, and ending them with all that they
//! started.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use indicatif::{ProgressBar, ProgressStyle};
use lapidary_os::interruption;

use super::failure::{Blame, Failure, write_to_stderr};
use super::scratch::Scratch;

/// How often a wait looks for an interruption.
const POLL: Duration = Duration::from_millis(20);

/// How much is kept of the end of what a command prints.
const KEPT_BYTES: u64 = 1 << 16;
const SHOWN_LINES: usize = 20;

/// The statuses with which a shell says that it cannot run a command.
const CANNOT_RUN: [i32; 2] = [126, 127];

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut,
}

impl Ending {
    pub(super) fn is_success(self) -> bool {
        self.code() == Some(0)
    }

    pub(super) fn code(self) -> Option<i32> {
        if let Self::Exited(status) = self { status.code() } else { None }
    }

    /// Whether a test says that it cannot tell, as for `git bisect`.
    pub(super) fn is_undecided(self) -> bool {
        self.code() == Some(125)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.code()) {
            (_, Some(code)) => write!(f, "exit status {code}"),
            (Self::Exited(status), None) => status.fmt(f),
            (Self::TimedOut, _) => f.write_str("out of time"),
        }
    }
}

pub(super) struct Finished {
    pub(super) ending: Ending,
    /// The end of its standard output and standard error.
    pub(super) printed: String,
    pub(super) time: Duration,
}

impl Finished {
    /// The failure of a tool that cannot go on from this, with the last lines that were printed.
    pub(super) fn refusal(&self, message: &str) -> Failure {
        let lines: Vec<_> = self.printed.lines().collect();
        let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
        let last: String = last.map(|line| format!("\n  {line}")).collect();
        Failure::new(Blame::Input, format!("{message} ({}){last}", self.ending))
    }

    pub(super) fn require_runnable(self) -> Result<Self, Failure> {
        if self.ending.code().is_some_and(|code| CANNOT_RUN.contains(&code)) {
            return Err(self.refusal("the test cannot be run"));
        }
        Ok(self)
    }
}

/// A command of the user's, in the language of `sh`.
pub(super) struct Test(pub(super) String);

impl Test {
    /// Whether it names the file at that position, from 1.
    pub(super) fn mentions(&self, position: u8) -> bool {
        [format!("${position}"), format!("${{{position}")].iter().any(|it| self.0.contains(it))
    }

    /// `files` are `$1` and `$2`. The first is appended to a command that names none.
    pub(super) fn command(&self, files: &[&Path]) -> Command {
        let names_one = self.mentions(1) || self.mentions(2) || self.0.contains("$@");
        let appended = if names_one || files.is_empty() { "" } else { " \"$1\"" };
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("{}{appended}", self.0.trim_end())).arg("test").args(files);
        command
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

/// A directory for trials. From now on, an interruption makes [`run`] fail in place of ending the
/// process.
pub(super) fn prepare() -> Result<Scratch, Failure> {
    interruption::defer();
    Scratch::new()
}

pub(super) fn check_interruption() -> Result<(), Failure> {
    if interruption::is_pending() {
        return Err(Failure::rendered(Blame::Interruption, "lapidary: interrupted".to_owned()));
    }
    Ok(())
}

/// Runs a command without input, for no longer than `limit`.
pub(super) fn run(command: &mut Command, limit: Option<Duration>) -> Result<Finished, Failure> {
    check_interruption()?;
    let finished = supervise(command, limit)
        .map_err(|error| Failure::io(format!("run {}", command.get_program().display()), error));
    check_interruption().and(finished)
}

fn supervise(command: &mut Command, limit: Option<Duration>) -> io::Result<Finished> {
    // A pipe would stay open for as long as anything lives that the command started.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let started = Instant::now();
    let (mut child, kill) = spawn_group(command)?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    let ending = loop {
        if let Ok(status) = receiver.recv_timeout(POLL) {
            break Ending::Exited(status?);
        }
        if check_interruption().is_err() || limit.is_some_and(|limit| started.elapsed() > limit) {
            kill();
            let _ = receiver.recv();
            break Ending::TimedOut;
        }
    };
    Ok(Finished { ending, time: started.elapsed(), printed: end_of(&mut log)? })
}

fn end_of(log: &mut File) -> io::Result<String> {
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    let mut text = Vec::new();
    log.take(KEPT_BYTES).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Starts a command, and returns also the means to end it with all its descendants.
#[cfg(unix)]
fn spawn_group(command: &mut Command) -> io::Result<(Child, impl Fn() + use<>)> {
    use rustix::process::{Pid, Signal, kill_process_group};

    let child = std::os::unix::process::CommandExt::process_group(command, 0).spawn()?;
    let group = Pid::from_child(&child);
    Ok((child, move || _ = kill_process_group(group, Signal::KILL)))
}

#[cfg(not(unix))]
fn spawn_group(command: &mut Command) -> io::Result<(Child, impl Fn() + use<>)> {
    let child = command.spawn()?;
    let id = child.id().to_string();
    Ok((child, move || _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id]).output()))
}

/// A bar at the foot of a terminal, under lines that go to any standard error.
pub(super) struct Progress(pub(super) ProgressBar);

impl Progress {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:24}] {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(1).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(250));
        Self(bar)
    }

    pub(super) fn say(&self, line: &str) {
        self.0.suspend(|| write_to_stderr(format!("{line}\n")));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
