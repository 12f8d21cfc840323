use crate::state::column;
use crate::{Kernel, LogDensity, Move, Proposal, State, StepSize, normal_rows};

/// Random-walk Metropolis with normal proposals.
#[derive(Debug, Clone, Default)]
pub struct RandomWalk {
    /// A fixed width, in units of the chains' scale. By default warm-up tunes one for each chain.
    pub width: Option<f32>,
}

impl Kernel for RandomWalk {
    fn step_size(&self, dim: usize) -> StepSize {
        // The optimum for a normal target in many dimensions.
        let tuned = || StepSize::adaptive(2.38 / (dim as f32).sqrt(), f32::MAX, 0.234);
        self.width.map_or_else(tuned, StepSize::fixed)
    }

    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal {
        let widths = column(how.step_sizes.iter().map(StepSize::value), how.scale);
        let jump = normal_rows(how.streams, how.scale) * how.scale.clone() * widths;
        let state = self.state(target, from.position.clone() + jump);
        let log_ratio = state.log_density.clone() - from.log_density.clone();
        Proposal { state, log_ratio, evaluations: 1, energies: None }
    }
}
