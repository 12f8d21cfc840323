//! Sparse products on a GPU, with a thread for each number of the result. No two threads write to
//! one place, so the results are repeatable.

use burn::cubecl::{self, prelude::*};

use super::{Pattern, Picks};
use crate::gpu::Buffer;

type Vector = burn::Tensor<1>;
type Matrix = burn::Tensor<2>;

/// The most terms that one thread sums. Longer rows are summed in pieces, and then the pieces.
const PIECE: usize = 256;

/// Where the pieces start, for each pass of summing. The last pass has a piece for each row.
pub(super) fn passes(offsets: &[usize]) -> Vec<Picks> {
    let mut starts = Vec::new();
    let mut pieces_before = vec![0];
    for row in offsets.windows(2) {
        starts.extend((row[0]..row[1].max(row[0] + 1)).step_by(PIECE).map(|start| start as u32));
        pieces_before.push(starts.len());
    }
    starts.extend(offsets.last().map(|&end| end as u32));
    let later = if starts.len() > offsets.len() { passes(&pieces_before) } else { Vec::new() };
    std::iter::once(starts.into()).chain(later).collect()
}

pub(super) fn dots(pattern: &Pattern, left: &Matrix, right: &Matrix) -> Option<Vector> {
    let device = left.device().without_autodiff();
    let width = left.dims()[1];
    let left = Buffer::of(left)?;
    let right = Buffer::of(right)?;
    let rows = Buffer::of_indices(pattern.row_picks().on(&device))?;
    let columns = Buffer::of_indices(pattern.0.columns.on(&device))?;
    let dots = left.blank([pattern.entries()]);
    let (cubes, threads) = dots.grid();
    let [a, b, c, d, e] = [&rows, &columns, &left, &right, &dots].map(Buffer::argument);
    dots_kernel::launch(left.client(), cubes, threads, a, b, c, d, e, width);
    Some(dots.into_tensor())
}

pub(super) fn matmul(pattern: &Pattern, values: &Vector, dense: &Matrix) -> Option<Matrix> {
    let device = dense.device().without_autodiff();
    let width = dense.dims()[1];
    let values = Buffer::of(values)?;
    let dense = Buffer::of(dense)?;
    let (first, later) = pattern.passes().split_first()?;
    let starts = Buffer::of_indices(first.on(&device))?;
    let columns = Buffer::of_indices(pattern.0.columns.on(&device))?;
    let pieces = dense.blank([first.len() - 1, width]);
    let (cubes, threads) = pieces.grid();
    let [a, b, c, d, e] = [&starts, &columns, &values, &dense, &pieces].map(Buffer::argument);
    blend_kernel::launch(dense.client(), cubes, threads, a, b, c, d, e, width);
    sum_pieces(later, pieces.into_tensor())
}

pub(super) fn row_sums(pattern: &Pattern, values: &Vector) -> Option<Vector> {
    let column = Buffer::of(values)?.into_tensor::<1>().unsqueeze_dim(1);
    Some(sum_pieces(pattern.passes(), column)?.squeeze_dim(1))
}

fn sum_pieces(passes: &[Picks], terms: Matrix) -> Option<Matrix> {
    passes.iter().try_fold(terms, |terms, starts| {
        let shape = [starts.len() - 1, terms.dims()[1]];
        let starts = Buffer::of_indices(starts.on(&terms.device()))?;
        let terms = Buffer::of(&terms)?;
        let sums = terms.blank(shape);
        let (cubes, threads) = sums.grid();
        let [a, b, c] = [&starts, &terms, &sums].map(Buffer::argument);
        sum_kernel::launch(terms.client(), cubes, threads, a, b, c, shape[1]);
        Some(sums.into_tensor())
    })
}

/// Sums the terms of each row that has any, and adds that to the row. Returns the table as an error
/// if it is not on a GPU.
pub(super) fn add_to_rows(
    pattern: &Pattern,
    table: Matrix,
    values: &Vector,
    dense: &Matrix,
) -> Result<Matrix, Box<Matrix>> {
    let prepare = || {
        let buffer = Buffer::of(&table)?;
        let (transposed, sources) = pattern.sort_by_column();
        let touched = (0..transposed.dims()[0]).filter(|&row| !transposed.row(row).is_empty());
        let terms =
            touched.clone().map(|row| transposed.columns()[transposed.row(row)].iter().copied());
        let sums =
            matmul(&Pattern::from_rows(terms, pattern.dims()[0]), &sources.of(values), dense)?;
        let touched =
            Picks::from(Vec::from_iter(touched.map(|row| row as u32))).on(&table.device());
        Some((buffer, Buffer::of_indices(touched)?, Buffer::of(&sums)?))
    };
    let Some((buffer, touched, sums)) = prepare() else { return Err(Box::new(table)) };
    // With no other owner, the table changes where it lies.
    drop(table);
    let table = buffer.into_owned();
    let (cubes, threads) = sums.grid();
    let [a, b, c] = [&touched, &sums, &table].map(Buffer::argument);
    add_kernel::launch(table.client(), cubes, threads, a, b, c, dense.dims()[1]);
    Ok(table.into_tensor())
}

#[cube(launch)]
fn dots_kernel(
    rows: &[u32],
    columns: &[u32],
    left: &[f32],
    right: &[f32],
    dots: &mut [f32],
    width: usize,
) {
    if ABSOLUTE_POS < dots.len() {
        let row = rows[ABSOLUTE_POS] as usize * width;
        let column = columns[ABSOLUTE_POS] as usize * width;
        let mut dot = 0.0f32;
        for axis in 0..width {
            dot += left[row + axis] * right[column + axis];
        }
        dots[ABSOLUTE_POS] = dot;
    }
}

#[cube(launch)]
fn blend_kernel(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    dense: &[f32],
    sums: &mut [f32],
    width: usize,
) {
    if ABSOLUTE_POS < sums.len() {
        let piece = ABSOLUTE_POS / width;
        let mut sum = 0.0f32;
        for entry in starts[piece] as usize..starts[piece + 1] as usize {
            sum += values[entry] * dense[columns[entry] as usize * width + ABSOLUTE_POS % width];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

#[cube(launch)]
fn sum_kernel(starts: &[u32], terms: &[f32], sums: &mut [f32], width: usize) {
    if ABSOLUTE_POS < sums.len() {
        let piece = ABSOLUTE_POS / width;
        let mut sum = 0.0f32;
        for term in starts[piece] as usize..starts[piece + 1] as usize {
            sum += terms[term * width + ABSOLUTE_POS % width];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

#[cube(launch)]
fn add_kernel(rows: &[u32], sums: &[f32], table: &mut [f32], width: usize) {
    if ABSOLUTE_POS < sums.len() {
        table[rows[ABSOLUTE_POS / width] as usize * width + ABSOLUTE_POS % width] +=
            sums[ABSOLUTE_POS];
    }
}
