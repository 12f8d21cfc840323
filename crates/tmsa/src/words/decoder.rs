//! The squared error of a reconstruction, without the dense `[V, S]` reconstruction itself.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use topicspace_ops::{Sparse, select_rows, sigmoid, vector};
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

    /// `‖x̂_i - x_i‖²` for each word, as a mean over the sets of `codes`: `[V]`. `sums` is `X Φ`.
    pub(super) fn errors(
        &self,
        codes: Vec<Tensor<2>>,
        weights: Tensor<2>,
        sums: Tensor<2>,
        usage: &Sparse,
        sparsity: f32,
        random: &mut Random,
    ) -> Tensor<1> {
        let errors: Vec<_> = match self {
            Self::Linear(log_gains) => {
                let gram = weights.clone().transpose().matmul(weights);
                let twice = sums * 2.0;
                let squares = usage.pattern().row_sums(usage.values().square());
                let error = |codes: Tensor<2>| {
                    let loads = (codes - sparsity) * log_gains.val().exp().unsqueeze_dim(0);
                    ((loads.clone().matmul(gram.clone()) - twice.clone()) * loads).sum_dim(1)
                        + squares.clone().unsqueeze_dim(1)
                };
                codes.into_iter().map(error).collect()
            }
            Self::Sigmoid(bias) => {
                let error =
                    |codes| sigmoid_errors(codes, weights.clone(), bias.val(), usage, random);
                codes.into_iter().map(error).collect()
            }
        };
        Tensor::cat(errors, 1).mean_dim(1).squeeze_dim(1)
    }
}

/// The sampled columns stand for all, as if the input were zero in them. The entries then put
/// their own errors in place of that.
fn sigmoid_errors(
    codes: Tensor<2>,
    weights: Tensor<2>,
    bias: Tensor<1>,
    usage: &Sparse,
    random: &mut Random,
) -> Tensor<2> {
    let pattern = usage.pattern();
    let [columns] = bias.dims();
    let sample = rand::seq::index::sample(random, columns, SAMPLED_COLUMNS.min(columns));
    let sample: Vec<_> = sample.into_iter().map(|column| column as u32).collect();
    let mut multiples = vec![0.0; columns];
    let multiple = columns as f32 / sample.len() as f32;
    sample.iter().for_each(|&column| multiples[column as usize] = multiple);
    let multiples = pattern.spread_columns(vector(multiples, &usage.values().device()));

    let sampled = codes.clone().matmul(select_rows(weights.clone(), &sample).transpose())
        + select_rows(bias.clone().unsqueeze_dim(1), &sample).transpose();
    let entries = sigmoid(pattern.dots(codes, weights) + pattern.spread_columns(bias));
    let corrections = (entries.clone() - usage.values()).square() - entries.square() * multiples;
    sigmoid(sampled).square().sum_dim(1) * multiple + pattern.row_sums(corrections).unsqueeze_dim(1)
}
