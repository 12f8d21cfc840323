//! Kernels and densities of a user's own, and the comparison's answer.

use std::sync::LazyLock;

use topicspace::burn::tensor::Tensor;
use topicspace::corpus::Corpus;
use topicspace::cstm::{Batch, Cstm, DocumentModel, SamplerKind, SamplerSettings};
use topicspace::mcmc::{Draws, Hmc, RandomWalk, Tally};
use topicspace::ops::{to_vec, vector};
use topicspace::{
    CompareSettings, Diagnosis, Document, Error, Fault, Model, Run, Settings, Verdict, Warning,
    demo,
};

const DIM: usize = 4;

static MODEL: LazyLock<Model> = LazyLock::new(|| fit(SamplerSettings::default()));

fn fit(sampler: SamplerSettings) -> Model {
    let settings = Settings { dim: DIM, sampler, ..Settings::default() };
    topicspace::fit(demo::documents(80, 0).into_iter().map(Ok), &settings, &Run::default()).unwrap()
}

fn unseen(count: usize) -> Corpus {
    MODEL.tokenize(demo::documents(count, 1).into_iter().map(Ok), false).unwrap()
}

fn sample(sampler: SamplerSettings) -> Draws {
    let sampler = SamplerSettings { draws: Some(50), ..sampler };
    MODEL.sample(&unseen(3), 2, &sampler, &Run::default()).unwrap()
}

#[test]
fn the_settings_reach_the_kernels() {
    let evaluations = |sampler| {
        let tally: Tally = sample(sampler).tallies.iter().sum();
        tally.evaluations as f64 / tally.proposed as f64
    };
    let hmc = SamplerSettings::default();
    assert_eq!(evaluations(hmc.clone()), 2.0);
    assert_eq!(evaluations(SamplerSettings { steps: Some(7), ..hmc.clone() }), 7.0);
    assert_eq!(evaluations(SamplerSettings { path_length: Some(4.5), ..hmc }), 5.0);
    let nuts = SamplerSettings::of(SamplerKind::Nuts);
    assert_eq!(evaluations(SamplerSettings { steps: Some(2), ..nuts }), 1.0);

    let walk =
        SamplerSettings { target_acceptance: Some(0.6), ..SamplerSettings::of(SamplerKind::Mh) };
    let acceptance = sample(walk).tallies.iter().sum::<Tally>().acceptance();
    assert!((acceptance - 0.6).abs() < 0.05, "{acceptance}");
}

#[test]
fn an_own_kernel_is_run_just_as_a_built_in_one() {
    let own = SamplerSettings::with_kernel("mine", Hmc::for_dim(DIM));
    assert!(sample(own) == sample(SamplerSettings::default()));
}

#[test]
fn a_model_fitted_by_an_own_kernel_keeps_its_name_and_never_samples_by_another() {
    let model = fit(SamplerSettings::with_kernel("mine", Hmc::for_dim(DIM)));
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert!(loaded == model && loaded.settings().sampler.name() == "mine");
    let run = Run::default();
    let cstm = model.cstm(&run.device).unwrap();
    assert!(model.with_cstm(&cstm, &run).is_ok());
    assert!(loaded.with_cstm(&cstm, &run).unwrap_err().to_string().contains("\"mine\""));
}

#[test]
fn a_fit_warns_of_stuck_chains_beyond_those_that_it_repeats() {
    assert_eq!(MODEL.warnings(), []);
    let model = fit(SamplerSettings::with_kernel("leaps", RandomWalk { width: Some(1e4) }));
    let has = |wanted: fn(Fault) -> bool| {
        model.warnings().iter().any(|it| matches!(it, Warning::Chains(fault, _) if wanted(*fault)))
    };
    assert!(has(|fault| fault == Fault::Stuck { documents: 80 }), "{:?}", model.warnings());
    assert!(has(|fault| matches!(fault, Fault::Divergent { proposals } if proposals > 80 * 190)));
}

/// A normal prior with a mean of 3, and a normal likelihood for the logarithm of the length, whose
/// precision differs by coordinate. The posterior is known.
struct Conjugate;

const PRECISIONS: [f32; 3] = [0.0, 3.0, 399.0];

impl DocumentModel for Conjugate {
    fn dims(&self) -> [usize; 2] {
        [MODEL.words().vocabulary().len(), 3]
    }

    fn log_prior(&self, vectors: Tensor<2>) -> Tensor<1> {
        (vectors - 3.0).square().sum_dim(1).squeeze_dim(1) * -0.5
    }

    fn log_likelihood(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1> {
        let precisions = vector(PRECISIONS.into(), &batch.lengths.device()).unsqueeze_dim(0);
        let errors = vectors - batch.lengths.clone().log().unsqueeze_dim(1);
        (errors.square() * precisions).sum_dim(1).squeeze_dim(1) * -0.5
    }
}

#[test]
fn every_sampler_finds_the_posterior_of_an_own_model() {
    // More documents than a batch holds.
    let corpus = unseen(17);
    for kind in [SamplerKind::Hmc, SamplerKind::Nuts, SamplerKind::Mh] {
        let sampler = SamplerSettings { draws: Some(500), ..SamplerSettings::of(kind) };
        let draws = MODEL.sample_under(&Conjugate, &corpus, 4, &sampler, &Run::default()).unwrap();
        assert_eq!(Diagnosis::of(&draws, &sampler).verdict, Verdict::Converged, "{kind:?}");
        for (document, tokens) in corpus.tokens().iter().enumerate() {
            for (axis, precision) in PRECISIONS.into_iter().enumerate() {
                let mean = (3.0 + precision * (tokens.len() as f32).ln()) / (1.0 + precision);
                let trace = draws.trace(document, axis);
                let z = || trace.iter().map(|draw| (draw - mean) * (1.0 + precision).sqrt());
                let first = z().sum::<f32>() / 2000.0;
                let second = z().map(|z| z * z).sum::<f32>() / 2000.0;
                // Four standard errors, if a quarter of the draws count.
                assert!(
                    first.abs() < 0.18 && (second - 1.0).abs() < 0.25,
                    "{kind:?}: {first}, {second}"
                );
            }
        }
    }
}

/// The CSTM with nothing but its likelihood.
struct Bare(Cstm, fn(Tensor<1>) -> Tensor<1>);

impl DocumentModel for Bare {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn log_prior(&self, vectors: Tensor<2>) -> Tensor<1> {
        self.1(self.0.log_prior(vectors))
    }

    fn log_likelihood(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1> {
        self.1(self.0.log_likelihood(vectors, batch))
    }
}

#[test]
fn the_default_approximation_and_perplexity_agree_with_the_cstms_own() {
    let run = Run::default();
    let cstm = MODEL.cstm(&run.device).unwrap();
    let bare = Bare(cstm.clone(), |it| it);
    let mut corpus = unseen(20);
    let mut token = 0;
    let held = corpus.hold_out(|| {
        token += 1;
        token % 5 == 0
    });
    let seen = corpus.counts();
    let batch = Batch::new(&seen, &Vec::from_iter(0..20), cstm.dims()[0], &run.device);
    let [(modes, sds), (own_modes, own_sds)] = [&bare as &dyn DocumentModel, &cstm].map(|model| {
        let modes = model.approximation().modes(&seen, &run).unwrap();
        let sds = model.approximation().sds(&modes, &batch, &run).unwrap();
        (modes, sds)
    });
    assert!(to_vec((modes.clone() - own_modes) / sds.clone()).iter().all(|gap| gap.abs() < 0.3));
    assert!(to_vec(sds / own_sds).iter().all(|ratio| (0.4..2.5).contains(ratio)));

    let tokens = topicspace::cstm::HeldOut { seen: &seen, held: &held };
    let found = bare.perplexity(tokens, modes.clone());
    let expected = tokens.perplexity(&cstm, modes);
    assert!((found.perplexity_polya / expected.perplexity_polya - 1.0).abs() < 1e-4);
    // Together, the held-out tokens also learn from each other.
    assert!((found.perplexity / expected.perplexity - 1.0).abs() < 0.05, "{found:?}, {expected:?}");
}

#[test]
fn a_density_without_a_gradient_or_of_another_vocabulary_is_an_error() {
    let run = Run::default();
    let cstm = MODEL.cstm(&run.device).unwrap();
    let sample = |density: &dyn DocumentModel| {
        MODEL.sample_under(density, &unseen(2), 1, &SamplerSettings::default(), &run).unwrap_err()
    };
    assert!(matches!(sample(&Bare(cstm, Tensor::detach)), Error::NoGradient(_)));
    let other = Cstm::new(Tensor::zeros([2, 2], &run.device), Tensor::ones([2], &run.device), 1.0);
    assert!(matches!(sample(&other), Error::OtherModule { .. }));
}

#[test]
fn a_comparison_says_who_won_and_how_many_documents_were_fitted() {
    let mut documents = demo::documents(5, 1);
    documents.push(Document::new("fitted", &demo::documents(80, 0)[0].text));
    let corpus = MODEL.tokenize(documents.into_iter().map(Ok), false).unwrap();
    let still = SamplerSettings::with_kernel("still", RandomWalk { width: Some(1e-5) });
    let mut settings =
        CompareSettings { seconds: 1.0, samplers: vec![still], ..Default::default() };
    let alone = MODEL.compare(corpus.clone(), &settings, &Run::default()).unwrap();
    assert!(alone.winner.is_none() && alone.summary.starts_with("No sampler converged"));

    settings.samplers.push(SamplerSettings::default());
    let comparison = MODEL.compare(corpus, &settings, &Run::default()).unwrap();
    assert_eq!(comparison.fitted_documents, 1);
    assert_eq!(comparison.samplers[0].verdict, Verdict::Not);
    assert_eq!(comparison.backend, "cpu");
    assert_eq!(comparison.winner.unwrap().name, "HMC");
}
