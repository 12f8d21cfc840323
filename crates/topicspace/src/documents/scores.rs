use burn::tensor::Tensor;
use serde::Serialize;
use topicspace_eval::{FOLDS, cross_validate, paired_t_test};
use topicspace_ops::{select_rows, unit_rows};
use topicspace_run::Run;

use crate::{Error, Model, Result};

/// How well one set of features predicts the documents' labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FeatureScore {
    /// The features.
    pub features: &'static str,
    /// The mean of `folds`.
    pub macro_f1: f64,
    /// The macro-F1 on each fold.
    pub folds: Vec<f64>,
    /// The p-value of a paired t-test against the mean word vector.
    pub p_value: Option<f64>,
}

impl Model {
    /// Cross-validates a logistic regression on each set of features that the model has, over the
    /// fitted documents that have a label. The first set is the mean word vector.
    pub fn score_features(&self, run: &Run) -> Result<Vec<FeatureScore>> {
        let labelled =
            (0..).zip(&self.records).filter_map(|(at, record)| Some((at, record.class()?)));
        let (rows, labels): (Vec<u32>, Vec<_>) = labelled.unzip();
        let too_few =
            || Error::NotFitted("labels to classify by, which needs two classes and 20 documents");
        if rows.is_empty() {
            return Err(too_few());
        }
        let mean_word = self.weighting().directions(self.words.vectors.to_tensor(&run.device));
        let mut sets = vec![("mean word vector", mean_word.clone())];
        if let Some(space) = &self.document_space {
            let vectors = unit_rows(space.means.to_tensor(&run.device));
            sets.extend([
                ("document vector", vectors.clone()),
                ("both joined", Tensor::cat(vec![mean_word, vectors], 1)),
            ]);
        }
        sets.extend(
            self.topic_space
                .iter()
                .map(|space| ("topic shares", space.shares.to_tensor(&run.device).sqrt())),
        );

        run.progress.begin("Cross-validating", sets.len() * FOLDS);
        let mut scores: Vec<FeatureScore> = Vec::new();
        for (features, values) in sets {
            let folds = cross_validate(select_rows(values, &rows), &labels, run);
            run.cancel.check()?;
            let folds = folds.ok_or_else(too_few)?;
            let p_value = scores.first().and_then(|first| paired_t_test(&folds, &first.folds));
            scores.push(FeatureScore {
                features,
                macro_f1: folds.iter().sum::<f64>() / FOLDS as f64,
                folds,
                p_value,
            });
        }
        Ok(scores)
    }
}
