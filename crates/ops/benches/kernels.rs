//! The kernels on every backend that is built in, beside the `gemm` crate on large matrices.
//! An element of throughput is a floating-point operation, a value or a token.

use criterion::{BenchmarkId, Criterion, Throughput};
use topicspace_ops::{Backend, Workload};

/// Documents in one call: a batch of the CPU's sampler, which takes one core, and many.
const SIZES: [usize; 2] = [32, 2048];

fn kernels(criterion: &mut Criterion) {
    for workload in Workload::ALL {
        let mut group = criterion.benchmark_group(workload.name());
        let unit = if workload.unit() == "GFLOP" { 1e9 } else { 1e6 };
        for backend in Backend::built_in() {
            let Ok(device) = backend.device() else { continue };
            for documents in SIZES {
                let mut task = workload.task(documents, &device);
                group.throughput(Throughput::Elements((task.work * unit) as u64));
                group.bench_function(BenchmarkId::new(backend.name(), documents), |bencher| {
                    bencher.iter(|| task.time(&device));
                });
            }
        }
    }
}

/// The rate that the log-normaliser is measured against.
#[allow(unsafe_code, reason = "gemm takes raw pointers")]
fn large_matrices(criterion: &mut Criterion) {
    const SIDE: usize = 2048;
    let left = vec![0.5f32; SIDE * SIDE];
    let right = vec![0.25; SIDE * SIDE];
    let mut product = vec![0.0; SIDE * SIDE];
    let mut group = criterion.benchmark_group("gemm");
    group.throughput(Throughput::Elements(2 * (SIDE as u64).pow(3)));
    for (name, threads) in
        [("one core", gemm::Parallelism::None), ("all cores", gemm::Parallelism::Rayon(0))]
    {
        let out = product.as_mut_ptr();
        let a = left.as_ptr();
        let b = right.as_ptr();
        let stride = SIDE as isize;
        // SAFETY: each matrix holds SIDE by SIDE numbers with these strides, and only `product` is written.
        #[rustfmt::skip]
        let multiply = || unsafe {
            gemm::gemm(
                SIDE, SIDE, SIDE, out, stride, 1, false, a, stride, 1, b, stride, 1,
                0.0, 1.0, false, false, false, threads,
            );
        };
        group.bench_function(name, |bencher| bencher.iter(multiply));
    }
}

fn main() {
    let seconds = std::time::Duration::from_secs;
    let criterion = Criterion::default().sample_size(10).warm_up_time(seconds(1));
    let mut criterion = criterion.measurement_time(seconds(2)).configure_from_args();
    large_matrices(&mut criterion);
    kernels(&mut criterion);
    criterion.final_summary();
}
