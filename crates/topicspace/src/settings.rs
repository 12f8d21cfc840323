use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use topicspace_cbow::CbowSettings;
use topicspace_corpus::TokenSettings;
use topicspace_cstm::{CstmSettings, SamplerSettings};
use topicspace_run::{InvalidSetting, check};
use topicspace_tmsa::{AutoencoderSettings, TopicSettings};

use crate::{Error, Result};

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
        toml::from_str(&toml).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + toml.bytes().take(start).filter(|&byte| byte == b'\n').count();
            invalid(format!("line {line}: {}", error.message()))
        })
    }

    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<()> {
        check("dim (--dim)", self.dim, 1..=2048)?;
        check("holdout (--holdout)", self.holdout, 0.0..=0.9)?;
        if !self.cstm.enabled && (self.words == WordSpace::Free || self.holdout > 0.0) {
            let problem = "must be on for --words free and for --holdout".into();
            return Err(InvalidSetting {
                name: "cstm.enabled (which --no-cstm and tmsa-paper turn off)",
                problem,
            }
            .into());
        }
        // A model stores its settings as JSON, which has no form for a path that is not Unicode.
        serde_json::to_vec(self)
            .map_err(|error| InvalidSetting { name: "a setting's", problem: error.to_string() })?;
        self.cbow.validate()?;
        self.autoencoder.validate()?;
        self.topics.validate()?;
        self.cstm.validate()?;
        Ok(self.sampler.validate()?)
    }
}
