//! What a user should know of a result that is no error.

use std::fmt;

use serde::{Serialize, Serializer};
use topicspace_corpus::Corpus;

use crate::{Fault, Model, Remedy};

/// How many ids a warning shows.
const EXAMPLES: usize = 5;

/// A flaw in a result. Its message names settings as an [`Error`](crate::Error)'s does, and is also
/// its form in JSON.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Some documents have no known word.
    EmptyDocuments(EmptyDocuments),
    /// The two topics of these numbers have nearly the same top words.
    SimilarTopics(usize, usize),
    /// Something is wrong with the chains, and this is what to change.
    Chains(Fault, Remedy),
}

/// A count of the documents that have no known word.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EmptyDocuments {
    /// How many there are.
    pub count: usize,
    /// The ids of the first few.
    pub examples: Vec<String>,
}

impl EmptyDocuments {
    /// Those of a corpus.
    pub fn of(corpus: &Corpus) -> Self {
        let documents = corpus.records().iter().zip(corpus.tokens());
        documents.filter(|(_, tokens)| tokens.is_empty()).map(|(record, _)| &*record.id).collect()
    }

    /// Counts one more.
    pub fn add(&mut self, id: &str) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(id.into());
        }
    }

    /// A warning, if there are any.
    pub fn warning(self) -> Option<Warning> {
        (self.count > 0).then_some(Warning::EmptyDocuments(self))
    }
}

impl<'a> FromIterator<&'a str> for EmptyDocuments {
    fn from_iter<I: IntoIterator<Item = &'a str>>(ids: I) -> Self {
        let mut empty = Self::default();
        ids.into_iter().for_each(|id| empty.add(id));
        empty
    }
}

impl Model {
    /// What went wrong in the fit. A loaded model gives the same, but for its count of
    /// [stuck](crate::SamplingSummary::stuck) chains.
    pub fn warnings(&self) -> Vec<Warning> {
        let empty: EmptyDocuments = self.empty_documents().map(|record| &*record.id).collect();
        let similar = self.topic_space.as_ref().and_then(|space| space.near_duplicates().next());
        let similar = similar.map(|(a, b)| Warning::SimilarTopics(a, b));
        let chains = self
            .document_space
            .iter()
            .flat_map(|space| space.summary.warnings(&self.settings.sampler));
        empty.warning().into_iter().chain(similar).chain(chains).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyDocuments(EmptyDocuments { count, examples }) => {
                write!(
                    f,
                    "documents with no known word get the prior: {count}, such as {examples:?}"
                )
            }
            Self::SimilarTopics(a, b) => write!(
                f,
                "topics {a} and {b} have nearly the same top words; lower `topics.count`, or raise `dim`"
            ),
            Self::Chains(fault, remedy) => write!(f, "{fault}; {remedy}"),
        }
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
