//! The nearest words, documents and topics. docs/queries.md defines each score.

use std::collections::HashSet;

use burn::tensor::{Device, Tensor};
use topicspace_ops::{largest_products, matrix, select_rows, to_vec, unit_rows};
use topicspace_run::Run;

use crate::space::SharedSpace;
use crate::{Error, Model, Result};

/// What a search starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Query<'a> {
    /// A word of the vocabulary.
    Word(&'a str),
    /// The id of a fitted document.
    Document(&'a str),
    /// Any text.
    Text(&'a str),
}

/// Something that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// The word's or topic's number, or the document's position.
    pub number: usize,
    /// How near it is. Higher is nearer.
    pub score: f32,
}

impl Model {
    /// The `count` nearest words: to a word by the cosine of the word vectors, and to a document or
    /// text by `ψ · u`.
    pub fn similar_words(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        if let Query::Word(word) = query {
            return self.words_near(&[(word, 1.0)], count, &run.device);
        }
        let space = SharedSpace::of(self, &run.device);
        Ok(nearest(self.vector_of(query, &space, run)?, space.words, count, &[]))
    }

    /// The `count` nearest fitted documents: to a word by `ψ · u`, and to a document or text by the
    /// cosine of their vectors. Those with no known word are left out.
    pub fn similar_documents(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        let space = SharedSpace::of(self, &run.device);
        let vector = self.vector_of(query, &space, run)?;
        let mut left_out =
            Vec::from_iter((0..self.records.len()).filter(|&at| self.counts.words(at).is_empty()));
        if let Query::Document(id) = query {
            left_out.push(self.document(id)?);
        }
        Ok(match query {
            Query::Word(_) => nearest(vector, space.documents(), count, &left_out),
            _ => nearest(unit_rows(vector), unit_rows(space.documents()), count, &left_out),
        })
    }

    /// The `count` topics that take the largest shares of a word's uses, or of a document or text.
    pub fn similar_topics(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        let shares = match query {
            Query::Word(word) => to_vec(self.word_shares(&[self.word(word)? as u32], &run.device)?),
            Query::Document(id) => self.topic_space()?.shares.row(self.worded(id)?).into(),
            Query::Text(text) => {
                to_vec(self.share_finder(&run.device)?.shares(&self.count_text(text)?))
            }
        };
        Ok(ranked(&shares, count))
    }

    /// The `count` best answers to "a is to b as c is to what?", by 3CosAdd.
    pub fn analogy(&self, [a, b, c]: [&str; 3], count: usize, run: &Run) -> Result<Vec<Match>> {
        self.words_near(&[(a, -1.0), (b, 1.0), (c, 1.0)], count, &run.device)
    }

    /// The other words, by their cosine with a weighted sum of these.
    fn words_near(
        &self,
        terms: &[(&str, f32)],
        count: usize,
        device: &Device,
    ) -> Result<Vec<Match>> {
        let given: Vec<_> = terms.iter().map(|(word, _)| self.word(word)).collect::<Result<_>>()?;
        let weights = matrix(terms.iter().map(|term| term.1).collect(), [1, terms.len()], device);
        let words = unit_rows(self.words.vectors.to_tensor(device));
        let rows = select_rows(words.clone(), &Vec::from_iter(given.iter().map(|&it| it as u32)));
        Ok(nearest(unit_rows(weights.matmul(rows)), words, count, &given))
    }

    fn vector_of(&self, query: Query, space: &SharedSpace, run: &Run) -> Result<Tensor<2>> {
        Ok(match query {
            Query::Word(word) => space.words.clone().narrow(0, self.word(word)?, 1),
            Query::Document(id) => space.document(self.worded(id)?),
            Query::Text(text) => space.place(&self.count_text(text)?, run)?,
        })
    }

    /// The position of a document that has a known word.
    fn worded(&self, id: &str) -> Result<usize> {
        Some(self.document(id)?)
            .filter(|&at| !self.counts.words(at).is_empty())
            .ok_or_else(|| Error::NoKnownWord(format!("document {id:?}")))
    }
}

fn nearest(query: Tensor<2>, keys: Tensor<2>, count: usize, left_out: &[usize]) -> Vec<Match> {
    let found = largest_products(query, keys, count.saturating_add(left_out.len())).concat();
    let left_out = HashSet::<_>::from_iter(left_out);
    let found = found.into_iter().map(|(number, score)| Match { number: number as usize, score });
    found.filter(|it| !left_out.contains(&it.number)).take(count).collect()
}

/// The `count` highest scores.
pub(crate) fn ranked(scores: &[f32], count: usize) -> Vec<Match> {
    let matches = scores.iter().enumerate().map(|(number, &score)| Match { number, score });
    let mut matches = Vec::from_iter(matches);
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    matches.truncate(count);
    matches
}
