//! The pipeline: text, then word vectors, then the topics and the documents' posterior.

use burn::tensor::Tensor;
use rand::RngExt;
use topicspace_cbow::Cbow;
use topicspace_corpus::{Corpus, Counts, Document};
use topicspace_cstm::Words;
use topicspace_mcmc::Tally;
use topicspace_run::Run;
use topicspace_tmsa::{FittedTopics, TopicSettings, fit_topics, learn_together, svd_vectors};

use crate::curves::Recorder;
use crate::modules::WordParameters;
use crate::{
    DocumentSpace, Error, Matrix, Model, Result, SamplingSummary, Settings, TopicSpace, WordSpace,
    WordVectors,
};

pub(crate) const LOWER_THE_RATE: &str = "lower the learning rate (--learning-rate)";

/// Fits a model. Labels are kept but never looked at.
pub fn fit(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<Model> {
    let recorder = Recorder::new(run.progress);
    let run = &run.clone().with_progress(&recorder);
    let mut corpus = read(documents.into_iter(), settings)?;
    let mut counts = corpus.counts();
    // Before any tokens are held out, which would make copies of a document differ.
    let count = settings.topics.count_for(&counts)?;
    let topic_settings = TopicSettings { count: Some(count), ..settings.topics.clone() };
    let held_out = (settings.holdout > 0.0)
        .then(|| hold_out(&mut corpus, settings.holdout, run))
        .transpose()?;
    if held_out.is_some() {
        counts = corpus.counts();
    }
    let sample = |words| sample_documents(words, &corpus, &counts, settings, run);

    let (Settings { dim, autoencoder, .. }, mut topics, mut document_space) =
        (settings, None, None);
    let mut word_parameters = WordParameters::default();
    let vectors = match settings.words {
        WordSpace::Tmsa => {
            let learned =
                learn_together(&corpus, &counts, *dim, autoencoder, &topic_settings, run)?;
            topics = learned.topics;
            word_parameters = WordParameters::of_autoencoder(&learned.autoencoder)?;
            learned.word_vectors
        }
        WordSpace::Svd => svd_vectors(&corpus, &counts, *dim, autoencoder, run)?,
        WordSpace::Cbow => {
            let cbow = train_cbow(&corpus, settings, run)?;
            word_parameters = WordParameters::of_cbow(&cbow)?;
            cbow.word_vectors.val()
        }
        WordSpace::Free => {
            document_space.insert(sample(Words::Free(*dim))?).psi.to_tensor(&run.device)
        }
    };
    let words = name_vectors(vectors.clone(), &corpus)?;
    if count > 0 && topics.is_none() {
        topics = Some(fit_topics(vectors.clone(), &counts, &topic_settings, run)?);
    }
    if settings.cstm.enabled && document_space.is_none() {
        document_space = Some(sample(Words::Pretrained(vectors))?);
    }
    let topic_space = topics.map(|topics| keep_topics(topics, settings)).transpose()?;
    let (settings, records) = (settings.clone(), corpus.records().to_vec());
    Ok(Model {
        settings,
        seed: run.seed,
        words,
        word_parameters,
        records,
        counts,
        held_out,
        topic_space,
        document_space,
        curves: recorder.curves(),
    })
}

/// Trains CBOW word vectors alone.
pub fn embed(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<WordVectors> {
    let corpus = read(documents.into_iter(), settings)?;
    name_vectors(train_cbow(&corpus, settings, run)?.word_vectors.val(), &corpus)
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

fn hold_out(corpus: &mut Corpus, share: f64, run: &Run) -> Result<Counts> {
    let mut random = run.stream("holdout", &[]);
    let held = corpus.hold_out(|| random.random_bool(share));
    Some(corpus.recount(&held)?).filter(|held| held.tokens() > 0).ok_or(Error::NothingHeldOut)
}

fn train_cbow(corpus: &Corpus, settings: &Settings, run: &Run) -> Result<Cbow> {
    Ok(topicspace_cbow::train(corpus, settings.dim, &settings.cbow, run)?.model)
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
    words: Words,
    corpus: &Corpus,
    counts: &Counts,
    settings: &Settings,
    run: &Run,
) -> Result<DocumentSpace> {
    let frequencies = corpus.vocabulary().frequencies();
    let posterior =
        topicspace_cstm::fit(words, frequencies, counts, &settings.cstm, &settings.sampler, run)?;
    let tally: Tally = posterior.tallies.iter().sum();
    let summary = SamplingSummary {
        tau: posterior.scale,
        alpha0: posterior.model.concentration(),
        schedule: posterior.schedule,
        acceptance: tally.acceptance(),
        divergences: tally.divergent,
        mixing: posterior.mixing,
    };
    let finite = |tensor| Matrix::finite(tensor, "document vectors", "lower cstm.scale");
    let psi = finite(posterior.model.word_vectors.val())?;
    Ok(DocumentSpace { psi, means: finite(posterior.means)?, sds: finite(posterior.sds)?, summary })
}
