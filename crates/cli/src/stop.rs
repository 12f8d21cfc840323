//! Stopping on a signal without leaving a file half written.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use signal_hook::consts::SIGINT;
use signal_hook::low_level::emulate_default_handler;
use topicspace::Checkpoint;

/// Shells add the signal's number to this.
const SIGNALLED: i32 = 128;

/// That of the fit that is running, which a signal must leave whole.
pub static CHECKPOINT: OnceLock<Arc<Checkpoint>> = OnceLock::new();

pub fn watch_for_signals() -> Result<()> {
    ctrlc::set_handler(|| stop(SIGINT))?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGTERM, SIGXFSZ};
        // Once SIGXFSZ is caught, a write past `ulimit -f` fails like any other.
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ])?;
        let watch = move || signals.forever().filter(|&signal| signal == SIGTERM).for_each(stop);
        std::thread::Builder::new().spawn(watch)?;
    }
    Ok(())
}

fn stop(signal: i32) {
    let _paused = CHECKPOINT.get().map(|checkpoint| checkpoint.pause());
    let _abandoned = topicspace::abandon_outputs();
    if let Some(checkpoint) = CHECKPOINT.get() {
        let advice =
            if checkpoint.has_work() { " Add --resume to the same command to go on." } else { "" };
        _ = writeln!(io::stderr(), "\nStopped.{advice}");
    } else {
        _ = emulate_default_handler(signal);
    }
    std::process::exit(SIGNALLED + signal);
}
