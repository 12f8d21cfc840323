//! One passage's gradient.
//!
//! Contexts are differences of running sums, and their gradients running sums of differences, so
//! the cost of a token does not grow with the window. The tokens are taken group by group, so that
//! a group's noise words are fetched once.

use fearless_simd::prelude::*;

use super::AHEAD;
use crate::negative_sampling::{Passage, Rates, Side, sign_of_noise};
use crate::simd::aligned::{Aligned, prefetch};
use crate::simd::block::Block;
use crate::simd::rows::Rows;
use crate::simd::{load_padded, math, store_clipped};

/// Updates of the table, in buffers that are kept from step to step.
#[derive(Default)]
pub(super) struct Gradient {
    /// For each update, the row that it changes and its weight.
    pub targets: Vec<(usize, f32)>,
    /// For each update, its direction.
    pub steps: Aligned,
    pub loss: f32,
}

/// What a thread needs only while it works on a passage, and so keeps in its cache.
#[derive(Default)]
pub(super) struct Scratch {
    /// Row `t` is the sum of the input vectors before token `t`.
    sums: Aligned,
    /// Row `t` is token `t`'s pull, less that of the token before it. Zero between passages.
    changes: Aligned,
    group: Group,
}

/// The tokens that share some noise words.
#[derive(Default)]
struct Group {
    tokens: Vec<usize>,
    /// The rows of each token's own word, and then of its noise words.
    candidates: Vec<usize>,
    signs: Vec<f32>,
    /// First each candidate's score; in the end its label less its probability.
    errors: Vec<f32>,
}

/// Works on the rows of a table in blocks of `N` vectors.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a, S: Simd, const N: usize> {
    pub simd: S,
    pub passage: &'a Passage,
    pub table: Rows<'a>,
    pub rates: Rates,
}

impl<S: Simd, const N: usize> Finder<'_, S, N> {
    #[inline(always)]
    pub fn find(self, gradient: &mut Gradient, Scratch { sums, changes, group }: &mut Scratch) {
        let Self { simd, passage, table: Rows { width, .. }, .. } = self;
        let tokens = passage.words.len();
        gradient.steps.make_room((2 * tokens + passage.noise.len()).next_power_of_two() * width);
        gradient.targets.clear();
        sums.make_room((tokens + 1) * width);
        changes.make_room((tokens + 1) * width);

        self.sum_inputs(sums);
        let mut loss = S::f32s::splat(simd, 0.0);
        for number in 0..passage.groups() {
            group.list(passage, number);
            let means = gradient.targets.len() * width;
            self.score_contexts(number, group, sums, &mut gradient.steps[means..]);
            loss += group.find_errors(simd);
            self.pull_contexts(group, changes);
            self.push_candidates(number, group, gradient);
        }
        self.sum_pulls(changes, gradient);
        gradient.loss = loss.reduce_sum();
    }

    /// Where the blocks of a row start.
    #[inline(always)]
    fn columns(self) -> impl Iterator<Item = usize> {
        (0..self.table.width / Block::<S, N>::LEN).map(|block| block * Block::<S, N>::LEN)
    }

    #[inline(always)]
    fn block(self, values: &[f32], row: usize, column: usize) -> Block<S, N> {
        Block::load(self.simd, values, row * self.table.width + column)
    }

    #[inline(always)]
    fn sum_inputs(self, sums: &mut [f32]) {
        let Self { passage, table, .. } = self;
        for column in self.columns() {
            let mut sum = Block::<S, N>::zero(self.simd);
            sum.store(sums, column);
            for (token, &word) in passage.words.iter().enumerate() {
                if let Some(&coming) = passage.words.get(token + 2 * AHEAD) {
                    prefetch(
                        &table.row(Side::Input.row_of(coming))[column..][..Block::<S, N>::LEN],
                    );
                }
                sum = sum.plus(1.0, self.block(table.values, Side::Input.row_of(word), column));
                sum.store(sums, (token + 1) * table.width + column);
            }
        }
    }

    /// Finds the mean context of each token of the group, and its products with the candidates.
    #[inline(always)]
    fn score_contexts(self, number: usize, group: &mut Group, sums: &[f32], means: &mut [f32]) {
        let Self { passage, table, .. } = self;
        let each = self.passage.negatives + 1;
        let mut coming_noise =
            passage.noise[(number + 1) * passage.negatives..].iter().take(passage.negatives);
        for (member, &token) in group.tokens.iter().enumerate() {
            for &word in [passage.words.get(token + 1), coming_noise.next()].into_iter().flatten() {
                prefetch(&table.row(Side::Output.row_of(word))[..Block::<S, N>::LEN]);
            }
            let (window, share) = passage.window_and_share(token);
            let candidates = &group.candidates[member * each..][..each];
            let scores = &mut group.errors[member * each..][..each];
            for column in self.columns() {
                let context = (self.block(sums, window.end, column))
                    .plus(-1.0, self.block(sums, window.start, column))
                    .plus(
                        -1.0,
                        self.block(table.values, Side::Input.row_of(passage.words[token]), column),
                    );
                let mean = Block::zero(self.simd).plus(share, context);
                mean.store(means, member * table.width + column);
                for (score, &row) in scores.iter_mut().zip(candidates) {
                    let earlier = if column == 0 { 0.0 } else { *score };
                    *score = earlier + mean.dot(self.block(table.values, row, column));
                }
            }
        }
    }

    /// Passes the pull on each token's context to the other tokens of its window.
    #[inline(always)]
    fn pull_contexts(self, group: &Group, changes: &mut [f32]) {
        let Self { simd, passage, table, .. } = self;
        let each = self.passage.negatives + 1;
        for (member, &token) in group.tokens.iter().enumerate() {
            let (window, share) = passage.window_and_share(token);
            let candidates = &group.candidates[member * each..][..each];
            for column in self.columns() {
                let mut pull = Block::<S, N>::zero(simd);
                for (&row, &error) in candidates.iter().zip(&group.errors[member * each..]) {
                    pull = pull.plus(error, self.block(table.values, row, column));
                }
                for (edge, factor) in [
                    (window.start, share),
                    (token, -share),
                    (token + 1, share),
                    (window.end, -share),
                ] {
                    pull.add_to(simd, factor, changes, edge * table.width + column);
                }
            }
        }
    }

    /// Makes the mean contexts the updates of the tokens' own words, and adds one for each noise word.
    #[inline(always)]
    fn push_candidates(
        self,
        number: usize,
        group: &Group,
        Gradient { targets, steps, .. }: &mut Gradient,
    ) {
        let Self { passage, table, rates, .. } = self;
        let each = self.passage.negatives + 1;
        let steps = &mut steps[..];
        let means = targets.len();
        for member in 0..group.tokens.len() {
            targets.push((
                group.candidates[member * each],
                rates.output * group.errors[member * each],
            ));
        }
        for (slot, &word) in passage.noise_of(number).iter().enumerate() {
            for column in self.columns() {
                let mut step = Block::<S, N>::zero(self.simd);
                for member in 0..group.tokens.len() {
                    step = step.plus(
                        group.errors[member * each + slot + 1],
                        self.block(steps, means + member, column),
                    );
                }
                step.store(steps, targets.len() * table.width + column);
            }
            targets.push((Side::Output.row_of(word), rates.output));
        }
    }

    /// Adds the updates of the tokens' input vectors, and leaves the changes at zero again.
    #[inline(always)]
    fn sum_pulls(self, changes: &mut [f32], Gradient { targets, steps, .. }: &mut Gradient) {
        let (words, width, zero) =
            (&self.passage.words, self.table.width, Block::<S, N>::zero(self.simd));
        let steps = &mut steps[targets.len() * width..];
        for column in self.columns() {
            let mut sum = zero;
            for token in 0..words.len() {
                sum = sum.plus(1.0, self.block(changes, token, column));
                sum.store(steps, token * width + column);
                zero.store(changes, token * width + column);
            }
            zero.store(changes, words.len() * width + column);
        }
        targets.extend(words.iter().map(|&word| (Side::Input.row_of(word), self.rates.input)));
    }
}

impl Group {
    #[inline(always)]
    fn list(&mut self, passage: &Passage, number: usize) {
        self.tokens.clear();
        self.tokens.extend((number..passage.words.len()).step_by(passage.groups()));
        let noise = passage.noise_of(number);
        let each = passage.negatives + 1;
        self.candidates.resize(self.tokens.len() * each, 0);
        self.signs.resize(self.candidates.len(), 0.0);
        self.errors.resize(self.candidates.len(), 0.0);
        let slots = self.candidates.chunks_exact_mut(each).zip(self.signs.chunks_exact_mut(each));
        for ((candidates, signs), &token) in slots.zip(&self.tokens) {
            let word = passage.words[token];
            candidates[0] = Side::Output.row_of(word);
            signs[0] = 1.0;
            for ((candidate, sign), &other) in
                candidates[1..].iter_mut().zip(&mut signs[1..]).zip(noise)
            {
                *candidate = Side::Output.row_of(other);
                *sign = sign_of_noise(other, word);
            }
        }
    }

    /// Turns the scores into errors, and returns terms of the loss.
    #[inline(always)]
    fn find_errors<S: Simd>(&mut self, simd: S) -> S::f32s {
        let mut loss = S::f32s::splat(simd, 0.0);
        for at in (0..self.errors.len()).step_by(S::f32s::LEN) {
            let sign = load_padded(simd, &self.signs[at..], 0.0);
            let margin = load_padded(simd, &self.errors[at..], 0.0) * sign;
            // Past 30 the error is nothing, and would only make subnormal numbers.
            let odds_against = math::exp(simd, (-margin).max(-30.0));
            loss += math::ln_1p(simd, odds_against).max(-margin) * sign.abs();
            store_clipped::<S>(sign * odds_against / (odds_against + 1.0), &mut self.errors[at..]);
        }
        loss
    }
}
