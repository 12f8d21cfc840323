use burn::tensor::{Device, Tensor};
use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::testing::*;
use crate::{matrix, to_vec};
use topicspace_run::stream;

const WORDS: u32 = 30;

fn passage(length: u32, negatives: usize, seed: u64) -> Passage {
    let mut random = stream(seed, "passage", &[length.into()]);
    let mut draw = |count| (0..count).map(|_| random.random_range(0..WORDS)).collect();
    let words = draw(length as usize);
    let noise = draw(negatives * (1 + length as usize / 4));
    let window = |at: u32| at.saturating_sub(1 + at % 3)..length.min(at + 2 + at % 3);
    Passage { words, windows: (0..length).map(window).collect(), noise, negatives }
}

#[test]
fn the_loss_of_a_case_worked_by_hand() {
    let table = |values: [f32; 3]| matrix(values.into(), [3, 1], &Device::flex());
    let tables = Tables { input: table([1.0, 2.0, 4.0]), output: table([0.5, -1.0, 0.25]) };
    let windows = vec![0..2, 0..3, 1..3];
    let passage = Passage { words: vec![0, 1, 2], windows, noise: vec![2], negatives: 1 };
    // The contexts are 2, 2.5 and 2. The last token is its own noise word, which it ignores.
    let margins = [1.0f32, -0.5, -2.5, -0.625, 0.5];
    let expected: f32 = margins.iter().map(|margin| (-margin).exp().ln_1p()).sum();
    assert!((to_vec(negative_sampling_loss(tables, &[passage]))[0] - expected).abs() < 1e-5);
}

fn check(lengths: &[u32], negatives: usize, width: usize, scale: f32, seed: u64) {
    let passages: Vec<_> = lengths.iter().map(|&n| passage(n, negatives, seed)).collect();
    let [input, output] = [0, 1].map(|part| normal([WORDS as usize, width], scale, seed + part));
    let damping = |with_noise: bool| {
        let words = passages
            .iter()
            .flat_map(|p| p.words.iter().chain(p.noise.iter().filter(|_| with_noise)));
        let factor =
            |word| (2.0 / words.clone().filter(|&&other| other == word).count() as f32).min(1.0);
        matrix((0..WORDS).map(factor).collect(), [WORDS as usize, 1], &Device::flex())
    };
    let rates = Rates { input: 0.7, output: 0.2 };

    let exact = Tables { input: exact_leaf(&input), output: exact_leaf(&output) };
    let loss = negative_sampling_loss(exact.clone(), &passages);
    let gradients = loss.backward();
    let descend = |table: &Tensor<2>, rate: f32, damping: Tensor<2>| {
        let step = table.grad(&gradients).unwrap() * damping.cast(table.dtype());
        table.clone().inner() - step * rate
    };
    let expected = [
        descend(&exact.input, rates.input, damping(false)),
        descend(&exact.output, rates.output, damping(true)),
    ];

    on_every_path(|device| {
        let [input, output] = [&input, &output].map(|t| Tensor::from_data(t.to_data(), device));
        let mut trainer = NegativeSampling::new(Tables { input, output }, 2.0);
        // A first step that changes nothing, so that the second one meets used buffers.
        let _ = trainer.step(&[passage(50, 2, 0)], Rates { input: 0.0, output: 0.0 });
        let found_loss = trainer.step(&passages, rates);
        let tables = trainer.tables();
        assert_close(&found_loss, &loss, 1e-5);
        assert_close(&tables.input, &expected[0], 1e-4);
        assert_close(&tables.output, &expected[1], 1e-4);
    });
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn a_step_follows_the_gradient_of_the_loss(
        lengths in prop::collection::vec(2..40u32, 1..4),
        negatives in 1..7usize,
        width in prop::sample::select(vec![5, 32, 48, 80, 100, 128]),
        scale in prop::sample::select(vec![0.01, 0.3, 5.0]),
        seed in 0..1000u64,
    ) {
        check(&lengths, negatives, width, scale, seed);
    }
}

/// Rows are padded to lines of 16 numbers, in blocks of 1, 4, 5 or 7 lines.
#[test]
fn the_edges_of_lines_and_blocks() {
    for width in [1, 4, 5, 7].into_iter().flat_map(|lines| sizes_around(16 * lines)) {
        check(&[9, 2], 2, width, 0.3, 0);
    }
    check(&[300, 129], 5, 300, 0.1, 0);
}
