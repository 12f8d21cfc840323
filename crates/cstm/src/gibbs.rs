//! Algorithm 1: the documents' vectors, the words' if they are free, and α₀, in turn.

use burn::module::Param;
use burn::tensor::{Tensor, TensorData};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::PositiveWalk;
use topicspace_run::{Random, Run};

use crate::block::{Block, SavedBlock, Summary};
use crate::concentration::Conditional;
use crate::model::SavedCstm;
use crate::sampler::{Aim, Sampler};
use crate::word_walk::WordWalk;
use crate::{Batch, Cstm, CstmSettings, SamplerSettings, Schedule};

/// A new α₀ costs every chain a fresh gradient, while its own moves are cheap. So unless its width
/// is fixed, it makes several moves after every few draws. In warm-up it jumps to its mode instead,
/// since steps as short as its narrow posterior would never arrive.
pub(crate) const DRAWS_PER_SWEEP: usize = 4;
const CONCENTRATION_MOVES: usize = 12;

const STAGE: &str = "sampling";

pub(crate) struct Gibbs<'a> {
    model: Cstm,
    blocks: Vec<Block<'a>>,
    free_words: Option<FreeWords>,
    course: Course,
    prior: &'a CstmSettings,
    settings: &'a SamplerSettings,
    run: &'a Run<'a>,
}

/// How far the sampling has come.
#[derive(Clone, Serialize, Deserialize)]
struct Course {
    /// Draws of every document, those of warm-up included.
    done: usize,
    concentration: PositiveWalk,
    /// The draws of α₀ since warm-up.
    concentrations: Vec<f64>,
    random: Random,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    model: SavedCstm,
    chains: Vec<SavedBlock>,
    word_mean: Option<(TensorData, f32)>,
    course: Course,
}

impl<'a> Gibbs<'a> {
    /// Starts the chains, or takes them up where an earlier run left them.
    pub fn start(
        model: Cstm,
        counts: &Counts,
        batches: &'a [Batch],
        word_walk: Option<WordWalk>,
        prior: &'a CstmSettings,
        settings: &'a SamplerSettings,
        run: &'a Run,
    ) -> Self {
        let width = settings.alpha0_width.map_or(0.0, f64::from);
        let concentration = PositiveWalk { value: model.concentration(), width };
        let random = run.stream("cstm alpha0", &[]);
        let course = Course { done: 0, concentration, concentrations: Vec::new(), random };
        let free_words =
            word_walk.map(|walk| FreeWords { walk, mean: model.word_vectors.val(), draws: 0.0 });
        let fresh = Self { model, blocks: Vec::new(), free_words, course, prior, settings, run };
        if let Some(saved) = run.resume(STAGE) {
            return fresh.restore(saved, batches);
        }
        run.progress.begin("Starting the chains", batches.len());
        let sampler = Sampler::new(&fresh.model, counts, settings, Aim::Moments);
        let start = |batch| {
            let streams = Batch::streams(batch, run, "cstm chain", 0);
            Block::new(batch, sampler.start(&fresh.model.posterior(batch), batch, streams, 1.0))
        };
        let blocks = (batches.par_iter().with_max_len(1).map(start))
            .inspect(|_| run.progress.advance(1))
            .collect();
        Self { blocks, ..fresh }
    }

    fn save(&self) -> Saved {
        Saved {
            model: self.model.save(),
            chains: self.blocks.iter().map(Block::save).collect(),
            word_mean: self.free_words.as_ref().map(|words| (words.mean.to_data(), words.draws)),
            course: self.course.clone(),
        }
    }

    fn restore(mut self, saved: Saved, batches: &'a [Batch]) -> Self {
        let model = Cstm::restore(saved.model, &self.run.device);
        let block = |(batch, saved)| Block::restore(saved, batch, &model, self.settings);
        let blocks = batches.par_iter().zip(saved.chains).map(block).collect();
        if let Some((words, (mean, draws))) = self.free_words.as_mut().zip(saved.word_mean) {
            words.mean = Tensor::from_data(mean, &self.run.device);
            words.draws = draws;
        }
        Self { model, blocks, course: saved.course, ..self }
    }

    /// Samples. Returns the model at its posterior mean, the draws of α₀, and each document's summary.
    pub fn run(mut self, schedule: Schedule) -> (Cstm, Vec<f64>, Vec<Summary>) {
        let all = schedule.warmup + schedule.draws;
        self.run.progress.begin("Sampling documents", (all - self.course.done) * self.blocks.len());
        while self.course.done < all {
            if self.course.done == schedule.warmup {
                self.blocks.iter_mut().for_each(Block::end_warm_up);
            }
            self.sweep(schedule);
            self.run.checkpoint(STAGE, || self.save());
        }

        let Self { mut model, blocks, free_words, course: Course { concentrations, .. }, .. } =
            self;
        model.set_concentration(concentrations.iter().sum::<f64>() / concentrations.len() as f64);
        if let Some(words) = free_words {
            model.word_vectors = Param::from_tensor(words.mean);
        }
        (model, concentrations, blocks.into_iter().flat_map(Block::summaries).collect())
    }

    /// Takes a few draws of every document, and then of α₀.
    fn sweep(&mut self, Schedule { warmup, draws, thin }: Schedule) {
        let done = self.course.done;
        let warming_up = self.course.done < warmup;
        let (per_sweep, moves) = match self.settings.alpha0_width {
            Some(_) => (1, 1),
            None if warming_up => (DRAWS_PER_SWEEP / 2, 1),
            None => (DRAWS_PER_SWEEP, CONCENTRATION_MOVES),
        };
        let draws = per_sweep.min(if warming_up { warmup } else { warmup + draws } - done);
        self.move_words(warming_up);
        let model = &self.model;
        let settings = self.settings;
        let run = self.run;
        let sweep = |block: &mut Block<'a>| {
            block.chains.retarget(&model.posterior(block.batch));
            for _ in 0..draws {
                block.draw(model, thin, settings);
                run.progress.advance(1);
            }
            model.urns(block.chains.state().position.clone(), block.batch)
        };
        let urns: Vec<_> = self.blocks.par_iter_mut().with_max_len(1).map(sweep).collect();
        let conditional = Conditional { urns: &urns, prior: self.prior };
        let walk = &mut self.course.concentration;
        if settings.alpha0_width.is_none() && (warming_up || walk.width == 0.0) {
            let (value, sd) = conditional.mode_and_sd(walk.value);
            *walk = PositiveWalk { value, width: 2.4 * sd };
        }
        let concentrations = conditional.sample(walk, moves, &mut self.course.random);
        self.model.set_concentration(walk.value);
        tracing::debug!("alpha0 {:.1}", walk.value);
        run.progress.measure("α₀", walk.value);
        self.course.concentrations.extend(concentrations.into_iter().filter(|_| !warming_up));
        self.course.done += draws;
    }

    fn move_words(&mut self, warming_up: bool) {
        let Some(words) = &mut self.free_words else { return };
        let positions = self.blocks.iter().map(|block| block.chains.state().position.clone());
        let vectors = Tensor::cat(positions.collect(), 0);
        let acceptance = words.walk.sweep(&mut self.model, &vectors, &mut self.course.random);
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
