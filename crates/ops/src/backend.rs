use std::fmt;
use std::str::FromStr;

use burn::tensor::Device;

/// Where tensors live and run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Backend {
    /// Burn's flex backend with the tuned kernels. Always built in.
    #[default]
    Cpu,
    /// Burn's ndarray backend. Needs the Cargo feature `ndarray`.
    Ndarray,
    /// A GPU through Vulkan, Metal or DirectX 12. Needs the Cargo feature `wgpu`.
    Wgpu,
}

/// Why a backend cannot be used. There is never a silent fall-back to another.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum BackendError {
    #[error("{0:?} is not a backend; choose cpu, ndarray or wgpu")]
    Unknown(String),

    #[error(
        "the {0} backend is not built in; rebuild with `--features {0}`, or use `backend = \"cpu\"`"
    )]
    NotBuiltIn(Backend),

    #[error("the wgpu backend found no GPU ({0}); install its driver, or use `backend = \"cpu\"`")]
    NoAdapter(String),
}

impl Backend {
    /// Every backend, built in or not.
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Ndarray, Self::Wgpu];

    /// The name from which it is parsed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Ndarray => "ndarray",
            Self::Wgpu => "wgpu",
        }
    }

    /// The backends that this build holds.
    pub fn built_in() -> impl Iterator<Item = Self> {
        let built = [true, cfg!(feature = "ndarray"), cfg!(feature = "wgpu")];
        Self::ALL.into_iter().zip(built).filter_map(|(backend, built)| built.then_some(backend))
    }

    /// The backend whose default device this is.
    pub fn of(device: &Device) -> Option<Self> {
        Self::built_in().find(|backend| backend.device().is_ok_and(|own| own == *device))
    }

    /// Opens the backend's default device.
    pub fn device(self) -> Result<Device, BackendError> {
        match self {
            Self::Cpu => Ok(Device::flex()),
            #[cfg(feature = "ndarray")]
            #[allow(deprecated, reason = "supported for as long as Burn ships it")]
            Self::Ndarray => Ok(Device::ndarray()),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => {
                // The runtime can be initialised only once in a process.
                static DEVICE: std::sync::OnceLock<Result<Device, BackendError>> =
                    std::sync::OnceLock::new();
                let no_adapter = |error| BackendError::NoAdapter(format!("{error}"));
                DEVICE.get_or_init(|| Device::wgpu_options().init().map_err(no_adapter)).clone()
            }
            #[allow(unreachable_patterns, reason = "reached when a feature is off")]
            _ => Err(BackendError::NotBuiltIn(self)),
        }
    }

    /// What the backend runs on, for people to read.
    pub fn describe(self) -> Result<String, BackendError> {
        self.device().map(|device| match self {
            Self::Cpu => format!("tuned kernels, {}-bit SIMD", 32 * crate::simd::lanes()),
            Self::Ndarray => "portable definitions on the CPU".into(),
            Self::Wgpu => adapter_name(&device).unwrap_or_else(|| "an unnamed adapter".into()),
        })
    }
}

#[cfg(feature = "wgpu")]
fn adapter_name(device: &Device) -> Option<String> {
    device.identity().map(|identity| identity.name)
}

#[cfg(not(feature = "wgpu"))]
fn adapter_name(_: &Device) -> Option<String> {
    None
}

/// The result of a GPU kernel, which is `None` off a GPU or in a build without any.
macro_rules! on_gpu {
    ($call:expr) => {
        cfg_select! {
            feature = "wgpu" => { $call }
            _ => { None }
        }
    };
}
pub(crate) use on_gpu;

/// The most numbers that one tensor can hold on this device, if it has a limit besides its memory.
#[cfg_attr(not(feature = "wgpu"), allow(unused_variables, reason = "only a GPU has a limit"))]
pub fn largest_tensor(device: &Device) -> Option<usize> {
    on_gpu!(crate::gpu::largest_buffer(device))
}

/// Into batches of how many rows to cut `rows` independent rows of work on this device.
///
/// The CPU kernels want a few SIMD vectors' worth, and many batches to share among threads. The
/// other backends pay for each call, so they want few: on a GPU, as many rows as fill it, while a
/// long document in each would still fit in one buffer.
pub fn batch_rows(device: &Device, rows: usize) -> usize {
    const LONG_ROW: usize = 1 << 13;
    match (*device == Device::flex(), rows) {
        (true, ..=256) => 16,
        (true, _) => 32,
        (false, _) => largest_tensor(device).map_or(512, |most| (most / LONG_ROW).clamp(1, 8192)),
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        let named = |backend: &Self| backend.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(named).ok_or_else(|| BackendError::Unknown(name.into()))
    }
}
