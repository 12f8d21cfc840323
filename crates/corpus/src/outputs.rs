//! Recognising the files that topicspace writes. They are never documents, and only they may be
//! replaced by an output.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde::de::IgnoredAny;

use crate::{compressed, vectors};

/// Enough of a file's start to tell most kinds.
const HEAD_BYTES: u64 = 1 << 12;
/// Enough for a word's vector, or for a document's results.
const LINE_BYTES: u64 = 1 << 20;

/// A kind of file that topicspace writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A model.
    Model,
    /// A classifier.
    Classifier,
    /// A part of a fit's checkpoint.
    Checkpoint,
    /// Word vectors in one of word2vec's formats.
    Vectors,
    /// An HTML report.
    Page,
    /// A NumPy array.
    Array,
    /// An exported table or list.
    Table,
    /// The JSON of a comparison, an inference or a prediction.
    Results,
    /// The demo's made-up text, which is meant to be read.
    Demo,
}

impl OutputKind {
    /// The kind of a file, by its content. It is `None` for anyone else's file, and for a pipe.
    pub fn of(path: &Path) -> Option<Self> {
        Self::by_content(path).or_else(|| Self::by_neighbour(path))
    }

    /// The kind of a file that starts so, if it cannot be meant as text.
    pub(crate) fn of_start(head: &[u8]) -> Option<Self> {
        let head = &head[..head.len().min(HEAD_BYTES as usize)];
        let holds = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
        let after_length = head.get(size_of::<u64>()..).unwrap_or_default();
        if after_length.starts_with(br#"{"__metadata__":{"topicspace":"#) {
            Some(Self::of_container(holds))
        } else if head.starts_with(b"<!doctype html>") && holds(" · topicspace</title>") {
            Some(Self::Page)
        } else {
            head.starts_with(b"\x93NUMPY").then_some(Self::Array)
        }
    }

    /// Three kinds share one container, and differ in the names of their arrays.
    fn of_container(holds: impl Fn(&str) -> bool) -> Self {
        if holds(r#""classifier.votes":"#) {
            Self::Classifier
        } else if holds(r#""identity":"#) {
            Self::Checkpoint
        } else {
            Self::Model
        }
    }

    fn by_content(path: &Path) -> Option<Self> {
        const TABLES: [&str; 2] = [
            "topic,share,top_words,typical_document,its_title",
            "id,title,label,known_tokens,keywords,main_topic",
        ];
        // On macOS, reading `/dev/stdin` here would take the bytes from its real reader.
        if path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd") || !path.is_file() {
            return None;
        }
        let (head, bytes) = compressed::peek(compressed::open(path).ok()?.0, HEAD_BYTES).ok()?;
        let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
        let starts = |start: &str| text.starts_with(start.as_bytes());
        let rest = BufReader::new(bytes.take(LINE_BYTES));
        if let Some(kind) = Self::of_start(&head) {
            Some(kind)
        } else if TABLES.into_iter().any(starts) && ends_as_a_table(text) {
            Some(Self::Table)
        } else if starts(r#"{"version of topicspace":"#) {
            Some(Self::Checkpoint)
        } else if starts(r#"{"settings":{"seconds":"#) {
            Some(Self::Results)
        } else if starts(r#"{"id":"#) {
            is_inferred(rest).then_some(Self::Results)
        } else {
            let may_be_header = text.first().is_some_and(u8::is_ascii_digit);
            (may_be_header && vectors::is_word2vec(Box::new(rest))).then_some(Self::Vectors)
        }
    }

    /// A plain list has no mark of its own, so the files beside it must vouch for it.
    fn by_neighbour(path: &Path) -> Option<Self> {
        let is = |name, kind| Self::by_content(&path.with_file_name(name)) == Some(kind);
        match path.file_name()?.to_str()? {
            "vocabulary.txt" | "document_ids.txt" | "topics.json" => {
                let is_export = is("document_table.csv", Self::Table)
                    || is("document_features.npy", Self::Array);
                is_export.then_some(Self::Table)
            }
            "demo.csv" | "new.txt" => is("demo.model", Self::Model).then_some(Self::Demo),
            _ => None,
        }
    }
}

/// Whether nobody has added a column to an exported table, such as one of the texts.
fn ends_as_a_table(text: &[u8]) -> bool {
    let header = text.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let last = header.rsplit(|&byte| byte == b',').next().unwrap_or_default();
    let is_a_share =
        last.strip_prefix(b"topic_").is_some_and(|it| it.iter().all(u8::is_ascii_digit));
    let is_cut_short = header.len() == text.len();
    is_cut_short || [&b"its_title"[..], b"main_topic", b"novelty"].contains(&last) || is_a_share
}

/// Whether the first line is one that `infer` or `classify predict` prints.
fn is_inferred(mut bytes: impl BufRead) -> bool {
    const INFERRED: [&str; 6] = ["id", "keywords", "known_tokens", "sd", "topics", "vector"];
    const PREDICTED: [&str; 4] = ["id", "known_tokens", "label", "probabilities"];
    let mut line = Vec::new();
    let object =
        bytes.read_until(b'\n', &mut line).ok().and_then(|_| serde_json::from_slice(&line).ok());
    let mut keys: BTreeMap<String, IgnoredAny> = object.unwrap_or_default();
    keys.retain(|key, _| key != "features" && key != "novelty");
    keys.keys().eq(INFERRED) || keys.keys().eq(PREDICTED)
}

impl fmt::Display for OutputKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "a topicspace model",
            Self::Classifier => "a topicspace classifier",
            Self::Checkpoint => "part of a checkpoint",
            Self::Vectors => "a word2vec file",
            Self::Page => "a topicspace report",
            Self::Array => "a NumPy array",
            Self::Table => "part of an export",
            Self::Results => "a file of topicspace's results",
            Self::Demo => "part of the demo",
        })
    }
}
