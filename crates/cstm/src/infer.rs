//! The posterior of new documents under a fixed model. None depends on any other.

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_run::Run;

use crate::{Cstm, Effort, Error, SamplerSettings, approximate, sample_moments};

/// The vectors of one or more documents and their standard deviations, each `[n, d]`.
///
/// With no `sampler` they are [approximated](approximate). With one, they are the
/// moments of a chain's draws. A document with no word gets the prior.
pub fn infer(
    model: &Cstm,
    counts: &Counts,
    sampler: Option<&SamplerSettings>,
    run: &Run,
) -> Result<(Tensor<2>, Tensor<2>), Error> {
    if let Some(settings) = sampler {
        let moments = sample_moments(model, counts, settings, run)?;
        return Ok((moments.means, moments.sds));
    }
    Ok(approximate(model, counts, Effort::default(), run)?)
}
