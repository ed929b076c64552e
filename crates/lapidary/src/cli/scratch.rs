//! The temporary directory of a command.

use std::path::{Path, PathBuf};
use std::{fs, io};

use lapidary_os::interruption::Held;
use tempfile::TempDir;

use super::failure::Failure;

/// A private directory that is removed even if the command is interrupted.
pub(super) struct Scratch {
    path: PathBuf,
    _directory: Held<TempDir>,
}

fn refusal(error: io::Error) -> Failure {
    Failure::io("create a temporary directory", error)
}

impl Scratch {
    pub(super) fn new() -> Result<Self, Failure> {
        let directory = Held::new(|| TempDir::with_prefix("lapidary-")).map_err(refusal)?;
        Ok(Self { path: directory.with(|it| it.path().to_owned()), _directory: directory })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// An empty directory within it.
    pub(super) fn directory(&self, name: &str) -> Result<PathBuf, Failure> {
        let path = self.path.join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).and_then(|()| std::path::absolute(&path)).map_err(refusal)
    }
}
