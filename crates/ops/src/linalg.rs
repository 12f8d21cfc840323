//! Factorisations, which Burn lacks. Their small dense cores run on the host in `f64`.

use burn::tensor::Tensor;
use nalgebra::DMatrix;

use crate::{Sparse, matrix, to_vec};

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

/// Each row scaled to length 1. A row of zeros stays as it is.
pub fn unit_rows(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() / rows.square().sum_dim(1).clamp_min(1e-24).sqrt()
}

/// The leading part of a sparse matrix's singular value decomposition.
#[derive(Debug, Clone)]
pub struct TruncatedSvd {
    /// The singular values, in falling order. Past the matrix's rank they are 0.
    pub values: Vec<f32>,
    /// The right singular vectors as columns, `[columns, rank]`. Past the rank they are 0.
    pub vectors: Tensor<2>,
}

impl TruncatedSvd {
    /// Decomposes `matrix` with its rows scaled by `row_scales` `[rows]`, by subspace iteration
    /// (Halko, Martinsson and Tropp) from a start that is drawn from `noise`.
    pub fn of(
        matrix: &Sparse,
        row_scales: Tensor<1>,
        rank: usize,
        noise: impl Iterator<Item = f32>,
    ) -> Self {
        const ITERATIONS: usize = 2;
        let shape = [matrix.dims()[0], rank + 10 + rank / 10];
        let start = noise.take(shape[0] * shape[1]).collect();
        let scales = row_scales.unsqueeze_dim::<2>(1);
        let right_of = |left| Self::of_dense(matrix.transposed().matmul(left * scales.clone()));
        let mut right = right_of(crate::matrix(start, shape, &scales.device()));
        for _ in 0..ITERATIONS {
            right = right_of(Self::of_dense(matrix.matmul(right.vectors) * scales.clone()).vectors);
        }
        right.values.truncate(rank);
        Self { values: right.values, vectors: right.vectors.narrow(1, 0, rank) }
    }

    /// The singular values and left singular vectors of a tall matrix.
    fn of_dense(tall: Tensor<2>) -> Self {
        let (squares, axes) = symmetric_eigen(tall.clone().transpose().matmul(tall.clone()));
        let (values, inverses) = roots_and_inverses(&squares);
        let inverses = matrix(inverses, [1, values.len()], &tall.device());
        Self { values, vectors: tall.matmul(axes * inverses) }
    }
}

/// The roots of falling eigenvalues, and their inverses. Both are 0 for those lost in rounding.
pub fn roots_and_inverses(eigenvalues: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let floor = (eigenvalues[0] * 1e-6).max(1e-12);
    let of =
        |&value: &f32| if value > floor { (value.sqrt(), value.powf(-0.5)) } else { (0.0, 0.0) };
    eigenvalues.iter().map(of).unzip()
}

#[cfg(test)]
mod tests {
    use topicspace_run::{standard_normal, stream};

    use super::*;
    use crate::testing::{assert_close, on_every_path};
    use crate::vector;

    #[test]
    fn the_svd_of_a_matrix_of_rank_two_has_two_values() {
        on_every_path(|device| {
            let rows = [vec![(0, 3.0), (1, 4.0)], vec![(3, 1.0)], vec![]];
            let scales = vector(vec![1.0, 2.0, 1.0], device);
            let mut random = stream(0, "test", &[]);
            let sparse = Sparse::from_rows(rows, 4, device);
            let svd = TruncatedSvd::of(&sparse, scales, 3, standard_normal(&mut random));
            assert_close(&vector(svd.values, device), &vector(vec![5.0, 2.0, 0.0], device), 1e-5);
            let expected = [[0.6, 0.0, 0.0], [0.8, 0.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0]].concat();
            assert_close(&svd.vectors.abs(), &matrix(expected, [4, 3], device), 1e-5);
        });
    }
}
