//! The log-normaliser of a softmax over the whole vocabulary.

mod cpu;
#[cfg(feature = "wgpu")]
mod gpu;
mod portable;

use burn::tensor::Tensor;

use crate::autodiff::{DependsOn, constant};
use crate::backend::on_gpu;
use crate::host::Host;
use crate::simd::rows::Rows;

/// `log Z(u) = log Σ_v exp(words[v] · u + bias[v])` for each row `u` of `points`.
///
/// `points` is `[n, d]`, `words` `[V, d]`, `bias` `[V]` and the result `[n]`. It is differentiable
/// in all three. The vocabulary is taken in tiles, so no `[n, V]` matrix is ever held.
pub fn log_normalizer(points: Tensor<2>, words: Tensor<2>, bias: Tensor<1>) -> Tensor<1> {
    let softmax =
        Softmax { points: constant(&points), words: constant(&words), bias: constant(&bias) };
    let (log_z, mean) = softmax.moments(points.is_tracked());

    let mut result = log_z.clone();
    if let Some(mean) = mean {
        result =
            result.depends_on(&points, move |gradient| mean.clone() * gradient.unsqueeze_dim(1));
    }
    let for_bias = softmax.clone();
    let log_z_for_bias = log_z.clone();
    result
        .depends_on(&words, move |gradient| softmax.spread_over_words(&log_z, gradient).1)
        .depends_on(&bias, move |gradient| for_bias.spread_over_words(&log_z_for_bias, gradient).0)
}

/// The log-normaliser and, if wanted, the mean word vector, which is its gradient.
type Moments = (Tensor<1>, Option<Tensor<2>>);

/// For each point, the distribution over words that is proportional to `exp(word · point + bias)`.
#[derive(Clone)]
struct Softmax {
    points: Tensor<2>,
    words: Tensor<2>,
    bias: Tensor<1>,
}

impl Softmax {
    /// For each word, the sum over the points of their `weights` `[n]` times its probability there,
    /// `[V]`, and the same sum of the points themselves, `[V, d]`.
    ///
    /// These are the moments of a softmax in which words and points change places. Its bias holds
    /// the weights' logarithms, so each sign has a pass of its own.
    fn spread_over_words(&self, log_z: &Tensor<1>, weights: Tensor<1>) -> (Tensor<1>, Tensor<2>) {
        let mut totals = self.bias.zeros_like();
        let mut sums = self.words.zeros_like();
        for sign in [1.0, -1.0] {
            let weights = weights.clone() * sign;
            // To find out that a pass is idle, a GPU would have to stop and be read.
            if Host::of(&weights)
                .is_none_or(|host| host.values().iter().any(|&weight| weight > 0.0))
            {
                let bias = (weights.clone().log() - log_z.clone())
                    .mask_fill(weights.lower_equal_elem(0.0), -1e30);
                let swapped = Self { points: self.words.clone(), words: self.points.clone(), bias };
                let (log_totals, means) = swapped.moments(true);
                let part = (log_totals + self.bias.clone()).exp() * sign;
                sums = means
                    .into_iter()
                    .fold(sums, |sums, means| sums + means * part.clone().unsqueeze_dim(1));
                totals = totals + part;
            }
        }
        (totals, sums)
    }

    fn moments(&self, with_mean: bool) -> Moments {
        let [count, width] = self.points.dims();
        assert_eq!(self.words.dims(), [self.bias.dims()[0], width], "words must be [V, d]");
        let hosts = (Host::of(&self.points), Host::of(&self.words), Host::of(&self.bias));
        let (Some(points), Some(words), Some(bias)) = hosts else {
            return on_gpu!(gpu::moments(self, with_mean))
                .unwrap_or_else(|| portable::moments(self, with_mean));
        };
        let words = Rows { values: words.values(), width };
        let (log_z, mean) = cpu::moments(points.values(), words, bias.values(), with_mean);
        (
            Host::from_values(log_z, [count]),
            with_mean.then(|| Host::from_values(mean, [count, width])),
        )
    }
}

#[cfg(test)]
mod tests;
