use std::io::{BufRead, BufReader};

use serde::Deserialize;
use serde_json::{Deserializer, Map, Value};

use super::source::NOT_UTF8;
use super::{Documents, Source, document, names, no_text_column};
use crate::{Document, Error, until_error};

type Object = Map<String, Value>;

pub(super) fn read(source: Source, text_column: String) -> Documents {
    let input = source.name.clone();
    if source.head().trim_start().starts_with('[') {
        return Box::new(items(BufReader::new(source.bytes)).zip(1..).map(
            move |(object, item): (_, u64)| {
                (object.and_then(|object| parse(object, &text_column))).map_err(|problem| {
                    Error::Input { input: format!("{input}, item {item}"), problem }
                })
            },
        ));
    }
    Box::new(source.lines().map(move |line| {
        let (line, json) = line?;
        serde_json::from_str(&json)
            .map_err(|error| describe(&error))
            .and_then(|object| parse(object, &text_column))
            .map_err(|problem| Error::Line { input: input.clone(), line, problem })
    }))
}

/// Streams the objects of an array, and ends after the first error.
fn items(mut bytes: impl BufRead) -> impl Iterator<Item = Result<Object, String>> {
    let mut next = move || {
        let is_end = match next_mark(&mut bytes)? {
            Some(b'[') => peek_mark(&mut bytes)? == Some(b']') && next_mark(&mut bytes)?.is_some(),
            Some(mark @ (b',' | b']')) => mark == b']',
            _ => return Err("the array has no comma or closing bracket before it".into()),
        };
        match (is_end, peek_mark(&mut bytes)?) {
            (true, None) => Ok(None),
            (true, _) => Err("more follows the array".into()),
            _ => Object::deserialize(&mut Deserializer::from_reader(&mut bytes))
                .map(Some)
                .map_err(|error| describe(&error)),
        }
    };
    until_error(std::iter::from_fn(move || next().transpose()))
}

/// The next byte that is not white space.
fn peek_mark(bytes: &mut impl BufRead) -> Result<Option<u8>, String> {
    loop {
        match bytes.fill_buf().map_err(|error| error.to_string())?.first().copied() {
            Some(byte) if byte.is_ascii_whitespace() => bytes.consume(1),
            mark => return Ok(mark),
        }
    }
}

fn next_mark(bytes: &mut impl BufRead) -> Result<Option<u8>, String> {
    Ok(peek_mark(bytes)?.inspect(|_| bytes.consume(1)))
}

pub(super) fn parse(object: Object, text_column: &str) -> Result<Document, String> {
    let text = match field(&object, text_column) {
        Some(Value::Array(_) | Value::Object(_)) => {
            return Err(format!("{text_column:?} must be a string"));
        }
        Some(value) => scalar(value).unwrap_or_default(),
        None => return Err(no_text_column(text_column, object.keys().map(String::as_str))),
    };
    let is_rounded = |it: &Value| it.is_f64() && it.as_f64().is_some_and(|it| it.abs() > 9e15);
    if let Some(name) =
        ["id", "label"].into_iter().find(|it| field(&object, it).is_some_and(is_rounded))
    {
        return Err(format!("{name:?} has more digits than a number keeps; write it as a string"));
    }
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
        // pandas turns a column of whole numbers into floats if one is missing.
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").into()),
        other => Some(other.to_string()),
    }
}

/// The parser's complaint without its line number, which counts within the piece it was given.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let complaint = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
    match complaint {
        _ if error.is_io() => complaint.into(),
        _ if error.is_eof() => {
            "not a JSON object: it is cut short, or spans lines outside an array".into()
        }
        "invalid unicode code point" => NOT_UTF8.into(),
        "recursion limit exceeded" => "the JSON is nested past the limit of 128 levels".into(),
        _ => format!("not a JSON object: {complaint:.120} at column {}", error.column()),
    }
}
