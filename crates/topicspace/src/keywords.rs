use serde::Serialize;

use crate::{Error, Model, Result};

/// A word's relation to a document.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Keyword<'a> {
    /// The word.
    pub word: &'a str,
    /// `e^f = exp(ψ · u)`: the factor by which the document raises the word's weight.
    pub lift: f64,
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
        if document >= self.records.len() {
            return Err(Error::NotFitted("document at that position"));
        }
        let (vector, present) = (space.means.row(document), self.counts.words(document));
        if present.is_empty() {
            return Ok(Keywords::default());
        }
        let affinity = |psi: &[f32]| psi.iter().zip(vector).map(|(a, b)| a * b).sum::<f32>();
        let mut ranked: Vec<_> = space.psi.rows().map(affinity).zip(0u32..).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let keyword = |&(affinity, word): &(f32, u32)| Keyword {
            word: self.words.vocabulary.word(word as usize),
            lift: f64::from(affinity).exp(),
            occurs: present.binary_search(&word).is_ok(),
        };
        let (most, rest) = ranked.split_at(count.min(ranked.len().div_ceil(2)));
        Ok(Keywords {
            most_related: most.iter().map(keyword).collect(),
            least_related: rest.iter().rev().take(count).map(keyword).collect(),
        })
    }
}
