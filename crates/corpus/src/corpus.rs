use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{Counts, Document, Error, Record, TokenSettings, Tokenizer, Vocabulary, chunks};

/// Bytes of text that one thread tokenises at a time.
const CHUNK_BYTES: usize = 1 << 20;

/// Distinct tokens with their counts, numbered by first appearance.
type Tally = IndexMap<String, u64, foldhash::fast::RandomState>;

/// Documents as sequences of word numbers. One with no words is kept, and is empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Corpus {
    vocabulary: Vocabulary,
    records: Vec<Record>,
    tokens: Vec<Vec<u32>>,
}

impl Corpus {
    /// Tokenises the documents and builds their vocabulary. The text itself is not kept.
    pub fn build(
        documents: impl IntoIterator<Item = Result<Document, Error>, IntoIter: Send>,
        settings: &TokenSettings,
    ) -> Result<Self, Error> {
        let tokenizer = Tokenizer::new(settings)?;
        let tokenized = Tokenized::new(documents.into_iter(), &tokenizer)?;
        let vocabulary = choose_vocabulary(&tokenized.tally, &tokenizer)?;
        Ok(tokenized.into_corpus(vocabulary))
    }

    /// Tokenises the documents against an existing vocabulary, leaving out the words it lacks.
    pub fn with_vocabulary(
        documents: impl IntoIterator<Item = Result<Document, Error>, IntoIter: Send>,
        settings: &TokenSettings,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let tokenized = Tokenized::new(documents.into_iter(), &Tokenizer::new(settings)?)?;
        Ok(tokenized.into_corpus(vocabulary))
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

    /// Builds the vocabulary anew from the tokens that are left after [`hold_out`](Self::hold_out).
    /// Returns `held` in its numbering. A word with no token left is dropped from both.
    pub fn recount(&mut self, held: &Counts) -> Result<Counts, Error> {
        let mut totals = vec![0; self.vocabulary.len()];
        self.tokens.iter().flatten().for_each(|&word| totals[word as usize] += 1);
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

    /// Leaves out the documents that have no word, and returns the positions of the others.
    pub fn remove_empty(&mut self) -> Vec<u32> {
        let is_filled = |&at: &u32| !self.tokens[at as usize].is_empty();
        let kept = Vec::from_iter((0..self.tokens.len() as u32).filter(is_filled));
        let mut tokens = self.tokens.iter();
        self.records.retain(|_| tokens.next().is_some_and(|tokens| !tokens.is_empty()));
        self.tokens.retain(|tokens| !tokens.is_empty());
        kept
    }

    /// The documents as bags of words.
    pub fn counts(&self) -> Counts {
        Counts::of(&self.tokens)
    }
}

/// Documents as positions in a tally, before it is known which words the vocabulary keeps.
struct Tokenized {
    tally: Tally,
    documents: Vec<(Record, Vec<u32>)>,
}

impl Tokenized {
    fn new(
        documents: impl Iterator<Item = Result<Document, Error>> + Send,
        tokenizer: &Tokenizer,
    ) -> Result<Self, Error> {
        let tally = Mutex::new(Tally::default());
        let mut chunks = chunks(documents, CHUNK_BYTES, usize::MAX)
            .enumerate()
            .par_bridge()
            .map(|(order, chunk)| Ok((order, tokenize(chunk?, tokenizer, &tally)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        chunks.sort_unstable_by_key(|&(order, _)| order);
        let documents: Vec<_> = chunks.into_iter().flat_map(|(_, chunk)| chunk).collect();
        check_ids(documents.iter().map(|(record, _)| record.id.as_str()))?;
        Ok(Self { tally: tally.into_inner().unwrap_or_else(PoisonError::into_inner), documents })
    }

    fn into_corpus(self, vocabulary: Vocabulary) -> Corpus {
        let numbers: Vec<_> = self.tally.keys().map(|word| vocabulary.number(word)).collect();
        let (records, mut tokens): (_, Vec<_>) = self.documents.into_iter().unzip();
        tokens.par_iter_mut().for_each(|tokens| renumber(tokens, &numbers));
        Corpus { vocabulary, records, tokens }
    }
}

/// Numbers a chunk's tokens in a tally of its own, so the shared one is locked once a chunk.
fn tokenize(
    chunk: Vec<Document>,
    tokenizer: &Tokenizer,
    shared: &Mutex<Tally>,
) -> Result<Vec<(Record, Vec<u32>)>, Error> {
    let (mut local, mut scratch) = (Tally::default(), Default::default());
    let mut documents = Vec::with_capacity(chunk.len());
    for document in chunk {
        let mut tokens = Vec::new();
        tokenizer.split(&document, &mut scratch, |token| {
            tokens.push(add(&mut local, token, 1) as u32);
        })?;
        documents.push((document.record, tokens));
    }
    let words: Vec<_> = local.keys().map(|token| tokenizer.is_word(token)).collect();
    let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let numbers: Vec<_> = (local.iter().zip(words))
        .map(|((token, &count), is_word)| is_word.then(|| add(&mut shared, token, count)))
        .collect();
    drop(shared);
    documents.iter_mut().for_each(|(_, tokens)| renumber(tokens, &numbers));
    Ok(documents)
}

/// Counts a token and returns its number.
fn add(tally: &mut Tally, token: &str, count: u64) -> usize {
    match tally.get_full_mut(token) {
        Some((number, _, total)) => {
            *total += count;
            number
        }
        None => tally.insert_full(token.to_owned(), count).0,
    }
}

/// Gives each token its new number, and removes those that have none.
fn renumber(tokens: &mut Vec<u32>, numbers: &[Option<usize>]) {
    tokens.retain_mut(|token| numbers[*token as usize].map(|new| *token = new as u32).is_some());
    tokens.shrink_to_fit();
}

fn check_ids<'a>(ids: impl Iterator<Item = &'a str>) -> Result<(), Error> {
    let mut seen = HashSet::default();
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

fn choose_vocabulary(tally: &Tally, tokenizer: &Tokenizer) -> Result<Vocabulary, Error> {
    let most = *tally.values().max().ok_or(Error::NoWords)?;
    check_segmented(tally, tokenizer)?;
    let min_count = tokenizer.min_count();
    if most < min_count {
        return Err(Error::NoFrequentWords { min_count, most });
    }
    let is_kept = |&(word, &count): &(&String, _)| {
        count >= min_count && (tokenizer.is_pretokenized() || !tokenizer.is_unsegmented(word))
    };
    let kept = tally.iter().filter(is_kept).map(|(word, &count)| (word.clone(), count));
    Some(Vocabulary::new(kept)).filter(|it| !it.is_empty()).ok_or(Error::NoWords)
}

/// Refuses text of which much is clauses without spaces, and warns of a little.
fn check_segmented(tally: &Tally, tokenizer: &Tokenizer) -> Result<(), Error> {
    let size = |(token, count): (&String, &u64)| token.len() as u64 * count;
    let clauses = || tally.iter().filter(|(token, _)| tokenizer.is_unsegmented(token));
    let Some(example) = clauses().map(|(token, _)| token.chars().take(30).collect()).max() else {
        return Ok(());
    };
    let share =
        clauses().map(size).sum::<u64>() as f64 / tally.iter().map(size).sum::<u64>() as f64;
    let (most, fate) = if tokenizer.is_pretokenized() { (0.5, "kept") } else { (0.1, "left out") };
    if share > most {
        return Err(Error::Unsegmented { example });
    }
    tracing::warn!(
        "warning: {:.1}% of the text is runs without spaces, such as {example:?}, which are {fate}; \
         see --language ja and --tokenizer",
        100.0 * share
    );
    Ok(())
}
