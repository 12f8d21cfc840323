//! Topics as people read them.

use std::collections::BTreeMap;

use burn::module::Param;
use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_ops::{select_rows, to_vec};

use super::Topics;
use crate::weighting::damped;

/// Learned topics.
#[derive(Debug, Clone)]
pub struct FittedTopics {
    /// The model.
    pub model: Topics,
    /// The share of each document's tokens that goes to each topic, `[N, K]`.
    pub shares: Tensor<2>,
    /// What each topic is about.
    pub topics: Vec<Topic>,
}

/// What a topic is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    /// Its mean share of the documents that have words.
    pub share: f32,
    /// The numbers of its top words, the best first.
    pub words: Vec<u32>,
    /// The positions of its most typical documents, the best first.
    pub documents: Vec<u32>,
    /// The phrases that are shown in place of some of those words.
    #[serde(default)]
    pub phrases: BTreeMap<u32, String>,
}

impl Topic {
    /// The most top words that a model keeps. Learning gives twice as many, so that enough are left
    /// once a word's forms are merged.
    pub const WORDS: usize = 50;
    /// The most typical documents that are kept.
    pub const DOCUMENTS: usize = 10;
}

pub(super) fn summarize(
    model: Topics,
    shares: Tensor<2>,
    expected_counts: Tensor<2>,
    counts: &Counts,
) -> FittedTopics {
    let [words, count] = expected_counts.dims();
    let [relevance, log_lifts, by_topic] =
        [relevance(expected_counts), model.forward(), shares.clone()]
            .map(|columns| to_vec(columns.transpose()));
    let main_topics: Vec<u32> = shares.clone().argmax(1).try_into_vec_as().unwrap_or_default();
    let documents = counts.documents();
    let filled = || (0..documents).filter(|&document| !counts.words(document).is_empty());

    let describe = |topic: usize| {
        let shares = &by_topic[topic * documents..][..documents];
        let share = filled().map(|document| f64::from(shares[document])).sum::<f64>();
        let ranked = relevance[topic * words..][..words].iter().copied().zip(0..);
        let members = filled().filter(|&document| main_topics[document] as usize == topic);
        let typicality =
            |document| (typicality(counts, document, &log_lifts[topic * words..]), document as u32);
        let mut typical = best(members.map(typicality), 10 * Topic::DOCUMENTS);
        typical.dedup_by_key(|&mut document| counts.words(document as usize));
        typical.truncate(Topic::DOCUMENTS);
        let share = (share / filled().count() as f64) as f32;
        let words = best(ranked, 2 * Topic::WORDS);
        Topic { share, words, documents: typical, phrases: BTreeMap::new() }
    };
    let topics = (0..count).into_par_iter().map(describe).collect();
    FittedTopics { model, shares, topics }
}

impl FittedTopics {
    /// The same, numbered by falling share.
    pub fn by_falling_share(self) -> Self {
        let Self { mut model, shares, topics } = self;
        let mut topics = Vec::from_iter((0..).zip(topics));
        topics.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
        let (order, topics): (Vec<u32>, _) = topics.into_iter().unzip();
        model.topic_vectors = Param::from_tensor(select_rows(model.topic_vectors.val(), &order));
        Self { model, shares: select_rows(shares.transpose(), &order).transpose(), topics }
    }
}

/// By how much each topic's count of each word exceeds its fair share, over the root of the word's
/// total. By probability alone, every topic would show the corpus's commonest words.
fn relevance(counts: Tensor<2>) -> Tensor<2> {
    let totals = counts.clone().sum_dim(1).clamp_min(1e-12);
    let sizes = counts.clone().sum_dim(0);
    // Just short of the whole share, so that a lone topic still ranks its words by their counts.
    let fair = totals.clone() * (sizes.clone() / sizes.sum_dim(1) * 0.99);
    (counts - fair) / totals.sqrt()
}

/// The mean log lift of a document's words. A few imagined neutral words keep the shortest
/// documents from winning by chance.
fn typicality(counts: &Counts, document: usize, log_lifts: &[f32]) -> f32 {
    let mut sum = 0.0;
    let mut length = 20.0;
    for (word, count) in counts.entries(document) {
        sum += damped(count) * log_lifts[word as usize];
        length += damped(count);
    }
    sum / length
}

fn best(scored: impl Iterator<Item = (f32, u32)>, count: usize) -> Vec<u32> {
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, number)| number).collect()
}
