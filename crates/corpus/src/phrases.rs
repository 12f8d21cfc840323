//! Pairs of words that belong together, such as "customer service".

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Cleaning, Vocabulary};

/// The least normalised pointwise mutual information of a phrase's words.
const LEAST_NPMI: f64 = 0.4;
/// The least product of that information, in nats, and the count. Chance seldom reaches it.
const LEAST_EVIDENCE: f64 = 16.0;
/// The fewest documents that have it, unless the minimum count is higher.
const FEWEST_DOCUMENTS: u64 = 3;

/// Two words that often stand side by side.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct Phrase {
    text: String,
    /// Where the space between the words is. A word can hold one too.
    seam: usize,
}

impl Phrase {
    /// The words, with a space between them.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The words' numbers, if the vocabulary has both.
    pub fn words(&self, vocabulary: &Vocabulary) -> Option<[u32; 2]> {
        let [first, second] = self.spellings().map(|word| vocabulary.number(word));
        Some([first? as u32, second? as u32])
    }

    fn spellings(&self) -> [&str; 2] {
        [&self.text[..self.seam], &self.text[self.seam + 1..]]
    }
}

impl From<[String; 2]> for Phrase {
    fn from(words: [String; 2]) -> Self {
        Self { text: words.join(" "), seam: words[0].len() }
    }
}

impl From<Phrase> for [String; 2] {
    fn from(phrase: Phrase) -> Self {
        phrase.spellings().map(String::from)
    }
}

/// Finds known phrases in a document.
#[derive(Debug, Clone)]
pub struct PhraseFinder(HashMap<[u32; 2], u32>);

impl PhraseFinder {
    /// For documents that are numbered by this vocabulary.
    pub fn new(phrases: &[Phrase], vocabulary: &Vocabulary) -> Self {
        let numbered = phrases.iter().zip(0..);
        Self(numbered.filter_map(|(it, number)| Some((it.words(vocabulary)?, number))).collect())
    }

    /// The positions in the list of the phrases among these
    /// [`numbered`](crate::Reading::numbered) tokens.
    pub fn phrases_in(&self, tokens: &[Option<u32>]) -> Vec<u32> {
        pairs(tokens).filter_map(|pair| self.0.get(&pair).copied()).collect()
    }
}

fn pairs(tokens: &[Option<u32>]) -> impl Iterator<Item = [u32; 2]> {
    tokens.array_windows().filter_map(|&[first, second]| Some([first?, second?]))
}

/// The phrases of the documents that are no copies. `numbered` gives a document's tokens. Each
/// counts once for a phrase.
pub(crate) fn find(
    originals: &[usize],
    numbered: impl Fn(usize) -> Vec<Option<u32>> + Sync,
    cleaning: &Cleaning,
    vocabulary: &Vocabulary,
) -> Vec<Phrase> {
    let distinct_pairs = |&document: &usize| {
        let tokens = numbered(document);
        let packed =
            pairs(&tokens).map(|[first, second]| u64::from(first) << 32 | u64::from(second));
        let mut packed = Vec::from_iter(packed);
        packed.sort_unstable();
        packed.dedup();
        packed
    };
    let mut all: Vec<_> = originals.par_iter().flat_map_iter(distinct_pairs).collect();
    all.par_sort_unstable();

    let mut counts = Vec::from_iter(vocabulary.counts().map(|count| count as f64));
    for word in cleaning.copies.iter().flat_map(|it| numbered(it.copy as usize)).flatten() {
        counts[word as usize] -= 1.0;
    }
    let tokens: f64 = counts.iter().sum();
    let phrase = |run: &[u64]| {
        let [first, second] = [run[0] >> 32, run[0] & 0xffff_ffff].map(|word| word as usize);
        let together = run.len() as f64;
        let information = (together * tokens / (counts[first] * counts[second])).ln();
        let is_phrase = first != second
            && together * information >= LEAST_EVIDENCE
            && information >= LEAST_NPMI * (tokens / together).ln();
        is_phrase.then(|| [first, second].map(|word| vocabulary.word(word).to_owned()).into())
    };
    let least = FEWEST_DOCUMENTS.max(cleaning.min_count);
    all.chunk_by(u64::eq).filter(|run| run.len() as u64 >= least).filter_map(phrase).collect()
}
