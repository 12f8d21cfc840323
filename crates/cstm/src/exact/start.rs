//! Where chains start.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_mcmc::{Chains, LogDensity, normal_rows};
use topicspace_run::{Random, Run};

use super::kernel::{Aim, kernel};
use crate::{Approximation, Batch, Error, SamplerSettings, Start};

/// The points about which the chains of a batch start, and the posterior's scale there.
pub(super) struct StartingPoint {
    centres: Tensor<2>,
    sds: Tensor<2>,
}

impl StartingPoint {
    /// For each of the `batches` of `counts`.
    pub fn of_each(
        batches: &[Batch],
        counts: &Counts,
        approximation: &dyn Approximation,
        dim: usize,
        start: Start,
        run: &Run,
    ) -> Result<Vec<Self>, Error> {
        let modes = (start == Start::Mode).then(|| approximation.modes(counts, run)).transpose()?;
        let of_batch = |batch: &Batch| {
            run.cancel.check()?;
            let centres = modes.as_ref().map_or_else(|| batch.origin(dim), |it| batch.rows_of(it));
            Ok(Self { sds: approximation.sds(&centres, batch, run)?, centres })
        };
        batches.par_iter().with_max_len(1).map(of_batch).collect()
    }

    /// Starts a chain for each document. A start near the mode lies `dispersion` times as far from
    /// it as a typical draw.
    pub fn chains(
        &self,
        target: &dyn LogDensity,
        mut streams: Vec<Random>,
        dispersion: f32,
        settings: &SamplerSettings,
        aim: Aim,
    ) -> Result<Chains, Error> {
        let noise = normal_rows(&mut streams, &self.centres);
        let start = match settings.start {
            // The mode itself is no typical point: a first move from there is nearly always refused.
            Start::Mode => self.centres.clone() + noise * self.sds.clone() * dispersion,
            Start::Prior => noise,
        };
        let scale =
            if settings.plain_width().is_some() { self.sds.ones_like() } else { self.sds.clone() };
        let mut chains =
            Chains::try_new(kernel(settings, aim, &scale)?, target, start, scale, streams)?;
        settings.target_acceptance.into_iter().for_each(|rate| chains.aim_for(rate));
        Ok(chains)
    }
}
