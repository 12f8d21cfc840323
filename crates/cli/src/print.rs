//! Results on standard output.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;

/// Prints a line. Unlike `println!`, it does not panic on a closed pipe.
pub fn line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Prints aligned columns. An empty `header` prints none.
pub fn table<R: IntoIterator<Item = String>>(
    header: &[&str],
    rows: impl IntoIterator<Item = R>,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header);
    }
    for row in rows {
        table.add_row(row.into_iter().map(|cell| inert(&cell)));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    line(table.trim_fmt())
}

/// Users' text with no control characters, which a terminal would obey.
pub fn inert(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A line of JSON with no control characters. The format itself escapes only those below a space.
pub fn json(value: &impl Serialize) -> io::Result<String> {
    let mut text = serde_json::to_string(value)?;
    while let Some(control) = text.chars().find(|c| c.is_control()) {
        text = text.replace(control, &format!("\\u{:04x}", u32::from(control)));
    }
    Ok(text)
}
