//! Search by words and by meaning together, and how novel a text is. docs/queries.md has the scores.

mod index;
mod novelty;

use burn::tensor::Tensor;
use topicspace_corpus::Document;
use topicspace_ops::{matrix, select_rows, to_vec, unit_rows};
use topicspace_run::Run;

use crate::query::ranked;
use crate::{Match, Model, Result};
use index::Index;
pub(crate) use index::Reader;
pub(crate) use novelty::Novelty;

/// The best documents, which then speak for the query too.
const FEEDBACK_DOCUMENTS: usize = 5;
const FEEDBACK_WEIGHT: f32 = 0.5;
/// A document that scores this much less than the best one has e times less say.
const FEEDBACK_TEMPERATURE: f32 = 0.1;

/// The fitted documents, indexed. Keep it for further queries.
pub struct Searcher<'a> {
    reader: Reader<'a>,
    index: Index<'a>,
}

impl Model {
    /// Indexes the fitted documents for search. It needs neither topics nor the CSTM.
    pub fn searcher(&self, run: &Run) -> Result<Searcher<'_>> {
        let reader = Reader::new(self, false)?;
        let index = Index::new(self, Vec::from_iter(0..self.records.len() as u32), run)?;
        Ok(Searcher { reader, index })
    }
}

impl Searcher<'_> {
    /// The `count` best documents for a query. One with no word of the vocabulary finds only the
    /// documents that have one of its words, which may be none.
    pub fn search(&self, query: &str, count: usize) -> Result<Vec<Match>> {
        let reading = self.reader.read(&Document::new("", query))?;
        let words = self.index.words_of(&reading);
        let by_words = self.index.bm25(&self.index.terms_of(&reading));
        let best = by_words.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let mut scores = Vec::from_iter(by_words.iter().map(|score| score / best));
        if !words.is_empty() {
            add(&mut scores, 1.0, self.cosines(self.index.directions_of(&[&words])));
            self.add_feedback(&mut scores);
        }
        let is_found = |it: &Match| {
            by_words[it.number] > 0.0 || !words.is_empty() && self.index.length(it.number) > 0
        };
        Ok(ranked(&scores, count).into_iter().filter(is_found).collect())
    }

    /// Adds each document's likeness to the best ones, by meaning and by words.
    fn add_feedback(&self, scores: &mut [f32]) {
        let best = ranked(scores, FEEDBACK_DOCUMENTS);
        let rows = Vec::from_iter(best.iter().map(|it| it.number as u32));
        let weights = Vec::from_iter(
            best.iter().map(|it| ((it.score - best[0].score) / FEEDBACK_TEMPERATURE).exp()),
        );
        add(scores, FEEDBACK_WEIGHT, self.index.cosines(self.index.blend(&rows, &weights)));
        let directions = select_rows(self.index.directions.clone(), &rows);
        let weights = matrix(weights, [1, rows.len()], &directions.device());
        add(scores, FEEDBACK_WEIGHT, self.cosines(unit_rows(weights.matmul(directions))));
    }

    fn cosines(&self, direction: Tensor<2>) -> Vec<f32> {
        to_vec(self.index.directions.clone().matmul(direction.transpose()))
    }
}

fn add(scores: &mut [f32], weight: f32, more: Vec<f32>) {
    scores.iter_mut().zip(more).for_each(|(score, more)| *score += weight * more);
}
