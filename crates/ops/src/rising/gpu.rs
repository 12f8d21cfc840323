//! The formula as one GPU kernel. Running it on [`Traced`] numbers writes the kernel's code.

use std::ops;

use burn::cubecl::{self, intrinsic, prelude::*};

use super::formula::{self, Real, SERIES_LIMIT, ln_1p_series};
use crate::gpu::Buffer;

pub(super) fn evaluate(
    log_alpha: &burn::Tensor<1>,
    counts: &burn::Tensor<1>,
) -> Option<(burn::Tensor<1>, burn::Tensor<1>)> {
    let shape = counts.dims();
    let log_alpha = Buffer::of(log_alpha)?;
    let counts = Buffer::of(counts)?;
    let values = counts.blank(shape);
    let slopes = counts.blank(shape);
    let (cubes, threads) = counts.grid();
    let [a, b, c, d] = [&log_alpha, &counts, &values, &slopes].map(Buffer::argument);
    kernel::launch(counts.client(), cubes, threads, a, b, c, d);
    Some((values.into_tensor(), slopes.into_tensor()))
}

#[cube(launch)]
fn kernel(log_alpha: &[f32], counts: &[f32], values: &mut [f32], slopes: &mut [f32]) {
    if ABSOLUTE_POS < values.len() {
        let (value, slope) = value_and_slope(log_alpha[ABSOLUTE_POS], counts[ABSOLUTE_POS]);
        values[ABSOLUTE_POS] = value;
        slopes[ABSOLUTE_POS] = slope;
    }
}

#[cube]
#[allow(unused_variables, reason = "only the expansion has a body")]
fn value_and_slope(log_alpha: f32, count: f32) -> (f32, f32) {
    intrinsic!(|scope| {
        let (value, slope) =
            formula::value_and_slope(Traced(scope, log_alpha), Traced(scope, count));
        (value.1, slope.1)
    })
}

#[cube]
fn exponential(x: f32) -> f32 {
    x.exp()
}

#[cube]
fn ln_1p_given(x: f32, series: f32) -> f32 {
    select(x < SERIES_LIMIT, series, (x + 1.0f32).ln())
}

/// A variable of a kernel as a [`Real`].
#[derive(Clone)]
struct Traced<'a>(&'a Scope, NativeExpand<f32>);

macro_rules! operator {
    ($operator:ident, $method:ident, $expansion:ident, $other:ident: $type:ty => $operand:expr) => {
        impl ops::$operator<$type> for Traced<'_> {
            type Output = Self;

            fn $method(self, $other: $type) -> Self {
                Self(self.0, self.1.$expansion(self.0, $operand))
            }
        }
    };
}

operator!(Add, add, __expand_add_method, other: Self => other.1);
operator!(Sub, sub, __expand_sub_method, other: Self => other.1);
operator!(Mul, mul, __expand_mul_method, other: Self => other.1);
operator!(Div, div, __expand_div_method, other: Self => other.1);
operator!(Add, add, __expand_add_method, other: f32 => other.into());
operator!(Mul, mul, __expand_mul_method, other: f32 => other.into());

impl Real for Traced<'_> {
    fn at_most(self, limit: f32) -> Self {
        Self(self.0, min::expand(self.0, self.1, limit.into()))
    }

    fn recip(self) -> Self {
        Self(self.0, 1.0.into()) / self
    }

    fn exp(self) -> Self {
        Self(self.0, exponential::expand(self.0, self.1))
    }

    fn ln_1p(self) -> Self {
        let series = ln_1p_series(self.clone());
        Self(self.0, ln_1p_given::expand(self.0, self.1, series.1))
    }
}
