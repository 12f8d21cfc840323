//! What training measured on its way.

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use topicspace_run::Progress;

/// A quantity that was measured after each epoch, round or sweep of a fit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// What was measured.
    pub quantity: String,
    /// Its values, in order.
    pub values: Vec<f32>,
}

/// Keeps the measurements, and passes everything on.
pub(crate) struct Recorder<'a> {
    listener: &'a dyn Progress,
    curves: Mutex<Vec<Curve>>,
}

impl<'a> Recorder<'a> {
    pub fn new(listener: &'a dyn Progress) -> Self {
        Self { listener, curves: Mutex::default() }
    }

    pub fn restore(&self, curves: Vec<Curve>) {
        *self.curves.lock().unwrap_or_else(PoisonError::into_inner) = curves;
    }

    pub fn curves(&self) -> Vec<Curve> {
        self.curves.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Progress for Recorder<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.listener.begin(stage, steps);
    }

    fn advance(&self, steps: usize) {
        self.listener.advance(steps);
    }

    fn measure(&self, quantity: &str, value: f64) {
        self.listener.measure(quantity, value);
        // JSON could not hold any other value.
        let finite = Some(value as f32).filter(|value| value.is_finite());
        let mut curves = self.curves.lock().unwrap_or_else(PoisonError::into_inner);
        match curves.iter_mut().find(|curve| curve.quantity == quantity) {
            Some(curve) => curve.values.extend(finite),
            None => {
                curves.push(Curve { quantity: quantity.into(), values: Vec::from_iter(finite) })
            }
        }
    }
}
