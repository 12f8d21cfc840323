//! A trained classifier, kept on the host.

use topicspace_classify::Description;
use topicspace_corpus::{Corpus, Document, Record, class_name};
use topicspace_eval::{Scores, likeliest};
use topicspace_run::Run;

use crate::{Matrix, Model, Result};

/// What [`Model::train_classifier`] makes. It needs no model.
#[derive(Debug, Clone, PartialEq)]
pub struct Classifier {
    pub(crate) description: Description,
    /// Each word's and then each pair's vote for each class, `[V + P, C]`.
    pub(crate) votes: Matrix,
}

/// A classifier, and how its training went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// The classifier, trained on all the examples.
    pub classifier: Classifier,
    /// The scores on the validation documents, from before they were trained on. A class with under
    /// ten documents has none there.
    pub validation: Scores,
    /// How many documents were examples.
    pub examples: usize,
    /// How many were not, for having no label or a split other than `train`.
    pub skipped: usize,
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

/// # The classifier
impl Model {
    /// Trains a classifier on the documents that have a label, and whose split is `train` or absent.
    ///
    /// It reads every word of theirs, since stop words, rare words, numbers, links and
    /// signatures can tell a class too. The documents of a rare class weigh more.
    pub fn train_classifier(
        &self,
        documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
        run: &Run,
    ) -> Result<Trained> {
        let words = topicspace_classify::WordVectors {
            tokens: &self.settings.tokens,
            vocabulary: &self.words.vocabulary,
            vectors: self.words.vectors.to_tensor(&run.device),
        };
        let topicspace_classify::Trained { description, votes, validation, examples, skipped } =
            topicspace_classify::train(documents.into_iter(), words, run)?;
        let votes = Matrix::finite(votes, "a classifier's weights", "report this as a bug")?;
        Ok(Trained { classifier: Classifier { description, votes }, validation, examples, skipped })
    }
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
        let Description { tokens, vocabulary, .. } = &self.description;
        let documents = documents.into_iter().take_while(|_| run.cancel.check().is_ok());
        let corpus = Corpus::with_vocabulary(documents, tokens, vocabulary.clone())?;
        run.cancel.check()?;
        if corpus.records().is_empty() {
            return Err(topicspace_corpus::Error::NoWords.into());
        }
        let probabilities =
            self.description.probabilities(corpus.tokens(), self.votes.to_tensor(&run.device));
        let probabilities =
            Matrix::finite(probabilities, "probabilities", "train the classifier again")?;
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
