//! Diagnostics in plain words.

use topicspace_cstm::{SamplerKind, SamplerSettings};
use topicspace_mcmc::Mixing;

/// What the draws are for, which decides how many are enough.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only the means and standard deviations that a fit stores.
    Moments,
    /// Any use of the draws themselves.
    Draws,
}

/// What is wrong with the chains and what to change, a sentence for each fault.
pub fn advice(mixing: &Mixing, sampler: &SamplerSettings, purpose: Purpose) -> Vec<String> {
    let longer = match (sampler.kind, sampler.width) {
        (SamplerKind::Hmc, _) => "raise --warmup and --draws",
        (SamplerKind::Mh, None) => "raise --thin or --draws, or use --sampler hmc",
        (SamplerKind::Mh, Some(_)) => {
            "raise --thin, leave sampler.width to be tuned, or use --sampler hmc"
        }
    };
    // A fit's few draws make R-hat noisy, so only its median says anything. It knows nothing of
    // control variates, so it may be higher if a second run has shown the stored means to be close.
    let (r_hat, limit, least_ess) = match purpose {
        Purpose::Moments if mixing.relative_error < 0.2 => (mixing.median_r_hat, 1.3, 0.0),
        Purpose::Moments => (mixing.median_r_hat, 1.1, 0.0),
        Purpose::Draws => (mixing.high_r_hat, 1.05, 50.0),
    };
    let Mixing { stuck, worst_ess, divergences, .. } = mixing;
    let e_bfmi = mixing.e_bfmi.filter(|&e_bfmi| e_bfmi < 0.3 && purpose == Purpose::Draws);
    let unmixed = r_hat > limit;
    let faults = [
        (*stuck > 0).then(|| format!("a chain never moved in {stuck} documents; {longer}")),
        unmixed.then(|| format!("the chains have not mixed: R-hat is {r_hat:.2}, and should be under {limit}, so the means and deviations cannot be trusted; {longer}")),
        (!unmixed && *worst_ess < least_ess).then(|| format!("the draws are worth only {worst_ess:.0} independent ones; {longer}")),
        (*divergences > 0).then(|| format!("{divergences} proposals diverged, so part of the posterior may be missed; raise --warmup, or lower cstm.scale")),
        e_bfmi.map(|e_bfmi| format!("a chain's E-BFMI is {e_bfmi:.2}, so it explores the tails slowly; {longer}")),
    ];
    faults.into_iter().flatten().collect()
}
