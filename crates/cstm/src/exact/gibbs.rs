//! Algorithm 1: the documents' vectors, the words' if they are free, and α₀, in turn.

use burn::module::Param;
use burn::tensor::{Tensor, TensorData};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::{Moments, PositiveWalk, SavedChains, SavedMoments};
use topicspace_run::{Cancelled, Random, Run};

use super::driver::{Block, Driver, Layout, Plan};
use super::kernel::kernel;
use super::moments::MomentsCollector;
use super::{Aim, Summary, WordWalk};
use crate::model::{Conditional, SavedCstm};
use crate::{Batch, Cstm, CstmSettings, Error, SamplerSettings, Schedule};

/// A new α₀ costs every chain a fresh gradient, while its own moves are cheap. So unless its width
/// is fixed, it makes several moves after every few draws. In warm-up it jumps to its mode instead,
/// since steps as short as its narrow posterior would never arrive.
pub(crate) const DRAWS_PER_SWEEP: usize = 4;
const CONCENTRATION_MOVES: usize = 12;

const STAGE: &str = "sampling";

/// What is sampled together, and how.
pub(crate) struct Gibbs<'a> {
    pub counts: &'a Counts,
    pub has_free_words: bool,
    pub prior: &'a CstmSettings,
    pub settings: &'a SamplerSettings,
    pub schedule: Schedule,
    pub run: &'a Run<'a>,
}

/// The state of the whole chain.
struct JointChain<'a> {
    model: Cstm,
    documents: Driver<'a, MomentsCollector>,
    free_words: Option<FreeWords>,
    concentration: ConcentrationChain,
}

#[derive(Clone, Serialize, Deserialize)]
struct ConcentrationChain {
    walk: PositiveWalk,
    /// The draws since warm-up.
    draws: Vec<f64>,
    /// Free words draw from it too.
    random: Random,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    model: SavedCstm,
    blocks: Vec<(SavedChains, Option<SavedMoments>)>,
    done: usize,
    word_mean: Option<(TensorData, f32)>,
    concentration: ConcentrationChain,
}

impl Gibbs<'_> {
    /// Samples from this model, or from where an earlier run stopped. Returns the model at its
    /// posterior mean, and each document's summary.
    pub fn sample(&self, model: Cstm) -> Result<(Cstm, Vec<Summary>), Error> {
        let batches = Batch::all(self.counts, model.dims()[0], &self.run.device);
        let mut chain = match self.run.resume(STAGE) {
            Some(saved) => self.restore(saved, &batches)?,
            None => self.start(model, &batches)?,
        };
        self.run
            .progress
            .begin("Sampling documents", chain.documents.draws_left() * self.counts.documents());
        while chain.documents.draws_left() > 0 {
            self.sweep(&mut chain)?;
            self.run.checkpoint(STAGE, || chain.save());
        }

        let JointChain { mut model, documents, free_words, concentration } = chain;
        let draws = concentration.draws;
        model.set_concentration(draws.iter().sum::<f64>() / draws.len() as f64);
        if let Some(words) = free_words {
            model.word_vectors = Param::from_tensor(words.mean);
        }
        Ok((model, documents.blocks.into_iter().flat_map(Summary::of_block).collect()))
    }

    fn start<'b>(&self, model: Cstm, batches: &'b [Batch]) -> Result<JointChain<'b>, Error> {
        let Self { counts, settings, schedule, run, .. } = *self;
        run.progress.begin("Starting the chains", 1);
        let plan = Plan { layout: Layout::Joint, aim: Aim::Moments, settings, schedule };
        let collector = |_: &Batch, _| MomentsCollector::new(settings);
        let documents = Driver::start(&model, counts, batches, plan, collector, run)?;
        run.advance(1)?;
        let width = settings.alpha0_width.map_or(0.0, f64::from);
        let concentration = ConcentrationChain {
            walk: PositiveWalk { value: model.concentration(), width },
            draws: Vec::new(),
            random: run.stream("cstm alpha0", &[]),
        };
        let free_words =
            self.has_free_words.then(|| self.free_words(model.word_vectors.val(), 0.0));
        Ok(JointChain { model, documents, free_words, concentration })
    }

    fn restore<'b>(&self, saved: Saved, batches: &'b [Batch]) -> Result<JointChain<'b>, Error> {
        let Saved { model, blocks, done, word_mean, concentration } = saved;
        let device = &self.run.device;
        let model = Cstm::restore(model, device);
        let restore =
            |(batch, (chains, moments)): (&'b Batch, (SavedChains, Option<SavedMoments>))| {
                let kernel = kernel(self.settings, Aim::Moments, &chains.scale(device))?;
                let chains = chains.restore(kernel, &model.posterior(batch), device);
                let mut collector = MomentsCollector::new(self.settings);
                collector.moments = moments.map(|moments| moments.restore(&chains));
                Ok(Block { batch, chains, collector })
            };
        let blocks = batches.par_iter().zip(blocks).map(restore).collect::<Result<_, Error>>()?;
        let documents = Driver { blocks, schedule: self.schedule, done, is_stale: false };
        let free_words =
            word_mean.map(|(mean, draws)| self.free_words(Tensor::from_data(mean, device), draws));
        Ok(JointChain { model, documents, free_words, concentration })
    }

    fn free_words(&self, mean: Tensor<2>, draws: f32) -> FreeWords {
        let walk = WordWalk::new(self.counts, mean.dims()[0], self.prior, &self.run.device);
        FreeWords { walk, mean, draws }
    }

    /// Takes a few draws of every document, and then of α₀.
    fn sweep(&self, chain: &mut JointChain) -> Result<(), Cancelled> {
        let warm_up_left = self.schedule.warmup.saturating_sub(chain.documents.done);
        let warming_up = warm_up_left > 0;
        let (per_sweep, moves) = match self.settings.alpha0_width {
            Some(_) => (1, 1),
            None if warming_up => (DRAWS_PER_SWEEP / 2, 1),
            None => (DRAWS_PER_SWEEP, CONCENTRATION_MOVES),
        };
        let draws =
            per_sweep.min(if warming_up { warm_up_left } else { chain.documents.draws_left() });
        chain.move_words(warming_up);

        let JointChain { model, documents, concentration, .. } = chain;
        let urns = documents.advance(
            model,
            draws,
            |block| model.urns(block.chains.state().position.clone(), block.batch),
            self.run,
        )?;
        let conditional = Conditional { urns: &urns, prior: self.prior };
        let walk = &mut concentration.walk;
        if self.settings.alpha0_width.is_none() && (warming_up || walk.width == 0.0) {
            let (value, sd) = conditional.mode_and_sd(walk.value);
            *walk = PositiveWalk { value, width: 2.4 * sd };
        }
        let values = conditional.sample(walk, moves, &mut concentration.random);
        concentration.draws.extend(values.into_iter().filter(|_| !warming_up));
        model.set_concentration(walk.value);
        documents.is_stale = true;
        tracing::debug!("alpha0 {:.1}", walk.value);
        self.run.progress.measure("α₀", walk.value);
        Ok(())
    }
}

impl JointChain<'_> {
    fn save(&self) -> Saved {
        let save = |block: &Block<MomentsCollector>| {
            (block.chains.save(), block.collector.moments.as_ref().map(Moments::save))
        };
        Saved {
            model: self.model.save(),
            blocks: self.documents.blocks.iter().map(save).collect(),
            done: self.documents.done,
            word_mean: self.free_words.as_ref().map(|words| (words.mean.to_data(), words.draws)),
            concentration: self.concentration.clone(),
        }
    }

    fn move_words(&mut self, warming_up: bool) {
        let Some(words) = &mut self.free_words else { return };
        let positions =
            self.documents.blocks.iter().map(|block| block.chains.state().position.clone());
        let vectors = Tensor::cat(positions.collect(), 0);
        let acceptance =
            words.walk.sweep(&mut self.model, &vectors, &mut self.concentration.random);
        self.documents.is_stale = true;
        tracing::debug!("{:.0}% of the words moved", 100.0 * acceptance);
        if !warming_up {
            words.draws += 1.0;
            words.mean.inplace(|mean| {
                mean.clone() + (self.model.word_vectors.val() - mean) / words.draws
            });
        }
    }
}

/// The walk of the original CSTM's words, and their mean once warm-up has ended.
struct FreeWords {
    walk: WordWalk,
    mean: Tensor<2>,
    draws: f32,
}
