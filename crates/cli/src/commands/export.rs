use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::Model;

use super::Context;

#[derive(Args)]
pub struct Export {
    /// A file that `fit` wrote
    model: PathBuf,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<()> {
        let files = Model::load(&self.model)?.export(&self.output)?;
        tracing::info!("Wrote to {}: {}", self.output.display(), files.join(", "));
        context.show(json!({ "files": files }), || Ok(()))
    }
}
