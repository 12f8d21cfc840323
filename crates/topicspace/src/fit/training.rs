//! The part of a corpus that a fit learns from, and the way back to all of its documents.

use rand::RngExt;
use topicspace_corpus::{Corpus, Counts};
use topicspace_run::Run;

use crate::{DocumentSpace, Matrix, TopicSpace};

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

/// Where the documents that have words stand among all. The others are kept out of a fit, so that
/// they change none of its results.
pub(super) struct Filled {
    pub positions: Vec<u32>,
    pub documents: usize,
}

impl Filled {
    /// An empty document gets even shares.
    pub fn widen_topics(&self, mut space: TopicSpace) -> TopicSpace {
        let typical = space.topics.iter_mut().flat_map(|topic| &mut topic.documents);
        typical.for_each(|document| *document = self.positions[*document as usize]);
        let even = 1.0 / space.topics.len() as f32;
        TopicSpace { shares: self.widen(space.shares, even), ..space }
    }

    /// An empty document gets the prior.
    pub fn widen_posterior(&self, space: DocumentSpace) -> DocumentSpace {
        DocumentSpace {
            means: self.widen(space.means, 0.0),
            sds: self.widen(space.sds, 1.0),
            ..space
        }
    }

    fn widen(&self, rows: Matrix, fill: f32) -> Matrix {
        if self.positions.len() == self.documents {
            return rows;
        }
        rows.spread(&self.positions, self.documents, fill)
    }
}
