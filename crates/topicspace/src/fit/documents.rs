//! The documents' posterior, as a model keeps it.

use burn::tensor::Tensor;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::Words;
use topicspace_mcmc::Tally;
use topicspace_run::Run;

use crate::{DocumentSpace, Matrix, Result, SamplingSummary, Settings};

pub(super) fn sample_documents(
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
