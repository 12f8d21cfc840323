//! The languages that are plainly present in a corpus.

use std::collections::BTreeMap;

use rayon::prelude::*;
use whatlang::Lang;

use super::tokenized::Tokenized;
use crate::standing::Mark;
use crate::{Error, Tokenizer};

/// The documents that are looked at, and the terms of each.
const SAMPLE: usize = 400;
const TERMS: usize = 40;
/// A language needs this many of them, and this share.
const FEWEST_DOCUMENTS: usize = 3;
const LEAST_SHARE: f64 = 0.02;
/// Short texts and jargon are taken for all sorts of languages. So this share of those documents'
/// terms must be the language's stop words, and not the named languages'.
const LEAST_STOP_WORDS: f64 = 0.12;

/// Adds to the languages that the tokenizer has those that the text is in.
pub(super) fn add_present(
    languages: &mut Vec<String>,
    text: &Tokenized,
    shuffled: &[(usize, usize)],
    tokenizer: &Tokenizer,
) -> Result<(), Error> {
    let opening = |&(first, _): &(usize, _)| {
        let tokens = text.documents[first].iter().map(|&token| token as usize);
        let terms = tokens.filter(|&token| matches!(text.marks[token], Mark::Term(_)));
        Vec::from_iter(terms.take(TERMS).map(|token| text.tokens[token].as_str()))
    };
    let sample = Vec::from_iter(shuffled.iter().take(SAMPLE).map(opening));
    let codes: Vec<_> = sample.par_iter().map(|terms| detect(&terms.join(" "))).collect();
    let mut by_language: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (code, terms) in codes.into_iter().zip(&sample) {
        by_language.entry(code).or_default().push(terms);
    }
    let mut found = Vec::from_iter(by_language);
    found.sort_by_key(|(_, documents)| std::cmp::Reverse(documents.len()));

    let least = FEWEST_DOCUMENTS.max((LEAST_SHARE * sample.len() as f64) as usize);
    for (code, documents) in found.into_iter().filter(|(_, documents)| documents.len() >= least) {
        let Some(code) = code.filter(|&code| stop_words::lookup(code).is_some()) else { continue };
        // Against all that are taken, so that a few Spanish texts do not bring in Portuguese.
        let without = tokenizer.for_languages(languages)?;
        let with = tokenizer.for_languages(&[code.into()])?;
        let terms = || documents.iter().copied().flatten();
        let gained = terms().filter(|it| with.is_stop_word(it) && !without.is_stop_word(it));
        let gained = Vec::from_iter(gained);
        let is_varied = foldhash::HashSet::from_iter(&gained).len() >= 5;
        if is_varied && gained.len() as f64 >= LEAST_STOP_WORDS * terms().count() as f64 {
            languages.push(code.into());
        }
    }
    Ok(())
}

/// The code under which the language's stop words are listed.
fn detect(text: &str) -> Option<&'static str> {
    match whatlang::detect_lang(text)? {
        Lang::Cmn => Some("zh"),
        Lang::Nob => Some("no"),
        Lang::Pes => Some("fa"),
        language => isolang::Language::from_639_3(language.code())?.to_639_1(),
    }
}
