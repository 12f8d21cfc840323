use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args, ValueEnum, value_parser};
use serde_json::{Value, json};
use topicspace::{Match, Model, Query};

use super::Context;
use crate::print;

#[derive(Args)]
#[command(group(ArgGroup::new("query").required(true)))]
#[command(
    override_usage = "topicspace similar [OPTIONS] <MODEL> <WORD|--document <ID>|--text <TEXT>>"
)]
pub struct Similar {
    /// A file that `fit` wrote
    model: PathBuf,
    /// Start from this word. If it splits into several, it is a text
    #[arg(group = "query")]
    word: Option<String>,
    /// Start from the fitted document with this id
    #[arg(long, alias = "id", value_name = "ID", group = "query")]
    document: Option<String>,
    /// Start from this text
    #[arg(long, group = "query")]
    text: Option<String>,
    /// What to find [default: words for a word, and otherwise documents]
    #[arg(long)]
    to: Option<Kind>,
    /// How many to show
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

#[derive(Args)]
pub struct Analogy {
    /// A file that `fit` wrote
    model: PathBuf,
    /// A is to B
    a: String,
    /// as C is to the answer
    b: String,
    /// For example: man king woman
    c: String,
    /// How many answers to show
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Words,
    Documents,
    Topics,
}

impl Similar {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let run = context.run()?;
        let top = self.top as usize;
        let (query, usual) = match (&self.document, self.word.as_deref()) {
            (Some(id), _) => (Query::Document(id), Kind::Documents),
            (_, Some(word)) if model.word(word).is_ok() || !model.knows_any_word(word)? => {
                (Query::Word(word), Kind::Words)
            }
            (_, words) => {
                (Query::Text(words.or(self.text.as_deref()).unwrap_or_default()), Kind::Documents)
            }
        };
        let kind = self.to.unwrap_or(usual);
        let matches = match kind {
            Kind::Words => model.similar_words(query, top, &run),
            Kind::Documents => model.similar_documents(query, top, &run),
            Kind::Topics => model.similar_topics(query, top, &run),
        };
        kind.show(&matches?, &model, context)
    }
}

impl Analogy {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let matches =
            model.analogy([&self.a, &self.b, &self.c], self.top as usize, &context.run()?)?;
        Kind::Words.show(&matches, &model, context)
    }
}

impl Kind {
    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Words => &["score", "word"],
            Self::Documents => &["score", "id", "title"],
            Self::Topics => &["score", "topic", "words"],
        }
    }

    fn cells(self, &Match { number, score }: &Match, model: &Model) -> Result<Vec<Value>> {
        let score = json!((f64::from(score) * 1e4).round() / 1e4);
        Ok(match self {
            Self::Words => vec![score, json!(model.words().vocabulary().word(number))],
            Self::Documents => {
                let record = &model.records()[number];
                vec![score, json!(record.id), json!(record.title)]
            }
            Self::Topics => {
                let words = model.top_words(&model.topic_space()?.topics[number]);
                vec![score, json!(number), words.take(10).collect()]
            }
        })
    }

    fn show(self, matches: &[Match], model: &Model, context: &Context) -> Result<()> {
        let rows: Vec<_> = matches.iter().map(|it| self.cells(it, model)).collect::<Result<_>>()?;
        let object =
            |row: &Vec<_>| Value::from_iter(self.columns().iter().copied().zip(row.clone()));
        context.show(Value::from_iter(rows.iter().map(object)), || {
            print::table(self.columns(), rows.iter().map(|row| row.iter().map(for_people)))
        })
    }
}

fn for_people(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => format!("{text:.100}"),
        Value::Array(words) => Vec::from_iter(words.iter().map(for_people)).join(", "),
        score if score.is_f64() => format!("{:.3}", score.as_f64().unwrap_or_default()),
        number => number.to_string(),
    }
}
