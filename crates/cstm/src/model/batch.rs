use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_ops::{Pattern, batch_rows, select_rows, vector};
use topicspace_run::{Random, Run};

/// The word counts of some documents, on a device.
#[derive(Debug, Clone)]
pub struct Batch {
    /// The documents' positions in their corpus.
    pub documents: Vec<usize>,
    /// Documents by words.
    pub pattern: Pattern,
    /// y, for each entry of the pattern.
    pub counts: Tensor<1>,
    /// n, for each document.
    pub lengths: Tensor<1>,
}

impl Batch {
    /// One or more `documents` of `counts`, over a vocabulary of `words` words.
    pub fn new(counts: &Counts, documents: &[usize], words: usize, device: &Device) -> Self {
        // An empty document gets one entry with a count of 0, so that no tensor is empty.
        let padded = |row: &[u32]| {
            row.iter().copied().chain(row.is_empty().then_some(0)).collect::<Vec<_>>()
        };
        let entries = documents.iter().flat_map(|&document| padded(counts.counts(document)));
        Self {
            documents: documents.to_vec(),
            pattern: Pattern::from_rows(documents.iter().map(|&d| padded(counts.words(d))), words),
            counts: vector(entries.map(|count| count as f32).collect(), device),
            lengths: vector(documents.iter().map(|&d| counts.length(d) as f32).collect(), device),
        }
    }

    /// The `documents` in order, in batches of the size that suits the device.
    pub fn split(counts: &Counts, documents: &[usize], words: usize, device: &Device) -> Vec<Self> {
        let batches = documents.par_chunks(batch_rows(device, documents.len()));
        batches.map(|documents| Self::new(counts, documents, words, device)).collect()
    }

    /// A vector of zeros for each document.
    pub(crate) fn origin(&self, dim: usize) -> Tensor<2> {
        Tensor::zeros([self.documents.len(), dim], &self.lengths.device())
    }

    /// A random stream for each document, which does not depend on the others in its batch.
    pub(crate) fn streams(&self, run: &Run, purpose: &str, chain: usize) -> Vec<Random> {
        self.documents
            .iter()
            .map(|&document| run.stream(purpose, &[chain as u64, document as u64]))
            .collect()
    }

    /// The batch's rows of a matrix with one for each document of the corpus.
    pub(crate) fn rows_of(&self, matrix: &Tensor<2>) -> Tensor<2> {
        select_rows(matrix.clone(), &Vec::from_iter(self.documents.iter().map(|&at| at as u32)))
    }

    /// An empty document's posterior is the prior, which needs no estimate.
    pub(crate) fn with_prior_where_empty(
        &self,
        (mean, sd): (Tensor<2>, Tensor<2>),
    ) -> (Tensor<2>, Tensor<2>) {
        let empty = self.lengths.clone().equal_elem(0.0).unsqueeze_dim::<2>(1).expand(sd.dims());
        (mean.mask_fill(empty.clone(), 0.0), sd.mask_fill(empty, 1.0))
    }

    /// All the documents of `counts`, [`split`](Self::split) into batches.
    pub fn all(counts: &Counts, words: usize, device: &Device) -> Vec<Self> {
        Self::split(counts, &Vec::from_iter(0..counts.documents()), words, device)
    }
}
