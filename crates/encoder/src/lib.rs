//! A pre-trained encoder of the BERT family as a Burn module, and word vectors from its contexts.

mod bert;
mod hub;
mod passages;
mod pooling;
mod pretrained;
mod proxy;

pub use bert::{Bert, BertConfig};
pub use pretrained::Encoder;

/// Why an encoder could not be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the encoder {name}: {problem}")]
    Unusable { name: String, problem: String },

    #[error(transparent)]
    Cancelled(#[from] topicspace_run::Cancelled),
}
