//! New text against a vocabulary.

use std::fmt;

use super::{Scratch, Tokenizer, is_letter};
use crate::standing::{Mark, Text};
use crate::{Cleaning, Document, Error, Stems, Vocabulary};

/// Why a vocabulary lacks a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Absence {
    /// It is a link, an address, a handle or a tag.
    Markup,
    /// It is a stop word.
    StopWord,
    /// It is a number, a sign or one ASCII letter.
    NoWord,
    /// It splits into several words.
    SeveralWords,
    /// The corpus had it in standing text, and seldom or never elsewhere.
    StandingText,
    /// The corpus had it too seldom, or never.
    Rare {
        /// The count that it did not reach.
        min_count: u64,
        /// Whether the corpus had markup, standing text or copies, in which it was not counted.
        is_cleaned: bool,
    },
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Markup => f.write_str("links, addresses, handles and tags are left out"),
            Self::StopWord => f.write_str("it is a stop word"),
            Self::NoWord => f.write_str("numbers, signs and lone letters are left out"),
            Self::SeveralWords => f.write_str("it is read as several words"),
            Self::StandingText => {
                f.write_str("it was left out with the standing text that holds it")
            }
            Self::Rare { min_count, is_cleaned } => {
                match min_count {
                    ..=1 => f.write_str("the corpus does not have it")?,
                    _ => write!(f, "the corpus has it fewer than {min_count} times, if at all")?,
                }
                f.write_str(if is_cleaned {
                    ", outside markup, standing text and copies"
                } else {
                    ""
                })
            }
        }
    }
}

/// A document against a vocabulary.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// Each token's word, or `None`, so that it shows which words are adjacent.
    pub numbered: Vec<Option<u32>>,
    /// The keys of the words and numbers that the vocabulary lacks.
    pub rare_keys: Vec<u32>,
}

impl Reading {
    /// The known words, in reading order.
    pub fn words(&self) -> Vec<u32> {
        self.numbered.iter().flatten().copied().collect()
    }
}

impl Tokenizer {
    /// The numbers of the document's tokens that the vocabulary has, in reading order.
    pub fn known_words(&self, document: &Document, known: &Vocabulary) -> Result<Vec<u32>, Error> {
        Ok(self.read(document, known, None)?.words())
    }

    /// The same in full. Rare words get keys only if `stems` are given.
    pub fn read(
        &self,
        document: &Document,
        known: &Vocabulary,
        stems: Option<&Stems>,
    ) -> Result<Reading, Error> {
        let number = |token: &str| known.number(token).map(|number| number as u32);
        let standing = &self.settings.standing_text;
        let has_standing_text = !standing.is_empty() && !self.settings.pretokenized;
        let mut numbers = Vec::new();
        let mut marks = Vec::new();
        let mut lettered_names = Vec::new();
        let mut rare = Vec::new();
        let mut previous = String::new();
        self.split(document, &mut Scratch::default(), |token| {
            if is_letter(token) && !previous.is_empty() {
                let name = number(&format!("{previous} {token}"));
                lettered_names.extend(name.map(|name| (numbers.len(), name)));
            }
            if has_standing_text {
                marks.push(Mark::of(token));
            }
            let word = number(token);
            if let Some(stems) = stems.filter(|_| word.is_none() && self.is_searchable(token)) {
                rare.push((numbers.len(), stems.key(token)));
            }
            numbers.push(word);
            token.clone_into(&mut previous);
        })?;
        let mut is_standing = vec![false; numbers.len()];
        for passage in standing.passages_in(&Text::new(marks)) {
            is_standing[passage.tokens.clone()].fill(true);
            numbers[passage.tokens].fill(None);
        }
        let mut is_joined = vec![false; numbers.len()];
        for (letter, name) in lettered_names {
            if !is_standing[letter - 1] && !is_standing[letter] {
                numbers[letter - 1] = Some(name);
                is_joined[letter] = true;
            }
        }
        rare.retain(|&(at, _)| !is_standing[at] && numbers[at].is_none());
        let mut is_joined = is_joined.into_iter();
        numbers.retain(|_| is_joined.next() == Some(false));
        Ok(Reading { numbered: numbers, rare_keys: rare.into_iter().map(|(_, key)| key).collect() })
    }

    /// The number of the word that `query` is, when it is read as a document would be. Otherwise it
    /// says why there is none.
    pub fn look_up(
        &self,
        query: &str,
        known: &Vocabulary,
        cleaning: &Cleaning,
    ) -> Result<Result<usize, Absence>, Error> {
        let mut scratch = Scratch::default();
        let mut terms = Vec::new();
        self.split(&Document::new("", query), &mut scratch, |token| {
            if self.settings.pretokenized || token.contains(char::is_alphanumeric) {
                terms.push(token.to_owned());
            }
        })?;
        // The `s` of a possessive.
        if terms.len() == 2 && self.normalize(query).trim_end().ends_with("'s") {
            terms.pop();
        }
        let spellings =
            [self.normalize(query.trim()).into(), terms.join(" "), query.to_lowercase()];
        let number = spellings.iter().find_map(|spelling| known.number(spelling));
        Ok(number.ok_or(match &terms[..] {
            [] if scratch.removed != Default::default() => Absence::Markup,
            [word] if self.is_word(word) => cleaning.absence_of(word),
            [word] if self.is_spelled_as_word(word) => Absence::StopWord,
            // MeCab has dropped it for its part of speech.
            [] if query.contains(char::is_alphabetic) => Absence::StopWord,
            [] | [_] => Absence::NoWord,
            _ => Absence::SeveralWords,
        }))
    }
}
