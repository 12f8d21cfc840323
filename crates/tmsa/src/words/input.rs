//! What the autoencoder reads: a sparse row for each word.

use burn::tensor::Tensor;
use rand::RngExt;
use rayon::prelude::*;
use topicspace_corpus::{Corpus, Counts};
use topicspace_ops::{Sparse, vector};
use topicspace_run::Run;

use super::{AutoencoderSettings, InputKind, spelling_rows};
use crate::TfIdf;
use crate::weighting::set_length;

/// The most columns for each of neighbours, documents and spelling. It bounds the weights' size.
const COLUMNS: usize = 1 << 15;
/// The length of a word's row of documents, against 1 for its row of neighbours.
const DOCUMENTS_LENGTH: f32 = 0.6;
/// The spelling's weights start at 0 and have far to go. A long row lets one rate serve all weights.
const SPELLING_LENGTH: f32 = 30.0;

type Rows = Vec<Vec<(u32, f32)>>;

/// What is known of each word.
#[derive(Debug, Clone)]
pub struct Input {
    /// X, `[V, S]`: what is encoded and then reconstructed.
    pub usage: Sparse,
    /// How many of its first columns stand for neighbouring words, commonest first.
    pub contexts: usize,
    /// Each word's runs of letters, if they are to be encoded too.
    pub spelling: Option<Sparse>,
    /// Each word's weight in the loss, `[V]`. They sum to 1.
    pub weights: Tensor<1>,
}

impl Input {
    /// The input for a corpus, whose word counts are `counts`.
    pub fn new(
        corpus: &Corpus,
        counts: &Counts,
        settings: &AutoencoderSettings,
        run: &Run,
    ) -> Self {
        let words = corpus.vocabulary().len();
        let window = settings.window;
        let contexts = words.min(COLUMNS);
        let (rows, columns, weights) = match settings.input {
            InputKind::Paper => {
                let mut rows = corpus.cooccurrences(&vec![1.0; window], contexts);
                rows.par_iter_mut().for_each(|row| {
                    row.iter_mut().for_each(|(_, count)| *count = count.sqrt());
                    set_length(row, 1.0);
                });
                (rows, contexts, vec![1.0; words])
            }
            InputKind::Joined => {
                let nearness: Vec<_> =
                    (0..window).map(|gap| 1.0 - gap as f32 / window as f32).collect();
                let (mut rows, documents) = rayon::join(
                    || corpus.cooccurrences(&nearness, contexts),
                    || document_rows(counts, words, contexts, run),
                );
                to_mutual_information(&mut rows, contexts);
                rows.par_iter_mut().zip(documents).for_each(|(row, documents)| {
                    row.reserve_exact(documents.len());
                    row.extend(documents);
                });
                // A word's row is as reliable as it has documents, but rare words must count too.
                let frequencies = counts.document_frequencies(words).into_iter();
                let weights = frequencies.map(|documents| (documents as f32).sqrt()).collect();
                (rows, contexts + counts.documents().min(COLUMNS), weights)
            }
        };
        let spelling = || {
            let (rows, columns) =
                spelling_rows(corpus.vocabulary().words(), SPELLING_LENGTH, COLUMNS);
            Sparse::from_rows(rows, columns, &run.device)
        };
        let (usage, spelling) = rayon::join(
            || Sparse::from_rows(rows, columns, &run.device),
            || settings.spelling.then(spelling),
        );
        let weights = vector(weights, &run.device);
        Self { usage, contexts, spelling, weights: weights.clone() / weights.sum() }
    }
}

/// Turns counts into rows of positive pointwise mutual information, of length 1.
///
/// Counts are damped first, since quoted and boilerplate text repeats whole windows. The contexts'
/// totals are smoothed as word2vec's noise is, so that rare contexts do not stand out.
fn to_mutual_information(rows: &mut Rows, contexts: usize) {
    rows.par_iter_mut().flatten_iter().for_each(|(_, count)| *count = (1.0 + *count).ln());
    let mut totals = vec![0.0; contexts];
    rows.iter()
        .flatten()
        .for_each(|&(context, count)| totals[context as usize] += f64::from(count));
    totals.iter_mut().for_each(|total| *total = total.powf(0.75));
    let all: f64 = totals.iter().sum();
    let shares: Vec<f32> = totals.iter().map(|total| (total / all) as f32).collect();
    rows.par_iter_mut().for_each(|row| {
        let total: f32 = row.iter().map(|(_, count)| count).sum();
        row.retain_mut(|(context, value)| {
            *value = (*value / (total * shares[*context as usize])).ln();
            *value > 0.0
        });
        set_length(row, 1.0);
    });
}

/// Each word's weight in each document, in columns from `first` on. Past [`COLUMNS`] documents they
/// share columns at random, with random signs, which keeps dot products right on average.
fn document_rows(counts: &Counts, words: usize, first: usize, run: &Run) -> Rows {
    let weighting = TfIdf::new(counts, words, 1.0);
    let mut random = run.stream("document sketch", &[]);
    let mut rows = vec![Vec::new(); words];
    for document in 0..counts.documents() {
        let (column, sign) = match document {
            ..COLUMNS => (document, 1.0),
            _ => (random.random_range(0..COLUMNS), if random.random() { 1.0 } else { -1.0 }),
        };
        for (word, weight) in weighting.row(document) {
            rows[word as usize].push(((first + column) as u32, sign * weight));
        }
    }
    rows.par_iter_mut().for_each(|row| {
        row.sort_by_key(|&(column, _)| column);
        row.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        set_length(row, DOCUMENTS_LENGTH);
    });
    rows
}
