//! The step in two phases. First each passage's gradient is computed against read-only tables.
//! Then each thread adds the gradients of its own range of words, in passage order. That is free
//! of data races, and gives the same bits on any number of threads.
//!
//! Contexts are differences of running sums, and their gradients running sums of differences, so
//! the cost of a token does not grow with the window.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::{Damping, Passage, Rates};
use crate::simd::rows::{self, Rows};
use crate::simd::{load_padded, math, store_clipped, vectorized};

pub(super) struct Step<'a> {
    pub passages: &'a [Passage],
    pub width: usize,
    pub rates: Rates,
    pub damping: &'a Damping,
}

impl Step<'_> {
    /// Changes the input and output tables, and returns the loss.
    pub fn take(&self, [input, output]: [&mut [f32]; 2], workspaces: &mut Vec<Workspace>) -> f32 {
        workspaces.resize_with(workspaces.len().max(self.passages.len()), Workspace::default);
        let tables = [&*input, &*output].map(|values| Rows { values, width: self.width });
        (workspaces.par_iter_mut().zip(self.passages))
            .for_each(|(work, passage)| vectorized!(simd => work.gradient(simd, passage, tables)));

        let workspaces = &workspaces[..self.passages.len()];
        self.split(input, output)
            .into_par_iter()
            .for_each(|part| vectorized!(simd => self.apply(simd, part, workspaces)));
        workspaces.iter().map(|work| work.loss).sum()
    }

    /// Cuts both tables into a part for each thread, with about equal shares of the updates.
    fn split<'a>(&self, mut input: &'a mut [f32], mut output: &'a mut [f32]) -> Vec<Part<'a>> {
        let words = self
            .passages
            .iter()
            .flat_map(|p| p.words.iter().step_by(16).chain(&p.noise[..4.min(p.noise.len())]));
        let mut sample: Vec<u32> = words.copied().collect();
        sample.sort_unstable();
        let count = rayon::current_num_threads().min(sample.len());
        let cuts = (1..count).map(|part| sample[part * sample.len() / count] as usize);
        let (mut parts, mut first) = (Vec::new(), 0);
        for end in cuts.chain([input.len() / self.width]) {
            let (own_input, own_output);
            (own_input, input) = input.split_at_mut((end - first) * self.width);
            (own_output, output) = output.split_at_mut((end - first) * self.width);
            parts.push(Part { first, input: own_input, output: own_output });
            first = end;
        }
        parts
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, part: Part, workspaces: &[Workspace]) {
        let Rates { input, output } = self.rates;
        let mut own = Vec::new();
        for (passage, work) in self.passages.iter().zip(workspaces) {
            let rows = |values| Rows { values, width: self.width };
            part.select(&passage.words, self.width, &mut own);
            for &(token, word) in &own {
                let (damping, at) = (self.damping.of(word), (word - part.first) * self.width);
                let error = work.errors[token * (passage.negatives + 1)];
                add(
                    simd,
                    &mut part.input[at..],
                    input * damping[0],
                    rows(&work.running).row(token),
                );
                add(
                    simd,
                    &mut part.output[at..],
                    output * damping[1] * error,
                    rows(&work.means).row(token),
                );
            }
            part.select(&passage.noise, self.width, &mut own);
            for &(slot, word) in &own {
                let (damping, at) = (self.damping.of(word), (word - part.first) * self.width);
                add(
                    simd,
                    &mut part.output[at..],
                    output * damping[1],
                    rows(&work.noise_steps).row(slot),
                );
            }
        }
    }
}

/// The rows of both tables from word `first` on.
struct Part<'a> {
    first: usize,
    input: &'a mut [f32],
    output: &'a mut [f32],
}

impl Part<'_> {
    /// Lists the positions and numbers of the part's own words, without a branch to mispredict.
    #[inline(always)]
    fn select(&self, words: &[u32], width: usize, own: &mut Vec<(usize, usize)>) {
        own.resize(words.len(), (0, 0));
        let (size, mut found) = (self.input.len() / width, 0);
        for (position, &word) in words.iter().enumerate() {
            own[found] = (position, word as usize);
            found += usize::from((word as usize).wrapping_sub(self.first) < size);
        }
        own.truncate(found);
    }
}

/// One passage's gradient, in buffers that are kept from step to step.
#[derive(Default)]
pub(super) struct Workspace {
    /// First the running sums of the tokens' input vectors; in the end their steps.
    running: Vec<f32>,
    /// Each token's mean context.
    means: Vec<f32>,
    /// Each token's own word, then its noise words.
    candidates: Vec<u32>,
    /// 1 for the token's word, -1 for noise, and 0 for noise that equals the word.
    signs: Vec<f32>,
    /// First each candidate's score; in the end its label less its probability.
    errors: Vec<f32>,
    noise_steps: Vec<f32>,
    loss: f32,
}

impl Workspace {
    #[inline(always)]
    fn gradient<S: Simd>(&mut self, simd: S, passage: &Passage, [input, output]: [Rows; 2]) {
        self.list_candidates(passage);
        self.average_contexts(simd, passage, input);
        self.find_errors(simd, passage, output);
        self.push_noise(simd, passage, output.width);
        self.pull_contexts(simd, passage, output);
    }

    #[inline(always)]
    fn list_candidates(&mut self, passage: &Passage) {
        let each = passage.negatives + 1;
        self.candidates.resize(passage.words.len() * each, 0);
        self.signs.resize(self.candidates.len(), 0.0);
        let slots = self.candidates.chunks_exact_mut(each).zip(self.signs.chunks_exact_mut(each));
        let groups = passage.noise.chunks_exact(passage.negatives).cycle();
        for ((candidates, signs), (&word, noise)) in slots.zip(passage.words.iter().zip(groups)) {
            (candidates[0], signs[0]) = (word, 1.0);
            for (slot, &other) in noise.iter().enumerate() {
                (candidates[slot + 1], signs[slot + 1]) =
                    (other, if other == word { 0.0 } else { -1.0 });
            }
        }
    }

    #[inline(always)]
    fn average_contexts<S: Simd>(&mut self, simd: S, passage: &Passage, input: Rows) {
        let (width, tokens) = (input.width, passage.words.len());
        self.running.resize((tokens + 1) * width, 0.0);
        self.means.resize(tokens * width, 0.0);
        self.running[..width].fill(0.0);
        for (token, &word) in passage.words.iter().enumerate() {
            let (before, after) = self.running[token * width..][..2 * width].split_at_mut(width);
            let terms = vectors(simd, before).zip(vectors(simd, input.row(word as usize)));
            for (sum, (before, word)) in after.chunks_exact_mut(S::f32s::LEN).zip(terms) {
                (before + word).store_slice(sum);
            }
        }
        let running = Rows { values: &self.running, width };
        for (token, mean) in self.means.chunks_exact_mut(width).enumerate() {
            let window = &passage.windows[token];
            let share = 1.0 / (window.len() - 1) as f32;
            let ends = vectors(simd, running.row(window.start as usize))
                .zip(vectors(simd, running.row(window.end as usize)));
            let terms = ends.zip(vectors(simd, input.row(passage.words[token] as usize)));
            for (mean, ((start, end), own)) in mean.chunks_exact_mut(S::f32s::LEN).zip(terms) {
                ((end - start - own) * share).store_slice(mean);
            }
        }
    }

    #[inline(always)]
    fn find_errors<S: Simd>(&mut self, simd: S, passage: &Passage, output: Rows) {
        let each = passage.negatives + 1;
        self.errors.resize(self.candidates.len(), 0.0);
        let scored = self.candidates.chunks_exact(each).zip(self.errors.chunks_exact_mut(each));
        for (mean, (candidates, scores)) in self.means.chunks_exact(output.width).zip(scored) {
            rows::dots(simd, mean, output, candidates, scores);
        }
        let mut loss = S::f32s::splat(simd, 0.0);
        for at in (0..self.errors.len()).step_by(S::f32s::LEN) {
            let sign = load_padded(simd, &self.signs[at..], 0.0);
            let margin = load_padded(simd, &self.errors[at..], 0.0) * sign;
            // Past 30 the error is nothing, and would only make subnormal numbers.
            let odds_against = math::exp(simd, (-margin).max(-30.0));
            loss += math::ln_1p(simd, odds_against).max(-margin) * sign.abs();
            store_clipped::<S>(sign * odds_against / (odds_against + 1.0), &mut self.errors[at..]);
        }
        self.loss = loss.reduce_sum();
    }

    /// Sums each noise word's step over the tokens of its group.
    #[inline(always)]
    fn push_noise<S: Simd>(&mut self, simd: S, passage: &Passage, width: usize) {
        self.noise_steps.resize(passage.noise.len() * width, 0.0);
        let means = Rows { values: &self.means, width };
        let (mut members, mut weights) = (Vec::new(), Vec::new());
        for (group, steps) in
            self.noise_steps.chunks_exact_mut(passage.negatives * width).enumerate()
        {
            members.clear();
            members.extend((group as u32..passage.words.len() as u32).step_by(passage.groups()));
            weights.resize(members.len(), 0.0);
            for (slot, step) in steps.chunks_exact_mut(width).enumerate() {
                for (weight, &token) in weights.iter_mut().zip(&members) {
                    *weight = self.errors[token as usize * (passage.negatives + 1) + slot + 1];
                }
                rows::blend(simd, means, &members, &weights, step);
            }
        }
    }

    /// Gives each token the pulls of all the windows that it stands in.
    #[inline(always)]
    fn pull_contexts<S: Simd>(&mut self, simd: S, passage: &Passage, output: Rows) {
        let (width, each) = (output.width, passage.negatives + 1);
        let mut pull = vec![0.0; width];
        self.running.fill(0.0);
        let errors = self.candidates.chunks_exact(each).zip(self.errors.chunks_exact(each));
        for (token, (window, (candidates, errors))) in
            passage.windows.iter().zip(errors).enumerate()
        {
            rows::blend(simd, output, candidates, errors, &mut pull);
            let share = 1.0 / (window.len() - 1) as f32;
            let (start, end) = (window.start as usize, window.end as usize);
            for (edge, sign) in [(start, 1.0), (token, -1.0), (token + 1, 1.0), (end, -1.0)] {
                add(simd, &mut self.running[edge * width..], sign * share, &pull);
            }
        }
        for token in 1..passage.words.len() {
            let (before, after) = self.running[(token - 1) * width..].split_at_mut(width);
            add(simd, after, 1.0, before);
        }
    }
}

#[inline(always)]
fn vectors<S: Simd>(simd: S, row: &[f32]) -> impl Iterator<Item = S::f32s> {
    row.chunks_exact(S::f32s::LEN).map(
        #[inline(always)]
        move |lanes| S::f32s::from_slice(simd, lanes),
    )
}

/// Adds `factor` times `row` to the start of `sum`.
#[inline(always)]
fn add<S: Simd>(simd: S, sum: &mut [f32], factor: f32, row: &[f32]) {
    for (sum, row) in sum[..row.len()].chunks_exact_mut(S::f32s::LEN).zip(vectors(simd, row)) {
        row.mul_add(factor, S::f32s::from_slice(simd, sum)).store_slice(sum);
    }
}
