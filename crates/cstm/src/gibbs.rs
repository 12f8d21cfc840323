//! Algorithm 1: the documents' vectors, the words' if they are free, and α₀, in turn.

use burn::module::Param;
use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_mcmc::{Chains, Moments, PositiveWalk, State};
use topicspace_run::{Random, Run};

use crate::concentration::Conditional;
use crate::sampler::Sampler;
use crate::word_walk::WordWalk;
use crate::{Batch, Cstm, CstmSettings, Posterior, SamplerSettings, Schedule};

/// A new α₀ costs every chain a fresh gradient, while its own moves are cheap. So unless its width
/// is fixed, it makes several moves after every few draws. In warm-up it jumps to its mode instead,
/// since steps as short as its narrow posterior would never arrive.
pub(crate) const DRAWS_PER_SWEEP: usize = 4;
const CONCENTRATION_MOVES: usize = 12;

pub(crate) struct Gibbs<'a> {
    model: Cstm,
    blocks: Vec<Block<'a>>,
    concentration: PositiveWalk,
    free_words: Option<FreeWords>,
    random: Random,
    warming_up: bool,
    prior: &'a CstmSettings,
    settings: &'a SamplerSettings,
    run: &'a Run<'a>,
}

impl<'a> Gibbs<'a> {
    pub fn start(
        model: Cstm,
        batches: &'a [Batch],
        word_walk: Option<WordWalk>,
        prior: &'a CstmSettings,
        settings: &'a SamplerSettings,
        run: &'a Run,
    ) -> Self {
        run.progress.begin("Starting the chains", batches.len());
        let sampler = Sampler::new(&model, settings, run);
        let blocks = (batches.par_iter().with_max_len(1))
            .map(|batch| Block { batch, chains: sampler.start(batch, 0, 1.0), moments: None })
            .inspect(|_| run.progress.advance(1))
            .collect();
        let width = settings.alpha0_width.map_or(0.0, f64::from);
        let concentration = PositiveWalk { value: model.concentration(), width };
        let random = run.stream("cstm alpha0", &[]);
        let free_words =
            word_walk.map(|walk| FreeWords { walk, mean: model.word_vectors.val(), draws: 0.0 });
        Self {
            model,
            blocks,
            concentration,
            free_words,
            random,
            warming_up: true,
            prior,
            settings,
            run,
        }
    }

    /// Samples, and summarises the draws. `scale` is the τ that the model was made with.
    pub fn run(mut self, schedule: Schedule, scale: f32) -> Posterior {
        self.run
            .progress
            .begin("Sampling documents", (schedule.warmup + schedule.draws) * self.blocks.len());
        self.advance(schedule.warmup, schedule.thin);
        self.end_warm_up();
        let concentrations = self.advance(schedule.draws, schedule.thin);

        let Self { mut model, blocks, free_words, .. } = self;
        model.set_concentration(concentrations.iter().sum::<f64>() / concentrations.len() as f64);
        if let Some(words) = free_words {
            model.word_vectors = Param::from_tensor(words.mean);
        }
        let tallies = blocks.iter().flat_map(|block| block.chains.tallies()).copied().collect();
        let (means, sds) = blocks.into_iter().filter_map(Block::mean_and_sd).unzip();
        let (means, sds) = (Tensor::cat(means, 0), Tensor::cat(sds, 0));
        Posterior { model, scale, concentrations, means, sds, schedule, tallies, mixing: None }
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
            self.move_words();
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
            run.progress.measure("α₀", self.concentration.value);
        }
        concentrations
    }

    fn move_words(&mut self) {
        let Some(words) = &mut self.free_words else { return };
        let positions = self.blocks.iter().map(|block| block.chains.state().position.clone());
        let vectors = Tensor::cat(positions.collect(), 0);
        let acceptance = words.walk.sweep(&mut self.model, &vectors, &mut self.random);
        tracing::debug!("{:.0}% of the words moved", 100.0 * acceptance);
        if !self.warming_up {
            words.draws += 1.0;
            words.mean.inplace(|mean| {
                mean.clone() + (self.model.word_vectors.val() - mean) / words.draws
            });
        }
    }

    fn end_warm_up(&mut self) {
        self.warming_up = false;
        for block in &mut self.blocks {
            block.chains.end_warm_up();
            block.moments = Some(Moments::new(&block.chains));
        }
    }
}

/// The walk of the original CSTM's words, and their mean once warm-up has ended.
struct FreeWords {
    walk: WordWalk,
    mean: Tensor<2>,
    draws: f32,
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

    fn mean_and_sd(self) -> Option<(Tensor<2>, Tensor<2>)> {
        Some(self.batch.with_prior_where_empty(self.moments?.mean_and_sd()))
    }
}
