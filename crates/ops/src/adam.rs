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
pub fn parallel_adam(config: &AdamConfig) -> ModuleOptimizer {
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
        let tasks = if table.device() == Device::flex() {
            table.shape().num_elements().div_ceil(BLOCK_VALUES)
        } else {
            1
        };
        let mut states = states.into_iter().flat_map(|states| states.blocks);
        let blocks = table.chunk(tasks, 0).into_iter().zip(gradient.chunk(tasks, 0));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, normal};

    #[test]
    fn its_steps_are_those_of_burns_adam() {
        fn three_steps(optimizer: impl Optimizer) -> Tensor<2> {
            let step = |(table, state), seed| {
                optimizer.step(0.1, table, normal([1001, 70], 1.0, seed), state)
            };
            (1..=3).fold((normal([1001, 70], 1.0, 0), None), step).0
        }
        let adam = AdamConfig::new().build();
        assert_close(&three_steps(InBlocks(adam.clone())), &three_steps(adam), 1e-7);
    }
}
