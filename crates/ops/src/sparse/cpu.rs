use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::Pattern;
use crate::simd::rows::{self, Rows};
use crate::simd::vectorized;

/// Entries that are worth a task of their own.
const TASK_ENTRIES: usize = 1 << 16;

pub(super) fn dots(pattern: &Pattern, left: Rows, right: Rows) -> Vec<f32> {
    #[inline(always)]
    fn run<S: Simd>(simd: S, pattern: &Pattern, task: Task, left: Rows, right: Rows) {
        let first = pattern.row(task.rows.start).start;
        for row in task.rows {
            let entries = pattern.row(row);
            let dots = &mut task.output[entries.start - first..entries.end - first];
            rows::dots(simd, left.row(row), right, &pattern.columns()[entries], dots);
        }
    }
    let output_start = |row| pattern.0.offsets[row];
    share_rows(
        pattern,
        output_start,
        |task| vectorized!(simd => run(simd, pattern, task, left, right)),
    )
}

pub(super) fn matmul(pattern: &Pattern, values: &[f32], dense: Rows) -> Vec<f32> {
    #[inline(always)]
    fn run<S: Simd>(simd: S, pattern: &Pattern, task: Task, values: &[f32], dense: Rows) {
        for (row, sum) in task.rows.zip(task.output.chunks_exact_mut(dense.width)) {
            let entries = pattern.row(row);
            rows::blend(simd, dense, &pattern.columns()[entries.clone()], &values[entries], sum);
        }
    }
    let output_start = |row| row * dense.width;
    share_rows(
        pattern,
        output_start,
        |task| vectorized!(simd => run(simd, pattern, task, values, dense)),
    )
}

pub(super) fn spread_rows(pattern: &Pattern, values: &[f32]) -> Vec<f32> {
    let mut spread = Vec::with_capacity(pattern.entries());
    for (row, &value) in values.iter().enumerate() {
        spread.resize(pattern.row(row).end, value);
    }
    spread
}

/// Sums in `f64`, since a sampler compares these sums to far less than their size.
pub(super) fn row_sums(pattern: &Pattern, values: &[f32]) -> Vec<f32> {
    let sum = |row| {
        let mut sums = [0.0; 8];
        for chunk in values[pattern.row(row)].chunks(8) {
            sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums.iter().sum::<f64>() as f32
    };
    (0..pattern.dims()[0]).map(sum).collect()
}

/// Some rows of a pattern, and their part of the result.
struct Task<'a> {
    rows: Range<usize>,
    output: &'a mut [f32],
}

/// Fills a result in parallel tasks of about equal entries. Row `r` starts at `output_start(r)`.
fn share_rows(
    pattern: &Pattern,
    output_start: impl Fn(usize) -> usize,
    work: impl Fn(Task) + Send + Sync,
) -> Vec<f32> {
    let (height, offsets) = (pattern.dims()[0], &pattern.0.offsets);
    let mut result = vec![0.0; output_start(height)];
    let (mut tasks, mut rest, mut start) = (Vec::new(), &mut result[..], 0);
    while start < height {
        let end = offsets.partition_point(|&at| at < offsets[start] + TASK_ENTRIES).min(height);
        let output;
        (output, rest) = rest.split_at_mut(output_start(end) - output_start(start));
        tasks.push(Task { rows: start..end, output });
        start = end;
    }
    tasks.into_par_iter().for_each(work);
    result
}
