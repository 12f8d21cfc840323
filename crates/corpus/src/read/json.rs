use serde_json::{Map, Value};

use super::{Documents, Source, document, names, no_text_column};
use crate::{Document, Error};

type Object = Map<String, Value>;

pub(super) fn read(source: Source, text_column: String) -> Result<Documents, Error> {
    let input = source.name.clone();
    if source.head().trim_start().starts_with('[') {
        let objects: Vec<Object> =
            serde_json::from_str(&source.into_text()?).map_err(|error| Error::Line {
                input: input.clone(),
                line: error.line() as u64,
                problem: describe(&error),
            })?;
        return Ok(Box::new(objects.into_iter().zip(1..).map(move |(object, item): (_, u64)| {
            parse(object, &text_column)
                .map_err(|problem| Error::Input { input: format!("{input}, item {item}"), problem })
        })));
    }
    Ok(Box::new(source.lines().map(move |line| {
        let (line, json) = line?;
        serde_json::from_str(&json)
            .map_err(|error| describe(&error))
            .and_then(|object| parse(object, &text_column))
            .map_err(|problem| Error::Line { input: input.clone(), line, problem })
    })))
}

fn parse(object: Object, text_column: &str) -> Result<Document, String> {
    let text = match field(&object, text_column) {
        Some(Value::Array(_) | Value::Object(_)) => {
            return Err(format!("{text_column:?} must be a string"));
        }
        Some(value) => scalar(value).unwrap_or_default(),
        None => return Err(no_text_column(text_column, object.keys().map(String::as_str))),
    };
    Ok(document(text, |name| field(&object, name).and_then(scalar)))
}

/// The value under this key, preferring an exact match to one in another letter case.
fn field<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.get(name).or_else(|| object.iter().find(|(key, _)| names(key, name)).map(|(_, v)| v))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// The parser's complaint without its line number, which counts within the piece it was given.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let complaint = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
    format!("not a JSON object: {complaint:.120} at column {}", error.column())
}
