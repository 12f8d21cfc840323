//! A ranking of words as people read it: with phrases, and one form of each word.

use foldhash::{HashMap, HashSet};
use frostem::Stemmer;

use crate::stems::stemmers;
use crate::{Phrase, Vocabulary};

/// A word of a ranking, and what is shown for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Term<'a> {
    /// The word's number.
    pub word: u32,
    /// Its spelling, or a phrase that holds it.
    pub text: &'a str,
}

/// Turns rankings of a vocabulary's words into terms.
#[derive(Clone)]
pub struct Terms<'a> {
    vocabulary: &'a Vocabulary,
    phrases: &'a [Phrase],
    stemmers: Vec<Stemmer>,
}

impl<'a> Terms<'a> {
    /// Words are forms of one another if they have one stem in any of the `languages`.
    pub fn new(vocabulary: &'a Vocabulary, phrases: &'a [Phrase], languages: &[String]) -> Self {
        Self { vocabulary, phrases, stemmers: stemmers(languages) }
    }

    /// The terms of a ranking of some text's words, given how often that has each word and phrase.
    /// A phrase stands for a word if it holds a third of the word's uses.
    pub fn of(
        &self,
        ranking: impl Iterator<Item = u32>,
        word_uses: impl Fn(u32) -> u64,
        phrase_uses: impl Iterator<Item = (u32, u64)>,
    ) -> impl Iterator<Item = Term<'a>> {
        let mut leading: HashMap<u32, (u64, u32, [u32; 2])> = HashMap::default();
        for (phrase, uses) in phrase_uses {
            let Some(words) = self.phrases[phrase as usize].words(self.vocabulary) else {
                continue;
            };
            for word in words.into_iter().filter(|&word| 3 * uses >= word_uses(word)) {
                let best = leading.entry(word).or_default();
                *best = (uses, phrase, words).max(*best);
            }
        }
        let mut shown = HashSet::default();
        ranking.filter_map(move |word| {
            let forms = self.forms(word);
            if forms.iter().any(|form| shown.contains(form)) {
                return None;
            }
            shown.extend(forms);
            let Some(&(_, phrase, words)) = leading.get(&word) else {
                return Some(Term { word, text: self.vocabulary.word(word as usize) });
            };
            shown.extend(words.into_iter().flat_map(|word| self.forms(word)));
            Some(Term { word, text: self.phrases[phrase as usize].text() })
        })
    }

    /// The word's stem in each language, or the word itself if there is none.
    fn forms(&self, word: u32) -> Vec<(usize, String)> {
        let spelling = self.vocabulary.word(word as usize);
        if self.stemmers.is_empty() {
            return vec![(0, spelling.into())];
        }
        let lower = spelling.to_lowercase();
        self.stemmers.iter().map(|stemmer| stemmer.stem(&lower).into_owned()).enumerate().collect()
    }
}
