use std::iter::Sum;

use burn::tensor::Tensor;
use rand::RngExt;
use topicspace_ops::to_vec;
use topicspace_run::Random;

use crate::{Kernel, LogDensity, Move, State, StepSize};

/// A proposal that loses this much log density, or is not a number, has diverged.
const DIVERGENCE: f32 = 1000.0;

/// A batch of independent chains, one to a row. They adapt until [`end_warm_up`](Self::end_warm_up).
pub struct Chains {
    kernel: Box<dyn Kernel>,
    state: State,
    scale: Tensor<2>,
    step_sizes: Vec<StepSize>,
    streams: Vec<Random>,
    tallies: Vec<Tally>,
    moves: usize,
}

impl Chains {
    /// Chains that start at the rows of `start` `[n, d]`, each with one of the `streams`.
    /// `scale` `[n, d]` preconditions them: it is each coordinate's rough standard deviation.
    pub fn new(
        kernel: Box<dyn Kernel>,
        target: &dyn LogDensity,
        start: Tensor<2>,
        scale: Tensor<2>,
        streams: Vec<Random>,
    ) -> Self {
        let [rows, dim] = start.dims();
        assert_eq!(
            (scale.dims(), streams.len()),
            ([rows, dim], rows),
            "one scale and stream a row"
        );
        Self {
            state: kernel.state(target, start),
            step_sizes: vec![kernel.step_size(dim); rows],
            kernel,
            scale,
            streams,
            tallies: vec![Tally::default(); rows],
            moves: 0,
        }
    }

    /// Proposes a move for every chain, and accepts or rejects each on its own.
    pub fn step(&mut self, target: &dyn LogDensity) {
        let Self { scale, step_sizes, streams, .. } = self;
        let how = Move { number: self.moves, scale, step_sizes, streams };
        let proposal = self.kernel.propose(target, &self.state, how);
        let mut accepted = Vec::with_capacity(streams.len());
        for (row, log_ratio) in to_vec(proposal.log_ratio).into_iter().enumerate() {
            let diverged = !log_ratio.is_finite() || log_ratio < -DIVERGENCE;
            let acceptance = if diverged { 0.0 } else { log_ratio.exp().min(1.0) };
            accepted.push(streams[row].random::<f32>() < acceptance);
            step_sizes[row].observe(acceptance);
            self.tallies[row].add(accepted[row], diverged);
        }
        self.state = self.state.clone().take_rows(&accepted, proposal.state);
        self.moves += 1;
    }

    /// Fixes the step sizes and clears the tallies.
    pub fn end_warm_up(&mut self) {
        self.step_sizes.iter_mut().for_each(StepSize::freeze);
        self.tallies.fill(Tally::default());
    }

    /// Evaluates the state afresh. Call it whenever the target changes between steps.
    pub fn retarget(&mut self, target: &dyn LogDensity) {
        self.state = self.kernel.state(target, self.state.position.clone());
    }

    /// Where the chains are.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The preconditioner that the chains were given.
    pub fn scale(&self) -> &Tensor<2> {
        &self.scale
    }

    /// What became of each chain's proposals since warm-up ended.
    pub fn tallies(&self) -> &[Tally] {
        &self.tallies
    }
}

/// What became of some proposals.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many were made.
    pub proposed: u64,
    /// How many were accepted.
    pub accepted: u64,
    /// How many overflowed or fell far off the target. They count as rejected.
    pub divergent: u64,
}

impl Tally {
    /// The share that was accepted.
    pub fn acceptance(&self) -> f64 {
        self.accepted as f64 / self.proposed.max(1) as f64
    }

    fn add(&mut self, accepted: bool, diverged: bool) {
        self.proposed += 1;
        self.accepted += u64::from(accepted);
        self.divergent += u64::from(diverged);
    }
}

impl<'a> Sum<&'a Tally> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            proposed: sum.proposed + tally.proposed,
            accepted: sum.accepted + tally.accepted,
            divergent: sum.divergent + tally.divergent,
        })
    }
}
