use std::path::Path;

use serde::{Deserialize, Serialize};
use topicspace_cbow::CbowSettings;
use topicspace_corpus::TokenSettings;
use topicspace_cstm::{CstmSettings, SamplerSettings};
use topicspace_run::check;

use crate::{Error, Result};

const PRESETS: [(&str, &str); 1] =
    [("cstm-paper", include_str!("../../../configs/cstm-paper.toml"))];

/// Everything that decides a fit, apart from the seed. The model file records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// d, the length of every vector.
    pub dim: usize,
    /// How text becomes words.
    pub tokens: TokenSettings,
    /// How CBOW is trained.
    pub cbow: CbowSettings,
    /// The constants of the CSTM.
    pub cstm: CstmSettings,
    /// How the CSTM's posterior is sampled.
    pub sampler: SamplerSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dim: 100,
            tokens: TokenSettings::default(),
            cbow: CbowSettings::default(),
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
        self.cbow.validate()?;
        self.cstm.validate()?;
        Ok(self.sampler.validate()?)
    }
}
