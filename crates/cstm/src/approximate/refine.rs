//! Refining ψ by Monte Carlo EM, under a normal prior centred on the pre-trained vectors.
//!
//! Each step draws some documents' vectors from their posterior by HMC, and moves ψ along the
//! gradient of their log-likelihood and their share of the prior. The draws follow a sketch of the
//! posterior, which one exact gradient corrects.

use burn::module::Param;
use burn::tensor::Tensor;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::Chains;
use topicspace_ops::{log_rising_factorial_slope, vector};
use topicspace_run::Run;

use super::Laplace;
use crate::exact::{Aim, StartingPoint};
use crate::model::{Conditional, Urns};
use crate::representatives::part_of;
use crate::{Batch, Cstm, CstmSettings, Error, SamplerSettings};

/// A step takes about this many documents, or more if an epoch would have too many steps.
const STEP_DOCUMENTS: usize = 256;
const MOST_STEPS: usize = 32;
/// How many Newton steps an epoch is worth at first. EM is slow, so it pays to overshoot.
const RATE: f32 = 2.5;
/// No step moves a word further than this.
const LONGEST_STEP: f32 = 0.1;
const FIRST_MOVES: usize = 3;

/// Refines ψ and α₀. ψ ends on its new principal axes.
pub(crate) fn refine(
    mut model: Cstm,
    counts: &Counts,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Cstm, Error> {
    let (batches, documents) = shuffled_batches(counts, model.dims()[0], run);
    let epochs = (30_000 / documents.max(1)).clamp(2, 16);
    let steps = epochs * batches.len();
    run.progress.begin("Refining the word vectors", steps);
    let prior = Prior::new(&model, counts, settings);
    let mut chains = Vec::<Vec<_>>::new();
    for epoch in 0..epochs {
        let mut urns = Vec::new();
        for (at, batch) in batches.iter().enumerate() {
            let part = part_of(counts, &batch.documents);
            match chains.get_mut(at) {
                Some(chains) => catch_up(chains, &model, &part, run),
                None => chains.push(start(&model, &part, at, run)?),
            }
            let positions = chains[at].iter().map(|chains| chains.state().position.clone());
            let vectors = Tensor::cat(positions.collect(), 0);
            let left = 1.0 - (epoch * batches.len() + at) as f32 / steps as f32;
            let share = batch.documents.len() as f32 / documents as f32;
            let (step, seen) = prior.newton_step(&model, vectors, batch, share);
            urns.push(seen);
            let step = step * (RATE * (2.0 * left).min(1.0));
            let excess = (step.clone().square().sum_dim(1).sqrt() / LONGEST_STEP).clamp_min(1.0);
            model.word_vectors = Param::from_tensor(model.word_vectors.val() + step / excess);
            run.advance(1)?;
        }
        let (concentration, _) =
            Conditional { urns: &urns, prior: settings }.mode_and_sd(model.concentration());
        model.set_concentration(concentration);
        tracing::debug!("refinement: alpha0 {concentration:.1}");
    }
    Ok(model.on_principal_axes())
}

/// The documents that have words, and their number. Corpora often come sorted by subject.
fn shuffled_batches(counts: &Counts, words: usize, run: &Run) -> (Vec<Batch>, usize) {
    let mut documents =
        Vec::from_iter((0..counts.documents()).filter(|&at| !counts.words(at).is_empty()));
    documents.shuffle(&mut run.stream("cstm refinement", &[]));
    let steps = documents.len().div_ceil(STEP_DOCUMENTS).clamp(1, MOST_STEPS);
    let batches = documents.chunks(documents.len().div_ceil(steps).max(1));
    (
        batches.map(|documents| Batch::new(counts, documents, words, &run.device)).collect(),
        documents.len(),
    )
}

/// The chains of the documents of step number `step`, batch by batch.
fn start(model: &Cstm, counts: &Counts, step: usize, run: &Run) -> Result<Vec<Chains>, Error> {
    let settings = SamplerSettings::default();
    let laplace = Laplace::new(model);
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let points =
        StartingPoint::of_each(&batches, counts, &laplace, model.dims()[1], settings.start, run)?;
    let start = |(batch, point): (&Batch, StartingPoint)| {
        let target = laplace.sketch.posterior_near(&point.centres, batch);
        let streams = batch.streams(run, "cstm refinement", step);
        let mut chains = point.chains(&target, streams, 1.0, &settings, Aim::Moments)?;
        (0..FIRST_MOVES).for_each(|_| chains.step(&target));
        Ok(chains)
    };
    batches.par_iter().zip(points).with_max_len(1).map(start).collect()
}

/// Moves the chains once under a model that has changed since their last move.
fn catch_up(chains: &mut [Chains], model: &Cstm, counts: &Counts, run: &Run) {
    let laplace = Laplace::new(model);
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    chains.par_iter_mut().zip(&batches).with_max_len(1).for_each(|(chains, batch)| {
        let position = chains.state().position.clone();
        let target = laplace.sketch.posterior_near(&position, batch);
        chains.restart(&target, position.clone(), laplace.sd(&position, batch));
        chains.step(&target);
    });
}

/// The prior on ψ, and the curvature of the log posterior in each word's vector.
struct Prior {
    centre: Tensor<2>,
    precision: f32,
    /// `[V, 1]`.
    curvatures: Tensor<2>,
}

impl Prior {
    /// The likelihood's curvature is the number of a word's independent tokens: at least one for
    /// each document that it occurs in, and about its share of all documents' effective length.
    fn new(model: &Cstm, counts: &Counts, settings: &CstmSettings) -> Self {
        let centre = model.word_vectors.val();
        let precision = model.dims()[1] as f32 / settings.refine_radius.powi(2);
        let frequencies = counts.document_frequencies(centre.dims()[0]).into_iter();
        let frequencies =
            vector(frequencies.map(|documents| documents as f32).collect(), &centre.device());
        let lengths = (0..counts.documents()).map(|document| counts.length(document) as f32);
        let lengths = vector(lengths.collect(), &centre.device());
        let effective_lengths = log_rising_factorial_slope(
            lengths.zeros_like() + model.log_concentration.val(),
            lengths,
        );
        let tokens =
            frequencies.max_pair(model.log_base_measure.val().exp() * effective_lengths.sum());
        Self { centre, precision, curvatures: (tokens + precision).unsqueeze_dim(1) }
    }

    /// The part of a Newton step of ψ that is due to a batch with this `share` of the documents,
    /// and the batch's urns before it.
    fn newton_step<'a>(
        &self,
        model: &Cstm,
        vectors: Tensor<2>,
        batch: &'a Batch,
        share: f32,
    ) -> (Tensor<2>, Urns<'a>) {
        let words = model.word_vectors.val();
        let tracked =
            Cstm { word_vectors: Param::from_tensor(words.clone().autodiff()), ..model.clone() };
        let urns = tracked.urns(vectors, batch);
        let gradients = urns.log_likelihood(model.log_concentration.val()).sum().backward();
        let gradient = tracked.word_vectors.grad(&gradients).unwrap_or_else(|| words.zeros_like());
        let pull = (self.centre.clone() - words) * (self.precision * share);
        ((gradient + pull) / self.curvatures.clone(), urns.without_autodiff())
    }
}
