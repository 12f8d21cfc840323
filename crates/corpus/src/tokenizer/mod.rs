//! From text to tokens.

mod known;
mod mecab;
mod names;
mod normalize;
mod pieces;
mod segmenter;
mod settings;
mod stop_words;

use std::borrow::Cow;

use tokenizers::pipeline::{PreTokenize, PreTokenizerScratch};
use tokenizers::pre_tokenizers::{Whitespace, WhitespaceSplit};

use crate::prose::prose;
use crate::{Document, Error, Markup};
pub use known::{Absence, Reading};
pub(crate) use names::is_letter;
use normalize::normalize;
use segmenter::Engine;
pub use segmenter::Segmenter;
pub use settings::TokenSettings;
use stop_words::StopWords;

/// The token that ends a line.
pub(crate) const LINE_BREAK: &str = "\n";
/// In bytes. No word comes near it, and only an embedded file would pass it.
const LONGEST_TOKEN: usize = 1 << 16;

/// Splits text into tokens, and says which of them count as words.
#[derive(Debug, Clone)]
pub struct Tokenizer {
    settings: TokenSettings,
    stop_words: StopWords,
}

/// What one thread keeps from one document to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    splitter: PreTokenizerScratch,
    pub removed: Markup,
}

impl Tokenizer {
    /// Fails if a language has no stop words, or a dictionary or tokenizer cannot be read.
    pub fn new(settings: &TokenSettings) -> Result<Self, Error> {
        let tokenizer = Self { settings: settings.loaded()?, stop_words: StopWords::default() };
        tokenizer.for_languages(&Vec::from_iter(settings.named_languages()))
    }

    /// The same with the stop words of these languages, such as those that a corpus was found in.
    pub fn for_languages(&self, codes: &[String]) -> Result<Self, Error> {
        Ok(Self { stop_words: StopWords::new(codes, self)?, settings: self.settings.clone() })
    }

    /// The form in which `text` would stand in the vocabulary. Queries go through this too.
    pub fn normalize<'a>(&self, text: &'a str) -> Cow<'a, str> {
        normalize(text, &self.settings)
    }

    pub(crate) fn settings(&self) -> &TokenSettings {
        &self.settings
    }

    /// Calls `visit` with each token of the document's prose: stop words, punctuation and line
    /// breaks too.
    pub(crate) fn split(
        &self,
        document: &Document,
        scratch: &mut Scratch,
        visit: impl FnMut(&str),
    ) -> Result<(), Error> {
        let text = if self.settings.strip_markup && !self.settings.pretokenized {
            prose(&document.text, &mut scratch.removed)
        } else {
            document.text.as_str().into()
        };
        self.split_prose(&document.record.id, &text, scratch, visit)
    }

    /// The tokens of an entry in a list of words.
    fn tokens_of_entry(&self, entry: &str) -> Result<Vec<String>, Error> {
        let mut tokens = Vec::new();
        self.split_prose(entry, entry, &mut Scratch::default(), |it| tokens.push(it.to_owned()))?;
        Ok(tokens)
    }

    fn split_prose(
        &self,
        id: &str,
        text: &str,
        scratch: &mut Scratch,
        mut visit: impl FnMut(&str),
    ) -> Result<(), Error> {
        let failed = |problem: String| Error::Document { id: id.into(), problem };
        let mut longest = 0;
        let mut visit = |token: &str| match token.len() {
            ..=LONGEST_TOKEN => visit(token),
            length => longest = length,
        };
        match self.settings.segmenter.as_ref().map(Segmenter::engine).transpose()? {
            Some(Engine::Mecab(mecab)) => {
                // A list that replaces the language's says all that is to be dropped.
                let function_words = self.settings.stop_words.is_some();
                mecab.split(&self.normalize(text), function_words, visit);
            }
            Some(Engine::Pieces(pieces)) => {
                pieces.split(text, |piece| visit(&self.normalize(piece))).map_err(failed)?;
            }
            None => self.split_plainly(text, &mut scratch.splitter, visit).map_err(failed)?,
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
        let TokenSettings { pretokenized, whole_names, .. } = self.settings;
        let text = self.normalize(text);
        let mut spans = Vec::new();
        let splitter: &dyn PreTokenize = if pretokenized { &WhitespaceSplit } else { &Whitespace };
        splitter.pre_tokenize(&text, scratch, &mut spans).map_err(|error| error.to_string())?;
        if pretokenized {
            spans.iter().for_each(|span| visit(&text[span.range()]));
            return Ok(());
        }
        // Underscores around a word are emphasis, and a joiner there is an emoji's.
        let is_trim = |c| c == '_' || whole_names && c == '\u{200d}';
        let mut done = 0;
        for span in spans {
            let mut range = span.range();
            if range.end <= done {
                continue;
            }
            range.start = range.start.max(done);
            if text.as_bytes()[done..range.start].contains(&b'\n') {
                visit(LINE_BREAK);
            }
            if whole_names {
                let word = &text[range.clone()];
                range.start -= usize::from(names::starts_with_dot(&text[..range.start], word));
                range.end += names::continuation(word, &text[range.end..]);
            }
            done = range.end;
            visit(text[range].trim_matches(is_trim));
        }
        Ok(())
    }

    /// Whether a token is a word: it has a letter or is a number that is wanted, and is neither a
    /// stop word nor one ASCII character. Single characters of other scripts are often whole words.
    pub(crate) fn is_word(&self, token: &str) -> bool {
        self.settings.pretokenized || self.is_spelled_as_word(token) && !self.is_stop_word(token)
    }

    /// Whether a token that a vocabulary lacks can still be searched for: a word or a number.
    pub(crate) fn is_searchable(&self, token: &str) -> bool {
        self.is_word(token)
            || token.len() > 1 && token.contains(char::is_numeric) && !self.is_stop_word(token)
    }

    fn is_spelled_as_word(&self, token: &str) -> bool {
        let counts = |c: char| c.is_alphabetic() || self.settings.numbers && c.is_numeric();
        token.len() > 1 && token.chars().any(counts) && !token.contains(char::is_whitespace)
    }

    pub(crate) fn is_stop_word(&self, token: &str) -> bool {
        self.stop_words.contains(token)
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
}
