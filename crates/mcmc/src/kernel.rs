use burn::tensor::Tensor;
use rand::RngExt;
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{Random, standard_normal};

use crate::state::column;
use crate::{LogDensity, State, StepSize};

/// A point that loses this much log density, or is not a number, has diverged.
pub(crate) const DIVERGENCE: f32 = 1000.0;

/// A way to move [`Chains`](crate::Chains). `examples/own_kernel.rs` writes one.
pub trait Kernel: Send + Sync {
    /// Whether the kernel follows the gradient.
    fn needs_gradient(&self) -> bool {
        false
    }

    /// Evaluates as much of the target as the kernel needs.
    fn state(&self, target: &dyn LogDensity, position: Tensor<2>) -> State {
        if self.needs_gradient() {
            State::with_gradient_at(target, position)
        } else {
            State::at(target, position)
        }
    }

    /// The step size that a chain in `dim` dimensions starts with.
    fn step_size(&self, dim: usize) -> StepSize;

    /// Proposes the next state of every chain.
    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal;

    /// Moves every chain. By default each accepts or rejects its proposal, by Metropolis–Hastings.
    fn transition(&self, target: &dyn LogDensity, from: &State, how: Move) -> Transition {
        let Move { scale, step_sizes, streams } = how;
        let proposal = self.propose(target, from, Move { scale, step_sizes, streams });
        let energies = proposal.energies.map(|energies| energies.map(to_vec));
        let decide = |(row, log_ratio): (usize, f32)| {
            let diverged = !log_ratio.is_finite() || log_ratio < -DIVERGENCE;
            let probability = if diverged { 0.0 } else { log_ratio.exp().min(1.0) };
            let moved = streams[row].random::<f32>() < probability;
            MoveReport {
                moved,
                probability,
                accepted: f32::from(moved),
                diverged,
                evaluations: proposal.evaluations,
                energy: energies.as_ref().map(|energies| energies[usize::from(moved)][row].into()),
            }
        };
        let reports =
            Vec::from_iter(to_vec(proposal.log_ratio).into_iter().enumerate().map(decide));
        let moved = column(reports.iter().map(|it| f32::from(it.moved)), scale).greater_elem(0.5);
        Transition { state: from.clone().take_rows(moved, proposal.state), reports }
    }
}

/// The tuning and the randomness of one move.
pub struct Move<'a> {
    /// The rough standard deviation of each coordinate, `[n, d]`: the mass matrix to the power -½.
    pub scale: &'a Tensor<2>,
    /// Each chain's step size, in units of `scale`.
    pub step_sizes: &'a [StepSize],
    /// Each chain's random stream.
    pub streams: &'a mut [Random],
}

impl Move<'_> {
    /// Each coordinate's step, `[n, d]`: its chain's step size times its scale.
    pub fn steps(&self) -> Tensor<2> {
        column(self.step_sizes.iter().map(StepSize::value), self.scale) * self.scale.clone()
    }

    /// Standard normal draws, `[n, d]`, each row from its chain's stream.
    pub fn noise(&mut self) -> Tensor<2> {
        normal_rows(self.streams, self.scale)
    }
}

/// A proposed state for every chain.
pub struct Proposal {
    /// Where the chains would go.
    pub state: State,
    /// The log of the Metropolis–Hastings ratio, `[n]`.
    pub log_ratio: Tensor<1>,
    /// How often the target was evaluated.
    pub evaluations: usize,
    /// The total energy before and after, each `[n]`, if the kernel has momentum.
    pub energies: Option<[Tensor<1>; 2]>,
}

/// Where every chain went.
pub struct Transition {
    /// The new state.
    pub state: State,
    /// One for each chain.
    pub reports: Vec<MoveReport>,
}

/// What became of one chain's move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MoveReport {
    /// Whether the chain left its place.
    pub moved: bool,
    /// The probability of acceptance, by which the step size is tuned.
    pub probability: f32,
    /// What counts towards the acceptance rate: 1 or 0 for a single proposal, and the mean
    /// probability for a choice among many.
    pub accepted: f32,
    /// Whether a point overflowed or fell far off the target.
    pub diverged: bool,
    /// How often the target was evaluated.
    pub evaluations: usize,
    /// The total energy afterwards, if the kernel has momentum.
    pub energy: Option<f64>,
}

/// Standard normal draws in the shape of `like`, each row from its own stream.
pub fn normal_rows(streams: &mut [Random], like: &Tensor<2>) -> Tensor<2> {
    let [rows, dim] = like.dims();
    let mut draws = Vec::with_capacity(rows * dim);
    streams.iter_mut().for_each(|stream| draws.extend(standard_normal(stream).take(dim)));
    matrix(draws, [rows, dim], &like.device())
}
