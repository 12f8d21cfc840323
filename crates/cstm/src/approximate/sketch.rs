//! A cheap stand-in for the posterior, whose Z(u) sums over a document's own words, which it
//! raises most, and a sample of the others.

use burn::tensor::Tensor;
use topicspace_mcmc::LogDensity;
use topicspace_ops::{log_normalizer, select_rows, to_vec, vector};

use crate::model::Urns;
use crate::{Batch, Cstm};

/// About how many words stand for all.
const WORDS: f64 = 2000.0;

pub(crate) struct Sketch {
    pub model: Cstm,
    word_vectors: Tensor<2>,
    log_weights: Tensor<1>,
    /// The share of each word's own weight that the sample lacks, `[V]`. Below 0, it has too much.
    lacking: Tensor<1>,
}

impl Sketch {
    /// A systematic sample. A common word stands for itself, and a rare one for those before it.
    pub fn of(model: Cstm) -> Self {
        let shares = to_vec(model.log_base_measure.val().exp());
        // A rare word's lift varies more, so it is taken more often than its share would say.
        let claim = |&share: &f32| f64::from(share).powf(0.75);
        let spacing = shares.iter().map(claim).sum::<f64>() / WORDS;
        let mut words = Vec::new();
        let mut weights = Vec::new();
        let mut claims = 0.0;
        let mut weight = 0.0;
        let mut lacking = vec![1.0; shares.len()];
        for (word, share) in shares.iter().enumerate() {
            claims += claim(share);
            weight += share;
            if claims >= spacing || word + 1 == shares.len() {
                words.push(word as u32);
                weights.push(weight);
                lacking[word] -= weight / share;
                claims = 0.0;
                weight = 0.0;
            }
        }
        let word_vectors = select_rows(model.word_vectors.val(), &words);
        let [weights, lacking] = [weights, lacking].map(|it| vector(it, &word_vectors.device()));
        Self { model, word_vectors, log_weights: weights.log(), lacking }
    }

    pub fn urns<'b>(&self, vectors: Tensor<2>, batch: &'b Batch) -> Urns<'b> {
        let sampled =
            log_normalizer(vectors.clone(), self.word_vectors.clone(), self.log_weights.clone());
        let mut urns = self.model.urns_with(vectors, batch, sampled);
        let pattern = &batch.pattern;
        let own = urns.log_weights.clone().exp() * pattern.spread_columns(self.lacking.clone());
        urns.log_totals = (urns.log_totals.exp() + pattern.row_sums(own)).log();
        urns
    }

    /// The urns at `vectors`, and the mean word vector under each, `[n, d]`.
    pub fn urns_and_means<'b>(
        &self,
        vectors: Tensor<2>,
        batch: &'b Batch,
    ) -> (Urns<'b>, Tensor<2>) {
        let leaf = vectors.clone().autodiff().require_grad();
        let urns = self.urns(leaf.clone(), batch);
        let means = leaf.grad(&urns.log_totals.clone().sum().backward());
        (urns.without_autodiff(), means.unwrap_or_else(|| vectors.zeros_like()))
    }

    pub fn posterior(&self, batch: &Batch) -> impl LogDensity {
        move |vectors: Tensor<2>| {
            self.model.log_posterior(vectors.clone(), self.urns(vectors, batch))
        }
    }
}
