//! How well a model predicts tokens that were held out of its documents.

use std::iter::repeat_n;

use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::Serialize;
use topicspace_corpus::Counts;
use topicspace_ops::to_vec;

use super::Conditional;
use crate::{Batch, Cstm, CstmSettings, DocumentModel};

/// Two proper perplexities, both normalised over the whole vocabulary. Lower is better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Perplexity {
    /// Of each held-out token under `(α_v + y_v) / (A + n)`, given the document's other tokens.
    /// It compares with document completion for LDA.
    pub perplexity: f64,
    /// Of the held-out counts under Eq. 1 with α alone, which shows more of what u adds.
    pub perplexity_polya: f64,
}

/// What a model has to beat.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Baselines {
    /// The perplexity under the words' frequencies.
    pub unigram: f64,
    /// The model with every u at 0 and its own best α₀: what the urn's repeats explain alone.
    pub without_vectors: Perplexity,
}

/// The same documents twice: the tokens that were `seen`, and those that were `held` out.
#[derive(Debug, Clone, Copy)]
pub struct HeldOut<'a> {
    /// What the documents' vectors were inferred from.
    pub seen: &'a Counts,
    /// What is to be predicted. There must be at least one token.
    pub held: &'a Counts,
}

impl HeldOut<'_> {
    /// The perplexities with the documents at these `vectors` `[N, d]`.
    pub fn perplexity(&self, model: &Cstm, vectors: Tensor<2>) -> Perplexity {
        let log_concentration = model.log_concentration.val();
        let of_batch = |batch: &Batch| {
            let urns = model
                .urns(vectors.clone().narrow(0, batch.documents[0], batch.documents.len()), batch);
            let [alphas, totals] = [&urns.log_weights, &urns.log_totals]
                .map(|logs| {
                    to_vec(logs.clone() + log_concentration.clone())
                        .into_iter()
                        .map(|log| f64::from(log).exp())
                })
                .map(Vec::from_iter);
            let completion = |(row, &document)| {
                self.completion(document, &alphas[batch.pattern.row(row)], totals[row])
            };
            let polya =
                to_vec(urns.log_likelihood(log_concentration.clone())).into_iter().map(f64::from);
            (batch.documents.iter().enumerate().map(completion).sum::<f64>(), polya.sum::<f64>())
        };
        let batches = Batch::all(self.held, model.dims()[0], &vectors.device());
        let (completion, polya): (Vec<_>, Vec<_>) = batches.par_iter().map(of_batch).unzip();
        Perplexity {
            perplexity: self.per_token(completion),
            perplexity_polya: self.per_token(polya),
        }
    }

    /// The same from a model's likelihood alone.
    pub(crate) fn perplexity_from_likelihood(
        &self,
        model: &(impl DocumentModel + ?Sized),
        vectors: Tensor<2>,
    ) -> Perplexity {
        let log_likelihood = |counts: &Counts| -> f64 {
            let of_batch =
                |batch: &Batch| to_vec(model.log_likelihood(batch.rows_of(&vectors), batch));
            let batches = Batch::all(counts, model.dims()[0], &vectors.device());
            let documents: Vec<f32> = batches.par_iter().flat_map_iter(of_batch).collect();
            documents.into_iter().map(f64::from).sum()
        };
        let all_tokens = |document| {
            let entries = self.seen.entries(document).chain(self.held.entries(document));
            Vec::from_iter(entries.flat_map(|(word, count)| repeat_n(word, count as usize)))
        };
        let whole = Counts::of(&Vec::from_iter((0..self.held.documents()).map(all_tokens)));
        Perplexity {
            perplexity: self.per_token([log_likelihood(&whole) - log_likelihood(self.seen)]),
            perplexity_polya: self.per_token([log_likelihood(self.held)]),
        }
    }

    /// The baselines for a model's base measure.
    pub fn baselines(&self, model: &Cstm) -> Baselines {
        let log_base = model.log_base_measure.val();
        let [words, _] = model.dims();
        let origin = |rows| Tensor::zeros([rows, 1], &log_base.device());
        let mut plain = Cstm::new(origin(words), log_base.clone().exp(), 1.0);
        let batches = Batch::all(self.seen, words, &log_base.device());
        let urns: Vec<_> = batches
            .par_iter()
            .map(|batch| plain.urns(origin(batch.documents.len()), batch))
            .collect();
        let conditional = Conditional { urns: &urns, prior: &CstmSettings::default() };
        plain.set_concentration(conditional.mode_and_sd(model.concentration()).0);

        let log_frequencies = to_vec(log_base.clone());
        let entries = (0..self.held.documents()).flat_map(|document| self.held.entries(document));
        let unigram = entries
            .map(|(word, count)| f64::from(count) * f64::from(log_frequencies[word as usize]));
        Baselines {
            unigram: self.per_token(unigram),
            without_vectors: self.perplexity(&plain, origin(self.held.documents())),
        }
    }

    /// The log probability of a document's held-out tokens, whose words have these `alphas`.
    fn completion(&self, document: usize, alphas: &[f64], total: f64) -> f64 {
        let words = self.seen.words(document);
        let counts = self.seen.counts(document);
        let total = total + self.seen.length(document) as f64;
        let term = |((word, held), alpha): ((u32, u32), &f64)| {
            let seen = words.binary_search(&word).map_or(0, |at| counts[at]);
            f64::from(held) * ((alpha + f64::from(seen)) / total).ln()
        };
        self.held.entries(document).zip(alphas).map(term).sum()
    }

    fn per_token(&self, log_probabilities: impl IntoIterator<Item = f64>) -> f64 {
        (-log_probabilities.into_iter().sum::<f64>() / self.held.tokens() as f64).exp()
    }
}
