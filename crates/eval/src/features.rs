//! How well document features serve a linear classifier.

use std::collections::BTreeSet;

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::optim::{GradientsParams, LBFGSConfig, LineSearchFn};
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use topicspace_ops::{matrix, select_rows, to_vec, unit_rows};
use topicspace_run::Run;

use crate::{Scores, likeliest};

/// The parts into which the documents are divided.
pub const FOLDS: usize = 10;
const ITERATIONS: usize = 50;
const WEIGHT_DECAY: f32 = 0.1;

/// The macro-F1 of a logistic regression on each fold, when it is trained on the others.
///
/// `features` `[N, m]` are centred and scaled to length 1. The folds are stratified, and depend only
/// on the `labels` and the seed. `None` with under two classes, or under two documents to a fold,
/// and once the run is cancelled.
pub fn cross_validate(features: Tensor<2>, labels: &[&str], run: &Run) -> Option<Vec<f64>> {
    let classes = Vec::from_iter(BTreeSet::from_iter(labels.iter().copied()));
    if classes.len() < 2 || labels.len() < 2 * FOLDS {
        return None;
    }
    let mut order = Vec::from_iter(0..labels.len() as u32);
    order.shuffle(&mut run.stream("folds", &[]));
    order.sort_by_key(|&document| labels[document as usize]);
    let features = unit_rows(features.clone() - features.mean_dim(0));
    let one_hot =
        labels.iter().flat_map(|label| classes.iter().map(move |class| f32::from(class == label)));
    let targets = matrix(one_hot.collect(), [labels.len(), classes.len()], &features.device());

    let score = |fold: usize| {
        run.cancel.check().ok()?;
        let part = |tested: bool| {
            Vec::from_iter(
                (0..)
                    .zip(&order)
                    .filter(|(at, _)| (at % FOLDS == fold) == tested)
                    .map(|(_, &document)| document),
            )
        };
        let training = part(false);
        let test = part(true);
        let layer = regression(
            select_rows(features.clone(), &training),
            select_rows(targets.clone(), &training),
        );
        let scores = to_vec(layer.forward(select_rows(features.clone(), &test)));
        let predicted = scores.chunks(classes.len()).map(|scores| classes[likeliest(scores)]);
        run.progress.advance(1);
        Some(
            Scores::of(test.iter().map(|&document| labels[document as usize]).zip(predicted))
                .macro_f1,
        )
    };
    (0..FOLDS).into_par_iter().map(score).collect()
}

fn regression(features: Tensor<2>, targets: Tensor<2>) -> Linear {
    let [_, width] = features.dims();
    let [_, classes] = targets.dims();
    let device = features.device();
    let weight = Param::from_tensor(Tensor::zeros([width, classes], &device));
    let start =
        Linear { weight, bias: Some(Param::from_tensor(Tensor::zeros([classes], &device))) };
    let evaluate = |layer: Linear| {
        let error =
            -(log_softmax(layer.forward(features.clone()), 1) * targets.clone()).sum_dim(1).sum();
        let loss = error + layer.weight.val().square().sum() * (WEIGHT_DECAY / 2.0);
        (loss.clone().into_scalar(), GradientsParams::from_grads(loss.backward(), &layer))
    };
    let config = LBFGSConfig::new().with_max_iter(ITERATIONS).with_history_size(10);
    config
        .with_line_search_fn(LineSearchFn::StrongWolfe)
        .init()
        .step(1.0, start.train(), evaluate)
        .0
        .valid()
}

/// The two-sided p-value of Student's paired t-test. `None` if the differences do not vary.
pub fn paired_t_test(a: &[f64], b: &[f64]) -> Option<f64> {
    let differences = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a - b));
    let count = differences.len() as f64;
    let t = Some(differences.iter().mean() / differences.iter().std_dev() * count.sqrt())
        .filter(|t| t.is_finite())?;
    Some(2.0 * StudentsT::new(0.0, 1.0, count - 1.0).ok()?.sf(t.abs()))
}
