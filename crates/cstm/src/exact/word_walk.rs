//! The original CSTM's moves: a random walk of each word's coordinates, given the documents'.
//!
//! A move changes one term of every document's Z, so Z is updated rather than summed anew. It also
//! couples the words, so the moves are accepted one after another. That runs on the host in `f64`,
//! since a rare word's term is below what `f32` resolves.

use burn::module::Param;
use burn::tensor::{Device, Tensor};
use rand::RngExt;
use topicspace_corpus::Counts;
use topicspace_ops::{Sparse, log_normalizer, log_rising_factorial, matrix, to_vec};
use topicspace_run::{Random, standard_normal};

use crate::{Cstm, CstmSettings};

/// The most changes of terms that are held at once.
const TILE: usize = 1 << 20;

pub(crate) struct WordWalk {
    /// The counts, `[V, N]`.
    occurrences: Sparse,
    lengths: Vec<f64>,
    width: f32,
    prior_sd: f32,
}

impl WordWalk {
    pub fn new(counts: &Counts, words: usize, settings: &CstmSettings, device: &Device) -> Self {
        let documents = 0..counts.documents();
        let row = |document| counts.entries(document).map(|(word, count)| (word, count as f32));
        Self {
            occurrences: Sparse::from_rows(documents.clone().map(row), words, device)
                .transposed()
                .clone(),
            lengths: documents.map(|document| counts.length(document) as f64).collect(),
            width: settings.word_width,
            prior_sd: settings.word_sd,
        }
    }

    /// Proposes a move of every word, given the documents' `vectors` `[N, d]`. Returns the share
    /// that was accepted.
    pub fn sweep(&self, model: &mut Cstm, vectors: &Tensor<2>, random: &mut Random) -> f32 {
        let old = model.word_vectors.val();
        let [words, dim] = model.dims();
        let device = vectors.device();
        let jumps =
            matrix(standard_normal(random).take(words * dim).collect(), [words, dim], &device)
                * self.width;
        let log_base = model.log_base_measure.val() + model.log_concentration.val();
        let own_gains =
            self.own_gains([old.clone(), old.clone() + jumps.clone()], vectors, &log_base);
        let log_totals = to_vec(log_normalizer(vectors.clone(), old.clone(), log_base.clone()));
        let total = |(&log, &length): (&f32, _)| Total::new(f64::from(log).exp(), length);
        let mut totals = Vec::from_iter(log_totals.iter().zip(&self.lengths).map(total));

        let mut accepted = Vec::new();
        let tile = TILE.div_ceil(self.lengths.len());
        for first in (0..words).step_by(tile) {
            let length = tile.min(words - first);
            let affinities = |table: &Tensor<2>| {
                table.clone().narrow(0, first, length).matmul(vectors.clone().transpose())
            };
            let terms = (affinities(&old)
                + log_base.clone().narrow(0, first, length).unsqueeze_dim(1))
            .exp();
            let changes = to_vec(terms * (affinities(&jumps).exp() - 1.0));
            for (changes, &own_gain) in changes.chunks(self.lengths.len()).zip(&own_gains[first..])
            {
                let gain: f64 =
                    totals.iter().zip(changes).map(|(total, &it)| total.gain(it.into())).sum();
                let accept = random.random::<f64>().ln() < f64::from(own_gain) + gain;
                if accept {
                    totals.iter_mut().zip(changes).for_each(|(total, &it)| total.add(it.into()));
                }
                accepted.push(f32::from(accept));
            }
        }
        let acceptance = accepted.iter().sum::<f32>() / words as f32;
        model.word_vectors =
            Param::from_tensor(old + jumps * matrix(accepted, [words, 1], &device));
        acceptance
    }

    /// What each word gains by its move in the terms that no other word has a part in: its prior,
    /// and its own counts.
    fn own_gains(
        &self,
        tables: [Tensor<2>; 2],
        vectors: &Tensor<2>,
        log_base: &Tensor<1>,
    ) -> Vec<f32> {
        let pattern = self.occurrences.pattern();
        let [(old_counts, old_prior), (new_counts, new_prior)] = tables.map(|table| {
            let log_alpha = pattern.dots(table.clone(), vectors.clone())
                + pattern.spread_rows(log_base.clone());
            let log_prior = (table / self.prior_sd).square().sum_dim(1).squeeze_dim::<1>(1) * -0.5;
            (log_rising_factorial(log_alpha, self.occurrences.values()), log_prior)
        });
        to_vec(pattern.row_sums(new_counts - old_counts) + (new_prior - old_prior))
    }
}

/// A document's `A = α₀ Z`, and the part of its log-likelihood that depends on that.
///
/// Most words change A by very little. Near its anchor, a parabola through three exact values
/// stands in for the two `lgamma`, to about 1e-10 A.
struct Total {
    length: f64,
    anchor: f64,
    /// A less the anchor.
    offset: f64,
    slope: f64,
    half_curvature: f64,
}

impl Total {
    /// How far from the anchor the parabola is used, as a share of it.
    const REACH: f64 = 1e-3;

    fn new(anchor: f64, length: f64) -> Self {
        let step = Self::REACH * anchor;
        let [below, at, above] = [-step, 0.0, step].map(|it| log_likelihood(anchor + it, length));
        let slope = (above - below) / (2.0 * step);
        let half_curvature = (above - 2.0 * at + below) / (2.0 * step * step);
        Self { length, anchor, offset: 0.0, slope, half_curvature }
    }

    fn gain(&self, change: f64) -> f64 {
        if (self.offset + change).abs() <= Self::REACH * self.anchor {
            return change * (self.slope + self.half_curvature * (2.0 * self.offset + change));
        }
        let now = self.anchor + self.offset;
        log_likelihood(now + change, self.length) - log_likelihood(now, self.length)
    }

    fn add(&mut self, change: f64) {
        self.offset += change;
        if self.offset.abs() > Self::REACH / 2.0 * self.anchor {
            *self = Self::new(self.anchor + self.offset, self.length);
        }
    }
}

fn log_likelihood(total: f64, length: f64) -> f64 {
    libm::lgamma(total) - libm::lgamma(total + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_are_exact_near_the_anchor_and_far_from_it() {
        for (start, length) in [(0.5, 3.0), (300.0, 2000.0), (2e4, 10.0), (40.0, 0.0)] {
            let mut total = Total::new(start, length);
            let mut now = start;
            for change in [1e-6, 4e-4, -9e-4, 3e-4, 0.2, -1e-5].map(|share| share * start) {
                let exact = log_likelihood(now + change, length) - log_likelihood(now, length);
                assert!((total.gain(change) - exact).abs() < 1e-7, "{change} at {now}");
                total.add(change);
                now += change;
            }
        }
    }
}
