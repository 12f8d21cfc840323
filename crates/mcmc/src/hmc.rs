use burn::tensor::Tensor;
use rand::RngExt;

use crate::state::column;
use crate::{Kernel, LogDensity, Move, Proposal, State, StepSize, normal_rows};

/// The outer kicks of the two-stage integrator of Blanes, Casas and Sanz-Serna. At ¼ a step is two
/// leapfrog steps. This value costs the same two gradients, with far less error in the energy.
const OUTER_KICK: f32 = 0.211_781;
/// Each move's step size varies at random by up to this share.
const JITTER: f32 = 0.15;

/// Hamiltonian Monte Carlo, with paths of varying length.
///
/// On a well-scaled target an orbit takes 2π. A path of a quarter orbit gives an independent draw.
/// One of half an orbit only flips about the mean, which looks perfect on the mean and leaves the
/// variance unmixed. So the moves take 1, 2, … `max_steps` steps in turn, of jittered size.
#[derive(Debug, Clone)]
pub struct Hmc {
    /// The most steps in a path. Each costs two gradients.
    pub max_steps: usize,
    /// The longest path before jitter, in units of the chains' scale.
    pub max_length: f32,
    /// The acceptance rate that warm-up aims for.
    pub target_acceptance: f32,
}

impl Hmc {
    /// Settings for a well-scaled target. Steps shrink as the fourth root of the dimension.
    pub fn for_dim(dim: usize) -> Self {
        let max_steps = (0.6 * (dim as f32).powf(0.25)).ceil().max(2.0) as usize;
        Self { max_steps, max_length: 2.2, target_acceptance: 0.85 }
    }
}

impl Kernel for Hmc {
    fn state(&self, target: &dyn LogDensity, position: Tensor<2>) -> State {
        State::with_gradient_at(target, position)
    }

    fn step_size(&self, dim: usize) -> StepSize {
        let quarter_orbit = std::f32::consts::FRAC_PI_2;
        StepSize::adaptive(3.8 * (dim as f32).powf(-0.25), quarter_orbit, self.target_acceptance)
    }

    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal {
        let steps = 1 + how.number % self.max_steps.max(1);
        let sizes = how.step_sizes.iter().zip(how.streams.iter_mut()).map(|(size, stream)| {
            let jitter = stream.random_range(1.0 - JITTER..1.0 + JITTER);
            size.value().min(self.max_length / steps as f32) * jitter
        });
        // Momentum is in units of the mass's root, so kicks and drifts share one factor.
        let step = column(sizes, how.scale) * how.scale.clone();
        let kick = |state: &State, share: f32| state.gradient(target) * step.clone() * share;
        let initial = normal_rows(how.streams, how.scale);

        let (mut state, mut momentum) = (from.clone(), initial.clone());
        for _ in 0..steps {
            momentum = momentum + kick(&state, OUTER_KICK);
            for share in [1.0 - 2.0 * OUTER_KICK, OUTER_KICK] {
                state = self.state(target, state.position + momentum.clone() * step.clone() * 0.5);
                momentum = momentum + kick(&state, share);
            }
        }
        let [before, after] =
            [initial, momentum].map(|p| p.square().sum_dim(1).squeeze_dim(1) * 0.5);
        // The log densities are large and close, so they are subtracted first.
        let log_ratio = (state.log_density.clone() - from.log_density.clone())
            + (before.clone() - after.clone());
        let energies = Some([before - from.log_density.clone(), after - state.log_density.clone()]);
        Proposal { state, log_ratio, evaluations: 2 * steps, energies }
    }
}
