//! A model's documents, and new ones: their vectors, keywords, features and perplexity.

mod features;
mod infer;
mod keywords;
mod perplexity;
mod scores;
mod similar;
mod space;

use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use topicspace_corpus::{Corpus, Counts, Document, Record, TokenSettings};
use topicspace_cstm::{
    Check, Cstm, DocumentMoments, Effort, Posterior, Schedule, approximate, sample_moments,
};
use topicspace_mcmc::{Mixing, Tally};
use topicspace_ops::vector;
use topicspace_run::Run;

use crate::query::near_matches;
use crate::{Error, Matrix, Model, Result};
pub use features::FeatureExtractor;
pub use infer::{InferSettings, Inferred};
pub use keywords::{Keyword, Keywords};
pub use perplexity::Evaluation;
pub(crate) use perplexity::held_out;
pub use scores::FeatureScore;
pub(crate) use space::SharedSpace;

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
    /// α₀, or its posterior mean.
    pub alpha0: f64,
    /// How the approximation fared against exact HMC. `None` if sampling was asked for.
    #[serde(default)]
    pub check: Option<Check>,
    /// The length of the chains: the documents' own, or else those of the check.
    pub schedule: Schedule,
    /// The share of the documents' proposals that was accepted after warm-up.
    pub acceptance: f64,
    /// How many of those proposals diverged.
    pub divergences: u64,
    /// How many documents' chains never moved after warm-up.
    #[serde(default)]
    pub stuck: usize,
    /// How well four chains of that length mix on a few of the documents.
    pub mixing: Option<Mixing>,
}

impl DocumentSpace {
    pub(crate) fn of(posterior: Posterior) -> Result<Self> {
        let mut summary = SamplingSummary {
            tau: posterior.scale,
            alpha0: posterior.model.concentration(),
            schedule: posterior.schedule,
            acceptance: posterior.acceptance,
            check: posterior.check,
            divergences: 0,
            stuck: 0,
            mixing: posterior.mixing,
        };
        summary.count_faults(&posterior.tallies);
        Ok(Self {
            psi: finite_documents(posterior.model.word_vectors.val())?,
            means: finite_documents(posterior.means)?,
            sds: finite_documents(posterior.sds)?,
            summary,
        })
    }
}

impl SamplingSummary {
    /// The effort of the approximation that gave the stored moments. `None` if they were sampled.
    pub fn effort(&self) -> Option<Effort> {
        self.check.and_then(|check| check.effort)
    }

    pub(crate) fn count_faults(&mut self, chains: &[Tally]) {
        self.divergences += chains.iter().map(|chain| chain.divergent).sum::<u64>();
        self.stuck += chains.iter().filter(|chain| chain.accepted == 0).count();
    }
}

/// # Documents
impl Model {
    /// The fitted documents, in input order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The fitted documents' word counts.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// The documents with no word in the vocabulary. Their posterior is the prior.
    pub fn empty_documents(&self) -> impl Iterator<Item = &Record> {
        let is_empty = |&(document, _): &(usize, _)| self.counts.words(document).is_empty();
        self.records.iter().enumerate().filter(is_empty).map(|(_, record)| record)
    }

    /// The position of the document with this id.
    pub fn document(&self, id: &str) -> Result<usize> {
        let ids = || self.records.iter().map(|record| record.id.as_str());
        let unknown = || Error::UnknownDocument { id: id.into(), near: near_matches(id, ids()) };
        ids().position(|other| other == id).ok_or_else(unknown)
    }

    /// The CSTM and its posterior.
    pub fn document_space(&self) -> Result<&DocumentSpace> {
        self.document_space.as_ref().ok_or(Error::NotFitted(
            "CSTM, which `cstm.enabled = false` and the preset tmsa-paper leave out",
        ))
    }

    /// The CSTM as a Burn module on a device.
    pub fn cstm(&self, device: &Device) -> Result<Cstm> {
        let space = self.document_space()?;
        let base_measure = vector(self.words.vocabulary.frequencies(), device);
        Ok(Cstm::new(space.psi.to_tensor(device), base_measure, space.summary.alpha0))
    }

    /// The posterior of further documents, just as the fitted ones got theirs.
    pub(crate) fn posterior_as_fitted(
        &self,
        cstm: &Cstm,
        counts: &Counts,
        run: &Run,
    ) -> Result<DocumentMoments> {
        let summary = &self.document_space()?.summary;
        if let Some(effort) = summary.effort() {
            let (means, sds) = approximate(cstm, counts, effort, run)?;
            return Ok(DocumentMoments { means, sds, tallies: Vec::new() });
        }
        let sampler = self.settings.sampler.with_schedule(summary.schedule);
        Ok(sample_moments(cstm, counts, &sampler, &run.clone().with_seed(self.seed))?)
    }

    /// The means and deviations of new documents. They are found as the fitted ones were, but
    /// approximated if those were sampled by choice.
    pub(crate) fn posterior_of(
        &self,
        cstm: &Cstm,
        counts: &Counts,
        run: &Run,
    ) -> Result<(Tensor<2>, Tensor<2>)> {
        if self.document_space()?.summary.check.is_none() {
            return Ok(approximate(cstm, counts, Effort::default(), run)?);
        }
        let moments = self.posterior_as_fitted(cstm, counts, &run.silent())?;
        Ok((moments.means, moments.sds))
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

    pub(crate) fn token_settings(&self, pretokenized: bool) -> TokenSettings {
        let fitted = self.settings.tokens.clone();
        TokenSettings { pretokenized: pretokenized || fitted.pretokenized, ..fitted }
    }

    pub(crate) fn check_vocabulary(&self, corpus: &Corpus) -> Result<()> {
        let foreign = Error::NotFitted("such vocabulary; read the documents with Model::tokenize");
        if corpus.vocabulary().words().eq(self.words.vocabulary.words()) {
            Ok(())
        } else {
            Err(foreign)
        }
    }

    /// Also requires a document, since no tensor can be empty.
    pub(crate) fn check_some(&self, corpus: &Corpus) -> Result<()> {
        self.check_vocabulary(corpus)?;
        corpus.records().first().map(drop).ok_or(topicspace_corpus::Error::NoWords.into())
    }

    pub(crate) fn check_position(&self, document: usize) -> Result<()> {
        self.records.get(document).map(drop).ok_or(Error::NotFitted("document at that position"))
    }
}

pub(crate) fn finite_documents(tensor: Tensor<2>) -> Result<Matrix> {
    Matrix::finite(tensor, "document vectors", "lower `cstm.scale`")
}
