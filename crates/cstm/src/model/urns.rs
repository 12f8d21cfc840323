use burn::tensor::Tensor;
use topicspace_ops::{log_rising_factorial, log_rising_factorial_slope};

use super::log_of;
use crate::Batch;

/// Documents' urns without the factor α₀, which can then vary with no pass over the vocabulary.
pub(crate) struct Urns<'a> {
    pub batch: &'a Batch,
    /// `log G_v + ψ_v · u` for the words that occur.
    pub log_weights: Tensor<1>,
    /// `log Z(u)`: the same, summed over all words.
    pub log_totals: Tensor<1>,
}

impl Urns<'_> {
    pub fn without_autodiff(self) -> Self {
        let [log_weights, log_totals] =
            [self.log_weights, self.log_totals].map(Tensor::without_autodiff);
        Self { log_weights, log_totals, ..self }
    }

    /// The Pólya log-likelihood of each document (Eq. 1).
    pub fn log_likelihood(&self, log_concentration: Tensor<1>) -> Tensor<1> {
        let Batch { pattern, counts, lengths, .. } = self.batch;
        let words = self.log_weights.clone() + log_concentration.clone();
        let totals = self.log_totals.clone() + log_concentration;
        pattern.row_sums(log_rising_factorial(words, counts.clone()))
            - log_rising_factorial(totals, lengths.clone())
    }

    /// The [`log_likelihood`](Self::log_likelihood) under this α₀.
    pub fn log_likelihood_at(&self, concentration: f64) -> Tensor<1> {
        self.log_likelihood(log_of(concentration, &self.log_totals))
    }

    /// `c = A (ψ(A + n) - ψ(A))`, `[n, 1]`: how many independent tokens each document is worth,
    /// once repeats are discounted.
    pub fn effective_lengths(&self, log_concentration: Tensor<1>) -> Tensor<2> {
        let totals = self.log_totals.clone() + log_concentration;
        log_rising_factorial_slope(totals, self.batch.lengths.clone()).unsqueeze_dim(1)
    }
}
