//! Writing results so that a file is only ever replaced by a complete one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
    let outcome = if path == "-" {
        let mut out = io::stdout().lock();
        write(&mut out).and_then(|()| Ok(out.flush()?))
    } else {
        replace_file(path, write)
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

/// How many symbolic links are followed.
const MAX_LINKS: usize = 40;

/// The file that a chain of links ends in, which need not exist.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Unwritten>,
) -> Result<(), Unwritten> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe cannot be replaced, and `/dev/stdout` must stay the file that the shell opened.
    if existing.as_ref().is_some_and(|existing| !existing.is_file())
        || path.starts_with("/dev/fd")
        || path == "/dev/stdout"
    {
        return write(&mut File::options().append(true).open(path)?);
    }
    let path = behind_links(path);
    let directory = path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    let create = |name: &Path| File::options().write(true).create_new(true).open(name);
    let mut file = tempfile::Builder::new().prefix(".lapidary-").make_in(directory, create)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    write(file.as_file_mut())?;
    file.persist(&path).map_err(|failed| failed.error)?;
    Ok(())
}
