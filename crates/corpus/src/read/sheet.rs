//! A table on a sheet of an Excel workbook.
//!
//! Cells are streamed, since a sheet's whole rectangle can be vast around a stray one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::columns::{Columns, Value, position};
use super::header::{self, Cells, FIRST_ROWS, is_blank};
use super::source::name;
use super::{Origin, Place, ReadSettings, Rows, guarded};
use crate::Error;

const FORMAT: &str = "an Excel workbook";
/// Excel's own limits.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

type Workbook = Xlsx<BufReader<File>>;

/// The rows below a header that have a filled cell, by number, with the cells that are read.
type Body = BTreeMap<u64, Vec<(usize, Value)>>;

pub(super) fn read(path: &Path, settings: &ReadSettings) -> Result<Rows, Error> {
    let input = name(path).into();
    let (header, columns, mut body) = guarded(FORMAT, || read_table(path, settings))
        .map_err(|problem| Origin::new(&input, Place::Whole).error(problem))?;
    let last = body.last_key_value().map_or(header, |(&number, _)| number);
    Ok(Box::new((header + 1..=last).filter_map(move |number| {
        // Where rows are known by their numbers, an empty one must keep its own.
        let cells = body.remove(&number).or((!columns.has_ids()).then(Vec::new))?;
        let cell = |wanted| cells.iter().find(|&&(column, _)| column == wanted);
        let document =
            columns.document(|at| Ok(cell(at).map_or(Value::Missing, |it| it.1.clone())));
        Some(Origin::new(&input, Place::Row(number)).row(document))
    })))
}

/// The header's number, its columns, and the rows below it.
fn read_table(path: &Path, settings: &ReadSettings) -> Result<(u64, Columns, Body), String> {
    if path == "-" {
        return Err("a workbook cannot be piped; give a file".into());
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    if file.metadata().is_ok_and(|it| it.len() == 0) {
        return Err("holds no documents".into());
    }
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(unreadable)?;
    let (sheet, header) = choose_sheet(&mut workbook, settings)?;
    let columns = Columns::of_table(&header.cells, settings)?;
    let mut body = Body::new();
    for_each_cell(&mut workbook, &sheet, |row, column, value| {
        if row > header.line {
            let cells = body.entry(row).or_default();
            cells.extend(columns.used().any(|used| used == column).then_some((column, value)));
        }
        ControlFlow::Continue(())
    })?;
    Ok((header.line, columns, body))
}

/// The one sheet that has the text's column, and its header.
fn choose_sheet(
    workbook: &mut Workbook,
    settings: &ReadSettings,
) -> Result<(String, Cells), String> {
    let mut found = Vec::new();
    let mut complaint = None;
    for sheet in candidates(workbook, settings.sheet.as_deref())? {
        let mut rows = first_rows(workbook, &sheet)?;
        match header::find(&rows, settings) {
            Some(at) => found.push((sheet, rows.swap_remove(at))),
            None if rows.is_empty() || complaint.is_some() => {}
            None => {
                complaint =
                    Some(format!("sheet {sheet:?} has {}", header::complaint(&rows, settings)))
            }
        }
    }
    if found.len() > 1 {
        let sheets = Vec::from_iter(found.iter().map(|(sheet, _)| sheet));
        let column = &settings.text_column;
        return Err(format!(
            "the sheets {sheets:?} each have a {column:?} column; choose one with `sheet`"
        ));
    }
    found.pop().ok_or(complaint.unwrap_or("holds no documents".into()))
}

/// The sheet that is `wanted`, or else all that are visible.
fn candidates(workbook: &Workbook, wanted: Option<&str>) -> Result<Vec<String>, String> {
    let sheets = workbook.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible);
    let mut names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    let Some(wanted) = wanted else { return Ok(names) };
    match position(&names, wanted) {
        Some(at) => Ok(vec![names.swap_remove(at)]),
        None => {
            Err(format!("no sheet {wanted:?} among {names:?}; name the right one with `sheet`"))
        }
    }
}

fn first_rows(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Cells>, String> {
    let mut rows: Vec<Cells> = Vec::new();
    for_each_cell(workbook, sheet, |line, column, value| {
        let above = rows.last().map_or(0, |row| row.line);
        if line != above {
            if rows.len() == FIRST_ROWS {
                return ControlFlow::Break(());
            }
            rows.push(Cells { cells: Vec::new(), line, follows_gap: line > above + 1 });
        }
        if let Some(Cells { cells, .. }) = rows.last_mut() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = value.into_text().unwrap_or_default();
        }
        ControlFlow::Continue(())
    })?;
    Ok(rows)
}

/// Visits each filled cell, with its row from 1 and its column from 0.
fn for_each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(u64, usize, Value) -> ControlFlow<()>,
) -> Result<(), String> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(format!("cannot be read as {FORMAT}: a cell lies outside its sheet"));
        }
        match value(cell.get_value()) {
            Value::Text(text) if is_blank(&text) => {}
            Value::Missing => {}
            value => {
                if visit(u64::from(row) + 1, column as usize, value).is_break() {
                    break;
                }
            }
        }
    }
    Ok(())
}

fn value(cell: &DataRef) -> Value {
    Value::Text(match cell {
        DataRef::Empty | DataRef::Error(_) => return Value::Missing,
        DataRef::Float(number) => return Value::Float(*number),
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(time) if time.is_duration() => return Value::Float(time.as_f64()),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let time = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            time.trim_end_matches(" 00:00:00").into()
        }
    })
}

fn unreadable(error: XlsxError) -> String {
    format!("cannot be read as {FORMAT}: {:.200}", error.to_string())
}
