//! Saving a stage's state on the way, so that a stopped run can go on to the very same result.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Run;

/// Keeps the latest state of each stage. `()` keeps none.
pub trait Snapshots: Sync {
    /// The state that an earlier run saved.
    fn load(&self, stage: &str) -> Option<Vec<u8>>;

    /// Saves the `state`, if it is time to. It is not made otherwise.
    fn offer(&self, stage: &str, state: &dyn Fn() -> Vec<u8>);
}

impl Snapshots for () {
    fn load(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn offer(&self, _: &str, _: &dyn Fn() -> Vec<u8>) {}
}

impl Run<'_> {
    /// The state in which an earlier run left this stage.
    pub fn resume<T: DeserializeOwned>(&self, stage: &str) -> Option<T> {
        ciborium::from_reader(&*self.snapshots.load(stage)?).ok()
    }

    /// Marks a point from which this stage can be [resumed](Self::resume).
    pub fn checkpoint<T: Serialize>(&self, stage: &str, state: impl Fn() -> T) {
        self.snapshots.offer(stage, &|| {
            let mut bytes = Vec::new();
            ciborium::into_writer(&state(), &mut bytes).map(|()| bytes).unwrap_or_default()
        });
    }
}
