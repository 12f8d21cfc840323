//! Scores of a fitted model.

mod labels;
mod perplexity;
mod topics;
mod words;

pub use labels::FeatureScore;
pub use perplexity::Evaluation;
pub(crate) use perplexity::held_out;
pub use topics::TopicScores;
