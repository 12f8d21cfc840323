//! What one sampler achieved in a comparison.

use serde::Serialize;
use topicspace_cstm::{Perplexity, SamplerSettings, Timed};
use topicspace_mcmc::{Diagnostics, Draws, Mixing, Tally};

use crate::sampling::diagnosis::{faults_of_draws, timed_remedy};
use crate::{Verdict, Warning};

/// The most points of a trace or an autocorrelation that are kept for plotting.
const PLOTTED: usize = 500;

/// What one sampler achieved.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The sampler's name.
    pub name: String,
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
    /// What they come to.
    pub verdict: Verdict,
    /// Each fault, and what to change.
    pub warnings: Vec<Warning>,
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

impl Outcome {
    pub(super) fn new(
        sampler: &SamplerSettings,
        curve: Vec<CurvePoint>,
        timed: Timed,
    ) -> Option<Self> {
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
        let faults = faults_of_draws(&mixing);
        let warning =
            |&fault| Warning::Chains(fault, timed_remedy(fault, &mixing, sampler, seconds));
        Some(Self {
            name: sampler.name().into(),
            seconds,
            thin,
            ess_per_second: mixing.total_ess / seconds,
            ess_per_evaluation: mixing.total_ess / tally.evaluations as f64,
            seconds_to_target: None,
            verdict: Verdict::of(&faults, &draws),
            warnings: faults.iter().map(warning).collect(),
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
