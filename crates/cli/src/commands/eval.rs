use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use topicspace::{Evaluation, Model};

use super::Context;
use crate::flags::ReadFlags;
use crate::print;

#[derive(Args)]
pub struct Eval {
    /// A file that `fit` wrote
    model: PathBuf,
    /// Further tokens of the fitted documents, matched by id [default: those of `fit --holdout`]
    #[arg(long, value_name = "INPUT")]
    held_out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Eval {
    pub fn run(self, context: &Context) -> Result<()> {
        let (model, run) = (Model::load(&self.model)?, context.run()?);
        let evaluation = match self.held_out {
            Some(path) => model
                .perplexity_of(&model.tokenize(self.reading.documents(&[path]), false)?, &run)?,
            None => model.perplexity(&run)?,
        };
        context.show(&evaluation, || print_perplexities(&evaluation))
    }
}

fn print_perplexities(Evaluation { tokens, model, baselines }: &Evaluation) -> io::Result<()> {
    let plain = baselines.without_vectors;
    let rows = [
        ("this model", model.perplexity, model.perplexity_polya),
        ("u = 0: repeats alone", plain.perplexity, plain.perplexity_polya),
        ("word frequencies", baselines.unigram, baselines.unigram),
    ];
    let rows = rows.map(|(name, first, second)| {
        [name.into(), format!("{first:10.1}"), format!("{second:10.1}")]
    });
    print::table(&[&format!("{tokens} held-out tokens"), "perplexity", "     Pólya"], rows)
}
