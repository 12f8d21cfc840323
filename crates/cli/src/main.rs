//! The `topicspace` command: arguments, progress, tables and exit codes.

mod commands;
mod flags;
mod print;
mod progress;
mod stop;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use flags::GlobalFlags;

/// Tensor code allocates at every step. The system's allocator can spend half of a fit on locks and
/// on faulting fresh pages in.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Words, topics and documents in one vector space. New here? Run `topicspace demo`.
#[derive(Parser)]
#[command(name = "topicspace", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalFlags,
}

fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let display = progress::Display::install(global.log_level());
    let result = run(command, &commands::Context { global, display: &display });
    display.clear();
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            let mut message = format!("{error:#}");
            // A config file has keys, not flags.
            if !matches!(error.downcast_ref(), Some(topicspace::Error::Config { .. })) {
                message = flags::with_flags(&message);
            }
            let _ = writeln!(io::stderr(), "error: {}", print::inert(&message));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(command: Command, context: &commands::Context) -> anyhow::Result<()> {
    stop::watch_for_signals()?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = context.global.threads.map_or(cores, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| command.run(context))
}

/// A reader such as `head` has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
