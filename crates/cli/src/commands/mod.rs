//! One module for each command.

mod backends;
mod classify;
mod compare;
mod completions;
mod demo;
mod embed;
mod eval;
mod export;
mod fit;
mod infer;
mod info;
mod keywords;
mod report;
mod sample;
mod search;
mod similar;
mod topics;

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;
use topicspace::{Run, Warning};

use crate::flags::GlobalFlags;
use crate::print;
use crate::progress::Display;

#[derive(Subcommand)]
pub enum Command {
    /// Generate a small corpus, fit it and show the results
    Demo(demo::Demo),
    /// Fit a model to documents
    Fit(Box<fit::Fit>),
    /// Train CBOW word vectors alone, and write a word2vec file
    Embed(embed::Embed),
    /// Show each topic's share, top words and typical documents
    Topics(topics::Topics),
    /// Show a document's most and least related words
    Keywords(keywords::Keywords),
    /// Find the documents that best answer a query, by its words and their meaning
    Search(search::Search),
    /// Find the nearest words, documents or topics to a word, a document or a text
    Similar(similar::Similar),
    /// Answer "A is to B as C is to what?"
    Analogy(similar::Analogy),
    /// Print new documents' vectors, topic shares and keywords as JSON Lines
    Infer(infer::Infer),
    /// Write one HTML page of the topics, and a map of the words and documents
    Report(report::Report),
    /// Draw documents' vectors from their posterior under a fitted model
    Sample(sample::Sample),
    /// Run the samplers side by side, and chart how they do
    Compare(compare::Compare),
    /// Score a model: perplexity, topics, word vectors and document features
    Eval(eval::Eval),
    /// Train a classifier on a model's word vectors, or label documents with one
    #[command(subcommand)]
    Classify(classify::Classify),
    /// Describe a model
    Info(info::Info),
    /// Write a model as NumPy arrays, word2vec files and CSV tables
    Export(export::Export),
    /// List the backends, or check and time them
    Backends(backends::Backends),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(context),
            Self::Fit(command) => command.run(context),
            Self::Embed(command) => command.run(context),
            Self::Topics(command) => command.run(context),
            Self::Keywords(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::Similar(command) => command.run(context),
            Self::Analogy(command) => command.run(context),
            Self::Infer(command) => command.run(context),
            Self::Report(command) => command.run(context),
            Self::Sample(command) => command.run(context),
            Self::Compare(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Classify(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Backends(command) => command.run(context),
            Self::Completions(command) => command.run(),
        }
    }
}

pub struct Context<'a> {
    pub global: GlobalFlags,
    pub display: &'a Display,
}

impl Context<'_> {
    /// Opens the backend.
    fn run(&self) -> Result<Run<'_>> {
        let run = Run::on(self.global.backend.device()?);
        Ok(run.with_seed(self.global.seed).with_progress(self.display))
    }

    /// Prints a result: as a line of JSON under `--json`, and otherwise for people.
    fn show(
        &self,
        json: impl Serialize,
        for_people: impl FnOnce() -> std::io::Result<()>,
    ) -> Result<()> {
        self.display.clear();
        Ok(if self.global.json { print::line(print::json(&json)?) } else { for_people() }?)
    }

    /// The same after writing `output`, unless the two would be mixed on standard output.
    fn show_beside(
        &self,
        output: &Path,
        json: impl Serialize,
        for_people: impl FnOnce() -> std::io::Result<()>,
    ) -> Result<()> {
        if topicspace::is_standard_output(output) { Ok(()) } else { self.show(json, for_people) }
    }
}

fn warn(warnings: impl IntoIterator<Item = Warning>) {
    warnings.into_iter().for_each(|warning| tracing::warn!("warning: {warning}"));
}
