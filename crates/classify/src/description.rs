use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use serde::{Deserialize, Serialize};
use topicspace_corpus::{TokenSettings, Vocabulary};
use topicspace_ops::vector;

use crate::terms::{Terms, Weighting};

/// All of a classifier but its table of votes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The labels, in the order of the votes' columns.
    pub classes: Vec<String>,
    pub(crate) biases: Vec<f32>,
    /// How text becomes words.
    pub tokens: TokenSettings,
    /// The words that vote.
    pub vocabulary: Vocabulary,
    /// Adjacent words that count as a term of their own.
    pub(crate) pairs: Vec<[u32; 2]>,
    pub(crate) weighting: Weighting,
}

impl Description {
    /// The shape of the votes, `[V + P, C]`: each word's and then each pair's, for each class.
    /// `None` if the parts of the description disagree.
    pub fn shape_of_votes(&self) -> Option<[usize; 2]> {
        let Self { classes, biases, vocabulary, pairs, weighting, .. } = self;
        let sizes = [vocabulary.len(), pairs.len(), classes.len()];
        (sizes == [weighting.words.len(), weighting.pairs.len(), biases.len()])
            .then_some([vocabulary.len() + pairs.len(), classes.len()])
    }

    /// Each class's probability, `[n, C]`, for one or more documents of the vocabulary's words.
    pub fn probabilities(&self, documents: &[Vec<u32>], votes: Tensor<2>) -> Tensor<2> {
        let device = votes.device();
        let rows = self.weighting.rows(&Terms::of(documents, &self.pairs), &device);
        softmax(rows.matmul(votes) + vector(self.biases.clone(), &device).unsqueeze_dim(0), 1)
    }
}
