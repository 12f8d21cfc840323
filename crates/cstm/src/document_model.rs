//! What the samplers need to know of a model of documents.

use burn::tensor::Tensor;
use topicspace_mcmc::LogDensity;

use crate::approximate::{Laplace, Numerical};
use crate::{Approximation, Batch, Cstm, HeldOut, Perplexity};

/// A prior over a document's vector, and the likelihood of its words given that vector.
///
/// Write both in tensor operations, and autodiff supplies the gradient. `vectors` is `[n, d]`, each
/// result is `[n]`, and no row's value may depend on another row. `examples/student_t.rs` has one.
pub trait DocumentModel: Sync {
    /// The sizes of the vocabulary and of a document's vector, V and d.
    fn dims(&self) -> [usize; 2];

    /// `log p(u)`, up to a constant. By default it is standard normal.
    fn log_prior(&self, vectors: Tensor<2>) -> Tensor<1> {
        vectors.square().sum_dim(1).squeeze_dim(1) * -0.5
    }

    /// `log p(y | u)`. For perplexities to mean anything, it is the probability of the document's
    /// sequence of tokens, with no constant left out.
    fn log_likelihood(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1>;

    /// Where chains start, and their preconditioner. By default they come from the gradient alone,
    /// in about 2d evaluations, for vectors whose scale is near 1 or below.
    fn approximation(&self) -> Box<dyn Approximation + '_> {
        Box::new(Numerical(self))
    }

    /// The perplexities of held-out tokens, with the documents at these vectors. By default the
    /// first is of all those tokens together given the seen ones, and the second of them alone.
    fn perplexity(&self, tokens: HeldOut, vectors: Tensor<2>) -> Perplexity {
        tokens.perplexity_from_likelihood(self, vectors)
    }
}

/// The posterior of a batch's vectors, as a target for the samplers.
pub(crate) fn posterior<'a>(
    model: &'a (impl DocumentModel + ?Sized),
    batch: &'a Batch,
) -> impl LogDensity + 'a {
    |vectors: Tensor<2>| model.log_likelihood(vectors.clone(), batch) + model.log_prior(vectors)
}

impl DocumentModel for Cstm {
    fn dims(&self) -> [usize; 2] {
        Cstm::dims(self)
    }

    fn log_likelihood(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1> {
        self.urns(vectors, batch).log_likelihood(self.log_concentration.val())
    }

    fn approximation(&self) -> Box<dyn Approximation + '_> {
        Box::new(Laplace::new(self))
    }

    fn perplexity(&self, tokens: HeldOut, vectors: Tensor<2>) -> Perplexity {
        tokens.perplexity(self, vectors)
    }
}
