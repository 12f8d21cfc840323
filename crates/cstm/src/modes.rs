//! Each document's mode, to a small share of a standard deviation.
//!
//! Most of the climb is made on a [`Sketch`], which a few exact gradients correct. The documents
//! that it does not suit, such as very long ones, go on with exact gradients alone.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{State, find_mode};
use topicspace_ops::{matrix, to_vec};

use crate::laplace::Laplace;
use crate::sketch::Sketch;
use crate::{Batch, Cstm};

const FIRST_STEPS: usize = 4;
const SKETCH_STEPS: usize = 6;
const SKETCH_ROUNDS: usize = 3;
const EXACT_STEPS: usize = 12;
const MOST_ROUNDS: usize = 30;
/// A round is a document's last if its first gradient and its move are smaller than this, as root
/// mean squares in standard deviations. One that needs many rounds creeps, so it must get nearer.
const NEAR: [f32; 4] = [0.3, 0.25, 0.15, 0.1];

pub(crate) struct Climber<'a> {
    model: &'a Cstm,
    laplace: Laplace<'a>,
    sketch: Sketch<'a>,
}

impl<'a> Climber<'a> {
    pub fn new(model: &'a Cstm) -> Self {
        Self { model, laplace: Laplace::new(model), sketch: Sketch::of(model) }
    }

    /// The standard deviation of each coordinate, judged at `vectors`.
    pub fn sd(&self, vectors: &Tensor<2>, batch: &Batch) -> Tensor<2> {
        self.laplace.sd_of(&self.sketch.urns(vectors.clone(), batch))
    }

    /// The modes of one or more documents, `[n, d]`.
    pub fn modes(&self, counts: &Counts) -> Tensor<2> {
        let ([words, dim], device) = (self.model.dims(), self.model.word_vectors.device());
        let mut modes = vec![vec![0.0; dim]; counts.documents()];
        let mut climbing = Vec::from_iter(0..counts.documents());
        for round in 0..MOST_ROUNDS {
            let climb = |batch: Batch| {
                let start = batch.documents.iter().flat_map(|&document| &modes[document]).copied();
                let start = matrix(start.collect(), [batch.documents.len(), dim], &device);
                let (end, gaps) = self.round(round, start, &batch);
                let ends = Vec::from_iter(to_vec(end).chunks(dim).map(Vec::from));
                batch.documents.into_iter().zip(ends).zip(to_vec(gaps))
            };
            let batches = Batch::split(counts, &climbing, words, &device).into_par_iter();
            let near = NEAR[round.min(NEAR.len() - 1)];
            climbing.clear();
            for ((document, end), gap) in
                Vec::from_par_iter(batches.with_max_len(1).flat_map_iter(climb))
            {
                modes[document] = end;
                climbing.extend((gap > near).then_some(document));
            }
            if climbing.is_empty() {
                break;
            }
        }
        matrix(modes.concat(), [counts.documents(), dim], &device)
    }

    /// Where a round ends, and how far from the mode it seems to have begun.
    fn round(&self, round: usize, mut start: Tensor<2>, batch: &Batch) -> (Tensor<2>, Tensor<2>) {
        if round == 0 {
            // Twice, since the scale at the origin can be far from that at the mode.
            let rough = self.sketch.posterior(batch);
            let climb = |from: Tensor<2>| {
                find_mode(&rough, from.clone(), &self.sd(&from, batch), FIRST_STEPS)
            };
            start = climb(climb(start));
        }
        let (target, sd) = (self.model.posterior(batch), self.sd(&start, batch));
        let exact = State::with_gradient_at(&target, start.clone());
        let end = if round < SKETCH_ROUNDS {
            find_mode(&self.sketch.posterior_near(&exact, batch), start.clone(), &sd, SKETCH_STEPS)
        } else {
            find_mode(&target, start.clone(), &sd, EXACT_STEPS)
        };
        let [slopes, moves] = [exact.gradient(&target) * sd.clone(), (end.clone() - start) / sd]
            .map(|rows| rows.square().mean_dim(1).sqrt());
        (end, slopes.max_pair(moves))
    }
}
