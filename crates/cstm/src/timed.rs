//! Sampling for a given time rather than a given number of draws, so that samplers can be compared.

use std::time::{Duration, Instant};

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, Draws};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{InvalidSetting, Run};

use crate::draws::checked_shape;
use crate::sampler::{Aim, Sampler};
use crate::{Batch, Cstm, SamplerSettings};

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

/// Runs `chains` chains for each document for this long, or until they have four draws. The
/// settings' schedule is not used.
pub fn sample_for(
    time: Duration,
    model: &Cstm,
    counts: &Counts,
    chains: usize,
    settings: &SamplerSettings,
    run: &Run,
) -> Result<Timed, InvalidSetting> {
    let [words, dim] = model.dims();
    let documents = counts.documents();
    let width =
        checked_shape([chains, 4 * LEAST_DRAWS, documents, dim], settings)? / (4 * LEAST_DRAWS);
    let began = Instant::now();
    let batches = Batch::all(counts, words, &run.device);
    let sampler = Sampler::new(model, counts, settings, Aim::Draws);
    let tasks: Vec<_> =
        (0..chains).flat_map(|chain| batches.iter().map(move |batch| (chain, batch))).collect();
    let mut running: Vec<_> = tasks
        .into_par_iter()
        .map(|(chain, batch)| (batch, sampler.start_dispersed(batch, chain, run)))
        .collect();

    run.progress.begin(&format!("Sampling by {}", settings.name()), PROGRESS_STEPS);
    let mut history = History::new(documents * dim);
    let mut kept = Vec::new();
    let mut thin = 1;
    let mut warm = false;
    let mut reported = 0;
    while began.elapsed() < time || kept.len() < LEAST_DRAWS {
        let advance = |(batch, chains): &mut (&Batch, Chains)| {
            (0..thin).for_each(|_| chains.step(&model.posterior(batch)));
            to_vec(chains.state().position.clone())
        };
        let positions: Vec<f32> =
            running.par_iter_mut().with_max_len(1).flat_map_iter(advance).collect();
        history.add(&positions, thin, began.elapsed());
        let used = began.elapsed().div_duration_f64(time).min(1.0);
        if warm {
            kept.push(positions);
        } else if used >= WARM_UP {
            running.iter_mut().for_each(|(_, chains)| chains.end_warm_up());
            warm = true;
        }
        if kept.len() >= (MOST_VALUES / width).max(4 * LEAST_DRAWS) {
            kept = kept.into_iter().rev().step_by(2).rev().collect();
            thin *= 2;
        }
        let done = (used * PROGRESS_STEPS as f64) as usize;
        run.progress.advance(done - std::mem::replace(&mut reported, done));
    }
    let seconds = began.elapsed().as_secs_f64();

    let of_chain = |chain| {
        kept.iter().flat_map(move |draw| &draw[chain * documents * dim..][..documents * dim])
    };
    let draws = Draws {
        shape: [chains, kept.len(), documents, dim],
        values: (0..chains).flat_map(of_chain).copied().collect(),
        tallies: running.iter().flat_map(|(_, chains)| chains.tallies()).copied().collect(),
    };
    Ok(Timed { draws, thin, seconds, estimates: history.estimates([documents, dim], run) })
}

/// Running sums of the positions, with a copy from each time that the moves grew by a quarter.
struct History {
    present: Sums,
    marks: Vec<Sums>,
}

#[derive(Clone)]
struct Sums {
    time: Duration,
    moves: usize,
    weight: f64,
    positions: Vec<f64>,
}

impl History {
    fn new(size: usize) -> Self {
        let present =
            Sums { time: Duration::ZERO, moves: 0, weight: 0.0, positions: vec![0.0; size] };
        Self { marks: vec![present.clone()], present }
    }

    fn add(&mut self, positions: &[f32], moves: usize, time: Duration) {
        if self.marks.last().is_some_and(|mark| 4 * self.present.moves > 5 * mark.moves) {
            self.marks.push(self.present.clone());
        }
        let sums = &mut self.present;
        for chain in positions.chunks(sums.positions.len()) {
            sums.positions
                .iter_mut()
                .zip(chain)
                .for_each(|(sum, &x)| *sum += moves as f64 * f64::from(x));
            sums.weight += moves as f64;
        }
        sums.time = time;
        sums.moves = sums.moves + moves;
    }

    fn estimates(mut self, shape: [usize; 2], run: &Run) -> Vec<Estimate> {
        self.marks.push(self.present);
        let estimate = |end: &Sums| {
            let start =
                &self.marks[self.marks.partition_point(|mark| 2 * mark.moves <= end.moves) - 1];
            let mean = |(end_sum, start_sum): (&f64, &f64)| {
                ((end_sum - start_sum) / (end.weight - start.weight)) as f32
            };
            let means = matrix(
                end.positions.iter().zip(&start.positions).map(mean).collect(),
                shape,
                &run.device,
            );
            Estimate { seconds: end.time.as_secs_f64(), moves: end.moves, means }
        };
        self.marks[1..].iter().map(estimate).collect()
    }
}
