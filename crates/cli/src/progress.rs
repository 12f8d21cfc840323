//! Standard error: a bar with the time left on a terminal, and plain log lines otherwise.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use topicspace::Progress;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::flags::with_flags;

const BAR: &str = "{msg:24} {wide_bar:.cyan/blue} {percent:>3}%  {eta} left";
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Display {
    bar: ProgressBar,
    last_logged: Mutex<Instant>,
}

impl Display {
    /// Also sends topicspace's logs to standard error, above the bar.
    pub fn install(level: Level) -> Self {
        let visible = level >= Level::INFO && io::stderr().is_terminal();
        let target =
            if visible { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template(BAR).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(None, target).with_style(style);

        let above = AboveBar(bar.clone());
        let lines = tracing_subscriber::fmt::layer().with_writer(move || above.clone());
        let lines =
            lines.with_target(false).with_level(false).without_time().log_internal_errors(false);
        tracing_subscriber::registry()
            .with(lines)
            .with(Targets::new().with_target("topicspace", level))
            .init();
        Self { bar, last_logged: Mutex::new(Instant::now()) }
    }

    /// Ends the present stage, before results are printed.
    pub fn clear(&self) {
        let stage = self.bar.message();
        if !stage.is_empty() && self.bar.length() == Some(self.bar.position()) {
            tracing::info!("{stage}: done in {:.1} s", self.bar.elapsed().as_secs_f64());
        }
        self.bar.finish_and_clear();
        self.bar.set_message("");
    }
}

impl Progress for Display {
    fn begin(&self, stage: &str, steps: usize) {
        self.clear();
        self.bar.set_length(steps as u64);
        self.bar.reset();
        self.bar.set_message(crate::print::inert(stage));
    }

    fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
        let mut last_logged = self.last_logged.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && last_logged.elapsed().min(self.bar.elapsed()) >= LOG_INTERVAL {
            *last_logged = Instant::now();
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1);
            tracing::info!(
                "{}: {percent}%, {} s left",
                self.bar.message(),
                self.bar.eta().as_secs()
            );
        }
    }
}

#[derive(Clone)]
struct AboveBar(ProgressBar);

impl Write for AboveBar {
    /// Each call brings one whole line.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = with_flags(&String::from_utf8_lossy(bytes));
        let write = || io::stderr().write_all(line.as_bytes());
        match self.0.length() {
            Some(_) => self.0.suspend(write),
            None => write(),
        }?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
