//! The word vectors from their source, and the topics over them.

use serde::{Deserialize, Serialize};
use topicspace_cbow::Cbow;
use topicspace_corpus::{Corpus, Counts, Tokenizer, read_vectors};
use topicspace_cstm::Words;
use topicspace_encoder::Encoder;
use topicspace_run::Run;
use topicspace_tmsa::{TopicSettings, fit_topics, learn_together, svd_vectors};

use super::{pretrained, sample_documents};
use crate::words::{WordParameters, finite_words};
use crate::{Coverage, DocumentSpace, Error, Matrix, Result, Settings, TopicSpace, WordSpace};

#[derive(Serialize, Deserialize)]
pub(super) struct Learned {
    pub vectors: Matrix,
    pub word_parameters: WordParameters,
    pub coverage: Option<Coverage>,
    pub topic_space: Option<TopicSpace>,
    /// The original CSTM samples it together with the words.
    pub document_space: Option<DocumentSpace>,
}

pub(super) fn learn_words(
    corpus: &Corpus,
    counts: &Counts,
    settings: &Settings,
    topic_settings: &TopicSettings,
    run: &Run,
) -> Result<Learned> {
    let Settings { dim, autoencoder, tokens, .. } = settings;
    let mut topics = None;
    let mut word_parameters = WordParameters::default();
    let mut coverage = None;
    let mut document_space = None;
    let mut complete = |known| {
        let (vectors, covered) =
            pretrained::complete(known, *dim, corpus.vocabulary(), counts, run)?;
        coverage = Some(covered);
        Ok::<_, Error>(vectors)
    };
    let vectors = match &settings.words {
        WordSpace::Free => {
            let space =
                sample_documents(Words::Free(*dim), corpus.vocabulary(), counts, settings, run)?;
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
    // Pre-trained vectors bring a length of their own.
    super::check_room(counts.documents(), vectors.dims()[1], run)?;
    let vectors = finite_words(vectors)?;
    if topic_settings.count != Some(0) && topics.is_none() {
        topics = Some(fit_topics(vectors.to_tensor(&run.device), counts, topic_settings, run)?);
    }
    let left_behind = settings.words == WordSpace::Tmsa && !settings.autoencoder.feedback;
    let topic_space = topics.map(|topics| TopicSpace::of(topics, left_behind)).transpose()?;
    Ok(Learned { vectors, word_parameters, coverage, topic_space, document_space })
}

pub(super) fn train_cbow(corpus: &Corpus, settings: &Settings, run: &Run) -> Result<Cbow> {
    Ok(topicspace_cbow::train(corpus, settings.dim, &settings.cbow, run)?.model)
}
