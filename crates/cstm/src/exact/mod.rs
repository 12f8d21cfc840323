//! Markov chains that follow the exact posterior.
//!
//! One [`driver`] runs them all. What is kept of their draws is up to its collector: [`moments`],
//! the [`draws`] themselves, or a [`timed`] trace.

mod check;
mod draws;
mod driver;
#[cfg(test)]
mod geweke;
mod gibbs;
mod kernel;
mod moments;
mod referee;
mod start;
mod timed;
mod word_walk;

pub(crate) use check::check_mixing;
pub use draws::sample;
pub(crate) use gibbs::{DRAWS_PER_SWEEP, Gibbs};
use kernel::Aim;
pub(crate) use moments::{CHUNK_DOCUMENTS, Summary, sample_each};
pub use moments::{DocumentMoments, sample_moments};
pub use referee::Accuracy;
pub(crate) use referee::Referee;
use start::StartingPoint;
pub use timed::{Estimate, Timed, sample_for};
use word_walk::WordWalk;
