//! Words and documents in one space, whether or not the CSTM was fitted.

use burn::tensor::{Device, Tensor};
use topicspace_corpus::Counts;
use topicspace_ops::{unit_rows, vector};
use topicspace_run::Run;
use topicspace_tmsa::TfIdf;

use crate::{Model, Result};

/// Vectors whose dot product relates a word to a document. They are the CSTM's ψ and u. Without
/// it, they are the centred word vectors and the directions of the documents' weighted means.
pub(crate) struct SharedSpace<'a> {
    model: &'a Model,
    /// `[V, d]`.
    pub words: Tensor<2>,
}

impl<'a> SharedSpace<'a> {
    pub fn of(model: &'a Model, device: &Device) -> Self {
        let words = match &model.document_space {
            Some(space) => space.psi.to_tensor(device),
            None => model.weighting().centred(model.words.vectors.to_tensor(device)),
        };
        Self { model, words }
    }

    /// The fitted documents, `[N, d]`.
    pub fn documents(&self) -> Tensor<2> {
        match &self.model.document_space {
            Some(space) => space.means.to_tensor(&self.words.device()),
            None => self.mean_words(&self.model.counts),
        }
    }

    /// One of them, `[1, d]`.
    pub fn document(&self, at: usize) -> Tensor<2> {
        match &self.model.document_space {
            Some(space) => vector(space.means.row(at).into(), &self.words.device()).unsqueeze(),
            None => self.mean_words(&self.model.counts.select(&[at as u32])),
        }
    }

    /// Other documents, `[n, d]`.
    pub fn place(&self, counts: &Counts, run: &Run) -> Result<Tensor<2>> {
        Ok(match self.model.cstm(&run.device) {
            Ok(cstm) => self.model.posterior_of(&cstm, counts, run)?.0,
            Err(_) => self.mean_words(counts),
        })
    }

    fn mean_words(&self, counts: &Counts) -> Tensor<2> {
        let rows = self.model.weighting().of(counts).matrix(&self.words.device());
        unit_rows(rows.matmul(self.words.clone()))
    }
}

impl Model {
    /// TF-IDF over the fitted documents.
    pub(crate) fn weighting(&self) -> TfIdf<'_> {
        TfIdf::new(&self.counts, self.words.vocabulary.len(), 1.0)
    }
}
