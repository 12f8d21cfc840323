//! Arithmetic on the rows of row-major tables.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::aligned::prefetch;

/// How many picks ahead of its use a row is fetched.
const AHEAD: usize = 6;

/// A row-major matrix.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: &'a [f32],
    pub width: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.width..][..self.width]
    }
}

/// Sets `dots[i]` to the dot product of `point` with the table's row `picks[i]`.
#[inline(always)]
pub(crate) fn dots<S: Simd>(simd: S, point: &[f32], table: Rows, picks: &[u32], dots: &mut [f32]) {
    if table.width >= S::f32s::LEN {
        dots_by::<S, S::f32s>(simd, point, table, picks, dots);
    } else if table.width >= 4 {
        dots_by::<S, f32x4<S>>(simd, point, table, picks, dots);
    } else {
        for (dot, &pick) in dots.iter_mut().zip(picks) {
            *dot = point.iter().zip(table.row(pick as usize)).map(|(a, b)| a * b).sum();
        }
    }
}

#[inline(always)]
fn dots_by<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    point: &[f32],
    table: Rows,
    picks: &[u32],
    dots: &mut [f32],
) {
    // The last vector ends at the row's end. Lanes that it shares with the one before are zeroed.
    let last = table.width - V::LEN;
    let covered = (table.width - 1) / V::LEN * V::LEN;
    let mut tail = V::from_slice(simd, &point[last..][..V::LEN]);
    if covered > last {
        tail.as_mut_slice()[..covered - last].fill(0.0);
    }
    for (at, (dot, &pick)) in dots.iter_mut().zip(picks).enumerate() {
        if let Some(&coming) = picks.get(at + AHEAD) {
            prefetch(table.row(coming as usize));
        }
        let row = table.row(pick as usize);
        let mut sum = tail * V::from_slice(simd, &row[last..][..V::LEN]);
        for (a, b) in point[..covered].chunks_exact(V::LEN).zip(row[..covered].chunks_exact(V::LEN))
        {
            sum = V::from_slice(simd, a).mul_add(V::from_slice(simd, b), sum);
        }
        *dot = sum.reduce_sum();
    }
}

/// Adds to `sum` the table's rows `picks[i]`, each times `weights[i]`.
#[inline(always)]
pub(crate) fn blend<S: Simd>(
    simd: S,
    table: Rows,
    picks: &[u32],
    weights: &[f32],
    sum: &mut [f32],
) {
    if table.width > 4 * S::f32s::LEN {
        blend_by::<S, S::f32s, 7>(simd, table, picks, weights, sum);
    } else if table.width > 2 * S::f32s::LEN {
        blend_by::<S, S::f32s, 4>(simd, table, picks, weights, sum);
    } else if table.width >= S::f32s::LEN {
        blend_by::<S, S::f32s, 2>(simd, table, picks, weights, sum);
    } else if table.width >= 4 {
        blend_by::<S, f32x4<S>, 3>(simd, table, picks, weights, sum);
    } else {
        for (column, sum) in sum.iter_mut().enumerate() {
            for (&pick, weight) in picks.iter().zip(weights) {
                *sum += weight * table.row(pick as usize)[column];
            }
        }
    }
}

/// Keeps `N` vectors of the sum in registers. Those past the block's end move back to overlap.
#[inline(always)]
fn blend_by<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    simd: S,
    table: Rows,
    picks: &[u32],
    weights: &[f32],
    sum: &mut [f32],
) {
    assert!(table.width >= V::LEN);
    let mut end = 0;
    while end < table.width {
        let start = end;
        // Blocks must not overlap, so a whole vector is left for the last.
        end = if start + N * V::LEN >= table.width {
            table.width
        } else {
            (start + N * V::LEN).min(table.width - V::LEN)
        };
        let column = |vector: usize| (start + vector * V::LEN).min(end - V::LEN);
        let mut sums = [V::splat(simd, 0.0); N];
        for (vector, part) in sums.iter_mut().enumerate() {
            *part = V::from_slice(simd, &sum[column(vector)..][..V::LEN]);
        }
        for (at, (&pick, &weight)) in picks.iter().zip(weights).enumerate() {
            if let Some(&coming) = picks.get(at + AHEAD) {
                let row = table.row(coming as usize);
                for vector in 0..N {
                    prefetch(&row[column(vector)..][..1]);
                }
            }
            let row = table.row(pick as usize);
            let weight = V::splat(simd, weight);
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum = V::from_slice(simd, &row[column(vector)..][..V::LEN]).mul_add(weight, *sum);
            }
        }
        for (vector, part) in sums.iter().enumerate() {
            part.store_slice(&mut sum[column(vector)..][..V::LEN]);
        }
    }
}
