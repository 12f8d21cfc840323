//! The posterior of new documents under a fixed model. None depends on any other.

use burn::tensor::Tensor;
use rand::Rng;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::Moments;
use topicspace_run::{InvalidSetting, Run, stream};

use crate::modes::Climber;
use crate::sampler::Sampler;
use crate::{Batch, Cstm, SamplerSettings};

/// The vectors of one or more documents and their standard deviations, each `[n, d]`.
///
/// With no `sampler` they are the mode and Laplace's approximation there. With one, they are the
/// moments of a chain's draws. A document with no word gets the prior.
pub fn infer(
    model: &Cstm,
    counts: &Counts,
    sampler: Option<&SamplerSettings>,
    run: &Run,
) -> Result<(Tensor<2>, Tensor<2>), InvalidSetting> {
    sampler.map(SamplerSettings::validate).transpose()?;
    let climber = Climber::new(model);
    let modes = climber.modes(counts);
    let infer = |mut batch: Batch| {
        let mode = modes.clone().narrow(0, batch.documents[0], batch.documents.len());
        let normal = (mode.clone(), climber.sd(&mode, &batch));
        // The words name a document's random stream, since its position would tie it to the others.
        batch.documents.iter_mut().for_each(|document| *document = fingerprint(counts, *document));
        batch.with_prior_where_empty(match sampler {
            Some(settings) => sampled_moments(model, &batch, normal, settings, run),
            None => normal,
        })
    };
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let (means, sds) = batches.into_par_iter().with_max_len(1).map(infer).unzip();
    Ok((Tensor::cat(means, 0), Tensor::cat(sds, 0)))
}

fn sampled_moments(
    model: &Cstm,
    batch: &Batch,
    normal: (Tensor<2>, Tensor<2>),
    settings: &SamplerSettings,
    run: &Run,
) -> (Tensor<2>, Tensor<2>) {
    let schedule = settings.schedule(model.dims()[1], 16, 100);
    let (target, mut chains) = (
        model.posterior(batch),
        Sampler::new(model, settings, run).start_near(normal, batch, 0, 1.0),
    );
    (0..schedule.warmup * schedule.thin).for_each(|_| chains.step(&target));
    chains.end_warm_up();
    let mut moments = Moments::new(&chains);
    for _ in 0..schedule.draws {
        (0..schedule.thin).for_each(|_| chains.step(&target));
        moments.add(chains.state());
    }
    moments.mean_and_sd()
}

fn fingerprint(counts: &Counts, document: usize) -> usize {
    let entries = counts.entries(document).map(|(word, n)| u64::from(word) << 32 | u64::from(n));
    stream(0, "words", &Vec::from_iter(entries)).next_u64() as usize
}
