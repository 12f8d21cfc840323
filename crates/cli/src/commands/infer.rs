use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use topicspace::cstm::SamplerSettings;
use topicspace::{EmptyDocuments, InferSettings, Model};

use super::{Context, warn};
use crate::flags::ModelInputFlags;
use crate::print;

#[derive(Args)]
pub struct Infer {
    #[command(flatten)]
    source: ModelInputFlags,
    /// Give the mean and deviation of this many HMC draws [default: as the fit found its own]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Keywords for each document
    #[arg(long, value_name = "N", default_value_t = InferSettings::default().keywords)]
    top: usize,
    /// Also give each document's features, as `export` does for the fitted ones
    #[arg(long)]
    features: bool,
}

impl Infer {
    pub fn run(self, context: &Context) -> Result<()> {
        let sampler =
            self.draws.map(|_| SamplerSettings { draws: self.draws, ..Default::default() });
        let settings = InferSettings {
            sampler,
            keywords: self.top,
            pretokenized: self.source.pretokenized,
            features: self.features,
        };
        let model = Model::load(&self.source.model)?;
        let mut out = BufWriter::new(io::stdout());
        let mut empty = EmptyDocuments::default();
        for inferred in model.infer(self.source.input.stream(), &settings, &context.run()?)? {
            let inferred = inferred?;
            if inferred.known_tokens == 0 {
                empty.add(&inferred.id);
            }
            writeln!(out, "{}", print::json(&inferred)?)?;
        }
        out.flush()?;
        warn(empty.warning());
        Ok(())
    }
}
