//! Exact HMC on a sample of the documents, as the judge of an approximation.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::Tally;
use topicspace_ops::matrix;
use topicspace_run::Run;

use super::{Summary, sample_each};
use crate::approximate::discounted;
use crate::representatives::{part_of, representatives};
use crate::{Cstm, DocumentMoments, Error, SamplerSettings, Schedule};

const DOCUMENTS: usize = 32;
/// The numbers that are compared. With fewer dimensions it takes more documents.
const LEAST_VALUES: usize = 1000;
/// A document judges nothing if one of its chains accepted less than this.
const LEAST_ACCEPTANCE: f64 = 0.3;
const MOST_DRAWS: usize = 400;

/// Root mean squares over documents and coordinates, without the noise of the chains that judged.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The error of the means, in standard deviations.
    pub mean_error: f32,
    /// The error of the standard deviations, as a share of them.
    pub sd_error: f32,
}

impl Accuracy {
    /// The error that is aimed for, in both.
    pub const TOLERANCE: f32 = 0.05;

    /// The larger of the two.
    pub fn worst(&self) -> f32 {
        self.mean_error.max(self.sd_error)
    }
}

pub(crate) struct Referee {
    pub counts: Counts,
    runs: [DocumentMoments; 2],
    /// `[n, 1]`: each document's weight, with a mean of 1. All are 0 if no chains moved enough.
    weights: Tensor<2>,
}

impl Referee {
    pub const SCHEDULE: Schedule = Schedule { warmup: 8, draws: 64, thin: 1 };

    pub fn new(model: &Cstm, counts: &Counts, run: &Run) -> Result<Self, Error> {
        let size = DOCUMENTS.max(LEAST_VALUES / model.dims()[1]).min(4 * DOCUMENTS);
        let [mut some, _] = representatives(counts, size, &run.silent().with_seed(!run.seed));
        // Empty documents come last. They would make the error look smaller.
        some.truncate(some.partition_point(|&at| counts.length(at) > 0).clamp(1, size));
        let counts = part_of(counts, &some);
        let Schedule { warmup, draws, .. } = Self::SCHEDULE;
        run.progress.begin("Sampling a few documents", 2 * some.len() * (warmup + draws));
        let sample = |chain: u64| {
            let run = run.clone().with_seed(run.seed ^ chain);
            let summaries =
                sample_each(model, &counts, &SamplerSettings::default(), Self::SCHEDULE, &run);
            summaries.map(|summaries| Summary::stack(&summaries, model))
        };
        let (first, second) = rayon::join(|| sample(1), || sample(2));
        let runs = [first?, second?];
        let has_moved =
            |at: usize| runs.iter().all(|run| run.tallies[at].acceptance() >= LEAST_ACCEPTANCE);
        let weights = matrix(
            (0..some.len()).map(|at| f32::from(has_moved(at))).collect(),
            [some.len(), 1],
            &run.device,
        );
        Ok(Self { weights: weights.clone() / weights.mean_dim(0).clamp_min(1e-6), runs, counts })
    }

    /// The errors of means and of undiscounted deviations, under the discount that suits them best.
    pub fn judge(&self, (means, sds): (Tensor<2>, Tensor<2>)) -> (Accuracy, f32) {
        let [first, second] = &self.runs;
        let scale = (first.sds.clone() + second.sds.clone()) / 2.0;
        // The two chains' noises are independent, so they cancel in the product of their gaps.
        let square_error = |given: Tensor<2>, a: &Tensor<2>, b: &Tensor<2>| {
            self.mean((given.clone() - a.clone()) * (given - b.clone()) / scale.clone().square())
        };
        let with_error = |discount| {
            (square_error(discounted(sds.clone(), discount), &first.sds, &second.sds), discount)
        };
        let discounts = (16..=44).map(|fortieths| with_error(fortieths as f32 / 40.0));
        let (sd_error, discount) =
            discounts.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 1.0));
        let [mean_error, sd_error] = [square_error(means, &first.means, &second.means), sd_error]
            .map(|square| if square.is_finite() { square.max(0.0).sqrt() } else { f32::MAX });
        (Accuracy { mean_error, sd_error }, discount)
    }

    /// Whether any document's chains have moved enough to judge by.
    pub fn can_judge(&self) -> bool {
        self.mean(self.weights.ones_like()) > 0.0
    }

    fn mean(&self, rows: Tensor<2>) -> f32 {
        (rows * self.weights.clone()).mean().into_scalar()
    }

    /// The chains that would bring the means within this error.
    pub fn schedule_for(&self, error: f32) -> Schedule {
        let [first, second] = &self.runs;
        let gaps = (first.means.clone() - second.means.clone()) / first.sds.clone();
        let variance = self.mean(gaps.square()) / 2.0;
        let draws = (Self::SCHEDULE.draws as f32 * variance / error.powi(2)) as usize;
        Schedule { draws: draws.clamp(Self::SCHEDULE.draws, MOST_DRAWS), ..Self::SCHEDULE }
    }

    pub fn acceptance(&self) -> f64 {
        self.runs.iter().flat_map(|run| &run.tallies).sum::<Tally>().acceptance()
    }
}
