use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::{Document, OutputFolder, OutputKind, Settings, demo};

use super::Context;
use super::topics::{Shown, print_table};
use crate::print;

const DOCUMENTS: usize = 400;
const DIM: usize = 16;
const CORPUS: &str = "demo.csv";
const MODEL: &str = "demo.model";

#[derive(Args)]
pub struct Demo {
    /// The folder for the corpus and the model
    #[arg(short, long, value_name = "DIR", default_value = "topicspace-demo")]
    output: PathBuf,
}

impl Demo {
    pub fn run(self, context: &Context) -> Result<()> {
        let run = context.run()?;
        let documents = demo::documents(DOCUMENTS, run.seed);
        let corpus_path = self.output.join(CORPUS);
        let model_path = self.output.join(MODEL);
        let mut folder = OutputFolder::new(&self.output)?;
        folder.write(CORPUS, OutputKind::Demo, |out| write_table(out, &documents))?;
        let new = demo::documents(demo::subjects().len(), run.seed.wrapping_add(1));
        folder.write("new.txt", OutputKind::Demo, |out| {
            new.iter().try_for_each(|document| writeln!(out, "{}", document.text))
        })?;
        let mut settings = Settings { dim: DIM, ..Settings::default() };
        settings.topics.count = Some(demo::subjects().len());
        let model = topicspace::fit(documents.iter().cloned().map(Ok), &settings, &run)?;
        folder.write(MODEL, OutputKind::Model, |out| model.write(out))?;
        folder.commit()?;

        let mut rows = Vec::new();
        for (document, record) in model.records().iter().enumerate().take(demo::subjects().len()) {
            let keywords = model.keywords(document, 6)?.most_related;
            let words: Vec<_> = keywords.iter().map(|keyword| keyword.word).collect();
            rows.push([
                record.id.clone(),
                record.label.clone().unwrap_or_default(),
                words.join(" "),
            ]);
        }
        let topics = Shown::all(&model, 8, 0)?;
        let corpus = corpus_path.display();
        let model = model_path.display();
        let json = json!({ "corpus": corpus.to_string(), "model": model.to_string() });
        context.show(json, || -> io::Result<()> {
            print::line(format_args!(
                "\nThe corpus has {DOCUMENTS} generated documents, such as:\n"
            ))?;
            print::line(format_args!("  {:.200}...\n", documents[0].text))?;
            print::line("The model never saw their subjects. It found these topics:\n")?;
            print_table(&topics)?;
            print::line("\nIt relates these words to the first documents:\n")?;
            print::table(&["id", "subject", "most related words"], rows)?;
            print::line(format_args!(
                "\nTry next:\n\n  topicspace topics {model}\n  topicspace keywords {model} 3\n  \
                 topicspace similar {model} soup\n  topicspace report {model} -o demo.html\n  \
                 topicspace fit {corpus} -o my.model    # or your own CSV, JSON Lines or text file"
            ))
        })
    }
}

fn write_table(out: &mut dyn Write, documents: &[Document]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["id", "label", "text"])?;
    for Document { record, text } in documents {
        table.write_record([&record.id, record.class().unwrap_or_default(), text])?;
    }
    table.flush()
}
