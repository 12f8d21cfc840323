use burn::optim::{
    Adam, AdamConfig, AdamState, LearningRate, ModuleOptimizer, Optimizer, RecordState, StateSink,
    StateSource, join_index,
};
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;

/// The numbers in a block, whose dozen operations then stay in the cache.
const BLOCK_VALUES: usize = 1 << 15;

/// Burn's Adam, which on the CPU steps a large table in blocks of rows, on every core.
/// As with [`AdamConfig::build`], gradients are not clipped.
pub(super) fn parallel_adam(config: &AdamConfig) -> ModuleOptimizer {
    InBlocks(config.build()).into()
}

#[derive(Clone)]
struct InBlocks(Adam);

#[derive(Clone)]
struct States<const D: usize> {
    blocks: Vec<AdamState<D>>,
}

impl<const D: usize> RecordState for States<D> {
    fn state_flatten(&self, prefix: &str, out: &mut StateSink) {
        for (at, state) in self.blocks.iter().enumerate() {
            state.state_flatten(&join_index(prefix, at), out);
        }
    }

    fn state_unflatten(prefix: &str, source: &mut StateSource, device: &Device) -> Option<Self> {
        let block = |at| AdamState::state_unflatten(&join_index(prefix, at), source, device);
        Some(Self { blocks: (0..).map_while(block).collect() })
    }
}

impl Optimizer for InBlocks {
    type State<const D: usize> = States<D>;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        table: Tensor<D>,
        gradient: Tensor<D>,
        states: Option<States<D>>,
    ) -> (Tensor<D>, Option<States<D>>) {
        // Not `chunk`, which reads past the end unless the rows far outnumber the chunks.
        let height = block_height(&table);
        let blocks = table.split(height, 0).into_iter().zip(gradient.split(height, 0));
        let mut states = states.into_iter().flat_map(|states| states.blocks);
        let (rows, states): (Vec<_>, Vec<_>) =
            Vec::from_iter(blocks.map(|block| (block, states.next())))
                .into_par_iter()
                .map(|((rows, gradient), state)| self.0.step(rate, rows, gradient, state))
                .unzip();
        (Tensor::cat(rows, 0), Option::from_iter(states).map(|blocks| States { blocks }))
    }

    fn to_device<const D: usize>(states: States<D>, device: &Device) -> States<D> {
        States {
            blocks: states.blocks.into_iter().map(|state| Adam::to_device(state, device)).collect(),
        }
    }
}

/// The rows in each block but the last. Off the CPU there is one block.
fn block_height<const D: usize>(table: &Tensor<D>) -> usize {
    let rows = table.dims()[0];
    if table.device() != Device::flex() {
        return rows;
    }
    rows.div_ceil(table.shape().num_elements().div_ceil(BLOCK_VALUES))
}

#[cfg(test)]
mod tests {
    use burn::tensor::TensorData;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use topicspace_run::{standard_normal, stream};

    use super::*;

    fn normal<const D: usize>(shape: [usize; D], seed: u64) -> Tensor<D> {
        let mut random = stream(seed, "test", &[]);
        let values = standard_normal(&mut random).take(shape.iter().product()).collect();
        Tensor::from_data(TensorData::new(values, shape), &Device::flex())
    }

    fn around_a_block() -> impl Strategy<Value = usize> {
        (1..=2usize, 0..=2usize).prop_map(|(blocks, past)| blocks * BLOCK_VALUES - 1 + past)
    }

    fn check<const D: usize>(shape: [usize; D]) {
        fn two_steps<const D: usize>(optimizer: impl Optimizer, shape: [usize; D]) -> Tensor<D> {
            let step =
                |(table, state), seed| optimizer.step(0.1, table, normal(shape, seed), state);
            (1..=2).fold((normal(shape, 0), None), step).0
        }
        let adam = AdamConfig::new().build();
        let gaps = (two_steps(InBlocks(adam.clone()), shape) - two_steps(adam, shape)).abs();
        assert!(gaps.lower_equal_elem(1e-7).all().into_scalar::<bool>());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// From many rows in a block, to more blocks than a block has rows, to rows wider than one.
        #[test]
        fn its_steps_are_those_of_burns_adam(
            rows in prop_oneof![1..40usize, 1..2000usize],
            values in prop_oneof![around_a_block(), 1..30 * BLOCK_VALUES],
        ) {
            check([rows, values.div_ceil(rows)]);
        }

        #[test]
        fn so_are_its_steps_on_a_vector(length in around_a_block()) {
            check([length]);
        }
    }

    #[test]
    fn the_weights_of_a_large_corpus_at_300_dimensions() {
        check([42_895, 300]);
    }
}
