//! Draws of documents' vectors under a fixed model.

use std::sync::{Mutex, PoisonError};

use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, Draws, LogDensity};
use topicspace_ops::to_vec;
use topicspace_run::{InvalidSetting, Run, check};

use super::Aim;
use super::driver::{Collector, Driver, Layout, Plan};
use crate::{Batch, DocumentModel, Error, SamplerSettings};

/// The most numbers that are kept in memory: 8 GiB.
const MOST_VALUES: f64 = (1u64 << 31) as f64;

/// Runs `chains` independent chains for each document, from dispersed starts, with the model held
/// fixed. The draws have a row for each document.
pub fn sample(
    model: &dyn DocumentModel,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Draws, Error> {
    sample_with(Aim::Draws, model, counts, chains, settings, run)
}

pub(super) fn sample_with(
    aim: Aim,
    model: &dyn DocumentModel,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Draws, Error> {
    let [words, dim] = model.dims();
    let documents = counts.documents();
    let schedule = settings.schedule(dim, 40, 1000);
    let shape = [chains, schedule.draws, documents, dim];
    let values = Mutex::new(vec![0.0; checked_size(shape, settings)?]);
    if documents == 0 {
        return Ok(Draws { shape, values: Vec::new(), tallies: Vec::new() });
    }

    run.progress
        .begin("Running several chains", chains * documents * (schedule.warmup + schedule.draws));
    let batches = Batch::all(counts, words, &run.device);
    let plan = Plan { layout: Layout::Several(chains), aim, settings, schedule };
    let collector = |batch: &Batch, chain| DrawsCollector {
        values: &values,
        next: (chain * schedule.draws * documents + batch.documents[0]) * dim,
        stride: documents * dim,
    };
    let mut driver = Driver::start(model, counts, &batches, plan, collector, run)?;
    driver.finish(model, run)?;
    let tallies = driver.tallies();
    drop(driver);
    Ok(Draws {
        shape,
        values: values.into_inner().unwrap_or_else(PoisonError::into_inner),
        tallies,
    })
}

/// Writes a block's draws straight to their places among all, which may fill most of the memory.
struct DrawsCollector<'a> {
    values: &'a Mutex<Vec<f32>>,
    next: usize,
    stride: usize,
}

impl Collector for DrawsCollector<'_> {
    fn keep(&mut self, chains: &Chains, _: &dyn LogDensity) {
        let rows = to_vec(chains.state().position.clone());
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        values[self.next..][..rows.len()].copy_from_slice(&rows);
        self.next += self.stride;
    }
}

/// The size of an array of draws, if it and the settings can work.
pub(super) fn checked_size(
    shape: [usize; 4],
    settings: &SamplerSettings,
) -> Result<usize, InvalidSetting> {
    settings.validate()?;
    check("chains", shape[0], 1..=1000)?;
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
    Err(InvalidSetting { name: "sampler.draws", problem })
}
