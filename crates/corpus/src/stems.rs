//! Keys under which a word's forms are found, whether or not a vocabulary has the word.

use frostem::Stemmer;
use twox_hash::XxHash64;

/// Turns words into keys: hashes of their stems.
#[derive(Clone)]
pub struct Stems(Vec<Stemmer>);

impl Stems {
    /// Strips the endings of each of these languages that has a stemmer.
    pub fn new(languages: &[String]) -> Self {
        Self(stemmers(languages))
    }

    /// The key that all forms of this word share, in any letter case.
    pub fn key(&self, word: &str) -> u32 {
        let mut stem = word.to_lowercase();
        for stemmer in &self.0 {
            stem = stemmer.stem(&stem).into_owned();
        }
        XxHash64::oneshot(0, stem.as_bytes()) as u32
    }
}

pub(crate) fn stemmers(languages: &[String]) -> Vec<Stemmer> {
    languages.iter().filter_map(|code| Stemmer::try_from_name(code).ok()).collect()
}
