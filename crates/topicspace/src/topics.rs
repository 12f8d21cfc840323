//! A model's topics.

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use topicspace_ops::{select_rows, vector};
use topicspace_tmsa::{ShareFinder, Topic, Topics};

use crate::{Error, Matrix, Model, Result};

/// The fitted topics, numbered from 0 by falling share, and the fitted documents' shares of them.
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
    /// The pairs of topics whose ten top words are the same, or all but one.
    pub fn near_duplicates(&self) -> impl Iterator<Item = (usize, usize)> {
        let top = |topic: usize| self.topics[topic].words.iter().take(10);
        let pairs = (0..self.topics.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.filter(move |&(a, b)| {
            top(a).filter(|&word| top(b).any(|other| other == word)).count() >= 9
        })
    }
}

impl Model {
    /// The topics and the documents' shares of them.
    pub fn topic_space(&self) -> Result<&TopicSpace> {
        self.topic_space.as_ref().ok_or(Error::NotFitted("topics; fit it with --topics above 0"))
    }

    /// A topic's top words and phrases, the best first.
    pub fn top_words<'a>(&'a self, topic: &'a Topic) -> impl Iterator<Item = &'a str> {
        topic.words.iter().map(|word| match topic.phrases.get(word) {
            Some(phrase) => phrase,
            None => self.words.vocabulary.word(*word as usize),
        })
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
        let words = space.word_vectors.as_ref().unwrap_or(&self.words.vectors).to_tensor(device);
        let frequencies = vector(space.frequencies.values().to_vec(), device);
        Ok(Topics::new(space.topic_vectors.to_tensor(device), words, frequencies))
    }
}

pub(crate) fn finite_shares(shares: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(shares, "topic shares", "fit the model again")
}
