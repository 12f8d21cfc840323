use foldhash::{HashSet, HashSetExt};
use rayon::prelude::*;

use crate::{
    Cleaning, Copied, Counts, Document, Error, Phrase, Record, StandingText, TokenSettings,
    Tokenizer, Vocabulary, chunks,
};

/// Bytes of text that one thread tokenises at a time.
const CHUNK_BYTES: usize = 1 << 20;

/// Documents as sequences of word numbers. One with no words is kept, and is empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Corpus {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) records: Vec<Record>,
    pub(crate) tokens: Vec<Vec<u32>>,
    pub(crate) findings: Findings,
}

/// What [`Corpus::build`] has found in the documents, beside their words.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// What was left out, or counts once.
    pub cleaning: Cleaning,
    /// What it takes to leave the same passages out of new documents.
    pub standing_text: StandingText,
    /// The phrases.
    pub phrases: Vec<Phrase>,
    /// How often each document has each phrase, if they were sought.
    pub phrase_counts: Option<Counts>,
    /// How often each document has each [key](crate::Stems) of a word that the vocabulary lacks.
    pub rare_counts: Option<Counts>,
}

impl Corpus {
    /// Tokenises the documents against an existing vocabulary, leaving out the words it lacks.
    pub fn with_vocabulary(
        documents: impl IntoIterator<Item = Result<Document, Error>, IntoIter: Send>,
        settings: &TokenSettings,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let tokenizer = Tokenizer::new(settings)?;
        let (records, tokens) = tokenize_in_chunks(documents.into_iter(), |chunk| {
            chunk.iter().map(|document| tokenizer.known_words(document, &vocabulary)).collect()
        })?;
        Ok(Self { vocabulary, records, tokens, findings: Findings::default() })
    }

    /// Moves out what [`build`](Self::build) has found.
    pub fn take_findings(&mut self) -> Findings {
        std::mem::take(&mut self.findings)
    }

    /// What [`build`](Self::build) has left out, and the copies that it found.
    pub fn cleaning(&self) -> &Cleaning {
        &self.findings.cleaning
    }

    /// The words that the numbers stand for.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Each document's id and other fields, in input order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Each document's word numbers, in reading order.
    pub fn tokens(&self) -> &[Vec<u32>] {
        &self.tokens
    }

    /// The number of tokens in all documents.
    pub fn token_count(&self) -> usize {
        self.tokens.iter().map(Vec::len).sum()
    }

    /// Moves each token for which `hide` says so out of the corpus, and returns their counts.
    pub fn hold_out(&mut self, mut hide: impl FnMut() -> bool) -> Counts {
        let hidden = |tokens: &mut Vec<u32>| Vec::from_iter(tokens.extract_if(.., |_| hide()));
        Counts::of(&Vec::from_iter(self.tokens.iter_mut().map(hidden)))
    }

    /// Builds the vocabulary anew from the tokens that are left after [`hold_out`](Self::hold_out),
    /// outside the `copies`. Returns `held` in its numbering. A word with no such token is dropped.
    pub fn recount(&mut self, held: &Counts, copies: &[Copied]) -> Result<Counts, Error> {
        let mut totals = vec![0; self.vocabulary.len()];
        let originals = self.originals(copies).into_iter().map(|at| &self.tokens[at as usize]);
        originals.flatten().for_each(|&word| totals[word as usize] += 1);
        let left =
            self.vocabulary.words().map(String::from).zip(totals).filter(|&(_, total)| total > 0);
        let vocabulary =
            Some(Vocabulary::new(left)).filter(|left| !left.is_empty()).ok_or(Error::NoWords)?;
        let numbers: Vec<_> = self.vocabulary.words().map(|word| vocabulary.number(word)).collect();
        let repeated = |(word, count)| std::iter::repeat_n(word, count as usize);
        let mut held: Vec<Vec<_>> = (0..held.documents())
            .map(|document| held.entries(document).flat_map(repeated).collect())
            .collect();
        self.tokens.iter_mut().chain(&mut held).for_each(|tokens| renumber(tokens, &numbers));
        self.vocabulary = vocabulary;
        Ok(Counts::of(&held))
    }

    /// The positions of the documents that have a word and are none of the `copies`.
    pub fn originals(&self, copies: &[Copied]) -> Vec<u32> {
        originals(self.tokens.iter().map(Vec::len), copies)
    }

    /// Leaves only the [`originals`](Self::originals), and returns their former positions.
    pub fn keep_originals(&mut self, copies: &[Copied]) -> Vec<u32> {
        let kept = self.originals(copies);
        let positions = || kept.iter().map(|&at| at as usize);
        self.records = positions().map(|at| std::mem::take(&mut self.records[at])).collect();
        self.tokens = positions().map(|at| std::mem::take(&mut self.tokens[at])).collect();
        kept
    }

    /// The corpus of the `kept` documents, with the words that they have `min_count` times, and the
    /// `others` as its counts. `None` if either is left with no word.
    pub fn split(
        &self,
        kept: &[usize],
        others: &[usize],
        min_count: u64,
    ) -> Option<(Self, Counts)> {
        let mut totals = vec![0; self.vocabulary.len()];
        kept.iter().flat_map(|&at| &self.tokens[at]).for_each(|&word| totals[word as usize] += 1);
        let words = self.vocabulary.words().map(String::from).zip(totals);
        let vocabulary = Vocabulary::new(words.filter(|&(_, total)| total >= min_count.max(1)));
        let numbers: Vec<_> = self.vocabulary.words().map(|word| vocabulary.number(word)).collect();
        let renumbered = |&at: &usize| {
            let mut tokens = self.tokens[at].clone();
            renumber(&mut tokens, &numbers);
            (!tokens.is_empty()).then(|| (self.records[at].clone(), tokens))
        };
        let (records, tokens) = kept.iter().filter_map(renumbered).unzip();
        let others = Vec::from_iter(others.iter().filter_map(renumbered).map(|(_, tokens)| tokens));
        let part = Self { vocabulary, records, tokens, findings: Findings::default() };
        (!others.is_empty()).then(|| (part, Counts::of(&others)))
    }

    /// The documents as bags of words.
    pub fn counts(&self) -> Counts {
        Counts::of(&self.tokens)
    }
}

/// The positions of the documents that have a word and are no copies, given their numbers of words.
pub(crate) fn originals(lengths: impl Iterator<Item = usize>, copies: &[Copied]) -> Vec<u32> {
    let copies = HashSet::from_iter(copies.iter().map(|copied| copied.copy));
    let is_original = |&(at, length): &(u32, usize)| length > 0 && !copies.contains(&at);
    (0..).zip(lengths).filter(is_original).map(|(at, _)| at).collect()
}

/// Gives chunks of the documents to `tokenize` on all threads, and gathers its results in order.
pub(crate) fn tokenize_in_chunks(
    documents: impl Iterator<Item = Result<Document, Error>> + Send,
    tokenize: impl Fn(&[Document]) -> Result<Vec<Vec<u32>>, Error> + Sync,
) -> Result<(Vec<Record>, Vec<Vec<u32>>), Error> {
    let tokenize = |(order, chunk): (usize, Result<Vec<Document>, Error>)| {
        let chunk = chunk?;
        let tokens = tokenize(&chunk)?;
        Ok((order, Vec::from_iter(chunk.into_iter().map(|it| it.record).zip(tokens))))
    };
    let chunks = chunks(documents, CHUNK_BYTES, usize::MAX).enumerate().par_bridge();
    let mut chunks = chunks.map(tokenize).collect::<Result<Vec<_>, Error>>()?;
    chunks.sort_unstable_by_key(|&(order, _)| order);
    let (records, tokens): (Vec<_>, _) = chunks.into_iter().flat_map(|(_, chunk)| chunk).unzip();
    check_ids(records.iter().map(|record| record.id.as_str()))?;
    Ok((records, tokens))
}

/// Gives each token its new number, and removes those that have none.
pub(crate) fn renumber(tokens: &mut Vec<u32>, numbers: &[Option<usize>]) {
    tokens.retain_mut(|token| numbers[*token as usize].map(|new| *token = new as u32).is_some());
    tokens.shrink_to_fit();
}

fn check_ids<'a>(ids: impl ExactSizeIterator<Item = &'a str>) -> Result<(), Error> {
    let mut seen = HashSet::with_capacity(ids.len());
    for id in ids {
        if id.contains(['\n', '\r']) {
            let problem = "an id cannot hold a line break".into();
            return Err(Error::Document { id: id.into(), problem });
        }
        if !seen.insert(id) {
            return Err(Error::DuplicateId(id.into()));
        }
    }
    Ok(())
}
