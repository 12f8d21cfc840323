//! The topic half (Eq. 4.1 to 4.5).

mod clusters;
mod documents;
mod learner;
mod merging;
mod model;
mod settings;
mod summary;

pub use documents::ShareFinder;
pub use learner::{Round, TopicLearner};
pub use model::Topics;
pub use settings::TopicSettings;
pub use summary::{FittedTopics, Topic};
