//! The samplers side by side, on the same documents and for the same time.

mod files;
mod outcome;
mod settings;
mod winner;

use std::collections::HashSet;
use std::time::Duration;

use burn::tensor::Tensor;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::Serialize;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::{Baselines, Cstm, DocumentModel, HeldOut, sample_for};
use topicspace_ops::{Backend, vector};
use topicspace_run::Run;

use crate::documents::held_out;
use crate::{Model, Result};
pub use outcome::{CurvePoint, Outcome};
pub use settings::CompareSettings;
pub use winner::Winner;

/// The default target is this share of the way from the best perplexity back to that of u = 0.
const TARGET_GAP: f64 = 0.02;
/// Where the search for the baseline's α₀ starts, in a model that has none.
const USUAL_CONCENTRATION: f64 = 300.0;

/// What [`Model::compare`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What was asked for.
    pub settings: CompareSettings,
    /// The answer, in a sentence.
    pub summary: String,
    /// The fastest sampler that converged, or nearly.
    pub winner: Option<Winner>,
    /// What the corpus is called. It is yours to set.
    pub corpus: Option<String>,
    /// What the model is called. It is yours to set.
    pub model: Option<String>,
    /// The size of its vocabulary.
    pub words: usize,
    /// The length of a document's vector.
    pub dim: usize,
    /// The backend's name.
    pub backend: String,
    /// The number of CPU threads.
    pub threads: usize,
    /// The ids of the documents, in the order of the draws.
    pub documents: Vec<String>,
    /// How many of them the model was fitted on. Their perplexity flatters it.
    pub fitted_documents: usize,
    /// The perplexities without document vectors.
    pub baselines: Baselines,
    /// The Pólya perplexity that was to be reached.
    pub target: f64,
    /// In the order of the settings.
    pub samplers: Vec<Outcome>,
}

impl Model {
    /// Runs each sampler on some documents that [`tokenize`](Self::tokenize) has read, with ψ and
    /// α₀ held fixed. It is timed by the clock, so no seed makes it repeat exactly.
    pub fn compare(
        &self,
        corpus: Corpus,
        settings: &CompareSettings,
        run: &Run,
    ) -> Result<Comparison> {
        self.compare_under(&self.cstm(&run.device)?, corpus, settings, run)
    }

    /// The same under a prior and a likelihood of your own, over this model's vocabulary.
    pub fn compare_under(
        &self,
        density: &dyn DocumentModel,
        mut corpus: Corpus,
        settings: &CompareSettings,
        run: &Run,
    ) -> Result<Comparison> {
        settings.validate()?;
        self.check_density(density)?;
        self.check_vocabulary(&corpus)?;
        let mut random = run.stream("compare", &[]);
        let mut chosen =
            Vec::from_iter(corpus.originals(&[]).sample(&mut random, settings.documents).copied());
        chosen.sort_unstable();
        let fitted_documents = self.count_fitted(&corpus.counts().select(&chosen));
        let held = corpus.hold_out(|| random.random_bool(settings.holdout)).select(&chosen);
        let seen = corpus.counts().select(&chosen);
        let tokens = held_out(&seen, &held)?;

        let time = Duration::from_secs_f64(settings.seconds);
        let mut samplers = Vec::new();
        for sampler in &settings.samplers {
            let timed = sample_for(time, density, &seen, settings.chains, sampler, run)?;
            let curve = timed.estimates.iter().map(|estimate| CurvePoint {
                seconds: estimate.seconds,
                sweeps: estimate.moves,
                perplexity: density.perplexity(tokens, estimate.means.clone()),
            });
            samplers.extend(Outcome::new(sampler, curve.collect(), timed));
        }

        let baselines = self.baselines(tokens, run);
        let target = settings.target.unwrap_or_else(|| usual_target(&samplers, &baselines));
        for outcome in &mut samplers {
            let reached = outcome.curve.iter().find(|it| it.perplexity.perplexity_polya <= target);
            outcome.seconds_to_target = reached.map(|point| point.seconds);
        }
        let (winner, summary) = winner::judge(&samplers);
        Ok(Comparison {
            settings: settings.clone(),
            summary,
            winner,
            corpus: None,
            model: None,
            words: density.dims()[0],
            dim: density.dims()[1],
            backend: Backend::of(&run.device)
                .map_or(format!("{:?}", run.device), |it| it.to_string()),
            threads: rayon::current_num_threads(),
            documents: chosen.iter().map(|&at| corpus.records()[at as usize].id.clone()).collect(),
            fitted_documents,
            baselines,
            target,
            samplers,
        })
    }

    /// How many of these documents have just the words of a fitted one.
    fn count_fitted(&self, counts: &Counts) -> usize {
        let fitted =
            HashSet::<_>::from_iter((0..self.records.len()).map(|at| self.counts.words(at)));
        (0..counts.documents()).filter(|&at| fitted.contains(counts.words(at))).count()
    }

    fn baselines(&self, tokens: HeldOut, run: &Run) -> Baselines {
        let vocabulary = &self.words.vocabulary;
        let concentration =
            self.document_space().map_or(USUAL_CONCENTRATION, |it| it.summary.alpha0);
        let no_vectors = Tensor::zeros([vocabulary.len(), 1], &run.device);
        tokens.baselines(&Cstm::new(
            no_vectors,
            vector(vocabulary.frequencies(), &run.device),
            concentration,
        ))
    }
}

fn usual_target(samplers: &[Outcome], baselines: &Baselines) -> f64 {
    let ends = samplers.iter().filter_map(|outcome| outcome.curve.last());
    let best = ends.map(|point| point.perplexity.perplexity_polya).fold(f64::MAX, f64::min);
    best + TARGET_GAP * (baselines.without_vectors.perplexity_polya - best).abs()
}
