use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use topicspace::cstm::SamplerSettings;
use topicspace::{InferSettings, Model};

use super::Context;
use crate::flags::ModelInputFlags;
use crate::print;

#[derive(Args)]
pub struct Infer {
    #[command(flatten)]
    source: ModelInputFlags,
    /// Give the mean and deviation of this many HMC draws [default: the mode, with no draws]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Keywords for each document
    #[arg(long, value_name = "N", default_value_t = InferSettings::default().keywords)]
    top: usize,
}

impl Infer {
    pub fn run(self, context: &Context) -> Result<()> {
        let sampler =
            self.draws.map(|_| SamplerSettings { draws: self.draws, ..Default::default() });
        let settings =
            InferSettings { sampler, keywords: self.top, pretokenized: self.source.pretokenized };
        let model = Model::load(&self.source.model)?;
        let mut out = BufWriter::new(io::stdout());
        let mut unknown = 0;
        for inferred in model.infer(self.source.input.stream(), &settings, &context.run()?)? {
            let inferred = inferred?;
            unknown += usize::from(inferred.known_tokens == 0);
            writeln!(out, "{}", print::json(&inferred)?)?;
        }
        out.flush()?;
        if unknown > 0 {
            tracing::warn!("warning: documents with no known word get the prior: {unknown}");
        }
        Ok(())
    }
}
