use burn::tensor::{Tensor, activation};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::autodiff::DependsOn;
use crate::host::Host;
use crate::simd::{load_padded, math, store_clipped, vectorized};

const TASK_VALUES: usize = 1 << 15;

/// `1 / (1 + exp(-x))`. On the CPU, Burn's own takes one number at a time, on one thread.
pub fn sigmoid<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    let Some(host) = Host::of(&x) else { return activation::sigmoid(x) };
    let [mut values, mut slopes] = [(); 2].map(|()| vec![0.0; host.values().len()]);
    (values.par_chunks_mut(TASK_VALUES).zip(slopes.par_chunks_mut(TASK_VALUES)))
        .zip(host.values().par_chunks(TASK_VALUES))
        .for_each(|((values, slopes), x)| vectorized!(simd => on_host(simd, x, values, slopes)));
    let [values, slopes] = [values, slopes].map(|values| Host::from_values(values, x.dims()));
    values.depends_on(&x, move |gradient| gradient * slopes.clone())
}

#[inline(always)]
fn on_host<S: Simd>(simd: S, x: &[f32], values: &mut [f32], slopes: &mut [f32]) {
    for at in (0..x.len()).step_by(S::f32s::LEN) {
        let odds_against = math::exp(simd, -load_padded(simd, &x[at..], 0.0));
        let value = S::f32s::splat(simd, 1.0) / (odds_against + 1.0);
        store_clipped::<S>(value, &mut values[at..]);
        store_clipped::<S>(value * odds_against * value, &mut slopes[at..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn it_matches_the_definition() {
        let run = |x: Tensor<2>| {
            let value = sigmoid(x.clone());
            [x.grad(&weighted_sum(value.clone()).backward()).unwrap(), value]
        };
        let tasks = sizes_around(TASK_VALUES).map(|size| normal([1, size], 3.0, 0));
        for x in tasks.into_iter().chain([normal([401, 99], 3.0, 0), normal([3, 7], 200.0, 0)]) {
            let expected = run(exact_leaf(&x));
            on_every_path(|device| {
                run(leaf(&x, device))
                    .iter()
                    .zip(&expected)
                    .for_each(|(a, b)| assert_close(a, b, 2e-6));
            });
        }
    }
}
