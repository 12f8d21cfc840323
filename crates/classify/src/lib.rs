//! A softmax classifier of documents that fine-tunes pre-trained word vectors.
//!
//! [`train`] gives a [`Description`] and a table of votes, which together classify new documents.

mod description;
mod layer;
mod task;
mod terms;
mod train;

pub use description::Description;
pub use train::{Trained, WordVectors, train};

const MOST_CLASSES: usize = 1000;

/// Why no classifier could be trained.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Corpus(#[from] topicspace_corpus::Error),

    #[error(transparent)]
    Cancelled(#[from] topicspace_run::Cancelled),

    #[error(
        "a classifier needs 2 to {MOST_CLASSES} different values of `label` among the documents \
         whose `split` is train or absent, and there are {0}"
    )]
    Classes(usize),
}
