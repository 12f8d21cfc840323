//! From word vectors to a model: τ, α₀ and the refinement.
//!
//! A model fits the documents that it has learned from too well, so there τ and α₀ come out far too
//! sure. They are chosen on documents that the refinement has not seen. In a small corpus the word
//! vectors learn the documents by heart too, so the whole is rehearsed without some of them.

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_ops::{unit_rows, vector};
use topicspace_run::{Cancelled, Run};

use crate::approximate::{SAMPLE_DOCUMENTS, calibrate, recalibrate, refine};
use crate::representatives::{part_of, representatives};
use crate::{Calibration, Cstm, CstmSettings, Error};

/// At most one in so many documents is set aside.
const ONE_IN: usize = 5;
/// Fewer would say too little.
const LEAST_UNSEEN: usize = 5;

/// The share by which the prior's variance is made tighter than the likeliest, given the share of it
/// that the words explain. The fitted documents' further words are then predicted better, which
/// matters only for documents that are long enough to overrule any prior.
fn slight_tightening(explained: f32) -> f32 {
    1.2 * explained.powi(3)
}

/// The same for a corpus that is too large to sample if the approximation fails. It costs a few
/// percent of perplexity, and brings the posterior far closer to normal.
fn firm_tightening(explained: f32) -> f32 {
    1.3 * explained
}

/// The positions of the documents to learn from, and of those to calibrate on. Each list ascends.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs, reason = "see above")]
pub struct Split {
    pub seen: Vec<usize>,
    pub unseen: Vec<usize>,
}

impl Split {
    /// `None` if the documents are too few, or the settings do not ask for it.
    pub fn of(counts: &Counts, settings: &CstmSettings, run: &Run) -> Option<Self> {
        let [mut unseen, mut seen] = representatives(counts, SAMPLE_DOCUMENTS, run);
        let filled = (0..counts.documents()).filter(|&at| counts.length(at) > 0).count();
        seen.extend(unseen.drain(unseen.len().min(filled / ONE_IN)..));
        seen.sort_unstable();
        unseen.sort_unstable();
        (settings.calibrate_on_unseen && unseen.len() >= LEAST_UNSEEN)
            .then_some(Self { seen, unseen })
    }
}

/// The calibration for a corpus, from word `vectors` and `frequencies` that were learned without
/// its `unseen` documents.
pub fn rehearse(
    vectors: Tensor<2>,
    frequencies: Vec<f32>,
    [seen, unseen]: [&Counts; 2],
    settings: &CstmSettings,
    run: &Run,
) -> Result<Calibration, Error> {
    settings.validate()?;
    let model = learn(vectors, frequencies, seen, settings, run)?;
    Ok(recalibrate(model, unseen, slight_tightening, settings, run)?)
}

/// The model for these documents, under a calibration that is known or is to be found.
pub(crate) fn tune(
    vectors: Tensor<2>,
    frequencies: Vec<f32>,
    counts: &Counts,
    known: Option<Calibration>,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Cstm, Cancelled> {
    let (mut model, calibration) = match (known, Split::of(counts, settings, run)) {
        (None, Some(Split { seen, unseen })) => {
            let model = learn(vectors, frequencies, &part_of(counts, &seen), settings, run)?;
            (
                model.clone(),
                Some(recalibrate(
                    model,
                    &part_of(counts, &unseen),
                    firm_tightening,
                    settings,
                    run,
                )?),
            )
        }
        _ => (learn(vectors, frequencies, counts, settings, run)?, known),
    };
    calibration.into_iter().for_each(|it| model.set_calibration(it, settings));
    Ok(model)
}

fn learn(
    vectors: Tensor<2>,
    frequencies: Vec<f32>,
    counts: &Counts,
    settings: &CstmSettings,
    run: &Run,
) -> Result<Cstm, Cancelled> {
    let vectors = if settings.unit_vectors { unit_rows(vectors) } else { vectors };
    let base_measure = vector(frequencies, &run.device);
    let model = calibrate(vectors, base_measure, counts, settings, settings.refine, run)?;
    if settings.refine { refine(model, counts, settings, run) } else { Ok(model) }
}
