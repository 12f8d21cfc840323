use burn::module::{Module, Param};
use burn::tensor::Tensor;
use topicspace_ops::{log_normalizer, unit_rows};

/// Topics as vectors among the word vectors: `β_kw = b_w exp(v_w · t_k + r_k)`.
///
/// The bigram link of Eq. 4.1 does not depend on the topic. It cancels from every update, and is
/// left out.
#[derive(Module, Debug)]
pub struct Topics {
    /// t, `[K, d]`.
    pub topic_vectors: Param<Tensor<2>>,
    /// v, `[V, d]`.
    pub word_vectors: Param<Tensor<2>>,
    /// log b, `[V]`: each word's share of the corpus. It is frozen.
    pub log_frequencies: Param<Tensor<1>>,
}

impl Topics {
    /// These topics `[K, d]` over `word_vectors` `[V, d]`, which are scaled to length 1.
    pub fn new(topic_vectors: Tensor<2>, word_vectors: Tensor<2>, frequencies: Tensor<1>) -> Self {
        Self {
            topic_vectors: Param::from_tensor(topic_vectors),
            word_vectors: Param::from_tensor(unit_rows(word_vectors)),
            log_frequencies: Param::from_tensor(frequencies.log()).set_require_grad(false),
        }
    }

    /// `log β_kw - log b_w`, `[V, K]`: how much likelier each topic makes each word.
    pub fn forward(&self) -> Tensor<2> {
        let topics = self.topic_vectors.val();
        self.word_vectors.val().matmul(topics.clone().transpose())
            + self.offsets(topics).unsqueeze_dim(0)
    }

    /// β, `[K, V]`. Each row sums to 1.
    pub fn word_distributions(&self) -> Tensor<2> {
        (self.forward() + self.log_frequencies.val().unsqueeze_dim(1)).exp().transpose()
    }

    /// r, which makes β sum to 1, for any topic vectors: `[n, d]` to `[n]`.
    pub fn offsets(&self, topic_vectors: Tensor<2>) -> Tensor<1> {
        -log_normalizer(topic_vectors, self.word_vectors.val(), self.log_frequencies.val())
    }
}
