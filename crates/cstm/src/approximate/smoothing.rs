//! What a posterior's width adds to its mode: a shift for its skew, and its own curvature.
//!
//! The mean m is where the gradient is 0 on average over the posterior, not at m itself. Take the
//! posterior for normal with variances s. With q a document's distribution of words and μ its mean
//! word vector, the two parts of the log-likelihood then average as follows.
//!
//! - A function of `ψ_v · u`, or of `log Z(u)`, is averaged over two points a deviation to each side.
//! - `log Z` itself gains `log E_q exp(½ s · (ψ - μ)²)`. That is a log-normaliser again, over words
//!   with the coordinates `[ψ, ψ²]`, and its gradient holds both moments of ψ.

use burn::module::Param;
use burn::tensor::Tensor;
use topicspace_ops::log_rising_factorial_slope;

use super::sketch::Sketch;
use crate::model::Urns;
use crate::{Batch, Cstm};

/// The two points of an average lie at least this far apart, so that their difference has digits.
const LEAST_WIDTH: f32 = 0.01;

pub(super) struct Smoothing {
    /// ψ², `[V, d]`.
    squares: Tensor<2>,
    /// Over `[ψ, ψ²]`.
    wide: Sketch,
}

/// Each `[n, d]`.
pub(super) struct Smoothed {
    /// The mean gradient over the posterior, less the gradient at its centre.
    pub skew: Tensor<2>,
    /// From the Hessian's diagonal alone.
    pub sds: Tensor<2>,
}

impl Smoothing {
    pub fn of(model: &Cstm) -> Self {
        let squares = model.word_vectors.val().square();
        let word_vectors =
            Param::from_tensor(Tensor::cat(vec![model.word_vectors.val(), squares.clone()], 1));
        Self { squares, wide: Sketch::of(Cstm { word_vectors, ..model.clone() }) }
    }

    /// About `centres`, where the sketch has these `urns` and `means`, for a posterior of roughly
    /// these `variances`.
    pub fn at(
        &self,
        centres: Tensor<2>,
        variances: Tensor<2>,
        (urns, means): (Urns, Tensor<2>),
        model: &Cstm,
    ) -> Smoothed {
        let Batch { pattern, counts, lengths, .. } = urns.batch;
        let log_alphas = urns.log_weights + model.log_concentration.val();
        let log_totals = urns.log_totals + model.log_concentration.val();
        let along_rows =
            |values: Tensor<2>| (values * variances.clone()).sum_dim(1).squeeze_dim::<1>(1);
        let column = |values: Tensor<1>| values.unsqueeze_dim::<2>(1);

        let word_variances = pattern.dots(variances.clone(), self.squares.clone());
        let (word_slopes, word_curvatures) = averaged(log_alphas.clone(), word_variances, counts);
        let word_skew = word_slopes - log_rising_factorial_slope(log_alphas, counts.clone());

        let total_variances = along_rows(means.clone().square());
        let plain_slopes = column(log_rising_factorial_slope(log_totals.clone(), lengths.clone()));
        let total_curvatures =
            column(averaged(log_totals.clone(), total_variances.clone(), lengths).1);
        // Draws that raise Z also raise the slope, which weighs them more.
        let centring = -total_curvatures.clone() / plain_slopes.clone().clamp_min(1e-6) + 1.0;
        let shifted = centres - variances.clone() * means.clone() * centring;
        let (_, moments) = self
            .wide
            .urns_and_means(Tensor::cat(vec![shifted, variances.clone() / 2.0], 1), urns.batch);
        let dim = means.dims()[1];
        let smoothed_means = moments.clone().narrow(1, 0, dim);
        let spreads = moments.narrow(1, dim, dim) - smoothed_means.clone().square();
        let total_slopes = column(
            averaged(log_totals + along_rows(spreads.clone()) / 2.0, total_variances, lengths).0,
        );

        let skew = pattern.matmul(word_skew, model.word_vectors.val()) + plain_slopes * means
            - total_slopes.clone() * smoothed_means.clone();
        let curvatures = total_slopes * spreads + total_curvatures * smoothed_means.square()
            - pattern.matmul(word_curvatures, self.squares.clone());
        Smoothed { skew, sds: (curvatures.clamp_min(0.0) + 1.0).sqrt().recip() }
    }
}

/// The mean slope and curvature of the log rising factorial, where `log α` has this variance.
fn averaged(
    log_alphas: Tensor<1>,
    variances: Tensor<1>,
    counts: &Tensor<1>,
) -> (Tensor<1>, Tensor<1>) {
    let widths = variances.sqrt().clamp_min(LEAST_WIDTH);
    let above = log_rising_factorial_slope(log_alphas.clone() + widths.clone(), counts.clone());
    let below = log_rising_factorial_slope(log_alphas - widths.clone(), counts.clone());
    ((above.clone() + below.clone()) / 2.0, (above - below) / (widths * 2.0))
}
