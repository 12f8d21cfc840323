//! A model's topics.

mod scores;

use burn::module::Param;
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use topicspace_ops::{select_rows, to_vec, vector};
use topicspace_run::Run;
use topicspace_tmsa::{FittedTopics, ShareFinder, Topic, Topics};

use crate::query::ranked;
use crate::words::LOWER_THE_RATE;
use crate::{Error, Match, Matrix, Model, Query, Result};
pub use scores::TopicScores;

/// The fitted topics, and the fitted documents' shares of them. A fit numbers them from 0 by
/// falling share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TopicSpace {
    /// What each topic is about.
    pub topics: Vec<Topic>,
    /// The share of each document that goes to each topic, `[N, K]`. Each row sums to 1.
    pub shares: Matrix,
    /// t, `[K, d]`.
    pub(crate) topic_vectors: Matrix,
    /// b, `[V, 1]`.
    pub(crate) frequencies: Matrix,
    /// v, `[V, d]`, if the topics were not learned over the model's own word vectors.
    pub(crate) word_vectors: Option<Matrix>,
}

impl TopicSpace {
    /// With `has_own_words`, the topics' word vectors are kept too.
    pub(crate) fn of(fitted: FittedTopics, has_own_words: bool) -> Result<Self> {
        let FittedTopics { model, shares, topics } = fitted;
        let finite = |tensor| Matrix::finite(tensor, "topics", LOWER_THE_RATE);
        Ok(Self {
            topics,
            shares: finite(shares)?,
            topic_vectors: finite(model.topic_vectors.val())?,
            frequencies: finite(model.log_frequencies.val().exp().unsqueeze_dim(1))?,
            word_vectors: has_own_words.then(|| finite(model.word_vectors.val())).transpose()?,
        })
    }

    /// The pairs of topics whose ten top words are the same, or all but one.
    pub fn near_duplicates(&self) -> impl Iterator<Item = (usize, usize)> {
        let top = |topic: usize| self.topics[topic].words.iter().take(10);
        let pairs = (0..self.topics.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.filter(move |&(a, b)| {
            top(a).filter(|&word| top(b).any(|other| other == word)).count() >= 9
        })
    }
}

/// # Topics
impl Model {
    /// The topics and the documents' shares of them.
    pub fn topic_space(&self) -> Result<&TopicSpace> {
        self.topic_space
            .as_ref()
            .ok_or(Error::NotFitted("topics; fit it with `topics.count` above 0"))
    }

    /// A topic's top words and phrases, the best first.
    pub fn top_words<'a>(&'a self, topic: &'a Topic) -> impl Iterator<Item = &'a str> {
        topic.words.iter().map(|word| match topic.phrases.get(word) {
            Some(phrase) => phrase,
            None => self.words.vocabulary.word(*word as usize),
        })
    }

    /// The `count` topics that take the largest shares of a word's uses, or of a document or text.
    pub fn similar_topics(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        let shares = match query {
            Query::Word(word) => to_vec(self.word_shares(&[self.word(word)? as u32], &run.device)?),
            Query::Document(id) => self.topic_space()?.shares.row(self.worded(id)?).into(),
            Query::Text(text) => {
                to_vec(self.share_finder(&run.device)?.shares(&self.count_text(text)?))
            }
        };
        Ok(ranked(&shares, count))
    }

    pub(crate) fn share_finder(&self, device: &Device) -> Result<ShareFinder> {
        Ok(ShareFinder::new(&self.topics(device)?, &self.settings.topics))
    }

    /// The share of each of these words' uses that goes to each topic, `[n, K]`.
    pub(crate) fn word_shares(&self, words: &[u32], device: &Device) -> Result<Tensor<2>> {
        let sizes = self.topic_space()?.topics.iter().map(|topic| topic.share.max(1e-12).ln());
        let log_lifts = select_rows(self.topics(device)?.forward(), words);
        Ok(softmax(log_lifts + vector(sizes.collect(), device).unsqueeze(), 1))
    }

    /// The topics as a Burn module on a device.
    pub fn topics(&self, device: &Device) -> Result<Topics> {
        let space = self.topic_space()?;
        let frequencies = vector(space.frequencies.values().to_vec(), device);
        let words = self.words.vectors.to_tensor(device);
        let mut topics = Topics::new(space.topic_vectors.to_tensor(device), words, frequencies);
        if let Some(own) = &space.word_vectors {
            topics.word_vectors = Param::from_tensor(own.to_tensor(device));
        }
        Ok(topics)
    }
}

pub(crate) fn finite_shares(shares: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(shares, "topic shares", "fit the model again")
}
