use burn::tensor::Tensor;
use burn::tensor::activation::{log_sigmoid, sigmoid};

use super::{Damping, Passage, Rates, Side, Tables, sign_of_noise};
use crate::{Pattern, vector};

/// Passages as two sparse tokens-by-words matrices.
pub(super) struct Batch {
    contexts: Pattern,
    /// One over the size of the context.
    shares: Tensor<1>,
    /// Each token's own word, then its noise words.
    candidates: Pattern,
    /// How each candidate's score counts.
    pub signs: Tensor<1>,
}

impl Batch {
    pub fn new(passages: &[Passage], table: &Tensor<2>) -> Self {
        let tokens = || passages.iter().flat_map(|p| (0..p.words.len()).map(move |t| (p, t)));
        let mut shares = Vec::new();
        let mut signs = Vec::new();
        let contexts = tokens().map(|(passage, token)| {
            let (window, share) = passage.window_and_share(token);
            shares.extend(std::iter::repeat_n(share, window.len() - 1));
            window.filter(move |&at| at != token).map(|at| passage.words[at])
        });
        let candidates = tokens().map(|(passage, token)| {
            let word = passage.words[token];
            let noise = passage.noise_of(token % passage.groups());
            signs.push(1.0);
            signs.extend(noise.iter().map(|&other| sign_of_noise(other, word)));
            std::iter::once(word).chain(noise.iter().copied())
        });
        let size = table.dims()[0];
        let device = table.device();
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
    tables: &mut Tables,
    passages: &[Passage],
    rates: Rates,
    damping: &mut Damping,
) -> Tensor<1> {
    damping.count(passages);
    let batch = Batch::new(passages, &tables.input);
    let (means, margins) = batch.forward(tables.clone());
    let loss = -(log_sigmoid(margins.clone()) * batch.signs.clone().abs()).sum();
    let errors = sigmoid(-margins) * batch.signs;
    let pulls = batch.candidates.matmul(errors.clone(), tables.output.clone());

    let add = |side: Side, table: &mut Tensor<2>, pattern: &Pattern, weights: Tensor<1>, rows| {
        let factors = pattern.columns().iter().map(|&word| damping.of(side.row_of(word)));
        let weights = weights * vector(factors.collect(), &table.device()).cast(table.dtype());
        table.inplace(|table| pattern.add_to_rows(table, weights, rows));
    };
    add(Side::Input, &mut tables.input, &batch.contexts, batch.shares * rates.input, pulls);
    add(Side::Output, &mut tables.output, &batch.candidates, errors * rates.output, means);
    loss
}
