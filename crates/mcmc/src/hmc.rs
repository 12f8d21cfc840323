use rand::RngExt;
use topicspace_run::Random;

use crate::state::column;
use crate::{Kernel, LogDensity, Move, Proposal, State, StepSize, normal_rows};

/// Each path's length varies at random by up to this share.
pub(crate) const JITTER: f32 = 0.2;

/// Hamiltonian Monte Carlo, with paths of varying length.
///
/// On a well-scaled target an orbit takes 2π. A path of a quarter orbit gives an independent draw.
/// One of half an orbit only flips about the mean, which looks perfect on the mean and leaves the
/// variance unmixed. So a path is a little over a quarter orbit, for the sake of the
/// directions that are wider than their scale, or shorter where warm-up finds that it must be.
///
/// A leapfrog step of size `h` kicks by `tan(h/2)` and drifts by `sin h`, in place of `h/2` and `h`.
/// Those three shears make an exact rotation, so only the target's departure from a normal
/// distribution of the chains' scale costs any acceptance.
#[derive(Debug, Clone)]
pub struct Hmc {
    /// The steps in each chain's path, each of one gradient. A shorter list is repeated.
    pub steps: Vec<usize>,
    /// The longest path before jitter, in units of the chains' scale.
    pub length: f32,
    /// The acceptance rate that warm-up aims for.
    pub target_acceptance: f32,
}

impl Hmc {
    /// Settings for a well-scaled target. Steps shrink as the fourth root of the dimension.
    pub fn for_dim(dim: usize) -> Self {
        let steps = (0.9 * (dim as f32).powf(0.25)).ceil().max(2.0) as usize;
        Self { steps: vec![steps], length: 1.9, target_acceptance: 0.7 }
    }
}

impl Kernel for Hmc {
    fn needs_gradient(&self) -> bool {
        true
    }

    /// What is tuned is the length of the whole path.
    fn step_size(&self, _: usize) -> StepSize {
        StepSize::adaptive(self.length, self.length, self.target_acceptance)
    }

    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal {
        let counts = self.steps.iter().cycle().map(|&count| count.max(1));
        let path = |((length, stream), count): ((&StepSize, &mut Random), _)| {
            let jitter = stream.random_range(1.0 - JITTER..1.0 + JITTER);
            (count, length.value() * jitter / count as f32)
        };
        let paths = how.step_sizes.iter().zip(how.streams.iter_mut()).zip(counts).map(path);
        let paths: Vec<(usize, f32)> = paths.collect();
        let evaluations = paths.iter().map(|&(count, _)| count).max().unwrap_or(0);
        let initial = normal_rows(how.streams, how.scale);

        let mut state = from.clone();
        let mut momentum = initial.clone();
        for step in 0..evaluations {
            // A chain whose path has ended stands still.
            let sizes = paths.iter().map(|&(count, size)| if step < count { size } else { 0.0 });
            let (kicks, drifts): (Vec<_>, Vec<_>) = sizes.map(kick_and_drift).unzip();
            // Momentum is in units of the mass's root, so the scale enters both kicks and drifts.
            let kick = column(kicks.into_iter(), how.scale) * how.scale.clone();
            let drift = column(drifts.into_iter(), how.scale) * how.scale.clone();
            momentum = momentum + state.gradient(target) * kick.clone();
            state = self.state(target, state.position + momentum.clone() * drift);
            momentum = momentum + state.gradient(target) * kick;
        }
        let [before, after] =
            [initial, momentum].map(|p| p.square().sum_dim(1).squeeze_dim(1) * 0.5);
        // The log densities are large and close, so they are subtracted first.
        let log_ratio = (state.log_density.clone() - from.log_density.clone())
            + (before.clone() - after.clone());
        let energies = Some([before - from.log_density.clone(), after - state.log_density.clone()]);
        Proposal { state, log_ratio, evaluations, energies }
    }
}

/// How far a leapfrog step of this size moves the momentum, twice, and the position.
pub(crate) fn kick_and_drift(step_size: f32) -> (f32, f32) {
    ((step_size / 2.0).tan(), step_size.sin())
}
