use serde::{Deserialize, Serialize};
use topicspace_run::{InvalidSetting, check};

/// How CBOW is trained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CbowSettings {
    /// The most context words on each side, δ. Each token draws its own reach up to this.
    pub window: usize,
    /// Noise words for each token.
    pub negative: usize,
    /// Passes over the corpus. By default, [`epochs_for`](Self::epochs_for) its size.
    pub epochs: Option<usize>,
    /// The first learning rate. It falls linearly to zero.
    pub learning_rate: f32,
    /// Words with a larger share of the tokens than this are thinned out. 0 keeps them all.
    pub subsample: f32,
}

impl Default for CbowSettings {
    fn default() -> Self {
        Self { window: 10, negative: 5, epochs: None, learning_rate: 0.025, subsample: 1e-3 }
    }
}

impl CbowSettings {
    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check("cbow.window", self.window, 1..=100)?;
        check("cbow.negative", self.negative, 1..=100)?;
        check("cbow.epochs", self.epochs, 1..=100_000)?;
        check("cbow.learning_rate", self.learning_rate, 1e-6..=1000.0)?;
        check("cbow.subsample", self.subsample, 0.0..=1.0)
    }

    /// The epochs that are set, or else enough to see 50 million tokens, from 5 to 50.
    pub fn epochs_for(&self, tokens: usize) -> usize {
        self.epochs.unwrap_or((50_000_000 / tokens.max(1)).clamp(5, 50))
    }
}
