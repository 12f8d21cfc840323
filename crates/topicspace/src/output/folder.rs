//! A folder of outputs that changes whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use topicspace_corpus::OutputKind;

use super::check_output;
use super::file::{Staged, permissions_to_replace, stage};
use super::guard::check_kind;
use super::unfinished::{Unfinished, without_interruption};
use crate::{Error, Result};

/// Creates a folder and its parents, unless they exist.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::writing(path))
}

/// Files that belong together. None is in place before [`commit`](Self::commit), and if this is
/// dropped instead, all is as it was. Other files in the folder are left alone.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    staged: Vec<Staged>,
    outdated: Vec<PathBuf>,
    /// The innermost first. They are dropped after the files in them.
    _new_folders: Vec<Unfinished>,
}

impl OutputFolder {
    /// Creates the folder and its parents, unless they exist.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_missing = |folder: &&Path| *folder != "" && !folder.is_dir();
        let mut new_folders = Vec::new();
        for folder in Vec::from_iter(path.ancestors().take_while(is_missing)).into_iter().rev() {
            // A file in the way must not be taken for a folder of ours, nor `new/..` for a new one.
            if !folder.is_dir() {
                new_folders.insert(0, Unfinished::folder(folder).map_err(Error::writing(path))?);
            }
        }
        Ok(Self {
            path: path.into(),
            staged: Vec::new(),
            outdated: Vec::new(),
            _new_folders: new_folders,
        })
    }

    /// [`check_output`] for each of the files that a folder is to get. It changes nothing.
    pub fn check(
        path: impl AsRef<Path>,
        files: &[(&str, OutputKind)],
        inputs: &[impl AsRef<Path>],
    ) -> Result<()> {
        let folder = Self::new(path)?;
        files
            .iter()
            .try_for_each(|&(name, kind)| check_output(&folder.path.join(name), kind, inputs))
    }

    /// Writes a file that will replace only one of its kind.
    pub fn write(
        &mut self,
        name: &str,
        kind: OutputKind,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.path.join(name);
        check_kind(&path, kind)?;
        self.staged.extend(stage(&path, write).map_err(Error::writing(&path))?);
        Ok(())
    }

    /// Marks a file to be removed, if it is there and of this kind.
    pub(crate) fn remove(&mut self, name: &str, kind: OutputKind) -> Result<()> {
        let path = self.path.join(name);
        if path.is_file() && OutputKind::of(&path) == Some(kind) {
            permissions_to_replace(&path).map_err(Error::writing(&path))?;
            self.outdated.push(path);
        }
        Ok(())
    }

    /// Puts every file in place. The earlier ones all go first, so that not even a kill mixes them.
    pub fn commit(self) -> Result<()> {
        let replaced = self.staged.iter().map(|it| &it.target).filter(|target| target.exists());
        let mut retired = Vec::new();
        for earlier in replaced.chain(&self.outdated) {
            let (aside, _) = Unfinished::file_beside(earlier).map_err(Error::writing(earlier))?;
            retired.push((earlier, aside));
        }
        let leaving = retired.iter().map(|(earlier, aside)| (earlier.as_path(), aside.path()));
        let arriving = self.staged.iter().map(|it| (it.temporary.path(), it.target.as_path()));
        let moves = Vec::from_iter(leaving.chain(arriving));
        without_interruption(|| rename_all(&moves)).map_err(Error::writing(&self.path))
    }
}

/// After a failure, undoes the renamings before it.
fn rename_all(moves: &[(&Path, &Path)]) -> io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        fs::rename(from, to).inspect_err(|_| {
            moves[..done].iter().rev().for_each(|(from, to)| _ = fs::rename(to, from));
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_renaming_undoes_the_earlier_ones() {
        let folder = tempfile::tempdir().unwrap();
        let [a, b, missing] = ["a", "b", "missing"].map(|name| folder.path().join(name));
        fs::write(&a, "earlier").unwrap();
        assert!(rename_all(&[(&a, &b), (&missing, &a)]).is_err());
        assert_eq!((fs::read(&a).unwrap(), b.exists()), (b"earlier".into(), false));
    }
}
