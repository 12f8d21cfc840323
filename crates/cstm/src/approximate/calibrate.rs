//! Choosing τ, and a start for α₀, on a sample of the documents.
//!
//! Both are tied to every document's vector, so on the whole corpus they would move slowly and at
//! great cost.

use burn::module::Param;
use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::normal_rows;
use topicspace_run::{Cancelled, Run};

use super::Laplace;
use crate::model::Conditional;
use crate::representatives::representatives;
use crate::{Batch, Cstm, CstmConfig, CstmSettings, Scale};

const ROUNDS: usize = 6;
const FIRST_CONCENTRATION: f64 = 300.0;
const SAMPLE_DOCUMENTS: usize = 256;
/// Where the prior variance of `ψ · u` starts, and the least and most that τ may make it.
const FIRST_VARIANCE: f32 = 1.0;
const VARIANCE_LIMITS: (f32, f32) = (0.01, 25.0);
/// The vectors were trained on these very tokens, so the likeliest τ is too large for new ones,
/// the more so the more of u the tokens explain. Refinement starts up to this much lower.
const DISCOUNT: f32 = 0.65;
/// With fewer documents than this for each dimension, the vectors can learn them by heart, and τ
/// starts lower still.
const DOCUMENTS_PER_DIMENSION: usize = 15;

pub(crate) struct Calibrated {
    pub model: Cstm,
    pub scale: f32,
}

/// Alternates between the documents' modes, α₀ and, if it is to be fitted, τ.
pub(crate) fn calibrate(
    vectors: Tensor<2>,
    base_measure: Tensor<1>,
    counts: &Counts,
    settings: &CstmSettings,
    for_refinement: bool,
    run: &Run,
) -> Result<Calibrated, Cancelled> {
    let [words, dim] = vectors.dims();
    let mut concentration = FIRST_CONCENTRATION;
    let mut model = CstmConfig::new(1.0, concentration).init(vectors, base_measure);
    let unit_vectors = model.word_vectors.val();
    let unit_variance = model.spread().sum().into_scalar::<f32>().max(1e-12);
    let scale_for = |variance: f32| (variance / unit_variance).sqrt().min(100.0);
    let mut scale = match settings.scale {
        Scale::Fitted => scale_for(FIRST_VARIANCE),
        Scale::Paper => (dim as f32).powf(-0.5),
        Scale::Fixed(scale) => scale,
    };
    model.word_vectors = Param::from_tensor(unit_vectors.clone() * scale);

    let [sample, _] = representatives(counts, SAMPLE_DOCUMENTS, run);
    let batches = Batch::split(counts, &sample, words, &run.device);
    let mut modes: Vec<_> = batches.iter().map(|batch| batch.origin(dim)).collect();
    let mut streams: Vec<_> =
        batches.iter().map(|batch| batch.streams(run, "cstm calibration", 0)).collect();
    let mut explained = 0.0;
    run.progress.begin("Calibrating the model", ROUNDS);
    for round in 0..ROUNDS {
        let laplace = Laplace::new(&model);
        let (sds, urns): (Vec<_>, Vec<_>) = (modes.par_iter_mut().zip(&batches).zip(&mut streams))
            .with_max_len(1)
            .map(|((mode, batch), streams)| {
                (*mode, _) = laplace.climb(round.min(1), mode.clone(), batch);
                let sd = laplace.sd(mode, batch);
                // At the modes themselves the documents fit too well, which would overrate α₀.
                let typical = mode.clone() + normal_rows(streams, mode) * sd.clone();
                (sd, model.urns(typical, batch))
            })
            .unzip();
        (concentration, _) =
            Conditional { urns: &urns, prior: settings }.mode_and_sd(concentration);
        model.set_concentration(concentration);

        if settings.scale == Scale::Fitted {
            let (least, most) = VARIANCE_LIMITS;
            explained = mean_of(&sds, |sd| -sd.square() + 1.0);
            // MacKay's update: the modes' squares should match the variance that the words explain.
            let stretch = if explained > 0.0 {
                (mean_of(&modes, |mode| mode.square()) / explained).sqrt()
            } else {
                1.0
            };
            let new_scale = (scale * stretch).clamp(scale_for(least), scale_for(most));
            modes = modes.into_iter().map(|mode| mode * (scale / new_scale)).collect();
            scale = new_scale;
            model.word_vectors = Param::from_tensor(unit_vectors.clone() * scale);
        }
        tracing::debug!("calibration: tau {scale:.4}, alpha0 {concentration:.1}");
        run.advance(1)?;
    }
    if for_refinement && settings.scale == Scale::Fitted {
        let plenty = (counts.documents() as f32 / (DOCUMENTS_PER_DIMENSION * dim) as f32).min(1.0);
        scale *= (1.0 - DISCOUNT * explained) * plenty.sqrt();
        model.word_vectors = Param::from_tensor(unit_vectors * scale);
    }
    Ok(Calibrated { model, scale })
}

fn mean_of(parts: &[Tensor<2>], map: impl Fn(Tensor<2>) -> Tensor<2>) -> f32 {
    map(Tensor::cat(parts.to_vec(), 0)).mean_dim(1).mean().into_scalar()
}
