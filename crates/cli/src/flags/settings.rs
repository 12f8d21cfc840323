//! A flag overrides the config file, which overrides the default.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use topicspace::cstm::{SamplerKind, SamplerSettings};
use topicspace::{Settings, WordSpace, WordTraining};

use super::{one_of, set};

#[derive(Args)]
pub struct ConfigFlag {
    /// A TOML file of settings, or a preset: cstm-paper, cstm-original or tmsa-paper
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigFlag {
    pub fn settings(&self) -> Result<Settings> {
        Ok(self.config.as_ref().map(Settings::load).transpose()?.unwrap_or_default())
    }
}

/// The settings that decide the words and their vectors.
#[derive(Args)]
pub struct WordFlags {
    #[command(flatten)]
    config: ConfigFlag,
    /// The length of every vector [default: 100]
    #[arg(long)]
    dim: Option<usize>,

    /// Split on white space and keep every token as it is
    #[arg(long, help_heading = "Tokens", conflicts_with = "stop_words")]
    pretokenized: bool,
    /// Leave out words that occur less often [default: 5, or less for a small corpus]
    #[arg(long, value_name = "N", help_heading = "Tokens")]
    min_count: Option<u64>,
    /// Do not fold letter case
    #[arg(long, help_heading = "Tokens")]
    keep_case: bool,
    /// The stop words' languages, such as en,de; ja also segments Japanese [default: English, and those that are present]
    #[arg(long, value_name = "CODES", help_heading = "Tokens")]
    language: Option<String>,
    /// The folder of a MeCab dictionary's sources [default for ja: that of mecab-ipadic]
    #[arg(long, value_name = "DIR", help_heading = "Tokens", conflicts_with = "pretokenized")]
    dictionary: Option<PathBuf>,
    /// A Hugging Face tokenizer.json, whose pieces become the words
    #[arg(long, value_name = "FILE", help_heading = "Tokens", conflicts_with_all = ["pretokenized", "dictionary"])]
    tokenizer: Option<PathBuf>,
    /// A file of stop words, to use beside the languages'
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    stop_words: Option<PathBuf>,
    /// Use no language's stop words
    #[arg(long, help_heading = "Tokens")]
    keep_stop_words: bool,
    /// Read HTML, links, addresses, handles and mail headers as words
    #[arg(long, help_heading = "Tokens")]
    keep_markup: bool,
    /// Keep footers, signatures and other passages that many documents repeat
    #[arg(long, help_heading = "Tokens")]
    keep_standing_text: bool,
    /// Learn from every copy of a document
    #[arg(long, help_heading = "Tokens")]
    keep_copies: bool,
    /// Split at every sign, even in C++ and COVID-19
    #[arg(long, help_heading = "Tokens")]
    split_names: bool,
    /// Find no phrases
    #[arg(long, help_heading = "Tokens")]
    no_phrases: bool,
    /// Show every form of a word among top words and keywords
    #[arg(long, help_heading = "Tokens")]
    keep_forms: bool,
    /// Store nothing of the words that --min-count leaves out, which `search` then cannot find
    #[arg(long, help_heading = "Tokens")]
    forget_rare_words: bool,

    /// The most context words on each side [default: 10]
    #[arg(long, value_name = "N", help_heading = "Word vectors")]
    window: Option<usize>,
    /// Noise words for each token, in CBOW [default: 5]
    #[arg(long, value_name = "N", help_heading = "Word vectors")]
    negative: Option<usize>,
    /// Passes over the corpus [default: 4 for tmsa; 5 to 50 for CBOW, more for a smaller corpus]
    #[arg(long, value_name = "N", help_heading = "Word vectors")]
    epochs: Option<usize>,
    /// The first learning rate [default: 0.0003 for tmsa, 0.025 for CBOW]
    #[arg(long, value_name = "RATE", help_heading = "Word vectors")]
    learning_rate: Option<f32>,
}

impl WordFlags {
    /// The files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = [&self.config.config, &self.stop_words, &self.tokenizer];
        files.into_iter().filter_map(Option::as_deref)
    }

    /// For this word space, or else the config's.
    pub fn settings(&self, space: Option<WordSpace>) -> Result<Settings> {
        let mut settings = self.config.settings()?;
        let Settings { dim, words, tokens, .. } = &mut settings;
        set(words, space);
        set(dim, self.dim);
        tokens.pretokenized |= self.pretokenized;
        tokens.lowercase &= !self.keep_case;
        tokens.strip_markup &= !self.keep_markup;
        tokens.strip_standing_text &= !self.keep_standing_text;
        tokens.merge_copies &= !self.keep_copies;
        tokens.whole_names &= !self.split_names;
        tokens.phrases &= !self.no_phrases;
        tokens.merge_forms &= !self.keep_forms;
        tokens.index_rare_words &= !self.forget_rare_words;
        let min_count = self.min_count.or(self.pretokenized.then_some(1));
        set(&mut tokens.min_count, min_count.map(|count| count.max(1)));
        set(&mut tokens.language, self.language.clone());
        set(&mut tokens.dictionary, self.dictionary.clone());
        set(&mut tokens.tokenizer, self.tokenizer.clone());
        set(&mut tokens.stop_words, self.keep_stop_words.then(Vec::new));
        set(&mut tokens.extra_stop_words, self.stop_words.as_deref().map(read_words).transpose()?);
        let Self { window, negative, epochs, learning_rate, .. } = *self;
        settings.set_word_training(WordTraining { window, negative, epochs, learning_rate })?;
        Ok(settings)
    }
}

fn read_words(path: &Path) -> Result<Vec<String>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let words = text.split(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c));
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}

#[derive(Args)]
#[command(next_help_heading = "Sampling")]
pub struct SamplerFlags {
    /// Hamiltonian Monte Carlo, its No-U-Turn form, or random-walk Metropolis-Hastings [default: hmc; in fit, an approximation that hmc checks]
    #[arg(long, value_parser = one_of::<SamplerKind>(&["hmc", "nuts", "mh"]))]
    pub sampler: Option<SamplerKind>,
    /// Draws that tune the sampler and are discarded [default: 40; in fit, 8 to 100]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,
    /// Draws that are kept [default: 1000; in fit, 16 to 200, more for a smaller corpus]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Moves from one draw to the next [default: 1, or twice the dimension for mh]
    #[arg(long, value_name = "N")]
    thin: Option<usize>,
    #[command(flatten)]
    tuning: TuningFlags,
}

impl SamplerFlags {
    pub fn apply(&self, settings: &mut SamplerSettings) {
        set(&mut settings.kind, self.sampler);
        set(&mut settings.warmup, self.warmup);
        set(&mut settings.draws, self.draws);
        set(&mut settings.thin, self.thin);
        self.tuning.apply(settings);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Sampling")]
pub struct TuningFlags {
    /// Leapfrog steps in a path of HMC, or the most in one of NUTS [default: 3 at 100 dimensions, fewer in fit; 1023 for NUTS]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// The length of HMC's path in standard deviations, which warm-up shortens if it must [default: 1.9; in fit, 1.57]
    #[arg(long, value_name = "LENGTH")]
    path_length: Option<f32>,
    /// The acceptance rate that warm-up aims for [default: 0.7 for hmc, 0.8 for nuts, 0.234 for mh]
    #[arg(long, value_name = "RATE")]
    target_acceptance: Option<f32>,
}

impl TuningFlags {
    pub fn apply(&self, settings: &mut SamplerSettings) {
        set(&mut settings.steps, self.steps);
        set(&mut settings.path_length, self.path_length);
        set(&mut settings.target_acceptance, self.target_acceptance);
    }
}
