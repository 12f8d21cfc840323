//! The topics' top words as people read them.

use std::collections::HashMap;

use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_eval::likeliest;
use topicspace_tmsa::Topic;

use crate::Model;

/// Leaves one form of each word, and the phrases that stand for words in a topic's own documents.
/// The model has shares for only the `originals`.
pub(super) fn choose(model: &mut Model, originals: &[u32]) {
    let Some(mut space) = model.topic_space.take() else { return };
    let mut members = vec![Vec::new(); space.topics.len()];
    for (shares, &document) in space.shares.rows().zip(originals) {
        members[likeliest(shares)].push(document);
    }
    let terms = model.terms();
    space.topics.par_iter_mut().zip(members).for_each(|(topic, members)| {
        let phrases = model.phrase_counts.as_ref().map(|counts| uses(counts, &members));
        let words = phrases.as_ref().map(|_| uses(&model.counts, &members)).unwrap_or_default();
        let word_uses = |word| words.get(&word).copied().unwrap_or(0);
        let ranking = std::mem::take(&mut topic.words).into_iter();
        for term in terms.of(ranking, word_uses, phrases.into_iter().flatten()).take(Topic::WORDS) {
            topic.words.push(term.word);
            if term.text != model.words.vocabulary.word(term.word as usize) {
                topic.phrases.insert(term.word, term.text.into());
            }
        }
    });
    model.topic_space = Some(space);
}

fn uses(counts: &Counts, documents: &[u32]) -> HashMap<u32, u64> {
    let mut uses = HashMap::new();
    for (item, count) in documents.iter().flat_map(|&document| counts.entries(document as usize)) {
        *uses.entry(item).or_default() += u64::from(count);
    }
    uses
}
