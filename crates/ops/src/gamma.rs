//! The log-gamma and digamma functions of positive numbers, in plain tensor operations.
//!
//! Four steps of `Γ(x + 1) = x Γ(x)` move the argument to where Stirling's series is exact to `f32`.

use burn::tensor::Tensor;

use crate::rising::formula::{digamma_tail, stirling_tail};

/// `log Γ(x)`, for `x` from 1e-30 to 1e9.
pub fn log_gamma(x: Tensor<2>) -> Tensor<2> {
    elementwise(x, |x| {
        let z = x.clone() + 4.0;
        let pair = x.clone() * (x + 3.0);
        let constant = 0.5 * std::f64::consts::TAU.ln();
        (z.clone() - 0.5) * z.clone().log() - z.clone()
            + constant
            + stirling_tail(z.ones_like() / z)
            - (pair.clone() * (pair + 2.0)).log()
    })
}

/// `ψ(x)`, the derivative of [`log_gamma`], over the same range.
pub fn digamma(x: Tensor<2>) -> Tensor<2> {
    elementwise(x, |x| {
        let z = x.clone() + 4.0;
        let inverse = z.ones_like() / z.clone();
        // 1/x + 1/(x + 3) and 1/(x + 1) + 1/(x + 2) have the same numerator.
        let sum = x.clone() * 2.0 + 3.0;
        let pair = x.clone() * (x + 3.0);
        let steps = sum.clone() / pair.clone() + sum / (pair + 2.0);
        z.log() - inverse.clone() * 0.5 - digamma_tail(inverse) - steps
    })
}

fn elementwise(x: Tensor<2>, function: impl Fn(Tensor<1>) -> Tensor<1>) -> Tensor<2> {
    let shape = x.dims();
    function(x.flatten(0, 1)).reshape(shape)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{on_every_path, values};

    #[test]
    fn both_functions_match_their_definitions() {
        let points = [1e-3, 0.1, 0.5, 1.0, 1.4616, 2.0, 7.25, 300.0, 1e6];
        on_every_path(|device| {
            let x = crate::matrix(points.map(|x| x as f32).into(), [3, 3], device);
            let found = values(&log_gamma(x.clone())).into_iter().zip(values(&digamma(x)));
            for (x, (log_gamma, digamma)) in points.into_iter().zip(found) {
                let slope = (libm::lgamma(x * 1.00001) - libm::lgamma(x * 0.99999)) / (2e-5 * x);
                for (found, expected) in [(log_gamma, libm::lgamma(x)), (digamma, slope)] {
                    assert!((found - expected).abs() < 5e-6 * expected.abs().max(1.0), "at {x}");
                }
            }
        });
    }
}
