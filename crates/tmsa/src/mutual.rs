//! Algorithm 1, and each of its halves alone.

use burn::tensor::Tensor;
use topicspace_corpus::{Corpus, Counts};
use topicspace_run::{Cancelled, Run};

use crate::words::{Trainer, svd_start};
use crate::{
    Autoencoder, AutoencoderConfig, AutoencoderSettings, Error, FittedTopics, Guide, Input, Round,
    TopicLearner, TopicSettings, Topics,
};

/// What the two halves have learned.
#[derive(Debug, Clone)]
pub struct Learned {
    /// `[V, d]`, centred and with a mean square of 1.
    pub word_vectors: Tensor<2>,
    /// The autoencoder whose codes they are.
    pub autoencoder: Autoencoder,
    /// The topics, unless their count was 0.
    pub topics: Option<FittedTopics>,
}

/// Algorithm 1: in each round the topics learn over the word vectors, and then guide the
/// autoencoder that makes them. `counts` are the corpus's.
pub fn learn_together(
    corpus: &Corpus,
    counts: &Counts,
    dim: usize,
    settings: &AutoencoderSettings,
    topic_settings: &TopicSettings,
    run: &Run,
) -> Result<Learned, Error> {
    let input = read_input(corpus, counts, settings, run)?;
    let mut trainer = Trainer::new(&input, dim, settings, run);
    run.cancel.check()?;
    let mut word_vectors = trainer.model().word_vectors(&input);
    let mut learner = (topic_settings.count != Some(0))
        .then(|| TopicLearner::new(word_vectors.clone(), counts, topic_settings, run))
        .transpose()?;
    run.advance(1)?;

    run.progress.begin("Training the autoencoder", settings.epochs * settings.steps);
    let mut rounds = 0;
    let mut settled = false;
    while rounds < settings.epochs
        && !(settled && settings.min_epochs.is_some_and(|least| rounds >= least))
    {
        let guide = learner.as_ref().and_then(|learner| {
            Guide::new(settings.guidance, learner.model(), learner.expected_counts(), &input)
        });
        let losses;
        (trainer, losses) = trainer.epoch(guide.as_ref(), run)?;
        rounds += 1;
        tracing::debug!(
            "round {rounds}: reconstruction, weight decay, sparsity and guidance {losses:.5?}"
        );
        run.progress.measure("Reconstruction loss", f64::from(losses[0]));
        word_vectors = trainer.model().word_vectors(&input);
        if let Some(learner) = &mut learner {
            if settings.feedback {
                learner.set_word_vectors(word_vectors.clone());
            }
            settled = topic_round(learner, rounds, topic_settings, run);
        }
    }
    let autoencoder = trainer.model();
    drop(trainer);
    let topics =
        learner.map(|learner| settle(learner, rounds, settled, topic_settings, run)).transpose()?;
    Ok(Learned { word_vectors, autoencoder, topics })
}

/// Learns topics over fixed `word_vectors` `[V, d]`, from any source.
pub fn fit_topics(
    word_vectors: Tensor<2>,
    counts: &Counts,
    settings: &TopicSettings,
    run: &Run,
) -> Result<FittedTopics, Error> {
    run.progress.begin("Starting the topics", 1);
    let learner = TopicLearner::new(word_vectors, counts, settings, run)?;
    run.advance(1)?;
    Ok(settle(learner, 0, false, settings, run)?)
}

/// Finds the documents' shares of given topics, and describes each. They keep their order.
pub fn describe_topics(
    topics: Topics,
    counts: &Counts,
    settings: &TopicSettings,
    run: &Run,
) -> Result<FittedTopics, Error> {
    settings.validate()?;
    run.cancel.check()?;
    Ok(TopicLearner::of(topics, counts, settings, run).describe())
}

/// The word vectors `[V, d]` of the autoencoder's start from an SVD, with no training.
pub fn svd_vectors(
    corpus: &Corpus,
    counts: &Counts,
    dim: usize,
    settings: &AutoencoderSettings,
    run: &Run,
) -> Result<Tensor<2>, Error> {
    let input = read_input(corpus, counts, settings, run)?;
    let config = AutoencoderConfig::new(dim, settings.sparsity, settings.decoder);
    let vectors = svd_start(&input, &config, run).word_vectors(&input);
    run.advance(1)?;
    Ok(vectors)
}

/// The first of two steps that start the word vectors.
fn read_input(
    corpus: &Corpus,
    counts: &Counts,
    settings: &AutoencoderSettings,
    run: &Run,
) -> Result<Input, Error> {
    settings.validate()?;
    run.progress.begin("Starting the word vectors", 2);
    let input = Input::new(corpus, counts, settings, run);
    run.advance(1)?;
    Ok(input)
}

/// Goes on from round `done` with the word vectors fixed, until the topics have settled.
fn settle(
    mut learner: TopicLearner,
    mut done: usize,
    mut settled: bool,
    settings: &TopicSettings,
    run: &Run,
) -> Result<FittedTopics, Cancelled> {
    let left = settings.rounds.saturating_sub(done);
    run.progress.begin("Learning the topics", left + 1);
    while !settled && done < settings.rounds {
        done += 1;
        settled = topic_round(&mut learner, done, settings, run);
        run.advance(1)?;
    }
    let topics = learner.finish();
    run.advance(settings.rounds.saturating_sub(done) + 1)?;
    Ok(topics)
}

/// Makes round number `number` of the topic half, and says whether the topics have settled.
fn topic_round(
    learner: &mut TopicLearner,
    number: usize,
    settings: &TopicSettings,
    run: &Run,
) -> bool {
    let Round { bound, change } = learner.round();
    tracing::debug!("round {number}: bound {bound:.5} for each token, topic change {change:.4}");
    run.progress.measure("Topic bound", bound);
    run.progress.measure("Topic change", f64::from(change));
    change < settings.tolerance
}
