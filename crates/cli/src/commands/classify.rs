use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::{Value, json};
use topicspace::eval::Scores;
use topicspace::{Classifier, Model, OutputKind, Predictions, Trained};

use super::Context;
use crate::flags::InputFlags;
use crate::print;

#[derive(Subcommand)]
pub enum Classify {
    /// Learn from the documents that have a label, and whose split is `train` or absent
    Train {
        /// A file that `fit` wrote
        model: PathBuf,
        #[command(flatten)]
        input: InputFlags,
        /// The classifier file to write
        #[arg(short, long, value_name = "CLASSIFIER")]
        output: PathBuf,
    },
    /// Print each document's id, label and probabilities as JSON Lines
    Predict {
        /// A file that `classify train` wrote
        classifier: PathBuf,
        #[command(flatten)]
        input: InputFlags,
        /// Print each class's precision, recall and F1 against the documents' own labels instead
        #[arg(long)]
        scores: bool,
    },
}

impl Classify {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Train { model, input, output } => train(&model, &input, &output, context),
            Self::Predict { classifier, input, scores } => {
                let classifier = Classifier::load(classifier)?;
                let predictions = classifier.predict(input.documents(), &context.run()?)?;
                if !scores {
                    return Ok(print_predictions(&predictions, classifier.classes())?);
                }
                let scores = classifier.score(&predictions);
                ensure!(!scores.classes.is_empty(), "--scores needs documents that have a label");
                context.show(&scores, || print_scores(&scores))
            }
        }
    }
}

fn train(model: &Path, input: &InputFlags, output: &Path, context: &Context) -> Result<()> {
    let inputs = Vec::from_iter(input.files().chain([model]));
    topicspace::check_output(output, OutputKind::Classifier, &inputs)?;
    let Trained { classifier, validation, examples, skipped, .. } =
        Model::load(model)?.train_classifier(input.documents(), &context.run()?)?;
    context.display.clear();
    classifier.save(output)?;
    let json = json!({ "examples": examples, "skipped": skipped, "classes": classifier.classes(), "validation": validation });
    context.show_beside(output, json, || {
        print::line(format_args!(
            "Learned from {examples} documents; {skipped} had no label or another split."
        ))?;
        if validation.classes.is_empty() {
            return print::line("No class has the ten documents that validation needs.");
        }
        print::line("On a tenth of them, before they were learned from:\n")?;
        print_scores(&validation)
    })
}

fn print_predictions(predictions: &Predictions, classes: &[String]) -> io::Result<()> {
    predictions.records.iter().enumerate().try_for_each(|(at, record)| {
        // Eight places are all that an `f32` holds, and more would be noise.
        let rounded =
            predictions.probabilities.row(at).iter().map(|&p| (f64::from(p) * 1e8).round() / 1e8);
        print::line(print::json(&json!({
            "id": record.id,
            "label": classes[predictions.classes[at]],
            "probabilities": Value::from_iter(classes.iter().zip(rounded)),
            "known_tokens": predictions.known_tokens[at],
        }))?)
    })
}

fn print_scores(scores: &Scores) -> io::Result<()> {
    let rows = scores.classes.iter().map(|class| {
        let [precision, recall, f1] =
            [class.precision, class.recall, class.f1].map(|share| format!("{:9.1}", 100.0 * share));
        [class.label.clone(), precision, recall, f1, format!("{:9}", class.documents)]
    });
    print::table(&["class", "precision", "   recall", "       F1", "documents"], rows)?;
    print::line(format_args!("\nmacro-F1 {:.1}", 100.0 * scores.macro_f1))
}
