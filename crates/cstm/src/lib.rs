//! The continuous space topic model over pre-trained word vectors (Inoue et al.), and its posterior.
//!
//! A document with vector `u` draws its words from a Pólya urn with weights
//! `α_v = α₀ G_v exp(ψ_v · u)`, and `u` has a standard normal prior. Equation numbers are the paper's.

mod batch;
mod block;
mod calibrate;
mod check;
mod concentration;
mod draws;
mod fit;
#[cfg(test)]
mod geweke;
mod gibbs;
mod infer;
mod laplace;
mod model;
mod perplexity;
mod refine;
mod representatives;
mod sampler;
mod settings;
mod sketch;
mod timed;
mod word_walk;

pub use batch::Batch;
pub use draws::sample;
pub use fit::{Posterior, Words, fit};
pub use infer::infer;
pub use model::{Cstm, CstmConfig};
pub use perplexity::{Baselines, HeldOut, Perplexity};
pub use settings::{CstmSettings, SamplerKind, SamplerSettings, Scale, Schedule, Start};
pub use timed::{Estimate, Timed, sample_for};
