use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::ReadSettings;
use crate::compressed::{self, Bytes, peek};
use crate::{Error, OutputKind, until_error};

/// How much of an input is searched for its format and header.
const HEAD_BYTES: u64 = 1 << 16;
/// The most bytes from one document to the next: some ten times the longest novels.
pub(super) const LONGEST_DOCUMENT: u64 = 32 << 20;
pub(super) const NOT_UTF8: &str = "not UTF-8 text; name the file's encoding with `encoding`";

/// An opened input, decompressed and decoded, whose start can be inspected before it is read.
pub(super) struct Source {
    pub name: Arc<str>,
    /// The name that it has in a zip archive.
    pub zipped_name: Option<PathBuf>,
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
        let encoding = encoding.transpose()?;
        let failed = |problem| Error::Input { input: name.clone(), problem };
        let unreadable = |error| failed(describe(&error));
        let (bytes, zipped_name) = compressed::open(path).map_err(unreadable)?;
        let (start, bytes) = peek(bytes, HEAD_BYTES).map_err(unreadable)?;
        check_signature(&start).map_err(failed)?;
        let (head, bytes) = peek(decoded(bytes, encoding), HEAD_BYTES).map_err(unreadable)?;
        let head = String::from_utf8_lossy(&head).into_owned();
        check_text(&head, encoding.is_some()).map_err(failed)?;
        let meter = Meter::default();
        let bytes = Box::new(Metered { bytes, meter: meter.clone() });
        Ok(Self { name: name.into(), zipped_name, head, bytes, meter })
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
                Err(error) => Err(Error::Line {
                    input: self.name.to_string(),
                    line,
                    problem: describe(&error),
                }),
            })
    }

    pub fn into_text(self) -> Result<String, Error> {
        io::read_to_string(self.bytes).map_err(|error| Error::Input {
            input: self.name.to_string(),
            problem: describe(&error),
        })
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
        let length = end.unwrap_or(buffer.len());
        let ending = end.map(|end| buffer[end]);
        line.extend_from_slice(&buffer[..length]);
        bytes.consume(length + usize::from(end.is_some()));
        if ending == Some(b'\r') && bytes.fill_buf()?.starts_with(b"\n") {
            bytes.consume(1);
        }
        if end.is_some() || length == 0 {
            return String::from_utf8(line).map(Some).map_err(|_| ErrorKind::InvalidData.into());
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
        if self.meter.0.load(Ordering::Relaxed) > LONGEST_DOCUMENT {
            return Err(io::Error::new(ErrorKind::FileTooLarge, too_long()));
        }
        let length = self.bytes.read(buffer)?;
        self.meter.0.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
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
    if error.kind() == ErrorKind::InvalidData { NOT_UTF8.into() } else { error.to_string() }
}

fn decoded(bytes: Bytes, encoding: Option<&'static Encoding>) -> Bytes {
    // UTF-8 passes through unrepaired, so that a wrong guess is an error and not garbled words.
    let encoding = encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    Box::new(decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes))
}

/// Refuses a file whose first bytes show that it is no text under any encoding.
fn check_signature(start: &[u8]) -> Result<(), String> {
    if let Some(kind) = OutputKind::of_start(start) {
        return Err(format!("is {kind}, not documents"));
    }
    Err(match start {
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            "Parquet cannot be piped or zipped; give a .parquet file, or a file and `format = \"parquet\"`"
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "is an older Office file; save it as .xlsx or as text",
        [b'%', b'P', b'D', b'F', b'-', ..] => "is a PDF; extract its text first",
        _ if start.get(257..262) == Some(b"ustar") && start[..100].contains(&0) => "is a tar archive; unpack it",
        _ => return Ok(()),
    }
    .into())
}

/// Refuses other bytes that are no text. Most encodings make some character of any byte, but a
/// tenth of those are then control characters, or for private use.
fn check_text(head: &str, has_named_encoding: bool) -> Result<(), String> {
    let is_odd = |&c: &char| {
        c.is_control() && !c.is_whitespace() && c != '\x1b'
            || ('\u{e000}'..='\u{f8ff}').contains(&c)
    };
    let is_in_doubt = has_named_encoding || head.contains(char::REPLACEMENT_CHARACTER);
    let odd = if is_in_doubt { head.chars().filter(is_odd).count() } else { 0 };
    let zeros = head.bytes().filter(|&byte| byte == 0).count();
    if zeros * 100 <= head.len() && (odd < 8 || odd * 20 < head.chars().count()) {
        Ok(())
    } else if zeros * 50 > head.len() && !head.contains("\0\0\0") {
        Err("not a text file; if it is UTF-16, use `encoding = \"utf-16le\"`".into())
    } else {
        Err("not a text file".into())
    }
}
