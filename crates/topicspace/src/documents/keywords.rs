use serde::Serialize;
use topicspace_corpus::{Counts, PhraseFinder, Term};
use topicspace_ops::to_vec;
use topicspace_run::Run;

use crate::{DocumentSpace, Model, Result};

/// A word's relation to a document.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Keyword<'a> {
    /// The word, or a phrase of the document that holds it.
    pub word: &'a str,
    /// `e^f = exp(ψ · u)`: the factor by which the document raises the word's weight.
    pub lift: f32,
    /// Whether the word occurs in the document.
    pub occurs: bool,
}

/// The words at both ends of a document's ranking (the CSTM paper's Tables 4 and 5).
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Keywords<'a> {
    /// By falling lift.
    pub most_related: Vec<Keyword<'a>>,
    /// By rising lift.
    pub least_related: Vec<Keyword<'a>>,
}

/// One document among some that were counted.
#[derive(Clone, Copy)]
pub(super) struct Counted<'a> {
    pub words: &'a Counts,
    pub phrases: Option<&'a Counts>,
    pub document: usize,
}

impl Counted<'_> {
    fn uses(&self, word: u32) -> u64 {
        let entry = self.words.words(self.document).binary_search(&word);
        entry.map_or(0, |at| self.words.counts(self.document)[at].into())
    }
}

impl Model {
    /// Ranks the whole vocabulary for the document at this position, and keeps `count` words of
    /// each end. A document with no known word has none.
    pub fn keywords(&self, document: usize, count: usize) -> Result<Keywords<'_>> {
        let space = self.document_space()?;
        self.check_position(document)?;
        self.keywords_at(space.means.row(document), self.counted(document), count)
    }

    /// The same for any text, at the mean of its posterior.
    pub fn keywords_of(&self, text: &str, count: usize, run: &Run) -> Result<Keywords<'_>> {
        let tokens = self.number_text(text)?;
        let words = Counts::of(&[Vec::from_iter(tokens.iter().flatten().copied())]);
        let finder = PhraseFinder::new(&self.phrases, &self.words.vocabulary);
        let phrases = Counts::of(&[finder.phrases_in(&tokens)]);
        let (vector, _) = self.posterior_of(&self.cstm(&run.device)?, &words, run)?;
        let counted = Counted { words: &words, phrases: Some(&phrases), document: 0 };
        self.keywords_at(&to_vec(vector), counted, count)
    }

    fn keywords_at(&self, vector: &[f32], counted: Counted, count: usize) -> Result<Keywords<'_>> {
        if counted.words.words(counted.document).is_empty() {
            return Ok(Keywords::default());
        }
        let affinities =
            Vec::from_iter(self.document_space()?.psi.rows().map(|it| dot(it, vector)));
        let affinity = |word: u32| affinities[word as usize];
        let mut ranked = Vec::from_iter(0..affinities.len() as u32);
        ranked.sort_by(|&a, &b| affinity(b).total_cmp(&affinity(a)));
        let (most, least) = ranked.split_at(ranked.len().div_ceil(2));
        Ok(Keywords {
            most_related: self.first_keywords(most.iter().copied(), affinity, counted, count),
            least_related: self.first_keywords(
                least.iter().rev().copied(),
                affinity,
                counted,
                count,
            ),
        })
    }

    /// The first `count` terms of a ranking of words, each with its `ψ · u`.
    pub(super) fn first_keywords(
        &self,
        ranking: impl Iterator<Item = u32>,
        affinity: impl Fn(u32) -> f32,
        counted: Counted,
        count: usize,
    ) -> Vec<Keyword<'_>> {
        let terms = self.first_terms(ranking, counted, count).into_iter();
        terms
            .map(|term| Keyword {
                word: term.text,
                lift: affinity(term.word).exp().min(f32::MAX),
                occurs: counted.uses(term.word) > 0,
            })
            .collect()
    }

    fn first_terms(
        &self,
        ranking: impl Iterator<Item = u32>,
        counted: Counted,
        count: usize,
    ) -> Vec<Term<'_>> {
        let phrases = counted.phrases.into_iter().flat_map(|it| it.entries(counted.document));
        let phrase_uses = phrases.map(|(phrase, uses)| (phrase, uses.into()));
        self.terms().of(ranking, |word| counted.uses(word), phrase_uses).take(count).collect()
    }

    fn counted(&self, document: usize) -> Counted<'_> {
        Counted { words: &self.counts, phrases: self.phrase_counts.as_ref(), document }
    }

    /// A function from a fitted document to the `count` of its own words that say most of it: by
    /// their count times `ψ · u`, or by TF-IDF if there is no CSTM.
    pub(crate) fn own_words<'a>(&'a self, count: usize) -> impl Fn(usize) -> Vec<&'a str> {
        let weighting = self.weighting();
        move |document| {
            let mut row = weighting.row(document);
            if let Some(DocumentSpace { psi, means, .. }) = &self.document_space {
                for ((word, weight), &n) in row.iter_mut().zip(self.counts.counts(document)) {
                    *weight = n as f32 * dot(psi.row(*word as usize), means.row(document));
                }
            }
            row.sort_by(|a, b| b.1.total_cmp(&a.1));
            let ranking = row.into_iter().map(|(word, _)| word);
            let terms = self.first_terms(ranking, self.counted(document), count);
            terms.into_iter().map(|term| term.text).collect()
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
