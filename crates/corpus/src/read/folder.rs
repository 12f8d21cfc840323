use std::iter::once;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::{Documents, Format, ReadSettings, Source, read_file};
use crate::{Document, Error};

/// Reads a folder's files in order of name. Each is one document, unless its name says that it is
/// a table or JSON. The first subfolder on a file's path is its label.
pub(super) fn read(folder: &Path, id_root: &Path, settings: &ReadSettings) -> Documents {
    let (input, id_root) = (folder.display().to_string(), id_root.to_owned());
    let settings = settings.clone();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry));
    Box::new(entries.flat_map(move |entry| -> Documents {
        match entry {
            Ok(entry) if entry.file_type().is_file() => read_entry(&entry, &id_root, &settings),
            Ok(_) => Box::new(std::iter::empty()),
            Err(error) => Box::new(once(Err(Error::Input {
                input: input.clone(),
                problem: error.to_string(),
            }))),
        }
    }))
}

fn read_entry(entry: &DirEntry, id_root: &Path, settings: &ReadSettings) -> Documents {
    let (path, relative) = (entry.path(), entry.relative_path());
    let id = id_root.join(relative).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if settings.format.or(Format::named_by(path)).is_some() {
        // A partitioned data set keeps a column in its folders' names, as in `label=sport`.
        let partition =
            |key| relative.iter().find_map(|it| it.to_str()?.strip_prefix(key).map(String::from));
        let (label, split) = (partition("label="), partition("split="));
        return Box::new(read_file(path, format!("{id}:"), settings).map(move |document| {
            let mut document = document?;
            document.record.label = document.record.label.or_else(|| label.clone());
            document.record.split = document.record.split.or_else(|| split.clone());
            Ok(document)
        }));
    }
    let label = relative.parent().and_then(|parent| parent.iter().next());
    let document = Source::open(path, settings).and_then(Source::into_text).map(|text| {
        let mut document = Document::new(id, text);
        document.record.label = label.map(|label| label.to_string_lossy().into_owned());
        document
    });
    Box::new(once(document))
}

/// Files that operating systems, archivers and Spark leave behind.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_marker = ["_committed_", "_started_"].iter().any(|start| name.starts_with(start));
    let names =
        ["thumbs.db", "desktop.ini", "__macosx", "_success", "_metadata", "_common_metadata"];
    entry.is_hidden() || is_marker || names.contains(&&*name)
}
