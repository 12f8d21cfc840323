use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use rand::RngExt;
use topicspace_ops::{Passage, Tables, matrix, negative_sampling_loss};
use topicspace_run::Random;

/// The shape of a [`Cbow`].
#[derive(Config, Debug)]
pub struct CbowConfig {
    /// The size of the vocabulary, V.
    pub words: usize,
    /// The length of a vector, d.
    pub dim: usize,
}

impl CbowConfig {
    /// Small random word vectors, and output vectors of zero.
    pub fn init(&self, random: &mut Random, device: &Device) -> Cbow {
        let shape = [self.words, self.dim];
        let bound = 1.0 / self.dim as f32;
        let values = (0..self.words * self.dim).map(|_| random.random_range(-bound..bound));
        let input = matrix(values.collect(), shape, device);
        Cbow::from_tables(Tables { output: input.zeros_like(), input })
    }
}

/// Predicts a word from the mean of its context's vectors (the CSTM paper's Eq. 4).
#[derive(Module, Debug)]
pub struct Cbow {
    /// η, `[V, d]`: each word as context.
    pub word_vectors: Param<Tensor<2>>,
    /// `[V, d]`: each word as the one to predict.
    pub output_vectors: Param<Tensor<2>>,
}

impl Cbow {
    /// The negative-sampling loss, summed over the passages' tokens: `[1]`.
    pub fn forward(&self, passages: &[Passage]) -> Tensor<1> {
        negative_sampling_loss(self.tables(), passages)
    }

    pub(crate) fn tables(&self) -> Tables {
        Tables { input: self.word_vectors.val(), output: self.output_vectors.val() }
    }

    pub(crate) fn from_tables(Tables { input, output }: Tables) -> Self {
        Self { word_vectors: Param::from_tensor(input), output_vectors: Param::from_tensor(output) }
    }
}
