//! Some of a model's documents, by the stems of their words and by their mean word vectors.

use std::collections::{BTreeMap, HashMap};
use std::iter::repeat_n;

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::{Counts, Document, Reading, Stems, Tokenizer};
use topicspace_ops::unit_rows;
use topicspace_run::Run;
use topicspace_tmsa::{TfIdf, damped, rarity, set_length};

use crate::{Model, Result};

/// BM25's k₁ and b.
const SATURATION: f32 = 1.5;
const LENGTH_WEIGHT: f32 = 0.75;
/// A cosine is summed over a text's heaviest terms. The others add little, and are in most documents.
const HEAVIEST_TERMS: usize = 50;

/// Reads new text as the model's own was read.
pub(crate) struct Reader<'a> {
    model: &'a Model,
    tokenizer: Tokenizer,
    stems: Stems,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model, pretokenized: bool) -> Result<Self> {
        let languages = &model.cleaning.languages;
        Ok(Self {
            model,
            tokenizer: Tokenizer::new(&model.token_settings(pretokenized))?
                .for_languages(languages)?,
            stems: Stems::new(languages),
        })
    }

    pub fn read(&self, document: &Document) -> Result<Reading> {
        Ok(self.tokenizer.read(document, &self.model.words.vocabulary, Some(&self.stems))?)
    }
}

struct Posting {
    row: u32,
    /// The term's part of BM25, but for its rarity.
    saturation: f32,
    /// Its part of the row's TF-IDF, which has length 1.
    weight: f32,
}

/// A term is a stem. A row is a document's position among those that are indexed.
pub(super) struct Index<'a> {
    model: &'a Model,
    /// The terms of each word of the vocabulary. `vitamin c` is also found as `vitamin`.
    word_terms: Vec<Vec<u32>>,
    /// Each key's term.
    terms: HashMap<u32, u32>,
    /// The commonest word of each term that the vocabulary has.
    term_words: HashMap<u32, u32>,
    rows: Counts,
    postings: Vec<Vec<Posting>>,
    word_weighting: TfIdf<'a>,
    /// `[V, d]`.
    centred_words: Tensor<2>,
    /// `[rows, d]`, of length 1.
    pub directions: Tensor<2>,
}

impl<'a> Index<'a> {
    /// Of one or more of the model's documents.
    pub fn new(model: &'a Model, documents: Vec<u32>, run: &Run) -> Result<Self> {
        let stems = Stems::new(&model.cleaning.languages);
        let keys_of = |word: &&str| {
            let head = word.split_once(' ').map(|(head, _)| head);
            Vec::from_iter([*word].into_iter().chain(head).map(|part| stems.key(part)))
        };
        let word_keys: Vec<_> =
            Vec::from_iter(model.words.vocabulary.words()).par_iter().map(keys_of).collect();
        let rare_keys = model
            .rare_counts
            .iter()
            .flat_map(|rare| documents.iter().flat_map(|&at| rare.words(at as usize)));
        let mut terms = HashMap::new();
        for &key in word_keys.iter().flatten().chain(rare_keys) {
            let next = terms.len() as u32;
            terms.entry(key).or_insert(next);
        }
        let word_terms: Vec<Vec<u32>> =
            word_keys.iter().map(|keys| keys.iter().map(|key| terms[key]).collect()).collect();
        let word_weighting = model.weighting();
        let centred_words = word_weighting.centred(model.words.vectors.to_tensor(&run.device));
        let mut index = Self {
            model,
            term_words: word_terms
                .iter()
                .enumerate()
                .rev()
                .map(|(word, terms)| (terms[0], word as u32))
                .collect(),
            word_terms,
            terms,
            rows: Counts::of::<Vec<u32>>(&[]),
            postings: Vec::new(),
            directions: directions(
                &word_weighting,
                &model.counts.select(&documents),
                &centred_words,
            ),
            word_weighting,
            centred_words,
        };
        run.cancel.check()?;
        let rows =
            documents.par_iter().map(|&at| index.terms_of(&fitted_reading(model, at as usize)));
        index.rows = Counts::of(&rows.collect::<Vec<_>>());
        index.postings = postings(&index.rows, index.terms.len());
        Ok(index)
    }

    /// A text's terms, with repeats. Those that the index lacks get numbers past its own.
    pub fn terms_of(&self, reading: &Reading) -> Vec<u32> {
        let known =
            reading.numbered.iter().flatten().flat_map(|&word| &self.word_terms[word as usize]);
        // Where the fitted documents have lost their rare words, others must too.
        let has_rare = self.model.rare_counts.is_some();
        let term = |key: &u32| self.terms.get(key).copied().or(has_rare.then_some(key | 1 << 31));
        known.copied().chain(reading.rare_keys.iter().filter_map(term)).collect()
    }

    /// A text's known words, and a known form of each other word that has one.
    pub fn words_of(&self, reading: &Reading) -> Vec<u32> {
        let forms =
            reading.rare_keys.iter().filter_map(|key| self.term_words.get(self.terms.get(key)?));
        reading.words().into_iter().chain(forms.copied()).collect()
    }

    /// The directions of one or more texts' weighted mean word vectors, `[n, d]`.
    pub fn directions_of(&self, words: &[impl AsRef<[u32]> + Sync]) -> Tensor<2> {
        directions(&self.word_weighting, &Counts::of(words), &self.centred_words)
    }

    /// The number of a row's distinct terms.
    pub fn length(&self, row: usize) -> usize {
        self.rows.words(row).len()
    }

    /// How many rows have a term, apart from one.
    pub fn having(&self, term: u32, but_for: Option<u32>) -> usize {
        let is_own =
            but_for.is_some_and(|row| self.rows.words(row as usize).binary_search(&term).is_ok());
        self.postings_of(term).len() - usize::from(is_own)
    }

    /// Each row's BM25 score for a query's terms.
    pub fn bm25(&self, terms: &[u32]) -> Vec<f32> {
        let mut scores = vec![0.0; self.rows.documents()];
        for postings in terms.iter().map(|&term| self.postings_of(term)) {
            let having = postings.len() as f32;
            let rarity = ((scores.len() as f32 - having + 0.5) / (having + 0.5)).ln_1p();
            postings.iter().for_each(|it| scores[it.row as usize] += rarity * it.saturation);
        }
        scores
    }

    /// The TF-IDF of some terms and their counts, at length 1.
    pub fn weights(&self, entries: impl Iterator<Item = (u32, u32)>) -> Vec<(u32, f32)> {
        tf_idf(entries, |term| self.postings_of(term).len(), self.rows.documents())
    }

    /// The weighted sum of some rows' TF-IDF, at length 1.
    pub fn blend(&self, rows: &[u32], shares: &[f32]) -> Vec<(u32, f32)> {
        let mut sums = BTreeMap::new();
        for (&row, share) in rows.iter().zip(shares) {
            for (term, weight) in self.weights(self.rows.entries(row as usize)) {
                *sums.entry(term).or_default() += share * weight;
            }
        }
        at_length_one(sums.into_iter().collect())
    }

    /// Each row's cosine with these weights of terms.
    pub fn cosines(&self, mut weights: Vec<(u32, f32)>) -> Vec<f32> {
        weights.retain(|&(term, _)| !self.postings_of(term).is_empty());
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut cosines = vec![0.0; self.rows.documents()];
        for &(term, weight) in weights.iter().take(HEAVIEST_TERMS) {
            self.postings_of(term)
                .iter()
                .for_each(|it| cosines[it.row as usize] += weight * it.weight);
        }
        cosines
    }

    fn postings_of(&self, term: u32) -> &[Posting] {
        self.postings.get(term as usize).map_or(&[], Vec::as_slice)
    }
}

/// A fitted document's words, in no order.
pub(super) fn fitted_reading(model: &Model, document: usize) -> Reading {
    let repeated = |(item, count): (u32, u32)| repeat_n(item, count as usize);
    Reading {
        numbered: model.counts.entries(document).flat_map(repeated).map(Some).collect(),
        rare_keys: model
            .rare_counts
            .iter()
            .flat_map(|it| it.entries(document))
            .flat_map(repeated)
            .collect(),
    }
}

fn directions(weighting: &TfIdf, counts: &Counts, centred_words: &Tensor<2>) -> Tensor<2> {
    let rows = weighting.clone().of(counts).matrix(&centred_words.device());
    unit_rows(rows.matmul(centred_words.clone()))
}

fn postings(rows: &Counts, terms: usize) -> Vec<Vec<Posting>> {
    let having = rows.document_frequencies(terms);
    let mean_length = rows.tokens() as f32 / rows.documents() as f32;
    let mut postings = Vec::from_iter(having.iter().map(|&rows| Vec::with_capacity(rows as usize)));
    for row in 0..rows.documents() {
        let damping = SATURATION
            * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * rows.length(row) as f32 / mean_length);
        let weights =
            tf_idf(rows.entries(row), |term| having[term as usize] as usize, rows.documents());
        for ((term, weight), &count) in weights.into_iter().zip(rows.counts(row)) {
            let saturation = count as f32 / (count as f32 + damping);
            postings[term as usize].push(Posting { row: row as u32, saturation, weight });
        }
    }
    postings
}

fn tf_idf(
    entries: impl Iterator<Item = (u32, u32)>,
    having: impl Fn(u32) -> usize,
    rows: usize,
) -> Vec<(u32, f32)> {
    at_length_one(
        entries.map(|(term, count)| (term, damped(count) * rarity(having(term), rows))).collect(),
    )
}

fn at_length_one(mut row: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    set_length(&mut row, 1.0);
    row
}
