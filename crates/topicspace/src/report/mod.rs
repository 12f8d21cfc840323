//! The data of a model's report. Numbers of words and documents in it count those that are shown.

mod map;
mod shown;

use std::path::Path;

use serde::Serialize;
use topicspace_run::Run;

use crate::output::write_output;
use crate::{Curve, Error, Model, OutputKind, Result, SamplingSummary, Warning};
use shown::{DocumentView, Shown, TopicView, WordView};

/// A longer curve is thinned.
const CURVE_POINTS: usize = 500;

#[derive(Serialize)]
struct Report<'a> {
    title: &'a str,
    corpus: CorpusSize,
    topics: Vec<TopicView<'a>>,
    words: Vec<WordView<'a>>,
    documents: Vec<DocumentView<'a>>,
    curves: Vec<CurveView<'a>>,
    sampler: Option<SamplerView<'a>>,
    dim: usize,
    seed: String,
    settings: String,
}

#[derive(Serialize)]
struct CorpusSize {
    documents: usize,
    empty: usize,
    words: usize,
    tokens: u64,
}

#[derive(Serialize)]
struct CurveView<'a> {
    quantity: &'a str,
    points: Vec<(usize, f32)>,
}

#[derive(Serialize)]
struct SamplerView<'a> {
    name: &'a str,
    summary: &'a SamplingSummary,
    warnings: Vec<Warning>,
}

impl Model {
    /// Writes one HTML page that shows the model and works offline.
    pub fn report(&self, title: &str, path: impl AsRef<Path>, run: &Run) -> Result<()> {
        let shown = Shown::of(self, run);
        let sampler = &self.settings.sampler;
        let sampler = self.document_space.as_ref().map(|space| SamplerView {
            name: sampler.name(),
            summary: &space.summary,
            warnings: space.summary.warnings(sampler),
        });
        let report = Report {
            title,
            corpus: CorpusSize {
                documents: self.records.len(),
                empty: self.empty_documents().count(),
                words: self.words.vocabulary.len(),
                tokens: self.counts.tokens(),
            },
            topics: shown.topics(),
            words: shown.words(),
            documents: shown.documents(),
            curves: self.curves.iter().map(thinned).collect(),
            sampler,
            dim: self.settings.dim,
            seed: self.seed.to_string(),
            settings: toml::to_string(&self.settings).unwrap_or_else(|error| error.to_string()),
        };
        let page = topicspace_report::model(&report).map_err(Error::Page)?;
        write_output(path.as_ref(), OutputKind::Page, |out| out.write_all(page.as_bytes()))
    }
}

fn thinned(Curve { quantity, values }: &Curve) -> CurveView<'_> {
    let step = values.len().div_ceil(CURVE_POINTS).max(1);
    CurveView { quantity, points: (1..).zip(values.iter().copied()).step_by(step).collect() }
}
