//! Which of a row's values are a document's fields, in any format.

use super::ReadSettings;
use crate::{Document, Record, class_name};

/// Past this, a float no longer holds every whole number.
const LARGEST_EXACT: f64 = 9e15;
pub(super) const NESTED_TEXT: &str = "the text must be a string, not a list or an object";

/// A cell of a table, or the value of a key.
#[derive(Clone)]
pub(super) enum Value {
    Missing,
    Text(String),
    Float(f64),
    /// A list or an object, as JSON.
    Nested(String),
}

impl Value {
    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Missing => None,
            Self::Text(text) | Self::Nested(text) => Some(text),
            Self::Float(number) => Some(number.to_string()).filter(|_| !number.is_nan()),
        }
    }
}

/// The position of each field.
pub(super) struct Columns {
    pub text: usize,
    pub id: Option<usize>,
    title: Option<usize>,
    label: Option<usize>,
    split: Option<usize>,
}

impl Columns {
    /// Fails if no column holds the text.
    pub fn among(names: &[impl AsRef<str>], settings: &ReadSettings) -> Result<Self, String> {
        let find = |name: &Option<String>, usual| position(names, name.as_deref().unwrap_or(usual));
        let text = position(names, &settings.text_column);
        Ok(Self {
            text: text.ok_or_else(|| lacks(names, &settings.text_column, "text_column"))?,
            id: find(&settings.id_column, "id").filter(|_| !settings.number_rows),
            title: find(&settings.title_column, "title"),
            label: find(&settings.label_column, "label"),
            split: position(names, "split"),
        })
    }

    /// The same for a whole table, which must also have each column that was asked for, and only
    /// one for the text.
    pub fn of_table(names: &[impl AsRef<str>], settings: &ReadSettings) -> Result<Self, String> {
        let columns = Self::among(names, settings)?;
        let text = names[columns.text].as_ref();
        if names.iter().filter(|name| name.as_ref() == text).count() > 1 {
            return Err(format!("more than one column is named {text:?}; rename the others"));
        }
        match asked_for(settings).find(|(name, _)| position(names, name).is_none()) {
            Some((name, key)) => Err(lacks(names, name, key)),
            None => Ok(columns),
        }
    }

    pub fn has_ids(&self) -> bool {
        self.id.is_some()
    }

    /// The columns that are read.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        [Some(self.text), self.id, self.title, self.label, self.split].into_iter().flatten()
    }

    /// Builds a document from a way to get each column's value.
    pub fn document(
        &self,
        value: impl Fn(usize) -> Result<Value, String>,
    ) -> Result<Document, String> {
        let text = match value(self.text)? {
            Value::Nested(_) => return Err(NESTED_TEXT.into()),
            text => text.into_text().unwrap_or_default(),
        };
        let field = |column: Option<usize>| column.map_or(Ok(Value::Missing), &value);
        let label = trimmed(exact(field(self.label)?, "label")?);
        let record = Record {
            id: trimmed(exact(field(self.id)?, "id")?).unwrap_or_default(),
            title: trimmed(field(self.title)?),
            label: label.map(|label| class_name(&label).to_owned()),
            split: trimmed(field(self.split)?),
        };
        Ok(Document { record, text })
    }
}

fn trimmed(value: Value) -> Option<String> {
    value.into_text().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn exact(value: Value, field: &str) -> Result<Value, String> {
    match value {
        Value::Float(number) if number.abs() > LARGEST_EXACT => {
            Err(format!("the {field} has more digits than a number keeps; write it as a string"))
        }
        value => Ok(value),
    }
}

/// The columns other than the text's that the settings name, each with its key.
pub(super) fn asked_for(settings: &ReadSettings) -> impl Iterator<Item = (&str, &'static str)> {
    let keys = [
        (&settings.id_column, "id_column"),
        (&settings.title_column, "title_column"),
        (&settings.label_column, "label_column"),
    ];
    keys.into_iter().filter_map(|(name, key)| Some((name.as_deref()?, key)))
}

/// The column of this name, preferring an exact match to one in another letter case.
pub(super) fn position(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let exact = names.iter().position(|name| name.as_ref() == wanted);
    exact.or_else(|| names.iter().position(|name| is_named(name.as_ref(), wanted)))
}

pub(super) fn is_named(name: &str, wanted: &str) -> bool {
    let [name, wanted] = [name, wanted].map(|it| it.trim().chars().flat_map(char::to_lowercase));
    name.eq(wanted)
}

pub(super) fn lacks(names: &[impl AsRef<str>], wanted: &str, key: &str) -> String {
    let clipped = |name: &str| String::from_iter(name.chars().take(40));
    let found = Vec::from_iter(names.iter().take(12).map(|name| clipped(name.as_ref())));
    format!("no {wanted:?} column among {found:?}; name the right one with `{key}`")
}
