//! The pipeline: text, then word vectors, then the topics and the documents' posterior.

mod checkpoint;
mod fine_tuned;
mod pretrained;
mod rehearsal;
mod rows;
mod top_words;
mod words;

use std::collections::BTreeSet;

use topicspace_corpus::{Copied, Corpus, Counts, Document, Findings, Vocabulary};
use topicspace_cstm::Words;
use topicspace_run::Run;
use topicspace_tmsa::TopicSettings;

use crate::curves::Recorder;
use crate::words::finite_words;
use crate::{
    CompareSettings, DocumentSpace, Error, Model, Result, Settings, WordVectors, training,
};
pub use checkpoint::Checkpoint;
use rows::{Rows, sort_topics};
use words::{Learned, learn_words, train_cbow};

const STAGE: &str = "words";
const REHEARSAL_STAGE: &str = "rehearsal";

/// Fits a model. Labels are kept but never looked at. [`Model::warnings`] says what went wrong.
pub fn fit(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<Model> {
    fit_resumably(documents, settings, None, run)
}

/// The same, saving its work in a [`Checkpoint`] and taking up what is there.
pub fn fit_resumably(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    checkpoint: Option<&Checkpoint>,
    run: &Run,
) -> Result<Model> {
    let (corpus, settings) = read(documents.into_iter(), settings, run)?;
    let recorder = Recorder::new(run.progress);
    let session = checkpoint.map(|it| it.open(&corpus, &settings, run, &recorder)).transpose()?;
    let snapshots = session.as_ref().map_or(&() as _, |session| session as _);
    let model =
        fit_corpus(corpus, settings, &Run { progress: &recorder, snapshots, ..run.clone() })?;
    Ok(Model { curves: recorder.curves(), ..model })
}

fn fit_corpus(mut corpus: Corpus, mut settings: Settings, run: &Run) -> Result<Model> {
    let Findings { mut cleaning, standing_text, phrases, phrase_counts, rare_counts, .. } =
        corpus.take_findings();
    settings.tokens.standing_text = standing_text;
    let mut counts = corpus.counts();
    // Before any tokens are held out, which would make copies of a document differ.
    let count = topic_count(&corpus, &counts, &mut cleaning.copies, &settings.topics)?;
    let largest = corpus.records().len().max(corpus.vocabulary().len());
    check_room(largest, settings.dim.max(count), run)?;
    let topics = TopicSettings { count: Some(count), ..settings.topics.clone() };
    let mut held_out = None;
    if settings.holdout > 0.0 {
        held_out = Some(hold_out(&mut corpus, settings.holdout, &cleaning.copies, run)?);
        counts = corpus.counts();
    } else if !cleaning.copies.is_empty() {
        recount(&mut corpus, &cleaning.copies)?;
        counts = corpus.counts();
    }
    let records = corpus.records().to_vec();
    let tokens_checksum = Some(training::checksum(&corpus));
    let originals = corpus.keep_originals(&cleaning.copies);
    let some_counts = (originals.len() < records.len()).then(|| counts.select(&originals));
    let learned_counts = some_counts.as_ref().unwrap_or(&counts);
    let learn = || -> Result<Learned> {
        let learned = learn_words(&corpus, learned_counts, &settings, &topics, run)?;
        // Otherwise the model itself is about to be saved.
        if settings.cstm.enabled {
            run.checkpoint(STAGE, || &learned);
        }
        Ok(learned)
    };
    let Learned { vectors, word_parameters, coverage, topic_space, mut document_space } =
        run.resume(STAGE).map_or_else(learn, Ok)?;
    if settings.cstm.enabled && document_space.is_none() {
        let vectors = vectors.to_tensor(&run.device);
        let rehearse = || {
            rehearsal::calibration(
                &vectors,
                &corpus,
                learned_counts,
                cleaning.min_count,
                &settings,
                run,
            )
            .inspect(|found| run.checkpoint(REHEARSAL_STAGE, || found))
        };
        let words = match run.resume(REHEARSAL_STAGE).map_or_else(rehearse, Ok)? {
            Some(calibration) => Words::Calibrated(vectors, calibration),
            None => Words::Pretrained(vectors),
        };
        document_space =
            Some(sample_documents(words, corpus.vocabulary(), learned_counts, &settings, run)?);
    }
    settings.dim = vectors.shape()[1];
    let mut model = Model {
        settings,
        seed: run.seed,
        words: WordVectors { vocabulary: corpus.vocabulary().clone(), vectors },
        word_parameters,
        coverage,
        records,
        counts,
        held_out,
        cleaning,
        phrases,
        phrase_counts,
        rare_counts,
        topic_space,
        document_space,
        curves: Vec::new(),
        tokens_checksum,
        fine_tuned: BTreeSet::new(),
    };
    let rows = Rows::new(&model.counts, originals);
    rows.finish_topics(&mut model, run)?;
    sort_topics(&mut model, run)?;
    rows.finish_posterior(&mut model, run)?;
    Ok(model)
}

fn sample_documents(
    words: Words,
    vocabulary: &Vocabulary,
    counts: &Counts,
    settings: &Settings,
    run: &Run,
) -> Result<DocumentSpace> {
    let Settings { cstm, sampler, .. } = settings;
    DocumentSpace::of(topicspace_cstm::fit(
        words,
        vocabulary.frequencies(),
        counts,
        cstm,
        sampler,
        run,
    )?)
}

/// If the originals are too few for the topics that are asked for, the copies count as their own.
fn topic_count(
    corpus: &Corpus,
    counts: &Counts,
    copies: &mut Vec<Copied>,
    topics: &TopicSettings,
) -> Result<usize> {
    let count = topics.count_for(&counts.select(&corpus.originals(copies)));
    Ok(count.or_else(|_| {
        copies.clear();
        topics.count_for(counts)
    })?)
}

/// Trains CBOW word vectors alone.
pub fn embed(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<WordVectors> {
    let mut settings = settings.clone();
    settings.tokens.index_rare_words = false;
    let (mut corpus, settings) = read(documents.into_iter(), &settings, run)?;
    let copies = corpus.take_findings().cleaning.copies;
    recount(&mut corpus, &copies)?;
    corpus.keep_originals(&copies);
    check_room(corpus.vocabulary().len(), settings.dim, run)?;
    let vectors = finite_words(train_cbow(&corpus, &settings, run)?.word_vectors.val())?;
    Ok(WordVectors { vocabulary: corpus.vocabulary().clone(), vectors })
}

/// Returns the settings with their dictionary or tokenizer loaded.
fn read(
    documents: impl Iterator<Item = Result<Document, topicspace_corpus::Error>> + Send,
    settings: &Settings,
    run: &Run,
) -> Result<(Corpus, Settings)> {
    settings.validate()?;
    settings.sampler.kernel.iter().try_for_each(|kernel| kernel.get().map(drop))?;
    let tokens = settings.tokens.loaded()?;
    let settings = Settings { tokens, compare: CompareSettings::default(), ..settings.clone() };
    let corpus =
        Corpus::build(documents.take_while(|_| run.cancel.check().is_ok()), &settings.tokens);
    run.cancel.check()?;
    let corpus = corpus?;
    let documents = corpus.records().len();
    let words = corpus.vocabulary().len();
    tracing::info!("Read {documents} documents: {} tokens of {words} words", corpus.token_count());
    Ok((corpus, settings))
}

/// Refuses a table that the device cannot hold, before it is made.
fn check_room(rows: usize, columns: usize, run: &Run) -> Result<()> {
    match topicspace_ops::largest_tensor(&run.device) {
        Some(most) if rows.saturating_mul(columns) > most => {
            Err(Error::PastDevice { rows, columns, most })
        }
        _ => Ok(()),
    }
}

/// Counts the vocabulary outside the copies.
fn recount(corpus: &mut Corpus, copies: &[Copied]) -> Result<()> {
    corpus.recount(&Counts::of::<Vec<u32>>(&[]), copies)?;
    Ok(())
}

/// Hides this share of the tokens, and counts the vocabulary on what is left outside the copies.
fn hold_out(corpus: &mut Corpus, share: f64, copies: &[Copied], run: &Run) -> Result<Counts> {
    let held = training::hold_out(corpus, share, run);
    Some(corpus.recount(&held, copies)?)
        .filter(|held| held.tokens() > 0)
        .ok_or(Error::NothingHeldOut)
}
