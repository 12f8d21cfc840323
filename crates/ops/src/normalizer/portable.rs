use burn::tensor::Tensor;

use super::{Moments, Softmax};

/// The most scores held at once.
pub(super) const TILE_SCORES: usize = 1 << 20;

pub(super) fn moments(softmax: &Softmax, with_mean: bool) -> Moments {
    let mut peaks = Vec::new();
    let mut sums = Vec::new();
    let mut means = Vec::new();
    for (words, scores) in tiles(softmax) {
        let peak = scores.clone().max_dim(1).clamp_min(f32::MIN);
        let weights = (scores - peak.clone()).exp();
        means.extend(with_mean.then(|| weights.clone().matmul(words)));
        sums.push(weights.sum_dim(1));
        peaks.push(peak);
    }
    let peaks = Tensor::cat(peaks, 1);
    let peak = peaks.clone().max_dim(1);
    let rescale = (peaks - peak.clone()).exp();
    let total = (Tensor::cat(sums, 1) * rescale.clone()).sum_dim(1);
    let shares = (rescale / total.clone()).iter_dim(1);
    let mean = means.into_iter().zip(shares).map(|(mean, share)| mean * share).reduce(Tensor::add);
    ((peak + total.log()).squeeze_dim(1), mean)
}

/// Consecutive parts of the vocabulary: their vectors, and their scores at every point.
fn tiles(softmax: &Softmax) -> impl Iterator<Item = (Tensor<2>, Tensor<2>)> {
    let Softmax { points, words, bias } = softmax;
    let size = words.dims()[0];
    let tile = TILE_SCORES.div_ceil(points.dims()[0]);
    (0..size).step_by(tile).map(move |start| {
        let length = tile.min(size - start);
        let words = words.clone().narrow(0, start, length);
        let bias = bias.clone().narrow(0, start, length).unsqueeze_dim::<2>(0);
        (words.clone(), points.clone().matmul(words.transpose()) + bias)
    })
}
