use burn::tensor::{Device, Tensor, TensorData};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use topicspace_ops::to_vec;
use topicspace_run::Random;

use crate::state::column;
use crate::{Draws, Kernel, LogDensity, Move, NoGradient, State, StepSize, Tally};

/// A proposal that loses this much log density, or is not a number, has diverged.
const DIVERGENCE: f32 = 1000.0;

/// A batch of independent chains, one to a row. They adapt until [`end_warm_up`](Self::end_warm_up).
pub struct Chains {
    kernel: Box<dyn Kernel>,
    state: State,
    scale: Tensor<2>,
    step_sizes: Vec<StepSize>,
    streams: Vec<Random>,
    tallies: Vec<Tally>,
    moves: usize,
}

/// All of some [`Chains`] but their kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedChains {
    position: TensorData,
    scale: TensorData,
    step_sizes: Vec<StepSize>,
    streams: Vec<Random>,
    tallies: Vec<Tally>,
    moves: usize,
}

impl SavedChains {
    /// The chains again, with the kernel that suits their scale.
    pub fn restore(
        self,
        kernel: impl FnOnce(&Tensor<2>) -> Box<dyn Kernel>,
        target: &dyn LogDensity,
        device: &Device,
    ) -> Chains {
        let Self { position, scale, step_sizes, streams, tallies, moves } = self;
        let [position, scale] = [position, scale].map(|data| Tensor::from_data(data, device));
        Chains {
            step_sizes,
            tallies,
            moves,
            ..Chains::new(kernel(&scale), target, position, scale, streams)
        }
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
        if kernel.needs_gradient() {
            State::try_with_gradient_at(target, start.clone())?;
        }
        Ok(Self::new(kernel, target, start, scale, streams))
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
        let [rows, dim] = start.dims();
        assert_eq!(
            (scale.dims(), streams.len()),
            ([rows, dim], rows),
            "one scale and stream a row"
        );
        Self {
            state: kernel.state(target, start),
            step_sizes: vec![kernel.step_size(dim); rows],
            kernel,
            scale,
            streams,
            tallies: vec![Tally::default(); rows],
            moves: 0,
        }
    }

    /// Proposes a move for every chain, and accepts or rejects each on its own.
    pub fn step(&mut self, target: &dyn LogDensity) {
        let Self { scale, step_sizes, streams, .. } = self;
        let how = Move { number: self.moves, scale, step_sizes, streams };
        let proposal = self.kernel.propose(target, &self.state, how);
        let energies = proposal.energies.map(|energies| energies.map(to_vec));
        let mut accepted = Vec::with_capacity(streams.len());
        for (row, log_ratio) in to_vec(proposal.log_ratio).into_iter().enumerate() {
            let diverged = !log_ratio.is_finite() || log_ratio < -DIVERGENCE;
            let acceptance = if diverged { 0.0 } else { log_ratio.exp().min(1.0) };
            accepted.push(streams[row].random::<f32>() < acceptance);
            step_sizes[row].observe(acceptance);
            self.tallies[row].add(accepted[row], diverged, proposal.evaluations);
            if let Some([before, after]) = &energies {
                self.tallies[row].add_energy(f64::from(if accepted[row] {
                    after[row]
                } else {
                    before[row]
                }));
            }
        }
        let accepted = column(accepted.into_iter().map(f32::from), scale).greater_elem(0.5);
        self.state = self.state.clone().take_rows(accepted, proposal.state);
        self.moves += 1;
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
            moves: self.moves,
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
