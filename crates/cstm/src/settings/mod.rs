mod own_kernel;
mod sampler;

use serde::{Deserialize, Serialize};
use topicspace_run::{InvalidSetting, check};

pub use own_kernel::OwnKernel;
pub use sampler::{SamplerKind, SamplerSettings, Schedule, Start};

/// The model's constants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CstmSettings {
    /// Whether a model gets the CSTM at all.
    pub enabled: bool,
    /// Whether every document is sampled. Otherwise its posterior is approximated and a few are
    /// sampled as a check, unless any of the sampler's settings is changed.
    pub exact: bool,
    /// Whether τ and α₀ are chosen on documents that ψ has not learned from, and then held fixed.
    pub calibrate_on_unseen: bool,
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

impl Scale {
    /// τ in so many dimensions, unless it is to be fitted.
    pub(crate) fn value(self, dim: usize) -> Option<f32> {
        match self {
            Self::Fitted => None,
            Self::Paper => Some((dim as f32).powf(-0.5)),
            Self::Fixed(scale) => Some(scale),
        }
    }
}

impl Default for CstmSettings {
    /// The prior is weak: fitted values of α₀ run from tens to thousands.
    fn default() -> Self {
        Self {
            enabled: true,
            exact: false,
            calibrate_on_unseen: true,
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
