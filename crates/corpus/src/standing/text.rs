//! The fingerprints by which a repeated passage is known.

use std::ops::Range;

use twox_hash::XxHash64;

use crate::tokenizer::LINE_BREAK;

/// The lengths, in terms, of the windows that slide over a text.
const FRAGMENT: usize = 2;
const CLOSING: usize = 4;
const SHORT: usize = 5;
pub(super) const LONG: usize = 12;
/// The most terms in a template's slot.
pub(super) const SLOT: usize = 4;
/// A text with this many lines that start with a few terms and a colon is a form.
const FORM_LABELS: usize = 3;
/// Models store fingerprints, so these and the hash of a term are part of their format.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const LINE_SALT: u64 = 0x5851_f42d_4c95_7f2d;
const EDGE_SALT: u64 = 0x1405_7b7e_f767_814f;
const LABEL_SALT: u64 = 0x2545_f491_4f6c_dd1d;

/// What a token is, as far as repetition goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A word, a stop word or a number, by its hash.
    Term(u64),
    Colon,
    LineBreak,
    OtherSign,
}

impl Mark {
    pub fn of(token: &str) -> Self {
        if token == LINE_BREAK {
            Self::LineBreak
        } else if token.contains(char::is_alphanumeric) {
            Self::Term(XxHash64::oneshot(0, token.as_bytes()))
        } else if token.starts_with(':') {
            Self::Colon
        } else {
            Self::OtherSign
        }
    }
}

/// A document's terms. Neither punctuation nor the wrapping of lines changes a window of them.
pub(crate) struct Text {
    /// Each term's position among the tokens.
    pub places: Vec<u32>,
    /// The polynomial hash of each prefix of the terms.
    prefixes: Vec<u64>,
    /// Those that are too short to hold a long window.
    short_lines: Vec<Range<usize>>,
    /// Of a form's fields.
    labels: Vec<Range<usize>>,
}

/// Adjacent terms that have a fingerprint.
#[derive(Clone)]
pub(super) struct Stretch {
    pub terms: Range<usize>,
    pub kind: Kind,
    pub fingerprint: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Window,
    /// A whole line, or a form's label.
    Line,
    /// A line of two terms, or the last four of a text. It takes many documents to be standing text.
    Brief,
    /// Too short to be standing text alone, as what lies between a template's slots is.
    Fragment,
}

impl Stretch {
    pub fn is_fragment(&self) -> bool {
        self.kind == Kind::Fragment
    }
}

impl Text {
    pub fn new(marks: impl IntoIterator<Item = Mark, IntoIter: ExactSizeIterator>) -> Self {
        let marks = marks.into_iter();
        let mut places = Vec::with_capacity(marks.len());
        let mut prefixes = Vec::with_capacity(marks.len() + 1);
        let mut short_lines = Vec::new();
        let mut labels = Vec::new();
        let mut prefix = 0u64;
        let mut line_start = 0;
        prefixes.push(prefix);
        for (mark, place) in marks.chain([Mark::LineBreak]).zip(0..) {
            match mark {
                Mark::Term(hash) => {
                    prefix = extended(prefix, hash);
                    prefixes.push(prefix);
                    places.push(place);
                }
                Mark::LineBreak => {
                    if (1..LONG).contains(&(places.len() - line_start)) {
                        short_lines.push(line_start..places.len());
                    }
                    line_start = places.len();
                }
                Mark::Colon if (1..CLOSING).contains(&(places.len() - line_start)) => {
                    labels.push(line_start..places.len());
                }
                Mark::Colon | Mark::OtherSign => {}
            }
        }
        labels.dedup_by_key(|label| label.start);
        if labels.len() < FORM_LABELS {
            labels.clear();
        }
        Self { places, prefixes, short_lines, labels }
    }

    /// The fingerprints of all windows of this length, in order.
    fn windows(&self, length: usize) -> impl Iterator<Item = u64> {
        let shift = BASE.wrapping_pow(length as u32);
        let ends = self.prefixes.iter().skip(length);
        ends.zip(&self.prefixes)
            .map(move |(end, start)| end.wrapping_sub(start.wrapping_mul(shift)))
    }

    pub(super) fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let windows = |length: usize, kind| {
            let stretch =
                move |(at, fingerprint)| Stretch { terms: at..at + length, kind, fingerprint };
            self.windows(length).enumerate().map(stretch)
        };
        let lines = self.short_lines.iter().map(|line| {
            let kind = match line.len() {
                1 => Kind::Fragment,
                2 => Kind::Brief,
                _ => Kind::Line,
            };
            self.salted(line.clone(), kind, LINE_SALT)
        });
        let labels = self.labels.iter().map(|it| self.salted(it.clone(), Kind::Line, LABEL_SALT));
        let length = self.places.len();
        let edges = (length > CLOSING).then(|| {
            let opening = self.salted(0..1, Kind::Fragment, EDGE_SALT);
            [opening, self.salted(length - CLOSING..length, Kind::Brief, EDGE_SALT)]
        });
        windows(FRAGMENT, Kind::Fragment)
            .chain(windows(SHORT, Kind::Window))
            .chain(windows(LONG, Kind::Window))
            .chain(lines)
            .chain(labels)
            .chain(edges.into_iter().flatten())
    }

    /// The salt keeps it from matching the same terms in another place.
    fn salted(&self, terms: Range<usize>, kind: Kind, salt: u64) -> Stretch {
        let before = self.prefixes[terms.start].wrapping_mul(BASE.wrapping_pow(terms.len() as u32));
        Stretch { fingerprint: self.prefixes[terms.end].wrapping_sub(before) ^ salt, terms, kind }
    }
}

/// The hash of some terms and one more.
pub(crate) fn extended(prefix: u64, term: u64) -> u64 {
    prefix.wrapping_mul(BASE).wrapping_add(term)
}

/// Groups stretches, sorted by their starts, into runs with no gap of more than `gap` terms.
pub(super) fn runs(stretches: &[Stretch], gap: usize) -> Vec<(Range<usize>, &[Stretch])> {
    let mut runs: Vec<(Range<usize>, &[Stretch])> = Vec::new();
    for (at, stretch) in stretches.iter().enumerate() {
        match runs.last_mut() {
            Some((terms, members)) if stretch.terms.start <= terms.end + gap => {
                terms.end = terms.end.max(stretch.terms.end);
                *members = &stretches[at - members.len()..=at];
            }
            _ => runs.push((stretch.terms.clone(), &stretches[at..=at])),
        }
    }
    runs
}
