use std::ops::Range;

use burn::tensor::{Int, Tensor};

use super::Pattern;
use crate::host::indices;
use crate::scatter::add_rows;

/// The most gathered numbers held at once.
pub(super) const CHUNK_VALUES: usize = 1 << 22;

pub(super) fn dots(pattern: &Pattern, left: Tensor<2>, right: Tensor<2>) -> Tensor<1> {
    let dots = chunks(pattern, &left).map(|(_, rows, columns)| {
        (left.clone().select(0, rows) * right.clone().select(0, columns)).sum_dim(1).squeeze_dim(1)
    });
    Tensor::cat(dots.collect(), 0)
}

pub(super) fn matmul(pattern: &Pattern, values: Tensor<1>, dense: Tensor<2>) -> Tensor<2> {
    let zeros =
        Tensor::zeros([pattern.dims()[0], dense.dims()[1]], (&dense.device(), dense.dtype()));
    chunks(pattern, &dense).fold(zeros, |product, (entries, rows, columns)| {
        let terms =
            dense.clone().select(0, columns) * values.clone().slice(entries).unsqueeze_dim(1);
        add_rows(product, rows, terms)
    })
}

pub(super) fn add_to_rows(
    pattern: &Pattern,
    table: Tensor<2>,
    values: Tensor<1>,
    dense: Tensor<2>,
) -> Tensor<2> {
    chunks(pattern, &dense).fold(table, |table, (entries, rows, columns)| {
        let terms = dense.clone().select(0, rows) * values.clone().slice(entries).unsqueeze_dim(1);
        add_rows(table, columns, terms)
    })
}

pub(super) fn row_sums(pattern: &Pattern, values: Tensor<1>) -> Tensor<1> {
    let device = values.device();
    let zeros = Tensor::zeros([pattern.dims()[0]], (&device, values.dtype()));
    add_rows(zeros, pattern.row_picks().on(&device), values)
}

/// Runs of entries, with their rows and columns, short enough to gather rows as wide as `like`'s.
fn chunks(
    pattern: &Pattern,
    like: &Tensor<2>,
) -> impl Iterator<Item = (Range<usize>, Tensor<1, Int>, Tensor<1, Int>)> {
    let length = CHUNK_VALUES.div_ceil(like.dims()[1]);
    let device = like.device();
    let mut rows = pattern.rows();
    pattern.columns().chunks(length).enumerate().map(move |(chunk, columns)| {
        let entries = chunk * length..chunk * length + columns.len();
        let rows = indices(rows.by_ref().take(length), &device);
        (entries, rows, indices(columns.iter().copied(), &device))
    })
}
