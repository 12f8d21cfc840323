//! Documents as numbered tokens, before it is known which of those are words.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::corpus::tokenize_in_chunks;
use crate::standing::{Mark, Text, extended};
use crate::tokenizer::Scratch;
use crate::{Document, Error, Markup, Record, Tokenizer};

/// Distinct tokens, numbered by first appearance. That depends on the threads, so no result may.
type Table = IndexSet<String, foldhash::fast::RandomState>;

/// The number of the empty token, which stands where others were taken out.
pub(super) const GAP: u32 = 0;

pub(super) struct Tokenized {
    pub tokens: Vec<String>,
    pub marks: Vec<Mark>,
    pub records: Vec<Record>,
    pub documents: Vec<Vec<u32>>,
    pub removed: Markup,
}

impl Tokenized {
    pub fn new(
        documents: impl Iterator<Item = Result<Document, Error>> + Send,
        tokenizer: &Tokenizer,
    ) -> Result<Self, Error> {
        let shared = Mutex::new((Table::from_iter([String::new()]), Vec::new()));
        let (records, documents) =
            tokenize_in_chunks(documents, |chunk| tokenize(chunk, tokenizer, &shared))?;
        let (table, removed) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let tokens = Vec::from_iter(table);
        let marks = tokens.par_iter().map(|token| Mark::of(token)).collect();
        Ok(Self { tokens, marks, records, documents, removed: removed.into_iter().sum() })
    }

    /// How often each token occurs in these documents.
    pub fn counts(&self, documents: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut counts = vec![0; self.tokens.len()];
        for document in documents {
            self.documents[document].iter().for_each(|&token| counts[token as usize] += 1);
        }
        counts
    }

    pub fn text(&self, document: usize) -> Text {
        Text::new(self.marks_of(document))
    }

    /// The hashes of a document's terms.
    pub fn terms(&self, document: usize) -> impl Iterator<Item = u64> {
        self.marks_of(document).filter_map(|mark| match mark {
            Mark::Term(hash) => Some(hash),
            _ => None,
        })
    }

    /// The same for documents with the same terms.
    pub fn hash(&self, document: usize) -> u64 {
        self.terms(document).fold(0, extended)
    }

    /// Each different text's first position, and how many documents have it. They are in the order
    /// of their hashes, so the first ones are a random sample that the rows' order does not change.
    pub fn shuffled_texts(&self) -> Vec<(usize, usize)> {
        let documents = (0..self.documents.len()).into_par_iter();
        let mut hashed: Vec<_> = documents.map(|at| (self.hash(at), at)).collect();
        hashed.par_sort_unstable();
        hashed.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].1, same.len())).collect()
    }

    fn marks_of(&self, document: usize) -> impl ExactSizeIterator<Item = Mark> {
        self.documents[document].iter().map(|&token| self.marks[token as usize])
    }
}

/// Numbers a chunk's tokens in a table of its own, so the shared one is locked once a chunk.
fn tokenize(
    chunk: &[Document],
    tokenizer: &Tokenizer,
    shared: &Mutex<(Table, Vec<Markup>)>,
) -> Result<Vec<Vec<u32>>, Error> {
    let mut local = Table::default();
    let mut scratch = Scratch::default();
    let mut documents = Vec::with_capacity(chunk.len());
    let mut tokens = Vec::new();
    for document in chunk {
        tokens.clear();
        tokenizer.split(document, &mut scratch, |token| {
            let number = local.get_index_of(token);
            tokens.push(number.unwrap_or_else(|| local.insert_full(token.into()).0) as u32);
        })?;
        documents.push(tokens.clone());
    }
    let numbers: Vec<_> = {
        let (table, removed) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        removed.push(scratch.removed);
        local.into_iter().map(|token| table.insert_full(token).0 as u32).collect()
    };
    documents.iter_mut().flatten().for_each(|token| *token = numbers[*token as usize]);
    Ok(documents)
}
