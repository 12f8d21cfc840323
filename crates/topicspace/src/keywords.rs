use serde::Serialize;
use topicspace_ops::to_vec;
use topicspace_run::Run;

use crate::{DocumentSpace, Model, Result};

/// A word's relation to a document.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Keyword<'a> {
    /// The word.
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

impl Model {
    /// Ranks the whole vocabulary for the document at this position, and keeps `count` words of
    /// each end. A document with no known word has none.
    pub fn keywords(&self, document: usize, count: usize) -> Result<Keywords<'_>> {
        let space = self.document_space()?;
        self.check_position(document)?;
        self.keywords_at(space.means.row(document), self.counts.words(document), count)
    }

    /// The same for any text, at the mode of its posterior.
    pub fn keywords_of(&self, text: &str, count: usize, run: &Run) -> Result<Keywords<'_>> {
        let counts = self.count_text(text)?;
        let (vector, _) = topicspace_cstm::infer(&self.cstm(&run.device)?, &counts, None, run)?;
        self.keywords_at(&to_vec(vector), counts.words(0), count)
    }

    fn keywords_at(&self, vector: &[f32], present: &[u32], count: usize) -> Result<Keywords<'_>> {
        if present.is_empty() {
            return Ok(Keywords::default());
        }
        let affinity = |psi| dot(psi, vector);
        let mut ranked = Vec::from_iter((0..).zip(self.document_space()?.psi.rows().map(affinity)));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let keyword = |&entry| self.keyword(entry, present);
        let (most, rest) = ranked.split_at(count.min(ranked.len().div_ceil(2)));
        Ok(Keywords {
            most_related: most.iter().map(keyword).collect(),
            least_related: rest.iter().rev().take(count).map(keyword).collect(),
        })
    }

    /// A function from a fitted document to the `count` of its own words that say most of it: by
    /// their count times `ψ · u`, or by TF-IDF if there is no CSTM.
    pub(crate) fn own_words(&self, count: usize) -> impl Fn(usize) -> Vec<u32> {
        let weighting = self.weighting();
        move |document| {
            let mut row = weighting.row(document);
            if let Some(DocumentSpace { psi, means, .. }) = &self.document_space {
                for ((word, weight), &n) in row.iter_mut().zip(self.counts.counts(document)) {
                    *weight = n as f32 * dot(psi.row(*word as usize), means.row(document));
                }
            }
            row.sort_by(|a, b| b.1.total_cmp(&a.1));
            row.into_iter().take(count).map(|(word, _)| word).collect()
        }
    }

    /// A word with its `ψ · u`, for a document in which these words are `present`.
    pub(crate) fn keyword(&self, (word, affinity): (u32, f32), present: &[u32]) -> Keyword<'_> {
        Keyword {
            word: self.words.vocabulary.word(word as usize),
            lift: affinity.exp().min(f32::MAX),
            occurs: present.binary_search(&word).is_ok(),
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
