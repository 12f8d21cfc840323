//! Tables of separated values.

use std::sync::Arc;

use csv::StringRecord;

use super::columns::{Columns, Value};
use super::header::{self, Cells, FIRST_ROWS, is_blank};
use super::records::{self, Fault, Records};
use super::{Origin, Place, Quoting, ReadSettings, Row, Rows, Source};
use crate::{Document, Error};

const SEPARATORS: [u8; 4] = *b",\t;|";

pub(super) fn read(source: Source, usual: u8, settings: &ReadSettings) -> Result<Rows, Error> {
    if source.head().trim().is_empty() {
        return Ok(Box::new(std::iter::empty()));
    }
    let input = source.name.clone();
    let failed = |problem| Origin::new(&input, Place::Whole).error(problem);
    let header = Header::find(source.head(), usual, settings)
        .ok_or_else(|| failed(complaint(source.head(), usual, settings)))?;
    let columns = Columns::of_table(&header.names.cells, settings).map_err(failed)?;
    let mut records = Records::new(source, header.separator, settings.quoting);
    records.skip(header.position + 1).map_err(|fault| error(&input, fault))?;
    Ok(Box::new(Table { input, header, columns, records }))
}

/// Whether a line is a header, with the text's column in it.
pub(super) fn is_header(line: &str, settings: &ReadSettings) -> bool {
    // A sentence can hold ", text," too, but a header's names are all short.
    let is_short = |name: &String| name.split_whitespace().count() <= 2;
    Header::find(line, b',', settings).is_some_and(|header| header.names.cells.iter().all(is_short))
}

struct Header {
    separator: u8,
    /// How many rows stand above it.
    position: usize,
    names: Cells,
}

impl Header {
    /// The earliest header, under the separator that gives it the most columns.
    fn find(head: &str, usual: u8, settings: &ReadSettings) -> Option<Self> {
        let under = |separator| {
            let mut rows = first_rows(head, separator, settings.quoting);
            let position = header::find(&rows, settings)?;
            let names = rows.swap_remove(position);
            // Under a wrong separator, every line is a row of one cell.
            (separator == usual || names.cells.len() > 1).then_some(Self {
                separator,
                position,
                names,
            })
        };
        let found = separators(usual).filter_map(under);
        found.min_by_key(|it| (it.position, usize::MAX - it.names.cells.len()))
    }

    /// Whether a row has a cell for every named column, and nothing after the last column.
    fn fits(&self, row: &StringRecord) -> bool {
        row.len() >= self.names.width() && row.iter().skip(self.names.cells.len()).all(is_blank)
    }
}

/// Why no header was found, under the separator that best explains the first rows.
fn complaint(head: &str, usual: u8, settings: &ReadSettings) -> String {
    let readings = separators(usual).map(|separator| first_rows(head, separator, settings.quoting));
    let evenness = |rows: &Vec<Cells>| {
        let pairs = rows.windows(2).map(|pair| [pair[0].cells.len(), pair[1].cells.len()]);
        let even = pairs.filter(|&[above, below]| above == below && above > 1).count();
        std::cmp::Reverse((even, rows.first().map(|row| row.cells.len())))
    };
    header::complaint(&readings.min_by_key(evenness).unwrap_or_default(), settings)
}

struct Table {
    input: Arc<str>,
    header: Header,
    columns: Columns,
    records: Records,
}

impl Table {
    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        loop {
            let next = self.records.next(|row| self.header.fits(row));
            let Some((line, row)) = next.map_err(|fault| error(&self.input, fault))? else {
                return Ok(None);
            };
            let origin = Origin::new(&self.input, Place::Line(line));
            if !row.iter().all(is_blank) {
                return origin.row(self.document(&row)).map(Some);
            }
            // Where rows are known by their numbers, a row of empty cells must keep its own.
            let is_blank_line = row.len() == 1 && self.header.names.cells.len() > 1;
            if !self.columns.has_ids() && !is_blank_line {
                return origin.row(Ok(Document::new("", ""))).map(Some);
            }
        }
    }

    fn document(&self, row: &StringRecord) -> Result<Document, String> {
        if !self.header.fits(row) {
            return Err(format!(
                "{} fields where the header has {}; \
                 text that holds {:?} or a line break must be in double quotes",
                row.len(),
                self.header.names.cells.len(),
                char::from(self.header.separator),
            ));
        }
        let value = |cell: &str| Value::Text(cell.into());
        self.columns.document(|column| Ok(row.get(column).map_or(Value::Missing, value)))
    }
}

impl Iterator for Table {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

fn error(input: &Arc<str>, Fault { line, problem }: Fault) -> Error {
    Origin::new(input, Place::Line(line)).error(problem)
}

fn separators(usual: u8) -> impl Iterator<Item = u8> {
    std::iter::once(usual).chain(SEPARATORS)
}

fn first_rows(head: &str, separator: u8, quoting: Option<Quoting>) -> Vec<Cells> {
    let rows = records::parser(head.as_bytes(), separator, quoting).into_records();
    let mut found = Vec::new();
    let mut next_line = 1;
    for row in rows.map_while(Result::ok).take(FIRST_ROWS) {
        let line = row.position().map_or(next_line, |start| {
            records::first_line(start, &head.as_bytes()[start.byte() as usize..])
        });
        let cells = row.iter().map(String::from).collect();
        found.push(Cells { cells, line, follows_gap: line > next_line });
        next_line = line + 1 + row.as_slice().matches('\n').count() as u64;
    }
    found
}
