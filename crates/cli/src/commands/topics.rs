use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use serde_json::{Value, json};
use topicspace::Model;
use topicspace::corpus::Record;
use topicspace::tmsa::Topic;

use super::Context;
use crate::print;

#[derive(Args)]
pub struct Topics {
    /// A file that `fit` wrote
    model: PathBuf,
    /// Top words for each topic
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u8).range(1..=Topic::WORDS as i64))]
    top: u8,
    /// Typical documents for each topic
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(..=Topic::DOCUMENTS as i64))]
    documents: u8,
}

impl Topics {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let shown = Shown::all(&model, self.top.into(), self.documents.into())?;
        context.show(Value::from_iter(shown.iter().map(Shown::json)), || print_table(&shown))
    }
}

/// As much of a topic as is asked for.
pub struct Shown<'a> {
    number: usize,
    share: f32,
    words: Vec<&'a str>,
    documents: Vec<&'a Record>,
}

impl<'a> Shown<'a> {
    pub fn all(model: &'a Model, words: usize, documents: usize) -> Result<Vec<Self>> {
        let show = |(number, topic): (usize, &'a Topic)| Self {
            number,
            share: topic.share,
            words: model.top_words(topic).take(words).collect(),
            documents: (topic.documents.iter().take(documents))
                .map(|&document| &model.records()[document as usize])
                .collect(),
        };
        Ok(model.topic_space()?.topics.iter().enumerate().map(show).collect())
    }

    fn json(&self) -> Value {
        let document = |record: &&Record| json!({ "id": record.id, "title": record.title });
        let documents: Value = self.documents.iter().map(document).collect();
        json!({ "topic": self.number, "share": self.share, "words": self.words, "documents": documents })
    }
}

pub fn print_table(topics: &[Shown]) -> io::Result<()> {
    let rows = topics.iter().flat_map(|Shown { number, share, words, documents }| {
        let document = |record: &&Record| {
            let title = record.title.as_deref().unwrap_or_default();
            [String::new(), String::new(), format!("  [{}] {title:.70}", record.id)]
        };
        let topic = [format!("{number:5}"), format!("{:5.1}%", 100.0 * share), words.join(", ")];
        [topic].into_iter().chain(documents.iter().map(document))
    });
    let has_documents = topics.iter().any(|topic| !topic.documents.is_empty());
    let about = if has_documents { "top words, and [typical documents]" } else { "top words" };
    print::table(&["topic", " share", about], rows)
}
