use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use topicspace::{CompareSettings, Comparison, Outcome};

use super::Context;
use crate::flags::{ModelInputFlags, set};
use crate::print;

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    input: ModelInputFlags,
    /// The folder for compare.json, compare.html and each sampler's draws
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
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
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = CompareSettings { target: self.target, ..CompareSettings::default() };
        set(&mut settings.seconds, self.seconds);
        set(&mut settings.chains, self.chains);
        set(&mut settings.documents, self.documents);
        set(&mut settings.holdout, self.holdout);
        let (model, corpus) = self.input.read(&self.output, &Comparison::FILES)?;
        let comparison = model.compare(corpus, &settings, &context.run()?)?;
        comparison.save(&self.output)?;
        context.show(&comparison, || {
            print_table(&comparison)?;
            print::line(format_args!(
                "\nThe charts are in {}",
                self.output.join("compare.html").display()
            ))
        })
    }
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
    let names =
        Vec::from_iter(comparison.samplers.iter().map(|outcome| format!("{:>8}", outcome.name)));
    print::table(&Vec::from_iter([""].into_iter().chain(names.iter().map(String::as_str))), rows)?;
    let plain = comparison.baselines.without_vectors.perplexity_polya;
    print::line(format_args!(
        "\nThe perplexity is {plain:.1} with u = 0, and {:.1} under word frequencies.",
        comparison.baselines.unigram
    ))?;
    if comparison.fitted_documents > 0 {
        print::line(
            "The model was fitted on these documents, so its perplexity here is too good.",
        )?;
    }
    for Outcome { name, warnings, .. } in &comparison.samplers {
        let mut faults = warnings.iter().filter_map(|warning| warning.split(';').next());
        faults.try_for_each(|fault| print::line(format_args!("With {name}, {fault}.")))?;
    }
    Ok(())
}
