use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args, value_parser};
use serde_json::{Value, json};
use topicspace::{Match, Model, Query, Sought, Warning};

use super::{Context, warn};
use crate::flags::one_of;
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
    #[arg(long, value_parser = one_of::<Sought>(&["words", "documents", "topics"]))]
    to: Option<Sought>,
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

impl Similar {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let query = match (&self.document, &self.word) {
            (Some(id), _) => Query::Document(id),
            (_, Some(typed)) => model.query(typed)?,
            _ => Query::Text(self.text.as_deref().unwrap_or_default()),
        };
        let sought = self.to.unwrap_or(query.usually_seeks());
        let run = context.run()?;
        let matches = model.similar(query, sought, self.top as usize, &run)?;
        if sought == Sought::Topics {
            warn(model.novelty(query, &run)?.and_then(Warning::of_novelty));
        }
        show(sought, &matches, &model, context)
    }
}

impl Analogy {
    pub fn run(self, context: &Context) -> Result<()> {
        let model = Model::load(&self.model)?;
        let matches =
            model.analogy([&self.a, &self.b, &self.c], self.top as usize, &context.run()?)?;
        show(Sought::Words, &matches, &model, context)
    }
}

fn columns(sought: Sought) -> &'static [&'static str] {
    match sought {
        Sought::Words => &["score", "word"],
        Sought::Documents => &["score", "id", "title"],
        Sought::Topics => &["score", "topic", "words"],
    }
}

fn cells(sought: Sought, &Match { number, score }: &Match, model: &Model) -> Result<Vec<Value>> {
    let score = json!((f64::from(score) * 1e4).round() / 1e4);
    Ok(match sought {
        Sought::Words => vec![score, json!(model.words().vocabulary().word(number))],
        Sought::Documents => {
            let record = &model.records()[number];
            vec![score, json!(record.id), json!(record.title)]
        }
        Sought::Topics => {
            let words = model.top_words(&model.topic_space()?.topics[number]);
            vec![score, json!(number), words.take(10).collect()]
        }
    })
}

pub fn show(sought: Sought, matches: &[Match], model: &Model, context: &Context) -> Result<()> {
    let rows: Vec<_> = matches.iter().map(|it| cells(sought, it, model)).collect::<Result<_>>()?;
    context.show(as_json(sought, matches, model)?, || {
        print::table(columns(sought), rows.iter().map(|row| row.iter().map(for_people)))
    })
}

pub fn as_json(sought: Sought, matches: &[Match], model: &Model) -> Result<Value> {
    let object =
        |it| Ok(Value::from_iter(columns(sought).iter().copied().zip(cells(sought, it, model)?)));
    matches.iter().map(object).collect()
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
