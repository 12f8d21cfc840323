//! The joint posterior of every document's vector and α₀ (Eq. 13), by Algorithm 1.

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Mixing, Tally};
use topicspace_ops::{matrix, unit_rows, vector};
use topicspace_run::{Run, standard_normal};

use crate::approximate::{Calibrated, calibrate, refine};
use crate::exact::{CHUNK_DOCUMENTS, DRAWS_PER_SWEEP, Gibbs, Summary, check_mixing, sample_each};
use crate::representatives::{part_of, representatives};
use crate::{Cstm, CstmSettings, DocumentMoments, Error, SamplerSettings, Schedule, Start};

const STAGE: &str = "cstm";
const REST_STAGE: &str = "documents";
/// About this many documents are sampled together with α₀. They pin it down so well that the others
/// can hold it fixed, and then need no memory but for their results.
const JOINT_DOCUMENTS: usize = 2560;

/// Where ψ comes from.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "there is only one at a time")]
pub enum Words {
    /// These vectors, `[V, d]`.
    Pretrained(Tensor<2>),
    /// As in the original CSTM: this many coordinates, which start at random and are sampled.
    Free(usize),
}

/// A fitted model, and what it says of its documents.
#[derive(Debug, Clone)]
pub struct Posterior {
    /// The model, with α₀ at its posterior mean.
    pub model: Cstm,
    /// τ.
    pub scale: f32,
    /// Each document's posterior mean, `[N, d]`.
    pub means: Tensor<2>,
    /// Each document's posterior standard deviation, `[N, d]`.
    pub sds: Tensor<2>,
    /// The length of the chains.
    pub schedule: Schedule,
    /// What became of each document's proposals after warm-up.
    pub tallies: Vec<Tally>,
    /// How well several chains of that length mix on a few of the documents, under the fitted
    /// model. `None` with under four draws. Its `relative_error` is that of the `means`.
    pub mixing: Option<Mixing>,
}

/// Samples the posterior of one or more documents, given the `words` and their `frequencies`.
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
    let size = frequencies.len();
    let base_measure = vector(frequencies, &run.device);
    let is_free = matches!(words, Words::Free(_));
    let vectors = match words {
        Words::Pretrained(vectors) if settings.unit_vectors => unit_rows(vectors),
        Words::Pretrained(vectors) => vectors,
        Words::Free(dim) => {
            let noise =
                standard_normal(&mut run.stream("cstm words", &[])).take(size * dim).collect();
            matrix(noise, [size, dim], &run.device)
        }
    };
    let refines = settings.refine && !is_free;
    let (mut model, scale) = match run.resume(STAGE) {
        Some((saved, scale)) => (Cstm::restore(saved, &run.device), scale),
        None => {
            let Calibrated { model, scale } =
                calibrate(vectors, base_measure, counts, settings, refines, run)?;
            let model = if refines { refine(model, counts, settings, run)? } else { model };
            run.checkpoint(STAGE, || (model.save(), scale));
            (model, scale)
        }
    };
    if sampler.start == Start::Prior {
        model.set_concentration(1.0);
    }

    let schedule = schedule_for(&model, counts, sampler);
    // Free words depend on every document, and the paper's move of α₀ belongs with its whole sweep.
    let is_whole = is_free || sampler.alpha0_width.is_some();
    let joint_documents = if is_whole { counts.documents() } else { JOINT_DOCUMENTS };
    let [joint, rest] =
        representatives(counts, joint_documents, run).map(|it| by_length(it, counts));
    let (model, mut summaries) = Gibbs {
        counts: &part_of(counts, &joint),
        has_free_words: is_free,
        prior: settings,
        settings: sampler,
        schedule,
        run,
    }
    .sample(model)?;
    summaries.extend(sample_rest(&model, counts, &rest, sampler, schedule, run)?);
    let moments = in_order(summaries, &[joint, rest].concat(), &model);
    checked(model, scale, moments, counts, sampler, run)
}

/// The posterior of one or more documents under a model that is held fixed, as accurate as a
/// [`fit`]'s. Its τ is the root mean square length of ψ.
pub fn posterior_under(
    model: Cstm,
    counts: &Counts,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    sampler.validate()?;
    let schedule = schedule_for(&model, counts, sampler);
    let documents = by_length(Vec::from_iter(0..counts.documents()), counts);
    let summaries = sample_rest(&model, counts, &documents, sampler, schedule, run)?;
    let moments = in_order(summaries, &documents, &model);
    let scale = model.word_vectors.val().square().sum_dim(1).mean().sqrt().into_scalar();
    checked(model, scale, moments, counts, sampler, run)
}

fn schedule_for(model: &Cstm, counts: &Counts, sampler: &SamplerSettings) -> Schedule {
    // Control variates make a few draws enough. A small corpus can afford more.
    let draws = (50_000 / counts.documents()).clamp(16, 200).next_multiple_of(DRAWS_PER_SWEEP);
    // HMC starts with a path that suits most documents. The random walk must find its width.
    let warmup = draws / if sampler.is_hamiltonian() { 4 } else { 2 };
    sampler.schedule(model.dims()[1], warmup, draws)
}

/// Short documents take shorter paths, and a batch waits for its longest.
fn by_length(mut documents: Vec<usize>, counts: &Counts) -> Vec<usize> {
    documents.sort_by_cached_key(|&at| (counts.length(at), at));
    documents
}

fn sample_rest(
    model: &Cstm,
    counts: &Counts,
    documents: &[usize],
    sampler: &SamplerSettings,
    schedule: Schedule,
    run: &Run,
) -> Result<Vec<Summary>, Error> {
    let mut summaries: Vec<Summary> = run.resume(REST_STAGE).unwrap_or_default();
    let left = &documents[summaries.len()..];
    if !left.is_empty() {
        run.progress
            .begin("Sampling the other documents", left.len() * (schedule.warmup + schedule.draws));
    }
    for chunk in left.chunks(CHUNK_DOCUMENTS) {
        summaries.extend(sample_each(model, &part_of(counts, chunk), sampler, schedule, run)?);
        run.checkpoint(REST_STAGE, || &summaries);
    }
    Ok(summaries)
}

/// The summaries of these `documents`, in the corpus's order.
fn in_order(summaries: Vec<Summary>, documents: &[usize], model: &Cstm) -> DocumentMoments {
    let mut placed = Vec::from_iter(documents.iter().zip(summaries));
    placed.sort_unstable_by_key(|&(document, _)| document);
    Summary::stack(&Vec::from_iter(placed.into_iter().map(|(_, summary)| summary)), model)
}

fn checked(
    model: Cstm,
    scale: f32,
    DocumentMoments { means, sds, tallies }: DocumentMoments,
    counts: &Counts,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Posterior, Error> {
    let schedule = schedule_for(&model, counts, sampler);
    let posterior = Posterior { model, scale, means, sds, schedule, tallies, mixing: None };
    Ok(Posterior { mixing: check_mixing(&posterior, counts, sampler, run)?, ..posterior })
}
