//! The pipeline: text, then word vectors, then the topics and the documents' posterior.

use burn::tensor::Tensor;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use topicspace_cbow::Cbow;
use topicspace_corpus::{Corpus, Counts, Document, Tokenizer, read_vectors};
use topicspace_cstm::Words;
use topicspace_encoder::Encoder;
use topicspace_mcmc::Tally;
use topicspace_run::Run;
use topicspace_tmsa::{FittedTopics, TopicSettings, fit_topics, learn_together, svd_vectors};

use crate::curves::Recorder;
use crate::modules::WordParameters;
use crate::{
    Checkpoint, Coverage, DocumentSpace, Error, Matrix, Model, Result, SamplingSummary, Settings,
    TopicSpace, WordSpace, WordVectors, pretrained,
};

pub(crate) const LOWER_THE_RATE: &str = "lower the learning rate (--learning-rate)";
const STAGE: &str = "words";

/// Fits a model. Labels are kept but never looked at.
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
    let (corpus, settings) = read(documents.into_iter(), settings)?;
    let recorder = Recorder::new(run.progress);
    let session = checkpoint.map(|it| it.open(&corpus, &settings, run, &recorder)).transpose()?;
    let snapshots = session.as_ref().map_or(&() as _, |session| session as _);
    let model =
        fit_corpus(corpus, settings, &Run { progress: &recorder, snapshots, ..run.clone() })?;
    Ok(Model { curves: recorder.curves(), ..model })
}

fn fit_corpus(mut corpus: Corpus, mut settings: Settings, run: &Run) -> Result<Model> {
    let mut counts = corpus.counts();
    // Before any tokens are held out, which would make copies of a document differ.
    let count = settings.topics.count_for(&counts)?;
    let topics = TopicSettings { count: Some(count), ..settings.topics.clone() };
    let held_out = (settings.holdout > 0.0)
        .then(|| hold_out(&mut corpus, settings.holdout, run))
        .transpose()?;
    if held_out.is_some() {
        counts = corpus.counts();
    }
    let sample = |words| sample_documents(words, &corpus, &counts, &settings, run);
    let learn = || {
        let learned = learn_words(&corpus, &counts, &settings, &topics, run);
        learned.inspect(|learned| run.checkpoint(STAGE, || learned))
    };
    let Learned { vectors, word_parameters, coverage, topic_space, mut document_space } =
        run.resume(STAGE).map_or_else(learn, Ok)?;
    if settings.cstm.enabled && document_space.is_none() {
        document_space = Some(sample(Words::Pretrained(vectors.to_tensor(&run.device)))?);
    }
    settings.dim = vectors.shape()[1];
    Ok(Model {
        settings,
        seed: run.seed,
        words: WordVectors { vocabulary: corpus.vocabulary().clone(), vectors },
        word_parameters,
        coverage,
        records: corpus.records().to_vec(),
        counts,
        held_out,
        topic_space,
        document_space,
        curves: Vec::new(),
    })
}

/// The word vectors, and the topics over them.
#[derive(Serialize, Deserialize)]
struct Learned {
    vectors: Matrix,
    word_parameters: WordParameters,
    coverage: Option<Coverage>,
    topic_space: Option<TopicSpace>,
    /// The original CSTM samples it together with the words.
    document_space: Option<DocumentSpace>,
}

fn learn_words(
    corpus: &Corpus,
    counts: &Counts,
    settings: &Settings,
    topic_settings: &TopicSettings,
    run: &Run,
) -> Result<Learned> {
    let Settings { dim, autoencoder, tokens, .. } = settings;
    let (mut topics, mut word_parameters, mut coverage) = (None, WordParameters::default(), None);
    let mut document_space = None;
    let mut complete = |known| {
        let (vectors, covered) =
            pretrained::complete(known, *dim, corpus.vocabulary(), counts, run)?;
        coverage = Some(covered);
        Ok::<_, Error>(vectors)
    };
    let vectors = match &settings.words {
        WordSpace::Free => {
            let space = sample_documents(Words::Free(*dim), corpus, counts, settings, run)?;
            document_space.insert(space).psi.to_tensor(&run.device)
        }
        WordSpace::Tmsa => {
            let learned = learn_together(corpus, counts, *dim, autoencoder, topic_settings, run)?;
            topics = learned.topics;
            word_parameters = WordParameters::of_autoencoder(&learned.autoencoder)?;
            learned.word_vectors
        }
        WordSpace::Svd => svd_vectors(corpus, counts, *dim, autoencoder, run)?,
        WordSpace::Cbow => {
            let cbow = train_cbow(corpus, settings, run)?;
            word_parameters = WordParameters::of_cbow(&cbow)?;
            cbow.word_vectors.val()
        }
        WordSpace::Vectors(file) => {
            complete(read_vectors(file, corpus.vocabulary(), &Tokenizer::new(tokens)?)?)?
        }
        WordSpace::Encoder(name) => {
            complete(Encoder::load(name, &run.device)?.word_vectors(corpus, run)?)?
        }
    };
    let vectors = finite_words(vectors)?;
    if topic_settings.count != Some(0) && topics.is_none() {
        topics = Some(fit_topics(vectors.to_tensor(&run.device), counts, topic_settings, run)?);
    }
    let topic_space = topics.map(|topics| keep_topics(topics, settings)).transpose()?;
    Ok(Learned { vectors, word_parameters, coverage, topic_space, document_space })
}

/// Trains CBOW word vectors alone.
pub fn embed(
    documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
    settings: &Settings,
    run: &Run,
) -> Result<WordVectors> {
    let (corpus, settings) = read(documents.into_iter(), settings)?;
    let vectors = finite_words(train_cbow(&corpus, &settings, run)?.word_vectors.val())?;
    Ok(WordVectors { vocabulary: corpus.vocabulary().clone(), vectors })
}

/// Returns the settings with their dictionary or tokenizer loaded.
fn read(
    documents: impl Iterator<Item = Result<Document, topicspace_corpus::Error>> + Send,
    settings: &Settings,
) -> Result<(Corpus, Settings)> {
    settings.validate()?;
    let settings = Settings { tokens: settings.tokens.loaded()?, ..settings.clone() };
    let corpus = Corpus::build(documents, &settings.tokens)?;
    let (documents, words) = (corpus.records().len(), corpus.vocabulary().len());
    tracing::info!("Read {documents} documents: {} tokens of {words} words", corpus.token_count());
    Ok((corpus, settings))
}

fn hold_out(corpus: &mut Corpus, share: f64, run: &Run) -> Result<Counts> {
    let mut random = run.stream("holdout", &[]);
    let held = corpus.hold_out(|| random.random_bool(share));
    Some(corpus.recount(&held)?).filter(|held| held.tokens() > 0).ok_or(Error::NothingHeldOut)
}

fn train_cbow(corpus: &Corpus, settings: &Settings, run: &Run) -> Result<Cbow> {
    Ok(topicspace_cbow::train(corpus, settings.dim, &settings.cbow, run)?.model)
}

fn finite_words(vectors: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(vectors, "word vectors", LOWER_THE_RATE)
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
    let [psi, means, sds] =
        [posterior.model.word_vectors.val(), posterior.means, posterior.sds].map(finite_documents);
    Ok(DocumentSpace { psi: psi?, means: means?, sds: sds?, summary })
}

pub(crate) fn finite_documents(tensor: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(tensor, "document vectors", "lower cstm.scale")
}
