//! HTML's tags, comments and scripts, told from the `<` of code and mathematics.

use std::ops::Range;

use foldhash::HashMap;
use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::{Cut, Markup};

/// Elements that start a line.
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "article", "aside", "blockquote", "body", "br", "center", "dd", "div", "dl", "dt", "figure",
    "footer", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hr", "html", "li", "nav",
    "ol", "p", "pre", "section", "table", "tbody", "td", "th", "title", "tr", "ul",
];
/// Elements that can lie within a word.
const EMPHASES: &[&str] = &["b", "em", "i", "mark", "strong", "u", "wbr"];
/// Other elements that are markup even in a text that was cut off before it closed them.
const INLINE: &[&str] = &["a", "code", "font", "iframe", "img", "span"];
/// Elements whose content is no text.
const PROGRAMS: &[&str] = &["script", "style"];
/// Entities that feeds leave without their ampersand.
const BROKEN_ENTITIES: [&str; 6] = ["amp", "apos", "gt", "lt", "nbsp", "quot"];
/// In bytes. More than this after a broken tag is text.
const LONGEST_CUT_OFF: usize = 400;

struct Tag {
    range: Range<usize>,
    name: String,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    /// Only names in brackets, as `<int>` is too.
    Bare,
    Opening,
    Closing,
}

pub(super) fn tags(text: &str, removed: &mut Markup) -> Vec<Cut> {
    if !text.contains('<') {
        return Vec::new();
    }
    let tags = candidates(text);
    let closing = tags.iter().filter(|tag| tag.kind == Kind::Closing);
    let last_closed: HashMap<_, _> = closing.map(|tag| (&tag.name, tag.range.start)).collect();
    let mut cuts = Vec::new();
    let mut remaining = tags.iter();
    while let Some(tag) = remaining.next() {
        let is_among = |names: &[&str]| names.contains(&tag.name.as_str());
        let is_closed = last_closed.get(&tag.name).is_some_and(|&at| at > tag.range.start);
        if tag.kind == Kind::Bare && !is_known(&tag.name) && !is_closed {
            continue;
        }
        let mut range = tag.range.clone();
        if tag.kind != Kind::Closing && is_closed && is_among(PROGRAMS) {
            let end = remaining.find(|end| end.kind == Kind::Closing && end.name == tag.name);
            range.end = end.map_or(range.end, |end| end.range.end);
        }
        let replacement = if is_among(BLOCKS) {
            "\n"
        } else if is_among(EMPHASES) {
            ""
        } else {
            " "
        };
        cuts.push((range, replacement));
    }
    removed.tags += cuts.len() as u64;
    cuts
}

pub(super) fn broken_entities(text: &str) -> Vec<Cut> {
    let entity = |semicolon: usize| {
        let name = BROKEN_ENTITIES.iter().find(|&name| text[..semicolon].ends_with(name))?;
        let start = semicolon - name.len();
        (!text[..start].ends_with(char::is_alphabetic)).then_some((start..semicolon + 1, " "))
    };
    memchr::memchr_iter(b';', text.as_bytes()).filter_map(entity).collect()
}

/// Each `<` is tried alone, so that one in `a<b` cannot swallow the text up to a later tag.
fn candidates(text: &str) -> Vec<Tag> {
    let last_comment_end = memchr::memmem::rfind(text.as_bytes(), b"-->");
    let mut tags: Vec<Tag> = Vec::new();
    for start in memchr::memchr_iter(b'<', text.as_bytes()) {
        if tags.last().is_some_and(|tag| tag.range.end > start) {
            continue;
        }
        let rest = &text[start..];
        let source = &rest[..rest[1..].find('<').map_or(rest.len(), |at| at + 1)];
        let nameless = if rest.starts_with("<!--") && last_comment_end > Some(start) {
            rest.find("-->").map(|at| at + "-->".len())
        } else {
            declaration(source).or_else(|| cut_off(source).filter(|&all| all == rest.len()))
        };
        let nameless = nameless.map(|length| (length, String::new(), Kind::Opening));
        if let Some((length, name, kind)) = nameless.or_else(|| first_tag(source)) {
            tags.push(Tag { range: start..start + length, name, kind });
        }
    }
    tags
}

/// The length of what is neither an element nor text, such as `<!DOCTYPE html>` or Word's `<![endif]>`.
fn declaration(source: &str) -> Option<usize> {
    if source.starts_with("<![CDATA[") {
        return Some("<![CDATA[".len());
    }
    let is_declaration =
        ["<![", "<!DOCTYPE", "<!doctype", "<?xml"].iter().any(|it| source.starts_with(it));
    is_declaration.then(|| source.find('>')).flatten().map(|at| at + 1)
}

/// The length of a tag that never ends, as the last one of a summary may not.
fn cut_off(source: &str) -> Option<usize> {
    if source.len() > LONGEST_CUT_OFF {
        return None;
    }
    let (name, attributes) = source[1..].split_once(' ').unwrap_or((&source[1..], ""));
    let has_attributes = attributes.contains("=\"") || name.len() > 1 && !attributes.contains(' ');
    (is_known(&name.to_lowercase()) && has_attributes && !source.contains('>'))
        .then_some(source.len())
}

/// The length, name and kind of the tag with which `source` begins.
fn first_tag(source: &str) -> Option<(usize, String, Kind)> {
    if !source[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') {
        return None;
    }
    let source = &source[..=source.rfind('>')?];
    let tokens = Tokenizer::new_with_emitter(source, DefaultEmitter::<usize>::new_with_span());
    let (name, span, kind) = match tokens.flatten().find(|it| !matches!(it, Token::Error(_)))? {
        Token::StartTag(tag) => {
            let has_value = tag.attributes.values().any(|value| !value.is_empty());
            // As in `a<b and c>d`.
            let is_comparison = tag.name.len() == 1 && !has_value && !tag.attributes.is_empty();
            if is_comparison || !tag.attributes.keys().all(|name| is_name(name)) {
                return None;
            }
            let kind = if has_value || tag.self_closing { Kind::Opening } else { Kind::Bare };
            (tag.name.0, tag.span, kind)
        }
        Token::EndTag(tag) => (tag.name.0, tag.span, Kind::Closing),
        _ => return None,
    };
    let name = String::from_utf8(name).ok().filter(|name| is_name(name.as_bytes()))?;
    Some((source.get(..span.end)?.len(), name, kind))
}

fn is_known(name: &str) -> bool {
    [BLOCKS, EMPHASES, INLINE].iter().any(|names| names.contains(&name))
}

fn is_name(name: &[u8]) -> bool {
    name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(byte))
}
