use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Serialize};
use topicspace_ops::to_vec;
use topicspace_run::Random;

use crate::{Draws, Kernel, LogDensity, Move, NoGradient, State, StepSize, Tally, Transition};

/// A batch of independent chains, one to a row. They adapt until [`end_warm_up`](Self::end_warm_up).
pub struct Chains {
    kernel: Box<dyn Kernel>,
    state: State,
    scale: Tensor<2>,
    step_sizes: Vec<StepSize>,
    streams: Vec<Random>,
    tallies: Vec<Tally>,
}

/// All of some [`Chains`] but their kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedChains {
    position: TensorData,
    scale: TensorData,
    step_sizes: Vec<StepSize>,
    streams: Vec<Random>,
    tallies: Vec<Tally>,
}

impl SavedChains {
    /// The chains' scale, which may decide their kernel.
    pub fn scale(&self, device: &Device) -> Tensor<2> {
        Tensor::from_data(self.scale.clone(), device)
    }

    /// The chains again.
    pub fn restore(
        self,
        kernel: Box<dyn Kernel>,
        target: &dyn LogDensity,
        device: &Device,
    ) -> Chains {
        let Self { position, scale, step_sizes, streams, tallies } = self;
        let [position, scale] = [position, scale].map(|data| Tensor::from_data(data, device));
        Chains { step_sizes, tallies, ..Chains::new(kernel, target, position, scale, streams) }
    }
}

impl Chains {
    /// Chains that start at the rows of `start` `[n, d]`, each with one of the `streams`.
    /// `scale` `[n, d]` preconditions them: it is each coordinate's rough standard deviation.
    ///
    /// It fails if the kernel needs a gradient that autodiff cannot take of this target.
    pub fn try_new(
        kernel: Box<dyn Kernel>,
        target: &dyn LogDensity,
        start: Tensor<2>,
        scale: Tensor<2>,
        streams: Vec<Random>,
    ) -> Result<Self, NoGradient> {
        let state = match kernel.needs_gradient() {
            true => State::try_with_gradient_at(target, start)?,
            false => kernel.state(target, start),
        };
        Ok(Self::at(state, kernel, scale, streams))
    }

    /// The same, for a target that is known to suit the kernel.
    ///
    /// # Panics
    /// Where [`try_new`](Self::try_new) fails.
    pub fn new(
        kernel: Box<dyn Kernel>,
        target: &dyn LogDensity,
        start: Tensor<2>,
        scale: Tensor<2>,
        streams: Vec<Random>,
    ) -> Self {
        Self::at(kernel.state(target, start), kernel, scale, streams)
    }

    fn at(state: State, kernel: Box<dyn Kernel>, scale: Tensor<2>, streams: Vec<Random>) -> Self {
        let [rows, dim] = state.position.dims();
        assert_eq!(
            (scale.dims(), streams.len()),
            ([rows, dim], rows),
            "one scale and stream a row"
        );
        Self {
            state,
            step_sizes: vec![kernel.step_size(dim); rows],
            kernel,
            scale,
            streams,
            tallies: vec![Tally::default(); rows],
        }
    }

    /// Moves every chain once.
    pub fn step(&mut self, target: &dyn LogDensity) {
        let how =
            Move { scale: &self.scale, step_sizes: &self.step_sizes, streams: &mut self.streams };
        let Transition { state, reports } = self.kernel.transition(target, &self.state, how);
        for (row, report) in reports.iter().enumerate() {
            self.step_sizes[row].observe(report.probability);
            self.tallies[row].add(report);
        }
        self.state = state;
    }

    /// Makes warm-up aim for this acceptance rate, in place of the kernel's own.
    pub fn aim_for(&mut self, target_acceptance: f32) {
        self.step_sizes.iter_mut().for_each(|size| size.aim_for(target_acceptance));
    }

    /// Keeps `count` draws, each after `thin` moves, as chains on one and the same target.
    pub fn draw(&mut self, target: &dyn LogDensity, count: usize, thin: usize) -> Draws {
        let [chains, dim] = self.scale.dims();
        let mut by_chain = vec![Vec::with_capacity(count * dim); chains];
        for _ in 0..count {
            (0..thin).for_each(|_| self.step(target));
            let positions = to_vec(self.state.position.clone());
            by_chain
                .iter_mut()
                .zip(positions.chunks(dim))
                .for_each(|(chain, draw)| chain.extend(draw));
        }
        Draws {
            shape: [chains, count, 1, dim],
            values: by_chain.concat(),
            tallies: self.tallies.clone(),
        }
    }

    /// Fixes the step sizes and clears the tallies.
    pub fn end_warm_up(&mut self) {
        self.step_sizes.iter_mut().for_each(StepSize::freeze);
        self.tallies.fill(Tally::default());
    }

    /// Evaluates the state afresh. Call it whenever the target changes between steps.
    pub fn retarget(&mut self, target: &dyn LogDensity) {
        self.state = self.kernel.state(target, self.state.position.clone());
    }

    /// Puts the chains at `position` with another `scale`. They keep their step sizes.
    pub fn restart(&mut self, target: &dyn LogDensity, position: Tensor<2>, scale: Tensor<2>) {
        self.state = self.kernel.state(target, position);
        self.scale = scale;
    }

    /// A copy for a checkpoint.
    pub fn save(&self) -> SavedChains {
        SavedChains {
            position: self.state.position.to_data(),
            scale: self.scale.to_data(),
            step_sizes: self.step_sizes.clone(),
            streams: self.streams.clone(),
            tallies: self.tallies.clone(),
        }
    }

    /// Where the chains are.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The preconditioner that the chains were given.
    pub fn scale(&self) -> &Tensor<2> {
        &self.scale
    }

    /// What became of each chain's proposals since warm-up ended.
    pub fn tallies(&self) -> &[Tally] {
        &self.tallies
    }
}
