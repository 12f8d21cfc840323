//! Finding a document by its id and a word by its spelling.

use topicspace_corpus::{Counts, Document, Tokenizer};

use crate::{Error, Model, Result};

impl Model {
    /// The position of the document with this id.
    pub fn document(&self, id: &str) -> Result<usize> {
        let ids = || self.records.iter().map(|record| record.id.as_str());
        let unknown = || Error::UnknownDocument { id: id.into(), near: near_matches(id, ids()) };
        ids().position(|other| other == id).ok_or_else(unknown)
    }

    /// The number of a word, which is read as the model's own text was.
    pub fn word(&self, word: &str) -> Result<usize> {
        let vocabulary = &self.words.vocabulary;
        let tokenizer =
            Tokenizer::new(&self.settings.tokens)?.for_languages(&self.cleaning.languages)?;
        tokenizer.look_up(word, vocabulary, &self.cleaning)?.map_err(|reason| {
            let near = near_matches(&word.to_lowercase(), vocabulary.words());
            Error::UnknownWord { word: word.into(), reason, near }
        })
    }

    /// Whether any token of a text is in the vocabulary.
    pub fn knows_any_word(&self, text: &str) -> Result<bool> {
        match self.number_text(text) {
            Err(Error::NoKnownWord(_)) => Ok(false),
            numbered => numbered.map(|_| true),
        }
    }

    /// The counts of a text that has a known word.
    pub(crate) fn count_text(&self, text: &str) -> Result<Counts> {
        Ok(Counts::of(&[Vec::from_iter(self.number_text(text)?.into_iter().flatten())]))
    }

    /// Each token's word, in a text that has a known one.
    pub(crate) fn number_text(&self, text: &str) -> Result<Vec<Option<u32>>> {
        let tokenizer = Tokenizer::new(&self.settings.tokens)?;
        let tokens = tokenizer.numbered(&Document::new("", text), &self.words.vocabulary)?;
        if tokens.iter().all(Option::is_none) {
            return Err(Error::NoKnownWord("the text".into()));
        }
        Ok(tokens)
    }

    pub(crate) fn check_position(&self, document: usize) -> Result<()> {
        self.records.get(document).map(drop).ok_or(Error::NotFitted("document at that position"))
    }

    /// Looks a word up as the model's tokenizer would write it, or else in lower case.
    pub(crate) fn word_numbers(&self) -> Result<impl Fn(&str) -> Option<u32>> {
        let tokenizer = Tokenizer::new(&self.settings.tokens)?;
        let vocabulary = &self.words.vocabulary;
        Ok(move |word: &str| {
            let number = vocabulary.number(&tokenizer.normalize(word.trim()));
            number.or_else(|| vocabulary.number(&word.to_lowercase())).map(|number| number as u32)
        })
    }
}

/// The three that need the fewest edits. A part of an id, such as a file's name, finds the whole.
fn near_matches<'a>(wanted: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<String> {
    let start = String::from_iter(wanted.chars().take(100));
    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by_cached_key(|it| {
        let edits = strsim::osa_distance(&start, it);
        (if it.ends_with(wanted) { edits.min(2) } else { edits }, edits)
    });
    candidates.into_iter().take(3).map(String::from).collect()
}
