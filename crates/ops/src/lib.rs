//! Device choice, and the differentiable operations that Burn lacks.
//!
//! Each operation has a portable definition in plain tensor operations, which runs on every
//! backend, and a tuned kernel that takes over for `f32` tensors on the CPU backend. Its backward
//! pass is written once and serves both. No result depends on the number of threads.

mod allocator;
mod autodiff;
mod backend;
mod gamma;
mod host;
mod linalg;
mod negative_sampling;
mod normalizer;
mod rising;
mod scatter;
mod search;
mod simd;
mod sparse;

pub use allocator::keep_freed_memory;
pub use backend::{Backend, BackendError, batch_rows};
pub use gamma::{digamma, log_gamma};
pub use host::{matrix, select_rows, to_vec, vector};
pub use linalg::{PrincipalAxes, TruncatedSvd, roots_and_inverses, symmetric_eigen, unit_rows};
pub use negative_sampling::{NegativeSampling, Passage, Rates, Tables, negative_sampling_loss};
pub use normalizer::log_normalizer;
pub use rising::{log_rising_factorial, log_rising_factorial_slope};
pub use search::largest_products;
pub use sparse::{Pattern, Sparse};

#[cfg(test)]
mod testing;
