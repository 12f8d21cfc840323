//! Draws of documents' vectors under a fixed model.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::Draws;
use topicspace_ops::to_vec;
use topicspace_run::{InvalidSetting, Run, check};

use crate::sampler::{Aim, Sampler};
use crate::{Batch, Cstm, SamplerSettings};

/// The most numbers that are kept in memory: 8 GiB.
const MOST_VALUES: f64 = (1u64 << 31) as f64;

/// Runs `chains` independent chains for each document, from dispersed starts, with ψ and α₀ held
/// fixed. The draws have a row for each document, in the basis of the model's ψ.
pub fn sample(
    model: &Cstm,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Draws, InvalidSetting> {
    sample_with(Aim::Draws, model, counts, chains, settings, run)
}

pub(crate) fn sample_with(
    aim: Aim,
    model: &Cstm,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Draws, InvalidSetting> {
    let [words, dim] = model.dims();
    let documents = counts.documents();
    let schedule = settings.schedule(dim, 40, 1000);
    let shape = [chains, schedule.draws, documents, dim];
    let values = Mutex::new(vec![0.0; checked_shape(shape, settings)?]);

    let batches = Batch::all(counts, words, &run.device);
    let sampler = Sampler::new(model, counts, settings, aim);
    let tasks: Vec<_> =
        (0..chains).flat_map(|chain| batches.iter().map(move |b| (chain, b))).collect();
    run.progress.begin("Running several chains", tasks.len() * (schedule.warmup + schedule.draws));
    let run_chain = |(chain, batch): (usize, &Batch)| {
        let target = model.posterior(batch);
        let mut chains = sampler.start_dispersed(batch, chain, run);
        for draw in 0..schedule.warmup + schedule.draws {
            if draw == schedule.warmup {
                chains.end_warm_up();
            }
            (0..schedule.thin).for_each(|_| chains.step(&target));
            if let Some(kept) = draw.checked_sub(schedule.warmup) {
                let rows = to_vec(chains.state().position.clone());
                let first =
                    ((chain * schedule.draws + kept) * documents + batch.documents[0]) * dim;
                let mut values = values.lock().unwrap_or_else(PoisonError::into_inner);
                values[first..first + rows.len()].copy_from_slice(&rows);
            }
            run.progress.advance(1);
        }
        chains.tallies().to_vec()
    };
    let tallies = tasks.into_par_iter().with_max_len(1).flat_map_iter(run_chain).collect();
    let values = values.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(Draws { shape, values, tallies })
}

/// The size of an array of draws, if it and the settings can work.
pub(crate) fn checked_shape(
    shape: [usize; 4],
    settings: &SamplerSettings,
) -> Result<usize, InvalidSetting> {
    settings.validate()?;
    check("--chains", shape[0], 1..=1000)?;
    let size: f64 = shape.iter().map(|&length| length as f64).product();
    if size <= MOST_VALUES {
        return Ok(size as usize);
    }
    let [chains, draws, documents, _] = shape;
    let gibibytes = size * 4.0 / f64::from(1 << 30);
    let problem = format!(
        "is too large: {chains} chains of {draws} draws of {documents} documents would take \
         {gibibytes:.0} GiB, and the limit is 8; ask for fewer of one of them"
    );
    Err(InvalidSetting { name: "sampler.draws (--draws)", problem })
}
