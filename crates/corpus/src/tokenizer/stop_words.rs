//! Lists of words that tell no subject.

use foldhash::HashSet;
use tokenizers::normalizers::NFD;
use tokenizers::pipeline::Normalize;

use super::{Tokenizer, normalize};
use crate::Error;

/// The English list expects abbreviations to be split at their dots, and the Greek one is mostly of
/// the ancient language.
const SUPPLEMENTS: [(&str, &str); 2] = [
    ("en", "e.g i.e a.m p.m p.s"),
    (
        "el",
        "στα στις στους μας σας μου σου ένα ένας μια οποία οποίο οποίος οποίες όχι ήταν έχει έχουν",
    ),
];

#[derive(Debug, Clone, Default)]
pub(crate) struct StopWords(HashSet<String>);

impl StopWords {
    /// The lists of these languages, or the one that replaces them, and the extra words.
    pub fn new(languages: &[String], tokenizer: &Tokenizer) -> Result<Self, Error> {
        let settings = &tokenizer.settings;
        let mut words = HashSet::default();
        for code in languages.iter().filter(|_| settings.stop_words.is_none()) {
            let list = stop_words::lookup(code).ok_or(Error::UnknownLanguage(code.clone()))?;
            let supplements = SUPPLEMENTS.iter().filter(|(language, _)| code == language);
            let more = supplements.flat_map(|(_, words)| words.split(' '));
            words.extend(
                list.iter().copied().chain(more).map(|word| key(&normalize(word, settings))),
            );
        }
        for entry in settings.stop_words.iter().flatten().chain(&settings.extra_stop_words) {
            words.insert(key(&normalize(entry, settings)));
            // The pieces of one word are also those of others.
            if settings.tokenizer.is_none() {
                words.extend(tokenizer.tokens_of_entry(entry)?.iter().map(|token| key(token)));
            }
        }
        Ok(Self(words))
    }

    /// A contraction such as `can't` is a stop word if its first part is.
    pub fn contains(&self, token: &str) -> bool {
        let key = key(token);
        let is_contraction =
            |(first, rest): (&str, &str)| rest.len() <= 2 && self.0.contains(first);
        self.0.contains(&key) || key.split_once('\'').is_some_and(is_contraction)
    }
}

/// The Greek list has neither accents nor final sigmas.
fn key(word: &str) -> String {
    let lower = word.to_lowercase();
    if !lower.starts_with(|c| matches!(c, '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}')) {
        return lower;
    }
    let decomposed = NFD.normalize(&lower).unwrap_or_default();
    decomposed.replace(|c| matches!(c, '\u{300}'..='\u{36f}'), "").replace('ς', "σ")
}
