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

mod advice;
mod checkpoint;
mod classify;
mod compare;
mod curves;
pub mod demo;
mod error;
mod evaluate;
mod export;
mod features;
mod file;
mod fit;
mod infer;
mod keywords;
mod lookup;
mod matrix;
mod model;
mod modules;
mod output;
mod report;
mod settings;
mod similar;
mod space;
mod topics;

pub use burn;
pub use topicspace_cbow as cbow;
pub use topicspace_corpus as corpus;
pub use topicspace_cstm as cstm;
pub use topicspace_encoder as encoder;
pub use topicspace_eval as eval;
pub use topicspace_mcmc as mcmc;
pub use topicspace_ops as ops;
pub use topicspace_tmsa as tmsa;

pub use advice::{Purpose, advice};
pub use checkpoint::Checkpoint;
pub use classify::{Classifier, Predictions, Trained};
pub use compare::{CompareSettings, Comparison, CurvePoint, Outcome};
pub use curves::Curve;
pub use error::{Error, Result};
pub use evaluate::{Evaluation, FeatureScore, TopicScores};
pub use export::save_draws;
pub use file::FORMAT_VERSION;
pub use fit::{Coverage, embed, fit, fit_resumably};
pub use infer::{InferSettings, Inferred};
pub use keywords::{Keyword, Keywords};
pub use matrix::Matrix;
pub use model::{DocumentSpace, Model, SamplingSummary, WordVectors};
pub use output::{
    OutputFolder, abandon_outputs, check_output, check_writable, create_folder, is_standard_output,
    is_stream, write_atomically,
};
pub use settings::{Settings, WordSpace};
pub use similar::{Match, Query};
pub use topics::TopicSpace;
pub use topicspace_corpus::{Document, OutputKind};
pub use topicspace_ops::Backend;
pub use topicspace_run::{InvalidSetting, Progress, Random, Run, Snapshots};
