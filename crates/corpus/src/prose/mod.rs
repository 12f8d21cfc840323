//! Takes out of a text what is not prose.

mod html;
mod links;
mod mail;

use std::borrow::Cow;
use std::iter::Sum;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How much of each kind of markup was left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Markup {
    /// HTML tags and comments.
    pub tags: u64,
    /// URLs, and the targets of Markdown links.
    pub links: u64,
    /// Mail addresses.
    pub addresses: u64,
    /// Names that start with `@`.
    pub handles: u64,
    /// Fields of mail headers.
    pub header_fields: u64,
}

impl Sum for Markup {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            tags: all.tags + part.tags,
            links: all.links + part.links,
            addresses: all.addresses + part.addresses,
            handles: all.handles + part.handles,
            header_fields: all.header_fields + part.header_fields,
        })
    }
}

/// The text without its markup, which is counted in `removed`.
pub(crate) fn prose<'a>(text: &'a str, removed: &mut Markup) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    // Feeds escape their HTML, and sometimes twice.
    for _ in 0..3 {
        text = cut(text, |text| html::tags(text, removed));
        let Cow::Owned(decoded) = html_escape::decode_html_entities(&text) else { break };
        text = decoded.into();
    }
    text = cut(text, html::broken_entities);
    text = cut(text, |text| mail::headers(text, removed));
    text = cut(text, |text| links::markdown_targets(text, removed));
    cut(text, |text| links::links_and_handles(text, removed))
}

/// Bytes to take out, and what stands in their place.
type Cut = (Range<usize>, &'static str);

/// `find` gives the cuts in order, and without overlap.
fn cut<'a>(text: Cow<'a, str>, find: impl FnOnce(&str) -> Vec<Cut>) -> Cow<'a, str> {
    let cuts = find(&text);
    if cuts.is_empty() {
        return text;
    }
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in cuts {
        kept.push_str(&text[done..range.start]);
        kept.push_str(replacement);
        done = range.end;
    }
    kept.push_str(&text[done..]);
    kept.into()
}
