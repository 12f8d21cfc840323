//! The density against a plain `f64` reference, and the samplers against quadrature.

use std::collections::HashMap;
use std::sync::Mutex;

use burn::module::Module;
use rand::RngExt;
use topicspace_corpus::Counts;
use topicspace_cstm::{
    Batch, Cstm, CstmConfig, CstmSettings, HeldOut, Posterior, SamplerKind, SamplerSettings, Words,
    fit, sample,
};
use topicspace_mcmc::State;
use topicspace_ops::{Backend, matrix, to_vec, vector};
use topicspace_run::{Random, Run, Snapshots, standard_normal, stream};

const WORDS: usize = 60;

#[derive(Clone)]
struct Reference {
    psi: Vec<f64>,
    base: Vec<f64>,
    alpha0: f64,
}

fn narrow(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

fn normals(random: &mut Random, count: usize, sd: f64) -> Vec<f64> {
    standard_normal(random).take(count).map(|z| f64::from(z) * sd).collect()
}

impl Reference {
    fn new(dim: usize, alpha0: f64) -> Self {
        let harmonic: f64 = (1..=WORDS).map(|rank| 1.0 / rank as f64).sum();
        let base = (1..=WORDS).map(|rank| 1.0 / rank as f64 / harmonic).collect();
        Self { psi: normals(&mut stream(0, "psi", &[]), WORDS * dim, 0.5), base, alpha0 }
    }

    fn module(&self, run: &Run) -> Cstm {
        let psi = matrix(narrow(&self.psi), [WORDS, self.psi.len() / WORDS], &run.device);
        Cstm::new(psi, vector(narrow(&self.base), &run.device), self.alpha0)
    }

    fn alphas(&self, u: &[f64]) -> Vec<f64> {
        let affinity = |psi: &[f64]| psi.iter().zip(u).map(|(a, b)| a * b).sum::<f64>();
        self.psi
            .chunks(u.len())
            .zip(&self.base)
            .map(|(psi, g)| self.alpha0 * g * affinity(psi).exp())
            .collect()
    }

    /// Eq. 1 and 8, as printed.
    fn log_density(&self, u: &[f64], tokens: &[u32]) -> f64 {
        let rising =
            |alpha: f64, count: usize| libm::lgamma(alpha + count as f64) - libm::lgamma(alpha);
        let alphas = self.alphas(u);
        let count = |word: u32| tokens.iter().filter(|&&token| token == word).count();
        let words: f64 =
            alphas.iter().zip(0..).map(|(&alpha, word)| rising(alpha, count(word))).sum();
        words
            - rising(alphas.iter().sum(), tokens.len())
            - u.iter().map(|x| x * x / 2.0).sum::<f64>()
    }

    /// Draws a document from the urn.
    fn generate(&self, u: &[f64], length: usize, random: &mut Random) -> Vec<u32> {
        let mut weights = self.alphas(u);
        let draw = |_| {
            let mut rest = random.random::<f64>() * weights.iter().sum::<f64>();
            let word = weights.iter().position(|weight| {
                rest -= weight;
                rest <= 0.0
            });
            weights[word.unwrap()] += 1.0;
            word.unwrap() as u32
        };
        (0..length).map(draw).collect()
    }

    /// The means and standard deviations of a two-dimensional posterior, on a grid.
    fn quadrature(&self, tokens: &[u32]) -> [[f64; 2]; 2] {
        let grid = (0..100 * 100)
            .map(|cell| [cell / 100, cell % 100].map(|at| f64::from(at) / 10.0 - 5.0));
        let peak = self.log_density(&[0.0; 2], tokens);
        let cells: Vec<_> =
            grid.map(|u| (u, (self.log_density(&u, tokens) - peak).exp())).collect();
        let moment =
            |axis: usize, power| cells.iter().map(|(u, p)| u[axis].powi(power) * p).sum::<f64>();
        let mean = [0, 1].map(|axis| moment(axis, 1) / moment(axis, 0));
        [mean, [0, 1].map(|axis| (moment(axis, 2) / moment(axis, 0) - mean[axis].powi(2)).sqrt())]
    }
}

fn central_difference(f: impl Fn(f64) -> f64) -> f64 {
    (f(1e-4) - f(-1e-4)) / 2e-4
}

#[track_caller]
fn assert_near(found: f32, expected: f64, tolerance: f64) {
    let allowed = tolerance * expected.abs().max(1.0);
    assert!((f64::from(found) - expected).abs() < allowed, "{found} is not {expected}");
}

#[test]
fn the_density_and_its_gradient_match_the_reference_on_every_backend() {
    // In f32, a difference of two lgamma values would have lost every digit at the largest alpha0.
    for (backend, alpha0) in
        Backend::built_in().flat_map(|b| [0.01, 300.0, 1e7].map(|alpha0| (b, alpha0)))
    {
        let run = Run::on(backend.device().unwrap());
        let reference = Reference::new(5, alpha0);
        let mut random = stream(1, "documents", &[]);
        let documents =
            [0, 1, 30, 400].map(|length| reference.generate(&[0.5; 5], length, &mut random));
        let vectors = normals(&mut random, 4 * 5, 1.0);
        let batch = Batch::new(&Counts::of(&documents), &[0, 1, 2, 3], WORDS, &run.device);
        let model = reference.module(&run);
        let state = State::with_gradient_at(
            &model.posterior(&batch),
            matrix(narrow(&vectors), [4, 5], &run.device),
        );

        let densities = to_vec(state.log_density);
        let gradients = to_vec(state.gradient.unwrap());
        for (document, (u, tokens)) in vectors.chunks(5).zip(&documents).enumerate() {
            assert_near(densities[document], reference.log_density(u, tokens), 1e-4);
            for axis in 0..5 {
                let slope = central_difference(|step| {
                    let mut u = u.to_vec();
                    u[axis] += step;
                    reference.log_density(&u, tokens)
                });
                assert_near(gradients[document * 5 + axis], slope, 2e-3);
            }
        }
    }
}

#[test]
fn gradients_reach_the_word_vectors_and_alpha0() {
    let run = Run::default();
    let reference = Reference::new(2, 20.0);
    let u = [0.7, -1.1];
    let tokens = reference.generate(&u, 50, &mut stream(2, "document", &[]));
    let batch = Batch::new(&Counts::of(&[&tokens]), &[0], WORDS, &run.device);
    let model = reference.module(&run).train();
    let gradients = model.forward(matrix(narrow(&u), [1, 2], &run.device), &batch).backward();

    let slope = |change: &dyn Fn(&mut Reference, f64)| {
        central_difference(|step| {
            let mut changed = reference.clone();
            change(&mut changed, step);
            changed.log_density(&u, &tokens)
        })
    };
    for (at, found) in to_vec(model.word_vectors.grad(&gradients).unwrap()).into_iter().enumerate()
    {
        assert_near(found, slope(&|reference, step| reference.psi[at] += step), 1e-4);
    }
    let found = to_vec(model.log_concentration.grad(&gradients).unwrap())[0];
    assert_near(found, slope(&|reference, step| reference.alpha0 *= step.exp()), 1e-4);
    assert!(model.log_base_measure.grad(&gradients).is_none());
}

#[test]
fn eq_5_centres_and_scales_up_to_a_rotation() {
    let device = Run::default().device;
    let vectors = matrix(vec![3.0, 0.0, 1.0, 2.0, 2.0, -2.0], [3, 2], &device);
    let psi = CstmConfig::new(0.5, 1.0)
        .init(vectors, vector(vec![0.5, 0.3, 0.2], &device))
        .word_vectors
        .val();
    // The centred vectors are (1, 0), (-1, 2) and (0, -2), and S is 22 / 3.
    let products = [1.0, -1.0, 0.0, -1.0, 5.0, -4.0, 0.0, -4.0, 4.0];
    for (found, product) in to_vec(psi.clone().matmul(psi.transpose())).into_iter().zip(products) {
        assert_near(found, product * 0.25 * 3.0 / 22.0, 1e-5);
    }
}

#[test]
fn all_samplers_match_quadrature() {
    let run = Run::default();
    let reference = Reference::new(2, 30.0);
    let mut random = stream(3, "documents", &[]);
    let documents = [0, 3, 100].map(|length| reference.generate(&[1.0, -0.5], length, &mut random));
    let exact = documents.each_ref().map(|tokens| reference.quadrature(tokens));
    for kind in [SamplerKind::Hmc, SamplerKind::Nuts, SamplerKind::Mh] {
        let settings = SamplerSettings { kind, draws: Some(3000), ..SamplerSettings::default() };
        let draws =
            sample(&reference.module(&run), &Counts::of(&documents), 4, &settings, &run).unwrap();
        assert_eq!(draws.shape, [4, 3000, 3, 2]);
        for (document, axis) in
            [0, 1, 2].into_iter().flat_map(|document| [(document, 0), (document, 1)])
        {
            let [mean, sd] = exact[document].map(|moments| moments[axis]);
            let z = || {
                draws.values[document * 2 + axis..]
                    .iter()
                    .step_by(6)
                    .map(|&x| (f64::from(x) - mean) / sd)
            };
            // Four standard errors, if a quarter of the 12,000 draws count.
            let first = z().sum::<f64>() / 12e3;
            let second = z().map(|z| z * z).sum::<f64>() / 12e3;
            assert!(
                first.abs() < 0.075 && (second - 1.0).abs() < 0.105,
                "{kind:?}: {first}, {second}"
            );
        }
    }
}

#[test]
fn a_fit_recovers_alpha0_and_tau_and_stores_the_posterior() {
    let run = Run::default();
    let mut truth = Reference::new(2, 40.0);
    let centre = [0, 1].map(|axis| truth.psi[axis..].iter().step_by(2).sum::<f64>() / WORDS as f64);
    truth.psi.iter_mut().enumerate().for_each(|(at, psi)| *psi -= centre[at % 2]);
    let tau = (truth.psi.iter().map(|psi| psi * psi).sum::<f64>() / WORDS as f64).sqrt();
    let mut random = stream(4, "documents", &[]);
    let generate =
        |n: usize| truth.generate(&normals(&mut random, 2, 1.0), [4, 150][n % 2], &mut random);
    let documents: Vec<_> = (0..800).map(generate).collect();

    for kind in [SamplerKind::Hmc, SamplerKind::Nuts, SamplerKind::Mh] {
        let settings = CstmSettings {
            unit_vectors: false,
            refine: false,
            calibrate_on_unseen: false,
            ..CstmSettings::default()
        };
        let sampler = SamplerSettings { kind, draws: Some(16), ..SamplerSettings::default() };
        let vectors = truth.module(&run).word_vectors.val() * 7.0;
        let posterior = fit(
            Words::Pretrained(vectors),
            narrow(&truth.base),
            &Counts::of(&documents),
            &settings,
            &sampler,
            &run,
        )
        .unwrap();
        assert_near(posterior.model.concentration() as f32, 40.0, 0.1);
        assert_near(posterior.scale, tau, 0.07);

        assert_stored(&posterior, &truth, &documents, 0..50);
        assert!((0.01..0.15).contains(&posterior.mixing.unwrap().relative_error));
    }
}

/// Compares the stored moments of some documents with quadrature under the fitted model.
fn assert_stored(
    posterior: &Posterior,
    truth: &Reference,
    documents: &[Vec<u32>],
    some: impl IntoIterator<Item = usize>,
) {
    let psi = to_vec(posterior.model.word_vectors.val()).into_iter().map(f64::from).collect();
    let fitted = Reference { psi, alpha0: posterior.model.concentration(), ..truth.clone() };
    let means = to_vec(posterior.means.clone());
    let sds = to_vec(posterior.sds.clone());
    let mut mean_errors = Vec::new();
    let mut sd_errors = Vec::new();
    for document in some {
        let [mean, sd] = fitted.quadrature(&documents[document]);
        for axis in 0..2 {
            mean_errors.push((f64::from(means[document * 2 + axis]) - mean[axis]) / sd[axis]);
            sd_errors.push(f64::from(sds[document * 2 + axis]) / sd[axis] - 1.0);
        }
    }
    // One value's error is a matter of chance, so their root mean square is what is bounded tightly.
    for (errors, limit) in [(mean_errors, 0.07), (sd_errors, 0.05)] {
        let rms =
            (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
        assert!(rms < limit && errors.iter().all(|error| error.abs() < 0.3), "{rms}: {errors:.2?}");
    }
}

/// What a run would leave if it stopped at its first chance after the joint sampling.
#[derive(Default)]
struct Stopped(Mutex<HashMap<String, Vec<u8>>>);

impl Snapshots for Stopped {
    fn load(&self, stage: &str) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(stage).cloned()
    }

    fn offer(&self, stage: &str, state: &dyn Fn() -> Vec<u8>) {
        let mut saved = self.0.lock().unwrap();
        if !saved.contains_key("documents") {
            saved.insert(stage.into(), state());
        }
    }
}

#[test]
fn documents_past_the_joint_sample_get_their_own_posterior_and_can_be_resumed() {
    let truth = Reference::new(2, 40.0);
    let mut random = stream(6, "documents", &[]);
    let stopped = Stopped::default();
    let generate = |n: usize| {
        truth.generate(&normals(&mut random, 2, 1.0), [0, 3, 20, 3, 8, 40, 2][n % 7], &mut random)
    };
    let documents = Vec::from_iter((0..36_000).map(generate));
    let run = Run { snapshots: &stopped, ..Run::default() };
    let settings = CstmSettings { refine: false, ..CstmSettings::default() };
    let [unbroken, resumed] = [(); 2].map(|()| {
        let words = Words::Pretrained(truth.module(&run).word_vectors.val());
        let counts = Counts::of(&documents);
        let sampler = SamplerSettings::default();
        fit(words, narrow(&truth.base), &counts, &settings, &sampler, &run).unwrap()
    });
    assert!(stopped.load("documents").is_some());
    assert_stored(&unbroken, &truth, &documents, (0..36_000).step_by(1002));
    assert_eq!(unbroken.tallies, resumed.tallies);
    assert_eq!(
        [unbroken.means, unbroken.sds].map(to_vec),
        [resumed.means, resumed.sds].map(to_vec)
    );
}

#[test]
fn a_uniform_model_has_a_perplexity_of_the_vocabularys_size() {
    let device = Run::default().device;
    let model =
        Cstm::new(matrix(vec![0.0; 50], [50, 1], &device), vector(vec![0.02; 50], &device), 1e9);
    let seen = Counts::of(&[vec![1, 2], vec![], vec![3]]);
    let held = Counts::of(&[vec![1, 7, 7], vec![9], vec![]]);
    let tokens = HeldOut { seen: &seen, held: &held };
    let found = tokens.perplexity(&model, matrix(vec![1.0; 3], [3, 1], &device));
    for perplexity in [found.perplexity, found.perplexity_polya, tokens.baselines(&model).unigram] {
        assert_near(perplexity as f32, 50.0, 1e-4);
    }
}

#[test]
fn both_perplexities_match_their_definitions() {
    let truth = Reference::new(2, 7.0);
    let u = [0.5, -1.0];
    let seen = Counts::of(&[[0, 0, 5]]);
    let held = Counts::of(&[[0, 9, 9]]);
    for backend in Backend::built_in() {
        let run = Run::on(backend.device().unwrap());
        let vectors = matrix(narrow(&u), [1, 2], &run.device);
        let found = HeldOut { seen: &seen, held: &held }.perplexity(&truth.module(&run), vectors);
        let alphas = truth.alphas(&u);
        let completion =
            (alphas[0] + 2.0) * alphas[9].powi(2) / (alphas.iter().sum::<f64>() + 3.0).powi(3);
        assert_near(found.perplexity as f32, completion.powf(-1.0 / 3.0), 1e-4);
        assert_near(
            found.perplexity_polya as f32,
            (-(truth.log_density(&u, &[0, 9, 9]) + 0.625) / 3.0).exp(),
            1e-4,
        );
    }
}

#[test]
fn refined_and_free_word_vectors_predict_better_than_poor_fixed_ones() {
    let run = Run::default();
    let truth = Reference::new(2, 200.0);
    let mut random = stream(5, "documents", &[]);
    let documents = Vec::from_iter(
        (0..150).map(|_| truth.generate(&normals(&mut random, 2, 2.0), 120, &mut random)),
    );
    let [seen, held] = [0..80, 80..120].map(|part| {
        Counts::of(&Vec::from_iter(documents.iter().map(|tokens| &tokens[part.clone()])))
    });
    let noise = matrix(narrow(&normals(&mut random, WORDS * 2, 0.7)), [WORDS, 2], &run.device);
    let poor = Words::Pretrained(truth.module(&run).word_vectors.val() + noise);
    let sampler = SamplerSettings {
        warmup: Some(120),
        draws: Some(40),
        alpha0_width: Some(0.2),
        ..Default::default()
    };
    let [fixed, refined, free] = [(poor.clone(), false), (poor, true), (Words::Free(2), false)]
        .map(|(words, refine)| {
            let settings = CstmSettings { refine, word_width: 0.1, ..CstmSettings::default() };
            let posterior =
                fit(words, narrow(&truth.base), &seen, &settings, &sampler, &run).unwrap();
            HeldOut { seen: &seen, held: &held }
                .perplexity(&posterior.model, posterior.means)
                .perplexity_polya
        });
    assert!(refined < 0.95 * fixed && free < 0.95 * fixed, "{fixed}, {refined}, {free}");
}
