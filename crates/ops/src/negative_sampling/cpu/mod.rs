//! The step in two phases. First each passage's gradient is computed against read-only tables.
//! Then each thread adds the gradients of its own range of words, in passage order. That is free
//! of data races, and gives the same bits on any number of threads.

mod gradient;

use std::cell::RefCell;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::{Damping, Passage, Rates, Side, Tables};
use crate::host::Host;
use crate::simd::aligned::{Aligned, LINE, prefetch};
use crate::simd::block::Block;
use crate::simd::rows::Rows;
use crate::simd::vectorized;
use gradient::{Finder, Gradient, Scratch};

/// How many rows ahead of its use a row is fetched.
const AHEAD: usize = 4;

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Both tables in one, with a word's two vectors side by side, each padded to whole blocks.
pub(super) struct Trainer {
    values: Aligned,
    shape: [usize; 2],
    gradients: Vec<Gradient>,
}

impl Trainer {
    /// `None` unless the tuned kernels can work on the tables.
    pub fn of(tables: &Tables) -> Option<Self> {
        let sides = [Host::of(&tables.input)?, Host::of(&tables.output)?];
        let shape = tables.input.dims();
        let mut values = Aligned::default();
        let [words, dim] = shape;
        let width = padded(shape[1]).0;
        values.make_room(2 * words * width);
        for (at, row) in values.chunks_exact_mut(width).take(2 * words).enumerate() {
            row[..dim].copy_from_slice(&sides[at % 2].values()[at / 2 * dim..][..dim]);
        }
        Some(Self { values, shape, gradients: Vec::new() })
    }

    pub fn tables(&self) -> Tables {
        let table = Rows { values: &self.values, width: self.width() };
        let [input, output] = [Side::Input, Side::Output].map(|side| {
            let row = |word| &table.row(side.row_of(word as u32))[..self.shape[1]];
            Host::from_values(Vec::from_iter((0..self.shape[0]).map(row)).concat(), self.shape)
        });
        Tables { input, output }
    }

    fn width(&self) -> usize {
        padded(self.shape[1]).0
    }

    /// Changes the tables, and returns the loss.
    pub fn step(&mut self, passages: &[Passage], rates: Rates, damping: &mut Damping) -> f32 {
        match padded(self.shape[1]).1 {
            7 => self.step_in_blocks::<7>(passages, rates, damping),
            5 => self.step_in_blocks::<5>(passages, rates, damping),
            4 => self.step_in_blocks::<4>(passages, rates, damping),
            _ => self.step_in_blocks::<1>(passages, rates, damping),
        }
    }

    fn step_in_blocks<const N: usize>(
        &mut self,
        passages: &[Passage],
        rates: Rates,
        damping: &mut Damping,
    ) -> f32 {
        let width = self.width();
        let threads = rayon::current_num_threads();
        self.gradients.resize_with(self.gradients.len().max(passages.len()), Gradient::default);
        let table = Rows { values: &self.values, width };
        let find = |(gradient, passage): (&mut Gradient, _)| {
            SCRATCH.with_borrow_mut(
                |scratch| vectorized!(simd => Finder::<_, N> { simd, passage, table, rates }.find(gradient, scratch)),
            )
        };
        let plan = || {
            damping.count(passages);
            cuts(passages, threads)
        };
        let find_all = || self.gradients.par_iter_mut().zip(passages).for_each(find);
        let (cuts, ()) = rayon::join(plan, find_all);

        let mut parts = Vec::new();
        let mut first = 0;
        let mut rest = &mut self.values[..];
        for end in cuts.into_iter().chain([2 * self.shape[0]]) {
            let values;
            (values, rest) = rest.split_at_mut((end - first) * width);
            parts.push(Part { first: std::mem::replace(&mut first, end), values, width });
        }
        let gradients = &self.gradients[..passages.len()];
        let damping = &*damping;
        parts
            .into_par_iter()
            .for_each(|part| vectorized!(simd => part.apply::<_, N>(simd, gradients, damping)));
        gradients.iter().map(|gradient| gradient.loss).sum()
    }
}

/// The width to which rows are padded, and the vectors in each of their blocks.
fn padded(dim: usize) -> (usize, usize) {
    let lines = dim.div_ceil(LINE);
    let sizes = [4, 5, 7].map(|size| (lines.next_multiple_of(size) * LINE, size));
    let tightest = sizes.into_iter().rev().min_by_key(|&(width, _)| width);
    tightest.filter(|_| lines > 2).unwrap_or((lines * LINE, 1))
}

/// The rows at which to cut the table into parts with about equal shares of the updates.
fn cuts(passages: &[Passage], parts: usize) -> Vec<usize> {
    // A token changes two rows, and a noise word one.
    let words =
        passages.iter().flat_map(|p| p.words.iter().step_by(8).chain(p.noise.iter().step_by(16)));
    let mut sample: Vec<u32> = words.copied().collect();
    sample.sort_unstable();
    let parts = parts.min(sample.len());
    (1..parts).map(|part| 2 * sample[part * sample.len() / parts] as usize).collect()
}

/// The table's rows from `first` on.
struct Part<'a> {
    first: usize,
    values: &'a mut [f32],
    width: usize,
}

impl Part<'_> {
    #[inline(always)]
    fn apply<S: Simd, const N: usize>(self, simd: S, gradients: &[Gradient], damping: &Damping) {
        let Self { first, values, width } = self;
        let mut own = Vec::new();
        let rows = values.len() / width;
        for gradient in gradients {
            // The part's own updates, found without a branch to mispredict.
            own.resize(gradient.targets.len(), (0, 0));
            let mut found = 0;
            for (update, &(row, _)) in gradient.targets.iter().enumerate() {
                own[found] = (update, row.wrapping_sub(first));
                found += usize::from(own[found].1 < rows);
            }
            let steps = Rows { values: &gradient.steps, width };
            for (at, &(update, own_row)) in own[..found].iter().enumerate() {
                if let Some(&(update, own_row)) = own[..found].get(at + AHEAD) {
                    prefetch(steps.row(update));
                    prefetch(&values[own_row * width..][..width]);
                }
                let (row, weight) = gradient.targets[update];
                let factor = weight * damping.of(row);
                for block in 0..width / Block::<S, N>::LEN {
                    let column = block * Block::<S, N>::LEN;
                    Block::<S, N>::load(simd, steps.values, update * width + column).add_to(
                        simd,
                        factor,
                        values,
                        own_row * width + column,
                    );
                }
            }
        }
    }
}
