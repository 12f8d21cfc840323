//! The one loop over chains.

use rand::Rng;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, LogDensity, Tally};
use topicspace_run::{Cancelled, Random, Run, stream};

use super::{Aim, StartingPoint};
use crate::document_model::posterior;
use crate::{Batch, DocumentModel, Error, SamplerSettings, Schedule};

/// Chains that are to be compared start wider than the posterior, so that their agreement says
/// something.
const DISPERSED: f32 = 1.5;

/// Keeps what is wanted of one block's draws.
pub(super) trait Collector: Send {
    /// Sees a draw of warm-up.
    fn warm_up(&mut self, _chains: &Chains) {}

    /// Warm-up has just ended.
    fn begin(&mut self, _chains: &Chains) {}

    /// Sees a draw that counts.
    fn keep(&mut self, chains: &Chains, target: &dyn LogDensity);
}

/// The chains that each document gets.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// One, as part of a corpus.
    Joint,
    /// One that depends on no other document, nor on its position among them.
    Alone,
    /// So many, to be compared with each other.
    Several(usize),
}

/// How chains are run.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub layout: Layout,
    pub aim: Aim,
    pub settings: &'a SamplerSettings,
    pub schedule: Schedule,
}

/// One chain for each document of a batch.
pub(super) struct Block<'a, C> {
    pub batch: &'a Batch,
    pub chains: Chains,
    pub collector: C,
}

/// Runs blocks in parallel. They are in order of chain, and then of batch.
pub(super) struct Driver<'a, C> {
    pub blocks: Vec<Block<'a, C>>,
    pub schedule: Schedule,
    /// Draws so far, those of warm-up included.
    pub done: usize,
    /// Whether the model has changed since the last draw.
    pub is_stale: bool,
}

impl<'a, C: Collector> Driver<'a, C> {
    /// Starts chains on the `batches` of `counts`. `collector` is given a batch and a chain's number.
    pub fn start(
        model: &dyn DocumentModel,
        counts: &Counts,
        batches: &'a [Batch],
        Plan { layout, aim, settings, schedule }: Plan,
        collector: impl Fn(&Batch, usize) -> C + Sync,
        run: &Run,
    ) -> Result<Self, Error> {
        let dim = model.dims()[1];
        let points = StartingPoint::of_each(
            batches,
            counts,
            &*model.approximation(),
            dim,
            settings.start,
            run,
        )?;
        let (chains, dispersion) = match layout {
            Layout::Joint | Layout::Alone => (1, 1.0),
            Layout::Several(chains) => (chains, DISPERSED),
        };
        let start = |block: usize| {
            run.cancel.check()?;
            let chain = block / batches.len();
            let batch = &batches[block % batches.len()];
            let streams = match layout {
                Layout::Alone => streams_by_words(counts, batch, run),
                Layout::Joint | Layout::Several(_) => batch.streams(run, "cstm chain", chain),
            };
            let point = &points[block % batches.len()];
            let chains =
                point.chains(&posterior(model, batch), streams, dispersion, settings, aim)?;
            Ok(Block { batch, chains, collector: collector(batch, chain) })
        };
        let blocks = (0..chains * batches.len()).into_par_iter().with_max_len(1).map(start);
        Ok(Self {
            blocks: blocks.collect::<Result<_, Error>>()?,
            schedule,
            done: 0,
            is_stale: false,
        })
    }

    /// Takes so many more draws, each a step of progress for each chain. Returns what `afterwards`
    /// makes of each block.
    pub fn advance<T: Send>(
        &mut self,
        model: &dyn DocumentModel,
        draws: usize,
        afterwards: impl Fn(&Block<'a, C>) -> T + Sync,
        run: &Run,
    ) -> Result<Vec<T>, Cancelled> {
        let Schedule { warmup, thin, .. } = self.schedule;
        let numbers = self.done..self.done + draws;
        let is_stale = std::mem::take(&mut self.is_stale);
        self.done += draws;
        let advance = |block: &mut Block<'a, C>| {
            run.cancel.check()?;
            let Block { batch, chains, collector } = block;
            let target = posterior(model, batch);
            if is_stale {
                chains.retarget(&target);
            }
            for number in numbers.clone() {
                if number == warmup {
                    chains.end_warm_up();
                    collector.begin(chains);
                }
                for _ in 0..thin {
                    run.cancel.check()?;
                    chains.step(&target);
                }
                if number < warmup {
                    collector.warm_up(chains);
                } else {
                    collector.keep(chains, &target);
                }
                run.progress.advance(batch.documents.len());
            }
            drop(target);
            Ok(afterwards(block))
        };
        self.blocks.par_iter_mut().with_max_len(1).map(advance).collect()
    }

    /// Takes the rest of the schedule's draws.
    pub fn finish(&mut self, model: &dyn DocumentModel, run: &Run) -> Result<(), Cancelled> {
        self.advance(model, self.draws_left(), |_| (), run).map(drop)
    }

    pub fn draws_left(&self) -> usize {
        self.schedule.warmup + self.schedule.draws - self.done
    }

    pub fn tallies(&self) -> Vec<Tally> {
        self.blocks.iter().flat_map(|block| block.chains.tallies()).copied().collect()
    }
}

fn streams_by_words(counts: &Counts, batch: &Batch, run: &Run) -> Vec<Random> {
    let of_document = |&document: &usize| {
        let entries =
            counts.entries(document).map(|(word, n)| u64::from(word) << 32 | u64::from(n));
        let fingerprint = stream(0, "words", &Vec::from_iter(entries)).next_u64();
        run.stream("cstm lone chain", &[fingerprint])
    };
    batch.documents.iter().map(of_document).collect()
}
