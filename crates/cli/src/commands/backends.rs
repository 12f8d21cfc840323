use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use topicspace::Backend;
use topicspace::ops::Workload;

use super::Context;
use crate::flags::with_flags;
use crate::print;

#[derive(Args)]
pub struct Backends {
    /// Check each usable backend's kernels against their definitions, and time them
    #[arg(long)]
    bench: bool,
}

impl Backends {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.bench { bench(context) } else { list(context) }
    }
}

fn list(context: &Context) -> Result<()> {
    let found = Backend::ALL.map(|backend| match backend.describe() {
        Ok(detail) => (backend.name(), true, detail),
        Err(error) => (backend.name(), false, with_flags(&error.to_string())),
    });
    let json = found
        .iter()
        .map(|(name, ready, detail)| json!({ "name": name, "available": ready, "detail": detail }));
    let rows = found.iter().map(|(name, ready, detail)| {
        [*name, if *ready { "yes" } else { "no" }, detail].map(String::from)
    });
    context.show(Vec::from_iter(json), || print::table(&["backend", "available", "detail"], rows))
}

fn bench(context: &Context) -> Result<()> {
    let mut json = Vec::new();
    let mut rows = Vec::new();
    let mut wrong = Vec::new();
    let mut fastest = (Backend::Cpu, 0.0);
    for backend in Backend::built_in() {
        let detail = backend.describe();
        let Ok(detail) = detail.inspect_err(|error| tracing::warn!("warning: {error}")) else {
            continue;
        };
        tracing::info!("Timing {backend}: {detail}");
        let device = backend.device()?;
        for workload in Workload::ALL {
            let found = workload.measure(&device);
            let name = workload.name();
            let unit = format!("{}/s", workload.unit());
            let agrees = found.agrees();
            json.push(json!({
                "backend": backend.name(), "detail": detail, "operation": name,
                "rate": found.rate, "unit": unit, "error": found.error, "agrees": agrees,
            }));
            let decimals = if found.rate < 10.0 { 2 } else { 0 };
            let speed = format!("{:.decimals$} {unit}", found.rate);
            let verdict = format!("{}, to {:.0e}", if agrees { "yes" } else { "NO" }, found.error);
            rows.push([backend.to_string(), name.into(), speed, verdict]);
            wrong.extend((!agrees).then(|| format!("the {name} on {backend}")));
            if workload == Workload::Normalizer && found.rate > fastest.1 {
                fastest = (backend, found.rate);
            }
        }
    }
    context.show(json, || print::table(&["backend", "operation", "speed", "agrees"], rows))?;
    ensure!(wrong.is_empty(), "wrong results from {}; use another backend", wrong.join(" and "));
    tracing::info!(
        "The log-normaliser is most of a fit, and is fastest with --backend {}",
        fastest.0
    );
    Ok(())
}
