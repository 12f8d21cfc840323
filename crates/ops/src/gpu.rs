//! Moving tensors in and out of CubeCL kernels.

use std::any::Any;

use burn::backend::{Cube, TensorMetadata};
use burn::cubecl::calculate_cube_count_elemwise;
use burn::cubecl::client::Client;
use burn::cubecl::prelude::{BufferArg, CubeCount, CubeDim};
use burn::tensor::{DType, Device, Int, Tensor};
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::ops::numeric::empty_device_contiguous_dtype;
use burn_cubecl::tensor::CubeTensor;

/// The memory of a tensor that the GPU kernels can work on.
#[derive(Debug, Clone)]
pub(crate) struct Buffer(CubeTensor);

impl Buffer {
    /// `None` unless the tensor is `f32` on a GPU. Copies only if it is not contiguous.
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        let tensor = tensor.clone().without_autodiff().try_into_primitive::<Cube>().ok()?;
        Self::of_primitive(tensor, DType::F32)
    }

    /// The same for indices, none of which is negative.
    pub fn of_indices(indices: Tensor<1, Int>) -> Option<Self> {
        Self::of_primitive(indices.try_into_primitive::<Cube>().ok()?, DType::I32)
    }

    /// A program that turns on Burn's `fusion` feature has another primitive, and so gets the
    /// portable definitions.
    fn of_primitive(primitive: impl Any, dtype: DType) -> Option<Self> {
        let tensor: CubeTensor = same_type(primitive)?;
        (tensor.dtype == dtype).then(|| Self(into_contiguous(tensor)))
    }

    pub fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Cube>(
            same_type(self.0).expect("a buffer came from this primitive"),
        )
    }

    /// Room for `f32` values on the same device.
    pub fn blank<const D: usize>(&self, shape: [usize; D]) -> Self {
        let CubeTensor { client, device, .. } = self.0.clone();
        Self(empty_device_contiguous_dtype(client, device, shape.into(), DType::F32))
    }

    /// A buffer that may be changed: a copy, if another tensor shares this one.
    pub fn into_owned(self) -> Self {
        if self.0.can_mut() { self } else { Self(self.0.copy()) }
    }

    pub fn client(&self) -> &Client {
        &self.0.client
    }

    pub fn argument(&self) -> BufferArg {
        self.0.clone().into_buffer_arg()
    }

    /// A launch with a thread for each element.
    pub fn grid(&self) -> (CubeCount, CubeDim) {
        let elements = self.0.shape().num_elements();
        let threads = CubeDim::new(self.client(), elements);
        (calculate_cube_count_elemwise(self.client(), elements, threads), threads)
    }

    /// The most numbers that one buffer on this device can hold.
    pub fn largest(&self) -> usize {
        (self.client().properties().memory.max_page_size / 4).min(i32::MAX as u64) as usize
    }
}

/// [`Buffer::largest`], if the device is a GPU.
pub(crate) fn largest_buffer(device: &Device) -> Option<usize> {
    Some(Buffer::of(&Tensor::<1>::empty([1], device))?.largest())
}

fn same_type<T: Any>(value: impl Any) -> Option<T> {
    (&mut Some(value) as &mut dyn Any).downcast_mut::<Option<T>>()?.take()
}
