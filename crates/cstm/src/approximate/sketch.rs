//! A cheap stand-in for the posterior, whose Z(u) sums over a document's own words, which it
//! raises most, and a sample of the others.

use burn::tensor::Tensor;
use topicspace_mcmc::{LogDensity, State};
use topicspace_ops::{log_normalizer, select_rows, to_vec, vector};

use crate::model::Urns;
use crate::{Batch, Cstm};

/// About how many words stand for all.
const WORDS: f64 = 2000.0;

pub(crate) struct Sketch<'a> {
    model: &'a Cstm,
    word_vectors: Tensor<2>,
    log_weights: Tensor<1>,
    /// The share of each word's own weight that the sample lacks, `[V]`. Below 0, it has too much.
    lacking: Tensor<1>,
}

impl<'a> Sketch<'a> {
    /// A systematic sample. A common word stands for itself, and a rare one for those before it.
    pub fn of(model: &'a Cstm) -> Self {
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

    pub fn posterior(&self, batch: &Batch) -> impl LogDensity {
        move |vectors: Tensor<2>| {
            self.model.log_posterior(vectors.clone(), self.urns(vectors, batch))
        }
    }

    /// The same, tilted so that it has the exact gradient at `position`.
    pub fn posterior_near<'b>(
        &'b self,
        position: &Tensor<2>,
        batch: &'b Batch,
    ) -> impl LogDensity + use<'a, 'b> {
        let gradient = |target| State::with_gradient_at(target, position.clone()).gradient(target);
        let rough = self.posterior(batch);
        let tilt = gradient(&self.model.posterior(batch)) - gradient(&rough);
        move |vectors: Tensor<2>| {
            (vectors.clone() * tilt.clone()).sum_dim(1).squeeze_dim(1) + rough.log_density(vectors)
        }
    }
}
