//! Flags that several commands share. A flag overrides the config file, which overrides the default.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use topicspace::corpus::{self, Corpus, Format, ReadSettings};
use topicspace::cstm::{SamplerKind, SamplerSettings};
use topicspace::{Backend, Document, Model, Settings, WordSpace};
use tracing::Level;

/// Parses one of these names as a config file would, and lists them in the help.
pub fn one_of<T>(names: &[&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    let parse =
        |name: String| -> Result<T, value::Error> { T::deserialize(name.into_deserializer()) };
    PossibleValuesParser::new(names.iter().copied()).try_map(parse)
}

/// Replaces a setting if its flag was given.
pub fn set<T>(setting: &mut T, flag: Option<impl Into<T>>) {
    if let Some(value) = flag {
        *setting = value.into();
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct GlobalFlags {
    /// Where to compute: cpu, ndarray or wgpu (see `topicspace backends`)
    #[arg(long, global = true, default_value_t)]
    pub backend: Backend,
    /// One seed gives the same bytes at any number of threads
    #[arg(long, global = true, default_value_t = 0)]
    pub seed: u64,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress, only warnings and errors
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Also log each epoch and sweep
    #[arg(long, short, global = true)]
    verbose: bool,
}

impl GlobalFlags {
    pub fn log_level(&self) -> Level {
        match (self.quiet, self.verbose) {
            (true, _) => Level::WARN,
            (_, true) => Level::DEBUG,
            _ => Level::INFO,
        }
    }
}

#[derive(Args)]
pub struct InputFlags {
    /// JSON Lines, CSV, TSV or text with a document to a line (each also as gzip), a folder of
    /// files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(Args)]
pub struct ReadFlags {
    /// The column or key that holds the text
    #[arg(long, value_name = "NAME", default_value = "text", help_heading = "Reading")]
    text_column: String,
    /// The layout [default: from the file's name, or else its first line]
    #[arg(long, value_parser = one_of::<Format>(&["jsonl", "csv", "tsv", "lines"]), help_heading = "Reading")]
    format: Option<Format>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, help_heading = "Reading")]
    encoding: Option<String>,
}

impl ReadFlags {
    pub fn documents(
        &self,
        inputs: &[PathBuf],
    ) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        let (text_column, encoding) = (self.text_column.clone(), self.encoding.clone());
        corpus::read(inputs, &ReadSettings { text_column, format: self.format, encoding })
    }
}

impl InputFlags {
    pub fn documents(&self) -> impl Iterator<Item = Result<Document, corpus::Error>> + Send {
        self.reading.documents(&self.inputs)
    }

    /// Fails before any work if `output` cannot be written, or would replace an input.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let target = output.canonicalize().ok();
        let is_input =
            target.is_some() && self.inputs.iter().any(|input| input.canonicalize().ok() == target);
        ensure!(!is_input, "{} is an input; choose another name for the output", output.display());
        Ok(topicspace::check_writable(output)?)
    }
}

/// A fitted model, and documents to read as it does.
#[derive(Args)]
pub struct ModelInputFlags {
    /// A file that `fit` wrote. It decides how the documents are tokenised
    model: PathBuf,
    #[command(flatten)]
    input: InputFlags,
    /// Split on white space only, whatever the model does
    #[arg(long, help_heading = "Reading")]
    pretokenized: bool,
}

impl ModelInputFlags {
    /// Reads both, and checks that the file of this `name` can be written in `folder`.
    pub fn read(&self, folder: &Path, name: &str) -> Result<(Model, Corpus)> {
        let model = Model::load(&self.model)?;
        let corpus = model.tokenize(self.input.documents(), self.pretokenized)?;
        topicspace::create_folder(folder)?;
        self.input.check_output(&folder.join(name))?;
        Ok((model, corpus))
    }
}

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

    /// Split on white space and keep every token: no stop words, no minimum count
    #[arg(long, help_heading = "Tokens", conflicts_with_all = ["min_count", "stop_words"])]
    pretokenized: bool,
    /// Leave out words that occur less often [default: 5]
    #[arg(long, value_name = "N", help_heading = "Tokens")]
    min_count: Option<u64>,
    /// Do not fold letter case
    #[arg(long, help_heading = "Tokens")]
    keep_case: bool,
    /// The language of the stop words [default: en]
    #[arg(long, value_name = "CODE", help_heading = "Tokens")]
    language: Option<String>,
    /// A file of stop words, to use in place of the language's
    #[arg(long, value_name = "FILE", help_heading = "Tokens")]
    stop_words: Option<PathBuf>,
    /// Use no stop words
    #[arg(long, help_heading = "Tokens", conflicts_with = "stop_words")]
    keep_stop_words: bool,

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
    /// The flags for training go to the word space in use: `space`, or else the config's.
    pub fn settings(&self, space: Option<WordSpace>) -> Result<Settings> {
        let mut settings = self.config.settings()?;
        let Settings { dim, words, tokens, cbow, autoencoder, .. } = &mut settings;
        set(words, space);
        set(dim, self.dim);
        tokens.pretokenized |= self.pretokenized;
        tokens.lowercase &= !self.keep_case;
        set(&mut tokens.min_count, self.min_count);
        set(&mut tokens.language, self.language.clone());
        set(&mut tokens.stop_words, self.keep_stop_words.then(Vec::new));
        set(&mut tokens.stop_words, self.stop_words.as_deref().map(read_words).transpose()?);
        if *words == WordSpace::Cbow {
            set(&mut cbow.window, self.window);
            set(&mut cbow.negative, self.negative);
            set(&mut cbow.epochs, self.epochs);
            set(&mut cbow.learning_rate, self.learning_rate);
        } else {
            let trains = self.epochs.is_some() || self.learning_rate.is_some();
            ensure!(self.negative.is_none(), "--negative needs --words cbow");
            ensure!(
                !trains || *words == WordSpace::Tmsa,
                "--epochs and --learning-rate need --words tmsa or cbow"
            );
            set(&mut autoencoder.window, self.window);
            set(&mut autoencoder.epochs, self.epochs);
            set(&mut autoencoder.learning_rate, self.learning_rate);
        }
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
    /// Hamiltonian Monte Carlo, or random-walk Metropolis-Hastings [default: hmc]
    #[arg(long, value_parser = one_of::<SamplerKind>(&["hmc", "mh"]))]
    sampler: Option<SamplerKind>,
    /// Draws that tune the sampler and are discarded [default: 40; in fit, 8 to 100]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,
    /// Draws that are kept [default: 1000; in fit, 16 to 200, more for a smaller corpus]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Moves from one draw to the next [default: 1 for hmc, twice the dimension for mh]
    #[arg(long, value_name = "N")]
    thin: Option<usize>,
}

impl SamplerFlags {
    pub fn apply(&self, settings: &mut SamplerSettings) {
        set(&mut settings.kind, self.sampler);
        set(&mut settings.warmup, self.warmup);
        set(&mut settings.draws, self.draws);
        set(&mut settings.thin, self.thin);
    }
}
