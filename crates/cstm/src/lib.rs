//! The continuous space topic model over pre-trained word vectors (Inoue et al.), and its posterior.
//!
//! A document with vector `u` draws its words from a Pólya urn with weights
//! `α_v = α₀ G_v exp(ψ_v · u)`, and `u` has a standard normal prior. Equation numbers are the paper's.
//!
//! | Folder | Its job |
//! | --- | --- |
//! | `model` | The density, and how well it predicts |
//! | `exact` | Markov chains: one driver, and collectors for what is kept of its draws |
//! | `approximate` | Modes and normal approximations, and the tuning of τ and ψ that rests on them |

mod approximate;
mod document_model;
mod exact;
mod fit;
mod infer;
mod model;
mod representatives;
mod settings;
mod tune;

pub use approximate::{Approximation, Calibration, Effort, approximate};
pub use document_model::DocumentModel;
pub use exact::{Accuracy, DocumentMoments, Estimate, Timed, sample, sample_for, sample_moments};
pub use fit::{Check, Posterior, Words, fit, posterior_under};
pub use infer::infer;
pub use model::{Baselines, Batch, Cstm, CstmConfig, HeldOut, Perplexity};
pub use settings::{CstmSettings, OwnKernel, SamplerKind, SamplerSettings, Scale, Schedule, Start};
pub use tune::{Split, rehearse};

/// Why nothing was sampled.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Setting(#[from] topicspace_run::InvalidSetting),

    #[error(transparent)]
    NoGradient(#[from] topicspace_mcmc::NoGradient),

    #[error(transparent)]
    Cancelled(#[from] topicspace_run::Cancelled),
}
