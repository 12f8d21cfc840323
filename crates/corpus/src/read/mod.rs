//! Files, folders and standard input, as a stream of documents.

mod checks;
mod columns;
mod folder;
mod header;
mod json;
mod parquet;
mod partition;
mod records;
mod row;
mod settings;
mod sheet;
pub(crate) mod source;
mod table;

use std::iter::once;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::{Document, Error, OutputKind};
use checks::Checks;
use row::{Origin, Place, Row, Rows};
pub use settings::{Format, Quoting, ReadSettings};
use source::Source;

/// Streams the documents of each input in turn. `-` is standard input.
///
/// A document with no id gets its row's number, from 1, or its line's in a file of lines. With
/// several inputs, the input's name stands before that number. An input with no documents is an
/// error.
pub fn read<P: AsRef<Path>>(
    inputs: &[P],
    settings: &ReadSettings,
) -> impl Iterator<Item = Result<Document, Error>> + Send + use<P> {
    let paths: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    let several = paths.len() > 1;
    let mut checks = Checks::new(settings);
    let settings = settings.clone();
    let rows = paths.into_iter().flat_map(move |path| read_input(&path, several, &settings));
    rows.map(move |row| checks.pass(row?))
}

fn read_input(path: &Path, is_one_of_several: bool, settings: &ReadSettings) -> Rows {
    match OutputKind::of(path) {
        None | Some(OutputKind::Demo) => {}
        // A shell's `*` names outputs too.
        Some(kind) if is_one_of_several => {
            tracing::warn!("warning: skipped {}, which is {kind}", path.display());
            return Box::new(std::iter::empty());
        }
        Some(OutputKind::Table | OutputKind::Results) => {}
        Some(kind) => return refusal(path, format!("is {kind}, not documents")),
    }
    let rows = if path.is_dir() {
        folder::read(path, if is_one_of_several { path } else { Path::new("") }, settings)
    } else {
        let prefix = if is_one_of_several { format!("{}:", path.display()) } else { String::new() };
        let rows = open(path, settings).and_then(|opened| match opened {
            Opened::Rows(rows) => Ok(rows),
            Opened::Text(source) => {
                let format = format_of_first_line(source.head(), settings);
                parse(source, format, settings)
            }
        });
        numbered(rows.unwrap_or_else(|error| Box::new(once(Err(error)))), prefix)
    };
    let mut rows = rows.peekable();
    if rows.peek().is_some() { Box::new(rows) } else { refusal(path, "holds no documents".into()) }
}

fn refusal(path: &Path, problem: String) -> Rows {
    Box::new(once(Err(Error::Input { input: source::name(path), problem })))
}

/// A file that has been opened.
enum Opened {
    /// Its name or the settings gave its format.
    Rows(Rows),
    /// Nothing did.
    Text(Source),
}

fn open(path: &Path, settings: &ReadSettings) -> Result<Opened, Error> {
    match settings.format.or(Format::named_by(path)) {
        Some(Format::Parquet) => parquet::read(path, settings).map(Opened::Rows),
        Some(Format::Xlsx) => sheet::read(path, settings).map(Opened::Rows),
        format => {
            let source = Source::open(path, settings)?;
            match format.or(source.zipped_name.as_deref().and_then(Format::named_by)) {
                Some(format) => parse(source, format, settings).map(Opened::Rows),
                None => Ok(Opened::Text(source)),
            }
        }
    }
}

fn parse(source: Source, format: Format, settings: &ReadSettings) -> Result<Rows, Error> {
    if format != Format::Lines && source.head().trim_start().starts_with("```") {
        let problem = "starts with a Markdown fence (```); remove it, and the one at the end";
        return Err(Origin::new(&source.name, Place::Whole).error(problem.into()));
    }
    let meter = source.meter.clone();
    let rows = match format {
        Format::Jsonl => json::read(source, settings.clone()),
        Format::Csv => table::read(source, b',', settings)?,
        Format::Tsv => table::read(source, b'\t', settings)?,
        Format::Lines => lines(source),
        Format::Parquet | Format::Xlsx => {
            let problem = "holds a file that cannot be read zipped; unzip it".into();
            return Err(Error::Input { input: source.name.to_string(), problem });
        }
    };
    Ok(Box::new(rows.inspect(move |_| meter.reset())))
}

fn format_of_first_line(head: &str, settings: &ReadSettings) -> Format {
    let line = head.trim_start().lines().next().unwrap_or_default();
    let bare: String = head.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    if bare.starts_with("{\"") || bare == "[{\"" {
        Format::Jsonl
    } else if table::is_header(line, settings) || settings.names_a_column() {
        Format::Csv
    } else {
        Format::Lines
    }
}

fn lines(source: Source) -> Rows {
    let input = source.name.clone();
    Box::new(source.lines().map(move |line| {
        let (line, text) = line?;
        Origin::new(&input, Place::Text(line)).row(Ok(Document::new("", text)))
    }))
}

/// Gives an id to each row that has none.
fn numbered(rows: Rows, prefix: String) -> Rows {
    Box::new(rows.zip(1..).map(move |(row, count): (_, u64)| {
        let mut row = row?;
        if row.document.record.id.is_empty() {
            let number = if let Place::Text(line) = row.origin.place { line } else { count };
            row.document.record.id = format!("{prefix}{number}");
        }
        Ok(row)
    }))
}

/// The libraries for Parquet and Excel panic on types that they lack, and on some damage.
fn guarded<T>(format: &str, read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let failed =
        |_| Err(format!("cannot be read as {format}: it is damaged, or has an unusual type"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(failed)
}
