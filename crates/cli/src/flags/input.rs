//! What to read, and how.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use topicspace::corpus::{self, Corpus, Format, ReadSettings};
use topicspace::{Document, Model};

use super::one_of;

#[derive(Args)]
pub struct InputFlags {
    /// JSON Lines, CSV, TSV or text with a document to a line (each also as gzip), Parquet, a
    /// folder of files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(Args)]
pub struct ReadFlags {
    /// The column or key that holds the text
    #[arg(long, value_name = "NAME", default_value = "text", help_heading = "Reading")]
    text_column: String,
    /// The layout [default: from the file's name, or else its first line]
    #[arg(long, value_parser = one_of::<Format>(&["jsonl", "csv", "tsv", "lines", "parquet"]), help_heading = "Reading")]
    format: Option<Format>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, help_heading = "Reading")]
    encoding: Option<String>,
}

impl ReadFlags {
    pub fn documents(
        &self,
        inputs: &[PathBuf],
    ) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        let (text_column, encoding) = (self.text_column.clone(), self.encoding.clone());
        corpus::read(inputs, &ReadSettings { text_column, format: self.format, encoding })
    }
}

impl InputFlags {
    pub fn documents(&self) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        self.reading.documents(&self.inputs)
    }

    /// Fails before any work if `output` cannot be written, or would replace an input.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        self.inputs.iter().try_for_each(|input| spare(input, "an input", output))?;
        Ok(topicspace::check_writable(output)?)
    }
}

/// Fails if writing `output` would replace a file that is being read. `what` says what that is.
pub fn spare(file: &Path, what: &str, output: &Path) -> Result<()> {
    let is_same = output.canonicalize().is_ok_and(|it| Some(it) == file.canonicalize().ok());
    ensure!(!is_same, "{} is {what}; choose another name for the output", output.display());
    Ok(())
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
    /// Reads both, and checks that the file of this `name` can be written in `folder`.
    pub fn read(&self, folder: &Path, name: &str) -> Result<(Model, Corpus)> {
        let model = Model::load(&self.model)?;
        let corpus = model.tokenize(self.input.documents(), self.pretokenized)?;
        topicspace::create_folder(folder)?;
        self.input.check_output(&folder.join(name))?;
        Ok((model, corpus))
    }
}
