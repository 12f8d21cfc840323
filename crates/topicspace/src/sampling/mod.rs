//! Draws of documents' vectors, their diagnosis, and the samplers side by side.

mod compare;
mod diagnosis;
mod fault;

use topicspace_corpus::Corpus;
use topicspace_cstm::{DocumentModel, SamplerSettings};
use topicspace_mcmc::Draws;
use topicspace_run::Run;

use crate::{Error, Model, Result};
pub use compare::{CompareSettings, Comparison, CurvePoint, Outcome, Winner};
pub use diagnosis::{Diagnosis, Verdict};
pub use fault::{Fault, Remedy};

/// # Sampling
impl Model {
    /// Draws from the posterior of documents that [`tokenize`](Self::tokenize) has read, with ψ
    /// and α₀ held fixed. A [`Diagnosis`] says whether to trust the draws.
    pub fn sample(
        &self,
        corpus: &Corpus,
        chains: usize,
        settings: &SamplerSettings,
        run: &Run,
    ) -> Result<Draws> {
        self.sample_under(&self.cstm(&run.device)?, corpus, chains, settings, run)
    }

    /// The same under a prior and a likelihood of your own, over this model's vocabulary.
    pub fn sample_under(
        &self,
        density: &dyn DocumentModel,
        corpus: &Corpus,
        chains: usize,
        settings: &SamplerSettings,
        run: &Run,
    ) -> Result<Draws> {
        self.check_density(density)?;
        self.check_vocabulary(corpus)?;
        Ok(topicspace_cstm::sample(density, &corpus.counts(), chains, settings, run)?)
    }

    fn check_density(&self, density: &dyn DocumentModel) -> Result<()> {
        let own = self.words.vocabulary.len();
        match density.dims() {
            [words, dim] if words == own && dim > 0 => Ok(()),
            [words, dim] => Err(Error::OtherModule {
                module: "document model",
                problem: format!(
                    "it has {words} words in {dim} dimensions, and the model {own} words"
                ),
            }),
        }
    }
}
