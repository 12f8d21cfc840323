//! Choosing τ and α₀ on a sample of the documents.
//!
//! Both are tied to every document's vector, so on the whole corpus they would move slowly and at
//! great cost.

use burn::module::Param;
use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::normal_rows;
use topicspace_run::{Cancelled, Run};

use super::Laplace;
use super::laplace::{Climbed, Effort, discounted};
use crate::model::Conditional;
use crate::representatives::{part_of, representatives};
use crate::{Batch, Cstm, CstmConfig, CstmSettings, Scale};

const ROUNDS: usize = 6;
/// α₀ is judged this many deviations from the means. At the means themselves the documents fit too
/// well, but at a full deviation it comes out too low for predictions, which are made at the means.
const TYPICAL_NOISE: f32 = 0.6;
/// The share of the likeliest variance that tightening always leaves.
const LEAST_TIGHTENED: f32 = 0.4;
const FIRST_CONCENTRATION: f64 = 300.0;
pub(crate) const SAMPLE_DOCUMENTS: usize = 256;
/// Where the prior variance of `ψ · u` starts, and the least and most that τ may make it.
const FIRST_VARIANCE: f32 = 1.0;
const VARIANCE_LIMITS: [f32; 2] = [0.01, 25.0];
/// The vectors were trained on these very tokens, so the likeliest τ is too large for new ones,
/// the more so the more of u the tokens explain. Refinement starts up to this much lower.
const DISCOUNT: f32 = 0.65;
/// With fewer documents than this for each dimension, the vectors can learn them by heart, and τ
/// starts lower still.
const DOCUMENTS_PER_DIMENSION: usize = 15;

/// The two numbers that decide how sure a model is of itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// α₀.
    pub concentration: f64,
    /// The prior variance of `ψ · u` under G, which τ sets.
    pub variance: f32,
}

impl Cstm {
    /// Its α₀ and the scale of its ψ.
    pub fn calibration(&self) -> Calibration {
        Calibration { concentration: self.concentration(), variance: self.variance() }
    }

    /// Takes this α₀ and, if τ is to be fitted, this scale.
    pub(crate) fn set_calibration(&mut self, calibration: Calibration, settings: &CstmSettings) {
        self.set_concentration(calibration.concentration);
        if settings.scale == Scale::Fitted {
            self.stretch((calibration.variance / self.variance()).sqrt());
        }
    }

    fn variance(&self) -> f32 {
        self.spread().sum().into_scalar::<f32>().max(1e-12)
    }

    /// Returns the factor, less what would take ψ past its limits.
    fn stretch(&mut self, factor: f32) -> f32 {
        let [least, most] =
            VARIANCE_LIMITS.map(|limit| (limit / self.variance()).sqrt().min(100.0));
        let factor = factor.clamp(least, most);
        self.word_vectors = Param::from_tensor(self.word_vectors.val() * factor);
        factor
    }
}

/// A model of these word vectors, with the τ and α₀ under which the documents are likeliest.
pub(crate) fn calibrate(
    vectors: Tensor<2>,
    base_measure: Tensor<1>,
    counts: &Counts,
    settings: &CstmSettings,
    for_refinement: bool,
    run: &Run,
) -> Result<Cstm, Cancelled> {
    let dim = vectors.dims()[1];
    let scale = settings.scale.value(dim).unwrap_or(1.0);
    let mut model = CstmConfig::new(scale, FIRST_CONCENTRATION).init(vectors, base_measure);
    model.set_calibration(
        Calibration { concentration: FIRST_CONCENTRATION, variance: FIRST_VARIANCE },
        settings,
    );
    let [sample, _] = representatives(counts, SAMPLE_DOCUMENTS, run);
    run.progress.begin("Calibrating the model", ROUNDS);
    let explained = alternate(&mut model, &part_of(counts, &sample), settings, run)?;
    if for_refinement && settings.scale == Scale::Fitted {
        let plenty = (counts.documents() as f32 / (DOCUMENTS_PER_DIMENSION * dim) as f32).min(1.0);
        model.stretch((1.0 - DISCOUNT * explained) * plenty.sqrt());
    }
    Ok(model)
}

/// The τ and α₀ under which documents that the model has not seen are likeliest. The prior
/// variance then loses a share, which `tightening` gives for the share that the words explain.
pub(crate) fn recalibrate(
    mut model: Cstm,
    unseen: &Counts,
    tightening: fn(f32) -> f32,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Calibration, Cancelled> {
    let concentration = model.concentration().min(FIRST_CONCENTRATION);
    model.set_calibration(Calibration { concentration, variance: FIRST_VARIANCE }, settings);
    run.progress.begin("Calibrating on unseen documents", ROUNDS);
    let explained = alternate(&mut model, unseen, settings, run)?;
    if settings.scale == Scale::Fitted {
        model.stretch((1.0 - tightening(explained)).max(LEAST_TIGHTENED).sqrt());
    }
    Ok(model.calibration())
}

/// Alternates between the documents' posteriors, α₀ and, if it is to be fitted, τ. Returns the share
/// of the prior's variance that the words explain.
fn alternate(
    model: &mut Cstm,
    counts: &Counts,
    settings: &CstmSettings,
    run: &Run,
) -> Result<f32, Cancelled> {
    let [words, dim] = model.dims();
    let batches = Batch::all(counts, words, &run.device);
    let mut means: Vec<_> = batches.iter().map(|batch| batch.origin(dim)).collect();
    let mut streams: Vec<_> =
        batches.iter().map(|batch| batch.streams(run, "cstm calibration", 0)).collect();
    let mut explained = 0.0;
    for round in 0..ROUNDS {
        let laplace = Laplace::smoothed(model);
        let (sds, urns): (Vec<_>, Vec<_>) = (means.par_iter_mut().zip(&batches).zip(&mut streams))
            .with_max_len(1)
            .map(|((means, batch), streams)| {
                let Climbed { centres, sds, .. } =
                    laplace.climb(round.min(1), means.clone(), batch);
                let sds = discounted(sds, Effort::default().discount);
                let typical =
                    centres.clone() + normal_rows(streams, &centres) * sds.clone() * TYPICAL_NOISE;
                *means = centres;
                (sds, model.urns(typical, batch))
            })
            .unzip();
        let (concentration, _) =
            Conditional { urns: &urns, prior: settings }.mode_and_sd(model.concentration());
        model.set_concentration(concentration);

        explained = mean_of(&sds, |sd| -sd.square() + 1.0);
        if settings.scale == Scale::Fitted && explained > 0.0 {
            // MacKay's update: the means' squares should match the variance that the words explain.
            let factor = model.stretch((mean_of(&means, |mean| mean.square()) / explained).sqrt());
            means = means.into_iter().map(|mean| mean / factor).collect();
        }
        tracing::debug!("{:?}", model.calibration());
        run.advance(1)?;
    }
    Ok(explained)
}

fn mean_of(parts: &[Tensor<2>], map: impl Fn(Tensor<2>) -> Tensor<2>) -> f32 {
    map(Tensor::cat(parts.to_vec(), 0)).mean_dim(1).mean().into_scalar()
}
