use std::io::{self, Read};

use csv::{Reader, ReaderBuilder, StringRecord};

use super::source::NOT_UTF8;
use super::{Documents, Source, document, names, no_text_column};
use crate::{Document, Error};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// How many rows of titles and notes may stand above the header.
const PREAMBLE_ROWS: usize = 20;

pub(super) fn read(source: Source, usual: u8, text_column: &str) -> Result<Documents, Error> {
    if source.head().trim().is_empty() {
        return Ok(Box::new(std::iter::empty()));
    }
    let Some(header) = Header::find(source.head(), usual, text_column) else {
        let first_rows = separators(usual).filter_map(|s| rows(source.head(), s).next());
        let widest = first_rows.min_by_key(|row| usize::MAX - row.len()).unwrap_or_default();
        let problem = no_text_column(text_column, widest.iter());
        return Err(Error::Input { input: source.name, problem });
    };
    let recorded = Recorded { inner: source.bytes, bytes: Vec::new(), start: 0 };
    let reader = reader(recorded, header.separator);
    Ok(Box::new(Table { name: source.name, header, reader }))
}

/// Whether a line is a header, with the text's column in it.
pub(super) fn is_header(line: &str, text_column: &str) -> bool {
    // A sentence can hold ", text," too, but a header's names are all short.
    let short = |name: &str| name.split_whitespace().count() <= 2;
    Header::find(line, b',', text_column).is_some_and(|header| header.names.iter().all(short))
}

struct Header {
    separator: u8,
    row: usize,
    names: StringRecord,
    text: usize,
}

impl Header {
    /// The first row that names the text column, under the separator that gives the most columns.
    fn find(head: &str, usual: u8, text_column: &str) -> Option<Self> {
        let under = |separator| {
            rows(head, separator).enumerate().find_map(|(row, fields)| {
                let text = fields.iter().position(|name| names(name, text_column))?;
                Some(Self { separator, row, names: fields, text })
            })
        };
        separators(usual).filter_map(under).min_by_key(|h| (h.row, usize::MAX - h.names.len()))
    }

    fn parse(&self, row: &StringRecord) -> Result<Document, String> {
        let (found, expected) = (row.len(), self.names.len());
        let named = (0..expected).rposition(|column| !is_blank(&self.names[column]));
        if Some(found) <= named || !row.iter().skip(expected).all(is_blank) {
            let separator = char::from(self.separator);
            return Err(format!(
                "{found} fields where the header has {expected}; \
                 text that holds {separator:?} or a line break must be in double quotes"
            ));
        }
        Ok(document(row[self.text].to_owned(), |wanted| {
            let column = self.names.iter().position(|name| names(name, wanted))?;
            row.get(column).map(str::to_owned)
        }))
    }
}

struct Table<R> {
    name: String,
    header: Header,
    reader: Reader<Recorded<R>>,
}

impl<R: Read> Table<R> {
    fn next_document(&mut self) -> Result<Option<Document>, (u64, String)> {
        let mut row = StringRecord::new();
        loop {
            let start = self.reader.position().clone();
            let read = self.reader.read_record(&mut row);
            let end = self.reader.position().byte();
            let raw = self.reader.get_mut().between(start.byte(), end);
            let skipped = raw.iter().take_while(|byte| b"\r\n".contains(byte));
            let line = start.line() + skipped.filter(|&&byte| byte == b'\n').count() as u64;
            match read.map_err(csv::Error::into_kind) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(csv::ErrorKind::Io(error)) => return Err((line, error.to_string())),
                Err(_) => return Err((line, NOT_UTF8.into())),
            }
            if start.record() <= self.header.row as u64 || row.iter().all(is_blank) {
                continue;
            }
            if swallows_rows(&row, raw) {
                let problem = "a double quote opens a field and is not closed where it ends";
                return Err((line, problem.into()));
            }
            return self.header.parse(&row).map(Some).map_err(|problem| (line, problem));
        }
    }
}

impl<R: Read> Iterator for Table<R> {
    type Item = Result<Document, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_document()
            .map_err(|(line, problem)| Error::Line { input: self.name.clone(), line, problem })
            .transpose()
    }
}

/// The parser forgives a stray quote by reading on into the next rows, which would lose them.
/// A field that really spans lines stands in the file exactly as a writer would quote it.
fn swallows_rows(row: &StringRecord, raw: &[u8]) -> bool {
    row.iter().filter(|field| field.contains(['\n', '\r'])).any(|field| {
        !String::from_utf8_lossy(raw).contains(&format!("\"{}\"", field.replace('"', "\"\"")))
    })
}

/// A reader that remembers the bytes of the row being parsed.
struct Recorded<R> {
    inner: R,
    bytes: Vec<u8>,
    start: u64,
}

impl<R> Recorded<R> {
    /// The bytes between two offsets. Earlier ones may be forgotten.
    fn between(&mut self, from: u64, to: u64) -> &[u8] {
        let stale = (from - self.start) as usize;
        if stale > self.bytes.len() / 2 {
            self.bytes.drain(..stale);
            self.start = from;
        }
        &self.bytes[(from - self.start) as usize..(to - self.start) as usize]
    }
}

impl<R: Read> Read for Recorded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

fn separators(usual: u8) -> impl Iterator<Item = u8> {
    std::iter::once(usual).chain(SEPARATORS)
}

fn reader<R: Read>(bytes: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(bytes)
}

fn rows(head: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    reader(head.as_bytes(), separator).into_records().map_while(Result::ok).take(PREAMBLE_ROWS)
}

fn is_blank(field: &str) -> bool {
    field.trim().is_empty()
}
