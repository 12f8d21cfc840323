//! The log-normaliser as flash attention computes it: tile by tile, under a running maximum.
//!
//! Each point has a SIMD lane to itself, and the words' coordinates are broadcast across lanes.
//! So the word table is read as it lies, nothing is summed across lanes, and a point's result does
//! not depend on its neighbours.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::simd::rows::Rows;
use crate::simd::{self, math, vectorized};

/// Words in a tile. Their vectors and weights stay in the first-level cache between both products.
pub(super) const TILE: usize = 48;
/// A word this far below the best one adds nothing, and its products would be subnormal.
const NEGLIGIBLE: f32 = -50.0;

/// `log Z` for each point and, if wanted, the mean word vector under each point's softmax.
pub(super) fn moments(
    points: &[f32],
    words: Rows,
    bias: &[f32],
    with_mean: bool,
) -> (Vec<f32>, Vec<f32>) {
    let panel = 2 * simd::lanes() * words.width;
    let of_panel =
        |points| vectorized!(simd => panel_moments(simd, points, words, bias, with_mean));
    if points.len() <= panel {
        return of_panel(points);
    }
    let (log_z, means): (Vec<_>, Vec<_>) = points.par_chunks(panel).map(of_panel).unzip();
    (log_z.concat(), means.concat())
}

/// Picks the block of sums that fills the registers: AVX-512 has 32, and the others 16 or more.
#[inline(always)]
fn panel_moments<S: Simd>(
    simd: S,
    points: &[f32],
    words: Rows,
    bias: &[f32],
    with_mean: bool,
) -> (Vec<f32>, Vec<f32>) {
    if points.len() <= S::f32s::LEN * words.width {
        Panel::<S, 8, 1>::new(simd, points, words.width, with_mean).sweep(words, bias)
    } else if S::f32s::LEN == 16 {
        Panel::<S, 8, 2>::new(simd, points, words.width, with_mean).sweep(words, bias)
    } else {
        Panel::<S, 6, 2>::new(simd, points, words.width, with_mean).sweep(words, bias)
    }
}

/// One number for each point of a panel.
type Lanes<S, const VECTORS: usize> = [<S as Simd>::f32s; VECTORS];

/// The running sums of as many points as `VECTORS` vectors hold, advanced `BLOCK` rows at a time.
struct Panel<S: Simd, const BLOCK: usize, const VECTORS: usize> {
    simd: S,
    count: usize,
    /// The points, coordinate by coordinate.
    points: Vec<Lanes<S, VECTORS>>,
    /// The highest score so far. Weights are `exp(score - peak)`.
    peak: Lanes<S, VECTORS>,
    total: Lanes<S, VECTORS>,
    /// The weighted sum of word vectors, coordinate by coordinate. Empty if it is not wanted.
    sums: Vec<Lanes<S, VECTORS>>,
}

impl<S: Simd, const BLOCK: usize, const VECTORS: usize> Panel<S, BLOCK, VECTORS> {
    const LANES: usize = S::f32s::LEN;

    #[inline(always)]
    fn new(simd: S, rows: &[f32], width: usize, with_mean: bool) -> Self {
        let zero = [S::f32s::splat(simd, 0.0); VECTORS];
        let mut points = vec![zero; width];
        for (point, row) in rows.chunks_exact(width).enumerate() {
            for (lanes, &value) in points.iter_mut().zip(row) {
                lanes[point / Self::LANES][point % Self::LANES] = value;
            }
        }
        let peak = [S::f32s::splat(simd, f32::MIN); VECTORS];
        let sums = vec![zero; if with_mean { width } else { 0 }];
        Self { simd, count: rows.len() / width, points, peak, total: zero, sums }
    }

    #[inline(always)]
    fn sweep(mut self, words: Rows, bias: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut weights = [self.total; TILE];
        for (values, bias) in words.values.chunks(TILE * words.width).zip(bias.chunks(TILE)) {
            let tile = Rows { values, ..words };
            let weights = &mut weights[..bias.len()];
            let mut word = 0;
            while word + BLOCK <= bias.len() {
                word += self.score::<BLOCK>(tile, bias, word, weights);
            }
            while word < bias.len() {
                word += self.score::<1>(tile, bias, word, weights);
            }
            let rescale = self.exponentiate(weights);
            let mut axis = 0;
            while axis + BLOCK <= self.sums.len() {
                axis += self.accumulate::<BLOCK>(tile, weights, rescale, axis);
            }
            if axis + 4 <= self.sums.len() {
                axis += self.accumulate::<4>(tile, weights, rescale, axis);
            }
            while axis < self.sums.len() {
                axis += self.accumulate::<1>(tile, weights, rescale, axis);
            }
        }
        self.finish()
    }

    /// Scores `N` words from `first` on, and returns `N`.
    #[inline(always)]
    fn score<const N: usize>(
        &self,
        tile: Rows,
        bias: &[f32],
        first: usize,
        scores: &mut [Lanes<S, VECTORS>],
    ) -> usize {
        let mut rows = [tile.values; N];
        let mut block = [self.total; N];
        for word in 0..N {
            rows[word] = &tile.row(first + word)[..self.points.len()];
            block[word] = [S::f32s::splat(self.simd, bias[first + word]); VECTORS];
        }
        for (axis, lanes) in self.points.iter().enumerate() {
            for word in 0..N {
                self.add_product(&mut block[word], lanes, rows[word][axis]);
            }
        }
        scores[first..first + N].copy_from_slice(&block);
        N
    }

    /// Turns scores into weights, and returns the factor that brings earlier sums to the new peak.
    #[inline(always)]
    fn exponentiate(&mut self, scores: &mut [Lanes<S, VECTORS>]) -> Lanes<S, VECTORS> {
        let mut rescale = self.peak;
        let floor = S::f32s::splat(self.simd, NEGLIGIBLE);
        for vector in 0..VECTORS {
            let mut peak = self.peak[vector];
            for lanes in scores.iter() {
                peak = peak.max(lanes[vector]);
            }
            let mut sum = S::f32s::splat(self.simd, 0.0);
            for lanes in scores.iter_mut() {
                lanes[vector] = math::exp(self.simd, floor.max(lanes[vector] - peak));
                sum += lanes[vector];
            }
            rescale[vector] = math::exp(self.simd, floor.max(self.peak[vector] - peak));
            self.total[vector] = self.total[vector].mul_add(rescale[vector], sum);
            self.peak[vector] = peak;
        }
        rescale
    }

    /// Adds the tile's weighted words to `N` coordinates of the sums from `first` on; returns `N`.
    #[inline(always)]
    fn accumulate<const N: usize>(
        &mut self,
        tile: Rows,
        weights: &[Lanes<S, VECTORS>],
        rescale: Lanes<S, VECTORS>,
        first: usize,
    ) -> usize {
        let mut block = [[S::f32s::splat(self.simd, 0.0); VECTORS]; N];
        let mut at = first;
        for lanes in weights {
            for (sums, &value) in block.iter_mut().zip(&tile.values[at..at + N]) {
                self.add_product(sums, lanes, value);
            }
            at += tile.width;
        }
        for (sums, new) in self.sums[first..first + N].iter_mut().zip(block) {
            for vector in 0..VECTORS {
                sums[vector] = sums[vector].mul_add(rescale[vector], new[vector]);
            }
        }
        N
    }

    #[inline(always)]
    fn add_product(&self, sums: &mut Lanes<S, VECTORS>, lanes: &Lanes<S, VECTORS>, factor: f32) {
        let factor = S::f32s::splat(self.simd, factor);
        for vector in 0..VECTORS {
            sums[vector] = lanes[vector].mul_add(factor, sums[vector]);
        }
    }

    fn finish(self) -> (Vec<f32>, Vec<f32>) {
        let mut log_z = Vec::new();
        let mut means = Vec::new();
        for point in 0..self.count {
            let lane = |lanes: &Lanes<S, VECTORS>| lanes[point / Self::LANES][point % Self::LANES];
            let total = lane(&self.total);
            log_z.push((f64::from(lane(&self.peak)) + f64::from(total).ln()) as f32);
            means.extend(self.sums.iter().map(|sums| lane(sums) / total));
        }
        (log_z, means)
    }
}
