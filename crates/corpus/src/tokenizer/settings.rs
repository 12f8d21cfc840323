use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Segmenter;
use crate::Error;

const IPADIC: &str = "/usr/share/mecab/dic/ipadic";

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
    /// The ISO 639-1 code that picks the stop words. `ja` also segments the text.
    pub language: String,
    /// Stop words to use in place of the language's. An empty list keeps every word.
    pub stop_words: Option<Vec<String>>,
    /// Words that occur less often than this are left out.
    pub min_count: u64,
    /// The folder of a MeCab dictionary's sources. For Japanese it is Debian's IPADIC by default.
    pub dictionary: Option<PathBuf>,
    /// A Hugging Face `tokenizer.json`, whose pieces become the words.
    pub tokenizer: Option<PathBuf>,
    /// What [`loaded`](Self::loaded) has read from one of those two.
    #[serde(skip)]
    pub segmenter: Option<Segmenter>,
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
            dictionary: None,
            tokenizer: None,
            segmenter: None,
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
            _ if self.language_code() == "ja" => {
                Some(Segmenter::from_dictionary(IPADIC.as_ref(), self)?)
            }
            _ => None,
        };
        Ok(Self { segmenter, ..self.clone() })
    }

    /// The language without its region, as `pt` for `pt-BR`.
    pub(super) fn language_code(&self) -> String {
        self.language.split(['-', '_']).next().unwrap_or_default().to_lowercase()
    }
}
