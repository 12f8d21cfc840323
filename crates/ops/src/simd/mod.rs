//! What the tuned kernels share. One source serves AVX-512, AVX2, SSE and NEON, chosen at run time.
//!
//! Everything below a [`vectorized`] call must be inlined into it to get the wide instructions,
//! hence the many `#[inline(always)]`.

pub(crate) mod aligned;
pub(crate) mod block;
pub(crate) mod math;
pub(crate) mod rows;

use fearless_simd::{Level, Simd, SimdBase};

/// Evaluates an expression with the widest instruction set that the processor has.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}
pub(crate) use vectorized;

#[cfg(not(test))]
pub(crate) fn level() -> Level {
    Level::new()
}

#[cfg(test)]
pub(crate) use crate::testing::level;

/// How many `f32` a vector holds.
pub(crate) fn lanes() -> usize {
    fn of<S: Simd>(_: S) -> usize {
        S::f32s::LEN
    }
    let level: Level = level();
    fearless_simd::dispatch!(level, simd => of(simd))
}

/// The first values of a slice as a vector, filled up with `padding` if it is too short.
#[inline(always)]
pub(crate) fn load_padded<S: Simd>(simd: S, values: &[f32], padding: f32) -> S::f32s {
    match values.get(..S::f32s::LEN) {
        Some(full) => S::f32s::from_slice(simd, full),
        None => {
            let mut vector = S::f32s::splat(simd, padding);
            vector.as_mut_slice()[..values.len()].copy_from_slice(values);
            vector
        }
    }
}

/// Stores as much of a vector as fits.
#[inline(always)]
pub(crate) fn store_clipped<S: Simd>(vector: S::f32s, values: &mut [f32]) {
    match values.get_mut(..S::f32s::LEN) {
        Some(full) => vector.store_slice(full),
        None => values.copy_from_slice(&vector.as_slice()[..values.len()]),
    }
}
