use burn::tensor::{Tensor, TensorData};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use topicspace_corpus::Corpus;
use topicspace_ops::{NegativeSampling, Passage, Rates, Tables, to_vec};
use topicspace_run::{Cancelled, InvalidSetting, Random, Run};

use crate::passages::PassageSampler;
use crate::{Cbow, CbowConfig, CbowSettings};

const STAGE: &str = "cbow";
/// Documents are cut into spans of at most this many tokens, which are shuffled every epoch.
const SPAN_TOKENS: usize = 256;
/// Spans are joined until a passage has this many tokens.
const PASSAGE_TOKENS: usize = 128;
/// The most passages in a step. Small corpora take fewer, so that an epoch still has many steps.
const BATCH_PASSAGES: usize = 16;
const LEAST_STEPS_PER_EPOCH: usize = 200;
/// Steps whose passages are drawn together, and whose losses are read back together.
const STEPS_PER_ROUND: usize = 64;
/// A word with more updates than this in one step has them scaled down to this many.
const UPDATES_PER_STEP: f32 = 4.0;

/// Why CBOW could not be trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Setting(#[from] InvalidSetting),

    #[error(transparent)]
    Cancelled(#[from] Cancelled),

    #[error(
        "no document has two words, so no word has a context to learn from; \
         lower `tokens.min_count` or use longer documents"
    )]
    NoContexts,

    #[error("CBOW diverged in epoch {epoch}; lower `cbow.learning_rate` from {rate}")]
    Diverged { epoch: usize, rate: f32 },
}

/// The result of [`train`].
#[derive(Debug, Clone)]
pub struct Trained {
    /// The trained module.
    pub model: Cbow,
    /// The mean loss of a token, in each epoch.
    pub losses: Vec<f64>,
}

/// Trains vectors of length `dim` for the corpus's words, by stochastic gradient descent.
pub fn train(
    corpus: &Corpus,
    dim: usize,
    settings: &CbowSettings,
    run: &Run,
) -> Result<Trained, Error> {
    topicspace_run::check("dim", dim, 1..=usize::MAX)?;
    settings.validate()?;
    let mut spans = spans(corpus);
    let sampler = PassageSampler::new(&corpus.vocabulary().frequencies(), settings);
    let sampler = sampler.filter(|_| !spans.is_empty()).ok_or(Error::NoContexts)?;
    let epochs = settings.epochs_for(corpus.token_count());

    let batch = (passages(&spans).len() / LEAST_STEPS_PER_EPOCH).clamp(1, BATCH_PASSAGES);
    let (tables, mut losses) = match run.resume::<([TensorData; 2], _)>(STAGE) {
        Some((saved, losses)) => {
            let [input, output] = saved.map(|data| Tensor::from_data(data, &run.device));
            (Tables { input, output }, losses)
        }
        None => {
            let config = CbowConfig::new(corpus.vocabulary().len(), dim);
            (config.init(&mut run.stream("cbow start", &[]), &run.device).tables(), Vec::new())
        }
    };
    let mut optimizer = NegativeSampling::new(tables, UPDATES_PER_STEP);

    run.progress.begin("Training word vectors", epochs * spans.len());
    for epoch in 0..epochs {
        spans.shuffle(&mut run.stream("cbow order", &[epoch as u64]));
        if epoch < losses.len() {
            run.advance(spans.len())?;
            continue;
        }
        let plan = passages(&spans);
        let mut loss = MeanLoss::default();
        for (round, parts) in plan.chunks(batch * STEPS_PER_ROUND).enumerate() {
            let random = run.stream("cbow passage", &[epoch as u64, round as u64]);
            let drawn = draw(&sampler, parts, random);
            let mut step_losses = Vec::new();
            for (step, passages) in drawn.chunks(batch).enumerate() {
                let passed = (round * STEPS_PER_ROUND + step) * batch;
                let done = (epoch as f32 + passed as f32 / plan.len() as f32) / epochs as f32;
                step_losses.push(optimizer.step(passages, rates(settings, done)));
            }
            loss.add(step_losses, drawn.iter().map(|passage| passage.words.len()).sum());
            run.advance(parts.iter().map(|spans| spans.len()).sum())?;
        }
        // Vectors of zero lose ln 2 on each word, so far more than that is a runaway.
        if !(0.0..10.0 * (settings.negative + 1) as f64).contains(&loss.mean()) {
            return Err(Error::Diverged { epoch: epoch + 1, rate: settings.learning_rate });
        }
        tracing::debug!("CBOW epoch {} of {epochs}: loss {:.4}", epoch + 1, loss.mean());
        run.progress.measure("CBOW loss", loss.mean());
        losses.push(loss.mean());
        run.checkpoint(STAGE, || {
            let Tables { input, output } = optimizer.tables();
            ([input, output].map(Tensor::into_data), &losses)
        });
    }
    Ok(Trained { model: Cbow::from_tables(optimizer.tables()), losses })
}

/// The documents in near-equal parts, leaving out those too short to have a context.
fn spans(corpus: &Corpus) -> Vec<&[u32]> {
    let documents = corpus.tokens().iter().filter(|tokens| tokens.len() > 1);
    documents.flat_map(|t| t.chunks(t.len().div_ceil(t.len().div_ceil(SPAN_TOKENS)))).collect()
}

/// Consecutive spans that together make a passage.
fn passages<'a>(spans: &'a [&'a [u32]]) -> Vec<&'a [&'a [u32]]> {
    let mut tokens = 0;
    let is_last = |span: &&[u32]| {
        tokens += span.len();
        tokens >= PASSAGE_TOKENS && std::mem::take(&mut tokens) > 0
    };
    spans.split_inclusive(is_last).collect()
}

/// Samples each passage from a stream of its own, and drops those that subsampling has emptied.
fn draw(sampler: &PassageSampler, parts: &[&[&[u32]]], mut random: Random) -> Vec<Passage> {
    let streams: Vec<Random> = parts.iter().map(|_| random.fork()).collect();
    (parts.par_iter().zip(streams))
        .map(|(spans, mut stream)| sampler.sample(spans, &mut stream))
        .filter(|passage| !passage.words.is_empty())
        .collect()
}

/// The rates when this share of the training is done.
///
/// Averaging divides a context word's gradient by the size of the context, which is about the
/// window. Its rate makes up for that.
fn rates(settings: &CbowSettings, done: f32) -> Rates {
    let output = settings.learning_rate * (1.0 - done).max(1e-4);
    Rates { input: output * settings.window as f32, output }
}

/// Sums in `f64`, since an `f32` sum stops growing after 2²⁴ terms.
#[derive(Default)]
struct MeanLoss {
    sum: f64,
    tokens: usize,
}

impl MeanLoss {
    fn add(&mut self, step_losses: Vec<Tensor<1>>, tokens: usize) {
        if tokens > 0 {
            self.sum += to_vec(Tensor::cat(step_losses, 0)).into_iter().map(f64::from).sum::<f64>();
            self.tokens += tokens;
        }
    }

    fn mean(&self) -> f64 {
        self.sum / self.tokens.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_more_than_two_to_the_24_losses_is_right() {
        let mut loss = MeanLoss::default();
        let round = 1 << 20;
        for _ in 0..40 {
            loss.add(vec![Tensor::full([round], 0.75, &Run::default().device)], round);
        }
        assert_eq!(loss.mean(), 0.75);
    }
}
