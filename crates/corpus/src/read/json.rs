//! JSON Lines, and one array of objects.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use serde::de::{Deserialize, Deserializer as _, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::columns::{Columns, NESTED_TEXT, Value, asked_for, lacks, position};
use super::source::{NOT_UTF8, too_long};
use super::{Origin, Place, ReadSettings, Rows, Source};
use crate::{Document, Error, until_error};

/// Values stay undecoded, so that what is not read cannot be in the way.
type Object = BTreeMap<String, Box<RawValue>>;
type Objects = Box<dyn Iterator<Item = Result<(Place, Result<Object, String>), Error>> + Send>;

const CUT_SHORT: &str = "not a JSON object: it is cut short, or spans lines outside an array";
const NOT_A_NUMBER: &str = "NaN and Infinity are not JSON, though Python's json module writes \
    them; write null instead, as pandas does in to_json(orient=\"records\", lines=True)";
const BY_COLUMN: &str = "the file holds an object for each column, as pandas' to_json does by \
    default; write it with to_json(orient=\"records\", lines=True)";

pub(super) fn read(source: Source, settings: ReadSettings) -> Rows {
    let input = source.name.clone();
    let may_be_by_column = opens_two_objects(source.head());
    let mut unseen = Unseen::new(&settings);
    let mut objects = objects(source);
    Box::new(std::iter::from_fn(move || {
        let Some(next) = objects.next() else {
            return unseen.complaint().map(|it| Err(Origin::new(&input, Place::Whole).error(it)));
        };
        let row = next.and_then(|(place, object)| {
            let document = object.and_then(|object| parse(&object, &settings, &mut unseen));
            Origin::new(&input, place).row(document)
        });
        Some(row.map_err(|error| if may_be_by_column { blame_columns(error) } else { error }))
    }))
}

fn objects(source: Source) -> Objects {
    if source.head().trim_start().starts_with('[') {
        let numbered = (1..).map(Place::Item).zip(items(BufReader::new(source.bytes)));
        return Box::new(numbered.map(Ok));
    }
    Box::new(source.lines().map(|line| {
        let (line, json) = line?;
        if !json.trim_start().starts_with('{') {
            let start = String::from_iter(json.chars().take(20));
            return Ok((
                Place::Line(line),
                Err(format!("not a JSON object: it starts with {start:?}")),
            ));
        }
        let object = serde_json::from_str(&json).map_err(|error| {
            describe(&error, json.as_bytes().get(error.column()..).unwrap_or_default())
        });
        Ok((Place::Line(line), object))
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
            (false, Some(b']')) => Err("a comma stands before the closing bracket".into()),
            _ => {
                let object = Object::deserialize(&mut Deserializer::from_reader(&mut bytes));
                object
                    .map(Some)
                    .map_err(|error| describe(&error, bytes.fill_buf().unwrap_or_default()))
            }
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

fn parse(
    object: &Object,
    settings: &ReadSettings,
    unseen: &mut Unseen,
) -> Result<Document, String> {
    let (keys, values): (Vec<_>, Vec<_>) = object.iter().unzip();
    unseen.observe(&keys);
    let decode = |column: usize| value(values[column].get()).map_err(|error| describe(&error, &[]));
    Columns::among(&keys, settings)?.document(decode)
}

fn value(json: &str) -> serde_json::Result<Value> {
    Ok(match json.as_bytes() {
        b"null" => Value::Missing,
        [b'"', ..] => Value::Text(Deserializer::from_str(json).deserialize_bytes(Lossy)?),
        [b'[' | b'{', ..] => {
            Value::Nested(serde_json::from_str::<serde_json::Value>(json)?.to_string())
        }
        [b'-' | b'0'..=b'9', ..] if json.contains(['.', 'e', 'E']) => {
            Value::Float(serde_json::from_str(json)?)
        }
        _ => Value::Text(json.into()),
    })
}

/// Takes a string that may hold half an emoji, as one does that JavaScript or Java has cut.
/// The half becomes white space.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        let spaced = |_| Vec::from_iter(bytes.utf8_chunks().map(|it| it.valid())).join(" ");
        Ok(str::from_utf8(bytes).map_or_else(spaced, String::from))
    }
}

/// The keys that were asked for and that no object has had yet. Any one object may lack them.
struct Unseen {
    wanted: Vec<(String, &'static str)>,
    first_keys: Option<Vec<String>>,
}

impl Unseen {
    fn new(settings: &ReadSettings) -> Self {
        let wanted = asked_for(settings).map(|(key, flag)| (key.to_owned(), flag)).collect();
        Self { wanted, first_keys: None }
    }

    fn observe(&mut self, keys: &[&String]) {
        self.wanted.retain(|(key, _)| position(keys, key).is_none());
        self.first_keys.get_or_insert_with(|| keys.iter().copied().cloned().collect());
    }

    /// It is given only once.
    fn complaint(&mut self) -> Option<String> {
        let (key, flag) = self.wanted.first()?;
        Some(lacks(&self.first_keys.take()?, key, flag))
    }
}

/// Whether the first key's value is an object.
fn opens_two_objects(head: &str) -> bool {
    let first_value = head.trim_start().strip_prefix('{').and_then(|rest| rest.split_once("\":"));
    first_value.is_some_and(|(_, value)| value.trim_start().starts_with('{'))
}

/// A table that is stored by column fails on its first line, in one of three ways.
fn blame_columns(error: Error) -> Error {
    match error {
        Error::Line { input, line: 1, problem }
            if [NESTED_TEXT, CUT_SHORT, &too_long()].contains(&problem.as_str()) =>
        {
            Error::Input { input, problem: BY_COLUMN.into() }
        }
        error => error,
    }
}

/// The parser's complaint without its line number, which counts within the piece it was given.
/// `rest` follows the byte at which it stopped, or the next one if it has looked ahead.
fn describe(error: &serde_json::Error, rest: &[u8]) -> String {
    let message = error.to_string();
    let complaint = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
    match complaint {
        _ if error.is_io() => complaint.into(),
        _ if error.is_eof() => CUT_SHORT.into(),
        "invalid unicode code point" => NOT_UTF8.into(),
        "recursion limit exceeded" => "the JSON is nested past the limit of 128 levels".into(),
        _ if ["aN", "nfinity", "finity"].iter().any(|it| rest.starts_with(it.as_bytes())) => {
            NOT_A_NUMBER.into()
        }
        _ => format!("not a JSON object: {complaint:.120} at column {}", error.column()),
    }
}
