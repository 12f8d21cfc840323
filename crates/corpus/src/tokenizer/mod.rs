//! From text to tokens.

mod mecab;
mod pieces;
mod segmenter;
mod settings;

use std::borrow::Cow;

use foldhash::HashSet;
use tokenizers::normalizers::NFKC;
use tokenizers::pipeline::{Normalize, PreTokenize, PreTokenizerScratch};
use tokenizers::pre_tokenizers::{Whitespace, WhitespaceSplit};

use crate::{Document, Error, Vocabulary};
use segmenter::Engine;
pub use segmenter::Segmenter;
pub use settings::TokenSettings;

/// In bytes. No word comes near it, and only an embedded file would pass it.
const LONGEST_TOKEN: usize = 1 << 16;

/// Splits text into tokens, and says which of them count as words.
#[derive(Debug, Clone)]
pub struct Tokenizer {
    settings: TokenSettings,
    stop_words: HashSet<String>,
}

impl Tokenizer {
    /// Fails if the language has no stop words, or a dictionary or tokenizer cannot be read.
    pub fn new(settings: &TokenSettings) -> Result<Self, Error> {
        let settings = TokenSettings { language: settings.language_code(), ..settings.loaded()? };
        let listed: Vec<&str> = match &settings.stop_words {
            Some(words) => words.iter().map(String::as_str).collect(),
            None => stop_words::lookup(&settings.language)
                .ok_or_else(|| Error::UnknownLanguage(settings.language.clone()))?
                .to_vec(),
        };
        let stop_words = listed.into_iter().map(|word| compose(word).to_lowercase()).collect();
        Ok(Self { settings, stop_words })
    }

    /// The form in which `text` would stand in the vocabulary. Queries go through this too.
    pub fn normalize<'a>(&self, text: &'a str) -> Cow<'a, str> {
        normalize(text, &self.settings)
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
        let (id, mut longest) = (&document.record.id, 0);
        let failed = |problem: String| Error::Document { id: id.clone(), problem };
        let mut visit = |token: &str| match token.len() {
            ..=LONGEST_TOKEN => visit(token),
            length => longest = length,
        };
        match self.settings.segmenter.as_ref().map(Segmenter::engine).transpose()? {
            Some(Engine::Mecab(mecab)) => {
                // A list of the user's own says all that is to be dropped.
                let function_words = self.settings.stop_words.is_some();
                mecab.split(&self.normalize(&document.text), function_words, visit);
            }
            Some(Engine::Pieces(pieces)) => {
                pieces
                    .split(&document.text, |piece| visit(&self.normalize(piece)))
                    .map_err(failed)?;
            }
            None => self.split_plainly(&document.text, scratch, visit).map_err(failed)?,
        }
        if longest == 0 {
            return Ok(());
        }
        Err(failed(format!(
            "a token of {longest} bytes is over the limit of {LONGEST_TOKEN}; remove it"
        )))
    }

    fn split_plainly(
        &self,
        text: &str,
        scratch: &mut PreTokenizerScratch,
        mut visit: impl FnMut(&str),
    ) -> Result<(), String> {
        let (text, pretokenized, mut spans) =
            (self.normalize(text), self.settings.pretokenized, Vec::new());
        let splitter: &dyn PreTokenize = if pretokenized { &WhitespaceSplit } else { &Whitespace };
        splitter.pre_tokenize(&text, scratch, &mut spans).map_err(|error| error.to_string())?;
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
                && !token.contains(char::is_whitespace)
                && !self.stop_words.contains(&token.to_lowercase())
    }

    /// How often a word must occur to enter the vocabulary.
    pub(crate) fn min_count(&self) -> u64 {
        if self.settings.pretokenized { 1 } else { self.settings.min_count }
    }

    /// Whether a token looks like a whole clause of a script that is written without spaces.
    pub(crate) fn is_unsegmented(&self, token: &str) -> bool {
        // Katakana is not counted, since it spells long loanwords.
        let weight = |c| match c {
            '\u{3040}'..='\u{309f}' | '\u{3400}'..='\u{9fff}' => 3,
            '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => 1,
            _ => 0,
        };
        self.settings.segmenter.is_none() && token.chars().map(weight).sum::<usize>() > 18
    }

    pub(crate) fn is_pretokenized(&self) -> bool {
        self.settings.pretokenized
    }
}

fn normalize<'a>(text: &'a str, settings: &TokenSettings) -> Cow<'a, str> {
    match settings {
        TokenSettings { pretokenized: true, .. } => text.into(),
        // Turkish and Azerbaijani have a dotted and a dotless i, each with its own capital.
        TokenSettings { lowercase: true, language, .. }
            if ["tr", "az"].contains(&language.as_str()) =>
        {
            compose(text).replace('İ', "i").replace('I', "ı").to_lowercase().into()
        }
        TokenSettings { lowercase: true, .. } => compose(text).to_lowercase().into(),
        _ => compose(text),
    }
}

/// Unicode NFKC, which joins accents to their letters and opens ligatures.
fn compose(text: &str) -> Cow<'_, str> {
    NFKC.normalize(text).unwrap_or(text.into())
}
