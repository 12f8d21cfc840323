//! Chains that are summarised as they go.

use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, LogDensity, Moments, State, Tally};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::Run;

use super::Aim;
use super::driver::{Block, Collector, Driver, Layout, Plan};
use crate::representatives::part_of;
use crate::{Batch, Cstm, Error, SamplerSettings, Schedule};

/// The most documents whose chains are held at once.
pub(crate) const CHUNK_DOCUMENTS: usize = 8192;

/// What their chains say of some documents.
#[derive(Debug, Clone)]
pub struct DocumentMoments {
    /// Each document's posterior mean, `[N, d]`.
    pub means: Tensor<2>,
    /// Each document's posterior standard deviation, `[N, d]`.
    pub sds: Tensor<2>,
    /// What became of each document's proposals after warm-up.
    pub tallies: Vec<Tally>,
}

/// Runs a chain for each of one or more documents under a fixed model. None depends on any other,
/// and one with no word gets the prior.
pub fn sample_moments(
    model: &Cstm,
    counts: &Counts,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<DocumentMoments, Error> {
    settings.validate()?;
    let schedule = settings.schedule(model.dims()[1], 16, 100);
    let all = Vec::from_iter(0..counts.documents());
    run.progress
        .begin("Sampling further documents", all.len() * (schedule.warmup + schedule.draws));
    let mut summaries = Vec::new();
    for chunk in all.chunks(CHUNK_DOCUMENTS) {
        summaries.extend(sample_each(model, &part_of(counts, chunk), settings, schedule, run)?);
    }
    Ok(Summary::stack(&summaries, model))
}

/// Runs each document's chain from start to end, and keeps only its summary.
pub(crate) fn sample_each(
    model: &Cstm,
    counts: &Counts,
    settings: &SamplerSettings,
    schedule: Schedule,
    run: &Run,
) -> Result<Vec<Summary>, Error> {
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let plan = Plan { layout: Layout::Alone, aim: Aim::Moments, settings, schedule };
    let collector = |_: &Batch, _| MomentsCollector::new(settings);
    let mut driver = Driver::start(model, counts, &batches, plan, collector, run)?;
    driver.finish(model, run)?;
    Ok(driver.blocks.into_par_iter().flat_map_iter(Summary::of_block).collect())
}

pub(super) struct MomentsCollector {
    /// `None` in warm-up.
    pub moments: Option<Moments>,
    uses_gradients: bool,
}

impl MomentsCollector {
    pub fn new(settings: &SamplerSettings) -> Self {
        // The paper's walk is summarised as it is, without control variates.
        Self { moments: None, uses_gradients: settings.plain_width().is_none() }
    }
}

impl Collector for MomentsCollector {
    fn begin(&mut self, chains: &Chains) {
        self.moments = Some(Moments::new(chains));
    }

    fn keep(&mut self, chains: &Chains, target: &dyn LogDensity) {
        let state = chains.state();
        let gradient = self.uses_gradients.then(|| state.gradient(target));
        if let Some(moments) = &mut self.moments {
            moments.add(&State { gradient, ..state.clone() });
        }
    }
}

/// One document's posterior, and how its chain fared.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    mean: Vec<f32>,
    sd: Vec<f32>,
    /// `None` for an approximation.
    tally: Option<Tally>,
}

impl Summary {
    /// What a block's draws since warm-up say of each document.
    pub(super) fn of_block(block: Block<MomentsCollector>) -> Vec<Self> {
        let Some(moments) = block.collector.moments else { return Vec::new() };
        let mut summaries =
            Self::of_rows(block.batch.with_prior_where_empty(moments.mean_and_sd()));
        for (summary, &tally) in summaries.iter_mut().zip(block.chains.tallies()) {
            summary.tally = Some(tally);
        }
        summaries
    }

    pub fn of_rows((means, sds): (Tensor<2>, Tensor<2>)) -> Vec<Self> {
        let dim = means.dims()[1];
        let [means, sds] = [means, sds].map(to_vec);
        let rows = means.chunks(dim).zip(sds.chunks(dim));
        rows.map(|(mean, sd)| Self { mean: mean.into(), sd: sd.into(), tally: None }).collect()
    }

    pub fn stack(summaries: &[Self], model: &Cstm) -> DocumentMoments {
        let shape = [summaries.len(), model.dims()[1]];
        let device = model.word_vectors.device();
        let stack = |row: fn(&Self) -> &[f32]| {
            matrix(Vec::from_iter(summaries.iter().map(row)).concat(), shape, &device)
        };
        DocumentMoments {
            means: stack(|it| &it.mean),
            sds: stack(|it| &it.sd),
            tallies: summaries.iter().filter_map(|it| it.tally).collect(),
        }
    }
}
