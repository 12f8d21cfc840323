//! Geweke's joint-distribution test of every move.
//!
//! A chain alternates between drawing new documents given the parameters, and the sampler's moves
//! given the documents. If the moves leave the posterior as it is, the parameters follow their prior.

use burn::tensor::Tensor;
use rand::RngExt;
use rand::distr::{Distribution, weighted::WeightedIndex};
use topicspace_corpus::Counts;
use topicspace_mcmc::{
    Chains, Diagnostics, Kernel, LogDensity, Move, PositiveWalk, Proposal, State, StepSize,
};
use topicspace_ops::{matrix, to_vec, vector};
use topicspace_run::{Random, Run};

use super::WordWalk;
use super::kernel::{Aim, kernel};
use crate::model::Conditional;
use crate::{Batch, Cstm, CstmSettings, SamplerKind, SamplerSettings};

const BASE: [f32; 3] = [0.5, 0.3, 0.2];
const DOCUMENTS: usize = 3;
const DIM: usize = 2;
const LENGTH: usize = 6;
const ROUNDS: usize = 12_000;
const SHAPE: f64 = 3.0;
const RATE: f64 = 0.5;
const WORD_SD: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    NoHastingsFactor,
    NoAcceptStep,
}

/// A kernel all of whose proposals are taken.
struct Unchecked(Box<dyn Kernel>);

impl Kernel for Unchecked {
    fn state(&self, target: &dyn LogDensity, position: Tensor<2>) -> State {
        self.0.state(target, position)
    }

    fn step_size(&self, dim: usize) -> StepSize {
        self.0.step_size(dim)
    }

    fn propose(&self, target: &dyn LogDensity, from: &State, how: Move) -> Proposal {
        let proposal = self.0.propose(target, from, how);
        Proposal { log_ratio: proposal.log_ratio.zeros_like(), ..proposal }
    }
}

/// Draws each document from its urn.
fn generate(model: &Cstm, vectors: &Tensor<2>, random: &mut Random) -> Counts {
    let affinities = to_vec(vectors.clone().matmul(model.word_vectors.val().transpose()));
    let document = |affinities: &[f32]| {
        let alpha = |(affinity, base): (&f32, f32)| {
            model.concentration() * f64::from(base * affinity.clamp(-60.0, 60.0).exp())
        };
        let mut urn = Vec::from_iter(affinities.iter().zip(BASE).map(alpha));
        let draw = |_| {
            let word = WeightedIndex::new(&urn).unwrap().sample(random);
            urn[word] += 1.0;
            word as u32
        };
        Vec::from_iter((0..LENGTH).map(draw))
    };
    Counts::of(&Vec::from_iter(affinities.chunks(BASE.len()).map(document)))
}

/// How many standard errors these lie from their means under the prior: u², α₀, α₀², ψ², (ψ · u)².
fn z_scores(kind: SamplerKind, fault: Fault) -> Vec<f64> {
    let run = Run::default();
    let documents = Vec::from_iter(0..DOCUMENTS);
    let device = &run.device;
    let mut random = run.stream("geweke", &[]);
    // Dropping the factor α₀'/α₀ is the same as lowering the prior's shape by 1.
    let alpha0_shape = SHAPE - f64::from(fault == Fault::NoHastingsFactor);
    let prior = CstmSettings {
        alpha0_shape,
        alpha0_rate: RATE,
        word_width: 0.7,
        word_sd: WORD_SD,
        ..Default::default()
    };
    let mut walk = PositiveWalk { value: SHAPE / RATE, width: 1.0 };
    let mut model = Cstm::new(
        Tensor::zeros([BASE.len(), DIM], device),
        vector(BASE.into(), device),
        walk.value,
    );
    let mut vectors = matrix(vec![0.0; DOCUMENTS * DIM], [DOCUMENTS, DIM], device);

    let mut traces = [const { Vec::new() }; 5];
    for _ in 0..ROUNDS {
        let counts = generate(&model, &vectors, &mut random);
        let batch = Batch::new(&counts, &documents, BASE.len(), device);
        WordWalk::new(&counts, BASE.len(), &prior, device).sweep(&mut model, &vectors, &mut random);

        let mut kernel = kernel(&SamplerSettings::of(kind), Aim::Draws, &vectors).unwrap();
        if fault == Fault::NoAcceptStep {
            kernel = Box::new(Unchecked(kernel));
        }
        let target = model.posterior(&batch);
        let scale = vectors.full_like(0.9);
        let streams = batch.streams(&run, "geweke", random.random::<u32>() as usize);
        let mut chains = Chains::new(kernel, &target, vectors, scale, streams);
        chains.end_warm_up();
        (0..2).for_each(|_| chains.step(&target));
        vectors = chains.state().position.clone();
        drop(target);

        Conditional { urns: &[model.urns(vectors.clone(), &batch)], prior: &prior }.sample(
            &mut walk,
            1,
            &mut random,
        );
        model.set_concentration(walk.value);

        let psi = model.word_vectors.val();
        let alpha0 = walk.value as f32;
        let mean_square = |tensor: Tensor<2>| tensor.square().mean().into_scalar::<f32>();
        let affinities = vectors.clone().matmul(psi.clone().transpose());
        let values = [
            mean_square(vectors.clone()),
            alpha0,
            alpha0 * alpha0,
            mean_square(psi),
            mean_square(affinities),
        ];
        traces.iter_mut().zip(values).for_each(|(trace, value)| trace.push(value));
    }

    let variance = f64::from(WORD_SD * WORD_SD);
    let expected =
        [1.0, SHAPE / RATE, SHAPE * (SHAPE + 1.0) / (RATE * RATE), variance, DIM as f64 * variance];
    let z_score = |(trace, expected): (&Vec<f32>, f64)| {
        let mean = |of: &dyn Fn(f64) -> f64| {
            trace.iter().map(|&x| of(x.into())).sum::<f64>() / ROUNDS as f64
        };
        let centre = mean(&|x| x);
        let error = Diagnostics::new(1, ROUNDS).unwrap().of(trace).relative_error;
        // A test with wide errors would pass whatever the sampler does.
        assert!(error < 0.06 || fault != Fault::None, "the error is {error} standard deviations");
        (centre - expected) / (error * mean(&|x| (x - centre).powi(2)).sqrt())
    };
    traces.iter().zip(expected).map(z_score).collect()
}

#[test]
fn with_any_sampler_every_move_keeps_the_joint_distribution() {
    for kind in [SamplerKind::Hmc, SamplerKind::Nuts, SamplerKind::Mh] {
        let z = z_scores(kind, Fault::None);
        assert!(z.iter().all(|z| z.abs() < 3.5), "{z:?}");
    }
}

#[test]
fn the_test_fails_without_the_hastings_factor() {
    let z = z_scores(SamplerKind::Mh, Fault::NoHastingsFactor);
    assert!(z[1] < -10.0, "{z:?}");
}

#[test]
fn the_test_fails_without_the_accept_step() {
    for kind in [SamplerKind::Hmc, SamplerKind::Mh] {
        let z = z_scores(kind, Fault::NoAcceptStep);
        assert!(z.iter().any(|z| z.abs() > 3.5), "{z:?}");
    }
}
