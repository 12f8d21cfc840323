use serde::{Deserialize, Serialize};
use topicspace_run::{InvalidSetting, check};

/// What the autoencoder reads of each word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    /// Its positive pointwise mutual information with its neighbours, joined to its documents.
    Joined,
    /// The root of its neighbours' distribution.
    Paper,
}

/// Where the autoencoder's weights start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// At the input's singular vectors.
    Svd,
    /// At random.
    Random,
}

/// How a code is turned back into an input. See [`Decoder`](super::Decoder).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecoderKind {
    /// With no activation.
    Linear,
    /// Through the paper's sigmoid.
    Sigmoid,
}

/// How the topics guide the word vectors. See [`Guide`](super::Guide).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guidance {
    /// A word is turned towards the topics that use it.
    Directed,
    /// Eq. 4.9, which sees only the length of a word's code.
    Paper,
    /// Not at all.
    None,
}

/// The autoencoder's input, its loss (Eq. 4.8) and its training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AutoencoderSettings {
    /// What is read of each word.
    pub input: InputKind,
    /// The most neighbours on each side.
    pub window: usize,
    /// Whether a second encoder learns to tell a word's input from its spelling.
    pub spelling: bool,
    /// Where the weights start.
    pub start: Start,
    /// How a code is decoded.
    pub decoder: DecoderKind,
    /// λ, before it is divided by the number of words.
    pub weight_decay: f32,
    /// ρ, the mean activation that each unit should have.
    pub sparsity: f32,
    /// ξ.
    pub sparsity_weight: f32,
    /// The kind of topic guidance.
    pub guidance: Guidance,
    /// τ.
    pub guidance_weight: f32,
    /// φ, for the paper's guidance.
    pub topic_sparsity: f32,
    /// Whether the topics move to the autoencoder's new word vectors after each round.
    pub feedback: bool,
    /// The rounds in which the autoencoder is trained.
    pub epochs: usize,
    /// The rounds before the topics' tolerance can end the learning. By default, all the epochs.
    pub min_epochs: Option<usize>,
    /// Steps of Adam in an epoch, each over the whole vocabulary.
    pub steps: usize,
    /// Adam's rate. It falls linearly to zero over the second half of the epochs.
    pub learning_rate: f32,
}

impl Default for AutoencoderSettings {
    fn default() -> Self {
        Self {
            input: InputKind::Joined,
            window: 10,
            spelling: true,
            start: Start::Svd,
            decoder: DecoderKind::Linear,
            weight_decay: 3.0,
            sparsity: 0.05,
            sparsity_weight: 0.1,
            guidance: Guidance::Directed,
            guidance_weight: 0.03,
            topic_sparsity: 0.05,
            feedback: true,
            epochs: 4,
            min_epochs: None,
            steps: 3,
            learning_rate: 3e-4,
        }
    }
}

impl AutoencoderSettings {
    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check("autoencoder.window", self.window, 1..=100)?;
        check("autoencoder.weight_decay", self.weight_decay, 0.0..=1e6)?;
        check("autoencoder.sparsity", self.sparsity, 0.001..=0.999)?;
        check("autoencoder.sparsity_weight", self.sparsity_weight, 0.0..=1e6)?;
        check("autoencoder.guidance_weight", self.guidance_weight, 0.0..=1e6)?;
        check("autoencoder.topic_sparsity", self.topic_sparsity, 0.001..=0.999)?;
        check("autoencoder.epochs", self.epochs, 1..=100_000)?;
        check("autoencoder.steps", self.steps, 1..=100_000)?;
        check("autoencoder.learning_rate", self.learning_rate, 1e-6..=10.0)
    }
}
