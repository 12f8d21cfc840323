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
