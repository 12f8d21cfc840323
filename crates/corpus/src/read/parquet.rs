use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use parquet::schema::types::Type;

use super::source::{LONGEST_DOCUMENT, too_long};
use super::{Documents, json, names, no_text_column};
use crate::{Document, Error, until_error};

/// Reads only the columns that a document has, so the others cost nothing and may be of any type.
pub(super) fn read(path: &Path, text_column: &str) -> Result<Documents, Error> {
    let (input, column) = (path.display().to_string(), text_column.to_owned());
    let mut reader = guarded(|| open(path, text_column))
        .map_err(|problem| Error::Input { input: input.clone(), problem })?;
    let next = move || guarded(|| reader.next().transpose().map_err(unreadable)).transpose();
    let rows = until_error(std::iter::from_fn(next)).map(move |row| parse(row?, &column));
    Ok(Box::new(rows.zip(1..).map(move |(row, number): (_, u64)| {
        row.map_err(|problem| Error::Input { input: format!("{input}, row {number}"), problem })
    })))
}

fn open(path: &Path, text_column: &str) -> Result<RowIter<'static>, String> {
    if path == "-" {
        return Err("Parquet cannot be piped; give a file".into());
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    let reader = SerializedFileReader::new(file).map_err(unreadable)?;
    let schema = reader.metadata().file_metadata().schema();
    let columns = schema.get_fields();
    if !columns.iter().any(|column| names(column.name(), text_column)) {
        return Err(no_text_column(text_column, columns.iter().map(|column| column.name())));
    }
    let wanted = [text_column, "id", "title", "label", "split"];
    let kept = columns.iter().filter(|it| wanted.iter().any(|wanted| names(it.name(), wanted)));
    let projection = Type::group_type_builder(schema.name()).with_fields(kept.cloned().collect());
    let projection = projection.build().map_err(unreadable)?;
    RowIter::from_file_into(Box::new(reader)).project(Some(projection)).map_err(unreadable)
}

fn parse(row: Row, text_column: &str) -> Result<Document, String> {
    let value = |(name, field): (String, Field)| {
        let text = match field {
            Field::Str(text) => text,
            // Some writers do not mark their strings as such, and a UUID is raw bytes.
            Field::Bytes(bytes) => match bytes.as_utf8() {
                Ok(text) if !text.contains('\0') => text.into(),
                _ if names(&name, "id") => {
                    bytes.data().iter().map(|it| format!("{it:02x}")).collect()
                }
                _ => return Err(format!("{name:?} is not text")),
            },
            other => return Ok((name, other.to_json_value())),
        };
        if text.len() as u64 > LONGEST_DOCUMENT { Err(too_long()) } else { Ok((name, text.into())) }
    };
    json::parse(row.into_columns().into_iter().map(value).collect::<Result<_, _>>()?, text_column)
}

/// The library's row reader panics on types that it lacks, and on some damage.
fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let failed = |_| Err("cannot be read as Parquet: it is damaged, or has an unusual type".into());
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(failed)
}

fn unreadable(error: ParquetError) -> String {
    format!("cannot be read as Parquet: {:.200}", error.to_string())
}
