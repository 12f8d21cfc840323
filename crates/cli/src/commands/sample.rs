use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use topicspace::mcmc::Mixing;
use topicspace::{Diagnosis, EmptyDocuments, OutputFolder, OutputKind, Verdict};

use super::{Context, warn};
use crate::flags::{ConfigFlag, ModelInputFlags, SamplerFlags};
use crate::print;

const DRAWS: &str = "draws.npy";

#[derive(Args)]
pub struct Sample {
    #[command(flatten)]
    input: ModelInputFlags,
    /// The folder for draws.npy, an array [chains, draws, documents, d]
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    sampler: SamplerFlags,
    /// Independent chains for each document
    #[arg(long, value_name = "N", default_value_t = 4, help_heading = "Sampling")]
    chains: usize,
}

impl Sample {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.config.settings()?.sampler;
        self.sampler.apply(&mut settings);
        settings.validate()?;
        OutputFolder::check(&self.output, &[(DRAWS, OutputKind::Array)], &self.input.input.inputs)?;
        let (model, corpus) = self.input.read()?;
        warn(EmptyDocuments::of(&corpus).warning());

        let draws = model.sample(&corpus, self.chains, &settings, &context.run()?)?;
        let path = self.output.join(DRAWS);
        let folder = OutputFolder::new(&self.output)?;
        topicspace::save_draws(&draws, &path)?;
        folder.commit()?;
        let Diagnosis { mixing, verdict, warnings, .. } = Diagnosis::of(&draws, &settings);
        context.show(
            json!({ "shape": draws.shape, "mixing": mixing, "verdict": verdict }),
            || {
                print::line(format_args!("{}: {:?}", path.display(), draws.shape))?;
                mixing.iter().try_for_each(|mixing| print_mixing(mixing, verdict))
            },
        )?;
        warn(warnings);
        Ok(())
    }
}

fn print_mixing(it: &Mixing, verdict: Verdict) -> io::Result<()> {
    let e_bfmi = it.e_bfmi.map(|e_bfmi| format!(", lowest E-BFMI {e_bfmi:.2}")).unwrap_or_default();
    let rows = [
        ("verdict", verdict.to_string()),
        (
            "R-hat",
            format!(
                "median {:.3}, under 1.01 for {:.1}% of coordinates",
                it.median_r_hat,
                100.0 * it.converged
            ),
        ),
        (
            "median ESS",
            format!(
                "bulk {:.0}, tail {:.0}, variance {:.0}, worst coordinate {:.0}",
                it.bulk_ess, it.tail_ess, it.variance_ess, it.worst_ess
            ),
        ),
        ("error of a mean", format!("{:.3} standard deviations", it.relative_error)),
        (
            "proposals",
            format!("{:.0}% accepted, {} divergent{e_bfmi}", 100.0 * it.acceptance, it.divergences),
        ),
    ];
    print::table(&[], rows.map(|(name, value)| [name.into(), value]))
}
