//! An approximation for a model of which only the gradient is known.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{State, find_mode};
use topicspace_run::Run;

use crate::document_model::posterior;
use crate::{Approximation, Batch, DocumentModel, Error};

const CLIMBING_STEPS: usize = 40;
/// The distance over which the gradient's change is measured.
const PROBE: f32 = 0.1;
/// In a heavy tail the curvature vanishes, which would make one coordinate's steps enormous.
const LEAST_CURVATURE: f32 = 0.1;

pub(crate) struct Numerical<'a, M: ?Sized>(pub &'a M);

impl<M: DocumentModel + ?Sized> Approximation for Numerical<'_, M> {
    fn modes(&self, counts: &Counts, run: &Run) -> Result<Tensor<2>, Error> {
        let [words, dim] = self.0.dims();
        let climb = |batch: &Batch| {
            let origin = batch.origin(dim);
            let sds = self.sds(&origin, batch, run)?;
            Ok(find_mode(&posterior(self.0, batch), origin, &sds, CLIMBING_STEPS))
        };
        let batches = Batch::all(counts, words, &run.device);
        let modes: Result<_, Error> = batches.par_iter().with_max_len(1).map(climb).collect();
        Ok(Tensor::cat(modes?, 0))
    }

    /// From the Hessian's diagonal, by finite differences.
    fn sds(&self, vectors: &Tensor<2>, batch: &Batch, run: &Run) -> Result<Tensor<2>, Error> {
        let target = posterior(self.0, batch);
        let gradient = |at| -> Result<_, Error> {
            run.cancel.check()?;
            Ok(State::try_with_gradient_at(&target, at)?.gradient(&target))
        };
        let here = gradient(vectors.clone())?;
        let probes = Tensor::<2>::eye(vectors.dims()[1], &run.device) * PROBE;
        let mut changes = Vec::new();
        for (axis, probe) in probes.split(1, 0).into_iter().enumerate() {
            changes.push((here.clone() - gradient(vectors.clone() + probe)?).narrow(1, axis, 1));
        }
        let curvatures = Tensor::cat(changes, 1) / PROBE;
        let curvatures = curvatures.clone().mask_fill(curvatures.is_finite().bool_not(), 1.0);
        Ok(curvatures.clamp_min(LEAST_CURVATURE).sqrt().recip())
    }
}
