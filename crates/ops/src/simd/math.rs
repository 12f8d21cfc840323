//! Elementary functions on vectors, good to a few units in the last place.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;

/// `e^x`, with `x` held to ±80 so that no result is infinite or subnormal, which is slow.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 * 2^23 rounds to a whole number, which then stands in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    // ln 2 in two parts, the first short enough to multiply exactly.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
    const TAYLOR: [f32; 7] = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];

    let x = S::f32s::splat(simd, 80.0).min(S::f32s::splat(simd, -80.0).max(x));
    let rounded = x.mul_add(LOG2_E, ROUND);
    let doublings = rounded - ROUND;
    let rest = doublings.mul_add(-LN_2_LOW, doublings.mul_add(-LN_2_HIGH, x));
    polynomial(simd, rest, TAYLOR) * S::f32s::from_bits((rounded.to_bits() + 127) << 23)
}

/// `ln(1 + x)` for finite `x >= 0`, accurate for tiny `x` too.
#[inline(always)]
pub(crate) fn ln_1p<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    const ATANH: [f32; 5] = [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0];

    // 1 + x = 2^doublings * (1 + rest), with the last factor between sqrt(1/2) and sqrt(2).
    let doublings = ((x + 1.0).to_bits() - FRAC_1_SQRT_2.to_bits()) >> 23;
    let shrink = S::f32s::from_bits((S::u32s::splat(simd, 127) - doublings) << 23);
    let rest = x.mul_add(shrink, shrink - 1.0);
    let s = rest / (rest + 2.0);
    doublings.to_float::<S::f32s>().mul_add(LN_2, s * polynomial(simd, s * s, ATANH))
}

/// The polynomial with these coefficients, the constant first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut sum = S::f32s::splat(simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}
