//! Tells standing text from the phrases that people often use, and from copies.
//!
//! Each document votes on the repeated stretches that it has: for, if they lie in a passage and it
//! has text of its own beside them, and otherwise against.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::StandingText;
use super::text::{Kind, LONG, SLOT, Stretch, Text, runs};

/// The fewest words of a short passage, of one that is set apart by an edge or a full stop, and of
/// a brief one.
const PASSAGE_WORDS: usize = 5;
const EDGE_WORDS: usize = 4;
const BRIEF_WORDS: usize = 2;
/// The fewest words that make a document otherwise different.
const OWN_WORDS: usize = 2;
/// A round looks at what is at least a fourth as common as a document's commonest stretch. So a
/// footer does not take with it the words that often come before it. A fragment must be within
/// a fourth of that stretch's count.
const SPREAD: usize = 4;
const ROUNDS: usize = 4;

/// One of the different texts in which standing text is sought.
pub(crate) struct Sampled {
    pub text: Text,
    /// Whether each term is a word.
    pub are_words: Vec<bool>,
    /// Whether each term ends a sentence.
    pub are_final: Vec<bool>,
    /// How many documents have just these terms.
    pub documents: usize,
}

/// In how many different texts a stretch must stand.
struct Quorum {
    long: usize,
    short: usize,
    brief: usize,
}

impl Quorum {
    fn of(&self, stretch: &Stretch) -> usize {
        match stretch.kind {
            Kind::Brief => self.brief,
            Kind::Window if stretch.terms.len() == LONG => self.long,
            _ => self.short,
        }
    }
}

/// A text's vote on a stretch.
struct Vote {
    stretch: Stretch,
    /// If it is for: 0, or for a fragment the fingerprint of the passage that it goes with.
    cause: Option<u64>,
}

/// The texts that voted alike, and their documents.
#[derive(Default)]
struct Party {
    texts: usize,
    documents: usize,
    quorum: usize,
}

pub(crate) fn find(sample: &[Sampled]) -> StandingText {
    let quorum = Quorum {
        long: (sample.len() / 1000).max(5),
        short: (sample.len() / 50).max(8),
        brief: (sample.len() / 10).max(8),
    };
    let counts = repeated_fingerprints(sample, quorum.long);
    let repeated_in = |sampled: &Sampled| {
        let stretches = sampled.text.stretches();
        let is_repeated = |stretch: &Stretch| {
            let count = counts.get(&stretch.fingerprint);
            count.is_some_and(|&count| stretch.kind != Kind::Brief || count >= quorum.brief)
        };
        let mut repeated: Vec<_> = stretches.filter(is_repeated).collect();
        repeated.sort_by_key(|stretch| stretch.terms.start);
        repeated
    };
    let repeated: Vec<_> = sample.par_iter().map(repeated_in).collect();

    let mut found = HashSet::default();
    for _ in 0..ROUNDS {
        let ballots: Vec<_> = (sample, &repeated)
            .into_par_iter()
            .map(|(sampled, repeated)| vote(sampled, repeated, &counts, &found, &quorum))
            .collect();
        let elected = elect(sample, ballots, &quorum);
        if elected.is_empty() {
            break;
        }
        found.extend(elected);
    }
    found.into_iter().collect()
}

/// The fingerprints for which one party has its quorum, and most of the documents.
fn elect(sample: &[Sampled], ballots: Vec<Vec<Vote>>, quorum: &Quorum) -> Vec<u64> {
    let mut turnout: HashMap<u64, usize> = HashMap::default();
    let mut parties: HashMap<(u64, u64), Party> = HashMap::default();
    for (sampled, ballot) in sample.iter().zip(ballots) {
        for Vote { stretch, cause } in ballot {
            *turnout.entry(stretch.fingerprint).or_default() += sampled.documents;
            if let Some(cause) = cause {
                let party = parties.entry((stretch.fingerprint, cause)).or_default();
                party.texts += 1;
                party.documents += sampled.documents;
                party.quorum = quorum.of(&stretch);
            }
        }
    }
    parties.retain(|(fingerprint, _), party| {
        party.texts >= party.quorum && 2 * party.documents > turnout[fingerprint]
    });
    parties.into_keys().map(|(fingerprint, _)| fingerprint).collect()
}

/// The fingerprints that at least so many texts have, each with their number.
fn repeated_fingerprints(sample: &[Sampled], least: usize) -> HashMap<u64, usize> {
    let distinct = |sampled: &Sampled| {
        let mut fingerprints = Vec::from_iter(sampled.text.stretches().map(|it| it.fingerprint));
        fingerprints.sort_unstable();
        fingerprints.dedup();
        fingerprints
    };
    let mut all: Vec<_> = sample.par_iter().flat_map_iter(distinct).collect();
    all.par_sort_unstable();
    all.chunk_by(u64::eq).filter(|run| run.len() >= least).map(|run| (run[0], run.len())).collect()
}

/// A text's votes on its commonest stretches outside what is `found`.
fn vote(
    sampled: &Sampled,
    repeated: &[Stretch],
    counts: &HashMap<u64, usize>,
    found: &HashSet<u64>,
    quorum: &Quorum,
) -> Vec<Vote> {
    let count = |stretch: &Stretch| counts[&stretch.fingerprint];
    let is_whole = |stretch: &&Stretch| !stretch.is_fragment();
    let length = sampled.are_words.len();
    let gone = cover(repeated.iter().filter(|it| found.contains(&it.fingerprint)), length);
    let left = || repeated.iter().filter(|it| !gone[it.terms.clone()].contains(&true));
    let wholes = left().filter(is_whole).map(|stretch| (count(stretch), stretch.fingerprint));
    let Some((most, commonest)) = wholes.max() else { return Vec::new() };
    let is_shared = |stretch: &&Stretch| match stretch.kind {
        Kind::Fragment => SPREAD * count(stretch).abs_diff(most) <= most,
        _ => SPREAD * count(stretch) >= most,
    };
    let shared = || left().filter(is_shared);
    let is_different = has_own_text(&sampled.are_words, &cover(shared(), length), &gone);

    let mut candidates = Vec::from_iter(shared().filter(|it| count(it) >= quorum.of(it)).cloned());
    // A fragment also goes from other text, so it is taken only where nothing else serves.
    let in_wholes = cover(candidates.iter().filter(is_whole), length);
    candidates.retain(|it| is_whole(&it) || in_wholes[it.terms.clone()].contains(&false));
    let mut ballot = Vec::new();
    for (terms, members) in runs(&candidates, SLOT) {
        let is_common_sentence = most >= quorum.brief && sampled.are_final[terms.end - 1];
        let is_passage = is_passage(terms, members, is_common_sentence, &sampled.are_words, &gone);
        for stretch in members {
            let is_for = is_different && (is_passage || stretch.kind == Kind::Line);
            let cause = if is_whole(&stretch) { 0 } else { commonest };
            ballot.push(Vote { stretch: stretch.clone(), cause: is_for.then_some(cause) });
        }
    }
    ballot.sort_by_key(|vote| (vote.stretch.fingerprint, vote.cause.is_none()));
    ballot.dedup_by_key(|vote| vote.stretch.fingerprint);
    ballot
}

/// Whether a run of repeated terms is more than a turn of phrase.
fn is_passage(
    terms: Range<usize>,
    members: &[Stretch],
    is_common_sentence: bool,
    are_words: &[bool],
    gone: &[bool],
) -> bool {
    let words = are_words[terms.clone()].iter().filter(|&&is_word| is_word).count();
    let fewest_words = if members.iter().any(|stretch| stretch.kind == Kind::Brief) {
        BRIEF_WORDS
    } else if is_common_sentence
        || is_margin((0..terms.start).rev(), are_words, gone)
        || is_margin(terms.end..gone.len(), are_words, gone)
    {
        EDGE_WORDS
    } else {
        PASSAGE_WORDS
    };
    !members.iter().all(Stretch::is_fragment) && (terms.len() >= LONG || words >= fewest_words)
}

/// Whether these terms reach the text's edge with no word, and no more than a date takes.
fn is_margin(terms: impl Iterator<Item = usize>, are_words: &[bool], gone: &[bool]) -> bool {
    let mut margin = terms.take_while(|&at| !gone[at]).fuse();
    margin.by_ref().take(SLOT).all(|at| !are_words[at]) && margin.next().is_none()
}

/// Which of so many terms the stretches cover.
fn cover<'a>(stretches: impl Iterator<Item = &'a Stretch>, terms: usize) -> Vec<bool> {
    let mut covered = vec![false; terms];
    stretches.for_each(|stretch| covered[stretch.terms.clone()].fill(true));
    covered
}

/// What an edited copy has of its own is little, and scattered. A short text above a long footer is
/// little too, but in one piece.
fn has_own_text(are_words: &[bool], shared: &[bool], gone: &[bool]) -> bool {
    let are_own = Vec::from_iter(shared.iter().zip(gone).map(|(shared, gone)| !shared && !gone));
    let words = are_own.iter().zip(are_words).filter(|&(&own, &word)| own && word).count();
    let pieces = || are_own.split(|is_own| !is_own).map(<[bool]>::len);
    let own: usize = pieces().sum();
    let left = gone.iter().filter(|&&is_gone| !is_gone).count();
    words >= OWN_WORDS && (3 * own >= left || 2 * pieces().max().unwrap_or(0) >= own)
}
