//! Factorisations, which Burn lacks. Their small dense cores run on the host in `f64`.

use burn::tensor::{Device, Tensor};
use nalgebra::DMatrix;

use crate::{Sparse, matrix, to_vec};

/// The eigenvalues of a symmetric matrix in falling order, and its eigenvectors as columns.
/// Each eigenvector's largest entry is positive, so that backends agree on signs.
fn symmetric_eigen(symmetric: Tensor<2>) -> (Vec<f32>, Tensor<2>) {
    let size = symmetric.dims()[0];
    let device = symmetric.device();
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

    /// The standard deviation along each axis, and its inverse. Both are 0 for a flat axis.
    pub fn sds_and_inverses(&self) -> (Vec<f32>, Vec<f32>) {
        roots_and_inverses(&self.variances)
    }
}

/// Each row scaled to length 1. A row of zeros stays as it is.
pub fn unit_rows(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() / rows.square().sum_dim(1).clamp_min(1e-24).sqrt()
}

/// The leading part of a matrix's singular value decomposition.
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
        let scales = row_scales.unsqueeze_dim::<2>(1);
        let start = Self::start(matrix.dims(), rank, noise, &scales.device());
        let times = |right| matrix.matmul(right) * scales.clone();
        let transposed_times = |left| matrix.transposed().matmul(left * scales.clone());
        Self::iterate(start, rank, times, transposed_times)
    }

    /// The same for a dense matrix.
    pub fn of_tensor(matrix: Tensor<2>, rank: usize, noise: impl Iterator<Item = f32>) -> Self {
        let start = Self::start(matrix.dims(), rank, noise, &matrix.device());
        let times = |right| matrix.clone().matmul(right);
        let transposed_times = |left| matrix.clone().transpose().matmul(left);
        Self::iterate(start, rank, times, transposed_times)
    }

    /// A few more directions than are wanted make the last of those accurate. Those that a small
    /// matrix cannot have are not sought, since the time grows with the cube of their number.
    fn start(
        [rows, columns]: [usize; 2],
        rank: usize,
        noise: impl Iterator<Item = f32>,
        device: &Device,
    ) -> Tensor<2> {
        let rank = rank.min(rows).min(columns);
        let directions = rank + 10 + rank / 10;
        matrix(noise.take(rows * directions).collect(), [rows, directions], device)
    }

    fn iterate(
        start: Tensor<2>,
        rank: usize,
        times: impl Fn(Tensor<2>) -> Tensor<2>,
        transposed_times: impl Fn(Tensor<2>) -> Tensor<2>,
    ) -> Self {
        const ITERATIONS: usize = 2;
        let mut right = Self::of_tall(transposed_times(start));
        for _ in 0..ITERATIONS {
            let left = Self::of_tall(times(right.vectors));
            right = Self::of_tall(transposed_times(left.vectors));
        }
        right.with_rank(rank)
    }

    /// Cuts the decomposition to `rank`, or fills it up with zeros.
    fn with_rank(mut self, rank: usize) -> Self {
        let [columns, found] = self.vectors.dims();
        self.values.resize(rank, 0.0);
        self.vectors = if found < rank {
            let zeros = Tensor::zeros([columns, rank - found], &self.vectors.device());
            Tensor::cat(vec![self.vectors, zeros], 1)
        } else {
            self.vectors.narrow(1, 0, rank)
        };
        self
    }

    /// The singular values and left singular vectors of a tall matrix.
    fn of_tall(tall: Tensor<2>) -> Self {
        let (squares, axes) = symmetric_eigen(tall.clone().transpose().matmul(tall.clone()));
        let (values, inverses) = roots_and_inverses(&squares);
        let inverses = matrix(inverses, [1, values.len()], &tall.device());
        Self { values, vectors: tall.matmul(axes * inverses) }
    }
}

/// The roots of falling eigenvalues, and their inverses. Both are 0 for those lost in rounding.
fn roots_and_inverses(eigenvalues: &[f32]) -> (Vec<f32>, Vec<f32>) {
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
            let dense = [[3.0, 4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 2.0], [0.0; 4]].concat();
            let dense = matrix(dense, [3, 4], device);
            for rank in [3, 40] {
                let padded = |row: &[f32]| [row, &vec![0.0; rank - 2]].concat();
                let values = vector(padded(&[5.0, 2.0]), device);
                let vectors =
                    [[0.6, 0.0], [0.8, 0.0], [0.0, 0.0], [0.0, 1.0]].map(|it| padded(&it));
                let vectors = matrix(vectors.concat(), [4, rank], device);
                for svd in [
                    TruncatedSvd::of(&sparse, scales.clone(), rank, standard_normal(&mut random)),
                    TruncatedSvd::of_tensor(dense.clone(), rank, standard_normal(&mut random)),
                ] {
                    assert_close(&vector(svd.values, device), &values, 1e-5);
                    assert_close(&svd.vectors.abs(), &vectors, 1e-5);
                }
            }
        });
    }
}
