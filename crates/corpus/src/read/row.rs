//! A document, with where it was found.

use std::fmt;
use std::sync::Arc;

use crate::{Document, Error};

pub(super) type Rows = Box<dyn Iterator<Item = Result<Row, Error>> + Send>;

pub(super) struct Row {
    pub origin: Origin,
    pub document: Document,
}

/// Where in a file, counted from 1.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Whole,
    /// The line on which a row starts.
    Line(u64),
    /// A line that is a document, and whose number is its id.
    Text(u64),
    Row(u64),
    Item(u64),
}

pub(super) struct Origin {
    input: Arc<str>,
    pub place: Place,
}

impl Origin {
    pub fn new(input: &Arc<str>, place: Place) -> Self {
        Self { input: input.clone(), place }
    }

    /// The document that stands here, or what is wrong with it.
    pub fn row(self, document: Result<Document, String>) -> Result<Row, Error> {
        match document {
            Ok(document) => Ok(Row { origin: self, document }),
            Err(problem) => Err(self.error(problem)),
        }
    }

    pub fn error(&self, problem: String) -> Error {
        match self.place {
            Place::Line(line) | Place::Text(line) => {
                Error::Line { input: self.input.to_string(), line, problem }
            }
            _ => Error::Input { input: self.to_string(), problem },
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = &self.input;
        match self.place {
            Place::Whole => write!(f, "{input}"),
            Place::Line(line) | Place::Text(line) => write!(f, "{input}, line {line}"),
            Place::Row(row) => write!(f, "{input}, row {row}"),
            Place::Item(item) => write!(f, "{input}, item {item}"),
        }
    }
}
