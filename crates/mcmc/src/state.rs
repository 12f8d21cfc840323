use burn::tensor::{Bool, Tensor};
use topicspace_ops::matrix;

/// The target of a batch of chains.
pub trait LogDensity {
    /// The log density of each row of `positions` `[n, d]`, up to a constant: `[n]`.
    /// A row's value must not depend on the other rows.
    fn log_density(&self, positions: Tensor<2>) -> Tensor<1>;
}

impl<F: Fn(Tensor<2>) -> Tensor<1>> LogDensity for F {
    fn log_density(&self, positions: Tensor<2>) -> Tensor<1> {
        self(positions)
    }
}

/// Where the chains are, and what the target says there.
#[derive(Debug, Clone)]
pub struct State {
    /// `[n, d]`.
    pub position: Tensor<2>,
    /// `[n]`.
    pub log_density: Tensor<1>,
    /// The gradient of the log density, `[n, d]`, if it was asked for.
    pub gradient: Option<Tensor<2>>,
}

impl State {
    /// Evaluates the target alone.
    pub fn at(target: &dyn LogDensity, position: Tensor<2>) -> Self {
        Self { log_density: target.log_density(position.clone()), position, gradient: None }
    }

    /// Evaluates the target and, by autodiff, its gradient.
    pub fn with_gradient_at(target: &dyn LogDensity, position: Tensor<2>) -> Self {
        let leaf = position.clone().autodiff().require_grad();
        let log_density = target.log_density(leaf.clone());
        // Rows are independent, so the gradient of their sum holds each row's own.
        let gradient =
            log_density.is_tracked().then(|| leaf.grad(&log_density.clone().sum().backward()));
        let gradient = gradient.flatten().unwrap_or_else(|| position.zeros_like());
        Self { position, log_density: log_density.without_autodiff(), gradient: Some(gradient) }
    }

    /// The gradient, evaluated now if the state does not hold it.
    pub fn gradient(&self, target: &dyn LogDensity) -> Tensor<2> {
        match &self.gradient {
            Some(gradient) => gradient.clone(),
            None => Self::with_gradient_at(target, self.position.clone()).gradient(target),
        }
    }

    /// Takes the `chosen` `[n, 1]` rows from `other`. Whatever its other rows hold, NaN included, is ignored.
    pub(crate) fn take_rows(self, chosen: Tensor<2, Bool>, other: Self) -> Self {
        let wide = chosen.clone().expand(self.position.dims());
        let gradients = self.gradient.zip(other.gradient);
        Self {
            position: self.position.mask_where(wide.clone(), other.position),
            log_density: self.log_density.mask_where(chosen.squeeze_dim(1), other.log_density),
            gradient: gradients.map(|(old, new)| old.mask_where(wide, new)),
        }
    }
}

/// One number for each row of `like`, as `[n, 1]`.
pub(crate) fn column(values: impl Iterator<Item = f32>, like: &Tensor<2>) -> Tensor<2> {
    matrix(values.collect(), [like.dims()[0], 1], &like.device())
}
