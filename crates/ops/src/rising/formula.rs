//! The formula, written once for tensors, SIMD vectors and GPU kernels.

use std::ops::{Add, Div, Mul, Sub};

use burn::tensor::Tensor;
use fearless_simd::prelude::*;

use crate::simd::math;

/// From here on `α + n` equals `α` in `f32` for any count, and the result is `n log α`.
const HUGE_LOG_ALPHA: f32 = 40.0;

/// The first factor is `α` itself. The other `m = n - 1` make `Γ(x + m) / Γ(x)` with `x = α + 1`.
/// Three steps of `Γ(x + 1) = x Γ(x)` move that to `z = x + 3`, where Stirling's series is exact
/// to `f32`:
///
/// ```text
/// log Γ(z + m) - log Γ(z) = (z - ½) log(1 + m/z) + m log(z + m) - m + s(z + m) - s(z)
/// ```
///
/// Every term vanishes with `m`, so a count of 1 gives exactly `log α`.
#[inline(always)]
pub(super) fn value_and_slope<R: Real>(log_alpha: R, count: R) -> (R, R) {
    let first = count.clone().at_most(1.0);
    let m = count - first.clone();
    let held = log_alpha.clone().at_most(HUGE_LOG_ALPHA);
    let alpha = held.clone().exp();

    // The three steps: their product less 1, and their share of the digamma difference.
    let mut steps = m.clone() * 0.0;
    let mut steps_slope = m.clone() * 0.0;
    for offset in [1.0, 2.0, 3.0] {
        let x = alpha.clone() + offset;
        let ratio = m.clone() / x.clone();
        steps_slope = steps_slope + ratio.clone() / (x + m.clone());
        steps = steps.clone() + ratio.clone() + steps * ratio;
    }

    let z = alpha.clone() + 4.0;
    let end = z.clone() + m.clone();
    let near = z.clone().recip();
    let far = end.clone().recip();
    let growth = (m.clone() * near.clone()).ln_1p();
    let gamma_ratio = (z + -0.5) * growth.clone()
        + m.clone() * ((end + -1.0).ln_1p() + -1.0)
        + (stirling_tail(far.clone()) - stirling_tail(near.clone()))
        - steps.ln_1p();
    let digamma_difference = growth
        + m.clone() * near.clone() * far.clone() * 0.5
        + (digamma_tail(near) - digamma_tail(far))
        + steps_slope;

    let value = first.clone() * log_alpha.clone() + gamma_ratio + m * (log_alpha - held);
    (value, first + alpha * digamma_difference)
}

/// `s(z) = 1/12z - 1/360z³ + 1/1260z⁵`, from `1/z`.
#[inline(always)]
pub(crate) fn stirling_tail<R: Real>(inverse: R) -> R {
    let square = inverse.clone() * inverse.clone();
    ((square.clone() * (1.0 / 1260.0) + -1.0 / 360.0) * square + 1.0 / 12.0) * inverse
}

/// `-s'(z) = 1/12z² - 1/120z⁴ + 1/252z⁶`, from `1/z`.
#[inline(always)]
pub(crate) fn digamma_tail<R: Real>(inverse: R) -> R {
    let square = inverse.clone() * inverse;
    ((square.clone() * (1.0 / 252.0) + -1.0 / 120.0) * square.clone() + 1.0 / 12.0) * square
}

/// Many real numbers, operated on element by element.
pub(crate) trait Real:
    Clone
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    fn at_most(self, limit: f32) -> Self;
    fn recip(self) -> Self;
    fn exp(self) -> Self;
    fn ln_1p(self) -> Self;
}

impl Real for Tensor<1> {
    fn at_most(self, limit: f32) -> Self {
        self.clamp_max(limit)
    }

    /// By division, because some backends only estimate a reciprocal.
    fn recip(self) -> Self {
        self.ones_like() / self
    }

    fn exp(self) -> Self {
        Tensor::exp(self)
    }

    fn ln_1p(self) -> Self {
        (self.clone() + 1.0)
            .log()
            .mask_where(self.clone().lower_elem(SERIES_LIMIT), ln_1p_series(self))
    }
}

/// wgpu computes `log1p` as `ln(1 + x)`, so arguments below this go through [`ln_1p_series`].
pub(super) const SERIES_LIMIT: f32 = 0.5;

/// `ln(1 + x)` as `2 atanh(x / (2 + x))`.
pub(super) fn ln_1p_series<R: Real>(x: R) -> R {
    let s = x.clone() / (x + 2.0);
    let square = s.clone() * s.clone();
    let terms = [2.0 / 5.0, 2.0 / 3.0, 2.0].into_iter();
    terms.fold(square.clone() * (2.0 / 9.0) + 2.0 / 7.0, |sum, term: f32| {
        sum * square.clone() + term
    }) * s
}

/// A SIMD vector as a [`Real`].
#[derive(Clone)]
pub(super) struct Lanes<S: Simd>(pub S, pub S::f32s);

macro_rules! operator {
    ($operator:ident, $method:ident, $other:ident: $type:ty => $operand:expr) => {
        impl<S: Simd> $operator<$type> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                Self(self.0, self.1.$method($operand))
            }
        }
    };
}

operator!(Add, add, other: Self => other.1);
operator!(Sub, sub, other: Self => other.1);
operator!(Mul, mul, other: Self => other.1);
operator!(Div, div, other: Self => other.1);
operator!(Add, add, other: f32 => other);
operator!(Mul, mul, other: f32 => other);

impl<S: Simd> Real for Lanes<S> {
    #[inline(always)]
    fn at_most(self, limit: f32) -> Self {
        Self(self.0, self.1.min(limit))
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self(self.0, self.1.recip())
    }

    #[inline(always)]
    fn exp(self) -> Self {
        Self(self.0, math::exp(self.0, self.1))
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        Self(self.0, math::ln_1p(self.0, self.1))
    }
}
