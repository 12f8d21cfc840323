//! How much a word counts in a document.

use burn::tensor::{Device, Tensor};
use topicspace_corpus::Counts;
use topicspace_ops::{Sparse, matrix, unit_rows};

/// A word that has occurred once is likely to recur, so its repeats say less.
pub fn damped(count: u32) -> f32 {
    1.0 + (count as f32).ln()
}

/// The smoothed inverse document frequency of a word that so many of the documents have.
pub fn rarity(having: usize, documents: usize) -> f32 {
    ((1.0 + documents as f32) / (1 + having) as f32).ln() + 1.0
}

/// Scales a sparse row to this length, unless it is zero.
pub fn set_length(row: &mut [(u32, f32)], length: f32) {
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
        let weight = |having| rarity(having as usize, counts.documents()).powf(power);
        Self {
            counts,
            weights: counts.document_frequencies(words).into_iter().map(weight).collect(),
        }
    }

    /// Weighs each word as given, such as by another corpus's [`weights`](Self::weights).
    pub fn with_weights(counts: &'a Counts, weights: Vec<f32>) -> Self {
        Self { counts, weights }
    }

    /// The same weights for other documents.
    pub fn of(self, counts: &Counts) -> TfIdf<'_> {
        TfIdf::with_weights(counts, self.weights)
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
        unit_rows(self.matrix(&word_vectors.device()).matmul(self.centred(word_vectors)))
    }

    /// The word vectors `[V, d]` at length 1, less their weighted mean over the corpus.
    pub fn centred(&self, word_vectors: Tensor<2>) -> Tensor<2> {
        let mut totals = vec![0.0; self.weights.len()];
        let entries = (0..self.counts.documents()).flat_map(|document| self.row(document));
        entries.for_each(|(word, weight)| totals[word as usize] += f64::from(weight));
        let all = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = totals.iter().map(|total| (total / all) as f32).collect();
        let words = unit_rows(word_vectors);
        words.clone() - matrix(shares, [1, totals.len()], &words.device()).matmul(words)
    }
}
