//! Documents as the input of other models.

use burn::tensor::{Device, Tensor};
use topicspace_corpus::{Corpus, Counts};
use topicspace_ops::{Sparse, TruncatedSvd, unit_rows};
use topicspace_run::{Run, standard_normal, stream};
use topicspace_tmsa::{ShareFinder, TfIdf};

use crate::{Matrix, Model, Result};

/// The length of the topics' part, against 1 for each of the others.
const TOPIC_WEIGHT: f32 = 0.3;

/// Gives new documents the [features](Model::document_features) that the fitted ones have.
#[derive(Debug, Clone)]
pub struct FeatureExtractor<'a> {
    model: &'a Model,
    weighting: TfIdf<'a>,
    /// `[V, d]`.
    centred_words: Tensor<2>,
    /// The leading right singular vectors of the fitted documents' TF-IDF, `[V, d]`.
    basis: Tensor<2>,
    topics: Option<ShareFinder>,
}

impl Model {
    /// Documents that [`tokenize`](Self::tokenize) has read, as rows of length 1 in which each word
    /// is weighed by its rarity in the fitted documents: `[N, V]`. It is the input for a layer.
    pub fn tf_idf(&self, corpus: &Corpus, device: &Device) -> Result<Sparse> {
        self.check_some(corpus)?;
        Ok(self.weighting().of(&corpus.counts()).matrix(device))
    }

    /// The fitted documents' features for a classifier, `[N, 2d + K]`. No label goes into them.
    ///
    /// They join the direction of a document's weighted mean word vector, which generalises, to
    /// the leading singular directions of its own words, which keep detail, and the roots of its
    /// topic shares.
    pub fn document_features(&self, run: &Run) -> Result<Matrix> {
        let rows = self.weighting().matrix(&run.device);
        let shares = self.topic_space.as_ref().map(|space| space.shares.to_tensor(&run.device));
        self.extractor_from(&rows, run)?.join(&rows, shares)
    }

    /// Readies those features for other documents. It finds the fitted documents' singular
    /// directions again, which takes as long as their own features do, so keep it for further use.
    pub fn feature_extractor(&self, run: &Run) -> Result<FeatureExtractor<'_>> {
        self.extractor_from(&self.weighting().matrix(&run.device), run)
    }

    fn extractor_from(&self, fitted: &Sparse, run: &Run) -> Result<FeatureExtractor<'_>> {
        run.cancel.check()?;
        // The model's own seed gives every run the same basis.
        let mut random = stream(self.seed, "features", &[]);
        let unscaled = Tensor::ones([self.records.len()], &run.device);
        let svd =
            TruncatedSvd::of(fitted, unscaled, self.settings.dim, standard_normal(&mut random));
        let weighting = self.weighting();
        Ok(FeatureExtractor {
            model: self,
            centred_words: weighting.centred(self.words.vectors.to_tensor(&run.device)),
            weighting,
            basis: svd.vectors,
            topics: self.share_finder(&run.device).ok(),
        })
    }
}

impl FeatureExtractor<'_> {
    /// The features of documents that [`Model::tokenize`] has read, `[n, 2d + K]`.
    pub fn features(&self, corpus: &Corpus) -> Result<Matrix> {
        self.model.check_some(corpus)?;
        let counts = corpus.counts();
        self.of_counts(&counts, self.topics.as_ref().map(|topics| topics.shares(&counts)))
    }

    pub(super) fn of_counts(&self, counts: &Counts, shares: Option<Tensor<2>>) -> Result<Matrix> {
        self.join(&self.weighting.clone().of(counts).matrix(&self.basis.device()), shares)
    }

    fn join(&self, rows: &Sparse, shares: Option<Tensor<2>>) -> Result<Matrix> {
        let directions =
            [&self.centred_words, &self.basis].map(|table| unit_rows(rows.matmul(table.clone())));
        let topics = shares.map(|shares| shares.sqrt() * TOPIC_WEIGHT);
        let parts = directions.into_iter().chain(topics).collect();
        Matrix::finite(Tensor::cat(parts, 1), "features", "fit the model again")
    }
}
