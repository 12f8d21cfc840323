/// Why text could not be turned into a corpus.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{input}: {problem}")]
    Input { input: String, problem: String },

    #[error("{input}, line {line}: {problem}")]
    Line { input: String, line: u64, problem: String },

    #[error("`encoding`: {0:?} is not a known encoding; try utf-8, windows-1252 or shift_jis")]
    UnknownEncoding(String),

    #[error("`tokens.language`: no stop words for {0:?}; use a code such as en or de")]
    UnknownLanguage(String),

    #[error(
        "cannot read the MeCab dictionary in {folder}: {problem}; \
         install mecab-ipadic, or name the folder of its .csv and .def files with `tokens.dictionary`"
    )]
    Dictionary { folder: String, problem: String },

    #[error("document {id:?}: {problem}")]
    Document { id: String, problem: String },

    #[error("the id {0:?} belongs to more than one document; ids must be unique")]
    DuplicateId(String),

    #[error("the documents hold no words, apart from stop words (see `tokens.stop_words = []`)")]
    NoWords,

    #[error(
        "no word occurs {min_count} times (the commonest occurs {most}); \
         lower `tokens.min_count`"
    )]
    NoFrequentWords { min_count: u64, most: u64 },

    #[error(
        "the text has no spaces between its words, as in {example:?}; \
         use `tokens.language = \"ja\"` for Japanese, or else a `tokens.tokenizer`, or segment it first"
    )]
    Unsegmented { example: String },
}
