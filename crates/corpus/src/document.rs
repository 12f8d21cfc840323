use serde::{Deserialize, Serialize};

use crate::Error;

/// One text, and what identifies it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Document {
    /// Everything but the text.
    #[serde(flatten)]
    pub record: Record,
    /// The running text.
    pub text: String,
}

impl Document {
    /// A document with no title, label or split.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { record: Record { id: id.into(), ..Record::default() }, text: text.into() }
    }

    /// Plain strings as the input of a fit or of inference. Their ids count from 1, as those of a
    /// text file's lines do.
    pub fn from_texts(
        texts: impl IntoIterator<Item: Into<String>>,
    ) -> impl Iterator<Item = Result<Self, Error>> {
        texts.into_iter().enumerate().map(|(at, text)| Ok(Self::new((at + 1).to_string(), text)))
    }
}

/// What is kept of a document once its text has been tokenised.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Unique within a corpus.
    pub id: String,
    /// Shown beside the id. It is not added to the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// A known class. Fitting never looks at it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The part of a data set that the document belongs to, such as `train`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
}

impl Record {
    /// The label's [`class_name`]. A blank one is none.
    pub fn class(&self) -> Option<&str> {
        self.label.as_deref().map(class_name).filter(|label| !label.is_empty())
    }
}

/// A label without spaces around it, and a whole number without its `.0`: one missing value makes
/// pandas write a whole column as floats.
pub fn class_name(label: &str) -> &str {
    let label = label.trim();
    match label.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i128>().is_ok()
                && !zeros.is_empty()
                && zeros.bytes().all(|it| it == b'0') =>
        {
            whole
        }
        _ => label,
    }
}
