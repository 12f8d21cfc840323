//! Putting a fine-tuned module back into a model, and fitting again what depended on the old one.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::mem::discriminant;

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use topicspace_cbow::Cbow;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::{Cstm, Words, posterior_under};
use topicspace_ops::to_vec;
use topicspace_run::Run;
use topicspace_tmsa::{Autoencoder, TopicSettings, Topics, describe_topics, fit_topics};

use super::rehearsal::is_small;
use super::rows::{Rows, sort_topics};
use super::sample_documents;
use crate::curves::Recorder;
use crate::words::{WordParameters, finite_words};
use crate::{DocumentSpace, Error, Matrix, Model, Part, Result, TopicSpace, WordSpace};

/// # Fine-tuned modules
///
/// Each of these returns a new model with the module in the place of the one that was handed out.
/// The module may be on any device, and still in training. What depended on the old one is fitted
/// again from the stored counts, under the model's own settings and seed.
impl Model {
    /// Takes the word vectors from this autoencoder. It reads them from the `fitted` documents, as
    /// [`autoencoder_input`](Self::autoencoder_input) does. The topics and the CSTM are fitted anew.
    pub fn with_autoencoder(
        &self,
        autoencoder: &Autoencoder,
        fitted: &Corpus,
        run: &Run,
    ) -> Result<Self> {
        const MODULE: &str = "autoencoder";
        let own = self.autoencoder(&run.device)?;
        if discriminant(&own.decoder) != discriminant(&autoencoder.decoder) {
            return Err(misfit(MODULE, "it has another kind of decoder"));
        }
        let parameters = WordParameters::of_autoencoder(autoencoder)?;
        check_shapes(MODULE, parameters.shapes(), self.word_parameters.shapes())?;
        let mut model = Self { word_parameters: parameters, ..self.clone() };
        let input = model.autoencoder_input(fitted, &run.device)?;
        model.words.vectors = finite_words(model.autoencoder(&run.device)?.word_vectors(&input))?;
        model.refit_on_words(run)
    }

    /// Takes the word vectors from this CBOW. The topics and the CSTM are fitted anew.
    pub fn with_cbow(&self, cbow: &Cbow, run: &Run) -> Result<Self> {
        let shapes = |it: &Cbow| [it.word_vectors.dims(), it.output_vectors.dims()];
        check_shapes("CBOW", shapes(cbow), shapes(&self.cbow(&run.device)?))?;
        let mut model = Self { word_parameters: WordParameters::of_cbow(cbow)?, ..self.clone() };
        model.words.vectors = finite_words(cbow.word_vectors.val())?;
        model.refit_on_words(run)
    }

    /// Takes these topics, which keep their numbers. Their top words and the documents' shares are
    /// found anew. The module's word vectors serve the topics alone.
    pub fn with_topics(&self, topics: &Topics, run: &Run) -> Result<Self> {
        const MODULE: &str = "module of topics";
        let own = self.topics(&run.device)?;
        let shapes = |it: &Topics| (it.topic_vectors.dims(), it.word_vectors.dims());
        check_shapes(MODULE, shapes(topics), shapes(&own))?;
        check_frozen(
            MODULE,
            "table of frequencies",
            &topics.log_frequencies,
            &own.log_frequencies,
        )?;
        let words = moved(MODULE, &topics.word_vectors, run)?;
        let has_own_words = self.topic_space()?.word_vectors.is_some()
            || to_vec(words.val()) != to_vec(own.word_vectors.val());
        let topic_vectors = moved(MODULE, &topics.topic_vectors, run)?;
        let topics = Topics { topic_vectors, word_vectors: words, ..own };

        self.clone().refit(Part::Topics, run, |model, rows, counts, run| {
            let described = describe_topics(topics, counts, &model.settings.topics, run)?;
            model.topic_space = Some(TopicSpace::of(described, has_own_words)?);
            rows.finish_topics(model, run)
        })
    }

    /// Takes this ψ and α₀ just as they are. The documents' posterior is sampled anew.
    pub fn with_cstm(&self, cstm: &Cstm, run: &Run) -> Result<Self> {
        const MODULE: &str = "CSTM";
        let own = self.cstm(&run.device)?;
        if self.settings.words == WordSpace::Free {
            return Err(misfit(MODULE, "with free words, ψ is also the word vectors"));
        }
        check_shapes(MODULE, (cstm.dims(), cstm.log_concentration.dims()), (own.dims(), [1]))?;
        check_frozen(MODULE, "base measure", &cstm.log_base_measure, &own.log_base_measure)?;
        let concentration = cstm.valid().concentration();
        if !(concentration as f32).is_normal() {
            return Err(misfit(MODULE, "its α₀ is not a finite number above 0"));
        }
        let psi = moved(MODULE, &cstm.word_vectors, run)?.val();
        let cstm = Cstm::new(psi, own.log_base_measure.val().exp(), concentration);

        self.clone().refit(Part::Cstm, run, |model, rows, counts, run| {
            let posterior =
                posterior_under(cstm, counts, &model.settings.cstm, &model.settings.sampler, run)?;
            model.document_space = Some(DocumentSpace::of(posterior)?);
            rows.finish_posterior(model, run)
        })
    }

    fn refit_on_words(self, run: &Run) -> Result<Self> {
        let vectors = self.words.vectors.to_tensor(&run.device);
        Self { fine_tuned: BTreeSet::new(), ..self }.refit(
            Part::Words,
            run,
            |model, rows, counts, run| {
                if let Some(space) = &model.topic_space {
                    let settings = TopicSettings {
                        count: Some(space.topics.len()),
                        ..model.settings.topics.clone()
                    };
                    let topics = fit_topics(vectors.clone(), counts, &settings, run)?;
                    model.topic_space = Some(TopicSpace::of(topics, false)?);
                    rows.finish_topics(model, run)?;
                    sort_topics(model, run)?;
                }
                if let Ok(earlier) = model.cstm(&run.device) {
                    // The text is gone, so the rehearsal cannot be made again.
                    let words = match is_small(counts) && model.settings.cstm.calibrate_on_unseen {
                        true => Words::Calibrated(vectors, earlier.calibration()),
                        false => Words::Pretrained(vectors),
                    };
                    let space = sample_documents(
                        words,
                        &model.words.vocabulary,
                        counts,
                        &model.settings,
                        run,
                    )?;
                    model.document_space = Some(space);
                    rows.finish_posterior(model, run)?;
                }
                Ok(())
            },
        )
    }

    /// Gives `fit` the counts that were learned from. Its curves replace the model's.
    fn refit(
        mut self,
        part: Part,
        run: &Run,
        fit: impl FnOnce(&mut Self, &Rows, &Counts, &Run) -> Result<()>,
    ) -> Result<Self> {
        let originals = self.cleaning.originals(&self.counts);
        let counts = self.counts.select(&originals);
        let rows = Rows::new(&self.counts, originals);
        let recorder = Recorder::new(run.progress);
        let run = run.silent().with_seed(self.seed).with_progress(&recorder);
        fit(&mut self, &rows, &counts, &run)?;
        self.fine_tuned.insert(part);
        Ok(Self { curves: recorder.curves(), ..self })
    }
}

/// A table on the run's device, outside autodiff.
fn moved(module: &'static str, table: &Param<Tensor<2>>, run: &Run) -> Result<Param<Tensor<2>>> {
    let table = Matrix::new(table.dims(), to_vec(table.val()))
        .ok_or_else(|| misfit(module, "some of its numbers are not finite"))?;
    Ok(Param::from_tensor(table.to_tensor(&run.device)))
}

fn check_shapes<T: PartialEq + Debug>(module: &'static str, given: T, own: T) -> Result<()> {
    if given == own {
        return Ok(());
    }
    Err(misfit(module, format!("its shapes are {given:?}, and the model's {own:?}")))
}

/// The words' frequencies also tell one vocabulary from another of the same size.
fn check_frozen(
    module: &'static str,
    name: &str,
    given: &Param<Tensor<1>>,
    own: &Param<Tensor<1>>,
) -> Result<()> {
    let [given, own] = [given, own].map(|logs| to_vec(logs.val()));
    if given.len() == own.len() && given.iter().zip(own).all(|(a, b)| (a - b).abs() < 1e-3) {
        return Ok(());
    }
    Err(misfit(module, format!("its frozen {name} must stay as the model gave it")))
}

fn misfit(module: &'static str, problem: impl Into<String>) -> Error {
    Error::OtherModule { module, problem: problem.into() }
}
