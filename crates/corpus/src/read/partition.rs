//! The columns that Hive and Spark keep in folders' names, as in `label=sport`.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::ReadSettings;
use super::columns::position;
use crate::{Record, class_name};

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The fields that a file's folders give. Each is `None` unless a folder has its column.
pub(super) struct Partition {
    title: Option<Field>,
    label: Option<Field>,
    split: Option<Field>,
}

struct Field {
    value: Option<String>,
    /// Whether its column was asked for by name, so that the file's own is not the one.
    is_named: bool,
}

impl Partition {
    /// Of the files in this folder.
    pub fn of(folder: &Path, settings: &ReadSettings) -> Self {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let pairs = folder.iter().filter_map(|name| name.to_str()?.split_once('='));
        let (keys, values): (Vec<_>, Vec<_>) =
            pairs.map(|(key, value)| (decode(key), decode(value))).unzip();
        let field = |named: &Option<String>, usual| {
            let value = values[position(&keys, named.as_deref().unwrap_or(usual))?].trim();
            let value = Some(value.to_owned()).filter(|value| !value.is_empty() && value != NULL);
            Some(Field { value, is_named: named.is_some() })
        };
        Self {
            title: field(&settings.title_column, "title"),
            label: field(&settings.label_column, "label"),
            split: field(&None, "split"),
        }
    }

    pub fn has_label(&self) -> bool {
        self.label.is_some()
    }

    /// The settings for a file, which need not have the columns that its folders do.
    pub fn settings_for_file(&self, settings: &ReadSettings) -> ReadSettings {
        let mut settings = settings.clone();
        settings.title_column.take_if(|_| self.title.is_some());
        settings.label_column.take_if(|_| self.label.is_some());
        settings
    }

    pub fn complete(&self, record: &mut Record) {
        let fill = |slot: &mut Option<String>, field: &Option<Field>| {
            if let Some(field) = field.as_ref().filter(|field| field.is_named || slot.is_none()) {
                slot.clone_from(&field.value);
            }
        };
        fill(&mut record.title, &self.title);
        fill(&mut record.label, &self.label);
        fill(&mut record.split, &self.split);
        record.label = record.label.as_deref().map(|label| class_name(label).to_owned());
    }
}
