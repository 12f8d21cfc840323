use serde::Serialize;
use topicspace_corpus::Corpus;
use topicspace_eval::{coherences, diversity, likeliest, normalized_mutual_information};

use crate::{Model, Result};

/// How good the topics are, judged by their ten top words and by the documents' labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TopicScores {
    /// The mean of `npmi_by_topic`.
    pub npmi: f64,
    /// Each topic's [coherence](topicspace_eval::coherences), from -1 to 1.
    pub npmi_by_topic: Vec<f64>,
    /// The share of the top words that is left once repeats are removed.
    pub diversity: f64,
    /// The normalised mutual information of labels and main topics, if any document has a label.
    pub nmi: Option<f64>,
}

impl Model {
    /// Scores the topics. Coherence is judged in a `reference` that [`tokenize`](Self::tokenize)
    /// has read, or else in the fitted documents.
    pub fn score_topics(&self, reference: Option<&Corpus>) -> Result<TopicScores> {
        reference.into_iter().try_for_each(|corpus| self.check_vocabulary(corpus))?;
        let space = self.topic_space()?;
        let words = Vec::from_iter(
            space.topics.iter().map(|topic| &topic.words[..topic.words.len().min(10)]),
        );
        let npmi_by_topic =
            coherences(&words, reference.map(Corpus::counts).as_ref().unwrap_or(&self.counts));
        let main_topics = self.records.iter().zip(space.shares.rows().map(likeliest));
        // A document with no word has no main topic.
        let main_topics = main_topics
            .enumerate()
            .filter_map(|(at, it)| (self.counts.length(at) > 0).then_some(it));
        let pairs = Vec::from_iter(
            main_topics.filter_map(|(record, topic)| Some((record.class()?, topic))),
        );
        Ok(TopicScores {
            npmi: npmi_by_topic.iter().sum::<f64>() / words.len() as f64,
            npmi_by_topic,
            diversity: diversity(&words),
            nmi: (!pairs.is_empty()).then(|| normalized_mutual_information(&pairs)),
        })
    }
}
