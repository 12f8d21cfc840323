use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Diagnosis, Diagnostics, quantile};
use crate::{Draws, Tally};

/// How well a batch of chains has mixed, over all rows and coordinates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mixing {
    /// The median R-hat.
    pub median_r_hat: f64,
    /// The R-hat that 99% of the coordinates stay under.
    pub high_r_hat: f64,
    /// The share of coordinates with R-hat under 1.01.
    pub converged: f64,
    /// The median bulk ESS.
    pub bulk_ess: f64,
    /// The median tail ESS.
    pub tail_ess: f64,
    /// The median ESS of the variance.
    pub variance_ess: f64,
    /// The median over rows of the worst coordinate's [`ess`](Diagnosis::ess).
    pub worst_ess: f64,
    /// The sum of that over the rows.
    pub total_ess: f64,
    /// The median Monte Carlo error of a mean, in standard deviations.
    pub relative_error: f64,
    /// The rows in which some chain never moved.
    pub stuck: usize,
    /// The share of proposals that was accepted.
    pub acceptance: f64,
    /// The proposals that diverged.
    pub divergences: u64,
    /// The lowest [`Tally::e_bfmi`] of any chain. Only HMC and NUTS have one.
    pub e_bfmi: Option<f64>,
}

/// R-hat is reported up to this, since JSON has no infinity.
const HIGHEST_R_HAT: f64 = 1000.0;

impl Mixing {
    /// Diagnoses every coordinate. `None` if there are under four draws, or nothing was drawn.
    pub fn of(draws: &Draws) -> Option<Self> {
        let [chains, length, rows, dim] = draws.shape;
        let diagnostics = Diagnostics::new(chains, length).filter(|_| rows * dim > 0)?;
        let diagnose = |at| diagnostics.of(&draws.trace(at / dim, at % dim));
        let all: Vec<_> = (0..rows * dim).into_par_iter().map(diagnose).collect();
        let sorted = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values
        };
        let median =
            |of: fn(&Diagnosis) -> f64| quantile(&sorted(all.iter().map(of).collect()), 0.5);
        let r_hats = sorted(all.iter().map(|one| one.r_hat.min(HIGHEST_R_HAT)).collect());
        let worst = |row: &[Diagnosis]| row.iter().map(Diagnosis::ess).fold(f64::MAX, f64::min);
        let worst = sorted(all.chunks(dim).map(worst).collect());
        let tally: Tally = draws.tallies.iter().sum();
        Some(Self {
            median_r_hat: quantile(&r_hats, 0.5),
            high_r_hat: quantile(&r_hats, 0.99),
            converged: r_hats.partition_point(|&r_hat| r_hat < 1.01) as f64 / all.len() as f64,
            bulk_ess: median(|one| one.bulk_ess),
            tail_ess: median(|one| one.tail_ess),
            variance_ess: median(|one| one.variance_ess),
            worst_ess: quantile(&worst, 0.5),
            total_ess: worst.iter().sum(),
            relative_error: median(|one| one.relative_error),
            stuck: all.chunks(dim).filter(|row| row.iter().any(|one| one.stuck)).count(),
            acceptance: tally.acceptance(),
            divergences: tally.divergent,
            e_bfmi: draws.tallies.iter().filter_map(Tally::e_bfmi).reduce(f64::min),
        })
    }
}
