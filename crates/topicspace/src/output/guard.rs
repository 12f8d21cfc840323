//! What an output must never replace.

use std::path::Path;

use same_file::Handle;
use topicspace_corpus::OutputKind;

use super::{check_writable, is_stream};
use crate::{Error, Result};

/// Fails now if writing a file of this `kind` would fail after a long fit, or would replace one of
/// the `inputs`, which are named as for [`read`](crate::corpus::read). It changes nothing.
pub fn check_output(path: &Path, kind: OutputKind, inputs: &[impl AsRef<Path>]) -> Result<()> {
    // An earlier output is skipped wherever it turns up among the inputs.
    let is_earlier_output = OutputKind::of(path) == Some(kind);
    if path.is_file()
        && !is_earlier_output
        && inputs.iter().any(|input| is_read_from(input.as_ref(), path))
    {
        return Err(Error::ReplacesInput { path: path.into() });
    }
    check_kind(path, kind)?;
    check_writable(path)
}

/// Fails if there is a file at `path` that is neither empty nor of this kind.
pub(super) fn check_kind(path: &Path, kind: OutputKind) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if has_content && !is_stream(path) && OutputKind::of(path) != Some(kind) {
        return Err(Error::ReplacesOther { path: path.into(), kind });
    }
    Ok(())
}

fn is_read_from(input: &Path, file: &Path) -> bool {
    if input == "-" {
        return Handle::stdin()
            .is_ok_and(|stdin| Handle::from_path(file).is_ok_and(|it| it == stdin));
    }
    if input.is_dir() {
        let lies_in = |folder| file.canonicalize().is_ok_and(|file| file.starts_with(folder));
        return !is_stream(file)
            && OutputKind::of(file).is_none()
            && input.canonicalize().is_ok_and(lies_in);
    }
    // Opening a pipe to compare it would wait for its writer.
    input.is_file() && same_file::is_same_file(input, file).unwrap_or(false)
}
