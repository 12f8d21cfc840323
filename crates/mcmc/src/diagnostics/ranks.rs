use statrs::distribution::{ContinuousCDF, Normal};

/// Replaces values by the normal quantiles of their ranks, so that heavy tails do no harm.
pub(super) struct Ranks {
    /// The score of each rank, in steps of one half for ties.
    scores: Vec<f64>,
}

impl Ranks {
    /// For `count` values.
    pub fn new(count: usize) -> Self {
        let share = |halves: usize| (halves as f64 / 2.0 + 0.625) / (count as f64 + 0.25);
        Self {
            scores: (0..2 * count - 1)
                .map(|halves| Normal::standard().inverse_cdf(share(halves)))
                .collect(),
        }
    }

    /// Each value's score, and the values in ascending order.
    pub fn normal_scores(&self, values: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut order: Vec<_> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
        let mut scores = vec![0.0; values.len()];
        let mut rank = 0;
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|&(_, at)| scores[at] = self.scores[2 * rank + tied.len() - 1]);
            rank += tied.len();
        }
        (scores, order.into_iter().map(|(value, _)| value).collect())
    }
}
