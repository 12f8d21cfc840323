//! Continuous bag-of-words word vectors (Mikolov et al., 2013), trained with negative sampling.

mod model;
mod passages;
mod settings;
mod train;

pub use model::{Cbow, CbowConfig};
pub use settings::CbowSettings;
pub use topicspace_ops::Passage;
pub use train::{Error, Trained, train};
