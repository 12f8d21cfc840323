//! Writing a file so that a failure leaves the earlier one intact.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// How the name of a file starts while it is being written.
pub(crate) const TEMPORARY_PREFIX: &str = ".topicspace-";

/// Writes to a temporary file beside `path`, and renames it once it is complete and on the disk.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    let written = prepare(path).and_then(|replacement| match replacement {
        Some((temporary, target)) => {
            fill(temporary.as_file())?;
            temporary.as_file().sync_all()?;
            temporary.persist(target).map(drop).map_err(io::Error::from)
        }
        None => fill(&File::create(path)?),
    });
    written.map_err(Error::writing(path))
}

/// Fails now if `path` could not be written after a long fit. It changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    prepare(path).map(drop).map_err(Error::writing(path))
}

/// Creates a folder and its parents, unless they exist.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::writing(path))
}

/// A temporary file and the path that it will replace, or `None` for a device or a pipe.
fn prepare(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = match &existing {
        _ if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(ErrorKind::IsADirectory.into());
        }
        Some(metadata) if !metadata.is_file() => return Ok(None),
        // A link is followed, not replaced.
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    // Made by hand, since tempfile's own files are private and its errors name them.
    let temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(Some((temporary, target)))
}
