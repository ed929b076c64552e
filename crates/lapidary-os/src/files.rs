//! Files that are read up to a limit, and replaced only by complete ones.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::interruption::Held;

/// How many symbolic links are followed.
const MAX_LINKS: usize = 40;

/// Reads all of a file, unless it has `mebibytes` or more. A plain file is then not read at all.
pub fn read_below(file: File, mebibytes: u64) -> io::Result<Vec<u8>> {
    let limit = mebibytes << 20;
    let known = file.metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
    if known < limit {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(known.try_into().unwrap_or(usize::MAX))?;
        file.take(limit).read_to_end(&mut bytes)?;
        if (bytes.len() as u64) < limit {
            return Ok(bytes);
        }
    }
    let (count, unit) =
        if mebibytes.is_multiple_of(1024) { (mebibytes / 1024, "GiB") } else { (mebibytes, "MiB") };
    let message = format!("its size must be under {count} {unit}");
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

/// What a file is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// It keeps the permissions of the file that it replaces.
    Data,
    /// Besides, whoever may read it may run it.
    Executable,
}

/// [Replaces](replace) a file by these bytes.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    replace(path.as_ref(), Kind::Data, |file| file.write_all(bytes.as_ref()))
}

/// Has `write` fill a new file, which takes the place of `path` only if all goes well.
pub fn replace<E: From<io::Error>>(
    path: &Path,
    kind: Kind,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe cannot be replaced, and `/dev/stdout` must stay the file that the shell opened.
    if existing.as_ref().is_some_and(|existing| !existing.is_file())
        || path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || path == "/dev/stderr"
    {
        return write(&mut File::options().append(true).open(path)?);
    }
    let path = behind_links(path);
    let directory = path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    let fill = |file: &mut File| {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        if kind == Kind::Executable {
            allow_running(file)?;
        }
        write(file)
    };
    let mut names = tempfile::Builder::new();
    names.prefix(".lapidary-");
    #[cfg(target_os = "linux")]
    if let Some(mut file) = nameless::create(directory) {
        fill(&mut file)?;
        // A link cannot replace a file, so there is a second name for the span of two system calls.
        let link = || names.make_in(directory, |name| nameless::link(&file, name));
        return Ok(Held::new(link)?
            .finish(|linked| linked.persist(&path).map(drop))
            .map_err(io::Error::from)?);
    }
    let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
    let named = Held::new(|| names.make_in(directory, create))?;
    fill(&mut named.with(|named| named.as_file().try_clone())?)?;
    Ok(named.finish(|named| named.persist(&path).map(drop)).map_err(io::Error::from)?)
}

/// The file that a chain of links ends in, which need not exist.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

#[cfg(unix)]
fn allow_running(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn allow_running(_: &File) -> io::Result<()> {
    Ok(())
}

/// A file without a name goes with its process, even if that is killed outright.
#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// There is none where the file system lacks them, or `/proc` is not there to link it by.
    pub(super) fn create(directory: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(directory, flags, Mode::from(0o666)).ok()?);
        descriptor(&file).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}
