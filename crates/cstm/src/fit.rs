//! The joint posterior of every document's vector and α₀ (Eq. 13), by Algorithm 1.

use burn::tensor::Tensor;
use rand::seq::IndexedRandom;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Mixing, Tally};
use topicspace_ops::{matrix, unit_rows, vector};
use topicspace_run::{InvalidSetting, Run, standard_normal};

use crate::calibrate::{Calibrated, calibrate};
use crate::gibbs::{DRAWS_PER_SWEEP, Gibbs};
use crate::refine::refine;
use crate::word_walk::WordWalk;
use crate::{Batch, Cstm, CstmSettings, SamplerSettings, Schedule, Start, sample};

const STAGE: &str = "cstm";
/// How many documents are sampled again, by how many chains, to see whether the schedule suffices.
const CHECKED_DOCUMENTS: usize = 16;
const CHECK_CHAINS: usize = 4;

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
    /// model. `None` with under four draws.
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
    let (size, base_measure) = (frequencies.len(), vector(frequencies, &run.device));
    let (vectors, word_walk) = match words {
        Words::Pretrained(vectors) if settings.unit_vectors => (unit_rows(vectors), None),
        Words::Pretrained(vectors) => (vectors, None),
        Words::Free(dim) => {
            let noise =
                standard_normal(&mut run.stream("cstm words", &[])).take(size * dim).collect();
            (
                matrix(noise, [size, dim], &run.device),
                Some(WordWalk::new(counts, size, settings, &run.device)),
            )
        }
    };
    let refines = settings.refine && word_walk.is_none();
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
    let schedule = sampler.schedule(model.dims()[1], draws / 2, draws);
    let batches = Batch::all(counts, size, &run.device);
    let posterior =
        Gibbs::start(model, &batches, word_walk, settings, sampler, run).run(schedule, scale);
    Ok(Posterior { mixing: check_mixing(&posterior, counts, sampler, run)?, ..posterior })
}

fn check_mixing(
    posterior: &Posterior,
    counts: &Counts,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Option<Mixing>, InvalidSetting> {
    let all = Vec::from_iter(0..counts.documents() as u32);
    let some =
        Vec::from_iter(all.sample(&mut run.stream("cstm check", &[]), CHECKED_DOCUMENTS).copied());
    let Schedule { warmup, draws, thin } = posterior.schedule;
    // More draws than this would add nothing to the diagnosis but their memory.
    let spacing = draws.div_ceil(1000);
    let [warmup, draws, thin] = [warmup / spacing, draws / spacing, thin * spacing].map(Some);
    let settings = SamplerSettings { warmup, draws, thin, ..sampler.clone() };
    Ok(Mixing::of(&sample(&posterior.model, &counts.select(&some), CHECK_CHAINS, &settings, run)?))
}
