//! Files, folders and standard input, as a stream of documents.

mod folder;
mod json;
mod parquet;
pub(crate) mod source;
mod table;

use std::iter::once;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Document, Error, Record};
use source::Source;

const TEXT: &str = "text";

type Documents = Box<dyn Iterator<Item = Result<Document, Error>> + Send>;

/// The layout of an input file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A JSON object to a line, or one array of objects.
    Jsonl,
    /// A table with a header, separated by commas unless the header shows otherwise.
    Csv,
    /// A table with a header, separated by tabs unless the header shows otherwise.
    Tsv,
    /// A document to a line.
    Lines,
    /// Apache Parquet.
    Parquet,
}

impl Format {
    /// The format that a file's name promises, looking through `.gz`.
    fn named_by(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// How to read input files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadSettings {
    /// The column or key that holds the text, in any letter case.
    pub text_column: String,
    /// The layout. By default the file's name decides, and failing that its first line.
    pub format: Option<Format>,
    /// A WHATWG encoding label. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
}

impl Default for ReadSettings {
    fn default() -> Self {
        Self { text_column: TEXT.into(), format: None, encoding: None }
    }
}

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
    let (several, settings) = (paths.len() > 1, settings.clone());
    paths.into_iter().flat_map(move |path| {
        let name = path.display().to_string();
        let documents = if path.is_dir() {
            folder::read(&path, if several { &path } else { Path::new("") }, &settings)
        } else {
            read_file(&path, if several { format!("{name}:") } else { String::new() }, &settings)
        };
        let mut documents = documents.peekable();
        let empty = documents.peek().is_none().then(|| {
            Err(Error::Input { input: source::name(&path), problem: "holds no documents".into() })
        });
        let encoding = settings.encoding.clone();
        documents.chain(empty).map(move |it| check_decoded(it?, &path, encoding.as_deref()))
    })
}

fn read_file(path: &Path, id_prefix: String, settings: &ReadSettings) -> Documents {
    let rows = match settings.format.or(Format::named_by(path)) {
        Some(Format::Parquet) => parquet::read(path, &settings.text_column),
        format => Source::open(path, settings)
            .and_then(|source| read_text(source, format, &id_prefix, &settings.text_column)),
    };
    match rows {
        Ok(rows) => Box::new(rows.zip(1..).map(move |(row, number): (_, u64)| {
            let mut document = row?;
            if document.record.id.is_empty() {
                document.record.id = format!("{id_prefix}{number}");
            }
            Ok(document)
        })),
        Err(error) => Box::new(once(Err(error))),
    }
}

fn read_text(
    source: Source,
    format: Option<Format>,
    id_prefix: &str,
    column: &str,
) -> Result<Documents, Error> {
    let meter = source.meter.clone();
    let rows = match format.unwrap_or_else(|| format_of_first_line(source.head(), column)) {
        Format::Jsonl => json::read(source, column.into()),
        Format::Csv => table::read(source, b',', column)?,
        Format::Tsv => table::read(source, b'\t', column)?,
        _ => lines(source, id_prefix.into()),
    };
    Ok(Box::new(rows.inspect(move |_| meter.reset())))
}

/// A decoder marks the bytes that it cannot read with U+FFFD, which only Unicode's own forms hold.
fn check_decoded(
    document: Document,
    input: &Path,
    encoding: Option<&str>,
) -> Result<Document, Error> {
    match encoding.filter(|label| !label.to_lowercase().contains("utf")) {
        Some(label) if document.text.contains(char::REPLACEMENT_CHARACTER) => {
            let id = document.record.id;
            let problem = format!("document {id:?} is not {label}; give another --encoding");
            Err(Error::Input { input: source::name(input), problem })
        }
        _ => Ok(document),
    }
}

fn format_of_first_line(head: &str, text_column: &str) -> Format {
    let line = head.trim_start().lines().next().unwrap_or_default();
    let bare: String = head.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    if bare.starts_with("{\"") || bare == "[{\"" {
        Format::Jsonl
    } else if table::is_header(line, text_column) || text_column != TEXT {
        Format::Csv
    } else {
        Format::Lines
    }
}

fn lines(source: Source, id_prefix: String) -> Documents {
    Box::new(source.lines().map(move |line| {
        line.map(|(number, text)| Document::new(format!("{id_prefix}{number}"), text))
    }))
}

/// Whether a header or key names this column.
fn names(header: &str, column: &str) -> bool {
    header.trim().to_lowercase() == column.trim().to_lowercase()
}

/// Builds a document from its text and a way to look up its other fields by name.
fn document(text: String, mut field: impl FnMut(&str) -> Option<String>) -> Document {
    let mut field = |name| field(name).map(|v| v.trim().to_owned()).filter(|v| !v.is_empty());
    let id = field("id").unwrap_or_default();
    let record = Record { id, title: field("title"), label: field("label"), split: field("split") };
    Document { record, text }
}

fn no_text_column<'a>(column: &str, found: impl Iterator<Item = &'a str>) -> String {
    let found: Vec<String> = found.take(12).map(|name| name.chars().take(40).collect()).collect();
    format!("no {column:?} column among {found:?}; name the right one with --text-column")
}
