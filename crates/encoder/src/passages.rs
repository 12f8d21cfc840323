//! A bounded sample of a corpus, in which every word occurs.

use std::collections::HashSet;

use rand::RngExt;
use topicspace_corpus::Corpus;
use topicspace_run::Random;

pub(crate) const PASSAGE_WORDS: usize = 12;
/// The most contexts that are sought for a word.
const CONTEXTS: usize = 8;
/// Once every word has a context, the sample stops growing at this many words.
const BUDGET: usize = 300_000;

/// Each round gives one more context to the words that lack it, the rarest first. Common words get
/// theirs on the way.
pub(crate) fn sample<'a>(corpus: &'a Corpus, random: &mut Random) -> Vec<&'a [u32]> {
    let passages = Vec::from_iter(corpus.tokens().iter().flat_map(|it| it.chunks(PASSAGE_WORDS)));
    let candidates = candidates(&passages, corpus.vocabulary().len(), random);
    let mut contexts = vec![0; candidates.len()];
    let mut taken = HashSet::new();
    let mut chosen = Vec::new();
    let mut size = 0;
    for wanted in 1..=CONTEXTS {
        for (word, candidates) in candidates.iter().enumerate().rev() {
            // Repeated text is no new context.
            if contexts[word] < wanted
                && (wanted == 1 || size < BUDGET)
                && let Some(&passage) = candidates.iter().find(|&&passage| taken.insert(passage))
            {
                passage.iter().for_each(|&word| contexts[word as usize] += 1);
                size += passage.len();
                chosen.push(passage);
            }
        }
    }
    chosen
}

/// For each word, a reservoir sample of the passages that hold it, in random order.
fn candidates<'a>(
    passages: &[&'a [u32]],
    words: usize,
    random: &mut Random,
) -> Vec<Vec<&'a [u32]>> {
    let mut kept = vec![Vec::new(); words];
    let mut seen = vec![0; words];
    for &passage in passages {
        for word in passage.iter().map(|&word| word as usize) {
            seen[word] += 1;
            let kept = &mut kept[word];
            let place = random.random_range(0..seen[word]);
            if place < CONTEXTS {
                kept.insert(place, passage);
                kept.truncate(CONTEXTS);
            }
        }
    }
    kept
}
