//! Plain files for other tools.

mod npy;
mod tables;
mod word2vec;

use std::io::{self, Write};
use std::path::Path;

use topicspace_run::Run;

use crate::{Matrix, Model, OutputFolder, OutputKind, Result, WordVectors};
pub use npy::save_draws;
pub(crate) use npy::write_npy;

enum Content<'a> {
    Lines(Vec<&'a str>),
    Array(Vec<usize>, &'a [f32]),
    Json(Vec<Vec<&'a str>>),
    Word2Vec { words: &'a WordVectors, binary: bool },
    TopicTable(&'a Model),
    DocumentTable(&'a Model, Vec<f32>),
}

impl<'a> From<&'a Matrix> for Content<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        Self::Array(matrix.shape().into(), matrix.values())
    }
}

impl Model {
    /// Writes the model as plain files in a folder, and returns their names. The folder never mixes
    /// two models: it changes whole or not at all, and loses the files of a stage that was not fitted.
    pub fn export(&self, folder: impl AsRef<Path>) -> Result<Vec<&'static str>> {
        let space = self.document_space.as_ref();
        let base_measure = self.words.vocabulary.frequencies();
        let alpha0 = space.map(|space| [space.summary.alpha0 as f32]);
        let ids = self.records.iter().map(|record| record.id.as_str()).collect();
        let topics = self.topic_space.as_ref();
        let run = Run::default().with_seed(self.seed);
        let top_words =
            topics.map(|space| space.topics.iter().map(|topic| self.top_words(topic).collect()));
        let topic_words = (self.topics(&run.device).ok())
            .map(|topics| {
                Matrix::finite(topics.word_distributions(), "topics", "fit the model again")
            })
            .transpose()?;
        let features = self.document_features(&run)?;
        let files = [
            ("vocabulary.txt", Some(Content::Lines(self.words.vocabulary.words().collect()))),
            ("word_vectors.npy", Some((&self.words.vectors).into())),
            ("word2vec.txt", Some(Content::Word2Vec { words: &self.words, binary: false })),
            ("word2vec.bin", Some(Content::Word2Vec { words: &self.words, binary: true })),
            ("topic_table.csv", topics.map(|_| Content::TopicTable(self))),
            ("document_table.csv", Some(Content::DocumentTable(self, self.novelties(&run)?))),
            ("document_ids.txt", Some(Content::Lines(ids))),
            ("document_features.npy", Some((&features).into())),
            ("topics.json", top_words.map(|words| Content::Json(words.collect()))),
            ("topic_words.npy", topic_words.as_ref().map(Content::from)),
            ("document_topics.npy", topics.map(|space| (&space.shares).into())),
            ("document_vectors.npy", space.map(|space| (&space.means).into())),
            ("document_sd.npy", space.map(|space| (&space.sds).into())),
            ("cstm_psi.npy", space.map(|space| (&space.psi).into())),
            (
                "cstm_base.npy",
                space.map(|_| Content::Array(vec![base_measure.len()], &base_measure)),
            ),
            ("cstm_alpha0.npy", alpha0.as_ref().map(|alpha0| Content::Array(Vec::new(), alpha0))),
        ];
        let was_exported = folder.as_ref().join("document_ids.txt").exists();
        let mut folder = OutputFolder::new(folder)?;
        let mut written = Vec::new();
        for (name, content) in files {
            match content {
                Some(content) => {
                    folder.write(name, kind_of(name), |out| content.write(out))?;
                    written.push(name);
                }
                None if was_exported => folder.remove(name, kind_of(name))?,
                None => {}
            }
        }
        folder.commit().map(|()| written)
    }
}

impl Content<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Lines(lines) => lines.iter().try_for_each(|line| writeln!(out, "{line}")),
            Self::Json(lists) => Ok(serde_json::to_writer(out, lists)?),
            Self::Array(shape, values) => write_npy(out, shape, values),
            Self::Word2Vec { words, binary } => words.write_word2vec(out, *binary),
            Self::TopicTable(model) => tables::write_topics(model, out),
            Self::DocumentTable(model, novelties) => tables::write_documents(model, novelties, out),
        }
    }
}

fn kind_of(name: &str) -> OutputKind {
    match name.split_once('.') {
        Some((_, "npy")) => OutputKind::Array,
        Some(("word2vec", _)) => OutputKind::Vectors,
        _ => OutputKind::Table,
    }
}
