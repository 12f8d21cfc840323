//! Temporary files and new folders, which must not outlive a failure or an interruption.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How the name of a file starts while it is being written.
pub(crate) const TEMPORARY_PREFIX: &str = ".topicspace-";

/// Every [`Unfinished`] of this process, the oldest first.
static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes what this process has begun to write, after waiting for any output that is just being put
/// in place. No other is begun or finished while the result lives, so call it on a signal, and exit.
#[must_use]
pub fn abandon_outputs() -> impl Sized {
    let paths = lock();
    paths.iter().rev().for_each(|path| remove(path));
    paths
}

/// Runs `change` so that [`abandon_outputs`] comes wholly before it or after it.
pub(super) fn without_interruption<T>(change: impl FnOnce() -> T) -> T {
    let _paths = lock();
    change()
}

/// A path that is removed when this is dropped. A file escapes by being renamed, and a folder by
/// being filled.
#[derive(Debug)]
pub(super) struct Unfinished(PathBuf);

impl Unfinished {
    pub fn file_beside(target: &Path) -> io::Result<(Self, File)> {
        let mut paths = lock();
        // Made by hand, since tempfile's own files are private and its errors name them.
        let (file, path) = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?
            .keep()?;
        paths.push(path.clone());
        Ok((Self(path), file))
    }

    pub fn folder(path: &Path) -> io::Result<Self> {
        let mut paths = lock();
        fs::create_dir_all(path)?;
        paths.push(path.into());
        Ok(Self(path.into()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let mut paths = lock();
        remove(&self.0);
        paths.retain(|path| *path != self.0);
    }
}

fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
}

fn lock() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}
