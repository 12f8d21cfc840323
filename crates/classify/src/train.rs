use std::collections::BTreeMap;

use burn::module::Module;
use burn::tensor::Tensor;
use topicspace_corpus::{Corpus, Document, Record, StandingText, TokenSettings, Vocabulary};
use topicspace_eval::Scores;
use topicspace_ops::{Sparse, to_vec, unit_rows};
use topicspace_run::Run;
use topicspace_tmsa::spelling_rows;

use crate::layer::{Layer, Pretrained};
use crate::task::{Task, Validated};
use crate::terms::{Terms, common_pairs};
use crate::{Description, Error, MOST_CLASSES};

/// The length of the word vectors. The longer they are, the more the layer relies on them rather
/// than on corrections of single words.
const VECTOR_LENGTH: f32 = 0.3;
/// The same for a word's spelling, which only this many of the commonest words share.
const SPELLING_LENGTH: f32 = 0.8;
const SPELLED_WORDS: usize = 20_000;
const MOST_PAIRS: usize = 30_000;
/// The most votes, of words for classes. Past it, the rarest words are left out.
const MOST_VOTES: usize = 1 << 24;

/// Pre-trained word vectors, and how their text was read.
#[derive(Debug, Clone)]
pub struct WordVectors<'a> {
    /// How text became these words.
    pub tokens: &'a TokenSettings,
    /// The words.
    pub vocabulary: &'a Vocabulary,
    /// `[V, d]`.
    pub vectors: Tensor<2>,
}

/// A classifier, and how its training went.
#[derive(Debug, Clone)]
pub struct Trained {
    /// The classifier, but for its votes.
    pub description: Description,
    /// In the [shape](Description::shape_of_votes) that it gives.
    pub votes: Tensor<2>,
    /// The scores on the validation documents, from before they were trained on.
    pub validation: Scores,
    /// How many documents were examples.
    pub examples: usize,
    /// How many were not.
    pub skipped: usize,
}

/// Trains on the documents that have a label, and whose split is `train` or absent.
pub fn train(
    documents: impl Iterator<Item = Result<Document, topicspace_corpus::Error>> + Send,
    words: WordVectors,
    run: &Run,
) -> Result<Trained, Error> {
    let tokens = keeping_every_word(words.tokens);
    let (corpus, skipped) = read_examples(documents, &tokens, run)?;
    let (classes, members) = group_by_class(corpus.records())?;

    let entries = corpus.vocabulary().words().map(String::from).zip(corpus.vocabulary().counts());
    let vocabulary = Vocabulary::new(entries.take(MOST_VOTES / classes.len()));
    let known = |tokens: &Vec<u32>| {
        Vec::from_iter(tokens.iter().copied().filter(|&word| (word as usize) < vocabulary.len()))
    };
    let documents = Vec::from_iter(corpus.tokens().iter().map(known));
    let pairs = common_pairs(&documents, MOST_PAIRS.min(MOST_VOTES / 4 / classes.len()));
    let task = Task {
        terms: Terms::of(&documents, &pairs),
        sizes: [vocabulary.len(), pairs.len()],
        words: pretrained(words, &vocabulary, pairs.len()),
        run,
    };
    let Validated { rounds, opening, calibration, scores: validation } =
        task.validate(members.clone(), &classes)?;

    let weighting = task.weighting(&members, opening);
    let examples = task.examples(&members, &weighting);
    let mut layer = Layer::new(&task.words, classes.len());
    let mut optimizer = Layer::optimizer();
    run.progress.begin("Training on all examples", rounds);
    for _ in 0..rounds {
        layer = layer.improve(&mut optimizer, &examples, &task.words);
        run.advance(1)?;
    }
    let biases = to_vec(layer.biases.val() * calibration);
    Ok(Trained {
        description: Description { classes, biases, tokens, vocabulary, pairs, weighting },
        votes: layer.valid().votes(&task.words) * calibration,
        validation,
        examples: documents.len(),
        skipped,
    })
}

/// Stop words, rare words, numbers, links and signatures can tell a class too.
fn keeping_every_word(tokens: &TokenSettings) -> TokenSettings {
    TokenSettings {
        stop_words: Some(Vec::new()),
        extra_stop_words: Vec::new(),
        min_count: 1,
        numbers: true,
        strip_markup: false,
        strip_standing_text: false,
        standing_text: StandingText::default(),
        merge_copies: false,
        phrases: false,
        index_rare_words: false,
        ..tokens.clone()
    }
}

/// The examples, and the number of other documents.
fn read_examples(
    documents: impl Iterator<Item = Result<Document, topicspace_corpus::Error>> + Send,
    tokens: &TokenSettings,
    run: &Run,
) -> Result<(Corpus, usize), Error> {
    let mut skipped = 0;
    let examples = documents.take_while(|_| run.cancel.check().is_ok()).filter(|document| {
        let skip = document.as_ref().is_ok_and(|document| !is_example(document));
        skipped += usize::from(skip);
        !skip
    });
    let corpus = Corpus::build(examples, tokens);
    run.cancel.check()?;
    match corpus {
        Err(topicspace_corpus::Error::NoWords) if skipped > 0 => Err(Error::Classes(0)),
        corpus => Ok((corpus?, skipped)),
    }
}

/// The classes in order, and the documents of each.
fn group_by_class(records: &[Record]) -> Result<(Vec<String>, Vec<Vec<u32>>), Error> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (label, document) in records.iter().filter_map(Record::class).zip(0..) {
        members.entry(label).or_default().push(document);
    }
    if !(2..=MOST_CLASSES).contains(&members.len()) {
        return Err(Error::Classes(members.len()));
    }
    Ok(members.into_iter().map(|(label, documents)| (label.to_owned(), documents)).unzip())
}

fn pretrained(words: WordVectors, vocabulary: &Vocabulary, pairs: usize) -> Pretrained {
    let WordVectors { vocabulary: known, vectors, .. } = words;
    let (mut spellings, runs) =
        spelling_rows(vocabulary.words().take(SPELLED_WORDS), SPELLING_LENGTH, SPELLED_WORDS);
    spellings.resize(vocabulary.len() + pairs, Vec::new());
    let mut places = vocabulary.words().map(|word| known.number(word));
    let traits = spellings.into_iter().map(|runs| {
        let place = places.next().flatten().map(|number| (number as u32, 1.0));
        let runs = runs.into_iter().map(|(run, weight)| (known.len() as u32 + run, weight));
        place.into_iter().chain(runs)
    });
    Pretrained {
        traits: Sparse::from_rows(traits, known.len() + runs, &vectors.device()),
        vectors: unit_rows(vectors.clone() - vectors.mean_dim(0)) * VECTOR_LENGTH,
    }
}

fn is_example(Document { record, .. }: &Document) -> bool {
    let split = record.split.as_deref().map_or("", str::trim);
    record.class().is_some() && (split.is_empty() || split.eq_ignore_ascii_case("train"))
}
