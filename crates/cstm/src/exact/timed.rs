//! Sampling for a given time rather than a given number of draws, so that samplers can be compared.

use std::time::{Duration, Instant};

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, Draws, LogDensity};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{Run, check};

use super::Aim;
use super::draws::checked_size;
use super::driver::{Block, Collector, Driver, Layout, Plan};
use crate::{Batch, DocumentModel, Error, SamplerSettings, Schedule};

/// The share of the time that is warm-up.
const WARM_UP: f64 = 0.1;
/// Once the draws hold this many numbers, every second one is dropped.
const MOST_VALUES: usize = 1 << 25;
const LEAST_DRAWS: usize = 4;
const PROGRESS_STEPS: usize = 100;

/// What a sampler did in its time.
#[derive(Debug, Clone)]
pub struct Timed {
    /// The draws after warm-up.
    pub draws: Draws,
    /// The moves from one draw to the next.
    pub thin: usize,
    /// The wall time, with the start and the warm-up.
    pub seconds: f64,
    /// The estimates along the way, at growing intervals.
    pub estimates: Vec<Estimate>,
}

/// The documents' posterior means, as they would be estimated at some moment.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// The time since the start.
    pub seconds: f64,
    /// The moves that each chain had made.
    pub moves: usize,
    /// The mean over all chains and about the later half of their moves, `[N, d]`.
    pub means: Tensor<2>,
}

/// Runs `chains` chains for each of one or more documents for this long, or until they have four
/// draws. The settings' schedule is not used.
pub fn sample_for(
    time: Duration,
    model: &dyn DocumentModel,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Timed, Error> {
    let [words, dim] = model.dims();
    let documents = counts.documents();
    check("documents", documents, 1..=usize::MAX)?;
    checked_size([chains, 4 * LEAST_DRAWS, documents, dim], settings)?;
    let most_draws = (MOST_VALUES / (chains * documents * dim)).max(4 * LEAST_DRAWS);

    run.progress.begin(&format!("Sampling by {}", settings.name()), PROGRESS_STEPS);
    let began = Instant::now();
    let silent = run.silent();
    let batches = Batch::all(counts, words, &run.device);
    // The clock ends warm-up.
    let schedule = Schedule { warmup: usize::MAX, draws: 0, thin: 1 };
    let plan = Plan { layout: Layout::Several(chains), aim: Aim::Draws, settings, schedule };
    let collector = |batch: &Batch, _| TraceCollector::new(batch.documents.len() * dim, began);
    let mut driver = Driver::start(model, counts, &batches, plan, collector, &silent)?;

    let mut kept = 0;
    let mut reported = 0;
    while began.elapsed() < time || kept < LEAST_DRAWS {
        if kept >= most_draws {
            driver.schedule.thin *= 2;
            driver.blocks.iter_mut().for_each(|block| block.collector.thin_out());
        }
        driver.advance(model, 1, |_| (), &silent)?;
        kept = driver.blocks[0].collector.draws.len();
        let used = began.elapsed().div_duration_f64(time).min(1.0);
        if used >= WARM_UP {
            driver.schedule.warmup = driver.schedule.warmup.min(driver.done);
        }
        let done = (used * PROGRESS_STEPS as f64) as usize;
        run.progress.advance(done - std::mem::replace(&mut reported, done));
    }
    let seconds = began.elapsed().as_secs_f64();

    driver.blocks.iter_mut().for_each(|block| block.collector.mark());
    let mut values = Vec::with_capacity(chains * kept * documents * dim);
    for chain in driver.blocks.chunks(batches.len()) {
        for draw in 0..kept {
            chain.iter().for_each(|block| values.extend(&block.collector.draws[draw]));
        }
    }
    Ok(Timed {
        draws: Draws { shape: [chains, kept, documents, dim], values, tallies: driver.tallies() },
        thin: driver.schedule.thin,
        seconds,
        estimates: estimates(&driver.blocks, chains, [documents, dim], run),
    })
}

/// A block's draws, and the running sum of its positions from the start.
struct TraceCollector {
    draws: Vec<Vec<f32>>,
    thin: usize,
    began: Instant,
    moves: usize,
    sums: Vec<f64>,
    /// One from each time that the moves grew by a quarter.
    marks: Vec<Mark>,
}

struct Mark {
    time: Duration,
    moves: usize,
    sums: Vec<f32>,
}

impl TraceCollector {
    fn new(size: usize, began: Instant) -> Self {
        let start = Mark { time: Duration::ZERO, moves: 0, sums: vec![0.0; size] };
        Self {
            draws: Vec::new(),
            thin: 1,
            began,
            moves: 0,
            sums: vec![0.0; size],
            marks: vec![start],
        }
    }

    fn add(&mut self, chains: &Chains) -> Vec<f32> {
        let positions = to_vec(chains.state().position.clone());
        for (sum, &position) in self.sums.iter_mut().zip(&positions) {
            *sum += self.thin as f64 * f64::from(position);
        }
        self.moves += self.thin;
        if self.marks.last().is_some_and(|mark| 4 * self.moves > 5 * mark.moves) {
            self.mark();
        }
        positions
    }

    fn mark(&mut self) {
        self.marks.pop_if(|mark| mark.moves == self.moves);
        let sums = self.sums.iter().map(|&sum| sum as f32).collect();
        self.marks.push(Mark { time: self.began.elapsed(), moves: self.moves, sums });
    }

    fn thin_out(&mut self) {
        self.draws = std::mem::take(&mut self.draws).into_iter().rev().step_by(2).rev().collect();
        self.thin *= 2;
    }
}

impl Collector for TraceCollector {
    fn warm_up(&mut self, chains: &Chains) {
        self.add(chains);
    }

    fn keep(&mut self, chains: &Chains, _: &dyn LogDensity) {
        let positions = self.add(chains);
        self.draws.push(positions);
    }
}

/// An estimate for each mark. All blocks have made theirs after the same moves.
fn estimates(
    blocks: &[Block<TraceCollector>],
    chains: usize,
    [documents, dim]: [usize; 2],
    run: &Run,
) -> Vec<Estimate> {
    let marks = &blocks[0].collector.marks;
    let estimate = |end: usize| {
        let start = marks.partition_point(|mark| 2 * mark.moves <= marks[end].moves) - 1;
        let weight = (chains * (marks[end].moves - marks[start].moves)) as f32;
        let mut means = vec![0.0; documents * dim];
        let mut time = Duration::ZERO;
        for Block { batch, collector, .. } in blocks {
            let sums = collector.marks[end].sums.iter().zip(&collector.marks[start].sums);
            for (mean, (later, earlier)) in means[batch.documents[0] * dim..].iter_mut().zip(sums) {
                *mean += (later - earlier) / weight;
            }
            time = time.max(collector.marks[end].time);
        }
        let means = matrix(means, [documents, dim], &run.device);
        Estimate { seconds: time.as_secs_f64(), moves: marks[end].moves, means }
    };
    (1..marks.len()).map(estimate).collect()
}
