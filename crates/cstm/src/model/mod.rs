//! The density of documents' words and vectors.

mod batch;
mod concentration;
mod perplexity;
mod urns;

use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor, TensorData};
use topicspace_mcmc::LogDensity;
use topicspace_ops::{PrincipalAxes, log_normalizer, vector};

use crate::DocumentModel;
pub use batch::Batch;
pub(crate) use concentration::Conditional;
pub use perplexity::{Baselines, HeldOut, Perplexity};
pub(crate) use urns::Urns;

/// How pre-trained word vectors become a [`Cstm`].
#[derive(Config, Debug)]
pub struct CstmConfig {
    /// τ of Eq. 5.
    pub scale: f32,
    /// α₀.
    pub concentration: f64,
}

impl CstmConfig {
    /// Centres and scales `vectors` `[V, d]` by Eq. 5. `base_measure` `[V]` sums to 1.
    ///
    /// The vectors are also rotated to their principal axes under the base measure. The model is
    /// the same in any rotation, but in this one a posterior's coordinates are nearly independent.
    pub fn init(&self, vectors: Tensor<2>, base_measure: Tensor<1>) -> Cstm {
        let mean_square = vectors.clone().square().sum_dim(1).mean().into_scalar::<f32>();
        let centred = vectors.clone() - vectors.mean_dim(0);
        let scaled = centred * (self.scale / mean_square.sqrt().max(f32::MIN_POSITIVE));
        Cstm::new(scaled, base_measure, self.concentration).on_principal_axes()
    }
}

pub(crate) type SavedCstm = [TensorData; 3];

/// The joint density of documents' words and vectors.
#[derive(Module, Debug)]
pub struct Cstm {
    /// ψ, `[V, d]`.
    pub word_vectors: Param<Tensor<2>>,
    /// log G, `[V]`: each word's share of the corpus. It is frozen.
    pub log_base_measure: Param<Tensor<1>>,
    /// log α₀, `[1]`. The smaller it is, the more a document repeats its own words.
    pub log_concentration: Param<Tensor<1>>,
}

impl Cstm {
    /// A model of exactly these ψ `[V, d]`, G `[V]` and α₀.
    pub fn new(word_vectors: Tensor<2>, base_measure: Tensor<1>, concentration: f64) -> Self {
        Self {
            log_concentration: Param::from_tensor(log_of(concentration, &base_measure)),
            word_vectors: Param::from_tensor(word_vectors),
            log_base_measure: Param::from_tensor(base_measure.log()).set_require_grad(false),
        }
    }

    /// `log p(y | u) + log p(u)` of each document, less the prior's constant (Eq. 1, 8 and 11).
    /// `vectors` is `[n, d]`, with a row for each document of the batch, and the result `[n]`.
    pub fn forward(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1> {
        self.log_posterior(vectors.clone(), self.urns(vectors, batch))
    }

    /// The posterior of the batch's vectors, as a target for the samplers.
    pub fn posterior<'a>(&'a self, batch: &'a Batch) -> impl LogDensity + 'a {
        |vectors| self.forward(vectors, batch)
    }

    /// V and d.
    pub fn dims(&self) -> [usize; 2] {
        self.word_vectors.dims()
    }

    /// α₀.
    pub fn concentration(&self) -> f64 {
        self.log_concentration.val().into_scalar::<f64>().exp()
    }

    pub(crate) fn save(&self) -> SavedCstm {
        let Self { word_vectors, log_base_measure, log_concentration } = self;
        [word_vectors.to_data(), log_base_measure.to_data(), log_concentration.to_data()]
    }

    pub(crate) fn restore([words, base, concentration]: SavedCstm, device: &Device) -> Self {
        let vector = |data| Param::from_tensor(Tensor::from_data(data, device));
        Self {
            word_vectors: Param::from_tensor(Tensor::from_data(words, device)),
            log_base_measure: vector(base).set_require_grad(false),
            log_concentration: vector(concentration),
        }
    }

    pub(crate) fn on_principal_axes(self) -> Self {
        let axes =
            PrincipalAxes::of(self.word_vectors.val(), self.log_base_measure.val().exp()).axes;
        Self { word_vectors: Param::from_tensor(self.word_vectors.val().matmul(axes)), ..self }
    }

    pub(crate) fn set_concentration(&mut self, concentration: f64) {
        self.log_concentration = Param::from_tensor(log_of(concentration, &self.log_base_measure));
    }

    pub(crate) fn log_posterior(&self, vectors: Tensor<2>, urns: Urns) -> Tensor<1> {
        urns.log_likelihood(self.log_concentration.val()) + self.log_prior(vectors)
    }

    pub(crate) fn urns<'a>(&self, vectors: Tensor<2>, batch: &'a Batch) -> Urns<'a> {
        let words = self.word_vectors.val();
        let log_base = self.log_base_measure.val();
        self.urns_with(vectors.clone(), batch, log_normalizer(vectors, words, log_base))
    }

    /// The urns, given their `log Z(u)`.
    pub(crate) fn urns_with<'a>(
        &self,
        vectors: Tensor<2>,
        batch: &'a Batch,
        log_totals: Tensor<1>,
    ) -> Urns<'a> {
        let affinities = batch.pattern.dots(vectors, self.word_vectors.val());
        let log_weights = affinities + batch.pattern.spread_columns(self.log_base_measure.val());
        Urns { batch, log_weights, log_totals }
    }

    /// The variance of each coordinate of ψ under G, `[1, d]`.
    pub(crate) fn spread(&self) -> Tensor<2> {
        let weights = self.log_base_measure.val().exp().unsqueeze_dim::<2>(0);
        let centred = self.word_vectors.val() - weights.clone().matmul(self.word_vectors.val());
        weights.matmul(centred.square())
    }
}

fn log_of(value: f64, like: &Tensor<1>) -> Tensor<1> {
    vector(vec![value.ln() as f32], &like.device()).cast(like.dtype())
}
