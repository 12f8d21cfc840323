use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use topicspace_corpus::Counts;
use topicspace_run::{InvalidSetting, check};

use crate::weighting::damped;

const COUNT: &str = "topics.count";

/// The topic model's constants, and when its learning stops.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TopicSettings {
    /// K, or 0 for no topics. By default 20, or one for every ten different documents if that is fewer.
    pub count: Option<usize>,
    /// α, the Dirichlet prior on a document's shares.
    pub alpha: f32,
    /// γ, the radius of the topic vectors' ball once the word vectors are whitened.
    pub radius: f32,
    /// What a token counts for against α. Below 1, a document keeps to fewer topics.
    pub token_weight: f32,
    /// Whether a word's repeats within a document, and very long documents, count for less.
    pub damping: bool,
    /// The most rounds of learning.
    pub rounds: usize,
    /// ε. Learning stops once a round moves less than this share of the topics' probability.
    pub tolerance: f32,
}

impl Default for TopicSettings {
    fn default() -> Self {
        Self {
            count: None,
            alpha: 0.1,
            radius: 7.0,
            token_weight: 0.1,
            damping: true,
            rounds: 100,
            tolerance: 0.01,
        }
    }
}

impl TopicSettings {
    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check(COUNT, self.count, 0..=1000)?;
        check("topics.alpha", self.alpha, 1e-3..=1e3)?;
        check("topics.radius", self.radius, 1e-3..=100.0)?;
        check("topics.token_weight", self.token_weight, 1e-3..=1.0)?;
        check("topics.rounds", self.rounds, 1..=100_000)?;
        check("topics.tolerance", self.tolerance, 0.0..=1.0)
    }

    /// K for these documents. It cannot exceed the number that differ in their words.
    pub fn count_for(&self, counts: &Counts) -> Result<usize, InvalidSetting> {
        let bags = (0..counts.documents()).map(|document| counts.words(document));
        let distinct = HashSet::from_iter(bags.filter(|words| !words.is_empty())).len();
        match self.count.unwrap_or((distinct / 10).clamp(1, 20)) {
            count if count <= distinct => Ok(count),
            count => {
                let problem =
                    format!("is {count}, above the number of different documents, {distinct}");
                Err(InvalidSetting { name: COUNT, problem })
            }
        }
    }

    /// What a word counts for that occurs `count` times in a document.
    pub(crate) fn weigh(&self, count: u32) -> f32 {
        self.token_weight * if self.damping { damped(count) } else { count as f32 }
    }
}
