//! The joint posterior of every document's vector and α₀ (Eq. 13), by Algorithm 1.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, Moments, PositiveWalk, State, Tally};
use topicspace_ops::vector;
use topicspace_run::{InvalidSetting, Random, Run};

use crate::calibrate::{Calibrated, calibrate};
use crate::concentration::Conditional;
use crate::sampler::Sampler;
use crate::{Batch, Cstm, CstmSettings, SamplerSettings, Schedule, Start};

/// A new α₀ costs every chain a fresh gradient, while its own moves are cheap. So unless its width
/// is fixed, it makes several moves after every few draws. In warm-up it jumps to its mode instead,
/// since steps as short as its narrow posterior would never arrive.
const DRAWS_PER_SWEEP: usize = 4;
const CONCENTRATION_MOVES: usize = 12;

/// A fitted model, and what it says of its documents.
#[derive(Debug, Clone)]
pub struct Posterior {
    /// The model, with α₀ at its posterior mean.
    pub model: Cstm,
    /// τ.
    pub scale: f32,
    /// The kept draws of α₀.
    pub concentrations: Vec<f64>,
    /// Each document's posterior mean, `[N, d]`.
    pub means: Tensor<2>,
    /// Each document's posterior standard deviation, `[N, d]`.
    pub sds: Tensor<2>,
    /// The length of the chains.
    pub schedule: Schedule,
    /// What became of each document's proposals after warm-up.
    pub tallies: Vec<Tally>,
}

impl Posterior {
    /// The posterior mean of α₀.
    pub fn concentration(&self) -> f64 {
        mean(&self.concentrations)
    }
}

/// Samples the posterior of one or more documents, given pre-trained `vectors` `[V, d]` and the
/// words' `frequencies`.
pub fn fit(
    vectors: Tensor<2>,
    frequencies: Vec<f32>,
    counts: &Counts,
    settings: &CstmSettings,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, InvalidSetting> {
    settings.validate()?;
    sampler.validate()?;
    let [words, dim] = vectors.dims();
    let base_measure = vector(frequencies, &run.device);
    let Calibrated { mut model, scale, concentration } =
        calibrate(vectors, base_measure, counts, settings, run);
    let start = if sampler.start == Start::Prior { 1.0 } else { concentration };
    model.set_concentration(start);

    // Control variates make a few draws enough. A small corpus can afford more.
    let draws = (50_000 / counts.documents()).clamp(16, 200).next_multiple_of(DRAWS_PER_SWEEP);
    let schedule = sampler.schedule(dim, draws / 2, draws);
    let batches = Batch::all(counts, words, &run.device);
    let mut gibbs = Gibbs::start(model, &batches, start, settings, sampler, run);
    run.progress.begin("Sampling documents", (schedule.warmup + schedule.draws) * batches.len());
    gibbs.advance(schedule.warmup, schedule.thin);
    gibbs.end_warm_up();
    let concentrations = gibbs.advance(schedule.draws, schedule.thin);

    let Gibbs { mut model, blocks, .. } = gibbs;
    model.set_concentration(mean(&concentrations));
    let tallies = blocks.iter().flat_map(|block| block.chains.tallies()).copied().collect();
    let (means, sds) = blocks.into_iter().filter_map(Block::mean_and_sd).unzip();
    let (means, sds) = (Tensor::cat(means, 0), Tensor::cat(sds, 0));
    Ok(Posterior { model, scale, concentrations, means, sds, schedule, tallies })
}

/// Alternates between the documents' vectors and α₀.
struct Gibbs<'a> {
    model: Cstm,
    blocks: Vec<Block<'a>>,
    concentration: PositiveWalk,
    random: Random,
    warming_up: bool,
    prior: &'a CstmSettings,
    settings: &'a SamplerSettings,
    run: &'a Run<'a>,
}

impl<'a> Gibbs<'a> {
    fn start(
        model: Cstm,
        batches: &'a [Batch],
        concentration: f64,
        prior: &'a CstmSettings,
        settings: &'a SamplerSettings,
        run: &'a Run,
    ) -> Self {
        run.progress.begin("Starting the chains", batches.len());
        let sampler = Sampler::new(&model, settings, run);
        let blocks = (batches.par_iter().with_max_len(1))
            .map(|batch| Block { batch, chains: sampler.start(batch, 0), moments: None })
            .inspect(|_| run.progress.advance(1))
            .collect();
        let width = settings.alpha0_width.map_or(0.0, f64::from);
        let concentration = PositiveWalk { value: concentration, width };
        let random = run.stream("cstm alpha0", &[]);
        Self { model, blocks, concentration, random, warming_up: true, prior, settings, run }
    }

    /// Takes `draws` draws of every document, and returns the draws of α₀ made on the way.
    fn advance(&mut self, draws: usize, thin: usize) -> Vec<f64> {
        let (per_sweep, moves) = match self.settings.alpha0_width {
            Some(_) => (1, 1),
            None if self.warming_up => (DRAWS_PER_SWEEP / 2, 1),
            None => (DRAWS_PER_SWEEP, CONCENTRATION_MOVES),
        };
        let mut concentrations = Vec::new();
        for done in (0..draws).step_by(per_sweep) {
            let (model, settings, run) = (&self.model, self.settings, self.run);
            let sweep = |block: &mut Block<'a>| {
                block.chains.retarget(&model.posterior(block.batch));
                for _ in 0..per_sweep.min(draws - done) {
                    block.draw(model, thin, settings);
                    run.progress.advance(1);
                }
                model.urns(block.chains.state().position.clone(), block.batch)
            };
            let urns: Vec<_> = self.blocks.par_iter_mut().with_max_len(1).map(sweep).collect();
            let conditional = Conditional { urns: &urns, prior: self.prior };
            if self.settings.alpha0_width.is_none()
                && (self.warming_up || self.concentration.width == 0.0)
            {
                let (value, sd) = conditional.mode_and_sd(self.concentration.value);
                self.concentration = PositiveWalk { value, width: 2.4 * sd };
            }
            concentrations.extend(conditional.sample(
                &mut self.concentration,
                moves,
                &mut self.random,
            ));
            self.model.set_concentration(self.concentration.value);
            tracing::debug!("alpha0 {:.1}", self.concentration.value);
        }
        concentrations
    }

    fn end_warm_up(&mut self) {
        self.warming_up = false;
        for block in &mut self.blocks {
            block.chains.end_warm_up();
            block.moments = Some(Moments::new(&block.chains));
        }
    }
}

/// The chains of one batch, and their moments once warm-up has ended.
struct Block<'a> {
    batch: &'a Batch,
    chains: Chains,
    moments: Option<Moments>,
}

impl Block<'_> {
    fn draw(&mut self, model: &Cstm, thin: usize, settings: &SamplerSettings) {
        let target = model.posterior(self.batch);
        (0..thin).for_each(|_| self.chains.step(&target));
        if let Some(moments) = &mut self.moments {
            let state = self.chains.state();
            // The paper's walk is summarised as it is, without help from gradients.
            let gradient = settings.plain_width().is_none().then(|| state.gradient(&target));
            moments.add(&State { gradient, ..state.clone() });
        }
    }

    /// An empty document's posterior is the prior, which needs no estimate.
    fn mean_and_sd(self) -> Option<(Tensor<2>, Tensor<2>)> {
        let (mean, sd) = self.moments?.mean_and_sd();
        let empty =
            self.batch.lengths.clone().equal_elem(0.0).unsqueeze_dim::<2>(1).expand(sd.dims());
        Some((mean.mask_fill(empty.clone(), 0.0), sd.mask_fill(empty, 1.0)))
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
