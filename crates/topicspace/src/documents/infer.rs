//! What a fitted model says of new documents.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use topicspace_corpus::{Counts, Document, PhraseFinder, Reading, chunks, until_error};
use topicspace_cstm::{Cstm, SamplerSettings};
use topicspace_run::Run;
use topicspace_tmsa::ShareFinder;

use super::finite_documents;
use super::keywords::Counted;
use crate::nearest::largest_products;
use crate::search::{Novelty, Reader};
use crate::topics::finite_shares;
use crate::{FeatureExtractor, Keyword, Model, Result};

/// The most that is held at once. The few documents that are slow to converge fill their batches
/// only in a large chunk.
const CHUNK_BYTES: usize = 16 << 20;
const CHUNK_DOCUMENTS: usize = 4096;
/// Words for each keyword, since several can be forms of one, or make one phrase.
const CANDIDATES: usize = 3;

/// How [`Model::infer`] works.
#[derive(Debug, Clone, PartialEq)]
pub struct InferSettings {
    /// Draws from the posterior for each document. With none, it gets what a fitted one would.
    pub sampler: Option<SamplerSettings>,
    /// How many keywords each document gets.
    pub keywords: usize,
    /// Split on white space alone, whatever the model does.
    pub pretokenized: bool,
    /// Also give the [features](Model::document_features) for a classifier.
    pub features: bool,
}

impl Default for InferSettings {
    fn default() -> Self {
        Self { sampler: None, keywords: 10, pretokenized: false, features: false }
    }
}

/// What a model says of a document. The parts of a stage that was not fitted are empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inferred<'a> {
    /// The document's id.
    pub id: String,
    /// u, in the basis of the model's ψ.
    pub vector: Vec<f32>,
    /// The standard deviation of each coordinate.
    pub sd: Vec<f32>,
    /// Its share of each topic.
    pub topics: Vec<f32>,
    /// The words that it raises most.
    pub keywords: Vec<Keyword<'a>>,
    /// How many of its tokens the model knows. With none, it has the prior and even shares.
    pub known_tokens: usize,
    /// The share of ordinary documents of like length that fit the corpus better.
    pub novelty: f32,
    /// Its features, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<f32>,
}

impl Model {
    /// Streams a result for each document, in order and in flat memory. No result depends on the
    /// other documents. The stream ends with the first error.
    ///
    /// ```
    /// # use topicspace::{Document, InferSettings, Run, Settings, demo};
    /// # let (run, settings) = (Run::default(), Settings { dim: 4, ..Settings::default() });
    /// # let model = topicspace::fit(demo::documents(40, 0).into_iter().map(Ok), &settings, &run)?;
    /// let new = Document::from_texts(["Soup and bread."]);
    /// for inferred in model.infer(new, &InferSettings::default(), &run)? {
    ///     println!("{:?}", inferred?.topics);
    /// }
    /// # Ok::<(), topicspace::Error>(())
    /// ```
    pub fn infer<'a, I: IntoIterator<Item = Result<Document, topicspace_corpus::Error>>>(
        &'a self,
        documents: I,
        settings: &InferSettings,
        run: &Run,
    ) -> Result<impl Iterator<Item = Result<Inferred<'a>>> + use<'a, I>> {
        let topics = self.share_finder(&run.device).ok();
        let gives_more = topics.is_some() || settings.features;
        let cstm = match self.cstm(&run.device) {
            Err(error) if settings.sampler.is_some() || !gives_more => return Err(error),
            cstm => cstm.ok(),
        };
        let inference = Inference {
            model: self,
            reader: Reader::new(self, settings.pretokenized)?,
            novelty: Novelty::new(self, run)?,
            cstm,
            phrases: PhraseFinder::new(&self.phrases, &self.words.vocabulary),
            topics,
            features: settings.features.then(|| self.feature_extractor(run)).transpose()?,
            settings: settings.clone(),
            run: run.silent(),
        };
        let results = chunks(documents.into_iter(), CHUNK_BYTES, CHUNK_DOCUMENTS)
            .map(move |chunk| inference.of(chunk?));
        Ok(until_error(results).flat_map(|result| match result {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }
}

struct Inference<'a> {
    model: &'a Model,
    reader: Reader<'a>,
    novelty: Novelty<'a>,
    cstm: Option<Cstm>,
    phrases: PhraseFinder,
    topics: Option<ShareFinder>,
    features: Option<FeatureExtractor<'a>>,
    settings: InferSettings,
    run: Run<'static>,
}

impl<'a> Inference<'a> {
    fn of(&self, documents: Vec<Document>) -> Result<Vec<Inferred<'a>>> {
        self.run.cancel.check()?;
        let readings: Vec<_> =
            documents.par_iter().map(|it| self.reader.read(it)).collect::<Result<_>>()?;
        let counts = Counts::of(&Vec::from_iter(readings.iter().map(Reading::words)));
        let phrases: Vec<_> =
            readings.par_iter().map(|it| self.phrases.phrases_in(&it.numbered)).collect();
        let phrases = Counts::of(&phrases);
        let blank = |(at, (document, novelty)): (usize, (Document, f32))| Inferred {
            id: document.record.id,
            known_tokens: counts.length(at) as usize,
            novelty,
            ..Inferred::default()
        };
        let mut rows = Vec::from_iter(
            documents.into_iter().zip(self.novelty.of(&readings)).enumerate().map(blank),
        );
        let shares = self.topics.as_ref().map(|topics| topics.shares(&counts));
        if let Some(extractor) = &self.features {
            let features = extractor.of_counts(&counts, shares.clone())?;
            rows.iter_mut()
                .zip(features.rows())
                .for_each(|(row, values)| row.features = values.into());
        }
        if let Some(shares) = shares {
            let shares = finite_shares(shares)?;
            rows.iter_mut().zip(shares.rows()).for_each(|(row, shares)| row.topics = shares.into());
        }
        if let Some(cstm) = &self.cstm {
            let InferSettings { sampler, keywords, .. } = &self.settings;
            let (vectors, sds) = match sampler {
                Some(_) => topicspace_cstm::infer(cstm, &counts, sampler.as_ref(), &self.run)?,
                None => self.model.posterior_of(cstm, &counts, &self.run)?,
            };
            let related = largest_products(
                vectors.clone(),
                cstm.word_vectors.val(),
                keywords.saturating_mul(CANDIDATES),
            );
            let vectors = finite_documents(vectors)?;
            let sds = finite_documents(sds)?;
            for (at, (row, related)) in rows.iter_mut().zip(related).enumerate() {
                row.vector = vectors.row(at).into();
                row.sd = sds.row(at).into();
                if row.known_tokens > 0 {
                    let counted = Counted { words: &counts, phrases: Some(&phrases), document: at };
                    let affinities = HashMap::<_, _>::from_iter(related.iter().copied());
                    let ranking = related.into_iter().map(|(word, _)| word);
                    let affinity = |word| affinities[&word];
                    row.keywords = self.model.first_keywords(ranking, affinity, counted, *keywords);
                }
            }
        }
        Ok(rows)
    }
}
