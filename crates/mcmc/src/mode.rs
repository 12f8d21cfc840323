use burn::tensor::Tensor;
use topicspace_ops::to_vec;

use crate::state::{column, row_sums};
use crate::{LogDensity, State};

/// Climbs each row of `start` towards its mode, with one gradient for each of `steps` steps.
///
/// These are Newton steps under the diagonal Hessian `scale⁻²`. Their length is damped by the
/// curvature that the last step met (Barzilai and Borwein), and a step that goes down is undone.
pub fn find_mode(
    target: &dyn LogDensity,
    start: Tensor<2>,
    scale: &Tensor<2>,
    steps: usize,
) -> Tensor<2> {
    let mut dampings = vec![0.7; start.dims()[0]];
    let mut state = State::with_gradient_at(target, start);
    for _ in 0..steps {
        let gradient = state.gradient(target);
        let newton = gradient.clone() * scale.clone().square();
        let step = newton.clone() * column(dampings.iter().copied(), scale);
        let next = State::with_gradient_at(target, state.position.clone() + step);

        let slopes_before = row_sums(newton.clone() * gradient);
        let slopes_after = row_sums(newton * next.gradient(target));
        let gains = to_vec(next.log_density.clone() - state.log_density.clone());
        // Close to the mode the gain is lost in rounding, but a slope that still rises is not.
        let climbed: Vec<bool> = (gains.iter().zip(&slopes_after))
            .map(|(&gain, &slope)| gain.is_finite() && (gain >= 0.0 || slope >= 0.0 && gain > -1.0))
            .collect();
        for (row, damping) in dampings.iter_mut().enumerate() {
            let to_peak = slopes_before[row] / (slopes_before[row] - slopes_after[row]);
            let factor = if to_peak > 0.0 { to_peak.clamp(0.2, 3.0) } else { 2.0 };
            *damping = (*damping * if climbed[row] { factor } else { factor.min(0.5) }).min(10.0);
        }
        state = state.take_rows(&climbed, next);
    }
    state.position
}
