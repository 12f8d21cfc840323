use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::{OutputKind, WordSpace};

use super::Context;
use crate::flags::{InputFlags, WordFlags};

#[derive(Args)]
pub struct Embed {
    #[command(flatten)]
    input: InputFlags,
    /// The file to write: binary if its name ends in .bin, and otherwise text
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    words: WordFlags,
}

impl Embed {
    pub fn run(self, context: &Context) -> Result<()> {
        let settings = self.words.settings(Some(WordSpace::Cbow))?;
        let inputs = Vec::from_iter(self.input.files().chain(self.words.files()));
        topicspace::check_output(&self.output, OutputKind::Vectors, &inputs)?;
        let vectors = topicspace::embed(self.input.documents(), &settings, &context.run()?)?;
        context.display.clear();
        vectors.save_word2vec(&self.output)?;
        let [words, dim] = vectors.vectors().shape();
        tracing::info!("Wrote {words} vectors of length {dim} to {}", self.output.display());
        context.show_beside(&self.output, json!({ "words": words, "dim": dim }), || Ok(()))
    }
}
