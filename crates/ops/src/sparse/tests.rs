use burn::tensor::{DType, Device, Tensor};
use proptest::prelude::*;

use super::{Pattern, cpu, portable};
use crate::testing::*;
use crate::{matrix, to_vec, vector};

const COLUMNS: usize = 23;

/// Every operation's value and the gradients of their sum, each flattened.
fn run(
    operations: impl Fn(Tensor<1>, Tensor<2>, Tensor<2>) -> Vec<Tensor<1>>,
    entries: Tensor<1>,
    left: Tensor<2>,
    right: Tensor<2>,
) -> Vec<Tensor<1>> {
    let mut results = operations(entries.clone(), left.clone(), right.clone());
    let gradients =
        results.iter().cloned().map(weighted_sum).reduce(Tensor::add).unwrap().backward();
    results.push(entries.grad(&gradients).unwrap());
    results.extend([left, right].map(|t| t.grad(&gradients).unwrap().flatten(0, 1)));
    results
}

fn sparse(
    pattern: &Pattern,
    entries: Tensor<1>,
    left: Tensor<2>,
    right: Tensor<2>,
) -> Vec<Tensor<1>> {
    vec![
        pattern.dots(left.clone(), right.clone()),
        pattern.matmul(entries.clone(), right.clone()).flatten(0, 1),
        pattern.transposed_matmul(entries.clone(), left.clone()).flatten(0, 1),
        pattern.row_sums(entries),
        pattern.spread_rows(left.sum_dim(1).squeeze_dim(1)),
        pattern.spread_columns(right.sum_dim(1).squeeze_dim(1)),
    ]
}

/// The same through one-hot matrices, differentiated by Burn itself.
fn dense(
    pattern: &Pattern,
    entries: Tensor<1>,
    left: Tensor<2>,
    right: Tensor<2>,
) -> Vec<Tensor<1>> {
    let one_hot = |picks: Vec<u32>, width: usize| {
        let ones =
            picks.iter().flat_map(|&pick| (0..width).map(move |at| f32::from(at == pick as usize)));
        matrix(ones.collect(), [picks.len(), width], &Device::flex()).cast(DType::F64)
    };
    let rows = one_hot(pattern.rows().collect(), pattern.dims()[0]);
    let columns = one_hot(pattern.columns().to_vec(), COLUMNS);
    let whole = rows.clone().transpose().matmul(columns.clone() * entries.unsqueeze_dim(1));
    let by_row = rows.matmul(left.clone());
    let by_column = columns.matmul(right.clone());
    let results = [
        (by_row.clone() * by_column.clone()).sum_dim(1),
        whole.clone().matmul(right),
        whole.clone().transpose().matmul(left),
        whole.sum_dim(1),
        by_row.sum_dim(1),
        by_column.sum_dim(1),
    ];
    results.map(|result| result.flatten(0, 1)).into()
}

fn check(rows: Vec<Vec<u32>>, width: usize, scale: f32) {
    let pattern = Pattern::from_rows(rows, COLUMNS);
    let entries = normal([pattern.entries()], scale, 1);
    let left = normal([pattern.dims()[0], width], 1.0, 2);
    let right = normal([COLUMNS, width], 1.0, 3);
    let exact = |f: fn(&Pattern, _, _, _) -> _| {
        run(
            |a, b, c| f(&pattern, a, b, c),
            exact_leaf(&entries),
            exact_leaf(&left),
            exact_leaf(&right),
        )
    };
    let portable = exact(sparse);
    portable.iter().zip(&exact(dense)).for_each(|(a, b)| assert_close(a, b, 1e-10));
    on_every_path(|device| {
        let entries = leaf(&entries, device);
        let left = leaf(&left, device);
        let right = leaf(&right, device);
        let found = run(|a, b, c| sparse(&pattern, a, b, c), entries, left, right);
        found.iter().zip(&portable).for_each(|(a, b)| assert_close(a, b, 2e-5));
    });
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn kernels_match_the_definition(
        mut rows in prop::collection::vec(prop::collection::vec(0..COLUMNS as u32, 0..6), 1..12),
        width in prop_oneof![1..20usize, 1..130usize],
        scale in prop::sample::select(vec![1e-20, 1.0, 1e20]),
    ) {
        rows[0].push(0);
        check(rows, width, scale);
    }

    /// A GPU sums a row in pieces of 256, and a CPU holds 2, 4 or 7 vectors of up to 16 lanes.
    #[test]
    fn they_match_at_the_edges_of_pieces_and_blocks(
        lengths in prop::collection::vec(prop_oneof![around(8), around(256)], 1..4),
        width in prop_oneof![around(16), around(32), around(7 * 16), around(384)],
    ) {
        check(rows_of(lengths), width, 1.0);
    }
}

fn rows_of(lengths: impl IntoIterator<Item = usize>) -> Vec<Vec<u32>> {
    let row = |length| (0..length).map(|at| (at % COLUMNS) as u32).collect();
    lengths.into_iter().map(row).collect()
}

#[test]
fn the_edges_of_tasks() {
    for entries in sizes_around(cpu::TASK_ENTRIES) {
        // In one row, the rounding of so long an `f32` sum would pass the tolerance.
        let sixteenths = [(entries - 1) / 16; 16];
        check(rows_of(sixteenths.into_iter().chain([(entries - 1) % 16, 1, 0, 3])), 2, 1.0);
    }
}

#[test]
fn the_edges_of_the_portable_chunks() {
    let width = 2048;
    for entries in sizes_around(portable::CHUNK_VALUES / width).into_iter().take(3) {
        check(rows_of([entries - 5, 5]), width, 1.0);
    }
}

#[test]
fn the_edges_of_stripes() {
    let width = 512;
    for columns in sizes_around(cpu::STRIPE_VALUES / width) {
        // Every fourth column of 140 rows is enough reuse for stripes.
        let row = |row: u32| (row % 4..columns as u32).step_by(4);
        let pattern = Pattern::from_rows((0..140).map(row), columns);
        let values = normal([pattern.entries()], 1.0, 0);
        let dense = normal([columns, width], 1.0, 1);
        let found = pattern.matmul(values.clone(), dense.clone());
        assert_close(&found, &portable::matmul(&pattern, values, dense), 2e-5);
    }
}

#[test]
fn a_matrix_of_several_tasks_with_empty_rows_at_both_ends() {
    check(rows_of([0, 30_000, 70_000, 0, 5, 20_000, 0]), 5, 1.0);
}

#[test]
fn row_sums_do_not_lose_small_terms() {
    let mut entries = vec![1.0; 1001];
    entries[0] = 2f32.powi(24);
    let sums = Pattern::from_rows([[0; 1001]], 1).row_sums(vector(entries, &Device::flex()));
    assert_eq!(to_vec(sums), [2f32.powi(24) + 1000.0]);
}

/// Otherwise the tests above would pass on the portable definitions.
#[test]
#[cfg(feature = "wgpu")]
fn the_gpu_kernels_take_over_and_spare_a_shared_table() {
    let device = crate::Backend::Wgpu.device().unwrap();
    let pattern = Pattern::from_rows([[1], [1]], 2);
    let values = vector(vec![2.0, 3.0], &device);
    let table = Tensor::ones([2, 1], &device);
    assert!(super::gpu::dots(&pattern, &table, &table).is_some());
    assert!(super::gpu::row_sums(&pattern, &values).is_some());
    let sum = super::gpu::add_to_rows(&pattern, table.clone(), &values, &table).unwrap();
    assert_eq!([to_vec(sum), to_vec(table)], [[1.0, 6.0], [1.0, 1.0]]);
}

#[test]
fn stripes_change_no_bit_whether_rows_are_sorted_or_not() {
    let row = |row: u32| (0..200).map(move |at| (at * 15 + row * (1 + row % 2 * at)) % 3000);
    let values = normal([600 * 200], 1.0, 0);
    let dense = normal([3000, 229], 1.0, 1);
    let product = |rows: u32| {
        let values = values.clone().narrow(0, 0, 200 * rows as usize);
        to_vec(Pattern::from_rows((0..rows).map(row), 3000).matmul(values, dense.clone()))
    };
    assert!(product(600).starts_with(&product(50)));
}
