//! The No-U-Turn sampler (Hoffman and Gelman, 2014), with multinomial sampling (Betancourt, 2017).
//!
//! Each chain's path turns at its own time, so the paths are kept on the host. They all take each
//! step together, and one evaluation of the target serves the whole batch.

mod path;
mod tree;

use burn::tensor::Tensor;
use topicspace_ops::{matrix, to_vec, vector};

use crate::{Kernel, LogDensity, Move, Proposal, State, StepSize, Transition};
use path::Path;
use tree::Point;

/// Where warm-up starts, and the most that it may reach. Longer steps would be accepted on a nearly
/// normal target, but a path would then be past its turn after two of them.
const LONGEST_STEP: f32 = 0.75;

/// Hamiltonian Monte Carlo whose paths double until they turn back. It takes the same leapfrog
/// steps as [`Hmc`](crate::Hmc).
#[derive(Debug, Clone)]
pub struct Nuts {
    /// The most doublings. A path then has up to `2^max_depth - 1` steps.
    pub max_depth: u32,
    /// The mean probability of acceptance along a path that warm-up aims for.
    pub target_acceptance: f32,
}

impl Default for Nuts {
    fn default() -> Self {
        Self { max_depth: 10, target_acceptance: 0.8 }
    }
}

impl Kernel for Nuts {
    fn needs_gradient(&self) -> bool {
        true
    }

    fn step_size(&self, _: usize) -> StepSize {
        StepSize::adaptive(LONGEST_STEP, LONGEST_STEP, self.target_acceptance)
    }

    /// The point that a path chooses needs no further test.
    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal {
        let Transition { state, reports } = self.transition(target, from, how);
        let evaluations = reports.iter().map(|report| report.evaluations).max().unwrap_or(0);
        Proposal { log_ratio: state.log_density.zeros_like(), state, evaluations, energies: None }
    }

    fn transition(&self, target: &dyn LogDensity, from: &State, mut how: Move) -> Transition {
        let shape @ [_, dim] = how.scale.dims();
        let device = how.scale.device();
        let rows = |values: Vec<&[f32]>| matrix(values.concat(), shape, &device);
        let scales = to_vec(how.scale.clone());
        let momenta = to_vec(how.noise());

        let mut paths = Vec::new();
        for (row, (start, random)) in points(from, target).zip(how.streams).enumerate() {
            let start = Point { momentum: momenta[row * dim..][..dim].into(), ..start };
            let scale = &scales[row * dim..][..dim];
            paths.push(Path::new(
                start,
                scale,
                how.step_sizes[row].value(),
                self.max_depth,
                random,
            ));
        }
        while paths.iter().any(Path::is_growing) {
            let positions = rows(paths.iter().map(Path::next_position).collect());
            let reached = points(&self.state(target, positions), target);
            paths.iter_mut().zip(reached).for_each(|(path, point)| path.extend(point));
        }

        let chosen = || paths.iter().map(Path::chosen);
        let state = State {
            position: rows(chosen().map(|point| &point.position[..]).collect()),
            log_density: vector(chosen().map(|point| point.log_density).collect(), &device),
            gradient: Some(rows(chosen().map(|point| &point.gradient[..]).collect())),
        };
        Transition { state, reports: paths.iter().map(Path::report).collect() }
    }
}

/// Each row of a state, without momentum.
fn points(state: &State, target: &dyn LogDensity) -> impl Iterator<Item = Point> + use<> {
    let dim = state.position.dims()[1];
    let rows = |all: Tensor<2>| Vec::from_iter(to_vec(all).chunks(dim).map(Vec::from));
    let pairs = rows(state.position.clone()).into_iter().zip(rows(state.gradient(target)));
    pairs.zip(to_vec(state.log_density.clone())).map(|((position, gradient), log_density)| Point {
        position,
        momentum: Vec::new(),
        gradient,
        log_density,
    })
}
