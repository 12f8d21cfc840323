//! Who won a comparison.

use serde::Serialize;

use crate::{Outcome, Verdict};

const MEASURE: &str = "effective draws a second";
/// Two runs of one sampler can differ by this factor.
const LEVEL: f64 = 1.2;

/// The fastest sampler among those that converged, or nearly.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Winner {
    /// Its name.
    pub name: String,
    /// The field of an [`Outcome`] by which it won.
    pub measure: &'static str,
    /// The fastest of the others.
    pub runner_up: Option<String>,
    /// How many times as fast it is. Against chains that have not converged, this is too low.
    pub factor: Option<f64>,
}

/// The winner, and a sentence that says so.
pub(super) fn judge(outcomes: &[Outcome]) -> (Option<Winner>, String) {
    let mut ranked = Vec::from_iter(outcomes);
    ranked.sort_by(|a, b| b.ess_per_second.total_cmp(&a.ess_per_second));
    let Some(place) = ranked.iter().position(|it| it.verdict != Verdict::Not) else {
        return (
            None,
            "No sampler converged in its time, so none can be called the fastest.".into(),
        );
    };
    let best = ranked.remove(place);
    let name = &best.name;
    let speed = rounded(best.ess_per_second);
    let runner_up =
        ranked.first().map(|other| (*other, best.ess_per_second / other.ess_per_second));
    let sentence = match runner_up {
        None => format!("{name} gives {speed} {MEASURE}."),
        Some((other, factor)) if factor >= LEVEL => {
            let caveat =
                if other.verdict == Verdict::Not { ", which has not converged" } else { "" };
            let factor = rounded(factor);
            format!(
                "{name} is fastest, with {speed} {MEASURE}: {factor} times as many as {}{caveat}.",
                other.name
            )
        }
        Some((other, _)) if other.verdict == Verdict::Not => {
            format!("{name} is the fastest that converged, with {speed} {MEASURE}.")
        }
        Some((other, _)) => format!(
            "{name} and {} are about level, with {speed} and {} {MEASURE}.",
            other.name,
            rounded(other.ess_per_second)
        ),
    };
    let winner = Winner {
        name: name.clone(),
        measure: "ess_per_second",
        runner_up: runner_up.map(|(other, _)| other.name.clone()),
        factor: runner_up.map(|(_, factor)| factor),
    };
    (Some(winner), sentence)
}

fn rounded(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 10.0))
}
