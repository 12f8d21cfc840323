use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A row-major matrix on the host, free of any backend.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "TensorData", try_from = "TensorData")]
pub struct Matrix {
    shape: [usize; 2],
    values: Vec<f32>,
}

impl Matrix {
    /// `None` unless the values fill the shape and are all finite.
    pub(crate) fn new(shape: [usize; 2], values: Vec<f32>) -> Option<Self> {
        let fills = shape[0].checked_mul(shape[1]) == Some(values.len()) && !values.is_empty();
        (fills && values.iter().all(|value| value.is_finite())).then_some(Self { shape, values })
    }

    /// A result of a fit, or an error that says `what` was not finite and gives this `advice`.
    pub(crate) fn finite(
        tensor: Tensor<2>,
        what: &'static str,
        advice: &'static str,
    ) -> Result<Self> {
        Self::new(tensor.dims(), topicspace_ops::to_vec(tensor))
            .ok_or(Error::NotFinite { what, advice })
    }

    /// The rows at `sources` among these and then `more`, and `fill` where there is no source.
    pub(crate) fn gather(&self, more: Option<&Self>, sources: &[Option<usize>], fill: f32) -> Self {
        let rows = Vec::from_iter(self.rows().chain(more.into_iter().flat_map(Self::rows)));
        let filler = vec![fill; self.shape[1]];
        let gathered = Vec::from_iter(sources.iter().map(|it| it.map_or(&*filler, |at| rows[at])));
        Self { shape: [sources.len(), self.shape[1]], values: gathered.concat() }
    }

    /// A copy on a device.
    pub fn to_tensor(&self, device: &Device) -> Tensor<2> {
        topicspace_ops::matrix(self.values.clone(), self.shape, device)
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// All values, row after row. They are finite.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.shape[1]..][..self.shape[1]]
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.shape[1])
    }
}

impl From<Matrix> for TensorData {
    fn from(matrix: Matrix) -> Self {
        Self::new(matrix.values, matrix.shape)
    }
}

impl TryFrom<TensorData> for Matrix {
    type Error = &'static str;

    fn try_from(data: TensorData) -> Result<Self, &'static str> {
        let shape = <[usize; 2]>::try_from(&data.shape()[..]).ok();
        let matrix = shape
            .zip(data.try_into_vec().ok())
            .and_then(|(shape, values)| Self::new(shape, values));
        matrix.ok_or("not a matrix of finite numbers")
    }
}
