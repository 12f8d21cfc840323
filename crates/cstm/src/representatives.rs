use rand::seq::SliceRandom;
use topicspace_corpus::Counts;
use topicspace_run::Run;

/// Documents shorter than this say too little, so more of them are taken.
const TYPICAL_TOKENS: u64 = 400;

/// Parts the documents into a random sample that stands for all of them, and the rest.
///
/// The sample has at least `size` documents, if there are as many, and up to ten times as many
/// short ones. Empty documents come last.
pub(crate) fn representatives(counts: &Counts, size: usize, run: &Run) -> [Vec<usize>; 2] {
    let mut documents = Vec::from_iter(0..counts.documents());
    documents.shuffle(&mut run.stream("cstm sample", &[]));
    documents.sort_by_key(|&document| counts.words(document).is_empty());
    let mut tokens = 0;
    let enough = documents.iter().position(|&document| {
        tokens += counts.length(document);
        tokens >= size as u64 * TYPICAL_TOKENS
    });
    let taken = enough.unwrap_or(usize::MAX).clamp(size, size.saturating_mul(10));
    let rest = documents.split_off(taken.min(documents.len()));
    [documents, rest]
}

/// The corpus of these documents, in this order.
pub(crate) fn part_of(counts: &Counts, documents: &[usize]) -> Counts {
    counts.select(&Vec::from_iter(documents.iter().map(|&document| document as u32)))
}
