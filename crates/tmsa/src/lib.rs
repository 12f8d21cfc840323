//! TMSA (Li, Zhang and Li): a topic model and a sparse autoencoder that teach each other.
//!
//! The [`Topics`] are vectors among the word vectors, and [`fit_topics`] learns them over any word
//! space. The [`Autoencoder`] turns what is known of each word into its vector, and
//! [`learn_together`] lets each half guide the other. Equation numbers are the paper's.

mod mutual;
mod topics;
mod weighting;
mod words;

pub use mutual::{Learned, describe_topics, fit_topics, learn_together, svd_vectors};
pub use topics::{FittedTopics, Round, ShareFinder, Topic, TopicLearner, TopicSettings, Topics};
pub use weighting::{TfIdf, damped, rarity, set_length};
pub use words::{
    Autoencoder, AutoencoderConfig, AutoencoderSettings, Decoder, DecoderKind, Guidance, Guide,
    Input, InputKind, Losses, Start, spelling_rows,
};

/// Why nothing was learned.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Setting(#[from] topicspace_run::InvalidSetting),

    #[error(transparent)]
    Cancelled(#[from] topicspace_run::Cancelled),
}
