//! The log-normaliser as flash attention computes it, on a GPU.
//!
//! A cube of 16 by 16 threads takes 64 points through a slice of the vocabulary, 64 words at a time.
//! Each thread scores 4 points against 4 words, and then sums every 16th coordinate of the words for
//! its 4 points. A second kernel joins the slices.

use burn::cubecl::{self, prelude::*};

use super::{Moments, Softmax};
use crate::gpu::Buffer;

const SIDE: usize = 16;
const EACH: usize = 4;
const TILE: usize = SIDE * EACH;
/// The stride of rows in shared memory. It is odd, so that threads read from different banks.
const PITCH: usize = TILE + 1;
const SHARED_BYTES: usize = (2 * SIDE + TILE) * PITCH * size_of::<f32>();
/// The vocabulary is sliced until there are enough cubes to fill a large GPU.
const ENOUGH_CUBES: usize = 1024;
/// Mesa's software Vulkan silently ends a thread's loops after 65,535 turns in all.
const MOST_SLICE_TILES: usize = 128;
/// The score of a word of probability 0. Infinities are undefined in a shader.
const LOWEST: f32 = -1e30;

/// `None` unless the tensors are on a GPU whose cubes are large enough.
pub(super) fn moments(softmax: &Softmax, with_mean: bool) -> Option<Moments> {
    let words = Buffer::of(&softmax.words)?;
    let bias = Buffer::of(&softmax.bias)?;
    let client = words.client();
    let [size, dim] = softmax.words.dims();
    let hardware = &client.properties().hardware;
    if hardware.max_shared_memory_size < SHARED_BYTES
        || (hardware.max_units_per_cube as usize) < SIDE * SIDE
    {
        return None;
    }
    let tiles = size.div_ceil(TILE);
    let all_blocks = softmax.points.dims()[0].div_ceil(TILE);
    let slice_tiles = (tiles * all_blocks).div_ceil(ENOUGH_CUBES).min(tiles).min(MOST_SLICE_TILES);
    let slices = tiles.div_ceil(slice_tiles);
    let most_points =
        (words.largest() / (slices * dim)).clamp(1, hardware.max_cube_count.0 as usize * TILE);

    let of_part = |points: burn::Tensor<2>| {
        let count = points.dims()[0];
        let points = Buffer::of(&points)?;
        let [peaks, totals] = [(); 2].map(|()| words.blank([slices, count]));
        let [sums, means] = [slices, 1]
            .map(|slices| words.blank(if with_mean { [slices * count, dim] } else { [1, 1] }));
        let log_z = words.blank([count]);
        let cubes = CubeCount::Static(count.div_ceil(TILE) as u32, slices as u32, 1);
        let threads = CubeDim::new_2d(SIDE as u32, SIDE as u32);
        let [a, b, c, d, e, f] =
            [&points, &words, &bias, &peaks, &totals, &sums].map(Buffer::argument);
        sweep::launch(client, cubes, threads, a, b, c, d, e, f, slice_tiles * TILE, dim, with_mean);
        let (cubes, threads) = if with_mean { &means } else { &log_z }.grid();
        let [a, b, c, d, e] = [&peaks, &totals, &sums, &log_z, &means].map(Buffer::argument);
        join::launch(client, cubes, threads, a, b, c, d, e, dim, with_mean);
        Some((log_z.into_tensor(), means.into_tensor()))
    };
    let parts = softmax.points.clone().split(most_points, 0).into_iter().map(of_part);
    let (log_z, means): (Vec<_>, Vec<_>) = parts.collect::<Option<_>>()?;
    Some((joined(log_z), with_mean.then(|| joined(means))))
}

/// `cat` would copy even a single part.
fn joined<const D: usize>(mut parts: Vec<burn::Tensor<D>>) -> burn::Tensor<D> {
    if parts.len() == 1 { parts.remove(0) } else { burn::Tensor::cat(parts, 0) }
}

/// For each slice and point: the highest score, the sum of `exp(score - peak)`, and the sum of the
/// words under those weights.
#[cube(launch)]
fn sweep(
    points: &[f32],
    words: &[f32],
    bias: &[f32],
    peaks: &mut [f32],
    totals: &mut [f32],
    sums: &mut [f32],
    slice_words: usize,
    #[comptime] dim: usize,
    #[comptime] with_mean: bool,
) {
    let x = UNIT_POS_X as usize;
    let y = UNIT_POS_Y as usize;
    let chunks = comptime!(dim.div_ceil(SIDE));
    let first_point = CUBE_POS_X as usize * TILE;
    let slice = CUBE_POS_Y as usize;
    let end = min((slice + 1) * slice_words, bias.len());

    let mut left = Shared::<[f32]>::new_slice(SIDE * PITCH);
    let mut right = Shared::<[f32]>::new_slice(SIDE * PITCH);
    let mut weights = Shared::<[f32]>::new_slice(TILE * PITCH);
    let mut peak = filled(LOWEST, EACH);
    let mut total = filled(0.0f32, EACH);
    let mut sum = filled(0.0f32, comptime!(EACH * chunks));

    for first_word in range_stepped(slice * slice_words, end, TILE) {
        let mut scores = filled(0.0f32, EACH * EACH);
        for chunk in 0..chunks {
            stage(points, first_point, chunk, &mut left, dim);
            stage(words, first_word, chunk, &mut right, dim);
            sync_cube();
            add_products(&left, &right, &mut scores);
            sync_cube();
        }
        add_bias(bias, first_word, &mut scores, &mut left);
        sync_cube();

        #[unroll]
        for i in 0..EACH {
            let row = y + SIDE * i;
            let mut highest = peak[i];
            #[unroll]
            for other in 0..SIDE {
                highest = max(highest, left[other * PITCH + row]);
            }
            let rescale = (peak[i] - highest).exp();
            peak[i] = highest;
            total[i] *= rescale;
            #[unroll]
            for j in 0..EACH {
                let weight = (scores[i * EACH + j] - highest).exp();
                weights[row * PITCH + x + SIDE * j] = weight;
                total[i] += weight;
            }
            #[unroll]
            for chunk in 0..chunks {
                sum[chunk * EACH + i] *= rescale;
            }
        }
        sync_cube();
        if with_mean {
            add_words(words, first_word, min(TILE, end - first_word), &weights, &mut sum, dim);
        }
    }

    #[unroll]
    for i in 0..EACH {
        left[x * PITCH + y + SIDE * i] = total[i];
    }
    sync_cube();
    let count = points.len() / dim;
    #[unroll]
    for i in 0..EACH {
        let row = y + SIDE * i;
        let at = slice * count + first_point + row;
        if first_point + row < count {
            if x == 0 {
                let mut all = 0.0f32;
                for other in 0..SIDE {
                    all += left[other * PITCH + row];
                }
                peaks[at] = peak[i];
                totals[at] = all;
            }
            if with_mean {
                #[unroll]
                for chunk in 0..chunks {
                    if chunk * SIDE + x < dim {
                        sums[at * dim + chunk * SIDE + x] = sum[chunk * EACH + i];
                    }
                }
            }
        }
    }
}

#[cube]
fn filled(value: f32, #[comptime] length: usize) -> Array<f32> {
    let mut array = Array::<f32>::new(length);
    #[unroll]
    for at in 0..length {
        array[at] = value;
    }
    array
}

/// Copies 16 coordinates of 64 rows into shared memory, coordinate by coordinate.
#[cube]
fn stage(table: &[f32], first: usize, chunk: usize, staged: &mut [f32], #[comptime] dim: usize) {
    let axis = chunk * SIDE + UNIT_POS_X as usize;
    #[unroll]
    for i in 0..EACH {
        let row = UNIT_POS_Y as usize + SIDE * i;
        let at = (first + row) * dim + axis;
        let mut value = 0.0f32;
        if axis < dim && at < table.len() {
            value = table[at];
        }
        staged[UNIT_POS_X as usize * PITCH + row] = value;
    }
}

#[cube]
fn add_products(points: &[f32], words: &[f32], scores: &mut Array<f32>) {
    #[unroll]
    for axis in 0..SIDE {
        let mut word = Array::<f32>::new(EACH);
        #[unroll]
        for j in 0..EACH {
            word[j] = words[axis * PITCH + UNIT_POS_X as usize + SIDE * j];
        }
        #[unroll]
        for i in 0..EACH {
            let point = points[axis * PITCH + UNIT_POS_Y as usize + SIDE * i];
            #[unroll]
            for j in 0..EACH {
                scores[i * EACH + j] += point * word[j];
            }
        }
    }
}

/// Completes the scores, and shares this thread's highest for each of its points.
#[cube]
fn add_bias(bias: &[f32], first_word: usize, scores: &mut Array<f32>, highest: &mut [f32]) {
    #[unroll]
    for j in 0..EACH {
        let word = first_word + UNIT_POS_X as usize + SIDE * j;
        // Past the vocabulary's end, there is less than nothing.
        let offset = select(
            word < bias.len(),
            max(bias[min(word, bias.len() - 1)], LOWEST),
            2.0f32 * LOWEST,
        );
        #[unroll]
        for i in 0..EACH {
            scores[i * EACH + j] += offset;
        }
    }
    #[unroll]
    for i in 0..EACH {
        let mut best = scores[i * EACH];
        #[unroll]
        for j in 1..EACH {
            best = max(best, scores[i * EACH + j]);
        }
        highest[UNIT_POS_X as usize * PITCH + UNIT_POS_Y as usize + SIDE * i] = best;
    }
}

#[cube]
fn add_words(
    words: &[f32],
    first: usize,
    count: usize,
    weights: &[f32],
    sum: &mut Array<f32>,
    #[comptime] dim: usize,
) {
    for word in 0..count {
        let mut weight = Array::<f32>::new(EACH);
        #[unroll]
        for i in 0..EACH {
            weight[i] = weights[(UNIT_POS_Y as usize + SIDE * i) * PITCH + word];
        }
        #[unroll]
        for chunk in 0..comptime!(dim.div_ceil(SIDE)) {
            let value =
                words[(first + word) * dim + min(chunk * SIDE + UNIT_POS_X as usize, dim - 1)];
            #[unroll]
            for i in 0..EACH {
                sum[chunk * EACH + i] += weight[i] * value;
            }
        }
    }
}

/// Brings the slices to their common peak, with a thread for each number of the result.
#[cube(launch)]
fn join(
    peaks: &[f32],
    totals: &[f32],
    sums: &[f32],
    log_z: &mut [f32],
    means: &mut [f32],
    #[comptime] dim: usize,
    #[comptime] with_mean: bool,
) {
    let width = comptime!(if with_mean { dim } else { 1 });
    let point = ABSOLUTE_POS / width;
    let axis = ABSOLUTE_POS % width;
    if point < log_z.len() {
        let mut peak = peaks[point];
        for at in range_stepped(point, peaks.len(), log_z.len()) {
            peak = max(peak, peaks[at]);
        }
        let mut total = 0.0f32;
        let mut sum = 0.0f32;
        for at in range_stepped(point, peaks.len(), log_z.len()) {
            let rescale = (peaks[at] - peak).exp();
            total += totals[at] * rescale;
            if with_mean {
                sum += sums[at * dim + axis] * rescale;
            }
        }
        if with_mean {
            means[ABSOLUTE_POS] = sum / total;
        }
        if axis == 0 {
            log_z[point] = peak + total.ln();
        }
    }
}
