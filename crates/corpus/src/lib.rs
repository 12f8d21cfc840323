//! Text in, word numbers out: reading files, tokenising, the vocabulary and sparse counts.
//!
//! ```
//! use topicspace_corpus::{Corpus, Document, TokenSettings};
//!
//! let documents = [Document::new("a", "The cat saw a cat."), Document::new("b", "Dogs bark.")];
//! let settings = TokenSettings { min_count: 1, ..TokenSettings::default() };
//! let corpus = Corpus::build(documents.map(Ok), &settings)?;
//! assert_eq!(corpus.vocabulary().word(0), "cat");
//! # Ok::<(), topicspace_corpus::Error>(())
//! ```

mod build;
mod chunks;
mod cleaning;
mod compressed;
mod cooccurrence;
mod corpus;
mod counts;
mod document;
mod error;
mod outputs;
mod phrases;
mod prose;
mod read;
mod standing;
mod stems;
mod terms;
mod tokenizer;
mod until_error;
mod vectors;
mod vocabulary;

pub use chunks::chunks;
pub use cleaning::{Cleaning, Copied, StandingPassage};
pub use corpus::{Corpus, Findings};
pub use counts::Counts;
pub use document::{Document, Record, class_name};
pub use error::Error;
pub use outputs::OutputKind;
pub use phrases::{Phrase, PhraseFinder};
pub use prose::Markup;
pub use read::{Format, Quoting, ReadSettings, read};
pub use standing::StandingText;
pub use stems::Stems;
pub use terms::{Term, Terms};
pub use tokenizer::{Absence, Reading, Segmenter, TokenSettings, Tokenizer};
pub use until_error::until_error;
pub use vectors::{KnownVectors, read_vectors};
pub use vocabulary::Vocabulary;
