//! Which samplers are compared, and how.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use topicspace_cstm::SamplerKind::{Hmc, Mh, Nuts};
use topicspace_cstm::{SamplerKind, SamplerSettings};
use topicspace_run::{InvalidSetting, check};

use super::files::file_stem;
use crate::{Result, Settings};

const SAMPLERS: &str = "compare.samplers";
/// Each keeps up to 128 MiB of draws.
const MOST_SAMPLERS: usize = 12;
const LONGEST_NAME: usize = 50;

/// How the samplers are compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompareSettings {
    /// The wall time of each sampler, with its start and warm-up.
    pub seconds: f64,
    /// Chains for each document.
    pub chains: usize,
    /// The most documents. They are chosen at random.
    pub documents: usize,
    /// The share of their tokens that is held out.
    pub holdout: f64,
    /// The Pólya perplexity to reach. By default, nearly the best that any sampler ends at.
    pub target: Option<f64>,
    /// Their names must differ. The clock takes the place of their schedules.
    pub samplers: Vec<SamplerSettings>,
}

impl Default for CompareSettings {
    /// The paper's plain MH, tuned MH and HMC.
    fn default() -> Self {
        let samplers =
            vec![SamplerSettings::paper(), SamplerSettings::of(Mh), SamplerSettings::of(Hmc)];
        Self { seconds: 10.0, chains: 4, documents: 32, holdout: 0.2, target: None, samplers }
    }
}

impl CompareSettings {
    /// Compares the samplers of these names: any that are listed already, or `hmc`, `nuts`, `mh`
    /// and `plain-mh`.
    pub fn choose_samplers(&mut self, names: &[impl AsRef<str>]) -> Result<()> {
        let find = |name: &str| {
            let wanted = Some(file_stem(name)).filter(|it| it != "mh").unwrap_or("tuned-mh".into());
            let is_named = |it: &&SamplerSettings| {
                [&file_stem(name), &wanted].contains(&&file_stem(it.name()))
            };
            let listed = self.samplers.iter().find(is_named);
            listed.cloned().or_else(|| built_in(&wanted)).ok_or_else(|| {
                invalid(format!(
                    "has no {name:?}; choose among hmc, nuts, mh, plain-mh and those in the config"
                ))
            })
        };
        self.samplers = names.iter().map(|name| find(name.as_ref())).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Names the first setting that cannot work.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        check("compare.seconds", self.seconds, 0.01..=86_400.0)?;
        check("compare.chains", self.chains, 1..=1000)?;
        check("compare.documents", self.documents, 1..=10_000)?;
        check("compare.holdout", self.holdout, 0.01..=0.9)?;
        check("compare.target", self.target, 1.0..=1e9)?;
        if !(1..=MOST_SAMPLERS).contains(&self.samplers.len()) {
            return Err(invalid(format!(
                "must list 1 to {MOST_SAMPLERS}, not {}",
                self.samplers.len()
            )));
        }
        let mut stems = HashSet::new();
        for sampler in &self.samplers {
            sampler.validate()?;
            sampler.kernel.iter().try_for_each(|kernel| kernel.get().map(drop))?;
            let name = sampler.name();
            if file_stem(name).is_empty() || name.chars().count() > LONGEST_NAME {
                return Err(invalid(format!(
                    "needs names with a letter or digit, of up to {LONGEST_NAME} characters, not {name:?}"
                )));
            }
            if file_stem(name) == "draws" {
                return Err(invalid(
                    "cannot use the name \"draws\", whose file is that of a sample".into(),
                ));
            }
            if !stems.insert(file_stem(name)) {
                return Err(invalid(format!(
                    "has {name:?} twice; give each sampler a `name` of its own"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Settings {
    /// The [`compare`](Self::compare) settings, in which each sampler that does not set them gets
    /// the steps, path length and target acceptance of [`sampler`](Self::sampler).
    pub fn comparison(&self) -> CompareSettings {
        let mut comparison = self.compare.clone();
        let SamplerSettings { kind, steps, path_length, target_acceptance, .. } = self.sampler;
        // A rate that suits HMC would cripple a random walk beside it.
        let (for_paths, for_rate): (&[&[_]], &[&[_]]) = match kind {
            Hmc => (&[&[Hmc], &[Nuts], &[Mh]], &[&[Hmc, Nuts], &[Mh]]),
            other => (&[&[other]], &[&[other]]),
        };
        for sampler in takers(&mut comparison.samplers, for_paths) {
            sampler.steps = sampler.steps.or(steps);
            sampler.path_length = sampler.path_length.or(path_length);
        }
        let rate_takers = takers(&mut comparison.samplers, for_rate);
        for sampler in rate_takers.filter(|it| it.plain_width().is_none()) {
            sampler.target_acceptance = sampler.target_acceptance.or(target_acceptance);
        }
        comparison
    }
}

/// The samplers of the first of these groups of kinds that has any.
fn takers<'a>(
    samplers: &'a mut [SamplerSettings],
    groups: &'a [&[SamplerKind]],
) -> impl Iterator<Item = &'a mut SamplerSettings> {
    let is_in = |sampler: &SamplerSettings, group: &[_]| {
        sampler.built_in().is_some_and(|kind| group.contains(&kind))
    };
    let group = groups.iter().find(|group| samplers.iter().any(|sampler| is_in(sampler, group)));
    samplers.iter_mut().filter(move |sampler| group.is_some_and(|group| is_in(sampler, group)))
}

fn built_in(name: &str) -> Option<SamplerSettings> {
    match name {
        "hmc" => Some(SamplerSettings::of(Hmc)),
        "nuts" => Some(SamplerSettings::of(Nuts)),
        "tuned-mh" => Some(SamplerSettings::of(Mh)),
        "plain-mh" => Some(SamplerSettings::paper()),
        _ => None,
    }
}

fn invalid(problem: String) -> InvalidSetting {
    InvalidSetting { name: SAMPLERS, problem }
}
