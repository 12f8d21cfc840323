use burn::tensor::Tensor;
use burn::tensor::activation::{log_sigmoid, sigmoid};

use super::{Damping, Passage, Rates, Tables};
use crate::host::indices;
use crate::scatter::add_rows;
use crate::{Pattern, vector};

/// Passages as two sparse tokens-by-words matrices.
pub(super) struct Batch {
    contexts: Pattern,
    /// One over the size of the context.
    shares: Tensor<1>,
    /// Each token's own word, then its noise words.
    candidates: Pattern,
    /// 1 for the token's word, -1 for noise, and 0 for noise that equals the word.
    pub signs: Tensor<1>,
}

impl Batch {
    pub fn new(passages: &[Passage], table: &Tensor<2>) -> Self {
        let tokens = || passages.iter().flat_map(|p| (0..p.words.len()).map(move |t| (p, t)));
        let (mut shares, mut signs) = (Vec::new(), Vec::new());
        let contexts = tokens().map(|(passage, token)| {
            let window = passage.windows[token].clone();
            shares.extend(std::iter::repeat_n(1.0 / (window.len() - 1) as f32, window.len() - 1));
            window.filter(move |&at| at as usize != token).map(|at| passage.words[at as usize])
        });
        let candidates = tokens().map(|(passage, token)| {
            let (word, noise) = (passage.words[token], passage.noise_of(token % passage.groups()));
            signs.push(1.0);
            signs.extend(noise.iter().map(|&other| if other == word { 0.0 } else { -1.0 }));
            std::iter::once(word).chain(noise.iter().copied())
        });
        let (size, device) = (table.dims()[0], table.device());
        Self {
            contexts: Pattern::from_rows(contexts, size),
            candidates: Pattern::from_rows(candidates, size),
            shares: vector(shares, &device).cast(table.dtype()),
            signs: vector(signs, &device).cast(table.dtype()),
        }
    }

    /// Each token's mean context, and each candidate's score, signed so that higher is better.
    pub fn forward(&self, tables: Tables) -> (Tensor<2>, Tensor<1>) {
        let means = self.contexts.matmul(self.shares.clone(), tables.input);
        (means.clone(), self.candidates.dots(means, tables.output) * self.signs.clone())
    }
}

pub(super) fn step(
    tables: Tables,
    passages: &[Passage],
    rates: Rates,
    damping: &Damping,
) -> (Tables, Tensor<1>) {
    let batch = Batch::new(passages, &tables.input);
    let (means, margins) = batch.forward(tables.clone());
    let loss = -(log_sigmoid(margins.clone()) * batch.signs.clone().abs()).sum();
    let errors = sigmoid(-margins) * batch.signs;
    let pulls = batch.candidates.matmul(errors.clone(), tables.output.clone());

    // Adds each entry's weight times its token's row to its word's row.
    let add =
        |side: usize, table: Tensor<2>, pattern: &Pattern, weights: Tensor<1>, rows: Tensor<2>| {
            let device = table.device();
            let factors = pattern.columns().iter().map(|&word| damping.of(word as usize)[side]);
            let weights = weights * vector(factors.collect(), &device);
            let steps = rows.select(0, indices(pattern.rows(), &device)) * weights.unsqueeze_dim(1);
            let words = indices(pattern.columns().iter().copied(), &device);
            add_rows(table, words, steps)
        };
    let input = add(0, tables.input, &batch.contexts, batch.shares * rates.input, pulls);
    let output = add(1, tables.output, &batch.candidates, errors * rates.output, means);
    (Tables { input, output }, loss)
}
