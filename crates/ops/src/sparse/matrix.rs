use std::sync::{Arc, OnceLock};

use burn::tensor::{Device, Tensor};

use super::Pattern;
use crate::autodiff::{DependsOn, constant};
use crate::vector;

/// A sparse matrix whose values never change, so that its transpose is built only once.
#[derive(Debug, Clone)]
pub struct Sparse {
    pattern: Pattern,
    values: Tensor<1>,
    transposed: Arc<OnceLock<Sparse>>,
}

impl Sparse {
    /// A matrix of `width` columns, from the column and value of each row's entries.
    ///
    /// # Panics
    /// If there is no row, or a column is not below `width`.
    pub fn from_rows<R>(rows: impl IntoIterator<Item = R>, width: usize, device: &Device) -> Self
    where
        R: IntoIterator<Item = (u32, f32)>,
    {
        let mut offsets = vec![0];
        let mut entries = (Vec::new(), Vec::new());
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len());
        }
        // A stored zero keeps the tensor of values from being empty.
        if entries.0.is_empty() {
            entries.extend([(0, 0.0)]);
            offsets[1..].fill(1);
        }
        let (columns, mut values) = entries;
        values.shrink_to_fit();
        Self::new(Pattern::new(offsets, columns, width), vector(values, device))
    }

    fn new(pattern: Pattern, values: Tensor<1>) -> Self {
        Self { pattern, values, transposed: Arc::default() }
    }

    /// Where the entries stand.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The entries' values.
    pub fn values(&self) -> Tensor<1> {
        self.values.clone()
    }

    /// The numbers of rows and columns.
    pub fn dims(&self) -> [usize; 2] {
        self.pattern.dims()
    }

    /// The transpose.
    pub fn transposed(&self) -> &Self {
        self.transposed.get_or_init(|| {
            // A pattern of its own, because `Pattern::transpose` would keep the permutation.
            let (pattern, sources) = self.pattern.sort_by_column();
            Self::new(pattern, sources.of(&self.values))
        })
    }

    /// This matrix times `dense` `[columns, d]`: `[rows, d]`.
    pub fn matmul(&self, dense: Tensor<2>) -> Tensor<2> {
        let matrix = self.clone();
        (self.pattern.matmul(self.values(), constant(&dense)))
            .depends_on(&dense, move |gradient| matrix.transposed().matmul(gradient))
    }
}
