//! The part of a corpus that a fit learns from.

use rand::RngExt;
use topicspace_corpus::{Corpus, Counts};
use topicspace_run::Run;

/// Moves a random share of the tokens out of the corpus. Each word has a stream of its own, so the
/// same tokens go even if other words have left the vocabulary.
pub(crate) fn hold_out(corpus: &mut Corpus, share: f64, run: &Run) -> Counts {
    let stream = |word| run.stream(&format!("holdout of {word}"), &[]);
    let mut streams = Vec::from_iter(corpus.vocabulary().words().map(stream));
    let tokens = corpus.tokens().iter().flatten();
    let hidden = Vec::from_iter(tokens.map(|&word| streams[word as usize].random_bool(share)));
    let mut hidden = hidden.into_iter();
    corpus.hold_out(|| hidden.next() == Some(true))
}

/// Tells one sequence of tokens from another, which their counts alone do not.
pub(crate) fn checksum(corpus: &Corpus) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for tokens in corpus.tokens() {
        hasher.update(&(tokens.len() as u64).to_le_bytes());
        hasher.update(bytemuck::cast_slice(tokens));
    }
    hasher.finalize()
}
