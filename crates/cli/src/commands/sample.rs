use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::Model;
use topicspace::mcmc::Tally;

use super::{Context, warn_of_empty};
use crate::flags::{ConfigFlag, InputFlags, SamplerFlags};
use crate::print;

#[derive(Args)]
pub struct Sample {
    /// A file that `fit` wrote. It decides how the documents are tokenised
    model: PathBuf,
    #[command(flatten)]
    input: InputFlags,
    /// The folder for draws.npy, an array [chains, draws, documents, d]
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Split on white space only, whatever the model does
    #[arg(long, help_heading = "Reading")]
    pretokenized: bool,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    sampler: SamplerFlags,
    /// Independent chains for each document
    #[arg(long, value_name = "N", default_value_t = 4, help_heading = "Sampling")]
    chains: usize,
}

impl Sample {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.config.settings()?.sampler;
        self.sampler.apply(&mut settings);
        let (model, run) = (Model::load(&self.model)?, context.run()?);
        let corpus = model.tokenize(self.input.documents(), self.pretokenized)?;
        let path = self.output.join("draws.npy");
        topicspace::create_folder(&self.output)?;
        self.input.check_output(&path)?;
        let documents = corpus.records().iter().zip(corpus.tokens());
        warn_of_empty(documents.filter(|(_, tokens)| tokens.is_empty()).map(|(record, _)| record));

        let draws = model.sample(&corpus, self.chains, &settings, &run)?;
        topicspace::save_draws(&draws, &path)?;
        let tally: Tally = draws.tallies.iter().sum();
        let (shape, acceptance, divergences) = (draws.shape, tally.acceptance(), tally.divergent);
        let json = json!({ "shape": shape, "acceptance": acceptance, "divergences": divergences });
        context.show(json, || {
            let proposals = format!("{:.0}% accepted, {divergences} divergent", 100.0 * acceptance);
            print::line(format_args!("{}: {shape:?}, {proposals}", path.display()))
        })
    }
}
