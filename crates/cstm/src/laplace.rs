//! A normal approximation to each document's posterior, which starts and preconditions its chain.

use burn::tensor::Tensor;
use topicspace_mcmc::find_mode;

use crate::model::Urns;
use crate::{Batch, Cstm};

/// Newton steps that reach the mode from the origin, to a fraction of a standard deviation.
const NEWTON_STEPS: usize = 8;

/// The Hessian of a document's log posterior is close to `-(I + c Cov_G[ψ])`, where `c` is its
/// evidence. On the principal axes of ψ that is diagonal.
pub(crate) struct Laplace<'a> {
    model: &'a Cstm,
    spread: Tensor<2>,
}

impl<'a> Laplace<'a> {
    pub fn new(model: &'a Cstm) -> Self {
        Self { model, spread: model.spread() }
    }

    /// The prior's mean, for each document of the batch.
    pub fn origin(&self, batch: &Batch) -> Tensor<2> {
        Tensor::zeros([batch.documents.len(), self.model.dims()[1]], &self.spread.device())
    }

    /// The standard deviation of each coordinate, judged at `vectors`.
    pub fn sd(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<2> {
        self.sd_of(&self.model.urns(vectors, batch))
    }

    pub fn sd_of(&self, urns: &Urns) -> Tensor<2> {
        let evidence = urns.evidence(self.model.log_concentration.val());
        (evidence * self.spread.clone() + 1.0).sqrt().recip()
    }

    /// Each document's mode, climbing from `start`, and the standard deviations there.
    pub fn mode_and_sd(&self, start: Tensor<2>, batch: &Batch) -> (Tensor<2>, Tensor<2>) {
        let sd = self.sd(start.clone(), batch);
        let mode = find_mode(&self.model.posterior(batch), start, &sd, NEWTON_STEPS);
        (mode.clone(), self.sd(mode, batch))
    }
}
