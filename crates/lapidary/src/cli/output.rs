//! Writing results so that a file is only ever replaced by a complete one.

use std::io::{self, Write};
use std::path::Path;

use lapidary_os::files::{self, Kind};

use super::failure::Failure;

/// Why writing stopped.
pub(crate) enum Unwritten {
    Io(io::Error),
    Failed(Failure),
}

impl Unwritten {
    /// The failure of writing to memory.
    pub(crate) fn into_failure(self) -> Failure {
        match self {
            Self::Io(error) => Failure::io("hold the optimized IR", error),
            Self::Failed(failure) => failure,
        }
    }
}

impl From<io::Error> for Unwritten {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Gives `write` the file at `path`, or standard output for `-`. A reader that has gone is no error.
pub(crate) fn write_to(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Unwritten>,
) -> Result<(), Failure> {
    write_as(Kind::Data, path, write)
}

/// The same, for any kind of file.
pub(crate) fn write_as(
    kind: Kind,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Unwritten>,
) -> Result<(), Failure> {
    let outcome = if path == "-" {
        let mut out = io::stdout().lock();
        write(&mut out).and_then(|()| Ok(out.flush()?))
    } else {
        files::replace(path, kind, |file| write(file))
    };
    match outcome {
        Ok(()) => Ok(()),
        Err(Unwritten::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(Unwritten::Io(error)) if path == "-" => {
            Err(Failure::io("write to standard output", error))
        }
        Err(Unwritten::Io(error)) => Err(Failure::io(format!("write {}", path.display()), error)),
        Err(Unwritten::Failed(failure)) => Err(failure),
    }
}

/// Prints text to standard output.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    write_to(Path::new("-"), |out| Ok(out.write_all(text.as_bytes())?))
}
