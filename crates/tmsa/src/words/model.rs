use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::Tensor;
use topicspace_ops::{Sparse, matrix, sigmoid};
use topicspace_run::{Random, standard_normal};

use super::{AutoencoderSettings, Decoder, DecoderKind, Guide, Input};

/// The shape of an [`Autoencoder`].
#[derive(Config, Debug)]
pub struct AutoencoderConfig {
    /// The length of a code, d.
    pub dim: usize,
    /// ρ, the activation that the codes start near.
    pub sparsity: f32,
    /// How a code is decoded.
    pub decoder: DecoderKind,
}

impl AutoencoderConfig {
    /// An autoencoder of this input, with small random weights.
    pub fn init(&self, input: &Input, random: &mut Random) -> Autoencoder {
        let shape = [input.usage.dims()[1], self.dim];
        let device = input.weights.device();
        let weights = standard_normal(random).take(shape[0] * shape[1]).map(|z| 0.01 * z).collect();
        self.init_at(input, matrix(weights, shape, &device), Tensor::ones([self.dim], &device))
    }

    /// An autoencoder with these `weights` `[S, d]`, and these `gains` `[d]` if it decodes linearly.
    pub fn init_at(&self, input: &Input, weights: Tensor<2>, gains: Tensor<1>) -> Autoencoder {
        let device = weights.device();
        let blank = |spelling: &Sparse| Tensor::zeros([spelling.dims()[1], self.dim], &device);
        let log_odds = (self.sparsity / (1.0 - self.sparsity)).ln();
        Autoencoder {
            weights: Param::from_tensor(weights),
            spelling_weights: input.spelling.as_ref().map(blank).map(Param::from_tensor),
            bias: Param::from_tensor(Tensor::full([self.dim], log_odds, &device)),
            decoder: Decoder::new(self.decoder, input, gains),
        }
    }
}

/// The topic-sparse autoencoder. A word's code is `σ(x Φ + b)`, and the decoder shares Φ.
///
/// If the input has the words' spelling, a second encoder reads that. Each encoder's code must
/// reconstruct `x` alone, and the word's code comes from the mean of their sums. So a rare word
/// borrows from the words that are spelt like it.
#[derive(Module, Debug)]
pub struct Autoencoder {
    /// Φ, `[S, d]`.
    pub weights: Param<Tensor<2>>,
    /// The second encoder's weights, with a row for each run of letters.
    pub spelling_weights: Option<Param<Tensor<2>>>,
    /// b, `[d]`.
    pub bias: Param<Tensor<1>>,
    /// The decoder's own parameters.
    pub decoder: Decoder,
}

/// The four terms of Eq. 4.8, each `[1]` and with its weight applied.
#[derive(Debug, Clone)]
pub struct Losses {
    /// Half the squared error of a word's reconstruction, as a weighted mean over the words.
    pub reconstruction: Tensor<1>,
    /// `λ / 2V` times the sum of the squared weights.
    pub weight_decay: Tensor<1>,
    /// `ξ Σ_j KL(ρ ‖ ρ̂_j)`.
    pub sparsity: Tensor<1>,
    /// τ times the [`Guide`]'s loss, or 0 without one.
    pub guidance: Tensor<1>,
}

impl Losses {
    /// The terms in the order of Eq. 4.8.
    pub fn terms(self) -> [Tensor<1>; 4] {
        [self.reconstruction, self.weight_decay, self.sparsity, self.guidance]
    }
}

impl Autoencoder {
    /// Every word's code, `[V, d]`, between 0 and 1.
    pub fn forward(&self, input: &Input) -> Tensor<2> {
        self.joint_code(self.sums(input))
    }

    /// The codes as word vectors, `[V, d]`.
    pub fn word_vectors(&self, input: &Input) -> Tensor<2> {
        standardize(self.forward(input))
    }

    /// The loss of Eq. 4.8. `random` serves the sigmoid decoder's sample of the input's zeros.
    pub fn losses(
        &self,
        input: &Input,
        guide: Option<&Guide>,
        settings: &AutoencoderSettings,
        random: &mut Random,
    ) -> Losses {
        let sums = self.sums(input);
        let codes = self.joint_code(sums.clone());
        let own_codes = sums.iter().map(|sums| self.code(sums.clone())).collect();
        let errors = self.decoder.errors(
            own_codes,
            self.weights.val(),
            sums[0].clone(),
            &input.usage,
            settings.sparsity,
            random,
        );
        let tables = [&self.weights].into_iter().chain(&self.spelling_weights);
        let squares = Tensor::cat(tables.map(|table| table.val().square().sum_dim(0)).collect(), 0);
        let sparsity = divergence(settings.sparsity, codes.clone().mean_dim(0));
        let guidance =
            guide.map_or(sparsity.zeros_like(), |guide| guide.loss(codes, input, settings));
        Losses {
            reconstruction: (errors * input.weights.clone()).sum() * 0.5,
            weight_decay: squares.sum()
                * (settings.weight_decay / (2 * input.usage.dims()[0]) as f32),
            sparsity: sparsity * settings.sparsity_weight,
            guidance: guidance * settings.guidance_weight,
        }
    }

    /// Each encoder's weighted sum of its input, `[V, d]`. The first is `X Φ`.
    fn sums(&self, input: &Input) -> Vec<Tensor<2>> {
        let spelling = input.spelling.as_ref().zip(self.spelling_weights.as_ref());
        let encoders = [(&input.usage, &self.weights)].into_iter().chain(spelling);
        encoders.map(|(rows, weights)| rows.matmul(weights.val())).collect()
    }

    fn code(&self, sums: Tensor<2>) -> Tensor<2> {
        sigmoid(sums + self.bias.val().unsqueeze_dim(0))
    }

    fn joint_code(&self, sums: Vec<Tensor<2>>) -> Tensor<2> {
        let encoders = sums.len() as f32;
        self.code(sums[1..].iter().cloned().fold(sums[0].clone(), Tensor::add) / encoders)
    }
}

/// Centres codes, which are all near ρ, and scales them to a mean square of 1.
pub(super) fn standardize(codes: Tensor<2>) -> Tensor<2> {
    let centred = codes.clone() - codes.mean_dim(0);
    let mean_square = centred.clone().square().mean_dim(0).mean_dim(1);
    centred / mean_square.clamp_min(1e-12).sqrt()
}

/// The sum of the Kullback–Leibler divergences from a Bernoulli `target` to the `means` (Eq. 4.7).
pub(super) fn divergence(target: f32, means: Tensor<2>) -> Tensor<1> {
    let term = |p: f32, q: Tensor<2>| (q.clamp_min(1e-12) / p).log() * -p;
    (term(target, means.clone()) + term(1.0 - target, -means + 1.0)).sum()
}
