use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use serde_json::json;
use topicspace::{Document, Model, Sought};

use super::{Context, similar};
use crate::flags::ReadFlags;
use crate::print;

#[derive(Args)]
pub struct Search {
    /// A file that `fit` wrote
    model: PathBuf,
    /// What to look for
    #[arg(required_unless_present = "queries")]
    query: Vec<String>,
    /// Take a query from each document here, and print a line of JSON for each
    #[arg(long, value_name = "INPUT", conflicts_with = "query")]
    queries: Option<PathBuf>,
    /// How many documents to show
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Search {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let searcher = model.searcher(&context.run()?)?;
        let Some(queries) = self.queries else {
            let matches = searcher.search(&self.query.join(" "), self.top as usize)?;
            if matches.is_empty() {
                tracing::warn!("warning: no document has a word of the query");
            }
            return similar::show(Sought::Documents, &matches, &model, context);
        };
        let mut out = BufWriter::new(io::stdout());
        for query in self.reading.documents(&[queries]) {
            let Document { record, text } = query?;
            let matches = searcher.search(&text, self.top as usize)?;
            let results = similar::as_json(Sought::Documents, &matches, &model)?;
            writeln!(out, "{}", print::json(&json!({ "id": record.id, "results": results }))?)?;
        }
        Ok(out.flush()?)
    }
}
