use burn::tensor::{IndexingUpdateOp, Int, Tensor};

/// Burn's GPU kernel loops over the indices in one thread, and Mesa's software Vulkan silently
/// ends any loop after 65,535 turns.
const INDICES_PER_CALL: usize = 1 << 14;

/// Adds row `i` of `values` to row `rows[i]` of `table`.
pub(crate) fn add_rows<const D: usize>(
    table: Tensor<D>,
    rows: Tensor<1, Int>,
    values: Tensor<D>,
) -> Tensor<D> {
    let parts = rows.split(INDICES_PER_CALL, 0).into_iter().zip(values.split(INDICES_PER_CALL, 0));
    parts.fold(table, |table, (rows, values)| {
        table.select_assign(0, rows, values, IndexingUpdateOp::Add)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::indices;
    use crate::testing::{on_every_path, sizes_around};
    use crate::{to_vec, vector};

    #[test]
    fn no_row_is_lost_or_repeated_between_calls() {
        for count in sizes_around(INDICES_PER_CALL) {
            let rows = (0..count as u32).map(|at| at % 3);
            let values = Vec::from_iter((0..count).map(|at| (1 + at % 5) as f32));
            let mut expected = [0.0; 3];
            rows.clone().zip(&values).for_each(|(row, value)| expected[row as usize] += value);
            on_every_path(|device| {
                let rows = indices(rows.clone(), device);
                let sums =
                    add_rows(Tensor::zeros([3], device), rows, vector(values.clone(), device));
                assert_eq!(to_vec(sums), expected);
            });
        }
    }
}
