//! The one backend extension: it enters an operation's own backward pass into Burn's graph.

#![allow(deprecated, reason = "ndarray is supported for as long as Burn ships it")]

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "ndarray")]
use burn::backend::NdArray;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind, binary};
use burn::backend::tensor::FloatTensor;
use burn::backend::{
    Autodiff, Backend, BackendTensor, Dispatch, DispatchKindConversion, DispatchTensor, Flex,
    backend_extension,
};
use burn::tensor::Tensor;

/// Declares how a fused result depends on one of its inputs.
pub(crate) trait DependsOn<const D: usize> {
    /// Returns `self`, whose gradient now also flows to `input` through `pullback`. That maps the
    /// result's gradient to the input's, outside autodiff.
    fn depends_on<const E: usize>(
        self,
        input: &Tensor<E>,
        pullback: impl Fn(Tensor<D>) -> Tensor<E> + Send + Sync + 'static,
    ) -> Self;
}

impl<const D: usize> DependsOn<D> for Tensor<D> {
    fn depends_on<const E: usize>(
        self,
        input: &Tensor<E>,
        pullback: impl Fn(Tensor<D>) -> Tensor<E> + Send + Sync + 'static,
    ) -> Self {
        if !input.is_tracked() {
            return self;
        }
        let erased = move |gradient| pullback(Tensor::from_dispatch(gradient)).into_dispatch();
        let result = self.into_dispatch();
        let input = input.clone().into_dispatch();
        Tensor::from_dispatch(Dispatch::link(result, input, Pullback(Arc::new(erased))))
    }
}

/// The same values, outside autodiff.
pub(crate) fn constant<const D: usize>(tensor: &Tensor<D>) -> Tensor<D> {
    tensor.clone().without_autodiff()
}

#[derive(Clone)]
struct Pullback(Arc<dyn Fn(DispatchTensor) -> DispatchTensor + Send + Sync>);

impl fmt::Debug for Pullback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pullback")
    }
}

#[backend_extension(
    Autodiff,
    Flex,
    NdArray: cfg(feature = "ndarray"),
    Cube: cfg(feature = "wgpu")
)]
trait Link: Backend {
    fn link(
        result: FloatTensor<Self>,
        input: FloatTensor<Self>,
        pullback: Pullback,
    ) -> FloatTensor<Self>;
}

/// Without autodiff there is no graph to enter.
macro_rules! pass_through {
    ($backend:ty) => {
        impl Link for $backend {
            fn link(
                result: FloatTensor<Self>,
                _: FloatTensor<Self>,
                _: Pullback,
            ) -> FloatTensor<Self> {
                result
            }
        }
    };
}

pass_through!(Flex);
#[cfg(feature = "ndarray")]
pass_through!(NdArray);
#[cfg(feature = "wgpu")]
pass_through!(burn::backend::Cube);

impl<B: Link, C: CheckpointStrategy> Link for Autodiff<B, C>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    fn link(
        result: FloatTensor<Self>,
        input: FloatTensor<Self>,
        pullback: Pullback,
    ) -> FloatTensor<Self> {
        let (values, node) = result.into_parts();
        let step = Backward::<B, 2>::prepare::<C>(LinkBackward, [node, input.node()]);
        match step.compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish(pullback, values),
            OpsKind::UnTracked(step) => step.finish(values),
        }
    }
}

#[derive(Debug)]
struct LinkBackward;

impl<B: Backend> Backward<B, 2> for LinkBackward
where
    DispatchTensor: DispatchKindConversion<B>,
{
    type State = Pullback;

    fn backward(self, ops: Ops<Pullback, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let Pullback(pullback) = ops.state;
        let to_input = |gradient| {
            let gradient = pullback(DispatchTensor::from_backend(BackendTensor::Float(gradient)));
            DispatchTensor::try_into_backend(gradient)
                .expect("a pullback keeps its backend")
                .float()
        };
        binary::<B, _, _>(ops.parents, ops.node, gradients, |gradient| gradient, to_input);
    }
}
