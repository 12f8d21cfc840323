use burn::tensor::{Device, Tensor};
use topicspace_corpus::Corpus;
use topicspace_ops::{Sparse, TruncatedSvd, unit_rows};
use topicspace_run::{Run, standard_normal};

use crate::{Matrix, Model, Result};

/// The length of the topics' part, against 1 for each of the others.
const TOPIC_WEIGHT: f32 = 0.3;

impl Model {
    /// Documents that [`tokenize`](Self::tokenize) has read, as rows of length 1 in which each word
    /// is weighed by its rarity in the fitted documents: `[N, V]`. It is the input for a layer.
    pub fn tf_idf(&self, corpus: &Corpus, device: &Device) -> Result<Sparse> {
        self.check_vocabulary(corpus)?;
        if corpus.records().is_empty() {
            return Err(topicspace_corpus::Error::NoWords.into());
        }
        Ok(self.weighting().of(&corpus.counts()).matrix(device))
    }

    /// The fitted documents' features for a classifier, `[N, 2d + K]`. No label goes into them.
    ///
    /// They join the direction of a document's weighted mean word vector, which generalises, to
    /// the leading singular directions of its own words, which keep detail, and the roots of its
    /// topic shares.
    pub fn document_features(&self, run: &Run) -> Result<Matrix> {
        let weighting = self.weighting();
        let dim = self.settings.dim;
        let device = &run.device;
        let documents = weighting.matrix(device);
        let mut random = run.stream("features", &[]);
        let unscaled = Tensor::ones([self.records.len()], device);
        let svd = TruncatedSvd::of(&documents, unscaled, dim, standard_normal(&mut random));
        let mut parts = vec![
            weighting.directions(self.words.vectors.to_tensor(device)),
            unit_rows(documents.matmul(svd.vectors)),
        ];
        parts.extend(
            self.topic_space
                .iter()
                .map(|space| space.shares.to_tensor(device).sqrt() * TOPIC_WEIGHT),
        );
        Matrix::finite(Tensor::cat(parts, 1), "features", "fit the model again")
    }
}
