use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use topicspace::{Keyword, Model};

use super::Context;
use crate::print;

#[derive(Args)]
pub struct Keywords {
    /// A file that `fit` wrote
    model: PathBuf,
    /// The documents' ids [default: the first document]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Take every document
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Take this text instead of a fitted document
    #[arg(long, conflicts_with_all = ["ids", "all"])]
    text: Option<String>,
    /// Words to show at each end of the ranking
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
}

impl Keywords {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        if let Some(text) = &self.text {
            let keywords = model.keywords_of(text, self.top as usize, &context.run()?)?;
            return context.show(&keywords, || print_keywords(&keywords));
        }
        let documents = match (self.all, self.ids.is_empty()) {
            (true, _) => (0..model.records().len()).collect(),
            (_, true) => vec![0],
            _ => self.ids.iter().map(|id| model.document(id)).collect::<Result<_, _>>()?,
        };
        for document in documents {
            let keywords = model.keywords(document, self.top as usize)?;
            let record = &model.records()[document];
            let id = &record.id;
            let title = record.title.as_deref();
            let known_tokens = model.counts().length(document);
            context.show(Row { id, title, known_tokens, keywords: &keywords }, || {
                let title = title.map(|title| format!(": {title}")).unwrap_or_default();
                print::line(print::inert(&format!("Document {id}{title}")))?;
                print_keywords(&keywords)
            })?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    title: Option<&'a str>,
    known_tokens: u64,
    #[serde(flatten)]
    keywords: &'a topicspace::Keywords<'a>,
}

fn print_keywords(keywords: &topicspace::Keywords) -> io::Result<()> {
    if keywords.most_related.is_empty() {
        return print::line("It has no known word, and so no keywords.\n");
    }
    let cells = |keyword: Option<&Keyword>| {
        keyword.map_or_else(Default::default, |Keyword { word, lift, occurs }| {
            [format!("{lift:9.4}"), format!("{word}{}", if *occurs { " *" } else { "" })]
        })
    };
    let rows = (0..keywords.most_related.len()).map(|rank| {
        [cells(keywords.most_related.get(rank)), cells(keywords.least_related.get(rank))].concat()
    });
    print::table(&["      e^f", "most related", "      e^f", "least related"], rows)?;
    print::line("* occurs in the document\n")
}
