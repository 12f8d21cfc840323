//! Whether chains have mixed, by the methods of Vehtari, Gelman, Simpson, Carpenter and Bürkner
//! (2021). The values agree with ArviZ's.

mod autocorrelation;
mod mixing;
mod ranks;

use autocorrelation::Autocorrelation;
pub use mixing::Mixing;
use ranks::Ranks;

/// What the draws of one quantity say of their own quality.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Diagnosis {
    /// Rank-normalised split R-hat, the worse of the bulk's and the tails'. It is near 1 if the
    /// chains, and the halves of each, agree. It is infinite if a chain is stuck.
    pub r_hat: f64,
    /// How many independent draws these are worth for the centre of the distribution.
    pub bulk_ess: f64,
    /// The same for the 5% and 95% quantiles, whichever is less.
    pub tail_ess: f64,
    /// The same for the variance. A chain that only flips about the mean fails here alone.
    pub variance_ess: f64,
    /// The Monte Carlo standard error of the mean, as a share of the standard deviation.
    pub relative_error: f64,
    /// Whether some chain never moved. The draws then count as one.
    pub stuck: bool,
}

impl Diagnosis {
    const STUCK: Self = Self {
        r_hat: f64::INFINITY,
        bulk_ess: 1.0,
        tail_ess: 1.0,
        variance_ess: 1.0,
        relative_error: 1.0,
        stuck: true,
    };

    /// The lesser of the ESS of the bulk and of the variance.
    pub fn ess(&self) -> f64 {
        self.bulk_ess.min(self.variance_ess)
    }
}

/// Diagnoses traces of one shape. A trace holds its chains one after another.
pub struct Diagnostics {
    chains: usize,
    draws: usize,
    ranks: Ranks,
    autocorrelation: Autocorrelation,
}

impl Diagnostics {
    /// For `chains` chains of `draws` draws each. `None` with no chain, or under four draws.
    pub fn new(chains: usize, draws: usize) -> Option<Self> {
        (chains > 0 && draws >= 4).then(|| Self {
            chains,
            draws,
            ranks: Ranks::new(chains * (draws / 2) * 2),
            autocorrelation: Autocorrelation::new(draws / 2),
        })
    }

    /// Diagnoses a trace.
    ///
    /// # Panics
    /// If it has another length than `chains * draws`.
    pub fn of(&self, trace: &[f32]) -> Diagnosis {
        let halves = self.halves(trace);
        if trace.chunks(self.draws).any(|chain| chain.iter().all(|&draw| draw == chain[0])) {
            return Diagnosis::STUCK;
        }
        let ess = |values: &[f64]| self.autocorrelation.effective_size(values);
        let mapped =
            |map: &dyn Fn(f64) -> f64| Vec::from_iter(halves.iter().map(|&draw| map(draw)));
        let (scores, sorted) = self.ranks.normal_scores(&halves);
        let centre = mean(&halves);
        let median = quantile(&sorted, 0.5);
        let (folded, _) = self.ranks.normal_scores(&mapped(&|draw| (draw - median).abs()));
        let [low, high] = [0.05, 0.95].map(|share| quantile(&sorted, share));
        let below = |limit: f64| ess(&mapped(&|draw| f64::from(draw <= limit)));
        Diagnosis {
            r_hat: self.r_hat(&scores).max(self.r_hat(&folded)),
            bulk_ess: ess(&scores),
            tail_ess: below(low).min(below(high)),
            variance_ess: ess(&mapped(&|draw| (draw - centre).powi(2))),
            relative_error: ess(&halves).powf(-0.5),
            stuck: false,
        }
    }

    /// A trace's autocorrelation at each lag up to half its draws. Chains that disagree raise it.
    pub fn autocorrelation(&self, trace: &[f32]) -> Vec<f64> {
        self.autocorrelation.of(&self.halves(trace))
    }

    /// Each chain as two, so that a drift shows as disagreement. An odd middle draw is left out.
    fn halves(&self, trace: &[f32]) -> Vec<f64> {
        assert_eq!(trace.len(), self.chains * self.draws, "the trace has another shape");
        let half = self.draws / 2;
        let chains = trace.chunks(self.draws);
        let halves =
            chains.flat_map(|chain| chain[..half].iter().chain(&chain[self.draws - half..]));
        halves.map(|&draw| f64::from(draw)).collect()
    }

    fn r_hat(&self, halves: &[f64]) -> f64 {
        let (within, pooled) = variances(halves, self.draws / 2);
        (pooled / within).sqrt()
    }
}

/// The variance within chains of this length, and the estimate that includes that between them.
fn variances(chains: &[f64], length: usize) -> (f64, f64) {
    let (means, variances): (Vec<_>, Vec<_>) =
        chains.chunks(length).map(|chain| (mean(chain), variance(chain))).unzip();
    let within = mean(&variances);
    (within, within * (1.0 - 1.0 / length as f64) + variance(&means))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

/// The value with this share of the `sorted` ones below it, by linear interpolation.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    if below == above { below } else { below * (1.0 - position.fract()) + above * position.fract() }
}
