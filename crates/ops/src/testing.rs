//! What the tests of all operations share.

use std::cell::Cell;

use burn::tensor::{DType, Device, Tensor, TensorData};
use fearless_simd::Level;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed};

use crate::Backend;
use topicspace_run::{standard_normal, stream};

thread_local!(static LEVEL: Cell<Option<Level>> = const { Cell::new(None) });

pub fn level() -> Level {
    LEVEL.get().unwrap_or_else(Level::new)
}

/// A seeded run of a property test.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Sizes that just miss, just fill or just pass one or two blocks of this size.
pub fn around(block: usize) -> impl Strategy<Value = usize> {
    proptest::sample::select(sizes_around(block).to_vec())
}

/// All the sizes of [`around`].
pub fn sizes_around(block: usize) -> [usize; 6] {
    [block - 1, block, block + 1, 2 * block - 1, 2 * block, 2 * block + 1]
}

/// Runs a check on every backend that is built in, and on the CPU with every instruction set.
pub fn on_every_path(check: impl Fn(&Device) + Sync) {
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_avx2().map(Level::Avx2), Some(Level::baseline())].into_iter().flatten());
    for level in levels {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
        let pool = pool.start_handler(move |_| LEVEL.set(Some(level))).build().unwrap();
        pool.install(|| check(&Device::flex()));
    }
    Backend::built_in().skip(1).for_each(|backend| check(&backend.device().unwrap()));
}

/// Seeded normal values on the CPU.
pub fn normal<const D: usize>(shape: [usize; D], sd: f32, seed: u64) -> Tensor<D> {
    let mut random = stream(seed, "test", &shape.map(|size| size as u64));
    let values = standard_normal(&mut random).map(|z| z * sd).take(shape.iter().product());
    Tensor::from_data(TensorData::new(values.collect(), shape), &Device::flex())
}

/// A copy on `device` whose gradient is kept.
pub fn leaf<const D: usize>(tensor: &Tensor<D>, device: &Device) -> Tensor<D> {
    Tensor::from_data(tensor.to_data(), &device.clone().autodiff()).require_grad()
}

/// An `f64` copy whose gradient is kept. It takes the portable definitions.
pub fn exact_leaf<const D: usize>(tensor: &Tensor<D>) -> Tensor<D> {
    tensor.clone().cast(DType::F64).autodiff().require_grad()
}

/// A sum with unequal weights, whose gradient tests every element's.
pub fn weighted_sum<const D: usize>(tensor: Tensor<D>) -> Tensor<1> {
    let weights = normal(tensor.dims(), 1.0, 99).to_data();
    let weights = Tensor::<D>::from_data(weights, &tensor.device()).cast(tensor.dtype());
    (tensor * weights).sum()
}

pub fn values<const D: usize>(tensor: &Tensor<D>) -> Vec<f64> {
    tensor.clone().try_into_vec_as().unwrap()
}

/// Every element must be within `tolerance`, relative to the largest expected one or to 1.
#[track_caller]
pub fn assert_close<const D: usize>(found: &Tensor<D>, expected: &Tensor<D>, tolerance: f64) {
    assert_eq!(found.dims(), expected.dims());
    let expected = values(expected);
    let allowed = tolerance * expected.iter().fold(1.0, |size: f64, value| size.max(value.abs()));
    for (at, (found, expected)) in values(found).into_iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= allowed, "element {at} is {found}, not {expected}");
    }
}
