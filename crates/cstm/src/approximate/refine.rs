//! Refining ψ by Monte Carlo EM, under a normal prior centred on the pre-trained vectors.
//!
//! Each step draws some documents' vectors from the normal approximation of their posterior, and
//! moves ψ along the gradient of their log-likelihood and their share of the prior.

use burn::module::Param;
use burn::tensor::Tensor;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::normal_rows;
use topicspace_ops::{log_rising_factorial_slope, vector};
use topicspace_run::{Cancelled, Run};

use super::Laplace;
use super::laplace::Climbed;
use crate::model::{Conditional, Urns};
use crate::representatives::part_of;
use crate::{Batch, Cstm, CstmSettings};

/// A step takes about this many documents, or more if an epoch would have too many steps.
const STEP_DOCUMENTS: usize = 256;
const MOST_STEPS: usize = 32;
/// How many Newton steps an epoch is worth at first. EM is slow, so it pays to overshoot.
const RATE: f32 = 2.5;
/// No step moves a word further than this.
const LONGEST_STEP: f32 = 0.1;
/// About so many documents are read in all, in up to so many epochs. Of a larger corpus, that is a sample.
const DOCUMENTS_READ: usize = 12_000;
/// Of short documents, the sample has this many tokens.
const LEAST_TOKENS: u64 = 600_000;
const MOST_EPOCHS: usize = 16;

/// Refines ψ and α₀. ψ ends on its new principal axes.
pub(crate) fn refine(
    mut model: Cstm,
    counts: &Counts,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Cstm, Cancelled> {
    let [words, dim] = model.dims();
    let documents = documents_to_read(counts, run);
    let counts = part_of(counts, &documents);
    let all = Vec::from_iter(0..documents.len());
    let epoch_steps = all.len().div_ceil(STEP_DOCUMENTS).clamp(1, MOST_STEPS);
    let parts = all.chunks(all.len().div_ceil(epoch_steps).max(1));
    let batches = Vec::from_iter(parts.map(|part| Batch::new(&counts, part, words, &run.device)));
    let epochs = (DOCUMENTS_READ / all.len().max(1)).clamp(1, MOST_EPOCHS);
    let steps = epochs * batches.len();

    run.progress.begin("Refining the word vectors", steps);
    let prior = Prior::new(&model, &counts, settings);
    let mut modes = Vec::from_iter(batches.iter().map(|batch| batch.origin(dim)));
    for epoch in 0..epochs {
        let mut urns = Vec::new();
        for (at, batch) in batches.iter().enumerate() {
            let part = part_of(&counts, &batch.documents);
            let sds;
            (modes[at], sds) = climb(&model, &part, &modes[at], epoch.min(1), run);
            let noise = normal_rows(&mut batch.streams(run, "cstm refinement", epoch), &sds);
            let share = batch.documents.len() as f32 / all.len() as f32;
            let (step, seen) =
                prior.newton_step(&model, modes[at].clone() + noise * sds, batch, share);
            urns.push(seen);
            let left = 1.0 - (epoch * batches.len() + at) as f32 / steps as f32;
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

/// Documents that have words, in random order: corpora often come sorted by subject.
fn documents_to_read(counts: &Counts, run: &Run) -> Vec<usize> {
    let mut documents = Vec::from_iter((0..counts.documents()).filter(|&at| counts.length(at) > 0));
    documents.shuffle(&mut run.stream("cstm refinement", &[]));
    let mut tokens = 0;
    let enough = documents.iter().position(|&at| {
        tokens += counts.length(at);
        tokens >= LEAST_TOKENS
    });
    documents.truncate(enough.unwrap_or(usize::MAX).max(DOCUMENTS_READ));
    documents
}

/// One round of climbing to the documents' modes, and the deviations there.
fn climb(
    model: &Cstm,
    counts: &Counts,
    starts: &Tensor<2>,
    round: usize,
    run: &Run,
) -> (Tensor<2>, Tensor<2>) {
    let laplace = Laplace::new(model);
    let climb = |batch: Batch| {
        let Climbed { centres, sds, .. } = laplace.climb(round, batch.rows_of(starts), &batch);
        (centres, sds)
    };
    let batches = Batch::all(counts, model.dims()[0], &run.device);
    let (modes, sds) = batches.into_par_iter().with_max_len(1).map(climb).unzip();
    (Tensor::cat(modes, 0), Tensor::cat(sds, 0))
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
