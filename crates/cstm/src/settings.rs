use serde::{Deserialize, Serialize};
use topicspace_run::{InvalidSetting, check};

/// The model's constants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CstmSettings {
    /// Whether a model gets the CSTM at all.
    pub enabled: bool,
    /// τ of Eq. 5.
    pub scale: Scale,
    /// Whether pre-trained vectors are first scaled to length 1. A few long ones make the
    /// posterior hard to sample, and predict worse.
    pub unit_vectors: bool,
    /// Whether pre-trained word vectors are refined by Monte Carlo EM before the sampling.
    pub refine: bool,
    /// How far the prior expects refinement to move a vector, as a root mean square.
    pub refine_radius: f32,
    /// The width of a move of a free word vector, in the original CSTM.
    pub word_width: f32,
    /// The standard deviation of the prior on its coordinates.
    pub word_sd: f32,
    /// a₀, the shape of the Gamma prior on α₀.
    pub alpha0_shape: f64,
    /// b₀, the rate of the Gamma prior on α₀.
    pub alpha0_rate: f64,
}

/// How long the word vectors are made: τ of Eq. 5.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "\"fitted\", \"paper\" or a number")]
pub enum Scale {
    /// The value under which the documents are likeliest.
    Fitted,
    /// The paper's `d^(-1/2)`.
    Paper,
    /// This value.
    #[serde(untagged)]
    Fixed(f32),
}

impl Default for CstmSettings {
    /// The prior is weak: fitted values of α₀ run from tens to thousands.
    fn default() -> Self {
        Self {
            enabled: true,
            scale: Scale::Fitted,
            unit_vectors: true,
            refine: true,
            refine_radius: 0.4,
            word_width: 0.02,
            word_sd: 1.0,
            alpha0_shape: 1.0,
            alpha0_rate: 1e-4,
        }
    }
}

impl CstmSettings {
    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        if let Scale::Fixed(scale) = self.scale {
            check("cstm.scale", scale, 1e-4..=100.0)?;
        }
        check("cstm.refine_radius", self.refine_radius, 1e-4..=10.0)?;
        check("cstm.word_width", self.word_width, 1e-6..=10.0)?;
        check("cstm.word_sd", self.word_sd, 1e-4..=100.0)?;
        check("cstm.alpha0_shape", self.alpha0_shape, 0.1..=1e9)?;
        check("cstm.alpha0_rate", self.alpha0_rate, 1e-9..=1e9)
    }
}

/// Which sampler moves the documents' vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SamplerKind {
    /// Hamiltonian Monte Carlo.
    #[default]
    Hmc,
    /// Random-walk Metropolis–Hastings.
    Mh,
}

/// Where the chains start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// At a draw from the normal approximation about each document's mode.
    #[default]
    Mode,
    /// As in Algorithm 1: at a draw from the prior, with α₀ = 1.
    Prior,
}

/// How the posterior is sampled. What is left unset is chosen to suit the sampler and the task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SamplerSettings {
    /// The sampler.
    pub kind: SamplerKind,
    /// Where the chains start.
    pub start: Start,
    /// Draws that tune the sampler and are then discarded.
    pub warmup: Option<usize>,
    /// Draws that are kept.
    pub draws: Option<usize>,
    /// Moves from one draw to the next.
    pub thin: Option<usize>,
    /// σ_u of Eq. 16, for MH. Setting it gives the paper's plain walk, with no preconditioning.
    pub width: Option<f32>,
    /// σ_α₀ of Eq. 14. Setting it gives the paper's single move of α₀ after each draw.
    pub alpha0_width: Option<f32>,
}

/// The length of a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    /// Draws that are discarded.
    pub warmup: usize,
    /// Draws that are kept.
    pub draws: usize,
    /// Moves from one draw to the next.
    pub thin: usize,
}

impl SamplerSettings {
    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check("sampler.warmup (--warmup)", self.warmup, 0..=1_000_000)?;
        check("sampler.draws (--draws)", self.draws, 2..=1_000_000)?;
        check("sampler.thin (--thin)", self.thin, 1..=1_000_000)?;
        check("sampler.width", self.width, 1e-6..=100.0)?;
        check("sampler.alpha0_width", self.alpha0_width, 1e-6..=10.0)
    }

    /// The plain random walk of the paper's Algorithm 1.
    pub fn paper() -> Self {
        Self { kind: SamplerKind::Mh, start: Start::Prior, width: Some(0.01), ..Self::default() }
    }

    /// What people call this sampler.
    pub fn name(&self) -> &'static str {
        match (self.kind, self.width) {
            (SamplerKind::Hmc, _) => "HMC",
            (SamplerKind::Mh, None) => "tuned MH",
            (SamplerKind::Mh, Some(_)) => "plain MH",
        }
    }

    /// The fixed width, if this is the paper's plain random walk.
    pub(crate) fn plain_width(&self) -> Option<f32> {
        self.width.filter(|_| self.kind == SamplerKind::Mh)
    }

    /// The schedule that is set, with these draws where it is not.
    pub(crate) fn schedule(&self, dim: usize, warmup: usize, draws: usize) -> Schedule {
        // A random walk needs a number of moves in proportion to the dimension to go as far. In a
        // few dimensions it still refuses most of them, and a draw would often repeat the last.
        let thin = if self.kind == SamplerKind::Mh { (2 * dim).max(16) } else { 1 };
        Schedule {
            warmup: self.warmup.unwrap_or(warmup),
            draws: self.draws.unwrap_or(draws),
            thin: self.thin.unwrap_or(thin),
        }
    }
}
