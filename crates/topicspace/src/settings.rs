use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use topicspace_cbow::CbowSettings;
use topicspace_corpus::TokenSettings;
use topicspace_cstm::{CstmSettings, SamplerSettings};
use topicspace_run::{InvalidSetting, check};
use topicspace_tmsa::{AutoencoderSettings, TopicSettings};

use crate::{CompareSettings, Error, Result};

const PRESETS: [(&str, &str); 3] = [
    ("cstm-original", include_str!("../../../configs/cstm-original.toml")),
    ("cstm-paper", include_str!("../../../configs/cstm-paper.toml")),
    ("tmsa-paper", include_str!("../../../configs/tmsa-paper.toml")),
];

/// Where the word vectors come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WordSpace {
    /// TMSA's autoencoder, which the topics guide in return.
    Tmsa,
    /// The singular value decomposition from which that starts.
    Svd,
    /// word2vec's continuous bag of words.
    Cbow,
    /// No pre-training: the original CSTM samples them with the documents.
    Free,
    /// A word2vec, GloVe or fastText `.vec` file. If it has fewer dimensions than
    /// [`dim`](Settings::dim), the model has that many.
    Vectors(PathBuf),
    /// A BERT-family encoder: its folder, or its name on the Hugging Face Hub.
    Encoder(String),
}

impl fmt::Display for WordSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vectors(file) => file.display().fmt(f),
            Self::Encoder(name) => f.write_str(name),
            trained => f.write_str(&format!("{trained:?}").to_lowercase()),
        }
    }
}

/// Everything that decides a fit, apart from the seed. The model file records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// d, the length of every vector.
    pub dim: usize,
    /// Where the word vectors come from.
    pub words: WordSpace,
    /// The share of the tokens that is kept from the fit, to measure its perplexity.
    pub holdout: f64,
    /// How text becomes words.
    pub tokens: TokenSettings,
    /// How CBOW is trained.
    pub cbow: CbowSettings,
    /// TMSA's autoencoder. The SVD takes its input from here too.
    pub autoencoder: AutoencoderSettings,
    /// The topics.
    pub topics: TopicSettings,
    /// The constants of the CSTM.
    pub cstm: CstmSettings,
    /// How the CSTM's posterior is sampled.
    pub sampler: SamplerSettings,
    /// How samplers are compared. A fit neither uses nor records it.
    #[serde(skip_serializing_if = "CompareSettings::is_default")]
    pub compare: CompareSettings,
}

/// Settings that go to whichever word space is in use. What is unset stays as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WordTraining {
    /// The most context words on each side.
    pub window: Option<usize>,
    /// Noise words for each token.
    pub negative: Option<usize>,
    /// Passes over the corpus.
    pub epochs: Option<usize>,
    /// The first learning rate.
    pub learning_rate: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dim: 100,
            holdout: 0.0,
            words: WordSpace::Tmsa,
            tokens: TokenSettings::default(),
            cbow: CbowSettings::default(),
            autoencoder: AutoencoderSettings::default(),
            topics: TopicSettings::default(),
            cstm: CstmSettings::default(),
            sampler: SamplerSettings::default(),
            compare: CompareSettings::default(),
        }
    }
}

impl Settings {
    /// Reads a built-in preset, such as `cstm-paper`, or else a TOML file.
    pub fn load(preset_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = preset_or_path.as_ref();
        let invalid = |problem| Error::Config { origin: path.display().to_string(), problem };
        let toml = match PRESETS.iter().find(|(name, _)| path == *name) {
            Some(&(_, toml)) => toml.to_owned(),
            None => std::fs::read_to_string(path).map_err(|error| {
                invalid(format!("{error}; the presets are {:?}", PRESETS.map(|(name, _)| name)))
            })?,
        };
        let mut settings: Self = toml::from_str(&toml).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + toml.bytes().take(start).filter(|&byte| byte == b'\n').count();
            invalid(format!("line {line}: {}", error.message()))
        })?;
        // To name a sampler is to ask for it, even if it is the default one.
        settings.cstm.exact |= toml
            .parse::<toml::Table>()
            .is_ok_and(|it| it.get("sampler").is_some_and(|it| it.get("kind").is_some()));
        Ok(settings)
    }

    /// Gives these settings to the word space in use, and refuses one that it would ignore.
    pub fn set_word_training(&mut self, training: WordTraining) -> Result<()> {
        let WordTraining { window, negative, epochs, learning_rate } = training;
        if self.words == WordSpace::Cbow {
            let cbow = &mut self.cbow;
            cbow.window = window.unwrap_or(cbow.window);
            cbow.negative = negative.unwrap_or(cbow.negative);
            cbow.epochs = epochs.or(cbow.epochs);
            cbow.learning_rate = learning_rate.unwrap_or(cbow.learning_rate);
            return Ok(());
        }
        let needs =
            |name, words| Err(InvalidSetting { name, problem: format!("needs {words}") }.into());
        let trained = r#"`words = "tmsa"` or `words = "cbow"`"#;
        if negative.is_some() {
            return needs("negative", r#"`words = "cbow"`"#);
        }
        if self.words != WordSpace::Tmsa && epochs.is_some() {
            return needs("epochs", trained);
        }
        if self.words != WordSpace::Tmsa && learning_rate.is_some() {
            return needs("learning_rate", trained);
        }
        let autoencoder = &mut self.autoencoder;
        autoencoder.window = window.unwrap_or(autoencoder.window);
        autoencoder.epochs = epochs.unwrap_or(autoencoder.epochs);
        autoencoder.learning_rate = learning_rate.unwrap_or(autoencoder.learning_rate);
        Ok(())
    }

    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<()> {
        check("dim", self.dim, 1..=2048)?;
        check("holdout", self.holdout, 0.0..=0.9)?;
        if !self.cstm.enabled && (self.words == WordSpace::Free || self.holdout > 0.0) {
            let problem = r#"must be on for `words = "free"` and for `holdout`; `cstm.enabled = false` and the preset tmsa-paper turn it off"#;
            return Err(InvalidSetting { name: "cstm.enabled", problem: problem.into() }.into());
        }
        // A model stores its settings as JSON, which has no form for a path that is not Unicode.
        serde_json::to_vec(self).map_err(|error| Error::Config {
            origin: "the settings".into(),
            problem: error.to_string(),
        })?;
        self.cbow.validate()?;
        self.autoencoder.validate()?;
        self.topics.validate()?;
        self.cstm.validate()?;
        Ok(self.sampler.validate()?)
    }
}
