//! The joint posterior of every document's vector and α₀ (Eq. 13), by Algorithm 1.

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Mixing, Tally};
use topicspace_ops::{matrix, unit_rows, vector};
use topicspace_run::{InvalidSetting, Run, standard_normal};

use crate::block::Summary;
use crate::calibrate::{Calibrated, calibrate};
use crate::check::check_mixing;
use crate::gibbs::{DRAWS_PER_SWEEP, Gibbs};
use crate::infer::sample_each;
use crate::refine::refine;
use crate::representatives::{part_of, representatives};
use crate::word_walk::WordWalk;
use crate::{Batch, Cstm, CstmSettings, SamplerKind, SamplerSettings, Schedule, Start};

const STAGE: &str = "cstm";
const REST_STAGE: &str = "documents";
/// About this many documents are sampled together with α₀. They pin it down so well that the others
/// can hold it fixed, and then need no memory but for their results.
const JOINT_DOCUMENTS: usize = 2560;
/// The others are taken this many at a time.
const CHUNK_DOCUMENTS: usize = 8192;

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
    /// The kept draws of α₀.
    pub concentrations: Vec<f64>,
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
) -> Result<Posterior, InvalidSetting> {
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
                calibrate(vectors, base_measure, counts, settings, refines, run);
            let model = if refines { refine(model, counts, settings, run) } else { model };
            run.checkpoint(STAGE, || (model.save(), scale));
            (model, scale)
        }
    };
    if sampler.start == Start::Prior {
        model.set_concentration(1.0);
    }

    // Control variates make a few draws enough. A small corpus can afford more.
    let draws = (50_000 / counts.documents()).clamp(16, 200).next_multiple_of(DRAWS_PER_SWEEP);
    // HMC starts with a path that suits most documents. The random walk must find its width.
    let warmup = draws / if sampler.kind == SamplerKind::Hmc { 4 } else { 2 };
    let schedule = sampler.schedule(model.dims()[1], warmup, draws);

    // Free words depend on every document, and the paper's move of α₀ belongs with its whole sweep.
    let is_whole = is_free || sampler.alpha0_width.is_some();
    let mut parts =
        representatives(counts, if is_whole { counts.documents() } else { JOINT_DOCUMENTS }, run);
    // Short documents take shorter paths, and a batch waits for its longest.
    parts.iter_mut().for_each(|part| part.sort_by_cached_key(|&at| (counts.length(at), at)));
    let (model, concentrations, first) = {
        let counts = part_of(counts, &parts[0]);
        let batches = Batch::all(&counts, size, &run.device);
        let word_walk = is_free.then(|| WordWalk::new(&counts, size, settings, &run.device));
        Gibbs::start(model, &counts, &batches, word_walk, settings, sampler, run).run(schedule)
    };
    let rest = sample_rest(&model, counts, &parts[1], sampler, schedule, run);

    let mut summaries = Vec::from_iter(parts.iter().flatten().zip(first.iter().chain(&rest)));
    summaries.sort_unstable_by_key(|&(document, _)| document);
    let summaries = Vec::from_iter(summaries.into_iter().map(|(_, summary)| summary));
    let (means, sds) = Summary::stack(&summaries, &model);
    let tallies = summaries.iter().map(|summary| summary.tally).collect();
    let posterior =
        Posterior { model, scale, concentrations, means, sds, schedule, tallies, mixing: None };
    Ok(Posterior { mixing: check_mixing(&posterior, counts, sampler, run)?, ..posterior })
}

fn sample_rest(
    model: &Cstm,
    counts: &Counts,
    documents: &[usize],
    sampler: &SamplerSettings,
    schedule: Schedule,
    run: &Run,
) -> Vec<Summary> {
    let mut summaries: Vec<Summary> = run.resume(REST_STAGE).unwrap_or_default();
    let left = &documents[summaries.len()..];
    if !left.is_empty() {
        run.progress.begin("Sampling the other documents", left.len());
    }
    for chunk in left.chunks(CHUNK_DOCUMENTS) {
        summaries.extend(sample_each(model, &part_of(counts, chunk), sampler, schedule, run));
        run.checkpoint(REST_STAGE, || &summaries);
    }
    summaries
}
