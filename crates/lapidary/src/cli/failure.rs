//! Why a command failed, and the exit status that says so.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use super::colour;

/// Whose mistake a failure is. The discriminant is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// An input is malformed, or a file or tool is out of reach.
    Input = 1,
    /// The command line is wrong.
    Usage = 2,
    /// Lapidary has a bug.
    Lapidary = 70,
    /// The user stopped the command.
    Interruption = 130,
}

impl From<Blame> for ExitCode {
    fn from(blame: Blame) -> ExitCode {
        ExitCode::from(blame as u8)
    }
}

/// The end of a command that did not succeed.
#[derive(Debug)]
pub(crate) struct Failure {
    blame: Blame,
    /// Printed as it is. Empty when all has been said.
    text: String,
    /// Whether the system stopped the work, which says nothing of the input.
    pub(crate) is_the_systems: bool,
}

impl Failure {
    /// A failure with no place in a source file.
    pub(crate) fn new(blame: Blame, message: impl Display) -> Failure {
        Failure::rendered(blame, format!("lapidary: error: {message}"))
    }

    /// A failure whose diagnostic is already laid out.
    pub(crate) fn rendered(blame: Blame, text: String) -> Failure {
        Failure { blame, text, is_the_systems: false }
    }

    /// An operation such as "read a.ll" that the system refused.
    pub(crate) fn io(operation: impl Display, error: io::Error) -> Failure {
        let failure = Failure::new(Blame::Input, format_args!("cannot {operation}: {error}"));
        Failure { is_the_systems: true, ..failure }
    }

    /// This failure with a further line.
    pub(crate) fn with_note(self, note: &str) -> Failure {
        Failure::rendered(self.blame, format!("{}\nnote: {note}", self.text))
    }

    /// Prints the diagnostic now, for a command that carries on, and keeps the exit status.
    pub(crate) fn printed(self) -> Failure {
        if !self.text.is_empty() {
            diagnose(&self.text);
        }
        Failure::rendered(self.blame, String::new())
    }

    /// Prints the diagnostic and returns the exit status.
    pub(crate) fn report(self) -> ExitCode {
        self.printed().blame.into()
    }
}

impl From<lapidary_toolchain::ToolNotFound> for Failure {
    fn from(error: lapidary_toolchain::ToolNotFound) -> Failure {
        Failure::new(Blame::Input, error)
    }
}

/// Prints a diagnostic, in colour where that suits.
pub(crate) fn diagnose(text: &str) {
    let text = format!("{}\n", text.trim_end());
    write_to_stderr(if colour::suits(&io::stderr()) { colour::paint(&text) } else { text });
}

/// Unlike `eprint!`, does not panic when nobody is listening.
pub(crate) fn write_to_stderr(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}
