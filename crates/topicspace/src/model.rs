use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use topicspace_corpus::{
    Cleaning, Corpus, Counts, Document, Phrase, Record, Terms, TokenSettings, Vocabulary,
};
use topicspace_cstm::{Cstm, SamplerSettings, Schedule};
use topicspace_mcmc::{Draws, Mixing};
use topicspace_ops::vector;
use topicspace_run::Run;

use crate::modules::WordParameters;
use crate::{Coverage, Curve, Error, Matrix, Result, Settings, TopicSpace};

/// A vector for each word of a vocabulary.
#[derive(Debug, Clone, PartialEq)]
pub struct WordVectors {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) vectors: Matrix,
}

impl WordVectors {
    /// The words, commonest first.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// `[V, d]`, in the vocabulary's order.
    pub fn vectors(&self) -> &Matrix {
        &self.vectors
    }
}

/// The fitted CSTM, and its posterior for the documents that it was fitted on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DocumentSpace {
    /// ψ, `[V, d]`: the word vectors in the documents' basis and scale.
    pub psi: Matrix,
    /// Each document's posterior mean, `[N, d]`.
    pub means: Matrix,
    /// Each document's posterior standard deviation, `[N, d]`.
    pub sds: Matrix,
    /// The model's scalars, and how sampling went.
    pub summary: SamplingSummary,
}

/// The CSTM's scalars, and how sampling went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SamplingSummary {
    /// τ, the scale of the word vectors.
    pub tau: f32,
    /// The posterior mean of α₀.
    pub alpha0: f64,
    /// The length of the chains.
    pub schedule: Schedule,
    /// The share of the documents' proposals that was accepted after warm-up.
    pub acceptance: f64,
    /// How many of those proposals diverged.
    pub divergences: u64,
    /// How well four chains of that length mix on a few of the documents.
    pub mixing: Option<Mixing>,
}

/// The result of a [`fit`](crate::fit). It lives on the host, and so opens on any backend.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) seed: u64,
    pub(crate) words: WordVectors,
    pub(crate) word_parameters: WordParameters,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) records: Vec<Record>,
    pub(crate) counts: Counts,
    pub(crate) held_out: Option<Counts>,
    pub(crate) cleaning: Cleaning,
    pub(crate) phrases: Vec<Phrase>,
    /// How often each document has each of those.
    pub(crate) phrase_counts: Option<Counts>,
    pub(crate) topic_space: Option<TopicSpace>,
    pub(crate) document_space: Option<DocumentSpace>,
    pub(crate) curves: Vec<Curve>,
    /// Of the tokens that were learned from. A model without one learned from its empty documents too.
    pub(crate) tokens_checksum: Option<u32>,
}

impl Model {
    /// The settings of the fit.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The seed of the fit.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The vocabulary and its vectors.
    pub fn words(&self) -> &WordVectors {
        &self.words
    }

    /// How much of the corpus the pre-trained vectors covered, if there were any.
    pub fn coverage(&self) -> Option<Coverage> {
        self.coverage
    }

    /// The fitted documents, in input order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The fitted documents' word counts.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// What the fit left out of the text, and the copies that counted once.
    pub fn cleaning(&self) -> &Cleaning {
        &self.cleaning
    }

    /// The phrases that the fit found.
    pub fn phrases(&self) -> &[Phrase] {
        &self.phrases
    }

    /// The losses and other quantities that the fit measured on its way.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// The documents with no word in the vocabulary. Their posterior is the prior.
    pub fn empty_documents(&self) -> impl Iterator<Item = &Record> {
        let is_empty = |&(document, _): &(usize, _)| self.counts.words(document).is_empty();
        self.records.iter().enumerate().filter(is_empty).map(|(_, record)| record)
    }

    /// The CSTM and its posterior.
    pub fn document_space(&self) -> Result<&DocumentSpace> {
        self.document_space
            .as_ref()
            .ok_or(Error::NotFitted("CSTM, which --no-cstm and --config tmsa-paper leave out"))
    }

    /// The CSTM as a Burn module on a device.
    pub fn cstm(&self, device: &Device) -> Result<Cstm> {
        let space = self.document_space()?;
        let base_measure = vector(self.words.vocabulary.frequencies(), device);
        Ok(Cstm::new(space.psi.to_tensor(device), base_measure, space.summary.alpha0))
    }

    /// Tokenises other documents as the fitted ones were, or on white space alone if they are
    /// `pretokenized`. Unknown words are left out.
    pub fn tokenize(
        &self,
        documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
        pretokenized: bool,
    ) -> Result<Corpus> {
        let tokens = self.token_settings(pretokenized);
        Ok(Corpus::with_vocabulary(documents, &tokens, self.words.vocabulary.clone())?)
    }

    /// Draws from the posterior of documents that [`tokenize`](Self::tokenize) has read, with ψ
    /// and α₀ held fixed.
    pub fn sample(
        &self,
        corpus: &Corpus,
        chains: usize,
        settings: &SamplerSettings,
        run: &Run,
    ) -> Result<Draws> {
        self.check_vocabulary(corpus)?;
        let model = self.cstm(&run.device)?;
        Ok(topicspace_cstm::sample(&model, &corpus.counts(), chains, settings, run)?)
    }

    pub(crate) fn token_settings(&self, pretokenized: bool) -> TokenSettings {
        let fitted = self.settings.tokens.clone();
        TokenSettings { pretokenized: pretokenized || fitted.pretokenized, ..fitted }
    }

    pub(crate) fn terms(&self) -> Terms<'_> {
        let tokens = &self.settings.tokens;
        let merges = tokens.merge_forms && !tokens.pretokenized && tokens.tokenizer.is_none();
        let languages = if merges { &self.cleaning.languages[..] } else { &[] };
        Terms::new(&self.words.vocabulary, &self.phrases, languages)
    }

    pub(crate) fn check_vocabulary(&self, corpus: &Corpus) -> Result<()> {
        let foreign = Error::NotFitted("such vocabulary; read the documents with Model::tokenize");
        if corpus.vocabulary().words().eq(self.words.vocabulary.words()) {
            Ok(())
        } else {
            Err(foreign)
        }
    }
}
