use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::compressed;

pub(super) const TEXT: &str = "text";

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
    /// A table on a sheet of an Excel workbook.
    Xlsx,
}

impl Format {
    /// The format that a file's name promises, looking through an ending such as `.gz`.
    pub(super) fn named_by(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let mut endings = name.split_once('.')?.1.rsplit('.');
        match endings.find(|ending| !compressed::ENDINGS.contains(ending))? {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "parquet" | "pq" => Some(Self::Parquet),
            "xlsx" | "xlsm" => Some(Self::Xlsx),
            _ => None,
        }
    }
}

/// What a double quote at the start of a table's field means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quoting {
    /// It encloses the field, which may then hold separators and line breaks.
    Csv,
    /// It is text.
    None,
}

/// How to read input files. Columns and keys match in any letter case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadSettings {
    /// The column or key that holds the text.
    pub text_column: String,
    /// The one that holds the id. By default it is `id`, if there is one.
    pub id_column: Option<String>,
    /// The one that holds the title. By default it is `title`, if there is one.
    pub title_column: Option<String>,
    /// The one that holds the label. By default it is `label`, if there is one.
    pub label_column: Option<String>,
    /// Number the rows, and read no ids.
    pub number_rows: bool,
    /// Stop at a repeated id, and say where both stand. This keeps every id in memory.
    pub unique_ids: bool,
    /// The layout. By default the file's name decides, and failing that its first line.
    pub format: Option<Format>,
    /// A WHATWG encoding label. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// By default a table is quoted as CSV is, but between tabs its rows decide.
    pub quoting: Option<Quoting>,
    /// A workbook's sheet. By default it is the one that has the text's column.
    pub sheet: Option<String>,
}

impl Default for ReadSettings {
    fn default() -> Self {
        Self {
            text_column: TEXT.into(),
            id_column: None,
            title_column: None,
            label_column: None,
            number_rows: false,
            unique_ids: false,
            format: None,
            encoding: None,
            quoting: None,
            sheet: None,
        }
    }
}

impl ReadSettings {
    /// Whether a column was asked for by name, which only a table has.
    pub(super) fn names_a_column(&self) -> bool {
        let named = [&self.id_column, &self.title_column, &self.label_column];
        self.text_column != TEXT || named.into_iter().any(Option::is_some)
    }
}
