use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::ReadSettings;
use crate::Error;

/// How much of an input is searched for its format and header.
const HEAD_BYTES: u64 = 1 << 16;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub(super) const NOT_UTF8: &str = "not UTF-8 text; name the file's encoding with --encoding";

type Bytes = Box<dyn Read + Send>;

/// An opened input, decompressed and decoded, whose start can be inspected before it is read.
pub(super) struct Source {
    pub name: String,
    head: String,
    pub bytes: Bytes,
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
        if head.iter().filter(|&&byte| byte == 0).count() * 100 > head.len() {
            let problem = "not a text file; if it is UTF-16, pass --encoding utf-16le".into();
            return Err(Error::Input { input: name, problem });
        }
        Ok(Self { name, head: String::from_utf8_lossy(&head).into_owned(), bytes })
    }

    pub fn head(&self) -> &str {
        &self.head
    }

    /// The lines that are not blank, with their numbers. LF, CRLF and CR all end a line.
    pub fn lines(self) -> impl Iterator<Item = Result<(u64, String), Error>> {
        let mut lines = BufReader::with_capacity(1 << 16, self.bytes).lines();
        let mut failed = false;
        std::iter::from_fn(move || {
            let line = if failed { None } else { lines.next() }?;
            failed = line.is_err();
            Some(match line {
                Ok(line) if line.contains('\r') => line.split('\r').map(|l| Ok(l.into())).collect(),
                line => vec![line],
            })
        })
        .flatten()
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

/// What messages call an input.
pub(super) fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

fn describe(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::InvalidData { NOT_UTF8.into() } else { error.to_string() }
}

fn decode(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Bytes> {
    let raw: Bytes = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (magic, raw) = peek(raw, 2)?;
    let plain: Bytes = if magic == GZIP_MAGIC { Box::new(MultiGzDecoder::new(raw)) } else { raw };
    // UTF-8 passes through unrepaired, so that a wrong guess is an error and not garbled words.
    let encoding = encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(plain)))
}

/// The first bytes of a stream, and the whole stream again.
fn peek(mut bytes: Bytes, length: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}
