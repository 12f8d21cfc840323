//! Files of word vectors: word2vec's text and binary formats, GloVe's, and fastText's `.vec`.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::compressed::{self, Bytes, peek};
use crate::read::source::name;
use crate::{Error, Tokenizer, Vocabulary};

const MOST_DIMENSIONS: usize = 16_384;
const LONGEST_RECORD: u64 = 1 << 20;
const FASTTEXT_MAGIC: [u8; 4] = 793_712_314i32.to_le_bytes();

/// Vectors for some of a vocabulary's words.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownVectors {
    /// The length of each.
    pub dim: usize,
    /// A vector or none for each word, in the vocabulary's order.
    pub rows: Vec<Option<Vec<f32>>>,
}

/// Streams a file, which may be compressed, and keeps the vectors of the vocabulary's words.
///
/// A word takes the first record that is spelt exactly like it. Failing that, it takes the first
/// that the tokenizer folds to it, as `Paris` to `paris`.
pub fn read_vectors(
    path: impl AsRef<Path>,
    vocabulary: &Vocabulary,
    tokenizer: &Tokenizer,
) -> Result<KnownVectors, Error> {
    let read = || {
        let mut records = Records::open(compressed::open(path.as_ref()).map_err(describe)?.0)?;
        let mut rows = vec![None; vocabulary.len()];
        let mut exact = vec![false; vocabulary.len()];
        let skipped = records.for_each(|word, numbers| {
            let (number, is_exact) = match vocabulary.number(word) {
                Some(number) => (Some(number), true),
                None => (vocabulary.number(&tokenizer.normalize(word)), false),
            };
            if let Some(at) = number.filter(|&at| rows[at].is_none() || is_exact && !exact[at]) {
                rows[at] = Some(numbers.parse()?);
                exact[at] = is_exact;
            }
            Ok(())
        })?;
        if let Some(first) = skipped.first() {
            tracing::warn!(
                "warning: {}: skipped the records whose word is not UTF-8: {}, such as record {first}",
                name(path.as_ref()),
                skipped.len()
            );
        }
        Ok(KnownVectors { dim: records.dim, rows })
    };
    read().map_err(|problem| Error::Input { input: name(path.as_ref()), problem })
}

/// Whether the bytes start with word2vec's header and records that fit it.
pub(crate) fn is_word2vec(bytes: Bytes) -> bool {
    let Ok(mut records) = Records::open(bytes) else { return false };
    // Any text of another script than Latin would pass for raw floats.
    let is_text =
        str::from_utf8(records.bytes.buffer()).err().is_none_or(|it| it.error_len().is_none());
    if records.count.is_none() || records.binary && is_text {
        return false;
    }
    let is_sound = |(word, numbers): Record| !word.contains(&b' ') && numbers.parse().is_ok();
    let sample = records.count.unwrap_or(0).clamp(1, 3);
    let mut record = Vec::new();
    (0..sample).all(|_| records.next(&mut record).is_ok_and(|it| it.is_some_and(is_sound)))
}

struct Records {
    bytes: BufReader<Bytes>,
    dim: usize,
    /// How many the header promises, if there is one.
    count: Option<u64>,
    binary: bool,
}

/// A word and its numbers.
type Record<'a> = (&'a [u8], Numbers<'a>);

/// A record's numbers, which are parsed only if they are wanted.
#[derive(Clone, Copy)]
enum Numbers<'a> {
    Text(&'a [u8]),
    Binary(&'a [u8]),
}

impl Numbers<'_> {
    fn parse(self) -> Result<Vec<f32>, String> {
        let numbers: Option<Vec<f32>> = match self {
            Self::Text(text) => fields(text).map(number).collect(),
            Self::Binary(bytes) => {
                Some(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect())
            }
        };
        (numbers.filter(|numbers| numbers.iter().all(|number| number.abs() < 1e9)))
            .ok_or("holds something that is not a number under 1e9".into())
    }
}

impl Records {
    fn open(bytes: Bytes) -> Result<Self, String> {
        let (head, bytes) = peek(bytes, LONGEST_RECORD).map_err(describe)?;
        if head.starts_with(&FASTTEXT_MAGIC) {
            return Err("is a whole fastText model; give its .vec file instead".into());
        }
        let content = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head).trim_ascii_start();
        let mut lines = content.split_inclusive(|&byte| byte == b'\n');
        let first = lines.next().ok_or("holds no vectors")?;
        let text = String::from_utf8_lossy(first);
        let fields = Vec::from_iter(text.split_ascii_whitespace());
        let header = <[&str; 2]>::try_from(&*fields)
            .ok()
            .and_then(|[count, dim]| count.parse().ok().zip(dim.parse().ok()));
        let dim = header.map_or(fields.len().saturating_sub(1), |(_, dim)| dim);
        if header.is_none() && (dim == 0 || fields[1..].iter().any(|it| it.parse::<f32>().is_err()))
        {
            return Err(
                "is not a word2vec, GloVe or .vec file: it starts with no header or vector".into(),
            );
        }
        if !(1..=MOST_DIMENSIONS).contains(&dim) {
            return Err(format!("has {dim} dimensions, and the limit is 1 to {MOST_DIMENSIONS}"));
        }
        let mut bytes = BufReader::with_capacity(1 << 16, bytes);
        let skipped = head.len() - content.len() + header.map_or(0, |_| first.len());
        bytes.read_exact(&mut vec![0; skipped]).map_err(describe)?;
        let binary = header.is_some() && is_binary(&head[skipped..], dim);
        Ok(Self { bytes, dim, count: header.map(|(count, _)| count), binary })
    }

    /// Visits each record, and returns the numbers of those that were skipped: word2vec.c cuts a
    /// long word, even in the middle of a character.
    fn for_each(
        &mut self,
        mut visit: impl FnMut(&str, Numbers) -> Result<(), String>,
    ) -> Result<Vec<u64>, String> {
        let mut record = Vec::new();
        let mut skipped = Vec::new();
        let mut seen = 0;
        let mut ends_with_unknown = false;
        loop {
            let number = seen + 1;
            let failed = |problem| format!("record {number} {problem}");
            let Some((word, numbers)) = self.next(&mut record).map_err(failed)? else { break };
            match str::from_utf8(word) {
                Ok(word) => visit(word, numbers).map_err(failed)?,
                Err(_) => skipped.push(number),
            }
            seen = number;
            ends_with_unknown = word == b"<unk>";
        }
        // GloVe's header does not count the row that it adds for unknown words.
        match self.count {
            Some(count) if count != seen && count != seen - u64::from(ends_with_unknown) => {
                Err(format!("has {seen} records, but its header says {count}"))
            }
            _ => Ok(skipped),
        }
    }

    fn next<'a>(&mut self, record: &'a mut Vec<u8>) -> Result<Option<Record<'a>>, String> {
        if !self.binary {
            while self.read_until(b'\n', record)? && record.trim_ascii().is_empty() {}
            let line = Some(record.trim_ascii_end()).filter(|line| !line.is_empty());
            return line.map(|line| split_line(line, self.dim)).transpose();
        }
        if !self.read_until(b' ', record)? && record.trim_ascii().is_empty() {
            return Ok(None);
        }
        let length = record.len();
        record.resize(length + 4 * self.dim, 0);
        self.bytes.read_exact(&mut record[length..]).map_err(|_| "is cut short")?;
        Ok(Some((record[..length].trim_ascii(), Numbers::Binary(&record[length..]))))
    }

    /// Fills `record` up to the next `end`, and says whether there was one.
    fn read_until(&mut self, end: u8, record: &mut Vec<u8>) -> Result<bool, String> {
        record.clear();
        match (&mut self.bytes).take(LONGEST_RECORD).read_until(end, record) {
            Ok(length) if (length as u64) < LONGEST_RECORD => Ok(record.ends_with(&[end])),
            Ok(_) => Err(format!("is over the limit of {} MiB", LONGEST_RECORD >> 20)),
            Err(error) => Err(format!("cannot be read: {error}")),
        }
    }
}

/// The last `dim` fields are the numbers, since a few of GloVe's words hold spaces.
fn split_line(line: &[u8], dim: usize) -> Result<Record<'_>, String> {
    let mut fields = fields(line);
    let has_word = !matches!(line, [b' ' | b'\t', ..]);
    let found = fields.clone().count().saturating_sub(usize::from(has_word));
    let first = fields.nth_back(dim - 1).filter(|_| found >= dim);
    let is_number = |field| number(field).is_some();
    match first {
        Some(first) if found == dim || !fields.skip(1).all(is_number) => {
            let (word, numbers) = line.split_at(first.as_ptr().addr() - line.as_ptr().addr());
            Ok((word.trim_ascii(), Numbers::Text(numbers)))
        }
        _ => Err(format!("has {found} numbers instead of {dim}")),
    }
}

fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

fn number(field: &[u8]) -> Option<f32> {
    str::from_utf8(field).ok()?.parse().ok()
}

/// Whether what follows the first word is raw floats, which nearly never pass for printed ones.
fn is_binary(records: &[u8], dim: usize) -> bool {
    let numbers = records.iter().skip_while(|&&byte| byte != b' ').take(4 * dim + 1);
    let line = records.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_text_line = split_line(line, dim).is_ok_and(|(_, it)| it.parse().is_ok());
    !is_text_line
        && !numbers.into_iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

fn describe(error: io::Error) -> String {
    error.to_string()
}
