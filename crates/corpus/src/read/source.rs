use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::ReadSettings;
use crate::{Error, until_error};

/// How much of an input is searched for its format and header.
const HEAD_BYTES: u64 = 1 << 16;
/// The most bytes from one document to the next: some ten times the longest novels.
pub(super) const LONGEST_DOCUMENT: u64 = 32 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub(super) const NOT_UTF8: &str = "not UTF-8 text; name the file's encoding with --encoding";

type Bytes = Box<dyn Read + Send>;

/// An opened input, decompressed and decoded, whose start can be inspected before it is read.
pub(super) struct Source {
    pub name: String,
    head: String,
    pub bytes: Bytes,
    pub meter: Meter,
}

impl Source {
    pub fn open(path: &Path, settings: &ReadSettings) -> Result<Self, Error> {
        let encoding = settings.encoding.as_ref().map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::UnknownEncoding(label.clone()))
        });
        let name = name(path);
        let (head, bytes) = decode(path, encoding.transpose()?)
            .and_then(|bytes| peek(bytes, HEAD_BYTES))
            .map_err(|error| Error::Input { input: name.clone(), problem: describe(&error) })?;
        if head.starts_with(b"PAR1\x15") {
            let problem = "Parquet cannot be piped or zipped; give a .parquet file, or a file and --format parquet".into();
            return Err(Error::Input { input: name, problem });
        }
        if head.iter().filter(|&&byte| byte == 0).count() * 100 > head.len() {
            let problem = "not a text file; if it is UTF-16, pass --encoding utf-16le".into();
            return Err(Error::Input { input: name, problem });
        }
        let (head, meter) = (String::from_utf8_lossy(&head).into_owned(), Meter::default());
        Ok(Self { name, head, bytes: Box::new(Metered { bytes, meter: meter.clone() }), meter })
    }

    pub fn head(&self) -> &str {
        &self.head
    }

    /// The lines that are not blank, with their numbers. LF, CRLF and CR all end a line.
    pub fn lines(self) -> impl Iterator<Item = Result<(u64, String), Error>> {
        let mut bytes = BufReader::with_capacity(1 << 16, self.bytes);
        until_error(std::iter::from_fn(move || read_line(&mut bytes).transpose()))
            .zip(1..)
            .filter(|(text, _)| !text.as_ref().is_ok_and(|text| text.trim().is_empty()))
            .map(move |(text, line)| match text {
                Ok(text) => Ok((line, text)),
                Err(error) => {
                    Err(Error::Line { input: self.name.clone(), line, problem: describe(&error) })
                }
            })
    }

    pub fn into_text(self) -> Result<String, Error> {
        io::read_to_string(self.bytes)
            .map_err(|error| Error::Input { input: self.name, problem: describe(&error) })
    }
}

fn read_line(bytes: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    loop {
        let buffer = bytes.fill_buf()?;
        if buffer.is_empty() && line.is_empty() {
            return Ok(None);
        }
        let end = memchr::memchr2(b'\n', b'\r', buffer);
        let (length, ending) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
        line.extend_from_slice(&buffer[..length]);
        bytes.consume(length + usize::from(end.is_some()));
        if ending == Some(b'\r') && bytes.fill_buf()?.starts_with(b"\n") {
            bytes.consume(1);
        }
        if end.is_some() || length == 0 {
            return String::from_utf8(line)
                .map(Some)
                .map_err(|_| io::ErrorKind::InvalidData.into());
        }
    }
}

/// Counts the bytes since the last document, so that no parser can be made to hold a whole input.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<AtomicU64>);

impl Meter {
    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

struct Metered {
    bytes: Bytes,
    meter: Meter,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        match self.meter.0.fetch_add(length as u64, Ordering::Relaxed) {
            ..=LONGEST_DOCUMENT => Ok(length),
            _ => Err(io::Error::other(too_long())),
        }
    }
}

pub(super) fn too_long() -> String {
    format!("a document is over the limit of {} MiB; split it", LONGEST_DOCUMENT >> 20)
}

/// What messages call an input.
pub(crate) fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

fn describe(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::InvalidData { NOT_UTF8.into() } else { error.to_string() }
}

/// A file or standard input, decompressed if it is gzip.
pub(crate) fn unzipped(path: &Path) -> io::Result<Bytes> {
    let raw: Bytes = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (magic, raw) = peek(raw, 2)?;
    Ok(if magic == GZIP_MAGIC { Box::new(MultiGzDecoder::new(raw)) } else { raw })
}

fn decode(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Bytes> {
    let plain = unzipped(path)?;
    // UTF-8 passes through unrepaired, so that a wrong guess is an error and not garbled words.
    let encoding = encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(plain)))
}

/// The first bytes of a stream, and the whole stream again.
pub(crate) fn peek(mut bytes: Bytes, length: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}
