//! The log rising factorial, `log Γ(α + n) - log Γ(α)`, without the cancellation.
//!
//! Subtracting two `lgamma` values in `f32` gives 0 once `α` is large, which makes a false mode
//! that traps a sampler. Here the difference is taken inside Stirling's series instead.

pub(crate) mod formula;
#[cfg(feature = "wgpu")]
mod gpu;

use burn::tensor::Tensor;
use fearless_simd::prelude::*;

use crate::autodiff::{DependsOn, constant};
use crate::backend::on_gpu;
use crate::host::Host;
use crate::simd::{load_padded, store_clipped, vectorized};
use formula::{Lanes, value_and_slope};

/// `log[α (α + 1) ⋯ (α + n - 1)]` for each element, from `log α` and whole numbers `n >= 0`.
///
/// It is differentiable in `log_alpha`, and finite wherever that is.
pub fn log_rising_factorial(log_alpha: Tensor<1>, counts: Tensor<1>) -> Tensor<1> {
    let (value, slope) = evaluate(&log_alpha, &counts);
    value.depends_on(&log_alpha, move |gradient| gradient * slope.clone())
}

/// The derivative of [`log_rising_factorial`] by `log α`: `α (ψ(α + n) - ψ(α))`.
///
/// It is the number of distinct values expected among `n` draws from a Dirichlet process.
pub fn log_rising_factorial_slope(log_alpha: Tensor<1>, counts: Tensor<1>) -> Tensor<1> {
    evaluate(&log_alpha, &counts).1
}

fn evaluate(log_alpha: &Tensor<1>, counts: &Tensor<1>) -> (Tensor<1>, Tensor<1>) {
    let shape = log_alpha.dims();
    assert_eq!(shape, counts.dims(), "there must be a count for each element");
    let (Some(log_alpha), Some(counts)) = (Host::of(log_alpha), Host::of(counts)) else {
        return on_gpu!(gpu::evaluate(log_alpha, counts))
            .unwrap_or_else(|| value_and_slope(constant(log_alpha), constant(counts)));
    };
    let (values, slopes) = vectorized!(simd => on_host(simd, log_alpha.values(), counts.values()));
    (Host::from_values(values, shape), Host::from_values(slopes, shape))
}

#[inline(always)]
fn on_host<S: Simd>(simd: S, log_alpha: &[f32], counts: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let mut values = vec![0.0; counts.len()];
    let mut slopes = vec![0.0; counts.len()];
    for at in (0..counts.len()).step_by(S::f32s::LEN) {
        let log_alpha = Lanes(simd, load_padded(simd, &log_alpha[at..], 0.0));
        let counts = Lanes(simd, load_padded(simd, &counts[at..], 1.0));
        let (value, slope) = value_and_slope(log_alpha, counts);
        store_clipped::<S>(value.1, &mut values[at..]);
        store_clipped::<S>(slope.1, &mut slopes[at..]);
    }
    (values, slopes)
}

#[cfg(test)]
mod tests;
