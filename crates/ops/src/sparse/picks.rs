use std::ops::Deref;
use std::sync::OnceLock;

use burn::tensor::{Device, Int, Tensor};

use crate::autodiff::constant;
use crate::host::{Host, indices};

/// Positions in a vector or a table. They are sent to their device only once.
#[derive(Debug)]
pub(super) struct Picks {
    positions: Vec<u32>,
    sent: OnceLock<Tensor<1, Int>>,
}

impl Picks {
    pub fn on(&self, device: &Device) -> Tensor<1, Int> {
        let sent = self.sent.get_or_init(|| indices(self.iter().copied(), device)).clone();
        if sent.device() == *device { sent } else { indices(self.iter().copied(), device) }
    }

    /// The elements of `values` at these positions, outside autodiff.
    pub fn of(&self, values: &Tensor<1>) -> Tensor<1> {
        let Some(host) = Host::of(values) else {
            let values = constant(values);
            return values.clone().select(0, self.on(&values.device()));
        };
        let values = host.values();
        Host::from_values(self.iter().map(|&pick| values[pick as usize]).collect(), [self.len()])
    }

    /// The picks that undo these, which must be a permutation.
    pub fn inverse(&self) -> Self {
        let mut places = vec![0; self.len()];
        (0..).zip(self.iter()).for_each(|(place, &source)| places[source as usize] = place);
        places.into()
    }
}

impl From<Vec<u32>> for Picks {
    fn from(mut positions: Vec<u32>) -> Self {
        positions.shrink_to_fit();
        Self { positions, sent: OnceLock::new() }
    }
}

impl Deref for Picks {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.positions
    }
}
