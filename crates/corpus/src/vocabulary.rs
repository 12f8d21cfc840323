use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Words with their counts in the corpus. A word's number is its position.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(String, u64)>", into = "Vec<(String, u64)>")]
pub struct Vocabulary(IndexMap<String, u64, foldhash::fast::RandomState>);

impl Vocabulary {
    /// Orders the words by falling count and then by spelling, whatever order they come in.
    pub fn new(counts: impl IntoIterator<Item = (String, u64)>) -> Self {
        let mut words: IndexMap<_, _, _> = counts.into_iter().collect();
        words.sort_unstable_by(|a, a_count, b, b_count| b_count.cmp(a_count).then(a.cmp(b)));
        Self(words)
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The word with this number.
    ///
    /// # Panics
    /// If `number` is not below [`len`](Self::len).
    pub fn word(&self, number: usize) -> &str {
        self.0.get_index(number).expect("the number is within the vocabulary").0
    }

    /// The number of a word, if it is known.
    pub fn number(&self, word: &str) -> Option<usize> {
        self.0.get_index_of(word)
    }

    /// The words, in order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// How often each word occurs, in order.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.values().copied()
    }

    /// Each word's share of all tokens, in order.
    pub fn frequencies(&self) -> Vec<f32> {
        let total: f64 = self.counts().map(|count| count as f64).sum();
        self.counts().map(|count| (count as f64 / total) as f32).collect()
    }
}

impl From<Vec<(String, u64)>> for Vocabulary {
    fn from(words: Vec<(String, u64)>) -> Self {
        Self(words.into_iter().collect())
    }
}

impl From<Vocabulary> for Vec<(String, u64)> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.0.into_iter().collect()
    }
}
