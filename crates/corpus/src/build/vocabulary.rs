//! Which words are common enough to learn from.

use super::tokenized::Tokenized;
use crate::{Copied, Error, Tokenizer, Vocabulary};

/// The minimum count of a corpus that is large enough for it.
const USUAL_MIN_COUNT: u64 = 5;
/// A lower one is taken until the vocabulary has this many words, or this share of the tokens.
const ENOUGH_WORDS: usize = 5000;
const ENOUGH_TOKENS: f64 = 0.8;
/// Words that occur once relate no documents, so they are taken only below this share.
const TOO_FEW_TOKENS: f64 = 0.4;
/// With fewer different documents, no word can be spared, and all copies count.
const FEW_DOCUMENTS: usize = 20;

/// The vocabulary and its minimum count.
pub(super) fn choose(
    text: &Tokenized,
    are_words: &[bool],
    copies: &[Copied],
    tokenizer: &Tokenizer,
) -> Result<(Vocabulary, u64), Error> {
    let copies = || copies.iter().map(|copied| copied.copy as usize);
    let totals = text.counts(0..text.documents.len());
    let words = || (0..totals.len()).filter(|&token| are_words[token] && totals[token] > 0);
    let entry = |word: usize| (text.tokens[word].as_str(), totals[word]);
    check_segmented(&Vec::from_iter(words().map(entry)), tokenizer)?;

    let copied = text.counts(copies());
    let in_originals = |word: usize| totals[word] - copied[word];
    let settings = tokenizer.settings();
    let min_count = match settings.min_count {
        0 if settings.pretokenized => 1,
        0 => fitting_min_count(&Vec::from_iter(words().map(in_originals))),
        given => given,
    };
    // A stock answer's copies count after all, if it would otherwise have no word and no results.
    let is_tiny = text.documents.len() - copies().len() < FEW_DOCUMENTS;
    let is_common =
        |&token: &u32| are_words[token as usize] && in_originals(token as usize) >= min_count;
    let stock = text
        .counts(copies().filter(|&copy| is_tiny || !text.documents[copy].iter().any(is_common)));
    let count = |word: usize| in_originals(word) + stock[word];
    let most = words().map(count).max().ok_or(Error::NoWords)?;
    if most < min_count {
        return Err(Error::NoFrequentWords { min_count, most });
    }
    let kept = words().filter(|&word| count(word) >= min_count).map(entry);
    let kept = kept.filter(|(word, _)| settings.pretokenized || !tokenizer.is_unsegmented(word));
    let vocabulary = Vocabulary::new(kept.map(|(word, total)| (word.to_owned(), total)));
    if vocabulary.is_empty() { Err(Error::NoWords) } else { Ok((vocabulary, min_count)) }
}

fn fitting_min_count(all: &[u64]) -> u64 {
    let counts = |least| all.iter().filter(move |&&count| count >= least);
    let is_enough = |&least: &u64| {
        let share = counts(least).sum::<u64>() as f64 / counts(1).sum::<u64>() as f64;
        let wanted = if least == 2 { TOO_FEW_TOKENS } else { ENOUGH_TOKENS };
        share >= wanted || counts(least).count() >= ENOUGH_WORDS
    };
    (2..=USUAL_MIN_COUNT).rev().find(is_enough).unwrap_or(1)
}

/// Refuses text of which much is clauses without spaces, and warns of a little.
fn check_segmented(tally: &[(&str, u64)], tokenizer: &Tokenizer) -> Result<(), Error> {
    let size = |(token, count): &(&str, u64)| token.len() as u64 * count;
    let clauses = || tally.iter().filter(|(token, _)| tokenizer.is_unsegmented(token));
    let Some(example) = clauses().map(|(token, _)| token.chars().take(30).collect()).max() else {
        return Ok(());
    };
    let share =
        clauses().map(size).sum::<u64>() as f64 / tally.iter().map(size).sum::<u64>() as f64;
    let (most, fate) =
        if tokenizer.settings().pretokenized { (0.5, "kept") } else { (0.1, "left out") };
    if share > most {
        return Err(Error::Unsegmented { example });
    }
    tracing::warn!(
        "warning: {:.1}% of the text is runs without spaces, such as {example:?}, which are {fate}; \
         see `tokens.language = \"ja\"` and `tokens.tokenizer`",
        100.0 * share
    );
    Ok(())
}
