//! Words, topics and documents in one vector space, with honest uncertainty.
//!
//! ```
//! use topicspace::{Run, Settings, demo};
//!
//! let settings = Settings { dim: 8, ..Settings::default() };
//! let documents = demo::documents(80, 0).into_iter().map(Ok);
//! let model = topicspace::fit(documents, &settings, &Run::default())?;
//!
//! for topic in &model.topic_space()?.topics {
//!     println!("{:?}", Vec::from_iter(model.top_words(topic).take(5)));
//! }
//! let document = model.document("1")?;
//! for keyword in model.keywords(document, 5)?.most_related {
//!     println!("{:6.2} {}", keyword.lift, keyword.word);
//! }
//! # Ok::<(), topicspace::Error>(())
//! ```
//!
//! [`corpus::read`] streams documents from files, and [`Backend`] opens another device for a
//! [`Run`]. The stages are crates of their own, re-exported here as modules.
//!
//! | To | See |
//! | --- | --- |
//! | Fit plain strings | [`Document::from_texts`] |
//! | Ask about words, topics or documents | The sections of [`Model`] |
//! | Hear what went wrong in a fit | [`Model::warnings`] |
//! | Stop a run | [`Cancel`] |
//! | Sample with a kernel or a density of your own | [`cstm::SamplerSettings::with_kernel`], [`cstm::DocumentModel`] |
//! | Put a fine-tuned module back | [`Model::with_autoencoder`] and its like |

mod classifier;
mod curves;
pub mod demo;
mod documents;
mod error;
mod export;
mod file;
mod fit;
mod matrix;
mod model;
mod nearest;
mod output;
mod query;
mod report;
mod sampling;
mod search;
mod settings;
mod topics;
mod training;
mod warning;
mod words;

pub use burn;
pub use topicspace_cbow as cbow;
pub use topicspace_classify as classify;
pub use topicspace_corpus as corpus;
pub use topicspace_cstm as cstm;
pub use topicspace_encoder as encoder;
pub use topicspace_eval as eval;
pub use topicspace_mcmc as mcmc;
pub use topicspace_ops as ops;
pub use topicspace_tmsa as tmsa;

pub use classifier::{Classifier, Predictions, Trained};
pub use curves::Curve;
pub use documents::{
    DocumentSpace, Evaluation, FeatureExtractor, FeatureScore, InferSettings, Inferred, Keyword,
    Keywords, SamplingSummary,
};
pub use error::{Error, Result};
pub use export::save_draws;
pub use file::FORMAT_VERSION;
pub use fit::{Checkpoint, embed, fit, fit_resumably};
pub use matrix::Matrix;
pub use model::{Model, Part};
pub use output::{
    OutputFolder, abandon_outputs, check_output, check_writable, create_folder, is_standard_output,
    is_stream, write_atomically,
};
pub use query::{Match, Query, Sought};
pub use sampling::{
    CompareSettings, Comparison, CurvePoint, Diagnosis, Fault, Outcome, Remedy, Verdict, Winner,
};
pub use search::Searcher;
pub use settings::{Settings, WordSpace, WordTraining};
pub use topics::{TopicScores, TopicSpace};
pub use topicspace_corpus::{Document, OutputKind};
pub use topicspace_ops::Backend;
pub use topicspace_run::{Cancel, Cancelled, InvalidSetting, Progress, Random, Run, Snapshots};
pub use warning::{EmptyDocuments, Warning};
pub use words::{Coverage, WordVectors};
