use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use topicspace::{Purpose, WordSpace};

use super::{Context, info, warn_of_empty, warn_of_mixing};
use crate::flags::{InputFlags, SamplerFlags, WordFlags, one_of, set};

#[derive(Args)]
pub struct Fit {
    #[command(flatten)]
    input: InputFlags,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The number of topics, or 0 for none [default: 20, or fewer under 200 documents]
    #[arg(long, value_name = "K")]
    topics: Option<usize>,
    /// Leave out the CSTM's document vectors, which take most of the time
    #[arg(long, conflicts_with = "SamplerFlags")]
    no_cstm: bool,
    /// Keep this share of the tokens from the fit, for `eval` to predict
    #[arg(long, value_name = "SHARE")]
    holdout: Option<f64>,
    /// Where the word vectors come from [default: tmsa]
    #[arg(long = "words", value_name = "SPACE", value_parser = one_of::<WordSpace>(&["tmsa", "svd", "cbow", "free"]))]
    word_space: Option<WordSpace>,
    #[command(flatten)]
    words: WordFlags,
    #[command(flatten)]
    sampler: SamplerFlags,
}

impl Fit {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.words.settings(self.word_space)?;
        set(&mut settings.topics.count, self.topics);
        set(&mut settings.holdout, self.holdout);
        settings.cstm.enabled &= !self.no_cstm;
        self.sampler.apply(&mut settings.sampler);
        self.input.check_output(&self.output)?;
        let model = topicspace::fit(self.input.documents(), &settings, &context.run()?)?;
        context.display.clear();
        model.save(&self.output)?;
        warn_of_empty(model.empty_documents());
        if let Some((a, b)) =
            model.topic_space().ok().and_then(|space| space.near_duplicates().next())
        {
            tracing::warn!(
                "warning: topics {a} and {b} have nearly the same top words; lower --topics, or raise --dim"
            );
        }
        if let Ok(space) = model.document_space() {
            warn_of_mixing(space.summary.mixing.as_ref(), &settings.sampler, Purpose::Moments);
        }
        tracing::info!("Wrote {}", self.output.display());
        info::show(&model, context)
    }
}
