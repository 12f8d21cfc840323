use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::Pattern;
use crate::simd::aligned::{LINE, prefetch};
use crate::simd::rows::{self, Rows};
use crate::simd::vectorized;

/// Entries that are worth a task of their own.
pub(super) const TASK_ENTRIES: usize = 1 << 16;
/// The numbers in a stripe of a dense factor, which stays in the cache.
pub(super) const STRIPE_VALUES: usize = 1 << 19;
/// Stripes pay if a task has this many entries for each column, and a row as many in each stripe.
const REUSE: usize = 8;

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
        TASK_ENTRIES,
        output_start,
        |task| vectorized!(simd => run(simd, pattern, task, left, right)),
    )
}

/// A large product goes through the dense factor in stripes of rows, so that each is fetched once
/// for a whole task. Every row's terms are added in their order, so the stripes change no bit.
pub(super) fn matmul(pattern: &Pattern, values: &[f32], dense: Rows) -> Vec<f32> {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        pattern: &Pattern,
        task: Task,
        values: &[f32],
        dense: Rows,
        stripes: usize,
    ) {
        let mut left = Vec::from_iter(task.rows.map(|row| pattern.row(row)));
        for stripe in 1..=stripes {
            let limit = (pattern.dims()[1] * stripe / stripes) as u32;
            for (row, sum) in task.output.chunks_exact_mut(dense.width).enumerate() {
                // A stripe takes a few entries of each row, which the processor cannot foresee.
                if let Some(coming) = left.get(row + 4).filter(|_| stripes > 1) {
                    let coming = coming.start..coming.end.min(coming.start + 3 * LINE);
                    prefetch(&pattern.columns()[coming.clone()]);
                    prefetch(&values[coming]);
                }
                let entries = &mut left[row];
                let columns = &pattern.columns()[entries.clone()];
                let within = match stripe < stripes {
                    true => columns.iter().take_while(|&&column| column < limit).count(),
                    false => columns.len(),
                };
                if within > 0 {
                    rows::blend(simd, dense, &columns[..within], &values[entries.clone()], sum);
                    entries.start += within;
                }
            }
        }
    }
    let [height, width] = pattern.dims();
    let entries = pattern.entries();
    let (stripes, task_entries) = match entries / (REUSE * width) {
        0..4 => (1, TASK_ENTRIES),
        tasks => {
            let stripes =
                dense.values.len().div_ceil(STRIPE_VALUES).min(entries.div_ceil(REUSE * height));
            (stripes, (entries / tasks.min(4 * rayon::current_num_threads())).max(TASK_ENTRIES))
        }
    };
    let output_start = |row| row * dense.width;
    share_rows(
        pattern,
        task_entries,
        output_start,
        |task| vectorized!(simd => run(simd, pattern, task, values, dense, stripes)),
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
    task_entries: usize,
    output_start: impl Fn(usize) -> usize,
    work: impl Fn(Task) + Send + Sync,
) -> Vec<f32> {
    let height = pattern.dims()[0];
    let offsets = &pattern.0.offsets;
    let mut result = vec![0.0; output_start(height)];
    let mut tasks = Vec::new();
    let mut rest = &mut result[..];
    let mut start = 0;
    while start < height {
        let end = offsets.partition_point(|&at| at < offsets[start] + task_entries).min(height);
        let output;
        (output, rest) = rest.split_at_mut(output_start(end) - output_start(start));
        tasks.push(Task { rows: start..end, output });
        start = end;
    }
    tasks.into_par_iter().with_max_len(1).for_each(work);
    result
}
