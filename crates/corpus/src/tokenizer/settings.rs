use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Segmenter;
use crate::{Error, StandingText};

const IPADIC: &str = "/usr/share/mecab/dic/ipadic";
const AUTO: &str = "auto";

/// How text becomes words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TokenSettings {
    /// Split on white space and keep every token as it is. Overrides the other settings, but
    /// for a `min_count` that is given.
    pub pretokenized: bool,
    /// Fold letter case.
    pub lowercase: bool,
    /// Keep tokens that have only digits.
    pub numbers: bool,
    /// The ISO 639-1 codes that pick the stop words, between commas. `ja` also segments the text.
    /// `auto` is English, and any other language that is plainly present.
    pub language: String,
    /// Stop words to use in place of the languages'. An empty list keeps every word.
    pub stop_words: Option<Vec<String>>,
    /// Stop words to use beside those.
    pub extra_stop_words: Vec<String>,
    /// Words that occur less often than this are left out. 0 follows the corpus, from 1 to 5.
    pub min_count: u64,
    /// Leave out HTML, links, addresses, handles and mail headers.
    pub strip_markup: bool,
    /// Leave out passages that many otherwise different documents repeat.
    pub strip_standing_text: bool,
    /// Learn from only the first of documents that are the same, or nearly.
    pub merge_copies: bool,
    /// Keep names such as `C++` whole, and ignore characters such as the soft hyphen.
    pub whole_names: bool,
    /// Find phrases, to show among top words and keywords.
    pub phrases: bool,
    /// Show one form of a word among top words and keywords.
    pub merge_forms: bool,
    /// Keep hashes of the words and numbers that the vocabulary leaves out, so that search finds them.
    pub index_rare_words: bool,
    /// The folder of a MeCab dictionary's sources. For Japanese it is Debian's IPADIC by default.
    pub dictionary: Option<PathBuf>,
    /// A Hugging Face `tokenizer.json`, whose pieces become the words.
    pub tokenizer: Option<PathBuf>,
    /// What [`loaded`](Self::loaded) has read from one of those two.
    #[serde(skip)]
    pub segmenter: Option<Segmenter>,
    /// What a fit has found, and leaves out of new documents too. Another fit finds its own.
    #[serde(skip)]
    pub standing_text: StandingText,
}

impl Default for TokenSettings {
    fn default() -> Self {
        Self {
            pretokenized: false,
            lowercase: true,
            numbers: false,
            language: AUTO.into(),
            stop_words: None,
            extra_stop_words: Vec::new(),
            min_count: 0,
            strip_markup: true,
            strip_standing_text: true,
            merge_copies: true,
            whole_names: true,
            phrases: true,
            merge_forms: true,
            index_rare_words: true,
            dictionary: None,
            tokenizer: None,
            segmenter: None,
            standing_text: StandingText::default(),
        }
    }
}

impl TokenSettings {
    /// The same settings with any dictionary or tokenizer read in, so that they need no file.
    pub fn loaded(&self) -> Result<Self, Error> {
        let segmenter = match (&self.segmenter, &self.tokenizer, &self.dictionary) {
            _ if self.pretokenized => None,
            (Some(segmenter), ..) => Some(segmenter.clone()),
            (_, Some(file), _) => Some(Segmenter::from_tokenizer(file)?),
            (.., Some(folder)) => Some(Segmenter::from_dictionary(folder, self)?),
            _ if self.named_languages().any(|code| code == "ja") => {
                Some(Segmenter::from_dictionary(IPADIC.as_ref(), self)?)
            }
            _ => None,
        };
        Ok(Self { segmenter, ..self.clone() })
    }

    /// The languages without their regions, as `pt` for `pt-BR`. `auto` names English.
    pub fn named_languages(&self) -> impl Iterator<Item = String> {
        self.languages().map(|code| if code == AUTO { "en".into() } else { code })
    }

    pub(crate) fn detects_languages(&self) -> bool {
        !self.pretokenized && self.stop_words.is_none() && self.languages().any(|code| code == AUTO)
    }

    fn languages(&self) -> impl Iterator<Item = String> {
        let code = |tag: &str| tag.trim().split(['-', '_']).next().unwrap_or("").to_lowercase();
        self.language.split(',').map(code)
    }
}
