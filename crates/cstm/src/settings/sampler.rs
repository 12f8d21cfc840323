use serde::{Deserialize, Serialize};
use topicspace_mcmc::Kernel;
use topicspace_run::{InvalidSetting, check};

use super::OwnKernel;

/// Which sampler moves the documents' vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SamplerKind {
    /// Hamiltonian Monte Carlo.
    #[default]
    Hmc,
    /// The No-U-Turn sampler, which finds each path's length by itself.
    Nuts,
    /// Random-walk Metropolis–Hastings.
    Mh,
}

/// Where the chains start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// At a draw from the normal approximation about each document's mode.
    #[default]
    Mode,
    /// As in Algorithm 1: at a draw from the prior, with α₀ = 1.
    Prior,
}

/// How the posterior is sampled. What is left unset is chosen to suit the sampler and the task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SamplerSettings {
    /// What to call the sampler in results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The sampler.
    pub kind: SamplerKind,
    /// A kernel that takes its place. See [`with_kernel`](Self::with_kernel).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<OwnKernel>,
    /// Where the chains start.
    pub start: Start,
    /// Draws that tune the sampler and are then discarded.
    pub warmup: Option<usize>,
    /// Draws that are kept.
    pub draws: Option<usize>,
    /// Moves from one draw to the next.
    pub thin: Option<usize>,
    /// The leapfrog steps in a path of HMC, or the most in one of NUTS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    /// The length of HMC's path, in standard deviations. Warm-up shortens it if it must.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_length: Option<f32>,
    /// The acceptance rate that warm-up aims for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_acceptance: Option<f32>,
    /// σ_u of Eq. 16, for MH. Setting it gives the paper's plain walk, with no preconditioning.
    pub width: Option<f32>,
    /// σ_α₀ of Eq. 14. Setting it gives the paper's single move of α₀ after each draw.
    pub alpha0_width: Option<f32>,
}

/// The length of a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    /// Draws that are discarded.
    pub warmup: usize,
    /// Draws that are kept.
    pub draws: usize,
    /// Moves from one draw to the next.
    pub thin: usize,
}

impl SamplerSettings {
    /// A built-in sampler with its defaults.
    pub fn of(kind: SamplerKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// The plain random walk of the paper's Algorithm 1.
    pub fn paper() -> Self {
        Self { start: Start::Prior, width: Some(0.01), ..Self::of(SamplerKind::Mh) }
    }

    /// A kernel of your own. It gets the same starts and preconditioner as the built-in ones.
    pub fn with_kernel(name: impl Into<String>, kernel: impl Kernel + Clone + 'static) -> Self {
        Self { kernel: Some(OwnKernel::new(name.into(), kernel)), ..Self::default() }
    }

    /// The same sampler, for chains of this length.
    pub fn with_schedule(&self, Schedule { warmup, draws, thin }: Schedule) -> Self {
        Self { warmup: Some(warmup), draws: Some(draws), thin: Some(thin), ..self.clone() }
    }

    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check("sampler.warmup", self.warmup, 0..=1_000_000)?;
        check("sampler.draws", self.draws, 2..=1_000_000)?;
        check("sampler.thin", self.thin, 1..=1_000_000)?;
        check("sampler.steps", self.steps, 1..=10_000)?;
        check("sampler.path_length", self.path_length, 1e-3..=100.0)?;
        check("sampler.target_acceptance", self.target_acceptance, 0.01..=0.999)?;
        check("sampler.width", self.width, 1e-6..=100.0)?;
        check("sampler.alpha0_width", self.alpha0_width, 1e-6..=10.0)?;

        let unused = |name, users| {
            Err(InvalidSetting {
                name,
                problem: format!("is for {users}, not for {}", self.name()),
            })
        };
        if self.steps.is_some() && !self.is_hamiltonian() {
            return unused("sampler.steps", "HMC and NUTS");
        }
        if self.path_length.is_some() && self.built_in() != Some(SamplerKind::Hmc) {
            return unused("sampler.path_length", "HMC");
        }
        if self.target_acceptance.is_some() && self.plain_width().is_some() {
            return unused("sampler.target_acceptance", "samplers that are tuned");
        }
        Ok(())
    }

    /// What people call this sampler.
    pub fn name(&self) -> &str {
        let given = self.name.as_deref().or(self.kernel.as_ref().map(OwnKernel::name));
        given.unwrap_or(match (self.kind, self.width) {
            (SamplerKind::Hmc, _) => "HMC",
            (SamplerKind::Nuts, _) => "NUTS",
            (SamplerKind::Mh, None) => "tuned MH",
            (SamplerKind::Mh, Some(_)) => "plain MH",
        })
    }

    /// The [`kind`](Self::kind), unless a kernel has taken its place.
    pub fn built_in(&self) -> Option<SamplerKind> {
        self.kernel.is_none().then_some(self.kind)
    }

    /// Whether this is HMC or NUTS.
    pub fn is_hamiltonian(&self) -> bool {
        matches!(self.built_in(), Some(SamplerKind::Hmc | SamplerKind::Nuts))
    }

    /// The fixed width, if this is the paper's plain random walk.
    pub fn plain_width(&self) -> Option<f32> {
        self.width.filter(|_| self.built_in() == Some(SamplerKind::Mh))
    }

    /// The schedule that is set, with these draws where it is not.
    pub(crate) fn schedule(&self, dim: usize, warmup: usize, draws: usize) -> Schedule {
        // A random walk needs a number of moves in proportion to the dimension to go as far. In a
        // few dimensions it still refuses most of them, and a draw would often repeat the last.
        let thin = if self.built_in() == Some(SamplerKind::Mh) { (2 * dim).max(16) } else { 1 };
        Schedule {
            warmup: self.warmup.unwrap_or(warmup),
            draws: self.draws.unwrap_or(draws),
            thin: self.thin.unwrap_or(thin),
        }
    }
}
