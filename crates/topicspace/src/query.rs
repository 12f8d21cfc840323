//! The nearest words, documents and topics. docs/queries.md defines each score.

use std::collections::HashSet;

use burn::tensor::Tensor;
use serde::Deserialize;
use topicspace_run::Run;

use crate::documents::SharedSpace;
use crate::nearest::{largest, largest_products};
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

/// What a search is to find.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Sought {
    Words,
    Documents,
    Topics,
}

impl Query<'_> {
    /// Words for a word, and otherwise documents.
    pub fn usually_seeks(&self) -> Sought {
        match self {
            Self::Word(_) => Sought::Words,
            Self::Document(_) | Self::Text(_) => Sought::Documents,
        }
    }
}

/// Something that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// The word's or topic's number, or the document's position.
    pub number: usize,
    /// How near it is. Higher is nearer.
    pub score: f32,
}

/// # Search
impl Model {
    /// What a typed string means: a word, unless it is several or has another form that is known.
    pub fn query<'a>(&self, typed: &'a str) -> Result<Query<'a>> {
        // With no known word at all, the error about a word says more than that about a text.
        let is_word = self.word(typed).is_ok() || !self.knows_any_word(typed)?;
        Ok(if is_word { Query::Word(typed) } else { Query::Text(typed) })
    }

    /// The `count` nearest words, documents or topics.
    pub fn similar(
        &self,
        query: Query,
        sought: Sought,
        count: usize,
        run: &Run,
    ) -> Result<Vec<Match>> {
        match sought {
            Sought::Words => self.similar_words(query, count, run),
            Sought::Documents => self.similar_documents(query, count, run),
            Sought::Topics => self.similar_topics(query, count, run),
        }
    }

    pub(crate) fn vector_of(
        &self,
        query: Query,
        space: &SharedSpace,
        run: &Run,
    ) -> Result<Tensor<2>> {
        Ok(match query {
            Query::Word(word) => space.words.clone().narrow(0, self.word(word)?, 1),
            Query::Document(id) => space.document(self.worded(id)?),
            Query::Text(text) => space.place(&self.count_text(text)?, run)?,
        })
    }

    /// The position of a document that has a known word.
    pub(crate) fn worded(&self, id: &str) -> Result<usize> {
        Some(self.document(id)?)
            .filter(|&at| !self.counts.words(at).is_empty())
            .ok_or_else(|| Error::NoKnownWord(format!("document {id:?}")))
    }
}

pub(crate) fn nearest(
    query: Tensor<2>,
    keys: Tensor<2>,
    count: usize,
    left_out: &[usize],
) -> Vec<Match> {
    let found = largest_products(query, keys, count.saturating_add(left_out.len())).concat();
    let left_out = HashSet::<_>::from_iter(left_out);
    let found = found.into_iter().map(|(number, score)| Match { number: number as usize, score });
    found.filter(|it| !left_out.contains(&it.number)).take(count).collect()
}

/// The `count` highest scores.
pub(crate) fn ranked(scores: &[f32], count: usize) -> Vec<Match> {
    let found = largest(scores, count).into_iter();
    found.map(|(number, score)| Match { number: number as usize, score }).collect()
}

/// The three that need the fewest edits. A part of an id, such as a file's name, finds the whole.
pub(crate) fn near_matches<'a>(
    wanted: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Vec<String> {
    let start = String::from_iter(wanted.chars().take(100));
    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by_cached_key(|it| {
        let edits = strsim::osa_distance(&start, it);
        (if it.ends_with(wanted) { edits.min(2) } else { edits }, edits)
    });
    candidates.into_iter().take(3).map(String::from).collect()
}
