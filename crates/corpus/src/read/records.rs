//! A table's rows of fields, and what its double quotes mean.
//!
//! CSV encloses fields in quotes. TSV has no quoting, but pandas and Excel write it with CSV's. So
//! between tabs, the first row that only one of the two readings explains decides for the file.

use std::io::{self, Cursor, ErrorKind, Read};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use super::header::is_blank;
use super::source::{Meter, NOT_UTF8};
use super::{Quoting, Source};
use crate::compressed::Bytes;

const LINE_ENDS: [char; 2] = ['\r', '\n'];
const UNCLOSED: &str = "a double quote opens a field and is not closed where it ends; \
    if quotes are plain text in this file, use `quoting = \"none\"`";
const AMBIGUOUS: &str = "a double quote opens a field and a later line ends with one; \
    use `quoting = \"none\"` if each line is a row, or `quoting = \"csv\"` if those lines are one field";

pub(super) struct Fault {
    pub line: u64,
    pub problem: String,
}

pub(super) struct Records {
    reader: Reader<Recorded>,
    separator: u8,
    /// `None` until a row has decided.
    quoting: Option<Quoting>,
    /// The lines before the reader's first.
    lines_before: u64,
    meter: Meter,
}

impl Records {
    pub fn new(source: Source, separator: u8, quoting: Option<Quoting>) -> Self {
        let quoting = quoting.or((separator != b'\t').then_some(Quoting::Csv));
        let reader = parser(Recorded::new(source.bytes), separator, quoting);
        Self { reader, separator, quoting, lines_before: 0, meter: source.meter }
    }

    /// Passes over the header and the rows above it, which decide nothing.
    pub fn skip(&mut self, rows: usize) -> Result<(), Fault> {
        for _ in 0..rows {
            let line = self.reader.position().line();
            let read = self.reader.read_record(&mut StringRecord::new());
            read.map_err(|error| Fault { line, problem: describe(error) })?;
        }
        Ok(())
    }

    /// The next row and its line. `fits` says whether a row has the header's columns.
    pub fn next(
        &mut self,
        fits: impl Fn(&StringRecord) -> bool,
    ) -> Result<Option<(u64, StringRecord)>, Fault> {
        let start = self.reader.position().clone();
        let mut row = StringRecord::new();
        let read = self.reader.read_record(&mut row);
        let end = self.reader.position().byte();
        let raw = self.reader.get_mut().between(start.byte(), end);
        let line = self.lines_before + first_line(&start, raw);
        let fault = |problem: &str| Fault { line, problem: problem.into() };
        let has_quotes = raw.contains(&b'"');
        let verdict = match (read, self.quoting) {
            (Ok(false), _) => return Ok(None),
            // A quote that never closes makes the rest of the file look like one document.
            (Err(error), None) if has_quotes && is_too_long(&error) => Verdict::Plain,
            (Err(error), _) => return Err(fault(&describe(error))),
            (_, Some(Quoting::Csv)) if swallows_rows(&row, raw) => return Err(fault(UNCLOSED)),
            (_, None) if has_quotes => judge(&row, &String::from_utf8_lossy(raw), &fits),
            _ => Verdict::Same,
        };
        match verdict {
            Verdict::Same => {}
            Verdict::Quoted => self.quoting = Some(Quoting::Csv),
            Verdict::Ambiguous => return Err(fault(AMBIGUOUS)),
            Verdict::Plain => {
                self.reread_plainly(&start);
                return self.next(fits);
            }
        }
        Ok(Some((line, row)))
    }

    fn reread_plainly(&mut self, start: &Position) {
        let rest = self.reader.get_mut().take_from(start.byte());
        self.quoting = Some(Quoting::None);
        self.reader = parser(Recorded::new(rest), self.separator, self.quoting);
        self.lines_before += start.line() - 1;
        self.meter.reset();
    }
}

/// Which reading explains a row of a TSV file.
enum Verdict {
    /// Both give the same row, but for its quotes.
    Same,
    Quoted,
    Plain,
    /// Both do, as different rows.
    Ambiguous,
}

/// `row` is the reading of `raw` in which quotes enclose fields.
fn judge(row: &StringRecord, raw: &str, fits: impl Fn(&StringRecord) -> bool) -> Verdict {
    let raw = raw.trim_matches(LINE_ENDS);
    let lines = raw.split(LINE_ENDS).filter(|line| !is_blank(line));
    let are_rows =
        Vec::from_iter(lines.map(|line| fits(&StringRecord::from_iter(line.split('\t')))));
    if !is_well_quoted(row, raw) {
        return Verdict::Plain;
    }
    match (&are_rows[..], fits(row)) {
        ([true, ..], false) => Verdict::Plain,
        // One ragged line among them does not prove that the lines are one field.
        ([true, later @ ..], true) if later.contains(&true) => Verdict::Ambiguous,
        ([true], true) | (_, false) => Verdict::Same,
        (_, true) => Verdict::Quoted,
    }
}

/// Whether each field that opens with a quote stands in `raw` just as a writer would quote it.
fn is_well_quoted(row: &StringRecord, raw: &str) -> bool {
    let rest = row.iter().try_fold(raw, |rest, field| {
        let written = if rest.starts_with('"') { &quoted(field) } else { field };
        let rest = rest.strip_prefix(written)?;
        Some(rest.strip_prefix('\t').unwrap_or(rest))
    });
    rest == Some("")
}

/// The parser forgives a stray quote by reading on into the next rows, which would lose them.
/// A field that really spans lines stands in the file exactly as a writer would quote it.
fn swallows_rows(row: &StringRecord, raw: &[u8]) -> bool {
    let mut spanning = row.iter().filter(|field| field.contains(LINE_ENDS));
    spanning.any(|field| !String::from_utf8_lossy(raw).contains(&quoted(field)))
}

fn quoted(field: &str) -> String {
    format!("\"{}\"", field.replace('"', "\"\""))
}

fn is_too_long(error: &csv::Error) -> bool {
    matches!(error.kind(), csv::ErrorKind::Io(error) if error.kind() == ErrorKind::FileTooLarge)
}

fn describe(error: csv::Error) -> String {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.to_string(),
        _ => NOT_UTF8.into(),
    }
}

pub(super) fn parser<R: Read>(bytes: R, separator: u8, quoting: Option<Quoting>) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).quoting(quoting != Some(Quoting::None));
    builder.has_headers(false).flexible(true).from_reader(bytes)
}

/// The line on which a row starts. The parser's `start` lies before any empty lines in `raw`.
pub(super) fn first_line(start: &Position, raw: &[u8]) -> u64 {
    let skipped = raw.iter().take_while(|byte| b"\r\n".contains(byte));
    start.line() + skipped.filter(|&&byte| byte == b'\n').count() as u64
}

/// A reader that remembers the bytes of the row being parsed.
struct Recorded {
    inner: Bytes,
    bytes: Vec<u8>,
    start: u64,
}

impl Recorded {
    fn new(inner: Bytes) -> Self {
        Self { inner, bytes: Vec::new(), start: 0 }
    }

    /// The bytes between two offsets. Earlier ones may be forgotten.
    fn between(&mut self, from: u64, to: u64) -> &[u8] {
        let stale = (from - self.start) as usize;
        if stale > self.bytes.len() / 2 {
            self.bytes.drain(..stale);
            self.start = from;
        }
        &self.bytes[(from - self.start) as usize..(to - self.start) as usize]
    }

    /// All of the input from an offset that is still remembered.
    fn take_from(&mut self, from: u64) -> Bytes {
        let remembered = self.bytes.split_off((from - self.start) as usize);
        let unread = std::mem::replace(&mut self.inner, Box::new(io::empty()));
        Box::new(Cursor::new(remembered).chain(unread))
    }
}

impl Read for Recorded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}
