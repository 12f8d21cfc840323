//! Exact search for the largest dot products.

use burn::tensor::Tensor;
use rayon::prelude::*;
use topicspace_ops::to_vec;

/// Queries and keys are taken in tiles of this size, so that no queries-by-keys matrix exists.
const TILE: [usize; 2] = [256, 2048];
/// Products that are compared with the leaders at once.
const RUN: usize = 32;

/// For each row of `queries` `[n, d]`, the `count` rows of `keys` `[m, d]` that have the largest
/// dot product with it: their numbers and those products, the largest first.
pub(crate) fn largest_products(
    queries: Tensor<2>,
    keys: Tensor<2>,
    count: usize,
) -> Vec<Vec<(u32, f32)>> {
    let keys = keys.split(TILE[1], 0);
    let search = |queries: Tensor<2>| {
        let mut leaders = vec![Leaders::new(count); queries.dims()[0]];
        for (tile, keys) in keys.iter().enumerate() {
            let products = to_vec(queries.clone().matmul(keys.clone().transpose()));
            for (leaders, row) in leaders.iter_mut().zip(products.chunks(keys.dims()[0])) {
                leaders.offer(tile * TILE[1], row);
            }
        }
        leaders.into_iter().map(Leaders::finish)
    };
    queries.split(TILE[0], 0).into_par_iter().flat_map_iter(search).collect()
}

/// The `count` largest values and their positions, the largest first.
pub(crate) fn largest(values: &[f32], count: usize) -> Vec<(u32, f32)> {
    let mut leaders = Leaders::new(count);
    leaders.offer(0, values);
    leaders.finish()
}

/// The largest values so far. Of equal ones, the earliest.
#[derive(Clone)]
struct Leaders {
    count: usize,
    found: Vec<(u32, f32)>,
    to_beat: f32,
}

impl Leaders {
    fn new(count: usize) -> Self {
        Self { count, found: Vec::new(), to_beat: f32::NEG_INFINITY }
    }

    fn offer(&mut self, first: usize, values: &[f32]) {
        for (run, start) in values.chunks(RUN).zip((first as u32..).step_by(RUN)) {
            // Most runs hold no leader, and this test has no branch, so it becomes SIMD.
            if run.iter().fold(false, |any, &value| any | (value > self.to_beat)) {
                let numbered = (start..).zip(run.iter().copied());
                self.found.extend(numbered.filter(|&(_, value)| value > self.to_beat));
                if self.found.len() / 2 >= self.count {
                    self.prune();
                    self.to_beat = self.found.last().map_or(f32::INFINITY, |&(_, value)| value);
                }
            }
        }
    }

    fn prune(&mut self) {
        self.found.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.found.truncate(self.count);
    }

    fn finish(mut self) -> Vec<(u32, f32)> {
        self.prune();
        self.found.shrink_to_fit();
        self.found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::RngExt;
    use topicspace_ops::{Backend, matrix};

    use super::*;

    /// Sizes that just miss, just fill or just pass one or two blocks.
    fn around(block: usize) -> impl Strategy<Value = usize> {
        (1..=2usize, 0..=2usize).prop_map(move |(blocks, past)| blocks * block - 1 + past)
    }

    fn check(queries: usize, keys: usize, count: usize) {
        let mut random = topicspace_run::stream(0, "test", &[]);
        let keys = Vec::from_iter((0..keys).map(|_| random.random_range(-99..99) as f32));
        let queries = Vec::from_iter([1.0, -2.0, 3.0].into_iter().cycle().take(queries));
        for backend in Backend::built_in() {
            let device = &backend.device().unwrap();
            let [left, right] =
                [&queries, &keys].map(|it| matrix(it.clone(), [it.len(), 1], device));
            let found = largest_products(left, right, count);
            assert_eq!(found.len(), queries.len());
            for at in [0, queries.len() - 1] {
                let mut all = Vec::from_iter((0..).zip(keys.iter().map(|key| key * queries[at])));
                all.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
                all.truncate(count);
                assert_eq!(found[at], all);
            }
        }
    }

    #[test]
    fn any_number_of_leaders_can_be_asked_for() {
        for count in [0, 1, 40, usize::MAX] {
            check(TILE[0] + 2, TILE[1] + 77, count);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_a_full_sort_across_tiles_and_ties(
            queries in prop_oneof![1..4usize, around(TILE[0])],
            keys in prop_oneof![around(RUN), around(TILE[1])],
            count in 1..70usize,
        ) {
            check(queries, keys, count);
        }
    }
}
