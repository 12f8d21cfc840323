use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use topicspace_corpus::{Cleaning, Counts, Phrase, Record};

use crate::words::WordParameters;
use crate::{Coverage, Curve, DocumentSpace, Settings, TopicSpace, WordVectors};

/// A part of a model that can be fine-tuned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Part {
    /// The word vectors, with the module that makes them.
    Words,
    /// The topics.
    Topics,
    /// ψ and α₀.
    Cstm,
}

/// The result of a [`fit`](crate::fit). It lives on the host, and so opens on any backend.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) seed: u64,
    pub(crate) words: WordVectors,
    pub(crate) word_parameters: WordParameters,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) records: Vec<Record>,
    pub(crate) counts: Counts,
    pub(crate) held_out: Option<Counts>,
    pub(crate) cleaning: Cleaning,
    pub(crate) phrases: Vec<Phrase>,
    /// How often each document has each of those.
    pub(crate) phrase_counts: Option<Counts>,
    /// The keys of the words that the vocabulary lacks.
    pub(crate) rare_counts: Option<Counts>,
    pub(crate) topic_space: Option<TopicSpace>,
    pub(crate) document_space: Option<DocumentSpace>,
    pub(crate) curves: Vec<Curve>,
    /// Of the tokens that were learned from. A model without one learned from its empty documents too.
    pub(crate) tokens_checksum: Option<u32>,
    pub(crate) fine_tuned: BTreeSet<Part>,
}

/// # The fit
impl Model {
    /// The settings of the fit.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The seed of the fit.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// What the fit left out of the text, and the copies that counted once.
    pub fn cleaning(&self) -> &Cleaning {
        &self.cleaning
    }

    /// The losses and other quantities that the fit measured on its way.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// The parts that were replaced after the fit, which the settings and seed do not reproduce.
    pub fn fine_tuned(&self) -> &BTreeSet<Part> {
        &self.fine_tuned
    }
}
