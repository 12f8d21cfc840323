use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::{Model, OutputKind};

use super::Context;

#[derive(Args)]
pub struct Report {
    /// A file that `fit` wrote
    model: PathBuf,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The page's heading [default: the model's name]
    #[arg(long)]
    title: Option<String>,
}

impl Report {
    pub fn run(self, context: &Context) -> Result<()> {
        topicspace::check_output(&self.output, OutputKind::Page, &[&self.model])?;
        let name = self.model.file_stem().unwrap_or_default().to_string_lossy();
        let title = self.title.as_deref().unwrap_or(&name);
        Model::load(&self.model)?.report(title, &self.output, &context.run()?)?;
        tracing::info!("Wrote {}", self.output.display());
        context.show_beside(
            &self.output,
            json!({ "file": self.output.display().to_string() }),
            || Ok(()),
        )
    }
}
