//! Each term of Eq. 4.8, against a value worked by hand and against finite differences.

use std::f32::consts::LN_2;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use topicspace_ops::{Backend, Sparse, matrix, to_vec, vector};
use topicspace_run::{standard_normal, stream};
use topicspace_tmsa::{
    Autoencoder, AutoencoderConfig, AutoencoderSettings, Decoder, DecoderKind, Guide, Input,
};

fn settings() -> AutoencoderSettings {
    let weights = AutoencoderSettings {
        weight_decay: 0.4,
        sparsity_weight: 2.0,
        guidance_weight: 3.0,
        ..Default::default()
    };
    AutoencoderSettings { sparsity: 0.5, topic_sparsity: 0.25, ..weights }
}

fn terms(model: &Autoencoder, input: &Input, guide: &Guide) -> [Tensor<1>; 4] {
    model.losses(input, Some(guide), &settings(), &mut stream(0, "test", &[])).terms()
}

fn divergence(p: f32, q: f32) -> f32 {
    p * (p / q).ln() + (1.0 - p) * ((1.0 - p) / (1.0 - q)).ln()
}

fn devices() -> impl Iterator<Item = Device> {
    Backend::built_in().map(|backend| backend.device().unwrap())
}

/// Two words with inputs (1, 0) and (0, 1), and one unit with weights (ln 3, 0). So the codes are
/// 3/4 and 1/2.
#[test]
fn each_term_has_the_value_worked_by_hand() {
    for device in devices() {
        let ln_3 = 3f32.ln();
        let row = |values: [f32; 2]| vector(values.into(), &device);
        let usage = Sparse::from_rows([[(0, 1.0)], [(1, 1.0)]], 2, &device);
        let mut input = Input { usage, contexts: 2, spelling: None, weights: row([0.75, 0.25]) };
        let config = AutoencoderConfig::new(1, 0.5, DecoderKind::Linear);
        let start = |input: &Input| {
            config.init_at(input, row([ln_3, 0.0]).unsqueeze_dim(1), vector(vec![2.0], &device))
        };
        let word_topics = matrix(vec![1.0, 0.0, 0.5, 0.5], [2, 2], &device);
        let paper = Guide::Paper { neighbour_topics: word_topics.clone() };
        let directed = Guide::Directed {
            word_topics,
            topic_vectors: row([LN_2, 0.0]).unsqueeze_dim(1),
            offsets: row([0.0; 2]),
        };
        let check = |model: &Autoencoder, input: &Input, guide, term: usize, expected: f32| {
            let found = terms(model, input, guide)[term].clone().into_scalar::<f32>();
            assert!((found - expected).abs() < 1e-5, "term {term} is {found}, not {expected}");
        };

        // The loads are 2 (3/4 - 1/2) and 0, so the reconstructions are (ln 3 / 2, 0) and (0, 0).
        let mut model = start(&input);
        let linear = 0.5 * (0.75 * (ln_3 / 2.0 - 1.0).powi(2) + 0.25);
        check(&model, &input, &paper, 0, linear);
        check(&model, &input, &paper, 1, 0.4 / 4.0 * ln_3 * ln_3);
        check(&model, &input, &paper, 2, 2.0 * divergence(0.5, 0.625));
        let activations = [(9.0 / 16.0 + 1.0 / 16.0) / 2.0, 1.0 / 32.0];
        check(
            &model,
            &input,
            &paper,
            3,
            3.0 * activations.map(|mean| divergence(0.25, mean)).iter().sum::<f32>(),
        );
        // The unit vectors are 1 and -1, which point to the topics (2/3, 1/3) and (1/3, 2/3).
        let likely = 1.5f32.ln();
        let unlikely = ln_3;
        check(
            &model,
            &input,
            &directed,
            3,
            3.0 * (0.75 * likely + 0.25 * (likely + unlikely) / 2.0),
        );

        // The first column is decoded as σ(code ln 3), and the second as 1/2.
        model.decoder = Decoder::Sigmoid(Param::from_tensor(row([0.0; 2])));
        let [first, second] = [0.75, 0.5].map(|code| 1.0 / (1.0 + 3f32.powf(-code)));
        check(
            &model,
            &input,
            &paper,
            0,
            0.5 * (0.75 * (first - 1.0).powi(2) + 0.25 * second.powi(2) + 0.25),
        );

        // An untrained second encoder reconstructs nothing.
        input.spelling = Some(input.usage.clone());
        check(&start(&input), &input, &paper, 0, (linear + 0.5) / 2.0);
    }
}

fn normal(shape: [usize; 2], seed: u64, device: &Device) -> Tensor<2> {
    let values =
        standard_normal(&mut stream(seed, "test", &[])).take(shape[0] * shape[1]).collect();
    matrix(values, shape, device)
}

/// With 300 columns, the sigmoid decoder samples some of them.
#[test]
fn each_terms_gradient_matches_finite_differences() {
    for device in devices() {
        let rows = |step: u32, width: u32| {
            let row = move |word: u32| {
                (0..3).map(move |entry| ((word + entry * step) % width, 0.3 + 0.1 * entry as f32))
            };
            Sparse::from_rows((0..5).map(row), width as usize, &device)
        };
        let weights = vector(vec![0.1, 0.3, 0.2, 0.25, 0.15], &device);
        let input =
            Input { usage: rows(97, 300), contexts: 300, spelling: Some(rows(2, 7)), weights };
        let word_topics = burn::tensor::activation::softmax(normal([5, 2], 1, &device), 1);
        let topic_vectors = normal([2, 3], 2, &device);
        let offsets = vector(vec![0.2, -0.4], &device);
        let cases = [
            (
                DecoderKind::Linear,
                Guide::Directed { word_topics: word_topics.clone(), topic_vectors, offsets },
            ),
            (DecoderKind::Sigmoid, Guide::Paper { neighbour_topics: word_topics }),
        ];
        for (decoder, guide) in cases {
            let directions = [normal([300, 3], 3, &device), normal([7, 3], 4, &device)];
            let moved = |by: f32| {
                let weights = normal([300, 3], 5, &device) * 0.5 + directions[0].clone() * by;
                let mut model = AutoencoderConfig::new(3, 0.5, decoder).init_at(
                    &input,
                    weights,
                    Tensor::ones([3], &device),
                );
                model.spelling_weights = Some(Param::from_tensor(
                    normal([7, 3], 6, &device) + directions[1].clone() * by,
                ));
                model
            };
            let [down, up] = [-0.01, 0.01]
                .map(|by| to_vec(Tensor::cat(terms(&moved(by), &input, &guide).into(), 0)));
            for term in 0..4 {
                let model = moved(0.0).train();
                let gradients = terms(&model, &input, &guide)[term].clone().backward();
                let tables = [&model.weights, model.spelling_weights.as_ref().unwrap()];
                let along = |(table, direction): (&Param<Tensor<2>>, &Tensor<2>)| {
                    (table.grad(&gradients).unwrap() * direction.clone()).sum().into_scalar::<f32>()
                };
                let slope: f32 = tables.into_iter().zip(&directions).map(along).sum();
                let expected = (up[term] - down[term]) / 0.02;
                assert!(
                    expected.abs() > 1e-3 && (slope / expected - 1.0).abs() < 0.02,
                    "{decoder:?} term {term}: {slope}, not {expected}"
                );
            }
        }
    }
}
