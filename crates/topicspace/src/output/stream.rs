//! Outputs that are written to and never replaced: devices, pipes and open descriptors.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether this is a device, a pipe, or a name such as `/dev/stdout` for something that is open.
pub fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some() || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Whether this is a name for standard output, where nothing else may then be printed.
pub fn is_standard_output(path: &Path) -> bool {
    descriptor(path).is_some_and(|number| number == "1")
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn Write>> {
    if is_standard_output(path) {
        return Ok(Box::new(io::stdout()));
    }
    // A shell has emptied the file already, unless it was asked to append.
    Ok(Box::new(File::options().append(true).open(path)?))
}

/// The descriptor that a path names. Its links lead on to any file that the descriptor is open on.
fn descriptor(path: &Path) -> Option<OsString> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut links = std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS);
    let folder_of = |link: &Path| link.parent()?.canonicalize().ok();
    let link = links.find(|link| folder_of(link).as_ref() == Some(&descriptors))?;
    link.file_name().map(Into::into)
}
