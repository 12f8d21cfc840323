//! Scores of topics, word vectors and document features, from plain data.

mod classes;
mod features;
mod topics;
mod words;

pub use classes::{ClassScore, Scores, likeliest, normalized_mutual_information};
pub use features::{FOLDS, cross_validate, paired_t_test};
pub use topics::{coherences, diversity};
pub use words::{Covered, analogy_accuracy, word_similarity};
