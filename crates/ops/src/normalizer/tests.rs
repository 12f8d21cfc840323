use burn::tensor::{Device, Tensor};
use proptest::prelude::*;

use super::{cpu, log_normalizer, portable};
use crate::testing::*;
use crate::{matrix, to_vec, vector};

type Normalizer = fn(Tensor<2>, Tensor<2>, Tensor<1>) -> Tensor<1>;

/// The definition, differentiated by Burn itself.
fn dense(points: Tensor<2>, words: Tensor<2>, bias: Tensor<1>) -> Tensor<1> {
    let scores = points.matmul(words.transpose()) + bias.unsqueeze_dim(0);
    let peak = scores.clone().detach().max_dim(1);
    ((scores - peak.clone()).exp().sum_dim(1).log() + peak).squeeze_dim(1)
}

/// The value and the three gradients, each flattened.
fn run(f: Normalizer, points: Tensor<2>, words: Tensor<2>, bias: Tensor<1>) -> [Tensor<1>; 4] {
    let value = f(points.clone(), words.clone(), bias.clone());
    let gradients = weighted_sum(value.clone()).backward();
    let [points, words] = [points, words].map(|t| t.grad(&gradients).unwrap().flatten(0, 1));
    [value, points, words, bias.grad(&gradients).unwrap()]
}

fn check(count: usize, size: usize, width: usize, scale: f32, seed: u64) {
    let points = normal([count, width], scale, seed);
    let words = normal([size, width], 0.3, seed + 1);
    let bias = normal([size], 3.0, seed);
    let exact = |f| run(f, exact_leaf(&points), exact_leaf(&words), exact_leaf(&bias));
    let expected = exact(dense);
    let portable = exact(log_normalizer);
    portable.iter().zip(&expected).for_each(|(a, b)| assert_close(a, b, 1e-10));
    on_every_path(|device| {
        let found =
            run(log_normalizer, leaf(&points, device), leaf(&words, device), leaf(&bias, device));
        assert_close(&found[0], &portable[0], 2e-6);
        // Rounding a score of this size changes its weight by as much.
        let tolerance = 2e-5 * f64::from(scale.max(1.0));
        found.iter().zip(&portable).for_each(|(a, b)| assert_close(a, b, tolerance));
    });
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn kernels_match_the_definition(
        count in 1..70usize,
        size in 1..200usize,
        width in 1..40usize,
        scale in prop::sample::select(vec![0.0, 1.0, 100.0]),
        seed in 0..1000u64,
    ) {
        check(count, size, width, scale, seed);
    }

    /// A vector has up to 16 lanes, a CPU's panel two vectors, and a GPU's tile 64 rows.
    #[test]
    fn they_match_at_the_edges_of_panels_and_tiles(
        count in prop_oneof![around(16), around(64)],
        size in prop_oneof![around(cpu::TILE), around(64)],
        width in prop_oneof![around(4), around(16)],
    ) {
        check(count, size, width, 1.0, 0);
    }
}

#[test]
fn the_smallest_case_and_one_of_several_tiles() {
    check(1, 1, 1, 1.0, 0);
    check(300, 4000, 5, 1.0, 0);
    check(70, 40_000, 3, 1.0, 0);
    check(3, 130, 300, 0.5, 0);
}

#[test]
fn the_edges_of_the_portable_tiles() {
    for size in sizes_around(portable::TILE_SCORES / 128) {
        check(128, size, 2, 1.0, 0);
    }
}

#[test]
fn the_widths_of_pretrained_vectors() {
    for width in [384, 768] {
        check(17, 49, width, 0.2, 0);
    }
}

#[test]
fn words_of_probability_zero_are_ignored() {
    let mut bias = vec![f32::NEG_INFINITY; 100];
    bias[70] = 2.0;
    on_every_path(|device| {
        let words = matrix(vec![1.0; 100], [100, 1], device);
        let log_z =
            log_normalizer(words.clone().narrow(0, 0, 1), words, vector(bias.clone(), device));
        assert_eq!(to_vec(log_z), [3.0]);
    });
}

#[test]
fn a_point_is_unaffected_by_its_neighbours() {
    let words = normal([130, 11], 0.5, 1);
    let bias = normal([130], 1.0, 2);
    let mut points = to_vec(normal([40, 11], 1.0, 3));
    points[0] = f32::NAN;
    points[11] = f32::INFINITY;
    let points = matrix(points, [40, 11], &Device::flex());
    let together = to_vec(log_normalizer(points.clone(), words.clone(), bias.clone()));
    assert!(together[0].is_nan());
    assert_eq!(together[2..3], to_vec(log_normalizer(points.narrow(0, 2, 1), words, bias)));
}

/// Otherwise the tests above would pass on the portable definition.
#[test]
#[cfg(feature = "wgpu")]
fn the_gpu_kernel_takes_over() {
    let points = Tensor::ones([2, 3], &crate::Backend::Wgpu.device().unwrap());
    let bias = points.clone().sum_dim(1).squeeze_dim(1);
    assert!(
        super::gpu::moments(&super::Softmax { words: points.clone(), points, bias }, true)
            .is_some()
    );
}
