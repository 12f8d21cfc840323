//! A softmax classifier on a model's word vectors.

mod layer;
mod task;
mod terms;
mod train;

use burn::tensor::activation::softmax;
use serde::{Deserialize, Serialize};
use topicspace_corpus::{Corpus, Document, Record, TokenSettings, Vocabulary, class_name};
use topicspace_eval::{Scores, likeliest};
use topicspace_run::Run;

use crate::{Matrix, Result};
use terms::{Terms, Weighting};
pub use train::Trained;

/// What [`Model::train_classifier`](crate::Model::train_classifier) makes. It needs no model.
#[derive(Debug, Clone, PartialEq)]
pub struct Classifier {
    pub(crate) description: Description,
    /// Each word's and then each pair's vote for each class, `[V + P, C]`.
    pub(crate) votes: Matrix,
}

/// All of a classifier but its table of votes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub classes: Vec<String>,
    pub biases: Vec<f32>,
    pub tokens: TokenSettings,
    pub vocabulary: Vocabulary,
    /// Adjacent words that count as a term of their own.
    pub pairs: Vec<[u32; 2]>,
    pub weighting: Weighting,
}

/// The classes of some documents.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The documents, in input order.
    pub records: Vec<Record>,
    /// The position of each one's likeliest class.
    pub classes: Vec<usize>,
    /// `[N, C]`. Each row sums to 1.
    pub probabilities: Matrix,
    /// How many of each one's tokens the classifier knows. With none, its class is a guess.
    pub known_tokens: Vec<usize>,
}

impl Classifier {
    /// The labels, in the order of the probabilities.
    pub fn classes(&self) -> &[String] {
        &self.description.classes
    }

    /// Classifies one or more documents.
    pub fn predict(
        &self,
        documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
        run: &Run,
    ) -> Result<Predictions> {
        let Description { biases, tokens, vocabulary, pairs, weighting, .. } = &self.description;
        let corpus = Corpus::with_vocabulary(documents, tokens, vocabulary.clone())?;
        if corpus.records().is_empty() {
            return Err(topicspace_corpus::Error::NoWords.into());
        }
        let rows = weighting.rows(&Terms::of(corpus.tokens(), pairs), &run.device);
        let biases = topicspace_ops::vector(biases.clone(), &run.device).unsqueeze_dim(0);
        let scores = rows.matmul(self.votes.to_tensor(&run.device)) + biases;
        let probabilities =
            Matrix::finite(softmax(scores, 1), "probabilities", "train the classifier again")?;
        Ok(Predictions {
            records: corpus.records().to_vec(),
            classes: probabilities.rows().map(likeliest).collect(),
            known_tokens: corpus.tokens().iter().map(Vec::len).collect(),
            probabilities,
        })
    }

    /// Scores the predictions for the documents that have a label.
    pub fn score(&self, predictions: &Predictions) -> Scores {
        let pairs = predictions.records.iter().zip(&predictions.classes);
        Scores::of(pairs.filter_map(|(record, &class)| {
            Some((record.class()?, class_name(&self.classes()[class])))
        }))
    }
}
