use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use topicspace::eval::Covered;
use topicspace::{Error, Evaluation, FeatureScore, Model, TopicScores};

use super::Context;
use crate::flags::ReadFlags;
use crate::print;

#[derive(Args)]
pub struct Eval {
    /// A file that `fit` wrote
    model: PathBuf,
    /// Further tokens of the fitted documents, matched by id [default: those of `fit --holdout`]
    #[arg(long, value_name = "INPUT")]
    held_out: Option<PathBuf>,
    /// The documents in which the topics' coherence is judged [default: the fitted ones]
    #[arg(long, value_name = "INPUT")]
    reference: Option<PathBuf>,
    /// Files with two words and a rating on each line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    word_pairs: Vec<PathBuf>,
    /// Files with the four words of an analogy on each line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    analogies: Vec<PathBuf>,
    /// Cross-validate a classifier of the fitted documents' labels on each set of features
    #[arg(long)]
    classify: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

#[derive(Serialize)]
struct Results {
    #[serde(flatten)]
    perplexity: Option<Evaluation>,
    topics: Option<TopicScores>,
    word_pairs: Vec<WordScore>,
    analogies: Vec<WordScore>,
    classification: Vec<FeatureScore>,
}

#[derive(Serialize)]
struct WordScore {
    file: String,
    #[serde(flatten)]
    result: Covered,
}

impl Eval {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let run = context.run()?;
        let read = |path| model.tokenize(self.reading.documents(&[path]), false);
        let results = Results {
            perplexity: match self.held_out.clone() {
                Some(path) => Some(model.perplexity_of(&read(path)?, &run)?),
                None => if_fitted(model.perplexity(&run))?,
            },
            topics: match self.reference.clone() {
                Some(path) => Some(model.score_topics(Some(&read(path)?))?),
                None => if_fitted(model.score_topics(None))?,
            },
            word_pairs: score_files(&self.word_pairs, |path| model.score_word_pairs(path, &run))?,
            analogies: score_files(&self.analogies, |path| model.score_analogies(path, &run))?,
            classification: if self.classify { model.score_features(&run)? } else { Vec::new() },
        };
        let asked = self.classify || self.word_pairs.len() + self.analogies.len() > 0;
        ensure!(
            asked || results.perplexity.is_some() || results.topics.is_some(),
            "the model has no topics and no held-out tokens; fit it with --holdout 0.2, or see `eval --help`"
        );
        context.show(&results, || {
            results.perplexity.iter().try_for_each(print_perplexities)?;
            results.topics.iter().try_for_each(print_topics)?;
            print_words(["word pairs", "Spearman"], &results.word_pairs)?;
            print_words(["analogies", "accuracy"], &results.analogies)?;
            print_features(&results.classification)
        })
    }
}

fn if_fitted<T>(result: topicspace::Result<T>) -> topicspace::Result<Option<T>> {
    if matches!(result, Err(Error::NotFitted(_))) { Ok(None) } else { result.map(Some) }
}

fn score_files(
    paths: &[PathBuf],
    score: impl Fn(&Path) -> topicspace::Result<Covered>,
) -> Result<Vec<WordScore>> {
    paths
        .iter()
        .map(|path| Ok(WordScore { file: path.display().to_string(), result: score(path)? }))
        .collect()
}

/// Prints a table and a blank line, unless it has no rows.
fn section<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> io::Result<()> {
    if rows.is_empty() {
        Ok(())
    } else {
        print::table(&header, rows).and_then(|()| print::line(""))
    }
}

fn number(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.3}"))
}

fn print_perplexities(Evaluation { tokens, model, baselines }: &Evaluation) -> io::Result<()> {
    let plain = baselines.without_vectors;
    let rows = [
        ("this model", model.perplexity, model.perplexity_polya),
        ("u = 0: repeats alone", plain.perplexity, plain.perplexity_polya),
        ("word frequencies", baselines.unigram, baselines.unigram),
    ];
    let rows = rows.map(|(name, first, second)| {
        [name.into(), format!("{first:10.1}"), format!("{second:10.1}")]
    });
    section([&format!("{tokens} held-out tokens"), "perplexity", "     Pólya"], rows.into())
}

fn print_topics(scores: &TopicScores) -> io::Result<()> {
    let row = [
        scores.npmi_by_topic.len().to_string(),
        number(Some(scores.npmi)),
        number(Some(scores.diversity)),
        number(scores.nmi),
    ];
    section(["topics", "NPMI", "diversity", "NMI"], vec![row])
}

fn print_words([kind, measure]: [&str; 2], scores: &[WordScore]) -> io::Result<()> {
    let row = |WordScore { file, result }: &WordScore| {
        [file.clone(), number(result.score), format!("{} of {}", result.covered, result.total)]
    };
    section([kind, measure, "covered"], scores.iter().map(row).collect())
}

fn print_features(scores: &[FeatureScore]) -> io::Result<()> {
    let row = |it: &FeatureScore| {
        [it.features.into(), format!("{:.1}", 100.0 * it.macro_f1), number(it.p_value)]
    };
    section(["features", "macro-F1", "p against the first"], scores.iter().map(row).collect())
}
