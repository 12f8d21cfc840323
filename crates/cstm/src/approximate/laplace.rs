//! A normal approximation to each document's posterior, which starts and preconditions its chain.
//!
//! Most of the climb to the mode is made on a [`Sketch`], which a few exact gradients correct. The
//! documents that it does not suit, such as very long ones, go on with exact gradients alone.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{LogDensity, State, find_mode};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{Cancelled, Run};

use super::sketch::Sketch;
use crate::{Approximation, Batch, Cstm, Error};

const FIRST_STEPS: usize = 4;
const SKETCH_STEPS: usize = 6;
const SKETCH_ROUNDS: usize = 3;
const EXACT_STEPS: usize = 12;
const MOST_ROUNDS: usize = 30;

/// For each round, the gap under which it is a document's last. A document that needs many rounds
/// creeps, so it must get nearer.
type Tolerances = [f32; 4];
/// For a mode that is itself the result.
pub(crate) const CLOSELY: Tolerances = [0.3, 0.25, 0.15, 0.1];
/// For the start of a chain.
const ROUGHLY: Tolerances = [1.0, 0.6, 0.4, 0.3];

pub(crate) struct Laplace<'a> {
    model: &'a Cstm,
    spread: Tensor<2>,
    pub(super) sketch: Sketch<'a>,
}

impl<'a> Laplace<'a> {
    pub fn new(model: &'a Cstm) -> Self {
        Self { model, spread: model.spread(), sketch: Sketch::of(model) }
    }

    /// The standard deviation of each coordinate, judged at `vectors`.
    ///
    /// The Hessian of a document's log posterior is close to `-(I + c Cov_G[ψ])`, where `c` is its
    /// effective length. On the principal axes of ψ that is diagonal.
    pub fn sd(&self, vectors: &Tensor<2>, batch: &Batch) -> Tensor<2> {
        let urns = self.sketch.urns(vectors.clone(), batch);
        (urns.effective_lengths(self.model.log_concentration.val()) * self.spread.clone() + 1.0)
            .sqrt()
            .recip()
    }

    /// The modes of one or more documents, `[n, d]`.
    pub fn modes_within(
        &self,
        tolerances: Tolerances,
        counts: &Counts,
        run: &Run,
    ) -> Result<Tensor<2>, Cancelled> {
        let [words, dim] = self.model.dims();
        let device = self.spread.device();
        let mut modes = vec![vec![0.0; dim]; counts.documents()];
        let mut climbing = Vec::from_iter(0..counts.documents());
        for round in 0..MOST_ROUNDS {
            let climb = |batch: Batch| {
                run.cancel.check()?;
                let start = batch.documents.iter().flat_map(|&document| &modes[document]).copied();
                let start = matrix(start.collect(), [batch.documents.len(), dim], &device);
                let (end, gaps) = self.climb(round, start, &batch);
                let ends = Vec::from_iter(to_vec(end).chunks(dim).map(Vec::from));
                Ok(batch.documents.into_iter().zip(ends).zip(to_vec(gaps)))
            };
            let batches = Batch::split(counts, &climbing, words, &device).into_par_iter();
            let near = tolerances[round.min(tolerances.len() - 1)];
            climbing.clear();
            let climbed: Vec<_> = batches.with_max_len(1).map(climb).collect::<Result<_, _>>()?;
            for ((document, end), gap) in climbed.into_iter().flatten() {
                modes[document] = end;
                climbing.extend((gap > near).then_some(document));
            }
            if climbing.is_empty() {
                break;
            }
        }
        Ok(matrix(modes.concat(), [counts.documents(), dim], &device))
    }

    /// Where a round of climbing ends, and its gap: the larger of its first exact gradient and its
    /// move from there, as root mean squares in standard deviations.
    pub fn climb(
        &self,
        round: usize,
        mut start: Tensor<2>,
        batch: &Batch,
    ) -> (Tensor<2>, Tensor<2>) {
        if round == 0 {
            // Twice, since the scale at the origin can be far from that at the mode.
            let rough = self.sketch.posterior(batch);
            let climb = |from: Tensor<2>| {
                find_mode(&rough, from.clone(), &self.sd(&from, batch), FIRST_STEPS)
            };
            start = climb(climb(start));
        }
        let sd = self.sd(&start, batch);
        let climb = |target: &dyn LogDensity, steps| {
            let start = State::with_gradient_at(target, start.clone());
            (start.gradient(target), start.climb(target, &sd, steps).position)
        };
        let (gradient, end) = if round < SKETCH_ROUNDS {
            climb(&self.sketch.posterior_near(&start, batch), SKETCH_STEPS)
        } else {
            climb(&self.model.posterior(batch), EXACT_STEPS)
        };
        let [slopes, moves] = [gradient * sd.clone(), (end.clone() - start) / sd]
            .map(|rows| rows.square().mean_dim(1).sqrt());
        (end, slopes.max_pair(moves))
    }
}

impl Approximation for Laplace<'_> {
    fn modes(&self, counts: &Counts, run: &Run) -> Result<Tensor<2>, Error> {
        Ok(self.modes_within(ROUGHLY, counts, run)?)
    }

    fn sds(&self, vectors: &Tensor<2>, batch: &Batch, _: &Run) -> Result<Tensor<2>, Error> {
        Ok(self.sd(vectors, batch))
    }
}
