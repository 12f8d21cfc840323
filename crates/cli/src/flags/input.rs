//! What to read, and how.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use topicspace::corpus::{self, Corpus, Format, Quoting, ReadSettings};
use topicspace::{Document, Model};

use super::one_of;

#[derive(Args)]
pub struct InputFlags {
    /// JSON Lines, CSV, TSV or text with a document to a line (each also compressed), Parquet,
    /// Excel, a folder of files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(Args)]
pub struct ReadFlags {
    /// The column or key that holds the text
    #[arg(long, value_name = "NAME", default_value = "text", help_heading = "Reading")]
    text_column: String,
    /// The one that holds the id [default: id, or else the row's number]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    id_column: Option<String>,
    /// The one that holds the title [default: title]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    title_column: Option<String>,
    /// The one that holds the label [default: label]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    label_column: Option<String>,
    /// Take each row's number for its id
    #[arg(long, conflicts_with = "id_column", help_heading = "Reading")]
    number_rows: bool,
    /// The layout [default: from the file's name, or else its first line]
    #[arg(long, value_parser = one_of::<Format>(&["jsonl", "csv", "tsv", "lines", "parquet", "xlsx"]), help_heading = "Reading")]
    format: Option<Format>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, help_heading = "Reading")]
    encoding: Option<String>,
    /// Whether double quotes enclose a table's fields [default: csv; between tabs, as the rows show]
    #[arg(long, value_parser = one_of::<Quoting>(&["csv", "none"]), help_heading = "Reading")]
    quoting: Option<Quoting>,
    /// A workbook's sheet [default: the one that has the text's column]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
}

impl ReadFlags {
    /// Documents whose ids must differ.
    pub fn documents(
        &self,
        inputs: &[PathBuf],
    ) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        corpus::read(inputs, &ReadSettings { unique_ids: true, ..self.settings() })
    }

    fn settings(&self) -> ReadSettings {
        ReadSettings {
            text_column: self.text_column.clone(),
            id_column: self.id_column.clone(),
            title_column: self.title_column.clone(),
            label_column: self.label_column.clone(),
            number_rows: self.number_rows,
            unique_ids: false,
            format: self.format,
            encoding: self.encoding.clone(),
            quoting: self.quoting,
            sheet: self.sheet.clone(),
        }
    }
}

impl InputFlags {
    /// Documents whose ids must differ.
    pub fn documents(&self) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        self.reading.documents(&self.inputs)
    }

    /// Documents of which nothing is kept, not even the ids.
    pub fn stream(&self) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        corpus::read(&self.inputs, &self.reading.settings())
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }
}

/// A fitted model, and documents to read as it does.
#[derive(Args)]
pub struct ModelInputFlags {
    /// A file that `fit` wrote. It decides how the documents are tokenised
    pub model: PathBuf,
    #[command(flatten)]
    pub input: InputFlags,
    /// Split on white space only, whatever the model does
    #[arg(long, help_heading = "Reading")]
    pub pretokenized: bool,
}

impl ModelInputFlags {
    pub fn read(&self) -> Result<(Model, Corpus)> {
        let model = Model::load(&self.model)?;
        let corpus = model.tokenize(self.input.documents(), self.pretokenized)?;
        Ok((model, corpus))
    }
}
