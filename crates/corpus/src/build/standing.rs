//! Takes the standing text out of a corpus, and says what it was.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::tokenized::{GAP, Tokenized};
use crate::standing::{Passage, Sampled, find};
use crate::{Cleaning, StandingPassage, StandingText};

/// The search takes documents until it has this many tokens, and this many documents.
const SAMPLE_TOKENS: usize = 1 << 20;
const SAMPLE_DOCUMENTS: usize = 100;
const NAMED_PASSAGES: usize = 20;
const NAMING_WORDS: usize = 6;
/// A word that was taken out this often may be missing for that reason.
const NOTED_REMOVALS: usize = 5;

pub(super) fn strip(
    text: &mut Tokenized,
    shuffled: &[(usize, usize)],
    are_words: &[bool],
    cleaning: &mut Cleaning,
) -> StandingText {
    let standing = find(&sample(text, shuffled, are_words));
    if standing.is_empty() {
        return standing;
    }
    let documents = (0..text.documents.len()).into_par_iter();
    let passages: Vec<_> = documents.map(|at| standing.passages_in(&text.text(at))).collect();
    cleaning.documents_with_standing_text = passages.iter().filter(|it| !it.is_empty()).count();
    cleaning.standing_passages = commonest(&passages, text, are_words);
    let mut removals = vec![0; text.tokens.len()];
    for (tokens, passages) in text.documents.iter_mut().zip(passages) {
        for passage in passages {
            for token in &mut tokens[passage.tokens] {
                removals[std::mem::replace(token, GAP) as usize] += 1;
            }
        }
    }
    let removed = (0..removals.len()).filter(|&at| are_words[at] && removals[at] >= NOTED_REMOVALS);
    cleaning.standing_words = removed.map(|word| text.tokens[word].clone()).collect();
    standing
}

fn sample(text: &Tokenized, shuffled: &[(usize, usize)], are_words: &[bool]) -> Vec<Sampled> {
    let mut tokens = 0;
    let fills = |&(first, _): &(usize, _)| {
        tokens += text.documents[first].len();
        tokens > SAMPLE_TOKENS
    };
    let count = shuffled.iter().position(fills).unwrap_or(shuffled.len());
    let sampled = |&(first, documents): &(usize, _)| {
        let tokens = &text.documents[first];
        let is_word = |&place: &u32| are_words[tokens[place as usize] as usize];
        let is_final = |&place: &u32| {
            let next = tokens.get(place as usize + 1);
            next.is_some_and(|&next| text.tokens[next as usize].starts_with(['.', '!']))
        };
        let text = text.text(first);
        let are_words = text.places.iter().map(is_word).collect();
        let are_final = text.places.iter().map(is_final).collect();
        Sampled { text, are_words, are_final, documents }
    };
    shuffled.par_iter().take(count.max(SAMPLE_DOCUMENTS)).map(sampled).collect()
}

fn commonest(
    passages: &[Vec<Passage>],
    text: &Tokenized,
    are_words: &[bool],
) -> Vec<StandingPassage> {
    let mut by_name: BTreeMap<u64, (BTreeSet<usize>, &[u32])> = BTreeMap::new();
    for (document, passages) in passages.iter().enumerate() {
        for Passage { tokens, name } in passages {
            let example = &text.documents[document][tokens.clone()];
            by_name.entry(*name).or_insert((BTreeSet::new(), example)).0.insert(document);
        }
    }
    let mut found = Vec::from_iter(by_name.into_values());
    found.sort_by_key(|(documents, _)| Reverse(documents.len()));
    let describe = |(documents, example): (BTreeSet<usize>, &[u32])| {
        let words = example.iter().filter(|&&token| are_words[token as usize]).take(NAMING_WORDS);
        let words = BTreeSet::from_iter(words.map(|&token| text.tokens[token as usize].clone()));
        StandingPassage { documents: documents.len(), words: words.into_iter().collect() }
    };
    let described = found.into_iter().map(describe).filter(|passage| !passage.words.is_empty());
    described.take(NAMED_PASSAGES).collect()
}
