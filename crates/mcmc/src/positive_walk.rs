use rand::RngExt;
use serde::{Deserialize, Serialize};
use topicspace_run::{Random, standard_normal};

/// Metropolis–Hastings on one positive number, by the multiplicative move `x' = x exp(width · z)`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PositiveWalk {
    /// The present value.
    pub value: f64,
    /// The standard deviation of a move of the value's logarithm.
    pub width: f64,
}

impl PositiveWalk {
    /// Makes one move, and says whether it was accepted. `log_density_ratio` takes the proposed
    /// value, and gives its log density less that of the present one.
    pub fn step(
        &mut self,
        random: &mut Random,
        log_density_ratio: impl FnOnce(f64) -> f64,
    ) -> bool {
        let normal: f32 = standard_normal(random).take(1).sum();
        let log_factor = self.width * f64::from(normal);
        let proposed = self.value * log_factor.exp();
        // The move is symmetric in log x, not in x. The Hastings factor is x' / x.
        let log_ratio = log_density_ratio(proposed) + log_factor;
        let acceptance = if log_ratio.is_finite() { log_ratio.exp().min(1.0) } else { 0.0 };

        let accepted = random.random::<f64>() < acceptance;
        if accepted {
            self.value = proposed;
        }
        accepted
    }
}
