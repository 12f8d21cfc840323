//! The posterior of new documents under a fixed model. None depends on any other.

use burn::tensor::Tensor;
use rand::Rng;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_run::{InvalidSetting, Run, stream};

use crate::block::{Block, Summary};
use crate::laplace::{CLOSELY, Laplace};
use crate::sampler::{Aim, Sampler};
use crate::{Batch, Cstm, SamplerSettings, Schedule};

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
    if let Some(settings) = sampler {
        settings.validate()?;
        let schedule = settings.schedule(model.dims()[1], 16, 100);
        let summaries = sample_each(model, counts, settings, schedule, run);
        return Ok(Summary::stack(&Vec::from_iter(&summaries), model));
    }
    let laplace = Laplace::new(model);
    let modes = laplace.modes(counts, CLOSELY);
    let normal = |batch: Batch| {
        let mode = batch.rows_of(&modes);
        batch.with_prior_where_empty((mode.clone(), laplace.sd(&mode, &batch)))
    };
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let (means, sds) = batches.into_par_iter().with_max_len(1).map(normal).unzip();
    Ok((Tensor::cat(means, 0), Tensor::cat(sds, 0)))
}

/// Runs each document's chain from start to end, and keeps only its summary.
pub(crate) fn sample_each(
    model: &Cstm,
    counts: &Counts,
    settings: &SamplerSettings,
    Schedule { warmup, draws, thin }: Schedule,
    run: &Run,
) -> Vec<Summary> {
    let sampler = Sampler::new(model, counts, settings, Aim::Moments);
    let sample = |batch: Batch| {
        // The words name a document's random stream, since its position would tie it to the others.
        let stream =
            |&document: &usize| run.stream("cstm lone chain", &[fingerprint(counts, document)]);
        let streams = batch.documents.iter().map(stream).collect();
        let mut block =
            Block::new(&batch, sampler.start(&model.posterior(&batch), &batch, streams, 1.0));
        (0..warmup).for_each(|_| block.draw(model, thin, settings));
        block.end_warm_up();
        (0..draws).for_each(|_| block.draw(model, thin, settings));
        run.progress.advance(batch.documents.len());
        block.summaries()
    };
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    batches.into_par_iter().with_max_len(1).flat_map_iter(sample).collect()
}

fn fingerprint(counts: &Counts, document: usize) -> u64 {
    let entries = counts.entries(document).map(|(word, n)| u64::from(word) << 32 | u64::from(n));
    stream(0, "words", &Vec::from_iter(entries)).next_u64()
}
