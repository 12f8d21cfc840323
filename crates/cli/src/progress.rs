//! Standard error: a bar with the time left on a terminal, and plain log lines otherwise.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use topicspace::Progress;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::flags::with_flags;

const BAR: &str = "{msg:24} {wide_bar:.cyan/blue} {percent:>3}%  {left}";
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
        let style = style.with_key("left", |state: &ProgressState, out: &mut dyn fmt::Write| {
            let left = time_left(state.fraction(), state.elapsed());
            left.into_iter().for_each(|left| _ = write!(out, "{:#} left", HumanDuration(left)));
        });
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
            let done = self.bar.position() as f32 / self.bar.length().unwrap_or(1).max(1) as f32;
            let left =
                time_left(done, self.bar.elapsed()).map(|it| format!(", {} s left", it.as_secs()));
            tracing::info!(
                "{}: {:.0}%{}",
                self.bar.message(),
                100.0 * done,
                left.unwrap_or_default()
            );
        }
    }
}

/// A stage's first steps bear its start-up, so an estimate waits for both time and work to pass.
fn time_left(done: f32, elapsed: Duration) -> Option<Duration> {
    let is_telling =
        done >= 0.05 && elapsed.as_secs() >= 2 || done > 0.0 && elapsed.as_secs() >= 60;
    is_telling.then(|| elapsed.mul_f32((1.0 - done).max(0.0) / done))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_waits_until_it_means_something() {
        let left =
            |done, seconds| time_left(done, Duration::from_secs(seconds)).map(|it| it.as_secs());
        assert_eq!(
            [left(0.001, 5), left(0.5, 1), left(0.0, 99), left(0.25, 4)],
            [None, None, None, Some(12)]
        );
    }
}
