//! Sampling α₀ given the documents' vectors (Eq. 14, 15 and 17).

use rayon::prelude::*;
use topicspace_mcmc::PositiveWalk;
use topicspace_ops::to_vec;
use topicspace_run::Random;

use crate::CstmSettings;
use crate::model::Urns;

/// The spacing in log α₀ of the three points from which slope and curvature are read.
const PROBE: f64 = 0.1;
const NEWTON_STEPS: usize = 8;

/// The posterior of α₀ when the documents' vectors are held fixed.
pub(crate) struct Conditional<'a> {
    pub urns: &'a [Urns<'a>],
    pub prior: &'a CstmSettings,
}

/// The terms of the log density at one value of α₀.
struct Terms {
    documents: Vec<f32>,
    prior: f64,
}

impl Terms {
    /// A corpus's total is too large for `f32`, so each document's difference is taken first.
    fn gain_over(&self, other: &Self) -> f64 {
        let gains =
            self.documents.iter().zip(&other.documents).map(|(new, old)| f64::from(new - old));
        gains.sum::<f64>() + self.prior - other.prior
    }
}

impl Conditional<'_> {
    /// Makes `moves` Metropolis–Hastings moves, and returns the value after each.
    pub fn sample(&self, walk: &mut PositiveWalk, moves: usize, random: &mut Random) -> Vec<f64> {
        let mut present = self.terms(walk.value);
        let step = |_| {
            let mut proposed = None;
            if walk.step(random, |value| proposed.insert(self.terms(value)).gain_over(&present)) {
                proposed.into_iter().for_each(|terms| present = terms);
            }
            walk.value
        };
        (0..moves).map(step).collect()
    }

    /// The α₀ at the mode of log α₀, by Newton's method, and the standard deviation of log α₀.
    pub fn mode_and_sd(&self, start: f64) -> (f64, f64) {
        let mut value = start;
        let mut sd = 1.0;
        for _ in 0..NEWTON_STEPS {
            let here = self.terms(value);
            let [down, up] =
                [-PROBE, PROBE].map(|step| self.terms(value * step.exp()).gain_over(&here) + step);
            let precision = (-(up + down) / PROBE.powi(2)).max(0.25);
            let step = ((up - down) / (2.0 * PROBE) / precision).clamp(-1.0, 1.0);
            value *= step.exp();
            sd = precision.powf(-0.5);
            if step.abs() < PROBE {
                break;
            }
        }
        (value, sd)
    }

    fn terms(&self, value: f64) -> Terms {
        let of_batch = |urns: &Urns| to_vec(urns.log_likelihood_at(value));
        Terms {
            documents: self.urns.par_iter().flat_map_iter(of_batch).collect(),
            prior: (self.prior.alpha0_shape - 1.0) * value.ln() - self.prior.alpha0_rate * value,
        }
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Tensor;
    use topicspace_corpus::Counts;
    use topicspace_run::Run;

    use super::*;
    use crate::{Batch, Cstm};

    /// Without the Hastings factor the chain would follow Gamma(2, ½), whose mean is 4.
    #[test]
    fn without_data_the_chain_follows_the_prior() {
        let run = Run::default();
        let model =
            Cstm::new(Tensor::zeros([1, 1], &run.device), Tensor::ones([1], &run.device), 1.0);
        let batch = Batch::new(&Counts::of(&[[]]), &[0], 1, &run.device);
        let urns = [model.urns(Tensor::zeros([1, 1], &run.device), &batch)];
        let prior = CstmSettings { alpha0_shape: 3.0, alpha0_rate: 0.5, ..CstmSettings::default() };
        let conditional = Conditional { urns: &urns, prior: &prior };
        let (mode, sd) = conditional.mode_and_sd(1.0);
        assert!((mode - 6.0).abs() < 0.1 && (sd - 3f64.powf(-0.5)).abs() < 0.05, "{mode}, {sd}");
        let mut walk = PositiveWalk { value: 1.0, width: 1.2 };

        let draws = conditional.sample(&mut walk, 20_000, &mut run.stream("test", &[]));
        let mean = draws.iter().sum::<f64>() / 20_000.0;
        let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / 20_000.0;
        assert!((mean - 6.0).abs() < 0.25 && (variance - 12.0).abs() < 1.5, "{mean}, {variance}");
    }
}
