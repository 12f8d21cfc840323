//! CSV tables for spreadsheets.

use std::io::{self, Write};

use topicspace_eval::likeliest;

use crate::Model;

pub(super) fn write_topics(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let mut table = start(out)?;
    table.write_record(["topic", "share", "top_words", "typical_document", "its_title"])?;
    for (number, topic) in model.topic_space.iter().flat_map(|it| &it.topics).enumerate() {
        let typical = topic.documents.first().map(|&at| &model.records[at as usize]);
        table.write_record([
            number.to_string(),
            format!("{:.4}", topic.share),
            as_text(&Vec::from_iter(model.top_words(topic).take(20)).join(" ")),
            as_text(typical.map_or("", |record| &record.id)),
            as_text(typical.and_then(|record| record.title.as_deref()).unwrap_or_default()),
        ])?;
    }
    table.flush()
}

pub(super) fn write_documents(
    model: &Model,
    novelties: &[f32],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = start(out)?;
    let space = model.topic_space.as_ref();
    let topics = (0..space.map_or(0, |space| space.topics.len())).map(|it| format!("topic_{it}"));
    let names = ["id", "title", "label", "known_tokens", "keywords", "main_topic"];
    table.write_record(
        names.map(String::from).into_iter().chain(topics).chain(["novelty".into()]),
    )?;
    let own_words = model.own_words(10);
    for (at, record) in model.records.iter().enumerate() {
        let tokens = model.counts.length(at);
        let shares = space.map(|space| space.shares.row(at));
        let cells = [
            as_text(&record.id),
            as_text(record.title.as_deref().unwrap_or_default()),
            as_text(record.label.as_deref().unwrap_or_default()),
            tokens.to_string(),
            as_text(&own_words(at).join(" ")),
            shares.filter(|_| tokens > 0).map_or(String::new(), |it| likeliest(it).to_string()),
        ];
        let shares = shares.into_iter().flatten().map(|share| format!("{share:.4}"));
        table.write_record(
            cells.into_iter().chain(shares).chain([format!("{:.3}", novelties[at])]),
        )?;
    }
    table.flush()
}

/// Excel reads a file as UTF-8 only if it starts with a byte-order mark.
fn start(out: &mut dyn Write) -> io::Result<csv::Writer<&mut dyn Write>> {
    out.write_all("\u{feff}".as_bytes())?;
    Ok(csv::Writer::from_writer(out))
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula. In many locales a semicolon
/// starts a cell too.
fn as_text(text: &str) -> String {
    let guard = |cell: &str| {
        let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
        let is_formula =
            !is_number && cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{cell}") } else { cell.into() }
    };
    Vec::from_iter(text.replace(char::is_control, " ").split(';').map(guard)).join(";")
}
