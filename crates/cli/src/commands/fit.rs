use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Context, info, warn_of_empty};
use crate::flags::{InputFlags, SamplerFlags, WordFlags};

#[derive(Args)]
pub struct Fit {
    #[command(flatten)]
    input: InputFlags,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    words: WordFlags,
    #[command(flatten)]
    sampler: SamplerFlags,
}

impl Fit {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.words.settings()?;
        self.sampler.apply(&mut settings.sampler);
        self.input.check_output(&self.output)?;
        let model = topicspace::fit(self.input.documents(), &settings, &context.run()?)?;
        context.display.clear();
        model.save(&self.output)?;
        warn_of_empty(model.empty_documents());
        tracing::info!("Wrote {}", self.output.display());
        info::show(&model, context)
    }
}
