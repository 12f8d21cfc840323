//! The posterior of new documents under a fixed model. None depends on any other.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_run::Run;

use crate::approximate::{CLOSELY, Laplace};
use crate::{Batch, Cstm, Error, SamplerSettings, sample_moments};

/// The vectors of one or more documents and their standard deviations, each `[n, d]`.
///
/// With no `sampler` they are the mode and Laplace's approximation there. With one, they are the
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
    let laplace = Laplace::new(model);
    let modes = laplace.modes_within(CLOSELY, counts, run)?;
    let normal = |batch: Batch| {
        let mode = batch.rows_of(&modes);
        batch.with_prior_where_empty((mode.clone(), laplace.sd(&mode, &batch)))
    };
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let (means, sds) = batches.into_par_iter().with_max_len(1).map(normal).unzip();
    Ok((Tensor::cat(means, 0), Tensor::cat(sds, 0)))
}
