//! The chains of a batch of documents, as the settings describe them.

use burn::tensor::Tensor;
use topicspace_mcmc::{Chains, Hmc, Kernel, RandomWalk, SavedChains, normal_rows};
use topicspace_run::Run;

use crate::laplace::Laplace;
use crate::{Batch, Cstm, SamplerKind, SamplerSettings, Start};

/// Chains that are to be compared start wider than the posterior, so that their agreement says
/// something.
pub(crate) const DISPERSED: f32 = 1.5;

pub(crate) struct Sampler<'a> {
    model: &'a Cstm,
    laplace: Laplace<'a>,
    settings: &'a SamplerSettings,
    run: &'a Run<'a>,
}

impl<'a> Sampler<'a> {
    pub fn new(model: &'a Cstm, settings: &'a SamplerSettings, run: &'a Run) -> Self {
        Self { model, laplace: Laplace::new(model), settings, run }
    }

    /// Starts chain number `chain` of each document of the batch. A start near the mode lies
    /// `dispersion` times as far from it as a typical draw.
    pub fn start(&self, batch: &Batch, chain: usize, dispersion: f32) -> Chains {
        let origin = self.laplace.origin(batch);
        let normal = match self.settings.start {
            Start::Prior => (origin.clone(), self.laplace.sd(origin, batch)),
            Start::Mode => self.laplace.mode_and_sd(origin, batch),
        };
        self.start_near(normal, batch, chain, dispersion)
    }

    /// The same, given the normal approximation.
    pub fn start_near(
        &self,
        (mode, sd): (Tensor<2>, Tensor<2>),
        batch: &Batch,
        chain: usize,
        dispersion: f32,
    ) -> Chains {
        let mut streams = batch.streams(self.run, "cstm chain", chain);
        let noise = normal_rows(&mut streams, &mode);
        let start = match self.settings.start {
            Start::Prior => noise,
            // The mode itself is no typical point: a first move from there is nearly always refused.
            Start::Mode => mode + noise * sd.clone() * dispersion,
        };
        let scale = if self.settings.plain_width().is_some() { sd.ones_like() } else { sd };
        Chains::new(self.kernel(), &self.model.posterior(batch), start, scale, streams)
    }

    pub fn restore(&self, saved: SavedChains, batch: &Batch) -> Chains {
        saved.restore(self.kernel(), &self.model.posterior(batch), &self.run.device)
    }

    fn kernel(&self) -> Box<dyn Kernel> {
        match self.settings.kind {
            SamplerKind::Hmc => Box::new(Hmc::for_dim(self.model.dims()[1])),
            SamplerKind::Mh => Box::new(RandomWalk { width: self.settings.plain_width() }),
        }
    }
}
