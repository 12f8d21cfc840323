//! What the classifier reads of a document: its words, its opening and its pairs of adjacent words.

use std::cmp::Reverse;
use std::collections::HashMap;

use burn::tensor::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_ops::Sparse;
use topicspace_tmsa::TfIdf;

/// The tokens of a document's opening: about a title or a first sentence.
const OPENING: usize = 15;
/// The length of the pairs' part of a row, against 1 for the words'.
const PAIRS_LENGTH: f32 = 0.6;

/// The pairs of adjacent words that are in the most documents, and in at least two.
pub(crate) fn common_pairs(documents: &[Vec<u32>], most: usize) -> Vec<[u32; 2]> {
    let distinct = |tokens: &Vec<u32>| {
        let mut pairs = Vec::from_iter(tokens.array_windows().copied());
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    };
    let mut all: Vec<[u32; 2]> = documents.par_iter().flat_map_iter(distinct).collect();
    all.par_sort_unstable();
    let mut runs = Vec::from_iter(all.chunk_by(PartialEq::eq).filter(|run| run.len() > 1));
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.into_iter().take(most).map(|run| run[0]).collect()
}

/// The terms of some documents.
pub(crate) struct Terms {
    words: Counts,
    opening: Counts,
    pairs: Counts,
}

impl Terms {
    pub fn of(documents: &[Vec<u32>], pairs: &[[u32; 2]]) -> Self {
        let numbers: HashMap<_, _> = pairs.iter().zip(0..).collect();
        let pairs_of = |tokens: &Vec<u32>| {
            Vec::from_iter(tokens.array_windows().filter_map(|pair| numbers.get(pair).copied()))
        };
        let openings = documents.iter().map(|tokens| &tokens[..tokens.len().min(OPENING)]);
        Self {
            words: Counts::of(documents),
            opening: Counts::of(&Vec::from_iter(openings)),
            pairs: Counts::of(&documents.par_iter().map(pairs_of).collect::<Vec<_>>()),
        }
    }

    pub fn select(&self, documents: &[u32]) -> Self {
        let [words, opening, pairs] =
            [&self.words, &self.opening, &self.pairs].map(|counts| counts.select(documents));
        Self { words, opening, pairs }
    }
}

/// How much each term counts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weighting {
    pub words: Vec<f32>,
    pub pairs: Vec<f32>,
    /// How much a document's opening counts again. News leads with its subject; a review may not.
    pub opening: f32,
}

impl Weighting {
    /// Weighs each of so many words and pairs by its rarity among these `terms`.
    pub(crate) fn new(terms: &Terms, [words, pairs]: [usize; 2], opening: f32) -> Self {
        let rarities = |counts, size| TfIdf::new(counts, size, 1.0).weights().to_vec();
        Self { words: rarities(&terms.words, words), pairs: rarities(&terms.pairs, pairs), opening }
    }

    /// A row for each document, with the words' columns and then the pairs'.
    pub(crate) fn rows(&self, terms: &Terms, device: &Device) -> Sparse {
        let [words, opening] =
            [&terms.words, &terms.opening].map(|it| TfIdf::with_weights(it, self.words.clone()));
        let pairs = TfIdf::with_weights(&terms.pairs, self.pairs.clone());
        let row = |document| {
            let mut row = words.row(document);
            for (word, weight) in opening.row(document) {
                let at = row.partition_point(|&(other, _)| other < word);
                row[at].1 += self.opening * weight;
            }
            let length = row.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            let pair = |(pair, weight)| (self.words.len() as u32 + pair, PAIRS_LENGTH * weight);
            (row.into_iter().map(move |(word, weight)| (word, weight / length)))
                .chain(pairs.row(document).into_iter().map(pair))
        };
        let width = self.words.len() + self.pairs.len();
        Sparse::from_rows((0..terms.words.documents()).map(row), width, device)
    }
}
