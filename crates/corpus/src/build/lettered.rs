//! Names that end in a lone letter, such as "os x" and "vitamin c". Each becomes one word.

use foldhash::HashMap;
use rayon::prelude::*;

use super::tokenized::Tokenized;
use crate::Tokenizer;
use crate::standing::Mark;
use crate::tokenizer::is_letter;

/// The letter must follow the word this often, and in a third of its uses.
const FEWEST_USES: u64 = 5;

pub(super) fn join(
    text: &mut Tokenized,
    are_words: &mut Vec<bool>,
    originals: &[usize],
    tokenizer: &Tokenizer,
) {
    // A vowel is a word in many languages.
    let can_end_name = |token: &String| {
        is_letter(token) && !"aeiouyAEIOUY".contains(token) && !tokenizer.is_stop_word(token)
    };
    let are_letters = Vec::from_iter(text.tokens.iter().map(can_end_name));
    let is_candidate =
        |&[word, letter]: &[u32; 2]| are_letters[letter as usize] && are_words[word as usize];
    let mut uses: HashMap<[u32; 2], u64> = HashMap::default();
    for tokens in originals.iter().map(|&document| &text.documents[document]) {
        for (at, pair) in tokens.array_windows().enumerate().filter(|(_, pair)| is_candidate(pair))
        {
            let is_initial = tokens.get(at + 2).is_some_and(|&it| text.tokens[it as usize] == ".");
            *uses.entry(*pair).or_default() += u64::from(!is_initial);
        }
    }
    let counts = text.counts(originals.iter().copied());
    let least = FEWEST_USES.max(tokenizer.settings().min_count);
    uses.retain(|&[word, _], &mut uses| uses >= least && 3 * uses >= counts[word as usize]);

    let mut names = HashMap::default();
    for pair in uses.into_keys() {
        let name = pair.map(|token| text.tokens[token as usize].as_str()).join(" ");
        names.insert(pair, text.tokens.len() as u32);
        text.marks.push(Mark::of(&name));
        text.tokens.push(name);
        are_words.push(true);
    }
    let join = |letter: &mut u32, word: &mut u32| {
        let name = are_letters[*letter as usize].then(|| names.get(&[*word, *letter])).flatten();
        name.map(|&name| *word = name).is_some()
    };
    text.documents.par_iter_mut().for_each(|tokens| tokens.dedup_by(join));
}
