//! Chains that are summarised as they go.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};
use topicspace_mcmc::{Chains, Moments, SavedChains, SavedMoments, State, Tally};
use topicspace_ops::{matrix, to_vec};

use crate::sampler::{Aim, kernel};
use crate::{Batch, Cstm, SamplerSettings};

/// The chains of one batch, and their moments once warm-up has ended.
pub(crate) struct Block<'a> {
    pub batch: &'a Batch,
    pub chains: Chains,
    moments: Option<Moments>,
}

pub(crate) type SavedBlock = (SavedChains, Option<SavedMoments>);

impl<'a> Block<'a> {
    pub fn new(batch: &'a Batch, chains: Chains) -> Self {
        Self { batch, chains, moments: None }
    }

    pub fn save(&self) -> SavedBlock {
        (self.chains.save(), self.moments.as_ref().map(Moments::save))
    }

    pub fn restore(
        (chains, moments): SavedBlock,
        batch: &'a Batch,
        model: &Cstm,
        settings: &SamplerSettings,
    ) -> Self {
        let target = model.posterior(batch);
        let device = batch.counts.device();
        let chains =
            chains.restore(|scale| kernel(settings, Aim::Moments, scale), &target, &device);
        Self { batch, moments: moments.map(|moments| moments.restore(&chains)), chains }
    }

    pub fn end_warm_up(&mut self) {
        self.chains.end_warm_up();
        self.moments = Some(Moments::new(&self.chains));
    }

    pub fn draw(&mut self, model: &Cstm, thin: usize, settings: &SamplerSettings) {
        let target = model.posterior(self.batch);
        (0..thin).for_each(|_| self.chains.step(&target));
        if let Some(moments) = &mut self.moments {
            let state = self.chains.state();
            // The paper's walk is summarised as it is, without help from gradients.
            let gradient = settings.plain_width().is_none().then(|| state.gradient(&target));
            moments.add(&State { gradient, ..state.clone() });
        }
    }

    /// What the draws since warm-up say of each document.
    pub fn summaries(self) -> Vec<Summary> {
        let Some(moments) = self.moments else { return Vec::new() };
        let (means, sds) = self.batch.with_prior_where_empty(moments.mean_and_sd());
        let [_, dim] = means.dims();
        let means = to_vec(means);
        let sds = to_vec(sds);
        (means.chunks(dim).zip(sds.chunks(dim)).zip(self.chains.tallies()))
            .map(|((mean, sd), &tally)| Summary { mean: mean.into(), sd: sd.into(), tally })
            .collect()
    }
}

/// One document's posterior, and how its chain fared.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    mean: Vec<f32>,
    sd: Vec<f32>,
    pub tally: Tally,
}

impl Summary {
    /// The means and the standard deviations, each `[n, d]`.
    pub fn stack(summaries: &[&Self], model: &Cstm) -> (Tensor<2>, Tensor<2>) {
        let shape = [summaries.len(), model.dims()[1]];
        let device = model.word_vectors.device();
        let stack = |row: fn(&Self) -> &[f32]| {
            matrix(Vec::from_iter(summaries.iter().map(|it| row(it))).concat(), shape, &device)
        };
        (stack(|it| &it.mean), stack(|it| &it.sd))
    }
}
