//! Telling a table's header from the titles above it and the data below.

use super::ReadSettings;
use super::columns::{Columns, is_named, lacks, position};

/// Among how many rows the header is sought.
pub(super) const FIRST_ROWS: usize = 20;

/// One of a table's first rows.
pub(super) struct Cells {
    pub cells: Vec<String>,
    /// Its line, or its number on a sheet.
    pub line: u64,
    /// Whether an empty line stands directly above it.
    pub follows_gap: bool,
}

impl Cells {
    /// Up to the last cell that is filled.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !is_blank(cell)).count()
    }

    fn is_comment(&self) -> bool {
        let is_marked = |cell: &String| cell.starts_with("# ") || cell.starts_with("sep=");
        self.cells.first().is_some_and(is_marked)
    }
}

/// The position of the header: the first row that names the text's column, unless it is data.
pub(super) fn find(rows: &[Cells], settings: &ReadSettings) -> Option<usize> {
    let (at, columns) = first_to_name_the_text(rows, settings)?;
    let (above, [row, below @ ..]) = rows.split_at(at) else { return None };
    let is_as_wide = |other: &Cells| !other.is_comment() && other.width() >= row.width();
    let could_be_header = |other| is_as_wide(other) || !other.is_comment() && other.filled() > 1;
    if !above.iter().any(could_be_header) {
        return Some(at);
    }

    // A cell of data can be the word "text" too.
    let has_number = row.cells.iter().any(|cell| cell.trim().parse::<u64>().is_ok());
    let repeats = |other: &Cells| {
        let cell = other.cells.get(columns.text);
        other.cells != row.cells && cell.is_some_and(|cell| is_named(cell, &settings.text_column))
    };
    if has_number || below.iter().any(repeats) {
        return None;
    }
    let has_id = position(&row.cells, settings.id_column.as_deref().unwrap_or("id")).is_some();
    if has_id || row.filled() > 1 && columns.used().count() == row.filled() {
        return Some(at);
    }
    // Else an empty line must set it apart, in a table that has none between its rows.
    let is_apart = |row: &Cells| row.follows_gap || row.width() == 0;
    let block = rows[..=at].iter().rposition(is_apart);
    let block = block.filter(|_| !below.first().is_some_and(|next| next.follows_gap));
    (!above[block.unwrap_or(0)..].iter().any(is_as_wide)).then_some(at)
}

/// Why [`find`] found none.
pub(super) fn complaint(rows: &[Cells], settings: &ReadSettings) -> String {
    let widest = rows.iter().rev().max_by_key(|row| row.filled());
    let refused = first_to_name_the_text(rows, settings).map(|(at, _)| at);
    let likeliest = match refused {
        Some(at) => rows[..at].iter().find(|row| row.width() >= rows[at].width()).or(rows.first()),
        None => rows.iter().find(|row| Some(row.filled() * 2) > widest.map(Cells::filled)),
    };
    let names = likeliest.map_or(&[][..], |row| &row.cells);
    let complaint = lacks(names, &settings.text_column, "text_column");
    match refused {
        Some(at) => format!(
            "{complaint}, or if line {} is the header, remove the rows above it",
            rows[at].line
        ),
        None => complaint,
    }
}

fn first_to_name_the_text(rows: &[Cells], settings: &ReadSettings) -> Option<(usize, Columns)> {
    let columns = |row: &Cells| Columns::among(&row.cells, settings).ok();
    rows.iter().enumerate().find_map(|(at, row)| Some((at, columns(row)?)))
}

pub(super) fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}
