//! A model of a corpus, and every document's posterior under it.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::{Mixing, Tally};
use topicspace_ops::{matrix, vector};
use topicspace_run::{Run, standard_normal};

use crate::approximate::{Laplace, calibrate};
use crate::exact::{
    CHUNK_DOCUMENTS, DRAWS_PER_SWEEP, Gibbs, Referee, Summary, check_mixing, sample_each,
};
use crate::representatives::{part_of, representatives};
use crate::tune::tune;
use crate::{
    Accuracy, Calibration, Cstm, CstmSettings, DocumentMoments, Effort, Error, SamplerSettings,
    Schedule, Start,
};

const STAGE: &str = "cstm";
const CHUNKS_STAGE: &str = "documents";
/// About this many documents are sampled together with α₀. They pin it down so well that the others
/// can hold it fixed, and then need no memory but for their results.
const JOINT_DOCUMENTS: usize = 2560;
/// An error that is slightly too large is met by sampling if that takes no more products of a coordinate
/// than this, about ten seconds' worth. A larger corpus is sampled only for a gross error.
const CHEAP_SAMPLING: f64 = 1e11;
const SLIGHT_ERROR: f32 = 0.06;
const GROSS_ERROR: f32 = 0.12;

/// Where ψ comes from.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "there is only one at a time")]
pub enum Words {
    /// These vectors, `[V, d]`.
    Pretrained(Tensor<2>),
    /// The same, with the calibration that a [rehearsal](crate::rehearse) has found.
    Calibrated(Tensor<2>, Calibration),
    /// As in the original CSTM: this many coordinates, which start at random and are sampled.
    Free(usize),
}

/// How an approximation fared against exact HMC on a sample of the documents.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The effort that was enough. `None` if none was, and every document was sampled instead.
    pub effort: Option<Effort>,
    /// That of the last approximation that was tried.
    #[serde(flatten)]
    pub accuracy: Accuracy,
}

/// A fitted model, and what it says of its documents.
#[derive(Debug, Clone)]
pub struct Posterior {
    /// The model. If α₀ was sampled, it is at its posterior mean.
    pub model: Cstm,
    /// τ as it was set, or else the root mean square length of ψ.
    pub scale: f32,
    /// Each document's posterior mean, `[N, d]`.
    pub means: Tensor<2>,
    /// Each document's posterior standard deviation, `[N, d]`.
    pub sds: Tensor<2>,
    /// `None` if sampling was asked for.
    pub check: Option<Check>,
    /// The length of the chains: the documents' own, or else those of the check.
    pub schedule: Schedule,
    /// The share of their proposals that was accepted.
    pub acceptance: f64,
    /// What became of each document's proposals after warm-up, if all were sampled.
    pub tallies: Vec<Tally>,
    /// How well several such chains mix on a few of the documents, under the fitted model. `None`
    /// with under four draws, or for an approximation. Its `relative_error` is that of the `means`.
    pub mixing: Option<Mixing>,
}

/// Fits a model to one or more documents, given the `words` and their `frequencies`.
pub fn fit(
    words: Words,
    frequencies: Vec<f32>,
    counts: &Counts,
    settings: &CstmSettings,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    settings.validate()?;
    sampler.validate()?;
    let posterior = fit_validated(words, frequencies, counts, settings, sampler, run)?;
    let scale = settings.scale.value(posterior.model.dims()[1]).unwrap_or(posterior.scale);
    Ok(Posterior { scale, ..posterior })
}

fn fit_validated(
    words: Words,
    frequencies: Vec<f32>,
    counts: &Counts,
    settings: &CstmSettings,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    let is_free = matches!(words, Words::Free(_));
    let mut model = match run.resume(STAGE) {
        Some(saved) => Cstm::restore(saved, &run.device),
        None => {
            let model = first_model(words, frequencies, counts, settings, run)?;
            run.checkpoint(STAGE, || model.save());
            model
        }
    };
    if sampler.start == Start::Prior {
        model.set_concentration(1.0);
    }
    // Free words depend on every document, and the paper's move of α₀ belongs with its whole sweep.
    let is_whole = is_free || sampler.alpha0_width.is_some();
    let samples_alpha0 = is_whole
        || sampler.start == Start::Prior
        || is_exact(settings, sampler) && !settings.calibrate_on_unseen;
    if !samples_alpha0 {
        return posterior_under(model, counts, settings, sampler, run);
    }

    let schedule = schedule_for(&model, counts, sampler);
    let joint_documents = if is_whole { counts.documents() } else { JOINT_DOCUMENTS };
    let [joint, rest] =
        representatives(counts, joint_documents, run).map(|it| by_length(it, counts));
    let gibbs = Gibbs {
        counts: &part_of(counts, &joint),
        has_free_words: is_free,
        prior: settings,
        settings: sampler,
        schedule,
        run,
    };
    let (model, mut summaries) = gibbs.sample(model)?;
    summaries.extend(sample_alone(&model, counts, &rest, sampler, schedule, run)?);
    let moments = in_order(summaries, &[joint, rest].concat(), &model);
    diagnosed(Posterior::new(model, moments, schedule), counts, sampler, run)
}

/// The posterior of one or more documents under a model that is held fixed.
pub fn posterior_under(
    model: Cstm,
    counts: &Counts,
    settings: &CstmSettings,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    sampler.validate()?;
    if is_exact(settings, sampler) {
        let schedule = schedule_for(&model, counts, sampler);
        return sampled(model, counts, sampler, schedule, run);
    }
    let referee = Referee::new(&model, counts, run)?;
    let laplace = Laplace::smoothed(&model);
    let (effort, accuracy) = choose_effort(&laplace, &referee, run)?;
    let schedule = referee.schedule_for(0.8 * Accuracy::TOLERANCE);
    let work = [counts.documents(), model.dims()[0], model.dims()[1], schedule.draws];
    let is_cheap = work.iter().map(|&size| size as f64).product::<f64>() < CHEAP_SAMPLING;
    let limit = if is_cheap { SLIGHT_ERROR } else { GROSS_ERROR };
    if accuracy.worst() > limit || !referee.can_judge() {
        let posterior = sampled(model, counts, sampler, schedule, run)?;
        return Ok(Posterior { check: Some(Check { effort: None, accuracy }), ..posterior });
    }

    let documents = Vec::from_iter(0..counts.documents());
    let summaries = in_chunks(counts, &documents, ("Placing the documents", 1), run, |chunk| {
        let moments = laplace.moments(effort, chunk, run)?;
        run.progress.advance(chunk.documents());
        Ok(Summary::of_rows(moments))
    })?;
    let moments = Summary::stack(&summaries, &model);
    Ok(Posterior {
        check: Some(Check { effort: Some(effort), accuracy }),
        acceptance: referee.acceptance(),
        ..Posterior::new(model, moments, Referee::SCHEDULE)
    })
}

/// The usual effort, or a longer climb if the means need it and gain by it.
fn choose_effort(
    laplace: &Laplace,
    referee: &Referee,
    run: &Run,
) -> Result<(Effort, Accuracy), Error> {
    let judged = |gap| -> Result<_, Error> {
        let moments = laplace.moments(Effort { gap, discount: 1.0 }, &referee.counts, run)?;
        let (accuracy, discount) = referee.judge(moments);
        tracing::debug!("approximation: gap {gap}, discount {discount}, {accuracy:?}");
        Ok((Effort { gap, discount }, accuracy))
    };
    let usual = judged(Effort::default().gap)?;
    if usual.1.mean_error <= Accuracy::TOLERANCE {
        return Ok(usual);
    }
    let thorough = judged(usual.0.gap / 2.0)?;
    Ok(if thorough.1.mean_error < 0.9 * usual.1.mean_error { thorough } else { usual })
}

impl Posterior {
    fn new(
        model: Cstm,
        DocumentMoments { means, sds, tallies }: DocumentMoments,
        schedule: Schedule,
    ) -> Self {
        let scale = model.word_vectors.val().square().sum_dim(1).mean().sqrt().into_scalar();
        let acceptance = tallies.iter().sum::<Tally>().acceptance();
        Self { model, scale, means, sds, check: None, schedule, acceptance, tallies, mixing: None }
    }
}

fn is_exact(settings: &CstmSettings, sampler: &SamplerSettings) -> bool {
    settings.exact || *sampler != SamplerSettings::default()
}

fn first_model(
    words: Words,
    frequencies: Vec<f32>,
    counts: &Counts,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Cstm, Error> {
    Ok(match words {
        Words::Pretrained(vectors) => tune(vectors, frequencies, counts, None, settings, run)?,
        Words::Calibrated(vectors, known) => {
            tune(vectors, frequencies, counts, Some(known), settings, run)?
        }
        Words::Free(dim) => {
            let shape = [frequencies.len(), dim];
            let noise =
                standard_normal(&mut run.stream("cstm words", &[])).take(shape[0] * dim).collect();
            let vectors = matrix(noise, shape, &run.device);
            calibrate(vectors, vector(frequencies, &run.device), counts, settings, false, run)?
        }
    })
}

fn schedule_for(model: &Cstm, counts: &Counts, sampler: &SamplerSettings) -> Schedule {
    // Control variates make a few draws enough. A small corpus can afford more.
    let draws = (50_000 / counts.documents()).clamp(16, 200).next_multiple_of(DRAWS_PER_SWEEP);
    // HMC starts with a path that suits most documents. The random walk must find its width.
    let warmup = draws / if sampler.is_hamiltonian() { 4 } else { 2 };
    sampler.schedule(model.dims()[1], warmup, draws)
}

fn sampled(
    model: Cstm,
    counts: &Counts,
    sampler: &SamplerSettings,
    schedule: Schedule,
    run: &Run,
) -> Result<Posterior, Error> {
    let documents = by_length(Vec::from_iter(0..counts.documents()), counts);
    let summaries = sample_alone(&model, counts, &documents, sampler, schedule, run)?;
    let moments = in_order(summaries, &documents, &model);
    diagnosed(Posterior::new(model, moments, schedule), counts, sampler, run)
}

fn diagnosed(
    posterior: Posterior,
    counts: &Counts,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    Ok(Posterior { mixing: check_mixing(&posterior, counts, sampler, run)?, ..posterior })
}

/// Short documents take shorter paths, and a batch waits for its longest.
fn by_length(mut documents: Vec<usize>, counts: &Counts) -> Vec<usize> {
    documents.sort_by_cached_key(|&at| (counts.length(at), at));
    documents
}

fn sample_alone(
    model: &Cstm,
    counts: &Counts,
    documents: &[usize],
    sampler: &SamplerSettings,
    schedule: Schedule,
    run: &Run,
) -> Result<Vec<Summary>, Error> {
    let stage = ("Sampling each document", schedule.warmup + schedule.draws);
    in_chunks(counts, documents, stage, run, |chunk| {
        sample_each(model, chunk, sampler, schedule, run)
    })
}

/// Summarises the documents with a checkpoint after each chunk, as a stage of so many steps for each.
fn in_chunks(
    counts: &Counts,
    documents: &[usize],
    (stage, steps): (&str, usize),
    run: &Run,
    summarize: impl Fn(&Counts) -> Result<Vec<Summary>, Error>,
) -> Result<Vec<Summary>, Error> {
    let mut summaries: Vec<Summary> = run.resume(CHUNKS_STAGE).unwrap_or_default();
    let left = &documents[summaries.len()..];
    if !left.is_empty() {
        run.progress.begin(stage, left.len() * steps);
    }
    for chunk in left.chunks(CHUNK_DOCUMENTS) {
        summaries.extend(summarize(&part_of(counts, chunk))?);
        run.checkpoint(CHUNKS_STAGE, || &summaries);
    }
    Ok(summaries)
}

/// The summaries of these `documents`, in the corpus's order.
fn in_order(summaries: Vec<Summary>, documents: &[usize], model: &Cstm) -> DocumentMoments {
    let mut placed = Vec::from_iter(documents.iter().zip(summaries));
    placed.sort_unstable_by_key(|&(document, _)| document);
    Summary::stack(&Vec::from_iter(placed.into_iter().map(|(_, summary)| summary)), model)
}
