//! Small dense factorisations, which Burn lacks. They run on the host in `f64`.

use burn::tensor::Tensor;
use nalgebra::DMatrix;

use crate::{matrix, to_vec};

/// The eigenvalues of a symmetric matrix in falling order, and its eigenvectors as columns.
/// Each eigenvector's largest entry is positive, so that backends agree on signs.
pub fn symmetric_eigen(symmetric: Tensor<2>) -> (Vec<f32>, Tensor<2>) {
    let (size, device) = (symmetric.dims()[0], symmetric.device());
    let entries = to_vec(symmetric).into_iter().map(f64::from);
    let mut eigen = DMatrix::from_iterator(size, size, entries).symmetric_eigen();
    for mut column in eigen.eigenvectors.column_iter_mut() {
        column *= column[column.iamax()].signum();
    }
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let values = order.iter().map(|&axis| eigen.eigenvalues[axis] as f32).collect();
    let by_rows = eigen.eigenvectors.select_columns(&order).transpose();
    (values, matrix(by_rows.iter().map(|&entry| entry as f32).collect(), [size; 2], &device))
}

/// The directions in which weighted points vary independently, the widest first.
#[derive(Debug, Clone)]
pub struct PrincipalAxes {
    /// The points' weighted mean, `[1, d]`.
    pub mean: Tensor<2>,
    /// The axes as columns, `[d, d]`.
    pub axes: Tensor<2>,
    /// The variance along each axis.
    pub variances: Vec<f32>,
}

impl PrincipalAxes {
    /// The axes of `points` `[n, d]` under `weights` `[n]`, which sum to 1.
    pub fn of(points: Tensor<2>, weights: Tensor<1>) -> Self {
        let weights = weights.unsqueeze_dim::<2>(1);
        let mean = weights.clone().transpose().matmul(points.clone());
        let scaled = (points - mean.clone()) * weights.sqrt();
        let (variances, axes) = symmetric_eigen(scaled.clone().transpose().matmul(scaled));
        Self { mean, axes, variances: variances.into_iter().map(|v| v.max(0.0)).collect() }
    }
}
