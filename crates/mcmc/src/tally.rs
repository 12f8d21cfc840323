use std::iter::Sum;

use serde::{Deserialize, Serialize};

use crate::MoveReport;

/// What became of some proposals.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// How many were made.
    pub proposed: u64,
    /// How many moved their chain.
    pub accepted: u64,
    /// How many overflowed or fell far off the target. They count as rejected.
    pub divergent: u64,
    /// The evaluations of the target that they took, with or without its gradient.
    pub evaluations: u64,
    acceptance_sum: f64,
    energy: Energy,
}

/// Running sums of a chain's energies, taken about the first so that they do not cancel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Energy {
    count: f64,
    first: f64,
    last: f64,
    sum: f64,
    squares: f64,
    squared_jumps: f64,
}

impl Tally {
    /// The share that was accepted. Under NUTS it is the mean probability along the paths.
    pub fn acceptance(&self) -> f64 {
        self.acceptance_sum / self.proposed.max(1) as f64
    }

    /// The energy Bayesian fraction of missing information of one HMC chain (Betancourt, 2016).
    /// Under 0.3, fresh momentum moves the chain too slowly between energy levels.
    pub fn e_bfmi(&self) -> Option<f64> {
        let Energy { count, sum, squares, squared_jumps, .. } = self.energy;
        let spread = squares - sum * sum / count;
        (spread > 0.0).then(|| squared_jumps / spread)
    }

    /// Records a chain's total energy after a move.
    pub fn add_energy(&mut self, energy: f64) {
        let sums = &mut self.energy;
        if sums.count == 0.0 {
            sums.first = energy;
            sums.last = energy;
        }
        sums.count += 1.0;
        sums.sum += energy - sums.first;
        sums.squares += (energy - sums.first).powi(2);
        sums.squared_jumps += (energy - sums.last).powi(2);
        sums.last = energy;
    }

    pub(crate) fn add(&mut self, report: &MoveReport) {
        self.proposed += 1;
        self.accepted += u64::from(report.moved);
        self.acceptance_sum += f64::from(report.accepted);
        self.divergent += u64::from(report.diverged);
        self.evaluations += report.evaluations as u64;
        report.energy.into_iter().for_each(|energy| self.add_energy(energy));
    }
}

/// Adds up the counts. Energies belong to one chain, and are left out.
impl<'a> Sum<&'a Tally> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            proposed: sum.proposed + tally.proposed,
            accepted: sum.accepted + tally.accepted,
            divergent: sum.divergent + tally.divergent,
            evaluations: sum.evaluations + tally.evaluations,
            acceptance_sum: sum.acceptance_sum + tally.acceptance_sum,
            ..sum
        })
    }
}
