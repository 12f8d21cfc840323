//! Device choice, and the differentiable operations that Burn lacks.
//!
//! Each operation has a portable definition in plain tensor operations, which runs on every
//! backend. For `f32` tensors a SIMD kernel takes over on the CPU backend, and a CubeCL kernel on a
//! GPU. Its backward pass is written once and serves all three. No result depends on the number of threads.

mod allocator;
mod autodiff;
mod backend;
mod gamma;
#[cfg(feature = "wgpu")]
mod gpu;
mod host;
mod linalg;
mod negative_sampling;
mod normalizer;
mod rising;
mod scatter;
mod sigmoid;
mod simd;
mod sparse;
mod workload;

pub use backend::{Backend, BackendError, batch_rows, largest_tensor};
pub use gamma::{digamma, log_gamma};
pub use host::{matrix, select_rows, to_vec, vector};
pub use linalg::{PrincipalAxes, TruncatedSvd, unit_rows};
pub use negative_sampling::{NegativeSampling, Passage, Rates, Tables, negative_sampling_loss};
pub use normalizer::log_normalizer;
pub use rising::{log_rising_factorial, log_rising_factorial_slope};
pub use sigmoid::sigmoid;
pub use sparse::{Pattern, Sparse};
pub use workload::{Measurement, Task, Workload};

#[cfg(test)]
mod testing;
