//! Plain files for other tools: NumPy arrays, lists of words, and word2vec's formats.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use topicspace_mcmc::Draws;
use topicspace_run::Run;

use crate::{Error, Matrix, Model, Result, WordVectors, create_folder, write_atomically};

enum Content<'a> {
    Lines(Vec<&'a str>),
    Array(Vec<usize>, &'a [f32]),
    Json(Vec<Vec<&'a str>>),
}

impl<'a> From<&'a Matrix> for Content<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        Self::Array(matrix.shape().into(), matrix.values())
    }
}

impl Model {
    /// Writes the model as plain files in a folder, and returns their names. The files of a stage
    /// that was not fitted are removed, so that the folder never mixes two models.
    pub fn export(&self, folder: impl AsRef<Path>) -> Result<Vec<&'static str>> {
        let space = self.document_space.as_ref();
        let base_measure = self.words.vocabulary.frequencies();
        let alpha0 = space.map(|space| [space.summary.alpha0 as f32]);
        let ids = self.records.iter().map(|record| record.id.as_str()).collect();
        let (topics, run) = (self.topic_space.as_ref(), Run::default().with_seed(self.seed));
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
        create_folder(folder.as_ref())?;
        let mut written = Vec::new();
        for (name, content) in files {
            let path = folder.as_ref().join(name);
            match content {
                Some(content) => {
                    write_atomically(&path, |out| content.write(out))?;
                    written.push(name);
                }
                None => remove_if_present(&path)?,
            }
        }
        Ok(written)
    }
}

impl Content<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Lines(lines) => lines.iter().try_for_each(|line| writeln!(out, "{line}")),
            Self::Json(lists) => Ok(serde_json::to_writer(out, lists)?),
            Self::Array(shape, values) => write_npy(out, shape, values),
        }
    }
}

fn remove_if_present(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}

/// Writes draws as a NumPy array `[chains, draws, documents, d]`.
pub fn save_draws(draws: &Draws, path: impl AsRef<Path>) -> Result<()> {
    write_atomically(path.as_ref(), |out| write_npy(out, &draws.shape, &draws.values))
}

/// NumPy's format 1.0: a magic string, and a header padded so that the data starts aligned.
fn write_npy(out: &mut dyn Write, shape: &[usize], values: &[f32]) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
    let before = MAGIC.len() + size_of::<u16>();
    let width = (before + header.len() + 1).next_multiple_of(64) - before - 1;
    out.write_all(MAGIC)?;
    out.write_all(&(width as u16 + 1).to_le_bytes())?;
    writeln!(out, "{header:width$}")?;
    out.write_all(bytemuck::cast_slice(values))
}

impl WordVectors {
    /// Writes word2vec's binary format if the name ends in `.bin`, and otherwise its text format.
    /// A further `.gz` compresses it.
    pub fn save_word2vec(&self, path: impl AsRef<Path>) -> Result<()> {
        let name = path.as_ref().to_string_lossy().to_lowercase();
        let binary = name.trim_end_matches(".gz").ends_with(".bin");
        write_atomically(path.as_ref(), |out| {
            if !name.ends_with(".gz") {
                return self.write_word2vec(out, binary);
            }
            let mut compressed = GzEncoder::new(out, Compression::fast());
            self.write_word2vec(&mut compressed, binary)?;
            compressed.try_finish()
        })
    }

    fn write_word2vec(&self, out: &mut dyn Write, binary: bool) -> io::Result<()> {
        let record = |word: usize| -> io::Result<Vec<u8>> {
            let (mut bytes, vector) =
                (Vec::from(self.vocabulary.word(word)), self.vectors.row(word));
            if binary {
                bytes.push(b' ');
                bytes.extend_from_slice(bytemuck::cast_slice(vector));
            } else {
                vector.iter().try_for_each(|value| write!(bytes, " {value}"))?;
            }
            bytes.push(b'\n');
            Ok(bytes)
        };
        let [words, dim] = self.vectors.shape();
        writeln!(out, "{words} {dim}")?;
        for first in (0..words).step_by(4096) {
            let records: Vec<_> =
                (first..words.min(first + 4096)).into_par_iter().map(record).collect();
            records.into_iter().try_for_each(|record| out.write_all(&record?))?;
        }
        Ok(())
    }
}
