use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use topicspace::{Comparison, Outcome};

use super::Context;
use crate::flags::{ConfigFlag, ModelInputFlags, TuningFlags, set, with_flags};
use crate::print;

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    input: ModelInputFlags,
    /// The folder for compare.json, compare.html and each sampler's draws
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    config: ConfigFlag,
    /// Any of hmc, nuts, mh, plain-mh and the names in the config [default: plain-mh,mh,hmc, or the config's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    samplers: Vec<String>,
    /// The wall time of each sampler [default: 10]
    #[arg(long)]
    seconds: Option<f64>,
    /// Chains for each document [default: 4]
    #[arg(long, value_name = "N")]
    chains: Option<usize>,
    /// The most documents, chosen at random [default: 32]
    #[arg(long, value_name = "N")]
    documents: Option<usize>,
    /// The share of their tokens that is held out [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    holdout: Option<f64>,
    /// The Pólya perplexity to reach [default: nearly the best that is found]
    #[arg(long, value_name = "PERPLEXITY")]
    target: Option<f64>,
    #[command(flatten)]
    tuning: TuningFlags,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.config.settings()?;
        self.tuning.apply(&mut settings.sampler);
        if !self.samplers.is_empty() {
            settings.compare.choose_samplers(&self.samplers)?;
        }
        let mut settings = settings.comparison();
        set(&mut settings.seconds, self.seconds);
        set(&mut settings.chains, self.chains);
        set(&mut settings.documents, self.documents);
        set(&mut settings.holdout, self.holdout);
        set(&mut settings.target, self.target);
        let inputs = &self.input.input.inputs;
        settings.check_folder(&self.output, inputs)?;

        let (model, corpus) = self.input.read()?;
        let mut comparison = model.compare(corpus, &settings, &context.run()?)?;
        comparison.model = Some(name_of(&self.input.model));
        comparison.corpus = Some(Vec::from_iter(inputs.iter().map(|it| name_of(it))).join(", "));
        comparison.save(&self.output)?;
        context.show(&comparison, || {
            print_answer(&comparison)?;
            print_table(&comparison)?;
            print_verdicts(&comparison)?;
            print::line(format_args!(
                "\nThe charts are in {}",
                self.output.join(Comparison::PAGE).display()
            ))
        })
    }
}

/// The page may be passed on, so it gets no folders' names.
fn name_of(path: &Path) -> String {
    match path.file_name().unwrap_or(path.as_os_str()).to_string_lossy() {
        name if name == "-" => "standard input".into(),
        name => name.into(),
    }
}

fn print_answer(comparison: &Comparison) -> io::Result<()> {
    let Comparison { summary, corpus, model, documents, backend, threads, .. } = comparison;
    let [corpus, model] = [corpus, model].map(|name| name.as_deref().unwrap_or_default());
    print::line(print::inert(summary))?;
    print::line(print::inert(&format!(
        "Corpus: {corpus}. Documents: {}. Model: {model}. Backend: {backend}. Threads: {threads}.",
        documents.len()
    )))?;
    print::line("")
}

fn print_table(comparison: &Comparison) -> io::Result<()> {
    let row = |label: &str, decimals: usize, of: fn(&Outcome) -> Option<f64>| {
        let cell = |outcome| of(outcome).map_or("-".into(), |value| format!("{value:.decimals$}"));
        let cells =
            comparison.samplers.iter().map(|outcome| format!("{:>8}", cell(outcome) as String));
        Vec::from_iter([label.to_owned()].into_iter().chain(cells))
    };
    let rows = [
        row("ESS a second", 1, |it| Some(it.ess_per_second)),
        row("ESS for 1,000 evaluations", 2, |it| Some(1000.0 * it.ess_per_evaluation)),
        row("ESS, worst coordinate", 0, |it| Some(it.mixing.worst_ess)),
        row("R-hat, 99th percentile", 3, |it| Some(it.mixing.high_r_hat)),
        row("accepted, %", 0, |it| Some(100.0 * it.mixing.acceptance)),
        row("Pólya perplexity", 1, |it| Some(it.curve.last()?.perplexity.perplexity_polya)),
        row(&format!("seconds to reach {:.1}", comparison.target), 3, |it| it.seconds_to_target),
    ];
    let names = Vec::from_iter(
        comparison.samplers.iter().map(|outcome| format!("{:>8}", print::inert(&outcome.name))),
    );
    print::table(&Vec::from_iter([""].into_iter().chain(names.iter().map(String::as_str))), rows)?;
    let plain = comparison.baselines.without_vectors.perplexity_polya;
    print::line(format_args!(
        "\nThe perplexity is {plain:.1} with u = 0, and {:.1} under word frequencies.",
        comparison.baselines.unigram
    ))?;
    if comparison.fitted_documents > 0 {
        print::line(format_args!(
            "The model was fitted on {} of the {} documents, whose perplexity is therefore too good.",
            comparison.fitted_documents,
            comparison.documents.len()
        ))?;
    }
    Ok(())
}

fn print_verdicts(comparison: &Comparison) -> io::Result<()> {
    print::line("")?;
    for Outcome { name, verdict, warnings, .. } in &comparison.samplers {
        print::line(format_args!("{}: {verdict}", print::inert(name)))?;
        for warning in warnings {
            print::line(format_args!("  {}", with_flags(&warning.to_string())))?;
        }
    }
    Ok(())
}
