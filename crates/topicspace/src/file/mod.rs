//! The model file: one safetensors file. docs/model-file.md describes its parts.

mod classifier;
mod container;
mod migration;
mod snapshot;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use topicspace_corpus::{Cleaning, Phrase, Record, Vocabulary};
use topicspace_tmsa::Topic;

use crate::output::write_output;
use crate::words::WordParameters;
use crate::{
    Coverage, Curve, DocumentSpace, Error, Model, OutputKind, Part, Result, SamplingSummary,
    Settings, TopicSpace, WordVectors,
};
use container::{Reader, Writer};
pub(crate) use snapshot::{load_snapshot, save_snapshot};

/// The version of the files that this library writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// What errors call bytes that come from no file.
const IN_MEMORY: &str = "the data";
const WORD_PARAMETERS: &str = "word_parameters.";
const STANDING_TEXT: &str = "standing_text";

// Arrays are written as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"), "the file formats are little-endian");

/// All of a model but its arrays.
#[derive(Serialize, Deserialize)]
struct Description<'a> {
    settings: Cow<'a, Settings>,
    seed: u64,
    vocabulary: Cow<'a, Vocabulary>,
    coverage: Option<Coverage>,
    documents: Cow<'a, [Record]>,
    topics: Option<Cow<'a, [Topic]>>,
    cstm: Option<SamplingSummary>,
    curves: Cow<'a, [Curve]>,
    tokens_checksum: Option<u32>,
    #[serde(default)]
    cleaning: Cow<'a, Cleaning>,
    #[serde(default)]
    phrases: Cow<'a, [Phrase]>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    fine_tuned: BTreeSet<Part>,
}

/// # The file
impl Model {
    /// Writes the model. An earlier one at `path` stays intact until the new one is complete, and
    /// any other file there is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_output(path.as_ref(), OutputKind::Model, |out| self.write(out))
    }

    /// Writes the bytes of the model's file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.serialize()?)
    }

    /// The bytes of the model's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.serialize().map_err(Error::writing(Path::new(IN_MEMORY)))
    }

    fn serialize(&self) -> io::Result<Vec<u8>> {
        let description = Description {
            settings: Cow::Borrowed(&self.settings),
            seed: self.seed,
            vocabulary: Cow::Borrowed(&self.words.vocabulary),
            coverage: self.coverage,
            documents: Cow::Borrowed(&self.records),
            topics: self.topic_space.as_ref().map(|space| Cow::Borrowed(&space.topics[..])),
            cstm: self.document_space.as_ref().map(|space| space.summary.clone()),
            curves: Cow::Borrowed(&self.curves),
            tokens_checksum: self.tokens_checksum,
            cleaning: Cow::Borrowed(&self.cleaning),
            phrases: Cow::Borrowed(&self.phrases),
            fine_tuned: self.fine_tuned.clone(),
        };
        let description = serde_json::to_vec(&description)?;
        let fingerprints = self.settings.tokens.standing_text.fingerprints();
        let mut file = Writer::default();
        file.list("description", &description);
        file.segmenter(&self.settings.tokens);
        if !fingerprints.is_empty() {
            file.list(STANDING_TEXT, &fingerprints);
        }
        file.counts("counts", &self.counts);
        self.phrase_counts.iter().for_each(|counts| file.counts("phrases", counts));
        self.rare_counts.iter().for_each(|counts| file.counts("rare", counts));
        self.held_out.iter().for_each(|counts| file.counts("held_out", counts));
        file.matrix("word_vectors", &self.words.vectors);
        for (name, table) in &self.word_parameters.0 {
            file.matrix(&format!("{WORD_PARAMETERS}{name}"), table);
        }
        if let Some(space) = &self.topic_space {
            file.matrix("topics.vectors", &space.topic_vectors);
            file.matrix("topics.frequencies", &space.frequencies);
            file.matrix("topics.shares", &space.shares);
            space
                .word_vectors
                .iter()
                .for_each(|vectors| file.matrix("topics.word_vectors", vectors));
        }
        if let Some(space) = &self.document_space {
            file.matrix("cstm.psi", &space.psi);
            file.matrix("cstm.means", &space.means);
            file.matrix("cstm.sds", &space.sds);
        }
        file.into_bytes()
    }

    /// Reads a model that [`save`](Self::save) wrote, in this version or an earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&container::read(path.as_ref())?, path.as_ref())
    }

    /// Reads the bytes of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes, Path::new(IN_MEMORY))
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let file = Reader::new(bytes, path)?;
        if file.has(classifier::DESCRIPTION) {
            return Err(Error::OtherKind { path: path.into(), is: "classifier", wanted: "model" });
        }
        Self::from_parts(&file).map_err(|problem| Error::Damaged { path: path.into(), problem })
    }

    fn from_parts(file: &Reader) -> Result<Self, String> {
        let description: Description = serde_json::from_slice(&file.list("description")?)
            .map_err(|error| error.to_string())?;
        let vocabulary = description.vocabulary.into_owned();
        let records = description.documents.into_owned();
        let words = vocabulary.len();
        let documents = records.len();
        let dim = description.settings.dim;

        let counts = |name| file.counts(name, [documents, words]);
        let topic_space = |topics: Cow<[Topic]>| {
            let within =
                |numbers: &[u32], size| numbers.iter().all(|&number| (number as usize) < size);
            if !topics
                .iter()
                .all(|topic| within(&topic.words, words) && within(&topic.documents, documents))
            {
                return Err("its topics do not fit its words and documents".to_owned());
            }
            let own_words = Some("topics.word_vectors").filter(|name| file.has(name));
            Ok(TopicSpace {
                topic_vectors: file.matrix("topics.vectors", [topics.len(), dim])?,
                frequencies: file.matrix("topics.frequencies", [words, 1])?,
                shares: file.matrix("topics.shares", [documents, topics.len()])?,
                word_vectors: own_words.map(|name| file.matrix(name, [words, dim])).transpose()?,
                topics: topics.into_owned(),
            })
        };
        let document_space = |summary| {
            Ok::<_, String>(DocumentSpace {
                psi: file.matrix("cstm.psi", [words, dim])?,
                means: file.matrix("cstm.means", [documents, dim])?,
                sds: file.matrix("cstm.sds", [documents, dim])?,
                summary,
            })
        };
        let mut settings = description.settings.into_owned();
        settings.validate().map_err(|error| error.to_string())?;
        settings.tokens.segmenter = file.segmenter();
        settings.tokens.standing_text = file.list(STANDING_TEXT).into_iter().flatten().collect();
        let mut cleaning = description.cleaning.into_owned();
        if file.format == 1 {
            cleaning = migration::from_format_1(&mut settings.tokens);
            migration::cstm_of_format_1(&mut settings.cstm);
        }
        let phrases = description.phrases.into_owned();
        let phrase_counts = || file.counts("phrases", [documents, phrases.len()]);
        let rare_counts = || file.counts("rare", [documents, usize::MAX]);
        Ok(Self {
            rare_counts: file.has("rare.offsets").then(rare_counts).transpose()?,
            settings,
            seed: description.seed,
            words: WordVectors { vocabulary, vectors: file.matrix("word_vectors", [words, dim])? },
            word_parameters: WordParameters(file.matrices_under(WORD_PARAMETERS)?),
            coverage: description.coverage,
            records,
            counts: counts("counts")?,
            held_out: file.has("held_out.offsets").then(|| counts("held_out")).transpose()?,
            cleaning,
            phrase_counts: file.has("phrases.offsets").then(phrase_counts).transpose()?,
            phrases,
            topic_space: description.topics.map(topic_space).transpose()?,
            document_space: description.cstm.map(document_space).transpose()?,
            curves: description.curves.into_owned(),
            tokens_checksum: description.tokens_checksum,
            fine_tuned: description.fine_tuned,
        })
    }
}
