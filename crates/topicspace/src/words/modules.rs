//! The Burn modules that made a model's word vectors, kept on the host and handed out again.

use std::collections::BTreeMap;

use burn::module::Param;
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use topicspace_cbow::Cbow;
use topicspace_corpus::Corpus;
use topicspace_run::Run;
use topicspace_tmsa::{Autoencoder, Decoder, DecoderKind, Input};

use super::finite_words;
use crate::{Error, Matrix, Model, Result, training};

const OUTPUT_VECTORS: &str = "output_vectors";
const WEIGHTS: &str = "weights";
const SPELLING_WEIGHTS: &str = "spelling_weights";
const BIAS: &str = "bias";
const DECODER: &str = "decoder";

/// The parameters of the module that made the word vectors, by name. A vector is one row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WordParameters(pub BTreeMap<String, Matrix>);

impl WordParameters {
    pub fn of_cbow(cbow: &Cbow) -> Result<Self> {
        Self::of([(OUTPUT_VECTORS, cbow.output_vectors.val())])
    }

    pub fn of_autoencoder(autoencoder: &Autoencoder) -> Result<Self> {
        let (Decoder::Linear(decoder) | Decoder::Sigmoid(decoder)) = &autoencoder.decoder;
        let tables = [
            (WEIGHTS, autoencoder.weights.val()),
            (BIAS, autoencoder.bias.val().unsqueeze_dim(0)),
            (DECODER, decoder.val().unsqueeze_dim(0)),
        ];
        let spelling = autoencoder.spelling_weights.iter().map(|it| (SPELLING_WEIGHTS, it.val()));
        Self::of(tables.into_iter().chain(spelling))
    }

    fn of(tables: impl IntoIterator<Item = (&'static str, Tensor<2>)>) -> Result<Self> {
        let keep = |(name, table): (&str, _)| Ok((name.to_owned(), finite_words(table)?));
        tables.into_iter().map(keep).collect::<Result<_>>().map(Self)
    }

    /// Each parameter's name and shape.
    pub fn shapes(&self) -> Vec<(&str, [usize; 2])> {
        self.0.iter().map(|(name, table)| (name.as_str(), table.shape())).collect()
    }

    fn table(&self, name: &str, device: &Device) -> Option<Param<Tensor<2>>> {
        Some(Param::from_tensor(self.0.get(name)?.to_tensor(device)))
    }

    fn row(&self, name: &str, device: &Device) -> Option<Param<Tensor<1>>> {
        Some(Param::from_tensor(self.0.get(name)?.to_tensor(device).flatten(0, 1)))
    }
}

impl Model {
    /// CBOW as a Burn module on a device, if it made the word vectors.
    pub fn cbow(&self, device: &Device) -> Result<Cbow> {
        let output_vectors = (self.word_parameters.table(OUTPUT_VECTORS, device))
            .ok_or(Error::NotFitted("CBOW; fit it with `words = \"cbow\"`"))?;
        let word_vectors = Param::from_tensor(self.words.vectors.to_tensor(device));
        Ok(Cbow { word_vectors, output_vectors })
    }

    /// TMSA's autoencoder as a Burn module on a device, if it made the word vectors. It reads the
    /// [`autoencoder_input`](Self::autoencoder_input).
    pub fn autoencoder(&self, device: &Device) -> Result<Autoencoder> {
        let stored = &self.word_parameters;
        let decoder = match self.settings.autoencoder.decoder {
            DecoderKind::Linear => Decoder::Linear,
            DecoderKind::Sigmoid => Decoder::Sigmoid,
        };
        let rebuild = || {
            Some(Autoencoder {
                weights: stored.table(WEIGHTS, device)?,
                spelling_weights: stored.table(SPELLING_WEIGHTS, device),
                bias: stored.row(BIAS, device)?,
                decoder: decoder(stored.row(DECODER, device)?),
            })
        };
        rebuild().ok_or(Error::NotFitted("autoencoder; fit it with `words = \"tmsa\"`"))
    }

    /// What the autoencoder reads of each word. It is several times the size of a model, so it is
    /// built again from the fitted documents, which [`tokenize`](Self::tokenize) has read.
    /// Any other text is an error.
    pub fn autoencoder_input(&self, fitted: &Corpus, device: &Device) -> Result<Input> {
        self.check_vocabulary(fitted)?;
        let run = Run::on(device.clone()).with_seed(self.seed);
        let mut corpus = fitted.clone();
        if self.held_out.is_some() {
            training::hold_out(&mut corpus, self.settings.holdout, &run);
        }
        let is_in_order = self.tokens_checksum.is_none_or(|it| it == training::checksum(&corpus));
        if !is_in_order || corpus.counts() != self.counts {
            return Err(Error::NotFitted(match (&self.held_out, self.tokens_checksum) {
                (Some(_), None) => "record of which tokens it held out; fit it again",
                _ => "such documents; give the fitted ones, in their order",
            }));
        }
        if self.tokens_checksum.is_some() {
            corpus.keep_originals(&self.cleaning.copies);
        }
        Ok(Input::new(&corpus, &corpus.counts(), &self.settings.autoencoder, &run))
    }
}
