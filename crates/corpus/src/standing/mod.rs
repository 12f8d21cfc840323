//! Standing text: footers, disclaimers, signatures and templates.

mod find;
mod text;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

pub(crate) use find::{Sampled, find};
pub(crate) use text::{Mark, Text, extended};

/// The fingerprints of a corpus's standing passages.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StandingText(Arc<HashSet<u64>>);

/// Standing text in one document.
pub(crate) struct Passage {
    pub tokens: Range<usize>,
    /// Its least fingerprint, which variants of the passage mostly share.
    pub name: u64,
}

impl StandingText {
    /// The fingerprints, in ascending order. Collecting them gives the standing text back.
    pub fn fingerprints(&self) -> Vec<u64> {
        let mut fingerprints = Vec::from_iter(self.0.iter().copied());
        fingerprints.sort_unstable();
        fingerprints
    }

    /// Whether none was found.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn passages_in(&self, text: &Text) -> Vec<Passage> {
        let mut found = Vec::new();
        text.stretches()
            .filter(|it| self.0.contains(&it.fingerprint))
            .for_each(|it| found.push(it));
        found.sort_by_key(|stretch| stretch.terms.start);
        // A fragment is standing text only beside more of it.
        let mut anchored = text::runs(&found, text::SLOT);
        anchored.retain(|(_, members)| !members.iter().all(text::Stretch::is_fragment));
        let found = Vec::from_iter(anchored.into_iter().flat_map(|(_, members)| members).cloned());
        let passage = |(terms, members): (Range<usize>, &[text::Stretch])| Passage {
            tokens: text.places[terms.start] as usize..text.places[terms.end - 1] as usize + 1,
            name: members.iter().map(|stretch| stretch.fingerprint).min().unwrap_or_default(),
        };
        text::runs(&found, 0).into_iter().map(passage).collect()
    }
}

impl FromIterator<u64> for StandingText {
    fn from_iter<I: IntoIterator<Item = u64>>(fingerprints: I) -> Self {
        Self(Arc::new(fingerprints.into_iter().collect()))
    }
}
