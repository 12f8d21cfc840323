//! The softmax layer, and its training by L-BFGS through autodiff.

use burn::module::{Module, Param};
use burn::optim::{GradientsParams, LBFGS, LBFGSConfig, LineSearchFn};
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use topicspace_ops::Sparse;

const WEIGHT_DECAY: f32 = 0.05;
/// As in a support vector machine, a class should win by this much.
const MARGIN: f32 = 2.0;
/// Iterations of L-BFGS between two looks at the validation rows.
const ROUND: usize = 5;

/// What the classifier's T terms have in common, so that one can learn from another.
pub(crate) struct Pretrained {
    /// The model's word vectors, `[V, d]`.
    pub vectors: Tensor<2>,
    /// `[T, V + R]`: where each term stands among those, if it does, and its runs of letters.
    pub traits: Sparse,
}

/// A softmax layer over a document's weighted sum of word vectors, which are fine-tuned with it.
///
/// Moving a word's vector matters only by how it changes the word's vote for each class. So that
/// change is what is learned: C numbers for a word rather than d, and a convex problem.
#[derive(Module, Debug)]
pub(crate) struct Layer {
    /// `[d, C]`.
    weights: Param<Tensor<2>>,
    /// `[R, C]`.
    spelling: Param<Tensor<2>>,
    /// `[T, C]`.
    corrections: Param<Tensor<2>>,
    /// `[1, C]`.
    pub biases: Param<Tensor<2>>,
}

/// Documents, and what the layer should say of them.
pub(crate) struct Examples {
    /// `[n, T]`.
    pub rows: Sparse,
    /// `[n, C]`: each document's weight in the column of its class, and 0 elsewhere.
    pub targets: Tensor<2>,
}

impl Examples {
    fn cross_entropy(&self, scores: Tensor<2>) -> Tensor<1> {
        -(log_softmax(scores, 1) * self.targets.clone()).sum_dim(1).sum()
    }

    /// The least error that any factor on these `scores` gives, and that factor. The margin makes
    /// the scores too bold for probabilities.
    pub fn calibration(&self, scores: &Tensor<2>) -> (f32, f32) {
        let error = |factor: f32| self.cross_entropy(scores.clone() * factor).into_scalar::<f32>();
        let factors =
            (4..=12).map(|tenths| tenths as f32 / 10.0).map(|factor| (error(factor), factor));
        factors.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 1.0))
    }
}

impl Layer {
    pub fn new(words: &Pretrained, classes: usize) -> Self {
        let zeros =
            |rows| Param::from_tensor(Tensor::zeros([rows, classes], &words.vectors.device()));
        let [known, dim] = words.vectors.dims();
        let [terms, traits] = words.traits.dims();
        let [weights, spelling, corrections, biases] = [dim, traits - known, terms, 1].map(zeros);
        Self { weights, spelling, corrections, biases }.train()
    }

    /// Each term's vote for each class, `[T, C]`.
    pub fn votes(&self, words: &Pretrained) -> Tensor<2> {
        let shared = vec![words.vectors.clone().matmul(self.weights.val()), self.spelling.val()];
        words.traits.matmul(Tensor::cat(shared, 0)) + self.corrections.val()
    }

    /// Each class's score, `[n, C]`.
    pub fn forward(&self, rows: &Sparse, words: &Pretrained) -> Tensor<2> {
        rows.matmul(self.votes(words)) + self.biases.val()
    }

    /// The cross-entropy when each document's own class starts a margin behind, `[1]`.
    pub fn error(&self, examples: &Examples, words: &Pretrained) -> Tensor<1> {
        let margins = examples.targets.clone().sign() * MARGIN;
        examples.cross_entropy(self.forward(&examples.rows, words) - margins)
    }

    pub fn optimizer() -> LBFGS {
        let config = LBFGSConfig::new().with_max_iter(ROUND).with_max_eval(Some(4 * ROUND));
        config.with_history_size(5).with_line_search_fn(LineSearchFn::StrongWolfe).init()
    }

    /// Makes one round of iterations.
    pub fn improve(self, optimizer: &mut LBFGS, examples: &Examples, words: &Pretrained) -> Self {
        let evaluate = |layer: Self| {
            let squares = |table: &Param<Tensor<2>>| table.val().square().sum();
            let squares =
                squares(&layer.weights) + squares(&layer.spelling) + squares(&layer.corrections);
            let loss = layer.error(examples, words) + squares * (WEIGHT_DECAY / 2.0);
            (loss.clone().into_scalar(), GradientsParams::from_grads(loss.backward(), &layer))
        };
        optimizer.step(1.0, self, evaluate).0
    }
}
