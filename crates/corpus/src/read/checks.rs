use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{Origin, ReadSettings, Row};
use crate::{Document, Error};

/// What every document must pass, whatever its format.
pub(super) struct Checks {
    /// An encoding that cannot itself hold U+FFFD, with which a decoder marks unreadable bytes.
    legacy_encoding: Option<String>,
    ids: Option<HashMap<Box<str>, Origin>>,
}

impl Checks {
    pub fn new(settings: &ReadSettings) -> Self {
        let is_legacy = |label: &String| !label.to_lowercase().contains("utf");
        Self {
            legacy_encoding: settings.encoding.clone().filter(is_legacy),
            ids: settings.unique_ids.then(HashMap::default),
        }
    }

    pub fn pass(&mut self, Row { origin, document }: Row) -> Result<Document, Error> {
        if let Some(label) = &self.legacy_encoding
            && document.text.contains(char::REPLACEMENT_CHARACTER)
        {
            return Err(origin.error(format!("the text is not {label}; give another `encoding`")));
        }
        let id = document.record.id.as_str();
        match self.ids.as_mut().map(|ids| ids.entry(id.into())) {
            Some(Entry::Occupied(first)) => {
                return Err(origin.error(format!(
                    "the id {id:?} is also that of {}; ids must be unique, so use `number_rows = true`, \
                     or name another column with `id_column`",
                    first.get()
                )));
            }
            Some(Entry::Vacant(entry)) => _ = entry.insert(origin),
            None => {}
        }
        Ok(document)
    }
}
