use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use topicspace_mcmc::Kernel;
use topicspace_run::InvalidSetting;

/// A user's kernel among the settings. A file keeps only its name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OwnKernel {
    name: String,
    #[serde(skip)]
    make: Option<Arc<dyn Fn() -> Box<dyn Kernel> + Send + Sync>>,
}

// It is only ever cloned. Without this, no model could be used in `catch_unwind`.
impl RefUnwindSafe for OwnKernel {}
impl UnwindSafe for OwnKernel {}

impl OwnKernel {
    pub(super) fn new(name: String, kernel: impl Kernel + Clone + 'static) -> Self {
        Self { name, make: Some(Arc::new(move || Box::new(kernel.clone()))) }
    }

    /// What the user calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A copy of the kernel, unless only its name was read from a file.
    pub fn get(&self) -> Result<Box<dyn Kernel>, InvalidSetting> {
        self.make.as_ref().map(|make| make()).ok_or_else(|| InvalidSetting {
            name: "sampler.kernel",
            problem: format!("is {:?}, which only a Rust program can supply", self.name),
        })
    }
}

impl fmt::Debug for OwnKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OwnKernel").field(&self.name).finish()
    }
}

impl PartialEq for OwnKernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
