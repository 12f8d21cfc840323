//! The pipeline: text, then word vectors, then the documents' posterior.

use topicspace_corpus::{Corpus, Counts, Document};
use topicspace_mcmc::Tally;
use topicspace_run::Run;

use crate::{DocumentSpace, Error, Matrix, Model, Result, SamplingSummary, Settings, WordVectors};

/// Fits a model. Labels are kept but never looked at.
pub fn fit(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<Model> {
    let corpus = read(documents.into_iter(), settings)?;
    let counts = corpus.counts();
    let words = train_cbow(&corpus, settings, run)?;
    let document_space = Some(sample_documents(&words, &counts, settings, run)?);
    let (settings, records) = (settings.clone(), corpus.records().to_vec());
    Ok(Model { settings, seed: run.seed, words, records, counts, document_space })
}

/// Trains CBOW word vectors alone.
pub fn embed(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<WordVectors> {
    train_cbow(&read(documents.into_iter(), settings)?, settings, run)
}

fn read(
    documents: impl Iterator<Item = Result<Document, topicspace_corpus::Error>> + Send,
    settings: &Settings,
) -> Result<Corpus> {
    settings.validate()?;
    let corpus = Corpus::build(documents, &settings.tokens)?;
    let (documents, words) = (corpus.records().len(), corpus.vocabulary().len());
    tracing::info!("Read {documents} documents: {} tokens of {words} words", corpus.token_count());
    Ok(corpus)
}

fn train_cbow(corpus: &Corpus, settings: &Settings, run: &Run) -> Result<WordVectors> {
    let trained = topicspace_cbow::train(corpus, settings.dim, &settings.cbow, run)?;
    let advice = "lower cbow.learning_rate (--learning-rate)";
    let vectors = Matrix::from_tensor(trained.model.word_vectors.val())
        .ok_or(Error::NotFinite { what: "word vectors", advice })?;
    Ok(WordVectors { vocabulary: corpus.vocabulary().clone(), vectors })
}

fn sample_documents(
    words: &WordVectors,
    counts: &Counts,
    settings: &Settings,
    run: &Run,
) -> Result<DocumentSpace> {
    let (vectors, frequencies) =
        (words.vectors.to_tensor(&run.device), words.vocabulary.frequencies());
    let posterior =
        topicspace_cstm::fit(vectors, frequencies, counts, &settings.cstm, &settings.sampler, run)?;
    let tally: Tally = posterior.tallies.iter().sum();
    let summary = SamplingSummary {
        tau: posterior.scale,
        alpha0: posterior.concentration(),
        schedule: posterior.schedule,
        acceptance: tally.acceptance(),
        divergences: tally.divergent,
    };
    let advice = "lower cstm.scale";
    let finite = |tensor| {
        Matrix::from_tensor(tensor).ok_or(Error::NotFinite { what: "document vectors", advice })
    };
    let psi = finite(posterior.model.word_vectors.val())?;
    Ok(DocumentSpace { psi, means: finite(posterior.means)?, sds: finite(posterior.sds)?, summary })
}
