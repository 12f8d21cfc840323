//! Writing a file so that a failure leaves the earlier one intact.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use topicspace_corpus::OutputKind;

use super::guard::check_kind;
use super::stream::{self, is_stream};
use super::unfinished::{Unfinished, without_interruption};
use crate::{Error, Result};

/// Writes to a temporary file beside `path`, and renames it once it is complete and on the disk.
/// A read-only file is not replaced, and a device or a pipe is simply written to.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let put_in_place = |staged: Option<Staged>| match &staged {
        Some(it) => without_interruption(|| fs::rename(it.temporary.path(), &it.target)),
        None => Ok(()),
    };
    stage(path, write).and_then(put_in_place).map_err(Error::writing(path))
}

/// The same, but only over a file of this kind.
pub(crate) fn write_output(
    path: &Path,
    kind: OutputKind,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    check_kind(path, kind)?;
    write_atomically(path, write)
}

/// Fails now if `path` could not be written after a long fit. It changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    Staged::begin(path).map(drop).map_err(Error::writing(path))
}

/// A temporary file, and the path that it will replace.
#[derive(Debug)]
pub(super) struct Staged {
    pub temporary: Unfinished,
    pub target: PathBuf,
}

/// Does all but the renaming. A stream needs none.
pub(super) fn stage(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<Staged>> {
    let fill = |sink: &mut dyn Write| {
        let mut out = BufWriter::new(sink);
        write(&mut out).and_then(|()| out.flush())
    };
    if is_stream(path) {
        return fill(&mut stream::open(path)?).map(|()| None);
    }
    let (staged, mut file) = Staged::begin(path)?;
    fill(&mut file)?;
    sync(&file)?;
    Ok(Some(staged))
}

impl Staged {
    fn begin(path: &Path) -> io::Result<(Self, File)> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let existing = path.try_exists()?.then(|| permissions_to_replace(path)).transpose()?;
        // A link is followed, not replaced.
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let (temporary, file) = Unfinished::file_beside(&target)?;
        if let Some(permissions) = existing {
            file.set_permissions(permissions)?;
        }
        Ok((Self { temporary, target }, file))
    }
}

/// A file's permissions, if they let it change. A rename alone would ask only its folder's.
pub(super) fn permissions_to_replace(path: &Path) -> io::Result<fs::Permissions> {
    let permissions = fs::metadata(path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    File::options().append(true).open(path).map(|_| permissions)
}

/// Some file systems lack the full flush that macOS is asked for, as SMB does, and some lack any.
#[cfg(unix)]
fn sync(file: &File) -> io::Result<()> {
    use rustix::io::Errno;
    const LACKING: [Errno; 5] =
        [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::NOTTY, Errno::INVAL];
    let is_lacking =
        |error: &io::Error| Errno::from_io_error(error).is_some_and(|it| LACKING.contains(&it));
    match file.sync_all() {
        Err(error) if is_lacking(&error) => match rustix::fs::fsync(file) {
            Err(error) if !LACKING.contains(&error) => Err(error.into()),
            _ => Ok(()),
        },
        synced => synced,
    }
}

#[cfg(not(unix))]
fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_flushed_counts_as_written() {
        let unflushable = File::create("/dev/null").unwrap();
        assert!(unflushable.sync_all().is_err());
        assert!(sync(&unflushable).is_ok());
    }
}
