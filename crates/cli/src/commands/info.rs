use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use topicspace::corpus::{Cleaning, StandingPassage};
use topicspace::cstm::{Accuracy, Check, Schedule};
use topicspace::{Coverage, Model, SamplingSummary};

use super::Context;
use crate::print;

#[derive(Args)]
pub struct Info {
    /// A file that `fit` wrote
    model: PathBuf,
}

impl Info {
    pub fn run(self, context: &Context) -> Result<()> {
        show(&Model::load(&self.model)?, context)
    }
}

pub fn show(model: &Model, context: &Context) -> Result<()> {
    let settings = model.settings();
    let vocabulary = model.words().vocabulary();
    let documents = model.records().len();
    let tokens = model.counts().tokens();
    let empty: Vec<_> = model.empty_documents().map(|record| &record.id).collect();
    let topics = model.topic_space().map_or(0, |space| space.topics.len());
    let cstm = model.document_space().ok().map(|space| &space.summary);

    let mut rows = vec![
        ("documents", format!("{documents} ({} with no known word)", empty.len())),
        ("words", format!("{} ({tokens} tokens)", vocabulary.len())),
        ("word vectors", format!("{}, {} dimensions", settings.words, settings.dim)),
        ("topics", topics.to_string()),
        ("seed", model.seed().to_string()),
    ];
    if let Some(Coverage { words, tokens }) = model.coverage() {
        let [words, tokens] = [words, tokens].map(|share| 100.0 * share);
        rows.insert(
            3,
            ("coverage", format!("{words:.1}% of the words, {tokens:.1}% of the tokens")),
        );
    }
    if !settings.tokens.pretokenized {
        rows.splice(2..2, cleaning_rows(model.cleaning()));
    }
    if !model.fine_tuned().is_empty() {
        let parts = Vec::from_iter(model.fine_tuned().iter().map(|part| format!("{part:?}")));
        rows.push(("fine-tuned", parts.join(", ").to_lowercase()));
    }
    rows.extend(cstm.into_iter().flat_map(|cstm| cstm_rows(cstm, settings.sampler.name())));
    // Through text, because `json!` would show the `f32` 0.1 as 0.10000000149.
    let (cstm, settings): (Value, Value) =
        serde_json::from_str(&serde_json::to_string(&(cstm, settings))?)?;
    let mut json = json!({
        "documents": documents,
        "empty_documents": empty,
        "words": vocabulary.len(),
        "tokens": tokens,
        "cleaning": model.cleaning(),
        "phrases": model.phrases().len(),
        "coverage": model.coverage(),
        "topics": topics,
        "seed": model.seed(),
        "cstm": cstm,
        "settings": settings,
    });
    if !model.fine_tuned().is_empty() {
        json["fine_tuned"] = json!(model.fine_tuned());
    }
    context.show(json, || {
        print::table(&[], rows.into_iter().map(|(name, value)| [name.into(), value]))
    })
}

fn cleaning_rows(cleaning: &Cleaning) -> Vec<(&'static str, String)> {
    let Cleaning { markup, copies, languages, min_count, .. } = cleaning;
    let mut rows = vec![("languages", languages.join(", "))];
    let counts = [
        (markup.tags, "tags"),
        (markup.links, "links"),
        (markup.addresses, "addresses"),
        (markup.handles, "handles"),
        (markup.header_fields, "mail header fields"),
    ];
    let found = counts.iter().filter(|(count, _)| *count > 0);
    let mut left_out = Vec::from_iter(found.map(|(count, kind)| format!("{count} {kind}")));
    if *min_count > 1 {
        left_out.push(format!("words used fewer than {min_count} times"));
    }
    if !left_out.is_empty() {
        rows.push(("left out", left_out.join(", ")));
    }
    if cleaning.documents_with_standing_text > 0 {
        let documents = cleaning.documents_with_standing_text;
        rows.push(("standing text", format!("left out of {documents} documents")));
    }
    for StandingPassage { documents, words } in cleaning.standing_passages.iter().take(4) {
        rows.push(("", format!("{documents} had a passage with: {:.80}", words.join(", "))));
    }
    if !copies.is_empty() {
        rows.push(("copies", format!("{}, which were not learned from again", copies.len())));
    }
    rows
}

fn cstm_rows(cstm: &SamplingSummary, sampler: &str) -> Vec<(&'static str, String)> {
    let mut rows = vec![("CSTM", format!("alpha0 {:.1}, tau {:.3}", cstm.alpha0, cstm.tau))];
    if let Some(Check { effort, accuracy: Accuracy { mean_error, sd_error } }) = cstm.check {
        let errors = format!(
            "{mean_error:.3} deviations in the means, {:.1}% in the deviations",
            100.0 * sd_error
        );
        if effort.is_some() {
            rows.push(("posterior", format!("approximated; against exact HMC, off by {errors}")));
            return rows;
        }
        rows.push(("posterior", format!("sampled, as the approximation was off by {errors}")));
    }
    let Schedule { warmup, draws, thin } = cstm.schedule;
    rows.push((
        "sampler",
        format!("{sampler}, {draws} draws after {warmup} of warm-up, thinned by {thin}"),
    ));
    rows.push((
        "proposals",
        format!("{:.0}% accepted, {} divergent", 100.0 * cstm.acceptance, cstm.divergences),
    ));
    if let Some(mixing) = &cstm.mixing {
        let error = format!("error of the means {:.2} deviations", mixing.relative_error);
        rows.push(("mixing", format!("median R-hat {:.3}, {error}", mixing.median_r_hat)));
    }
    rows
}
