//! CBOW's negative-sampling loss, and a fused step of stochastic gradient descent on it.
//!
//! Autodiff through an embedding table builds a dense gradient for every step, so the loss only
//! defines training, and [`NegativeSampling::step`] does it. A test holds the two together.

mod cpu;
mod damping;
mod portable;

use std::ops::Range;

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use crate::host::Host;
use damping::Damping;
use portable::Batch;

/// Consecutive tokens to learn from, each to be told from noise by the mean of its context.
#[derive(Debug, Clone, Default)]
pub struct Passage {
    /// The tokens.
    pub words: Vec<u32>,
    /// For each token, the positions of its context and itself. Each holds at least two.
    pub windows: Vec<Range<u32>>,
    /// [`negatives`](Self::negatives) noise words for each of one or more groups. Token `t` is in
    /// group `t % groups`, and ignores a noise word that equals it.
    pub noise: Vec<u32>,
    /// Noise words for each token.
    pub negatives: usize,
}

impl Passage {
    fn groups(&self) -> usize {
        self.noise.len() / self.negatives
    }

    /// A token's window, and the share of each other token there in its context.
    #[inline(always)]
    fn window_and_share(&self, token: usize) -> (Range<usize>, f32) {
        let Range { start, end } = self.windows[token];
        (start as usize..end as usize, 1.0 / (end - start - 1) as f32)
    }

    fn noise_of(&self, group: usize) -> &[u32] {
        &self.noise[group * self.negatives..][..self.negatives]
    }
}

/// The two vectors of every word, both `[V, d]`.
#[derive(Debug, Clone)]
pub struct Tables {
    /// A word as context.
    pub input: Tensor<2>,
    /// A word as the one to predict.
    pub output: Tensor<2>,
}

/// The learning rate of each table.
#[derive(Debug, Clone, Copy)]
pub struct Rates {
    /// For [`Tables::input`].
    pub input: f32,
    /// For [`Tables::output`].
    pub output: f32,
}

/// `-log σ(word · context) - Σ log σ(-noise · context)`, summed over the tokens of the passages,
/// which must hold at least one. Differentiable in both tables.
pub fn negative_sampling_loss(tables: Tables, passages: &[Passage]) -> Tensor<1> {
    let batch = Batch::new(passages, &tables.input);
    let (_, margins) = batch.forward(tables);
    -(log_sigmoid(margins) * batch.signs.abs()).sum()
}

/// Holds the tables, and takes gradient steps on their [`negative_sampling_loss`] in place.
pub struct NegativeSampling {
    damping: Damping,
    trainer: Trainer,
}

#[allow(clippy::large_enum_variant, reason = "there is only one at a time")]
enum Trainer {
    Cpu(cpu::Trainer),
    Portable(Tables),
}

impl NegativeSampling {
    /// All the gradients of a step are taken at one point, so a word that has many would overshoot.
    /// Past `most_updates` in a step, a vector's gradients are scaled to the weight of that many.
    pub fn new(tables: Tables, most_updates: f32) -> Self {
        let damping = Damping::new(most_updates, tables.input.dims()[0]);
        let trainer = cpu::Trainer::of(&tables).map_or(Trainer::Portable(tables), Trainer::Cpu);
        Self { damping, trainer }
    }

    /// One step on all the passages together. Returns the loss before the step.
    pub fn step(&mut self, passages: &[Passage], rates: Rates) -> Tensor<1> {
        match &mut self.trainer {
            Trainer::Cpu(trainer) => {
                Host::from_values(vec![trainer.step(passages, rates, &mut self.damping)], [1])
            }
            Trainer::Portable(tables) => portable::step(tables, passages, rates, &mut self.damping),
        }
    }

    /// The tables as they now are.
    pub fn tables(&self) -> Tables {
        match &self.trainer {
            Trainer::Cpu(trainer) => trainer.tables(),
            Trainer::Portable(tables) => tables.clone(),
        }
    }
}

/// One of a word's two vectors.
#[derive(Clone, Copy)]
enum Side {
    Input,
    Output,
}

impl Side {
    /// The number of this vector of a word, among all vectors of both tables.
    #[inline(always)]
    fn row_of(self, word: u32) -> usize {
        2 * word as usize + self as usize
    }
}

/// A score counts for a token's own word, against noise, and not at all for noise that equals it.
#[inline(always)]
fn sign_of_noise(noise: u32, word: u32) -> f32 {
    if noise == word { 0.0 } else { -1.0 }
}

#[cfg(test)]
mod tests;
