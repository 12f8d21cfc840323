//! What a user should know of a result that is no error.

use std::fmt;

use serde::{Serialize, Serializer};
use topicspace_corpus::Corpus;
use topicspace_cstm::Accuracy;

use crate::{Fault, Model, Remedy};

/// How many ids a warning shows.
const EXAMPLES: usize = 5;
/// One in twenty ordinary documents passes this.
const NOVEL: f32 = 0.95;

/// A flaw in a result. Its message names settings as an [`Error`](crate::Error)'s does, and is also
/// its form in JSON.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Some documents have no known word.
    EmptyDocuments(EmptyDocuments),
    /// The two topics of these numbers have nearly the same top words.
    SimilarTopics(usize, usize),
    /// The approximate posterior is further from exact HMC than is aimed for.
    Approximate(Accuracy),
    /// A query has this novelty, so the model says little of it.
    Novel(f32),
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
    /// What went wrong in the fit. A model that is loaded again gives the same.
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

impl Warning {
    /// A warning, if this novelty is high.
    pub fn of_novelty(novelty: f32) -> Option<Self> {
        (novelty > NOVEL).then_some(Self::Novel(novelty))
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
            Self::Approximate(Accuracy { mean_error, sd_error }) => write!(
                f,
                "the documents' means are off by {mean_error:.2} deviations, and their deviations by {:.0}%; \
                 for better ones, use `sampler.draws = 200`, which takes far longer",
                100.0 * sd_error
            ),
            Self::Novel(novelty) => write!(
                f,
                "this is unlike the fitted documents, with a novelty of {novelty:.2}, so no topic may be about it"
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
