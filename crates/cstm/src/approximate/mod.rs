//! Modes and normal approximations, and the tuning of τ and ψ that rests on them.

mod calibrate;
mod laplace;
mod numerical;
mod refine;
mod sketch;
mod smoothing;

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_run::Run;

use crate::{Batch, Error};
pub use calibrate::Calibration;
pub(crate) use calibrate::{SAMPLE_DOCUMENTS, calibrate, recalibrate};
pub use laplace::{Effort, approximate};
pub(crate) use laplace::{Laplace, discounted};
pub(crate) use numerical::Numerical;
pub(crate) use refine::refine;

/// A rough normal approximation to each document's posterior, which starts and preconditions its
/// chains. A poor one makes them slow to mix.
pub trait Approximation: Sync {
    /// About where each document's posterior peaks, `[N, d]`.
    fn modes(&self, counts: &Counts, run: &Run) -> Result<Tensor<2>, Error>;

    /// The standard deviation of each coordinate, judged at the batch's `vectors` `[n, d]`.
    fn sds(&self, vectors: &Tensor<2>, batch: &Batch, run: &Run) -> Result<Tensor<2>, Error>;
}
