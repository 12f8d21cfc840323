//! A kernel of your own beside the built-in ones: the Metropolis-adjusted Langevin algorithm.

use topicspace::burn::tensor::Tensor;
use topicspace::cstm::{SamplerKind, SamplerSettings};
use topicspace::mcmc::{Kernel, LogDensity, Move, Proposal, State, StepSize};
use topicspace::{CompareSettings, Run, Settings, demo};

#[derive(Clone)]
struct Mala;

impl Kernel for Mala {
    fn needs_gradient(&self) -> bool {
        true
    }

    /// Warm-up tunes each chain's step to the acceptance rate that is best in many dimensions.
    fn step_size(&self, dim: usize) -> StepSize {
        StepSize::adaptive((dim as f32).powf(-1.0 / 6.0), 2.0, 0.574)
    }

    fn propose(&self, target: &dyn LogDensity, from: &State, mut how: Move) -> Proposal {
        let steps = how.steps();
        let drift = |state: &State| state.gradient(target) * steps.clone() / 2.0;
        let noise = how.noise();
        let jump = drift(from) + noise.clone();
        let state = self.state(target, from.position.clone() + jump.clone() * steps.clone());

        // The way back needs other noise, whose probability enters the Hastings ratio.
        let noise_back = jump + drift(&state);
        let log_normal = |noise: Tensor<2>| noise.square().sum_dim(1).squeeze_dim(1) * -0.5;
        let gain = state.log_density.clone() - from.log_density.clone();
        let log_ratio = gain + log_normal(noise_back) - log_normal(noise);
        Proposal { state, log_ratio, evaluations: 1, energies: None }
    }
}

fn main() -> topicspace::Result<()> {
    let run = Run::default();
    let documents = |count, seed| demo::documents(count, seed).into_iter().map(Ok);
    let model =
        topicspace::fit(documents(400, 0), &Settings { dim: 16, ..Settings::default() }, &run)?;

    let samplers = vec![
        SamplerSettings::with_kernel("MALA", Mala),
        SamplerSettings::of(SamplerKind::Hmc),
        SamplerSettings::of(SamplerKind::Mh),
    ];
    let settings = CompareSettings { seconds: 1.0, samplers, ..CompareSettings::default() };
    let comparison = model.compare(model.tokenize(documents(16, 1), false)?, &settings, &run)?;
    println!("{}", comparison.summary);
    for outcome in &comparison.samplers {
        println!("{:8} {:8.0} a second, {}", outcome.name, outcome.ess_per_second, outcome.verdict);
    }
    Ok(())
}
