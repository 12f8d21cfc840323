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

/// Autodiff found no path from the positions to the log density.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "the log density has no gradient; compute it from the positions by tensor operations, \
     without detaching them or reading them to the host, or else use RandomWalk"
)]
pub struct NoGradient;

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
    ///
    /// # Panics
    /// Where [`try_with_gradient_at`](Self::try_with_gradient_at) fails.
    pub fn with_gradient_at(target: &dyn LogDensity, position: Tensor<2>) -> Self {
        Self::try_with_gradient_at(target, position).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The same, but a target that autodiff cannot follow is an error.
    pub fn try_with_gradient_at(
        target: &dyn LogDensity,
        position: Tensor<2>,
    ) -> Result<Self, NoGradient> {
        let leaf = position.clone().autodiff().require_grad();
        let log_density = target.log_density(leaf.clone());
        if !log_density.is_tracked() {
            return Err(NoGradient);
        }
        // Rows are independent, so the gradient of their sum holds each row's own.
        let gradient = leaf.grad(&log_density.clone().sum().backward()).ok_or(NoGradient)?;
        Ok(Self { position, log_density: log_density.without_autodiff(), gradient: Some(gradient) })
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
