use burn::tensor::Tensor;
use topicspace_ops::matrix;
use topicspace_run::{Random, standard_normal};

use crate::{LogDensity, State, StepSize};

/// A way to propose moves. [`Chains`](crate::Chains) accepts or rejects them.
pub trait Kernel: Send + Sync {
    /// Evaluates as much of the target as the kernel needs.
    fn state(&self, target: &dyn LogDensity, position: Tensor<2>) -> State;

    /// Whether that includes the gradient.
    fn needs_gradient(&self) -> bool {
        false
    }

    /// The step size that a chain in `dim` dimensions starts with.
    fn step_size(&self, dim: usize) -> StepSize;

    /// Proposes the next state of every chain.
    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal;
}

/// The tuning and the randomness of one move.
pub struct Move<'a> {
    /// How many moves came before.
    pub number: usize,
    /// The rough standard deviation of each coordinate, `[n, d]`: the mass matrix to the power -½.
    pub scale: &'a Tensor<2>,
    /// Each chain's step size, in units of `scale`.
    pub step_sizes: &'a [StepSize],
    /// Each chain's random stream.
    pub streams: &'a mut [Random],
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

/// Standard normal draws in the shape of `like`, each row from its own stream.
pub fn normal_rows(streams: &mut [Random], like: &Tensor<2>) -> Tensor<2> {
    let [rows, dim] = like.dims();
    let mut draws = Vec::with_capacity(rows * dim);
    streams.iter_mut().for_each(|stream| draws.extend(standard_normal(stream).take(dim)));
    matrix(draws, [rows, dim], &like.device())
}
