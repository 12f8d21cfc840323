//! Sparse matrices: a fixed [`Pattern`] of entries, whose values are an ordinary tensor.

mod cpu;
#[cfg(feature = "wgpu")]
mod gpu;
mod matrix;
mod picks;
mod portable;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use burn::tensor::Tensor;

use crate::autodiff::{DependsOn, constant};
use crate::backend::on_gpu;
use crate::host::Host;
use crate::simd::rows::Rows;
pub use matrix::Sparse;
use picks::Picks;

/// Where the entries of a sparse matrix stand, row by row. Clones share their memory.
///
/// The operations need at least one entry, because Burn's backends differ on empty tensors.
#[derive(Debug, Clone)]
pub struct Pattern(Arc<Layout>);

#[derive(Debug)]
struct Layout {
    offsets: Vec<usize>,
    columns: Picks,
    width: usize,
    /// The transposed pattern, and for each of its entries the position in this one.
    transposed: OnceLock<(Pattern, Picks)>,
    /// The row of every entry, which the CPU kernels do without.
    rows: OnceLock<Picks>,
    #[cfg(feature = "wgpu")]
    passes: OnceLock<Vec<Picks>>,
}

impl Pattern {
    /// A pattern of `width` columns, from the columns of each row's entries. They may repeat.
    ///
    /// # Panics
    /// If a column is not below `width`.
    pub fn from_rows<R>(rows: impl IntoIterator<Item = R>, width: usize) -> Self
    where
        R: IntoIterator<Item = u32>,
    {
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        for row in rows {
            columns.extend(row);
            offsets.push(columns.len());
        }
        Self::new(offsets, columns, width)
    }

    fn new(offsets: Vec<usize>, columns: Vec<u32>, width: usize) -> Self {
        assert!(columns.iter().all(|&column| (column as usize) < width), "column out of range");
        Self(Arc::new(Layout {
            offsets,
            columns: columns.into(),
            width,
            transposed: OnceLock::new(),
            rows: OnceLock::new(),
            #[cfg(feature = "wgpu")]
            passes: OnceLock::new(),
        }))
    }

    /// The numbers of rows and columns.
    pub fn dims(&self) -> [usize; 2] {
        [self.0.offsets.len() - 1, self.0.width]
    }

    /// The number of entries.
    pub fn entries(&self) -> usize {
        self.0.columns.len()
    }

    /// The positions of a row's entries.
    pub fn row(&self, row: usize) -> Range<usize> {
        self.0.offsets[row]..self.0.offsets[row + 1]
    }

    /// The column of every entry.
    pub fn columns(&self) -> &[u32] {
        &self.0.columns
    }

    /// `left[i] · right[j]` at each entry `(i, j)`: `[rows, d]` and `[columns, d]` to `[entries]`.
    pub fn dots(&self, left: Tensor<2>, right: Tensor<2>) -> Tensor<1> {
        let [rows, columns] = self.dims();
        let width = left.dims()[1];
        assert_eq!([left.dims(), right.dims()], [[rows, width], [columns, width]]);
        let dots = match (Host::of(&left), Host::of(&right)) {
            (Some(left), Some(right)) => {
                let [left, right] =
                    [&left, &right].map(|host| Rows { values: host.values(), width });
                Host::from_values(cpu::dots(self, left, right), [self.entries()])
            }
            _ => on_gpu!(gpu::dots(self, &left, &right))
                .unwrap_or_else(|| portable::dots(self, constant(&left), constant(&right))),
        };
        let for_left = (self.clone(), constant(&right));
        let for_right = (self.clone(), constant(&left));
        dots.depends_on(&left, move |gradient| for_left.0.matmul(gradient, for_left.1.clone()))
            .depends_on(&right, move |gradient| {
                for_right.0.transposed_matmul(gradient, for_right.1.clone())
            })
    }

    /// The matrix with these `values` `[entries]` times `dense` `[columns, d]`: `[rows, d]`.
    pub fn matmul(&self, values: Tensor<1>, dense: Tensor<2>) -> Tensor<2> {
        let [rows, columns] = self.dims();
        let [height, width] = dense.dims();
        assert_eq!([values.dims()[0], height], [self.entries(), columns]);
        let product = match (Host::of(&values), Host::of(&dense)) {
            (Some(values), Some(dense)) => {
                let dense = Rows { values: dense.values(), width };
                Host::from_values(cpu::matmul(self, values.values(), dense), [rows, width])
            }
            _ => on_gpu!(gpu::matmul(self, &values, &dense))
                .unwrap_or_else(|| portable::matmul(self, constant(&values), constant(&dense))),
        };
        let for_values = (self.clone(), constant(&dense));
        let for_dense = (self.clone(), constant(&values));
        product
            .depends_on(&values, move |gradient| for_values.0.dots(gradient, for_values.1.clone()))
            .depends_on(&dense, move |gradient| {
                for_dense.0.transposed_matmul(for_dense.1.clone(), gradient)
            })
    }

    /// The transpose of the matrix with these `values` times `dense` `[rows, d]`: `[columns, d]`.
    pub fn transposed_matmul(&self, values: Tensor<1>, dense: Tensor<2>) -> Tensor<2> {
        let (transposed, values) = self.transpose(values);
        transposed.matmul(values, dense)
    }

    /// `table` plus the [`transposed_matmul`](Self::transposed_matmul), outside autodiff. Only the
    /// rows that have entries are touched, and in place if the table has no other owner.
    pub(crate) fn add_to_rows(
        &self,
        table: Tensor<2>,
        values: Tensor<1>,
        dense: Tensor<2>,
    ) -> Tensor<2> {
        #[cfg(feature = "wgpu")]
        let table = match gpu::add_to_rows(self, table, &values, &dense) {
            Ok(sum) => return sum,
            Err(table) => *table,
        };
        portable::add_to_rows(self, table, values, dense)
    }

    /// The transposed pattern, with the `values` in its order.
    pub fn transpose(&self, values: Tensor<1>) -> (Self, Tensor<1>) {
        let pattern = self.clone();
        let (transposed, sources) = self.transposed();
        let undo = move |gradient| pattern.transposed().1.inverse().of(&gradient);
        (transposed.clone(), sources.of(&values).depends_on(&values, undo))
    }

    /// The element of `values` `[columns]` that belongs to each entry's column: `[entries]`.
    pub fn spread_columns(&self, values: Tensor<1>) -> Tensor<1> {
        let pattern = self.clone();
        self.0.columns.of(&values).depends_on(&values, move |gradient| {
            let (transposed, gradient) = pattern.transpose(gradient);
            transposed.row_sums(gradient)
        })
    }

    /// The element of `values` `[rows]` that belongs to each entry's row: `[entries]`.
    pub fn spread_rows(&self, values: Tensor<1>) -> Tensor<1> {
        let spread = match Host::of(&values) {
            Some(values) => {
                Host::from_values(cpu::spread_rows(self, values.values()), [self.entries()])
            }
            None => self.row_picks().of(&values),
        };
        let pattern = self.clone();
        spread.depends_on(&values, move |gradient| pattern.row_sums(gradient))
    }

    /// The sum of each row's `values`: `[entries]` to `[rows]`.
    pub fn row_sums(&self, values: Tensor<1>) -> Tensor<1> {
        let sums = match Host::of(&values) {
            Some(values) => {
                Host::from_values(cpu::row_sums(self, values.values()), [self.dims()[0]])
            }
            None => on_gpu!(gpu::row_sums(self, &values))
                .unwrap_or_else(|| portable::row_sums(self, constant(&values))),
        };
        let pattern = self.clone();
        sums.depends_on(&values, move |gradient| pattern.spread_rows(gradient))
    }

    /// The row of every entry.
    pub(crate) fn rows(&self) -> impl Iterator<Item = u32> {
        (0..self.dims()[0]).flat_map(|row| std::iter::repeat_n(row as u32, self.row(row).len()))
    }

    fn row_picks(&self) -> &Picks {
        self.0.rows.get_or_init(|| Vec::from_iter(self.rows()).into())
    }

    #[cfg(feature = "wgpu")]
    fn passes(&self) -> &[Picks] {
        self.0.passes.get_or_init(|| gpu::passes(&self.0.offsets))
    }

    fn transposed(&self) -> &(Self, Picks) {
        self.0.transposed.get_or_init(|| self.sort_by_column())
    }

    fn sort_by_column(&self) -> (Self, Picks) {
        let [height, width] = self.dims();
        let mut offsets = vec![0; width + 1];
        self.columns().iter().for_each(|&column| offsets[column as usize + 1] += 1);
        (0..width).for_each(|column| offsets[column + 1] += offsets[column]);
        let mut next = offsets.clone();
        let mut columns = vec![0; self.entries()];
        let mut sources = vec![0; self.entries()];
        for (entry, (row, &column)) in self.rows().zip(self.columns()).enumerate() {
            let place = &mut next[column as usize];
            columns[*place] = row;
            sources[*place] = entry as u32;
            *place += 1;
        }
        (Self::new(offsets, columns, height), sources.into())
    }
}

#[cfg(test)]
mod tests;
