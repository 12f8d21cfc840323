use std::fs;
use std::iter::{empty, once};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use walkdir::{DirEntry, WalkDir};

use super::partition::Partition;
use super::{Opened, Origin, Place, ReadSettings, Rows, numbered, open};
use crate::{Document, Error, OutputKind};

/// Reads a folder's files in order of name. Each is one document, unless its name says that it is
/// a table or JSON. The first subfolder on a file's path is its label.
pub(super) fn read(folder: &Path, id_root: &Path, settings: &ReadSettings) -> Rows {
    let input = folder.display().to_string();
    let id_root = id_root.to_owned();
    let settings = settings.clone();
    let mut clutter = Clutter::default();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(move |entry| {
        let is_clutter = entry.depth() > 0 && clutter.holds(entry);
        if is_clutter {
            tracing::debug!("Skipped {}", entry.path().display());
        }
        !is_clutter
    });
    Box::new(entries.flat_map(move |entry| {
        let rows = match entry {
            Ok(entry) if entry.file_type().is_file() => read_file(&entry, &id_root, &settings),
            Ok(entry) if has_outdated_files(entry.path()) => Err(Error::Input {
                input: entry.path().display().to_string(),
                problem: "is a Delta table that may hold outdated files; write it as plain Parquet"
                    .into(),
            }),
            Ok(_) => Ok(Box::new(empty()) as Rows),
            Err(error) => Err(Error::Input { input: input.clone(), problem: error.to_string() }),
        };
        rows.unwrap_or_else(|error| Box::new(once(Err(error))))
    }))
}

fn read_file(entry: &DirEntry, id_root: &Path, settings: &ReadSettings) -> Result<Rows, Error> {
    let path = entry.path();
    let relative = entry.relative_path();
    if let Some(kind) = OutputKind::of(path).filter(|&kind| kind != OutputKind::Demo) {
        tracing::debug!("Skipped {}, which is {kind}", path.display());
        return Ok(Box::new(empty()));
    }
    let id = id_root.join(relative).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let folders = relative.parent().unwrap_or(Path::new(""));
    let partition = Partition::of(folders, settings);
    let rows = match open(path, &partition.settings_for_file(settings))? {
        Opened::Rows(rows) => numbered(rows, format!("{id}:")),
        Opened::Text(source) => {
            let origin = Origin::new(&source.name, Place::Whole);
            let mut document = Document::new(id, source.into_text()?);
            let label = folders.iter().next().filter(|_| !partition.has_label());
            document.record.label = label.map(|label| label.to_string_lossy().into_owned());
            Box::new(once(origin.row(Ok(document))))
        }
    };
    Ok(Box::new(rows.map(move |row| {
        let mut row = row?;
        partition.complete(&mut row.document.record);
        Ok(row)
    })))
}

/// What operating systems, archivers, Excel and Spark leave behind.
#[derive(Default)]
struct Clutter {
    is_data_set: HashMap<PathBuf, bool>,
}

impl Clutter {
    fn holds(&mut self, entry: &DirEntry) -> bool {
        const NAMES: [&str; 7] = [
            "thumbs.db",
            "desktop.ini",
            "__macosx",
            "_success",
            "_temporary",
            "_metadata",
            "_common_metadata",
        ];
        const STARTS: [&str; 3] = ["~$", "_committed_", "_started_"];
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.is_hidden()
            || NAMES.contains(&&*name)
            || STARTS.iter().any(|it| name.starts_with(it))
        {
            return true;
        }
        // Spark takes no such name for data. Elsewhere it may be, as Jekyll's `_posts` is.
        let folder = entry.path().parent().unwrap_or(Path::new("."));
        name.starts_with('_')
            && !name.contains('=')
            && *self.is_data_set.entry(folder.into()).or_insert_with(|| is_data_set(folder))
    }
}

/// Whether Hive, Spark or the like wrote this folder.
fn is_data_set(folder: &Path) -> bool {
    let is_partition = |path: &Path| name_of(path).contains('=') && path.is_dir();
    let is_numbered = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count() >= 5;
    let is_sign = |path: PathBuf| {
        let name = name_of(&path);
        let is_part =
            name.strip_prefix("part-").is_some_and(is_numbered) || name.ends_with(".parquet");
        is_part || ["_SUCCESS", "_temporary"].contains(&&*name) || is_partition(&path)
    };
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    is_partition(folder) || entries.any(|entry| is_sign(entry.path()))
}

/// A Delta table keeps the files that an update has replaced, and only its log says which they are.
fn has_outdated_files(folder: &Path) -> bool {
    let removes = |path: PathBuf| {
        name_of(&path) == "_last_checkpoint"
            || fs::read_to_string(path).is_ok_and(|log| log.contains("{\"remove\":"))
    };
    fs::read_dir(folder.join("_delta_log"))
        .into_iter()
        .flatten()
        .flatten()
        .any(|it| removes(it.path()))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
