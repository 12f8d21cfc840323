//! The fourth term of Eq. 4.8.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use topicspace_ops::unit_rows;

use super::model::divergence;
use super::{AutoencoderSettings, Guidance, Input};
use crate::Topics;

/// What the topics ask of the words' codes.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "there is only one at a time")]
pub enum Guide {
    /// The cross-entropy between the topics that use a word and those that its vector points to,
    /// `softmax_k(v · t_k + offset_k)`.
    Directed {
        /// The share of each word's tokens that goes to each topic, `[V, K]`.
        word_topics: Tensor<2>,
        /// t, `[K, d]`.
        topic_vectors: Tensor<2>,
        /// r plus the logarithm of the topic's size, `[K]`.
        offsets: Tensor<1>,
    },
    /// `Σ_k KL(φ ‖ φ̂_k)`, where φ̂_k is the mean over words of `q_ik² ‖v_i‖² / d` (Eq. 4.9).
    Paper {
        /// q, `[V, K]`: the topics of each word's neighbours. Each row sums to 1.
        neighbour_topics: Tensor<2>,
    },
}

impl Guide {
    /// The guide of this kind. `expected_counts` `[V, K]` is how much of each word each topic has.
    pub fn new(
        kind: Guidance,
        topics: &Topics,
        expected_counts: Tensor<2>,
        input: &Input,
    ) -> Option<Self> {
        let shares = |counts: Tensor<2>| counts.clone() / counts.sum_dim(1).clamp_min(1e-30);
        let word_topics = shares(expected_counts.clone());
        let topic_vectors = topics.topic_vectors.val();
        match kind {
            Guidance::Directed => {
                let log_sizes = expected_counts.sum_dim(0).squeeze_dim(0).clamp_min(1e-30).log();
                let offsets = topics.offsets(topic_vectors.clone()) + log_sizes;
                Some(Self::Directed { word_topics, topic_vectors, offsets })
            }
            Guidance::Paper => {
                let shape = [input.usage.dims()[1], word_topics.dims()[1]];
                let column_topics = Tensor::zeros(shape, &word_topics.device())
                    .slice_assign(0..input.contexts, word_topics.narrow(0, 0, input.contexts));
                Some(Self::Paper { neighbour_topics: shares(input.usage.matmul(column_topics)) })
            }
            Guidance::None => None,
        }
    }

    pub(super) fn loss(
        &self,
        codes: Tensor<2>,
        input: &Input,
        settings: &AutoencoderSettings,
    ) -> Tensor<1> {
        match self.clone() {
            Self::Directed { word_topics, topic_vectors, offsets } => {
                let vectors = unit_rows(codes.clone() - codes.mean_dim(0));
                let scores = vectors.matmul(topic_vectors.transpose()) + offsets.unsqueeze_dim(0);
                let agreement = (log_softmax(scores, 1) * word_topics).sum_dim(1).squeeze_dim(1);
                -(agreement * input.weights.clone()).sum()
            }
            Self::Paper { neighbour_topics } => {
                let activations = codes.square().mean_dim(1) * neighbour_topics.square();
                divergence(settings.topic_sparsity, activations.mean_dim(0))
            }
        }
    }
}
