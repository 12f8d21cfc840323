//! The pipeline: text, then word vectors, then the topics and the documents' posterior.

use burn::tensor::Tensor;
use topicspace_corpus::{Corpus, Counts, Document};
use topicspace_mcmc::Tally;
use topicspace_run::Run;
use topicspace_tmsa::{FittedTopics, Learned, fit_topics, learn_together, svd_vectors};

use crate::{
    DocumentSpace, Matrix, Model, Result, SamplingSummary, Settings, TopicSpace, WordSpace,
    WordVectors,
};

const LOWER_THE_RATE: &str = "lower the learning rate (--learning-rate)";

/// Fits a model. Labels are kept but never looked at.
pub fn fit(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<Model> {
    let corpus = read(documents.into_iter(), settings)?;
    let counts = corpus.counts();
    let Learned { word_vectors, topics } = learn_words_and_topics(&corpus, &counts, settings, run)?;
    let words = name_vectors(word_vectors, &corpus)?;
    let topic_space = topics.map(|topics| keep_topics(topics, settings)).transpose()?;
    let document_space = (settings.cstm.enabled)
        .then(|| sample_documents(&words, &counts, settings, run))
        .transpose()?;
    let (settings, records) = (settings.clone(), corpus.records().to_vec());
    Ok(Model { settings, seed: run.seed, words, records, counts, topic_space, document_space })
}

/// Trains CBOW word vectors alone.
pub fn embed(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<WordVectors> {
    let corpus = read(documents.into_iter(), settings)?;
    name_vectors(train_cbow(&corpus, settings, run)?, &corpus)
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

fn learn_words_and_topics(
    corpus: &Corpus,
    counts: &Counts,
    settings: &Settings,
    run: &Run,
) -> Result<Learned> {
    let Settings { dim, autoencoder, topics, .. } = settings;
    let wants_topics = topics.count_for(counts)? > 0;
    let word_vectors = match settings.words {
        WordSpace::Tmsa => {
            return Ok(learn_together(corpus, counts, *dim, autoencoder, topics, run)?);
        }
        WordSpace::Svd => svd_vectors(corpus, counts, *dim, autoencoder, run)?,
        WordSpace::Cbow => train_cbow(corpus, settings, run)?,
    };
    let topics = wants_topics.then(|| fit_topics(word_vectors.clone(), counts, topics, run));
    Ok(Learned { topics: topics.transpose()?, word_vectors })
}

fn train_cbow(corpus: &Corpus, settings: &Settings, run: &Run) -> Result<Tensor<2>> {
    Ok(topicspace_cbow::train(corpus, settings.dim, &settings.cbow, run)?.model.word_vectors.val())
}

fn name_vectors(vectors: Tensor<2>, corpus: &Corpus) -> Result<WordVectors> {
    let vectors = Matrix::finite(vectors, "word vectors", LOWER_THE_RATE)?;
    Ok(WordVectors { vocabulary: corpus.vocabulary().clone(), vectors })
}

fn keep_topics(fitted: FittedTopics, settings: &Settings) -> Result<TopicSpace> {
    let FittedTopics { model, shares, topics } = fitted;
    let finite = |tensor| Matrix::finite(tensor, "topics", LOWER_THE_RATE);
    let left_behind = settings.words == WordSpace::Tmsa && !settings.autoencoder.feedback;
    Ok(TopicSpace {
        topics,
        shares: finite(shares)?,
        topic_vectors: finite(model.topic_vectors.val())?,
        frequencies: finite(model.log_frequencies.val().exp().unsqueeze_dim(1))?,
        word_vectors: left_behind.then(|| finite(model.word_vectors.val())).transpose()?,
    })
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
    let finite = |tensor| Matrix::finite(tensor, "document vectors", "lower cstm.scale");
    let psi = finite(posterior.model.word_vectors.val())?;
    Ok(DocumentSpace { psi, means: finite(posterior.means)?, sds: finite(posterior.sds)?, summary })
}
