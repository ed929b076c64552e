//! Running child processes.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control, Output};

/// Ends a hang in the optimizer or in a miscompiled program. Nothing honest comes near it.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A command for one of LLVM's tools.
pub fn llvm(tool: &str) -> Result<Command> {
    Ok(Command::new(lapidary_toolchain::find_llvm_tool(tool)?))
}

/// The ways in which tasks run a command.
pub trait Run {
    /// Captures the output, whatever the exit status. Running out of time is an error.
    fn capture(&mut self) -> Result<Output>;

    /// Captures the output, unless the command has to be ended after `limit`.
    fn capture_within(&mut self, limit: Duration) -> Result<Option<Output>>;

    /// Requires success and nothing on standard error. Returns standard output.
    fn quietly(&mut self) -> Result<String>;

    /// Leaves the output on the terminal, sets no time limit, and requires success.
    fn show(&mut self) -> Result<()>;
}

impl Run for Command {
    fn capture(&mut self) -> Result<Output> {
        self.capture_within(TIME_LIMIT)?
            .with_context(|| format!("{self:?} did not finish in {TIME_LIMIT:?}"))
    }

    fn capture_within(&mut self, limit: Duration) -> Result<Option<Output>> {
        let child = self.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        Ok(child
            .with_context(|| format!("cannot start {self:?}"))?
            .controlled_with_output()
            .time_limit(limit)
            .terminate_for_timeout()
            .wait()?)
    }

    fn quietly(&mut self) -> Result<String> {
        let Output { status, stdout, stderr } = self.capture()?;
        ensure!(status.success() && stderr.is_empty(), "{self:?} ({status})\n{}", text(&stderr));
        Ok(text(&stdout))
    }

    fn show(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start {self:?}"))?;
        ensure!(status.success(), "{self:?} failed ({status})");
        Ok(())
    }
}

/// What a process printed, as text.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
