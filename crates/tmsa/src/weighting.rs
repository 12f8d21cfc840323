//! How much a word counts in a document.

use burn::tensor::{Device, Tensor};
use topicspace_corpus::Counts;
use topicspace_ops::{Sparse, unit_rows};

/// A word that has occurred once is likely to recur, so its repeats say less.
pub(crate) fn damped(count: u32) -> f32 {
    1.0 + (count as f32).ln()
}

/// Scales a sparse row to this length, unless it is zero.
pub(crate) fn set_length(row: &mut [(u32, f32)], length: f32) {
    let squares: f32 = row.iter().map(|(_, value)| value * value).sum();
    let factor = if squares > 0.0 { length / squares.sqrt() } else { 0.0 };
    row.iter_mut().for_each(|(_, value)| *value *= factor);
}

/// Documents as rows of length 1, in which rare words and first occurrences count for more.
#[derive(Debug, Clone)]
pub struct TfIdf<'a> {
    counts: &'a Counts,
    weights: Vec<f32>,
}

impl<'a> TfIdf<'a> {
    /// Weighs each of `words` words by its smoothed inverse document frequency to this `power`.
    pub fn new(counts: &'a Counts, words: usize, power: f32) -> Self {
        let documents = counts.documents() as f32;
        let rarity =
            |frequency| (((1.0 + documents) / (1 + frequency) as f32).ln() + 1.0).powf(power);
        Self {
            counts,
            weights: counts.document_frequencies(words).into_iter().map(rarity).collect(),
        }
    }

    /// Weighs each word as given, such as by another corpus's [`weights`](Self::weights).
    pub fn with_weights(counts: &'a Counts, weights: Vec<f32>) -> Self {
        Self { counts, weights }
    }

    /// Each word's weight.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// One document's words and their weights.
    pub fn row(&self, document: usize) -> Vec<(u32, f32)> {
        let weigh = |(word, count)| (word, damped(count) * self.weights[word as usize]);
        let mut row: Vec<_> = self.counts.entries(document).map(weigh).collect();
        set_length(&mut row, 1.0);
        row
    }

    /// All documents, `[N, V]`.
    pub fn matrix(&self, device: &Device) -> Sparse {
        let rows = (0..self.counts.documents()).map(|document| self.row(document));
        Sparse::from_rows(rows, self.weights.len(), device)
    }

    /// The direction from the corpus's mean word vector to each document's: `[V, d]` to `[N, d]`.
    pub fn directions(&self, word_vectors: Tensor<2>) -> Tensor<2> {
        let (documents, words) = (self.matrix(&word_vectors.device()), unit_rows(word_vectors));
        let totals = documents.pattern().row_sums(documents.values()).unsqueeze_dim::<2>(1);
        let sums = documents.matmul(words);
        let mean = sums.clone().sum_dim(0) / totals.clone().sum_dim(0).clamp_min(f32::MIN_POSITIVE);
        unit_rows(sums - totals * mean)
    }
}
