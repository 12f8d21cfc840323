//! Made-up work for each kernel, by which devices are checked and timed.

use std::time::{Duration, Instant};

use burn::tensor::{DType, Device, Tensor};
use rand::RngExt;
use topicspace_run::{Random, standard_normal, stream};

use crate::{
    NegativeSampling, Passage, Pattern, Rates, Tables, log_normalizer, log_rising_factorial,
    matrix, to_vec,
};

const WORDS: usize = 20_000;
const DIM: usize = 100;
/// A document's tokens.
const LENGTH: usize = 128;
/// The documents of a step of CBOW.
const STEP_DOCUMENTS: usize = 16;

/// A hot operation, on documents of 128 tokens over 20,000 words of 100 dimensions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// [`log_normalizer`], and its gradient by the points.
    Normalizer,
    /// [`Pattern::dots`], and its gradient by the rows, which is [`Pattern::matmul`].
    SparseProducts,
    /// [`log_rising_factorial`], and its gradient.
    RisingFactorial,
    /// [`NegativeSampling::step`].
    EmbeddingUpdate,
}

/// A workload whose inputs lie ready on a device.
pub struct Task {
    /// How much a run does, in the workload's [`unit`](Workload::unit).
    pub work: f64,
    /// Starts a run, and returns its results.
    pub run: Box<dyn FnMut() -> Vec<Tensor<1>>>,
}

/// How a device does at a workload.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    /// The largest difference from the portable definition in `f64`, as a share of the largest value.
    pub error: f32,
    /// The work done in a second.
    pub rate: f64,
}

impl Measurement {
    /// Whether the error is no more than rounding.
    pub fn agrees(&self) -> bool {
        self.error < 1e-4
    }
}

impl Workload {
    /// Every workload.
    pub const ALL: [Self; 4] =
        [Self::Normalizer, Self::SparseProducts, Self::RisingFactorial, Self::EmbeddingUpdate];

    /// What people call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Normalizer => "log-normaliser",
            Self::SparseProducts => "sparse products",
            Self::RisingFactorial => "log rising factorial",
            Self::EmbeddingUpdate => "embedding update",
        }
    }

    /// What its work is counted in.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Normalizer | Self::SparseProducts => "GFLOP",
            Self::RisingFactorial => "M values",
            Self::EmbeddingUpdate => "M tokens",
        }
    }

    /// Checks a device, and times it on as many documents as it takes in a moment.
    pub fn measure(self, device: &Device) -> Measurement {
        const MOMENT: Duration = Duration::from_millis(25);
        let [found, expected] =
            [(device, DType::F32), (&Device::flex(), DType::F64)].map(|(device, dtype)| {
                (self.task_in(dtype, STEP_DOCUMENTS, device).run)().into_iter().map(to_vec)
            });
        let error = |(found, expected): (Vec<f32>, Vec<f32>)| {
            let gaps = found.iter().zip(&expected).map(|(found, expected)| found - expected);
            largest(gaps) / largest(expected.iter().copied())
        };
        let error = largest(found.zip(expected).map(error));
        let mut rate = 0.0;
        for documents in [64, 512, 4096] {
            let mut task = self.task(documents, device);
            // The first run may compile a kernel.
            let times = [(); 4].map(|()| task.time(device));
            let best = times.into_iter().min().unwrap_or_default();
            rate = f64::max(rate, task.work / best.as_secs_f64());
            if best > MOMENT {
                break;
            }
        }
        Measurement { error, rate }
    }

    /// The workload on this many documents.
    pub fn task(self, documents: usize, device: &Device) -> Task {
        self.task_in(DType::F32, documents, device)
    }

    fn task_in(self, dtype: DType, documents: usize, device: &Device) -> Task {
        let mut random = stream(0, "workload", &[]);
        let mut normal = |shape: [usize; 2], sd: f32| {
            let values = standard_normal(&mut random).take(shape[0] * shape[1]).map(|z| z * sd);
            matrix(values.collect(), shape, device).cast(dtype)
        };
        let mut random = stream(0, "workload words", &[]);
        let tokens = documents * LENGTH;
        match self {
            Self::Normalizer => {
                let words = normal([WORDS, DIM], 0.1);
                let bias = normal([WORDS, 1], 1.0).squeeze_dim(1);
                let forward = move |points| log_normalizer(points, words.clone(), bias.clone());
                Task::with_gradient(
                    (4 * documents * WORDS * DIM) as f64 / 1e9,
                    normal([documents, DIM], 1.0),
                    forward,
                )
            }
            Self::SparseProducts => {
                let pattern =
                    Pattern::from_rows((0..documents).map(|_| zipf(LENGTH, &mut random)), WORDS);
                let words = normal([WORDS, DIM], 0.1);
                let forward = move |points| pattern.dots(points, words.clone());
                Task::with_gradient(
                    (4 * tokens * DIM) as f64 / 1e9,
                    normal([documents, DIM], 1.0),
                    forward,
                )
            }
            Self::RisingFactorial => {
                let counts = (normal([tokens, 1], 2.0).abs().floor() + 1.0).squeeze_dim(1);
                let forward = move |log_alpha| log_rising_factorial(log_alpha, counts.clone());
                Task::with_gradient(
                    tokens as f64 / 1e6,
                    normal([tokens, 1], 3.0).squeeze_dim(1),
                    forward,
                )
            }
            Self::EmbeddingUpdate => {
                let [input, output] = [(); 2].map(|()| normal([WORDS, DIM], 0.1));
                let mut trainer = NegativeSampling::new(Tables { input, output }, 4.0);
                let passages = Vec::from_iter((0..documents).map(|_| passage(&mut random)));
                // The first step comes again, so that its update shows in a loss.
                let run = move || {
                    let steps = passages
                        .chunks(STEP_DOCUMENTS)
                        .chain(passages.chunks(STEP_DOCUMENTS).take(1));
                    steps
                        .map(|step| trainer.step(step, Rates { input: 0.25, output: 0.025 }))
                        .collect()
                };
                Task {
                    work: (tokens + STEP_DOCUMENTS.min(documents) * LENGTH) as f64 / 1e6,
                    run: Box::new(run),
                }
            }
        }
    }
}

impl Task {
    fn with_gradient<const D: usize>(
        work: f64,
        input: Tensor<D>,
        forward: impl Fn(Tensor<D>) -> Tensor<1> + 'static,
    ) -> Self {
        let run = move || {
            let leaf = input.clone().autodiff().require_grad();
            let value = forward(leaf.clone());
            let gradient = leaf.grad(&value.clone().sum().backward());
            gradient.map(|gradient| gradient.reshape([-1])).into_iter().chain([value]).collect()
        };
        Self { work, run: Box::new(run) }
    }

    /// The time of a run, until the device has finished it.
    pub fn time(&mut self, device: &Device) -> Duration {
        let began = Instant::now();
        let _results = (self.run)();
        device.sync().map_or(Duration::MAX, |()| began.elapsed())
    }
}

/// The largest magnitude. NaN is the largest of all.
fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

/// Words whose frequency falls as one over their rank, as in text without its stop words.
fn zipf(count: usize, random: &mut Random) -> Vec<u32> {
    const STOP_WORDS: f32 = 50.0;
    let word = |share: f32| STOP_WORDS * ((WORDS as f32 / STOP_WORDS).powf(share) - 1.0);
    (0..count).map(|_| word(random.random()) as u32).collect()
}

fn passage(random: &mut Random) -> Passage {
    let window = |at: u32| at.saturating_sub(5)..(at + 6).min(LENGTH as u32);
    let words = zipf(LENGTH, random);
    let noise = zipf(LENGTH / 8 * 5, random);
    Passage { words, windows: (0..LENGTH as u32).map(window).collect(), noise, negatives: 5 }
}
