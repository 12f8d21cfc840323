use std::borrow::Cow;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use tokenizers::normalizers::NFKC;
use tokenizers::pipeline::{Normalize, PreTokenize, PreTokenizerScratch};
use tokenizers::pre_tokenizers::{Whitespace, WhitespaceSplit};

use crate::{Document, Error, Vocabulary};

/// How text becomes words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TokenSettings {
    /// Split on white space and keep every token as it is. Overrides the other settings.
    pub pretokenized: bool,
    /// Fold letter case.
    pub lowercase: bool,
    /// Keep tokens that have only digits.
    pub numbers: bool,
    /// The ISO 639-1 code that picks the stop words.
    pub language: String,
    /// Stop words to use in place of the language's. An empty list keeps every word.
    pub stop_words: Option<Vec<String>>,
    /// Words that occur less often than this are left out.
    pub min_count: u64,
}

impl Default for TokenSettings {
    fn default() -> Self {
        Self {
            pretokenized: false,
            lowercase: true,
            numbers: false,
            language: "en".into(),
            stop_words: None,
            min_count: 5,
        }
    }
}

/// Splits text into tokens, and says which of them count as words.
#[derive(Debug, Clone)]
pub struct Tokenizer {
    settings: TokenSettings,
    stop_words: HashSet<String>,
}

impl Tokenizer {
    /// Fails if the stop words are those of an unknown language.
    pub fn new(settings: &TokenSettings) -> Result<Self, Error> {
        let listed: Vec<&str> = match &settings.stop_words {
            Some(words) => words.iter().map(String::as_str).collect(),
            None => stop_words::lookup(settings.language.to_lowercase())
                .ok_or_else(|| Error::UnknownLanguage(settings.language.clone()))?
                .to_vec(),
        };
        let stop_words = listed.into_iter().map(|word| compose(word).to_lowercase()).collect();
        Ok(Self { settings: settings.clone(), stop_words })
    }

    /// The form in which `text` would stand in the vocabulary. Queries go through this too.
    pub fn normalize<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.settings {
            TokenSettings { pretokenized: true, .. } => text.into(),
            // Turkish and Azerbaijani have a dotted and a dotless i, each with its own capital.
            TokenSettings { lowercase: true, ref language, .. }
                if ["tr", "az"].contains(&language.as_str()) =>
            {
                compose(text).replace('İ', "i").replace('I', "ı").to_lowercase().into()
            }
            TokenSettings { lowercase: true, .. } => compose(text).to_lowercase().into(),
            _ => compose(text),
        }
    }

    /// The numbers of the document's tokens that the vocabulary has, in reading order.
    pub fn known_words(&self, document: &Document, known: &Vocabulary) -> Result<Vec<u32>, Error> {
        let mut words = Vec::new();
        self.split(document, &mut Default::default(), |token| {
            words.extend(known.number(token).map(|number| number as u32));
        })?;
        Ok(words)
    }

    /// Calls `visit` with each token of the document, stop words and punctuation included.
    pub(crate) fn split(
        &self,
        document: &Document,
        scratch: &mut PreTokenizerScratch,
        mut visit: impl FnMut(&str),
    ) -> Result<(), Error> {
        let text = self.normalize(&document.text);
        let mut spans = Vec::new();
        let pretokenized = self.settings.pretokenized;
        let splitter: &dyn PreTokenize = if pretokenized { &WhitespaceSplit } else { &Whitespace };
        splitter.pre_tokenize(&text, scratch, &mut spans).map_err(|error| Error::Document {
            id: document.record.id.clone(),
            problem: error.to_string(),
        })?;
        for span in spans {
            let token = &text[span.range()];
            // Underscores around a word are emphasis.
            visit(if pretokenized { token } else { token.trim_matches('_') });
        }
        Ok(())
    }

    /// Whether a token is a word: it has a letter or is a number that is wanted, and is neither a
    /// stop word nor one ASCII character. Single characters of other scripts are often whole words.
    pub(crate) fn is_word(&self, token: &str) -> bool {
        self.settings.pretokenized
            || token.len() > 1
                && token
                    .chars()
                    .any(|c| c.is_alphabetic() || self.settings.numbers && c.is_numeric())
                && !self.stop_words.contains(&token.to_lowercase())
    }

    /// How often a word must occur to enter the vocabulary.
    pub(crate) fn min_count(&self) -> u64 {
        if self.settings.pretokenized { 1 } else { self.settings.min_count }
    }

    /// Whether a token looks like a whole clause of a script that is written without spaces.
    pub(crate) fn is_unsegmented(&self, token: &str) -> bool {
        const LONGEST_WORD: usize = 9;
        let thai_kana_or_han =
            |c: &char| matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}');
        !self.settings.pretokenized && token.chars().filter(thai_kana_or_han).count() > LONGEST_WORD
    }
}

/// Unicode NFKC, which joins accents to their letters and opens ligatures.
fn compose(text: &str) -> Cow<'_, str> {
    NFKC.normalize(text).unwrap_or(text.into())
}
