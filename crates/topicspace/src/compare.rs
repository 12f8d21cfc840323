//! The samplers side by side, on the same documents and for the same time.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::Serialize;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::{Baselines, Perplexity, SamplerKind, SamplerSettings, Timed, sample_for};
use topicspace_mcmc::{Diagnostics, Draws, Mixing, Tally};
use topicspace_run::{Run, check};

use crate::evaluate::held_out;
use crate::export::write_npy;
use crate::{Error, Model, OutputFolder, OutputKind, Purpose, Result, advice};

/// The most points of a trace or an autocorrelation that are kept for plotting.
const PLOTTED: usize = 500;
/// The default target is this share of the way from the best perplexity back to that of u = 0.
const TARGET_GAP: f64 = 0.02;

/// How the samplers are compared.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CompareSettings {
    /// The wall time of each sampler, with its start and warm-up.
    pub seconds: f64,
    /// Chains for each document.
    pub chains: usize,
    /// The most documents. They are chosen at random.
    pub documents: usize,
    /// The share of their tokens that is held out.
    pub holdout: f64,
    /// The Pólya perplexity to reach. By default, nearly the best that any sampler ends at.
    pub target: Option<f64>,
}

impl Default for CompareSettings {
    fn default() -> Self {
        Self { seconds: 10.0, chains: 4, documents: 32, holdout: 0.2, target: None }
    }
}

/// What [`Model::compare`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What was asked for.
    pub settings: CompareSettings,
    /// The ids of the documents, in the order of the draws.
    pub documents: Vec<String>,
    /// How many of them the model was fitted on. Their perplexity flatters it.
    pub fitted_documents: usize,
    /// The perplexities without document vectors.
    pub baselines: Baselines,
    /// The Pólya perplexity that was to be reached.
    pub target: f64,
    /// The paper's plain MH, tuned MH and HMC.
    pub samplers: Vec<Outcome>,
}

/// What one sampler achieved.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The sampler's name.
    pub name: &'static str,
    /// The wall time that it took.
    pub seconds: f64,
    /// The moves from one kept draw to the next. Above 1, the ESS is a lower bound.
    pub thin: usize,
    /// Each document's worst coordinate's ESS, summed over the documents, for each second.
    pub ess_per_second: f64,
    /// The same for each evaluation of one document's density after warm-up.
    pub ess_per_evaluation: f64,
    /// When the target was first reached.
    pub seconds_to_target: Option<f64>,
    /// The diagnostics.
    pub mixing: Mixing,
    /// What they mean, if something is wrong.
    pub warnings: Vec<String>,
    /// The perplexity along the way.
    pub curve: Vec<CurvePoint>,
    /// Evenly spaced draws of the first document's first coordinate, for each chain.
    pub traces: Vec<Vec<f32>>,
    /// That coordinate's autocorrelation, with each lag in seconds.
    pub autocorrelation: Vec<[f64; 2]>,
    /// All kept draws.
    #[serde(skip)]
    pub draws: Draws,
}

/// The perplexity of a sampler's estimate at some moment.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct CurvePoint {
    /// The time since the start.
    pub seconds: f64,
    /// The moves of each document so far.
    pub sweeps: usize,
    /// The perplexities.
    #[serde(flatten)]
    pub perplexity: Perplexity,
}

impl Model {
    /// Runs each sampler on some documents that [`tokenize`](Self::tokenize) has read, with ψ and
    /// α₀ held fixed. It is timed by the clock, so no seed makes it repeat exactly.
    pub fn compare(
        &self,
        mut corpus: Corpus,
        settings: &CompareSettings,
        run: &Run,
    ) -> Result<Comparison> {
        check("--seconds", settings.seconds, 0.01..=86_400.0)?;
        check("--documents", settings.documents, 1..=10_000)?;
        check("--holdout", settings.holdout, 0.01..=0.9)?;
        check("--target", settings.target, 1.0..=1e9)?;
        self.check_vocabulary(&corpus)?;
        let cstm = self.cstm(&run.device)?;
        let mut random = run.stream("compare", &[]);
        let filled = Vec::from_iter(
            (0..).zip(corpus.tokens()).filter_map(|(at, tokens)| tokens.first().and(Some(at))),
        );
        let mut chosen = Vec::from_iter(filled.sample(&mut random, settings.documents).copied());
        chosen.sort_unstable();
        let fitted =
            HashSet::<_>::from_iter((0..self.records.len()).map(|at| self.counts.words(at)));
        let whole = corpus.counts().select(&chosen);
        let fitted_documents =
            (0..chosen.len()).filter(|&at| fitted.contains(whole.words(at))).count();
        let held: Counts = corpus.hold_out(|| random.random_bool(settings.holdout)).select(&chosen);
        let seen = corpus.counts().select(&chosen);
        let tokens = held_out(&seen, &held)?;

        let tuned = SamplerSettings { kind: SamplerKind::Mh, ..SamplerSettings::default() };
        let mut samplers = Vec::new();
        for sampler in [SamplerSettings::paper(), tuned, SamplerSettings::default()] {
            let time = Duration::from_secs_f64(settings.seconds);
            let timed = sample_for(time, &cstm, &seen, settings.chains, &sampler, run)?;
            let curve = timed.estimates.iter().map(|estimate| CurvePoint {
                seconds: estimate.seconds,
                sweeps: estimate.moves,
                perplexity: tokens.perplexity(&cstm, estimate.means.clone()),
            });
            samplers.extend(Outcome::new(&sampler, curve.collect(), timed));
        }

        let baselines = tokens.baselines(&cstm);
        let polya = |point: &CurvePoint| point.perplexity.perplexity_polya;
        let best = samplers
            .iter()
            .filter_map(|outcome| outcome.curve.last())
            .map(polya)
            .fold(f64::MAX, f64::min);
        let gap = (baselines.without_vectors.perplexity_polya - best).abs();
        let target = settings.target.unwrap_or(best + TARGET_GAP * gap);
        for outcome in &mut samplers {
            outcome.seconds_to_target = outcome
                .curve
                .iter()
                .find(|point| polya(point) <= target)
                .map(|point| point.seconds);
        }
        let documents = chosen.iter().map(|&at| corpus.records()[at as usize].id.clone()).collect();
        Ok(Comparison {
            settings: settings.clone(),
            documents,
            fitted_documents,
            baselines,
            target,
            samplers,
        })
    }
}

impl Outcome {
    fn new(sampler: &SamplerSettings, curve: Vec<CurvePoint>, timed: Timed) -> Option<Self> {
        let Timed { draws, thin, seconds, .. } = timed;
        let [chains, length, ..] = draws.shape;
        let trace = draws.trace(0, 0);
        let mixing = Mixing::of(&draws)?;
        let tally = draws.tallies.iter().sum::<Tally>();
        let draw_seconds = seconds * thin as f64 / curve.last()?.sweeps as f64;
        let correlations =
            Diagnostics::new(chains, length)?.autocorrelation(&trace).into_iter().zip(0..);
        let spaced =
            |chain: &[f32]| chain.iter().copied().step_by(length.div_ceil(PLOTTED)).collect();
        Some(Self {
            name: sampler.name(),
            seconds,
            thin,
            ess_per_second: mixing.total_ess / seconds,
            ess_per_evaluation: mixing.total_ess / tally.evaluations as f64,
            seconds_to_target: None,
            warnings: advice(&mixing, sampler, Purpose::Draws),
            mixing,
            curve,
            traces: trace.chunks(length).map(spaced).collect(),
            autocorrelation: correlations
                .skip(1)
                .take(PLOTTED)
                .map(|(value, lag)| [f64::from(lag) * draw_seconds, value])
                .collect(),
            draws,
        })
    }
}

impl Comparison {
    /// The files that [`save`](Self::save) writes: the figures, the page, and each sampler's draws.
    pub const FILES: [(&str, OutputKind); 5] = [
        ("compare.json", OutputKind::Results),
        ("compare.html", OutputKind::Page),
        ("plain-mh.npy", OutputKind::Array),
        ("tuned-mh.npy", OutputKind::Array),
        ("hmc.npy", OutputKind::Array),
    ];

    /// Writes the [`FILES`](Self::FILES) into a folder, all or none.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let [figures, page, draws @ ..] = Self::FILES;
        let html = topicspace_report::comparison(self).map_err(Error::Page)?;
        let mut folder = OutputFolder::new(folder)?;
        folder.write(figures.0, figures.1, |out| Ok(serde_json::to_writer(out, self)?))?;
        folder.write(page.0, page.1, |out| out.write_all(html.as_bytes()))?;
        for (name, kind) in draws {
            let is_its_file =
                |it: &&Outcome| name == it.name.to_lowercase().replace(' ', "-") + ".npy";
            match self.samplers.iter().find(is_its_file) {
                Some(Outcome { draws, .. }) => {
                    folder.write(name, kind, |out| write_npy(out, &draws.shape, &draws.values))?;
                }
                None => folder.remove(name, kind)?,
            }
        }
        folder.commit()
    }
}
