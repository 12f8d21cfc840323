//! Moving numbers between tensors and the host.

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{DType, Device, Int, Tensor, TensorData};

/// A tensor of these values.
pub fn vector(values: Vec<f32>, device: &Device) -> Tensor<1> {
    let length = values.len();
    Tensor::from_data(TensorData::new(values, [length]), device)
}

/// A tensor of these values, row after row.
pub fn matrix(values: Vec<f32>, shape: [usize; 2], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor's values, row after row. This waits for the device.
pub fn to_vec<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the device holds a readable float tensor")
}

/// These rows of a table, in this order.
pub fn select_rows(table: Tensor<2>, rows: &[u32]) -> Tensor<2> {
    let rows = indices(rows.iter().copied(), &table.device());
    table.select(0, rows)
}

pub(crate) fn indices(values: impl IntoIterator<Item = u32>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let length = values.len();
    Tensor::from_data(TensorData::new(values, [length]), device)
}

/// The memory of a tensor that the tuned kernels can work on.
pub(crate) struct Host(FlexTensor);

impl Host {
    /// `None` unless the tensor is `f32` on the CPU backend. Copies only if it is not contiguous.
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        let tensor = tensor.clone().without_autodiff().try_into_primitive::<Flex>().ok()?;
        (tensor.dtype() == DType::F32).then(|| Self(tensor.to_contiguous()))
    }

    pub fn from_values<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Self(FlexTensor::from_data(TensorData::new(values, shape))).into_tensor()
    }

    pub fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Flex>(self.0)
    }

    pub fn values(&self) -> &[f32] {
        self.0.storage()
    }
}
