//! Variational inference of documents' topic shares, with the topics held fixed.
//!
//! A document's shares get a Dirichlet with parameters θ, and each token a distribution π over the
//! topics. π is never stored, so the updates are two sparse products:
//!
//! ```text
//! π_wk ∝ exp(ψ(θ_k)) β_kw        θ_k = α + Σ_w n_w π_wk
//! ```

use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_ops::{Sparse, batch_rows, digamma, log_gamma, to_vec};

use super::{TopicSettings, Topics};

/// The least documents in a block, whose tensors then stay in the cache between updates.
const BLOCK: usize = 512;
/// Updates of the documents' shares from an even start.
pub(super) const FIRST_UPDATES: usize = 20;
/// Logarithms of factors are held above this, so that no product of two is 0 or subnormal.
const LOG_FLOOR: f32 = -30.0;

/// `β_kw / b_w` for each word and topic, `[V, K]`, from its logarithm.
pub(super) fn lifts(log_lifts: Tensor<2>) -> Tensor<2> {
    log_lifts.clamp_min(LOG_FLOOR).exp()
}

/// Finds new documents' shares of fixed topics, just as a fit finds its own documents'.
#[derive(Debug, Clone)]
pub struct ShareFinder {
    lifts: Tensor<2>,
    settings: TopicSettings,
}

impl ShareFinder {
    /// For topics that were learned under these settings.
    pub fn new(topics: &Topics, settings: &TopicSettings) -> Self {
        Self { lifts: lifts(topics.forward()), settings: settings.clone() }
    }

    /// The shares of one or more documents, `[n, K]`. They are even for one with no word.
    pub fn shares(&self, counts: &Counts) -> Tensor<2> {
        let mut beliefs =
            Beliefs::new(counts, self.lifts.dims(), &self.settings, &self.lifts.device());
        beliefs.update(&self.lifts, FIRST_UPDATES);
        beliefs.shares()
    }
}

/// What is believed of each document's shares.
pub(super) struct Beliefs(Vec<Block>);

impl Beliefs {
    /// Even shares of `topics` topics.
    pub fn new(
        counts: &Counts,
        [words, topics]: [usize; 2],
        settings: &TopicSettings,
        device: &Device,
    ) -> Self {
        let size = batch_rows(device, counts.documents()).max(BLOCK);
        let block = |first: usize| {
            let documents = first..counts.documents().min(first + size);
            let assigned = Tensor::zeros([documents.len(), topics], device);
            let row =
                |document| counts.entries(document).map(|(word, n)| (word, settings.weigh(n)));
            let counts = Sparse::from_rows(documents.map(row), words, device);
            Block { counts, assigned, alpha: settings.alpha }
        };
        Self((0..counts.documents()).into_par_iter().step_by(size).map(block).collect())
    }

    /// Goes back to even shares.
    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|block| block.assigned = block.assigned.zeros_like());
    }

    /// Updates π and θ in turn. No update lowers the [`bounds`](Self::bounds).
    pub fn update(&mut self, lifts: &Tensor<2>, updates: usize) {
        self.0.par_iter_mut().for_each(|block| (0..updates).for_each(|_| block.update(lifts)));
    }

    /// Each document's factor of π, `[N, K]`.
    pub fn topic_factors(&self) -> Tensor<2> {
        Tensor::cat(self.0.par_iter().map(|block| block.topic_factors().0).collect(), 0)
    }

    /// The share of each document's tokens that goes to each topic, `[N, K]`. It is even for a
    /// document with none.
    pub fn shares(&self) -> Tensor<2> {
        let shares = |block: &Block| {
            let assigned = block.assigned.clone() + 1e-20;
            assigned.clone() / assigned.sum_dim(1)
        };
        Tensor::cat(self.0.iter().map(shares).collect(), 0)
    }

    /// Each document's variational bound, less its log-likelihood under the words' frequencies.
    pub fn bounds(&self, lifts: &Tensor<2>) -> Vec<f32> {
        self.0.par_iter().flat_map_iter(|block| to_vec(block.bounds(lifts))).collect()
    }
}

struct Block {
    counts: Sparse,
    /// `θ - α`, `[n, K]`.
    assigned: Tensor<2>,
    alpha: f32,
}

impl Block {
    /// `exp(ψ(θ))` over its largest value in each row, and the logarithm of that.
    fn topic_factors(&self) -> (Tensor<2>, Tensor<2>) {
        let logs = digamma(self.assigned.clone() + self.alpha);
        let logs = (logs.clone() - logs.max_dim(1)).clamp_min(LOG_FLOOR);
        (logs.clone().exp(), logs)
    }

    fn update(&mut self, lifts: &Tensor<2>) {
        self.assigned = assigned_counts(&self.counts, self.topic_factors().0, lifts.clone());
    }

    /// The bound with π at its best for θ. Whatever is subtracted from ψ(θ) in a row cancels,
    /// because θ - α sums to the document's length.
    fn bounds(&self, lifts: &Tensor<2>) -> Tensor<2> {
        let pattern = self.counts.pattern();
        let (topic_factors, logs) = self.topic_factors();
        let tokens = pattern.dots(topic_factors, lifts.clone()).log() * self.counts.values();
        let log_beta = |x: Tensor<2>| log_gamma(x.clone()).sum_dim(1) - log_gamma(x.sum_dim(1));
        let prior = Tensor::full([1, logs.dims()[1]], self.alpha, &logs.device());
        pattern.row_sums(tokens).unsqueeze_dim(1) - (self.assigned.clone() * logs).sum_dim(1)
            + log_beta(self.assigned.clone() + self.alpha)
            - log_beta(prior)
    }
}

/// Divides each count among the topics in proportion to its row's factor times its column's, and
/// sums along the rows: `[rows, K]`.
pub(super) fn assigned_counts(counts: &Sparse, rows: Tensor<2>, columns: Tensor<2>) -> Tensor<2> {
    let totals = counts.pattern().dots(rows.clone(), columns.clone());
    counts.pattern().matmul(counts.values() / totals, columns) * rows
}
