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

/// Takes gradient steps on [`negative_sampling_loss`], in place.
pub struct NegativeSampling {
    damping: Damping,
    workspaces: Vec<cpu::Workspace>,
}

impl NegativeSampling {
    /// Tables whose width is a multiple of this take the tuned path. Zero columns stay zero, so
    /// narrower tables can be padded.
    pub const WIDTH_MULTIPLE: usize = 16;

    /// All the gradients of a step are taken at one point, so a word that has many would overshoot.
    /// Past `most_updates` in a step, a vector's gradients are scaled to the weight of that many.
    pub fn new(most_updates: f32) -> Self {
        Self { damping: Damping::new(most_updates), workspaces: Vec::new() }
    }

    /// One step on all the passages together. Returns the new tables, and the loss before the step.
    pub fn step(
        &mut self,
        tables: Tables,
        passages: &[Passage],
        rates: Rates,
    ) -> (Tables, Tensor<1>) {
        let [words, width] = tables.input.dims();
        self.damping.count(passages, words);
        match (Host::of(&tables.input), Host::of(&tables.output)) {
            (Some(mut input), Some(mut output)) if width.is_multiple_of(Self::WIDTH_MULTIPLE) => {
                // With no other owner, the tables change where they lie.
                drop(tables);
                let values = [input.values_mut(), output.values_mut()];
                let step = cpu::Step { passages, width, rates, damping: &self.damping };
                let loss = step.take(values, &mut self.workspaces);
                let tables = Tables { input: input.into_tensor(), output: output.into_tensor() };
                (tables, Host::from_values(vec![loss], [1]))
            }
            _ => portable::step(tables, passages, rates, &self.damping),
        }
    }
}

#[cfg(test)]
mod tests;
