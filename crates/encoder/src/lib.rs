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
#[error("--encoder {name}: {problem}")]
pub struct Error {
    /// The model's name or folder.
    pub name: String,
    /// What is wrong with it.
    pub problem: String,
}
