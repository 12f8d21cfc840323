//! A model's words: their vectors, their neighbours, and the modules that made them.

mod modules;
mod scores;
mod similar;

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};
use topicspace_corpus::{Counts, Document, Phrase, Terms, Tokenizer, Vocabulary};

use crate::query::near_matches;
use crate::{Error, Matrix, Model, Result};
pub(crate) use modules::WordParameters;

pub(crate) const LOWER_THE_RATE: &str = "lower the `learning_rate` of the word vectors";

/// A vector for each word of a vocabulary.
#[derive(Debug, Clone, PartialEq)]
pub struct WordVectors {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) vectors: Matrix,
}

impl WordVectors {
    /// The words, commonest first.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// `[V, d]`, in the vocabulary's order.
    pub fn vectors(&self) -> &Matrix {
        &self.vectors
    }
}

/// How much of a corpus pre-trained vectors had words for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// The share of the vocabulary.
    pub words: f64,
    /// The share of the tokens.
    pub tokens: f64,
}

/// # Words
impl Model {
    /// The vocabulary and its vectors.
    pub fn words(&self) -> &WordVectors {
        &self.words
    }

    /// How much of the corpus the pre-trained vectors covered, if there were any.
    pub fn coverage(&self) -> Option<Coverage> {
        self.coverage
    }

    /// The phrases that the fit found.
    pub fn phrases(&self) -> &[Phrase] {
        &self.phrases
    }

    pub(crate) fn terms(&self) -> Terms<'_> {
        let tokens = &self.settings.tokens;
        let merges = tokens.merge_forms && !tokens.pretokenized && tokens.tokenizer.is_none();
        let languages = if merges { &self.cleaning.languages[..] } else { &[] };
        Terms::new(&self.words.vocabulary, &self.phrases, languages)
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
        let tokens =
            tokenizer.read(&Document::new("", text), &self.words.vocabulary, None)?.numbered;
        if tokens.iter().all(Option::is_none) {
            return Err(Error::NoKnownWord("the text".into()));
        }
        Ok(tokens)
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

pub(crate) fn finite_words(vectors: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(vectors, "word vectors", LOWER_THE_RATE)
}
