use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::corpus::originals;
use crate::{Absence, Counts, Markup};

/// What was left out of a corpus, or counts once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cleaning {
    /// What was not prose.
    pub markup: Markup,
    /// How many documents had standing text.
    pub documents_with_standing_text: usize,
    /// The standing passages that the most documents had, twenty at most.
    pub standing_passages: Vec<StandingPassage>,
    /// The words of standing text that the vocabulary lacks.
    pub standing_words: BTreeSet<String>,
    /// The documents that repeat an earlier one, in order.
    pub copies: Vec<Copied>,
    /// The languages that were named or found.
    pub languages: Vec<String>,
    /// The minimum count that was given or chosen.
    pub min_count: u64,
}

impl Cleaning {
    /// The positions of the counted documents that have a word and are no copies.
    pub fn originals(&self, counts: &Counts) -> Vec<u32> {
        originals((0..counts.documents()).map(|at| counts.words(at).len()), &self.copies)
    }

    /// Why the vocabulary lacks a word like any other.
    pub(crate) fn absence_of(&self, word: &str) -> Absence {
        if self.standing_words.contains(word) {
            return Absence::StandingText;
        }
        let is_cleaned = self.markup != Markup::default()
            || self.documents_with_standing_text > 0
            || !self.copies.is_empty();
        Absence::Rare { min_count: self.min_count, is_cleaned }
    }
}

/// A passage that many documents repeat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandingPassage {
    /// How many documents had it.
    pub documents: usize,
    /// A few of its words, in alphabetical order: a model holds no text.
    pub words: Vec<String>,
}

/// A document that is the same as an earlier one, or nearly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copied {
    /// Its position.
    pub copy: u32,
    /// The position of the one that is learned from in its place.
    pub original: u32,
}
