use burn::tensor::Tensor;

use crate::{LogDensity, State};

/// Climbs each row of `start` towards its mode, with one gradient for each of `steps` steps.
///
/// These are Newton steps under the diagonal Hessian `scale⁻²`. Their length is damped by the
/// curvature that the last step met (Barzilai and Borwein), and a step that goes down is undone.
///
/// # Panics
/// If the target has [`NoGradient`](crate::NoGradient).
pub fn find_mode(
    target: &dyn LogDensity,
    start: Tensor<2>,
    scale: &Tensor<2>,
    steps: usize,
) -> Tensor<2> {
    State::with_gradient_at(target, start).climb(target, scale, steps).position
}

impl State {
    /// [`find_mode`] from a state that is already evaluated.
    pub fn climb(self, target: &dyn LogDensity, scale: &Tensor<2>, steps: usize) -> Self {
        let mut dampings = scale.clone().narrow(1, 0, 1).full_like(0.7);
        let mut state = self;
        for _ in 0..steps {
            let gradient = state.gradient(target);
            let newton = gradient.clone() * scale.clone().square();
            let step = newton.clone() * dampings.clone();
            let next = State::with_gradient_at(target, state.position.clone() + step);

            let [before, after] = [gradient, next.gradient(target)]
                .map(|gradient| (newton.clone() * gradient).sum_dim(1));
            let gains =
                (next.log_density.clone() - state.log_density.clone()).unsqueeze_dim::<2>(1);
            // Close to the mode the gain is lost in rounding, but a slope that still rises is not.
            let least_gains =
                gains.zeros_like().mask_fill(after.clone().greater_equal_elem(0.0), -1.0);
            let climbed =
                gains.clone().greater_equal(least_gains).bool_and(gains.lower_elem(f32::MAX));

            let to_peak = before.clone() / (before - after);
            let factors = (to_peak.full_like(2.0))
                .mask_where(to_peak.clone().greater_elem(0.0), to_peak.clamp(0.2, 3.0));
            let factors = factors.clone().clamp_max(0.5).mask_where(climbed.clone(), factors);
            dampings = (dampings * factors).clamp_max(10.0);
            state = state.take_rows(climbed, next);
        }
        state
    }
}
