//! The squared error of a reconstruction, without the dense `[V, S]` reconstruction itself.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use topicspace_ops::select_rows;
use topicspace_run::Random;

use super::{DecoderKind, Input};

/// The columns over which the sigmoid decoder estimates its error at the zeros.
const SAMPLED_COLUMNS: usize = 256;

/// Turns a code `v` back into an input.
#[derive(Module, Debug)]
pub enum Decoder {
    /// `x̂ = (g ⊙ (v - ρ)) Φᵀ`, with log g `[d]`. Its error needs only d-by-d products.
    Linear(Param<Tensor<1>>),
    /// `x̂ = σ(v Φᵀ + c)`, with c `[S]`. Its error is exact at the input's entries, and estimated
    /// without bias elsewhere.
    Sigmoid(Param<Tensor<1>>),
}

impl Decoder {
    pub(super) fn new(kind: DecoderKind, input: &Input, gains: Tensor<1>) -> Self {
        match kind {
            DecoderKind::Linear => Self::Linear(Param::from_tensor(gains.log())),
            DecoderKind::Sigmoid => {
                let means = input.usage.transposed().matmul(input.weights.clone().unsqueeze_dim(1));
                let means = means.squeeze_dim::<1>(1).clamp(1e-6, 0.5);
                Self::Sigmoid(Param::from_tensor((means.clone() / (-means + 1.0)).log()))
            }
        }
    }

    /// `½ Σ_i w_i ‖x̂_i - x_i‖²`, as a mean over the sets of `codes`. `sums` is `X Φ`.
    pub(super) fn error(
        &self,
        codes: impl Iterator<Item = Tensor<2>>,
        weights: Tensor<2>,
        sums: Tensor<2>,
        input: &Input,
        sparsity: f32,
        random: &mut Random,
    ) -> Tensor<1> {
        let (pattern, values) = (input.usage.pattern(), input.usage.values().cast(sums.dtype()));
        // ‖x̂ - x‖² is ‖x̂‖² - 2 x̂ · x, which each decoder gives for each word, and ‖x‖².
        let errors: Vec<Tensor<2>> = match self {
            Self::Linear(log_gains) => {
                let (gram, gains) =
                    (weights.clone().transpose().matmul(weights), log_gains.val().exp());
                let twice = sums * 2.0;
                let error = |codes: Tensor<2>| {
                    let loads = (codes - sparsity) * gains.clone().unsqueeze_dim(0);
                    ((loads.clone().matmul(gram.clone()) - twice.clone()) * loads).sum_dim(1)
                };
                codes.map(error).collect()
            }
            Self::Sigmoid(bias) => {
                let columns = pattern.dims()[1];
                let sample =
                    rand::seq::index::sample(random, columns, SAMPLED_COLUMNS.min(columns));
                let sample: Vec<_> = sample.into_iter().map(|column| column as u32).collect();
                let sampled_bias = select_rows(bias.val().unsqueeze_dim(1), &sample).transpose();
                let sampled_weights = select_rows(weights.clone(), &sample).transpose();
                let error = |codes: Tensor<2>| {
                    let sampled =
                        codes.clone().matmul(sampled_weights.clone()) + sampled_bias.clone();
                    let entries =
                        pattern.dots(codes, weights.clone()) + pattern.spread_columns(bias.val());
                    let products = pattern.row_sums(sigmoid(entries) * values.clone());
                    sigmoid(sampled).square().mean_dim(1) * columns as f32
                        - products.unsqueeze_dim(1) * 2.0
                };
                codes.map(error).collect()
            }
        };
        let errors =
            Tensor::cat(errors, 1).mean_dim(1).squeeze_dim(1) + pattern.row_sums(values.square());
        (errors * input.weights.clone()).sum() * 0.5
    }
}
