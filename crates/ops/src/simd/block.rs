use fearless_simd::prelude::*;

/// A part of a row that is held in `N` registers.
#[derive(Clone, Copy)]
pub(crate) struct Block<S: Simd, const N: usize>([S::f32s; N]);

impl<S: Simd, const N: usize> Block<S, N> {
    pub const LEN: usize = N * S::f32s::LEN;

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([S::f32s::splat(simd, 0.0); N])
    }

    /// The values from position `at` on.
    #[inline(always)]
    pub fn load(simd: S, values: &[f32], at: usize) -> Self {
        let mut block = Self::zero(simd);
        let values = &values[at..at + Self::LEN];
        for (vector, lanes) in block.0.iter_mut().zip(values.chunks_exact(S::f32s::LEN)) {
            *vector = S::f32s::from_slice(simd, lanes);
        }
        block
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f32], at: usize) {
        for (vector, lanes) in
            self.0.iter().zip(values[at..at + Self::LEN].chunks_exact_mut(S::f32s::LEN))
        {
            vector.store_slice(lanes);
        }
    }

    /// `self + factor * other`.
    #[inline(always)]
    pub fn plus(mut self, factor: f32, other: Self) -> Self {
        for (sum, other) in self.0.iter_mut().zip(other.0) {
            *sum = other.mul_add(factor, *sum);
        }
        self
    }

    /// Adds `factor` times this to the values from position `at` on.
    #[inline(always)]
    pub fn add_to(self, simd: S, factor: f32, values: &mut [f32], at: usize) {
        Self::load(simd, values, at).plus(factor, self).store(values, at);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let mut sum = self.0[0] * other.0[0];
        for at in 1..N {
            sum = self.0[at].mul_add(other.0[at], sum);
        }
        sum.reduce_sum()
    }
}
