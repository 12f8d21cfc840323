//! Mail headers, at the top of a message or of one that it quotes.

use std::ops::Range;

use super::{Cut, Markup};

/// Mail programs translate the fields of a quoted message.
const SENDER: &[&str] = &["from", "von", "de", "da", "van"];
const SUBJECT: &[&str] =
    &["subject", "betreff", "objet", "asunto", "assunto", "oggetto", "onderwerp"];
/// Fields that nothing but a mail has, like those that start with `X-`.
const TECHNICAL: &[&str] =
    &["message-id", "mime-version", "content-type", "reply-to", "return-path"];
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "to", "cc", "bcc", "date", "sent", "sender", "received", "references", "in-reply-to",
    "importance", "organization", "lines", "newsgroups", "an", "gesendet", "datum", "à", "envoyé",
    "para", "enviado", "fecha", "data", "a", "inviato", "aan", "verzonden",
];
const REPLIES: [&str; 5] = ["re:", "fw:", "fwd:", "aw:", "wg:"];
/// In bytes.
const LONGEST_NAME: usize = 60;
const LONGEST_INTRODUCTION: usize = 200;

/// A field, with the lines onto which it is folded.
struct Field {
    name: String,
    range: Range<usize>,
    /// Where its value starts.
    value: usize,
}

impl Field {
    /// The field with which the line at `range` starts. Its name may be quoted, or in bold.
    fn at(range: Range<usize>, text: &str) -> Option<Self> {
        let line = text[range.clone()].trim_start_matches(['>', ' ', '\t', '*']);
        let length = line.find(|c: char| !c.is_alphanumeric() && c != '-')?;
        let (name, rest) = line.split_at(length);
        let value = rest.trim_start_matches([' ', '\u{a0}', '*']).strip_prefix(':')?;
        let is_field = (1..LONGEST_NAME).contains(&length) && !value.starts_with("//");
        is_field.then(|| Self { name: name.to_lowercase(), value: range.end - value.len(), range })
    }

    fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    fn is_technical(&self) -> bool {
        self.is(TECHNICAL) || self.name.starts_with("x-")
    }

    fn is_known(&self) -> bool {
        self.is_technical() || self.is(SENDER) || self.is(SUBJECT) || self.is(OTHERS)
    }
}

pub(super) fn headers(text: &str, removed: &mut Markup) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let mut block: Vec<Field> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        let is_blank = line.trim_start_matches(['>', ' ']).trim_start().is_empty();
        if let Some(length) = header_within(line) {
            end_block(&mut block, false, text, &mut cuts);
            cuts.push((range.start..range.start + length, "\n"));
        } else if let Some(field) = Field::at(range.clone(), text) {
            block.push(field);
        } else if let Some(field) = block.last_mut()
            && !is_blank
            && (line.starts_with([' ', '\t']) || starts_with_known_field(text, range.end))
        {
            field.range.end = range.end;
        } else {
            end_block(&mut block, is_blank, text, &mut cuts);
        }
    }
    end_block(&mut block, false, text, &mut cuts);
    removed.header_fields += cuts.len() as u64;
    cuts
}

fn starts_with_known_field(text: &str, start: usize) -> bool {
    let end = text.floor_char_boundary(start + LONGEST_NAME);
    Field::at(start..end, text).is_some_and(|field| field.is_known())
}

/// How much of a line is a header that has lost its line breaks, or says who wrote a quote and when.
fn header_within(line: &str) -> Option<usize> {
    let length = if line.starts_with("From:") {
        let value = line.find(" Subject:")? + " Subject:".len();
        line.len() - subject(&line[value..]).len()
    } else if line.trim_start_matches(['>', ' ']).starts_with("On ") {
        Some(line.find(" wrote:")? + " wrote:".len()).filter(|&it| it < LONGEST_INTRODUCTION)?
    } else {
        return None;
    };
    line[..length].contains('@').then_some(length)
}

/// Empties a block of fields, and cuts them out if they are a mail's.
fn end_block(block: &mut Vec<Field>, before_blank_line: bool, text: &str, cuts: &mut Vec<Cut>) {
    // With no empty line to end the header, the body may itself start with "Note:" or an indent.
    if !before_blank_line {
        block.truncate(block.iter().rposition(Field::is_known).map_or(0, |last| last + 1));
        if let Some(Field { range, .. }) = block.last_mut() {
            range.end = text[range.clone()].find('\n').map_or(range.end, |at| range.start + at);
        }
    }
    if is_header(block, text) {
        for field in &*block {
            let kept =
                if field.is(SUBJECT) { subject(&text[field.value..field.range.end]) } else { "" };
            cuts.push((field.range.start..field.range.end - kept.len(), "\n"));
        }
    }
    block.clear();
}

/// A ticket has "From:" and "To:" too, and minutes have "Subject:" and "Date:".
fn is_header(block: &[Field], text: &str) -> bool {
    let known = || block.iter().filter(|field| field.is_known());
    let has = |names| block.iter().any(|field| field.is(names));
    let has_address = known().any(|field| text[field.range.clone()].contains('@'));
    let signs = [has(SENDER), has(SUBJECT), has_address, block.iter().any(Field::is_technical)];
    known().count() >= 2 && signs.into_iter().filter(|&sign| sign).count() >= 2
}

/// The end of a field's value that is its subject. One that is still encoded is no text.
fn subject(value: &str) -> &str {
    let mut subject = value.trim_start_matches([' ', '\t', '*']);
    let starts_with = |text: &str, prefix: &str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    while let Some(prefix) = REPLIES.iter().find(|prefix| starts_with(subject, prefix)) {
        subject = subject[prefix.len()..].trim_start();
    }
    let encoded = subject.starts_with("=?").then(|| subject.rsplit_once("?=")).flatten();
    encoded.map_or(subject, |(_, rest)| rest)
}
