use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::Args;
use topicspace::{Checkpoint, OutputKind, WordSpace};

use super::{Context, info, warn};
use crate::flags::{InputFlags, SamplerFlags, WordFlags, one_of, set};
use crate::stop;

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
    #[arg(long, conflicts_with_all = ["sampler", "warmup", "draws", "thin", "TuningFlags"])]
    no_cstm: bool,
    /// Keep this share of the tokens from the fit, for `eval` to predict
    #[arg(long, value_name = "SHARE")]
    holdout: Option<f64>,
    /// Where the word vectors come from [default: tmsa]
    #[arg(long = "words", value_name = "SPACE", value_parser = one_of::<WordSpace>(&["tmsa", "svd", "cbow", "free"]))]
    word_space: Option<WordSpace>,
    /// Take the word vectors from a word2vec, GloVe or fastText .vec file
    #[arg(long, value_name = "FILE", conflicts_with = "word_space")]
    vectors: Option<PathBuf>,
    /// Take them from a BERT-family encoder: its name on the Hugging Face Hub, or its folder
    #[arg(long, value_name = "NAME|DIR", conflicts_with_all = ["word_space", "vectors"])]
    encoder: Option<String>,
    /// Go on from MODEL.checkpoint, and refuse if the corpus or a setting has changed
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    words: WordFlags,
    #[command(flatten)]
    sampler: SamplerFlags,
}

impl Fit {
    pub fn run(self, context: &Context) -> Result<()> {
        let pretrained =
            self.vectors.map(WordSpace::Vectors).or(self.encoder.map(WordSpace::Encoder));
        let mut settings = self.words.settings(pretrained.or(self.word_space))?;
        set(&mut settings.topics.count, self.topics);
        set(&mut settings.holdout, self.holdout);
        settings.cstm.enabled &= !self.no_cstm;
        settings.cstm.exact |= self.sampler.sampler.is_some();
        self.sampler.apply(&mut settings.sampler);
        let mut inputs = Vec::from_iter(self.input.files().chain(self.words.files()));
        if let WordSpace::Vectors(file) = &settings.words {
            file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
            inputs.push(file);
        }
        topicspace::check_output(&self.output, OutputKind::Model, &inputs)?;

        let checkpoint = checkpoint_for(&self.output, self.resume);
        let documents = self.input.documents();
        let run = context.run()?;
        let fitted = topicspace::fit_resumably(documents, &settings, checkpoint.as_deref(), &run);
        context.display.clear();
        let paused = checkpoint.as_deref().map(Checkpoint::pause);
        let saved = fitted.and_then(|model| model.save(&self.output).map(|()| model));
        if let Some(checkpoint) = &checkpoint
            && (saved.is_ok() || !(self.resume || checkpoint.has_work()))
        {
            checkpoint.remove();
        }
        drop(paused);

        let model = saved?;
        warn(model.warnings());
        tracing::info!("Wrote {}", self.output.display());
        if topicspace::is_standard_output(&self.output) {
            Ok(())
        } else {
            info::show(&model, context)
        }
    }
}

/// A checkpoint beside the output, unless that is a device or a pipe. Ctrl-C leaves it whole.
fn checkpoint_for(output: &Path, must_match: bool) -> Option<Arc<Checkpoint>> {
    if topicspace::is_stream(output) {
        return None;
    }
    let output = output.canonicalize().unwrap_or(output.into());
    let mut checkpoint = Checkpoint::new(output.with_added_extension("checkpoint"));
    checkpoint.must_match = must_match;
    Some(stop::CHECKPOINT.get_or_init(|| Arc::new(checkpoint)).clone())
}
