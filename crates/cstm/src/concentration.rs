//! Sampling α₀ given the documents' vectors (Eq. 14, 15 and 17).

use rayon::prelude::*;
use topicspace_mcmc::{PositiveWalk, StepSize};
use topicspace_ops::to_vec;
use topicspace_run::Random;

use crate::CstmSettings;
use crate::model::Urns;

pub(crate) struct Concentration {
    pub walk: PositiveWalk,
    shape: f64,
    rate: f64,
    random: Random,
}

impl Concentration {
    pub fn new(value: f64, width: StepSize, prior: &CstmSettings, random: Random) -> Self {
        let walk = PositiveWalk { value, width };
        Self { walk, shape: prior.alpha0_shape, rate: prior.alpha0_rate, random }
    }

    /// Makes `moves` moves, and returns the value after each.
    pub fn update(&mut self, urns: &[Urns], moves: usize) -> Vec<f64> {
        let log_likelihoods = |value: f64| -> Vec<f32> {
            urns.par_iter().flat_map_iter(|urns| to_vec(urns.log_likelihood_at(value))).collect()
        };
        let log_prior = |value: f64| (self.shape - 1.0) * value.ln() - self.rate * value;
        let mut present = log_likelihoods(self.walk.value);
        let step = |_| {
            let (value, mut proposed) = (self.walk.value, Vec::new());
            let accepted = self.walk.step(&mut self.random, |new_value| {
                proposed = log_likelihoods(new_value);
                // A corpus's total is too large for f32, so each document's difference comes first.
                let gains = proposed.iter().zip(&present).map(|(new, old)| f64::from(new - old));
                gains.sum::<f64>() + log_prior(new_value) - log_prior(value)
            });
            if accepted {
                present = proposed;
            }
            self.walk.value
        };
        (0..moves).map(step).collect()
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
        let mut chain =
            Concentration::new(1.0, StepSize::fixed(1.2), &prior, run.stream("test", &[]));

        let draws = chain.update(&urns, 20_000);
        let mean = draws.iter().sum::<f64>() / 20_000.0;
        let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / 20_000.0;
        assert!((mean - 6.0).abs() < 0.25 && (variance - 12.0).abs() < 1.5, "{mean}, {variance}");
    }
}
