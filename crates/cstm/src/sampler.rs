//! The chains of a batch of documents, as the settings describe them.

use std::f32::consts::FRAC_PI_2;

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, Hmc, Kernel, LogDensity, RandomWalk, normal_rows};
use topicspace_ops::to_vec;
use topicspace_run::{Random, Run};

use crate::laplace::{Laplace, ROUGHLY};
use crate::{Batch, Cstm, SamplerKind, SamplerSettings, Start};

/// Chains that are to be compared start wider than the posterior, so that their agreement says
/// something.
const DISPERSED: f32 = 1.5;
/// Where the words explain less than this share of the prior's variance, at up to 100 dimensions,
/// the posterior is so near a normal distribution that one leapfrog step makes a whole path.
const NEARLY_NORMAL: f32 = 0.15;

/// What chains are run for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Their draws, which a run of rejections spoils.
    Draws,
    /// Their moments. With control variates these gain more from cheap paths than from sure ones.
    Moments,
}

pub(crate) struct Sampler<'a> {
    model: &'a Cstm,
    pub laplace: Laplace<'a>,
    /// The mode of every document, if the chains start near it.
    modes: Option<Tensor<2>>,
    settings: &'a SamplerSettings,
    aim: Aim,
}

impl<'a> Sampler<'a> {
    /// Readies the start of chains for all the documents of `counts`.
    pub fn new(model: &'a Cstm, counts: &Counts, settings: &'a SamplerSettings, aim: Aim) -> Self {
        let laplace = Laplace::new(model);
        let modes = (settings.start == Start::Mode).then(|| laplace.modes(counts, ROUGHLY));
        Self { model, laplace, modes, settings, aim }
    }

    /// The points about which the chains of a batch start.
    pub fn centres(&self, batch: &Batch) -> Tensor<2> {
        self.modes.as_ref().map_or_else(|| self.laplace.origin(batch), |modes| batch.rows_of(modes))
    }

    /// Starts chain number `chain` of several that are to be compared.
    pub fn start_dispersed(&self, batch: &Batch, chain: usize, run: &Run) -> Chains {
        let streams = batch.streams(run, "cstm chain", chain);
        self.start(&self.model.posterior(batch), batch, streams, DISPERSED)
    }

    /// Starts a chain for each document of the batch. A start near the mode lies `dispersion` times
    /// as far from it as a typical draw.
    pub fn start(
        &self,
        target: &dyn LogDensity,
        batch: &Batch,
        mut streams: Vec<Random>,
        dispersion: f32,
    ) -> Chains {
        let centres = self.centres(batch);
        let sd = self.laplace.sd(&centres, batch);
        let noise = normal_rows(&mut streams, &centres);
        let start = match self.settings.start {
            // The mode itself is no typical point: a first move from there is nearly always refused.
            Start::Mode => centres + noise * sd.clone() * dispersion,
            Start::Prior => noise,
        };
        let scale = if self.settings.plain_width().is_some() { sd.ones_like() } else { sd };
        Chains::new(kernel(self.settings, self.aim, &scale), target, start, scale, streams)
    }
}

/// The kernel for chains of this scale.
pub(crate) fn kernel(settings: &SamplerSettings, aim: Aim, scale: &Tensor<2>) -> Box<dyn Kernel> {
    if settings.kind == SamplerKind::Mh {
        return Box::new(RandomWalk { width: settings.plain_width() });
    }
    let dim = scale.dims()[1];
    let sure = Hmc::for_dim(dim);
    if aim == Aim::Draws {
        return Box::new(sure);
    }
    // The error in the energy grows as the root of the dimension.
    let limit = NEARLY_NORMAL * (100.0 / dim as f32).min(1.0).sqrt();
    let fewer = (sure.steps[0] - 1).max(2);
    let steps = |variance: f32| if 1.0 - variance < limit { 1 } else { fewer };
    let steps = to_vec(scale.clone().square().mean_dim(1)).into_iter().map(steps).collect();
    Box::new(Hmc { steps, length: FRAC_PI_2, ..sure })
}
