use std::fs::File;
use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use serde_json::Value as Json;

use super::columns::{Columns, Value};
use super::source::{LONGEST_DOCUMENT, name, too_long};
use super::{Origin, Place, ReadSettings, Rows, guarded};
use crate::{Document, Error, until_error};

const FORMAT: &str = "Parquet";

/// Reads only the columns that a document has, so the others cost nothing and may be of any type.
pub(super) fn read(path: &Path, settings: &ReadSettings) -> Result<Rows, Error> {
    let input = name(path).into();
    let (mut reader, columns) = guarded(FORMAT, || open(path, settings))
        .map_err(|problem| Origin::new(&input, Place::Whole).error(problem))?;
    let mut next = move || {
        let Some(row) = reader.next().transpose().map_err(unreadable)? else { return Ok(None) };
        document(&row.into_columns(), &columns).map(Some)
    };
    let documents = until_error(std::iter::from_fn(move || guarded(FORMAT, &mut next).transpose()));
    let place = move |(document, row)| Origin::new(&input, Place::Row(row)).row(document);
    Ok(Box::new(documents.zip(1..).map(place)))
}

fn open(path: &Path, settings: &ReadSettings) -> Result<(RowIter<'static>, Columns), String> {
    if path == "-" {
        return Err("Parquet cannot be piped; give a file".into());
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    let reader = SerializedFileReader::new(file).map_err(unreadable)?;
    let schema = reader.metadata().file_metadata().schema();
    let mut fields = schema.get_fields().to_vec();
    let names = Vec::from_iter(fields.iter().map(|field| field.name()));
    let columns = Columns::of_table(&names, settings)?;
    let used = Vec::from_iter(columns.used().map(|column| names[column].to_owned()));
    fields.retain(|field| used.iter().any(|name| name == field.name()));

    let columns = Columns::among(&Vec::from_iter(fields.iter().map(|it| it.name())), settings)?;
    let projection = Type::group_type_builder(schema.name()).with_fields(fields);
    let projection = projection.build().map_err(unreadable)?;
    let rows = RowIter::from_file_into(Box::new(reader)).project(Some(projection));
    Ok((rows.map_err(unreadable)?, columns))
}

fn document(fields: &[(String, Field)], columns: &Columns) -> Result<Document, String> {
    columns.document(|column| {
        let (name, field) = &fields[column];
        let text = match field {
            Field::Null => return Ok(Value::Missing),
            Field::Float(number) => return Ok(Value::Float(shortest(*number))),
            Field::Double(number) => return Ok(Value::Float(*number)),
            Field::Str(text) => text.clone(),
            // The library prints a whole decimal with a point after it.
            Field::Decimal(_) => field.to_string().trim_end_matches('.').into(),
            // Some writers do not mark their strings as such, and a UUID is raw bytes.
            Field::Bytes(bytes) => match bytes.as_utf8() {
                Ok(text) if !text.contains('\0') => text.into(),
                _ if Some(column) == columns.id => {
                    bytes.data().iter().map(|it| format!("{it:02x}")).collect()
                }
                _ => return Err(format!("{name:?} is not text")),
            },
            _ => match field.to_json_value() {
                Json::String(text) => text,
                json @ (Json::Array(_) | Json::Object(_)) => {
                    return Ok(Value::Nested(json.to_string()));
                }
                json => json.to_string(),
            },
        };
        if text.len() as u64 > LONGEST_DOCUMENT { Err(too_long()) } else { Ok(Value::Text(text)) }
    })
}

/// A plain widening would turn 0.1 into 0.10000000149.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn unreadable(error: ParquetError) -> String {
    format!("cannot be read as {FORMAT}: {:.200}", error.to_string())
}
