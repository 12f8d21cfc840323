//! Flags that several commands share.

mod input;
mod names;
mod settings;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use topicspace::Backend;
use tracing::Level;

pub use input::{InputFlags, ModelInputFlags, ReadFlags};
pub use names::with_flags;
pub use settings::{ConfigFlag, SamplerFlags, TuningFlags, WordFlags};

/// Parses one of these names as a config file would, and lists them in the help.
pub fn one_of<T>(names: &[&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    let parse =
        |name: String| -> Result<T, value::Error> { T::deserialize(name.into_deserializer()) };
    PossibleValuesParser::new(names.iter().copied()).try_map(parse)
}

/// Replaces a setting if its flag was given.
pub fn set<T>(setting: &mut T, flag: Option<impl Into<T>>) {
    if let Some(value) = flag {
        *setting = value.into();
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct GlobalFlags {
    /// Where to compute: cpu, ndarray or wgpu (see `topicspace backends`)
    #[arg(long, global = true, default_value_t)]
    pub backend: Backend,
    /// One seed gives the same bytes at any number of threads
    #[arg(long, global = true, default_value_t = 0)]
    pub seed: u64,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress, only warnings and errors
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Also log each epoch and sweep
    #[arg(long, short, global = true)]
    verbose: bool,
}

impl GlobalFlags {
    pub fn log_level(&self) -> Level {
        match (self.quiet, self.verbose) {
            (true, _) => Level::WARN,
            (_, true) => Level::DEBUG,
            _ => Level::INFO,
        }
    }
}
