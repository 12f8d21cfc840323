//! Variational EM for the topics.

use burn::module::Param;
use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_mcmc::find_mode;
use topicspace_ops::{PrincipalAxes, Sparse, matrix, to_vec, unit_rows};
use topicspace_run::{Run, check};

use super::clusters::clusters;
use super::documents::{Beliefs, FIRST_UPDATES, assigned_counts, lifts};
use super::summary::summarize;
use super::{FittedTopics, TopicSettings, Topics};
use crate::Error;

/// Updates of the documents' shares in each round.
const ROUND_UPDATES: usize = 3;
const NEWTON_STEPS: usize = 8;
/// With damping, no document weighs more than this many of median length.
const LONGEST: f32 = 8.0;

/// What a round of learning did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Round {
    /// The variational bound for each token, less the log-likelihood under the words' frequencies.
    pub bound: f64,
    /// The share of a topic's probability that moved to other words, as a mean over the topics.
    pub change: f32,
}

/// Topics while they are learned.
pub struct TopicLearner<'a> {
    model: Topics,
    whitening: Whitening,
    beliefs: Beliefs,
    /// How much of each word goes to each topic, `[V, K]`.
    expected_counts: Tensor<2>,
    /// β after the last round.
    distributions: Tensor<2>,
    occurrences: Sparse,
    document_weights: Vec<f32>,
    counts: &'a Counts,
    settings: &'a TopicSettings,
}

impl<'a> TopicLearner<'a> {
    /// Starts from clusters of the documents. `word_vectors` is `[V, d]`, and every word occurs.
    pub fn new(
        word_vectors: Tensor<2>,
        counts: &'a Counts,
        settings: &'a TopicSettings,
        run: &Run,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let [words, dim] = word_vectors.dims();
        let count = settings.count_for(counts)?;
        check("topics.count", count, 1..=usize::MAX)?;
        let occurrences = occurrences(counts, words, settings, run);
        let totals = occurrences.pattern().row_sums(occurrences.values()).clamp_min(1e-12);

        let clusters = clusters(word_vectors.clone(), counts, count, run);
        run.cancel.check()?;
        let identity = Tensor::eye(count, &run.device);
        let expected_counts = occurrences.matmul(clusters.transposed().matmul(identity));
        let origin = Tensor::zeros([count, dim], &run.device);
        let model = Topics::new(origin, word_vectors, totals.clone() / totals.sum());
        let mut learner =
            Self { expected_counts, ..Self::with(model, occurrences, counts, settings) };
        learner.update_topics(3 * NEWTON_STEPS);
        learner.update_documents(FIRST_UPDATES);
        learner.distributions = learner.model.word_distributions();
        Ok(learner)
    }

    /// Starts from these topics.
    pub(crate) fn of(
        model: Topics,
        counts: &'a Counts,
        settings: &'a TopicSettings,
        run: &Run,
    ) -> Self {
        let occurrences = occurrences(counts, model.word_vectors.dims()[0], settings, run);
        Self::with(model, occurrences, counts, settings)
    }

    fn with(
        model: Topics,
        occurrences: Sparse,
        counts: &'a Counts,
        settings: &'a TopicSettings,
    ) -> Self {
        let shape = [model.word_vectors.dims()[0], model.topic_vectors.dims()[0]];
        let device = model.word_vectors.device();
        Self {
            whitening: Whitening::of(&model),
            beliefs: Beliefs::new(counts, shape, settings, &device),
            distributions: model.word_distributions(),
            model,
            expected_counts: Tensor::zeros(shape, &device),
            occurrences,
            document_weights: document_weights(counts, settings),
            counts,
            settings,
        }
    }

    /// The topics as they stand.
    pub fn model(&self) -> &Topics {
        &self.model
    }

    /// How much of each word goes to each topic, `[V, K]`.
    pub fn expected_counts(&self) -> Tensor<2> {
        self.expected_counts.clone()
    }

    /// Moves to other word vectors. The topic vectors catch up in the next round.
    pub fn set_word_vectors(&mut self, word_vectors: Tensor<2>) {
        self.model.word_vectors = Param::from_tensor(unit_rows(word_vectors));
        self.whitening = Whitening::of(&self.model);
    }

    /// Updates the topics and then the documents. With fixed word vectors the bound never falls.
    pub fn round(&mut self) -> Round {
        self.update_topics(NEWTON_STEPS);
        let lifts = self.update_documents(ROUND_UPDATES);
        let bounds = self.beliefs.bounds(&lifts).into_iter().zip(&self.document_weights);
        let bound: f64 = bounds.map(|(bound, weight)| f64::from(bound * weight)).sum();
        let tokens: f64 =
            to_vec(self.expected_counts().sum_dim(1)).into_iter().map(f64::from).sum();
        let before = std::mem::replace(&mut self.distributions, self.model.word_distributions());
        let moved = (before - self.distributions.clone()).abs().sum_dim(1).mean() / 2.0;
        Round { bound: bound / tokens, change: moved.into_scalar() }
    }

    /// The topics, numbered by falling share.
    pub fn finish(self) -> FittedTopics {
        self.describe().by_falling_share()
    }

    /// Infers the shares afresh, as those of a new document would be, and describes each topic.
    pub(crate) fn describe(mut self) -> FittedTopics {
        self.beliefs.forget();
        self.update_documents(FIRST_UPDATES);
        summarize(self.model, self.beliefs.shares(), self.expected_counts, self.counts)
    }

    /// The E step. Returns the lifts that it used.
    fn update_documents(&mut self, updates: usize) -> Tensor<2> {
        let lifts = lifts(self.model.forward());
        self.beliefs.update(&lifts, updates);
        self.expected_counts =
            assigned_counts(&self.occurrences, lifts.clone(), self.beliefs.topic_factors());
        lifts
    }

    /// The M step (Eq. 4.4 and 4.5): each topic climbs `Σ_w n_wk log β_kw`, which is concave.
    fn update_topics(&mut self, steps: usize) {
        let Self { model, whitening, .. } = self;
        // A trace of the whole corpus sends a topic with no words to the origin.
        let trace = model.log_frequencies.val().exp().unsqueeze_dim::<2>(1) * 1e-6;
        let counts = (self.expected_counts.clone() + trace).transpose();
        let mean_words = counts.clone().matmul(model.word_vectors.val()) / counts.sum_dim(1);
        let radius = self.settings.radius;
        let topics_at = |white: Tensor<2>| {
            let excess = (white.clone().square().sum_dim(1) / radius.powi(2)).clamp_min(1.0).sqrt();
            (white / excess).matmul(whitening.to_topics.clone())
        };
        let objective = |white| {
            let topics = topics_at(white);
            (topics.clone() * mean_words.clone()).sum_dim(1).squeeze_dim(1) + model.offsets(topics)
        };
        let start = model.topic_vectors.val().matmul(whitening.from_topics.clone());
        let best = find_mode(&objective, start.clone(), &start.ones_like(), steps);
        model.topic_vectors = Param::from_tensor(topics_at(best));
    }
}

/// The basis in which the words vary equally in all directions. The topics' ball is round in it,
/// and the M step's Hessian starts as the identity.
struct Whitening {
    from_topics: Tensor<2>,
    to_topics: Tensor<2>,
}

impl Whitening {
    fn of(model: &Topics) -> Self {
        let principal =
            PrincipalAxes::of(model.word_vectors.val(), model.log_frequencies.val().exp());
        let (sds, inverses) = principal.sds_and_inverses();
        let axes = principal.axes;
        let scaled = |by| axes.clone() * matrix(by, [1, axes.dims()[1]], &axes.device());
        Self { from_topics: scaled(sds), to_topics: scaled(inverses).transpose() }
    }
}

/// The weighted counts, `[V, N]`, each times its document's weight.
fn occurrences(counts: &Counts, words: usize, settings: &TopicSettings, run: &Run) -> Sparse {
    let row = |(document, weight): (usize, f32)| {
        counts.entries(document).map(move |(word, n)| (word, weight * settings.weigh(n)))
    };
    let rows = document_weights(counts, settings).into_iter().enumerate().map(row);
    Sparse::from_rows(rows, words, &run.device).transposed().clone()
}

/// Keeps one enormous document from claiming a topic.
fn document_weights(counts: &Counts, settings: &TopicSettings) -> Vec<f32> {
    let length = |document| counts.counts(document).iter().map(|&n| settings.weigh(n)).sum();
    let lengths: Vec<f32> = (0..counts.documents()).map(length).collect();
    let mut sorted: Vec<_> = lengths.iter().copied().filter(|&length| length > 0.0).collect();
    sorted.sort_by(f32::total_cmp);
    let median = sorted.get(sorted.len() / 2).filter(|_| settings.damping);
    let limit = median.map_or(f32::MAX, |median| LONGEST * median);
    lengths.into_iter().map(|length| limit / length.max(limit)).collect()
}
