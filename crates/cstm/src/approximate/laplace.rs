//! A normal approximation to each document's posterior.
//!
//! Most of the climb to its centre is made on a [`Sketch`], which each round tilts to have the
//! exact gradient where it starts. The documents that it does not suit, such as very long ones, go
//! on with exact gradients alone. With [`Smoothing`] the centre is the mean, and otherwise the mode.

use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_mcmc::{LogDensity, State, find_mode};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{Cancelled, Run};

use super::sketch::Sketch;
use super::smoothing::{Smoothed, Smoothing};
use crate::model::Urns;
use crate::{Approximation, Batch, Cstm, Error};

const FIRST_STEPS: usize = 8;
const SKETCH_STEPS: usize = 7;
const SKETCH_ROUNDS: usize = 4;
const EXACT_STEPS: usize = 12;
const MOST_ROUNDS: usize = 20;
/// The gap that is small enough for the start of a chain.
const STARTING_GAP: f32 = 0.6;

/// How an approximation is made. A fit chooses it by comparison with exact HMC.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// A document's climb ends with a round that moves it by less than so many deviations.
    pub gap: f32,
    /// Coordinates are correlated, so each varies more than the Hessian's diagonal says. This factor
    /// on the likelihood's part of it makes up for that.
    pub discount: f32,
}

impl Default for Effort {
    fn default() -> Self {
        Self { gap: 0.12, discount: 0.8 }
    }
}

/// The deviations once the likelihood's part of their precision has this factor.
pub(crate) fn discounted(sds: Tensor<2>, discount: f32) -> Tensor<2> {
    ((sds.square().recip() - 1.0) * discount + 1.0).sqrt().recip()
}

/// The posterior means of one or more documents and their standard deviations, each `[n, d]`,
/// without sampling. None depends on any other, and one with no word gets the prior.
pub fn approximate(
    model: &Cstm,
    counts: &Counts,
    effort: Effort,
    run: &Run,
) -> Result<(Tensor<2>, Tensor<2>), Cancelled> {
    Laplace::smoothed(model).moments(effort, counts, run)
}

pub(crate) struct Laplace<'a> {
    model: &'a Cstm,
    spread: Tensor<2>,
    sketch: Sketch,
    smoothing: Option<Smoothing>,
}

/// Where a round of climbing ends.
pub(super) struct Climbed {
    pub centres: Tensor<2>,
    pub sds: Tensor<2>,
    /// `[n, 1]`: the larger of the round's move and the slope that is left, as root mean squares in
    /// standard deviations. The error is about a third of it.
    gaps: Tensor<2>,
}

impl<'a> Laplace<'a> {
    /// About the modes.
    pub fn new(model: &'a Cstm) -> Self {
        Self { model, spread: model.spread(), sketch: Sketch::of(model.clone()), smoothing: None }
    }

    /// About the means.
    pub fn smoothed(model: &'a Cstm) -> Self {
        Self { smoothing: Some(Smoothing::of(model)), ..Self::new(model) }
    }

    /// A rough standard deviation of each coordinate, judged at `vectors`.
    fn rough_sds(&self, vectors: &Tensor<2>, batch: &Batch) -> Tensor<2> {
        self.rough_variances(&self.sketch.urns(vectors.clone(), batch)).sqrt()
    }

    /// The Hessian of a document's log posterior is close to `-(I + c Cov_G[ψ])`, where `c` is its
    /// effective length. On the principal axes of ψ that is diagonal.
    fn rough_variances(&self, urns: &Urns) -> Tensor<2> {
        (urns.effective_lengths(self.model.log_concentration.val()) * self.spread.clone() + 1.0)
            .recip()
    }

    /// The centres of one or more documents and their standard deviations, each `[n, d]`.
    pub fn moments(
        &self,
        effort: Effort,
        counts: &Counts,
        run: &Run,
    ) -> Result<(Tensor<2>, Tensor<2>), Cancelled> {
        let (means, sds) = self.climb_until(effort.gap, counts, run)?;
        Ok((means, discounted(sds, effort.discount)))
    }

    fn climb_until(
        &self,
        gap: f32,
        counts: &Counts,
        run: &Run,
    ) -> Result<(Tensor<2>, Tensor<2>), Cancelled> {
        let [words, dim] = self.model.dims();
        let device = self.spread.device();
        let mut centres = vec![0.0; counts.documents() * dim];
        let mut sds = vec![1.0; centres.len()];
        let mut climbing =
            Vec::from_iter((0..counts.documents()).filter(|&at| counts.length(at) > 0));
        for round in 0..MOST_ROUNDS {
            let climb = |batch: Batch| {
                run.cancel.check()?;
                let start = batch.documents.iter().flat_map(|&at| &centres[at * dim..][..dim]);
                let start = matrix(start.copied().collect(), [batch.documents.len(), dim], &device);
                let Climbed { centres, sds, gaps } = self.climb(round, start, &batch);
                Ok((batch.documents, [centres, sds, gaps].map(to_vec)))
            };
            let batches = Batch::split(counts, &climbing, words, &device).into_par_iter();
            let climbed: Vec<_> = batches.with_max_len(1).map(climb).collect::<Result<_, _>>()?;
            climbing.clear();
            for (documents, [new_centres, new_sds, gaps]) in climbed {
                for (row, document) in documents.into_iter().enumerate() {
                    centres[document * dim..][..dim]
                        .copy_from_slice(&new_centres[row * dim..][..dim]);
                    sds[document * dim..][..dim].copy_from_slice(&new_sds[row * dim..][..dim]);
                    climbing.extend((gaps[row] > gap).then_some(document));
                }
            }
        }
        let shape = [counts.documents(), dim];
        Ok((matrix(centres, shape, &device), matrix(sds, shape, &device)))
    }

    /// One round, which takes one exact gradient unless it is a late one. Round 0 may start anywhere.
    pub(super) fn climb(&self, round: usize, mut start: Tensor<2>, batch: &Batch) -> Climbed {
        let rough = self.sketch.posterior(batch);
        let exact = self.model.posterior(batch);
        if round == 0 {
            start = find_mode(&rough, start.clone(), &self.rough_sds(&start, batch), FIRST_STEPS);
        }
        let Smoothed { skew, sds } = self.smooth(&start, batch);
        let exact_state = State::with_gradient_at(&exact, start.clone());
        let gradient = exact_state.gradient(&exact) + skew;
        let (base, state, steps): (&dyn LogDensity, _, _) = match round {
            ..SKETCH_ROUNDS => {
                (&rough, State::with_gradient_at(&rough, start.clone()), SKETCH_STEPS)
            }
            _ => (&exact, exact_state, EXACT_STEPS),
        };
        let tilt = gradient.clone() - state.gradient(base);
        let tilted = |vectors: Tensor<2>| {
            let moves = vectors.clone() - start.clone();
            (moves * tilt.clone()).sum_dim(1).squeeze_dim(1) + base.log_density(vectors)
        };
        let end = State { gradient: Some(gradient), ..state }.climb(&tilted, &sds, steps);

        let [slopes, moves] = [
            end.gradient(&tilted) * sds.clone() * 3.0,
            (end.position.clone() - start.clone()) / sds.clone(),
        ]
        .map(|rows| rows.square().mean_dim(1).sqrt());
        Climbed { centres: end.position, sds, gaps: slopes.max_pair(moves) }
    }

    fn smooth(&self, centres: &Tensor<2>, batch: &Batch) -> Smoothed {
        let Some(smoothing) = &self.smoothing else {
            return Smoothed { skew: centres.zeros_like(), sds: self.rough_sds(centres, batch) };
        };
        let (urns, means) = self.sketch.urns_and_means(centres.clone(), batch);
        smoothing.at(centres.clone(), self.rough_variances(&urns), (urns, means), self.model)
    }
}

impl Approximation for Laplace<'_> {
    fn modes(&self, counts: &Counts, run: &Run) -> Result<Tensor<2>, Error> {
        Ok(self.climb_until(STARTING_GAP, counts, run)?.0)
    }

    fn sds(&self, vectors: &Tensor<2>, batch: &Batch, _: &Run) -> Result<Tensor<2>, Error> {
        Ok(self.rough_sds(vectors, batch))
    }
}
