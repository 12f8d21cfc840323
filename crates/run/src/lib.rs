//! What every stage of topicspace shares: a device, seeded randomness, progress, cancelling and
//! setting checks.

mod cancel;
mod random;
mod setting;
mod snapshot;

use burn::tensor::Device;

pub use cancel::{Cancel, Cancelled};
pub use random::{Random, standard_normal, stream};
pub use setting::{InvalidSetting, check};
pub use snapshot::Snapshots;

/// Where a stage runs, its source of randomness, and who hears of its progress.
///
/// Threads come from the current [rayon](https://docs.rs/rayon) pool. Their number never changes a
/// result.
#[derive(Clone)]
pub struct Run<'a> {
    /// The device that holds the tensors, without autodiff.
    pub device: Device,
    /// One seed gives the same bits on one machine and backend.
    pub seed: u64,
    /// Told of each stage and its steps.
    pub progress: &'a dyn Progress,
    /// Where the stages save their state.
    pub snapshots: &'a dyn Snapshots,
    /// Stops the run.
    pub cancel: Cancel,
}

impl<'a> Run<'a> {
    /// A run with seed 0 that reports no progress.
    pub fn on(device: Device) -> Self {
        Self {
            device: device.without_autodiff(),
            seed: 0,
            progress: &(),
            snapshots: &(),
            cancel: Cancel::default(),
        }
    }

    /// The same run with another seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same run, reporting to `progress`.
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// The same run, which `cancel` stops.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// The same run without progress or snapshots, for work on the side.
    pub fn silent(&self) -> Run<'static> {
        Run::on(self.device.clone()).with_seed(self.seed).with_cancel(self.cancel.clone())
    }

    /// Reports this many steps as done, and fails if the run is to stop.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        self.progress.advance(steps);
        self.cancel.check()
    }

    /// The random [`stream`] of this name under the run's seed.
    pub fn stream(&self, purpose: &str, path: &[u64]) -> Random {
        stream(self.seed, purpose, path)
    }
}

impl Default for Run<'_> {
    /// On the CPU backend.
    fn default() -> Self {
        Self::on(Device::flex())
    }
}

/// Hears how far a run has come. `()` ignores it.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before it has ended.
    fn begin(&self, stage: &str, steps: usize);

    /// This many more steps are done. Any thread may call it.
    fn advance(&self, steps: usize);

    /// The next value of a quantity that training watches, such as a loss.
    fn measure(&self, _quantity: &str, _value: f64) {}
}

impl Progress for () {
    fn begin(&self, _: &str, _: usize) {}

    fn advance(&self, _: usize) {}
}
