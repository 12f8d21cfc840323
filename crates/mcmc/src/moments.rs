use burn::tensor::{Tensor, TensorData};
use serde::{Deserialize, Serialize};

use crate::{Chains, State};

/// Draws at the chains' own scale, which keep a variance tame when there are few real ones.
const IMAGINED_DRAWS: f32 = 2.0;

/// Running estimates of each coordinate's mean and standard deviation.
///
/// If every draw comes with its gradient `g`, that serves as a control variate. Under the target
/// `E[g] = 0` and `Cov(x, g) = -1`, so
///
/// ```text
/// variance = Var(x) / -Cov(x, g)        mean = E[x] + variance * E[g]
/// ```
///
/// hold for any smooth density. Their sample versions converge like the plain ones, and on a normal
/// target with independent coordinates they have no Monte Carlo error at all. So where the target is
/// close to that, a dozen draws do the work of hundreds.
pub struct Moments {
    /// Sums are taken about this point, so that they do not cancel.
    origin: Tensor<2>,
    scale: Tensor<2>,
    draws: f32,
    positions: Sums,
    gradients: Option<Sums>,
}

/// The sums of a quantity, and of its product with the position.
struct Sums {
    values: Tensor<2>,
    products: Tensor<2>,
}

impl Sums {
    fn add(&mut self, value: Tensor<2>, position: Tensor<2>) {
        self.values.inplace(|sum| sum + value.clone());
        self.products.inplace(|sum| sum + value * position);
    }
}

/// [`Moments`] in a checkpoint.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedMoments {
    origin: TensorData,
    draws: f32,
    positions: [TensorData; 2],
    gradients: Option<[TensorData; 2]>,
}

impl SavedMoments {
    /// The moments again, of these chains.
    pub fn restore(self, chains: &Chains) -> Moments {
        let tensor = |data| Tensor::from_data(data, &chains.scale().device());
        let sums = |[values, products]: [_; 2]| Sums {
            values: tensor(values),
            products: tensor(products),
        };
        Moments {
            origin: tensor(self.origin),
            scale: chains.scale().clone(),
            draws: self.draws,
            positions: sums(self.positions),
            gradients: self.gradients.map(sums),
        }
    }
}

impl Moments {
    /// No draws yet.
    pub fn new(chains: &Chains) -> Self {
        let origin = chains.state().position.clone();
        let zeros = || Sums { values: origin.zeros_like(), products: origin.zeros_like() };
        let positions = zeros();
        let gradients = Some(zeros());
        Self { origin, scale: chains.scale().clone(), draws: 0.0, positions, gradients }
    }

    /// Adds a draw. One without a gradient turns the control variate off.
    pub fn add(&mut self, draw: &State) {
        let position = draw.position.clone() - self.origin.clone();
        match (&mut self.gradients, &draw.gradient) {
            (Some(sums), Some(gradient)) => sums.add(gradient.clone(), position.clone()),
            _ => self.gradients = None,
        }
        self.positions.add(position.clone(), position);
        self.draws += 1.0;
    }

    /// A copy for a checkpoint.
    pub fn save(&self) -> SavedMoments {
        let data = |sums: &Sums| [sums.values.to_data(), sums.products.to_data()];
        SavedMoments {
            origin: self.origin.to_data(),
            draws: self.draws,
            positions: data(&self.positions),
            gradients: self.gradients.as_ref().map(data),
        }
    }

    /// The estimates, each `[n, d]`.
    pub fn mean_and_sd(&self) -> (Tensor<2>, Tensor<2>) {
        let draws = self.draws.max(1.0);
        let offset = self.positions.values.clone() / draws;
        let centred = |sums: &Sums| sums.products.clone() - sums.values.clone() * offset.clone();
        let mean = self.origin.clone() + offset.clone();
        let squares = centred(&self.positions).clamp_min(0.0);
        let Some(gradients) = &self.gradients else {
            return (mean, (squares / (draws - 1.0).max(1.0)).sqrt());
        };
        let variance = (squares + self.scale.clone().square() * IMAGINED_DRAWS)
            / ((-centred(gradients)).clamp_min(0.0) + IMAGINED_DRAWS);
        (mean + variance.clone() * gradients.values.clone() / draws, variance.sqrt())
    }
}
