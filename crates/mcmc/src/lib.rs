//! Hamiltonian Monte Carlo, NUTS and random-walk Metropolis, batched over independent chains.
//!
//! Each row of a tensor is one chain, with its own target, step size, random stream and accept
//! decision. The target is any [`LogDensity`] made of tensor operations; HMC takes its gradient
//! from Burn's autodiff.
//!
//! ```
//! use burn::tensor::{Device, Tensor};
//! use topicspace_mcmc::{Chains, Hmc, Moments};
//!
//! // Four chains on a normal distribution with mean 3, in two dimensions.
//! let target = |x: Tensor<2>| (x - 3.0).square().sum_dim(1).squeeze_dim(1) * -0.5;
//! let start = Tensor::zeros([4, 2], &Device::flex());
//! let streams = (0..4).map(|chain| topicspace_run::stream(0, "example", &[chain])).collect();
//! let kernel = Box::new(Hmc::for_dim(2));
//! let mut chains = Chains::try_new(kernel, &target, start.clone(), start.ones_like(), streams)?;
//! (0..50).for_each(|_| chains.step(&target));
//! chains.end_warm_up();
//! let mut moments = Moments::new(&chains);
//! for _ in 0..200 {
//!     chains.step(&target);
//!     moments.add(chains.state());
//! }
//! let (mean, _sd) = moments.mean_and_sd();
//! assert!((mean - 3.0).abs().max().into_scalar::<f32>() < 0.1);
//! # Ok::<(), topicspace_mcmc::NoGradient>(())
//! ```

mod chains;
mod diagnostics;
mod draws;
mod hmc;
mod kernel;
mod mode;
mod moments;
mod nuts;
mod positive_walk;
mod random_walk;
mod state;
mod step_size;
mod tally;

pub use chains::{Chains, SavedChains};
pub use diagnostics::{Diagnosis, Diagnostics, Mixing};
pub use draws::Draws;
pub use hmc::Hmc;
pub use kernel::{Kernel, Move, MoveReport, Proposal, Transition, normal_rows};
pub use mode::find_mode;
pub use moments::{Moments, SavedMoments};
pub use nuts::Nuts;
pub use positive_walk::PositiveWalk;
pub use random_walk::RandomWalk;
pub use state::{LogDensity, NoGradient, State};
pub use step_size::StepSize;
pub use tally::Tally;
