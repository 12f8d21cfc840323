use serde::{Deserialize, Serialize};

/// A step size that seeks a target acceptance rate, until it is frozen.
///
/// Its logarithm follows Robbins–Monro steps. Their gain falls only when the error changes sign
/// (Kesten's rule), so a good start settles within a few moves and a bad one is left quickly.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepSize {
    value: f32,
    search: Option<Search>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Search {
    target_acceptance: f32,
    limit: f32,
    sign_changes: f32,
    was_too_small: bool,
}

impl StepSize {
    /// A step size that never changes.
    pub fn fixed(value: f32) -> Self {
        Self { value, search: None }
    }

    /// A step size that starts at `value` and never exceeds `limit`.
    pub fn adaptive(value: f32, limit: f32, target_acceptance: f32) -> Self {
        let search = Search { target_acceptance, limit, sign_changes: 0.0, was_too_small: true };
        Self { value: value.min(limit), search: Some(search) }
    }

    /// The present size.
    pub fn value(&self) -> f32 {
        self.value
    }

    pub(crate) fn aim_for(&mut self, target_acceptance: f32) {
        if let Some(search) = &mut self.search {
            search.target_acceptance = target_acceptance;
        }
    }

    /// Learns from the acceptance probability of one move.
    pub fn observe(&mut self, acceptance: f32) {
        let Some(search) = &mut self.search else { return };
        let too_small = acceptance > search.target_acceptance;
        search.sign_changes += f32::from(too_small != search.was_too_small);
        search.was_too_small = too_small;
        let gain = (2.0 + search.sign_changes).powf(-0.7);
        let factor = (gain * (acceptance - search.target_acceptance)).exp();
        self.value = (self.value * factor).clamp(f32::MIN_POSITIVE, search.limit);
    }

    /// Ends adaptation, which makes the chain an exact Markov chain from here on.
    pub fn freeze(&mut self) {
        self.search = None;
    }
}
