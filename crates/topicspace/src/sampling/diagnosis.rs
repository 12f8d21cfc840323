//! Whether chains can be trusted.

use std::fmt;

use serde::Serialize;
use topicspace_cstm::{Accuracy, Check, SamplerKind, SamplerSettings};
use topicspace_mcmc::{Draws, Mixing, Tally};

use crate::{Fault, Remedy, SamplingSummary, Warning};

/// The R-hat that 99% of the coordinates should stay under.
const R_HAT_LIMIT: f64 = 1.05;
/// Chains whose R-hat is over its limit by less than this have nearly mixed.
const NEARLY: f64 = 0.15;
const LEAST_ESS: f64 = 50.0;
const LEAST_E_BFMI: f64 = 0.3;
/// Chains with a larger share of divergent proposals cannot be trusted, whatever their R-hat.
const MOST_DIVERGENT: f64 = 0.01;

/// Whether chains have converged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing is wrong with them.
    Converged,
    /// They give rough answers, and a little more work would mend them.
    Nearly,
    /// Their answers cannot be trusted.
    Not,
}

/// What some draws say of their own quality.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The figures. `None` with under four draws.
    pub mixing: Option<Mixing>,
    /// What they come to.
    pub verdict: Verdict,
    /// Each fault, and what to change.
    pub warnings: Vec<Warning>,
}

impl Diagnosis {
    /// Of draws that this sampler made.
    pub fn of(draws: &Draws, sampler: &SamplerSettings) -> Self {
        let mixing = Mixing::of(draws);
        let faults = mixing.as_ref().map_or(vec![Fault::TooFewDraws], faults_of_draws);
        Self {
            mixing,
            verdict: Verdict::of(&faults, draws),
            warnings: with_remedies(faults, sampler),
        }
    }
}

impl Verdict {
    pub(super) fn of(faults: &[Fault], draws: &Draws) -> Self {
        let most = MOST_DIVERGENT * draws.tallies.iter().sum::<Tally>().proposed as f64;
        let of_fault = |fault: &Fault| match fault {
            Fault::TooFewDraws | Fault::Stuck { .. } | Fault::Unmixed { .. } => Self::Not,
            Fault::Divergent { proposals } if *proposals as f64 > most => Self::Not,
            _ => Self::Nearly,
        };
        faults.iter().map(of_fault).max().unwrap_or(Self::Converged)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Nearly => "nearly converged",
            Self::Not => "not converged",
        })
    }
}

impl SamplingSummary {
    /// What is wrong with a fit's own chains, or with those that repeated a few of its documents.
    pub(crate) fn warnings(&self, sampler: &SamplerSettings) -> Vec<Warning> {
        if let Some(Check { effort: Some(_), accuracy }) = self.check {
            // A check on a few documents is itself rough.
            let is_off = accuracy.worst() > 1.5 * Accuracy::TOLERANCE;
            return Vec::from_iter(is_off.then_some(Warning::Approximate(accuracy)));
        }
        // A fit's few draws make R-hat noisy, so only its median says anything. It knows nothing of
        // control variates, so it may be higher if a second run has shown the stored means to be close.
        let unmixed = self.mixing.as_ref().map_or(Some(Fault::TooFewDraws), |mixing| {
            unmixed(mixing.median_r_hat, if mixing.relative_error < 0.2 { 1.3 } else { 1.1 })
        });
        let repeated = self.mixing.as_ref();
        let documents = self.stuck.max(repeated.map_or(0, |it| it.stuck));
        let proposals = self.divergences + repeated.map_or(0, |it| it.divergences);
        let faults = [
            (documents > 0).then_some(Fault::Stuck { documents }),
            unmixed,
            (proposals > 0).then_some(Fault::Divergent { proposals }),
        ];
        with_remedies(faults.into_iter().flatten(), sampler)
    }
}

pub(super) fn faults_of_draws(mixing: &Mixing) -> Vec<Fault> {
    let Mixing { stuck: documents, worst_ess: ess, divergences: proposals, .. } = *mixing;
    let few = (ess < LEAST_ESS).then_some(Fault::FewEffectiveDraws { ess });
    let low_e_bfmi = mixing.e_bfmi.filter(|&e_bfmi| e_bfmi < LEAST_E_BFMI);
    let faults = [
        (documents > 0).then_some(Fault::Stuck { documents }),
        unmixed(mixing.high_r_hat, R_HAT_LIMIT).or(few),
        (proposals > 0).then_some(Fault::Divergent { proposals }),
        low_e_bfmi.map(|e_bfmi| Fault::SlowInTheTails { e_bfmi }),
    ];
    faults.into_iter().flatten().collect()
}

fn unmixed(r_hat: f64, limit: f64) -> Option<Fault> {
    if r_hat > limit + NEARLY {
        Some(Fault::Unmixed { r_hat, limit })
    } else {
        (r_hat > limit).then_some(Fault::NearlyMixed { r_hat, limit })
    }
}

/// For chains that follow a schedule.
fn with_remedies(
    faults: impl IntoIterator<Item = Fault>,
    sampler: &SamplerSettings,
) -> Vec<Warning> {
    let remedy = |fault| match fault {
        Fault::TooFewDraws => Remedy::LongerChains,
        Fault::Divergent { .. } if sampler.is_hamiltonian() => Remedy::SmallerSteps,
        Fault::Divergent { .. } => Remedy::LongerWarmUp,
        _ if sampler.plain_width().is_some() => Remedy::TunedWidthOrHmc,
        _ if sampler.built_in() == Some(SamplerKind::Mh) => Remedy::LongerWalkOrHmc,
        _ => Remedy::LongerChains,
    };
    faults.into_iter().map(|fault| Warning::Chains(fault, remedy(fault))).collect()
}

/// For chains that ran for so many seconds.
pub(super) fn timed_remedy(
    fault: Fault,
    mixing: &Mixing,
    sampler: &SamplerSettings,
    seconds: f64,
) -> Remedy {
    match fault {
        Fault::Divergent { .. } if sampler.built_in() != Some(SamplerKind::Mh) => {
            Remedy::SmallerSteps
        }
        Fault::NearlyMixed { .. }
        | Fault::FewEffectiveDraws { .. }
        | Fault::SlowInTheTails { .. } => {
            // R-hat's excess over 1 falls in inverse proportion to the time. Twice that is safe.
            let for_r_hat = (mixing.high_r_hat - 1.0) / (R_HAT_LIMIT - 1.0);
            let needed = 2.0 * seconds * for_r_hat.max(LEAST_ESS / mixing.worst_ess).max(1.0);
            Remedy::Seconds(needed.ceil())
        }
        _ if sampler.plain_width().is_some() => Remedy::TunedWidth,
        _ if sampler.built_in() == Some(SamplerKind::Mh) => Remedy::FarMoreTimeOrHmc,
        _ => Remedy::FarMoreTime,
    }
}
