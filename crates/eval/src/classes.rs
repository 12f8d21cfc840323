//! Predicted classes and clusters, against labels.

use std::collections::BTreeMap;

use serde::Serialize;

/// How well predictions match labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scores {
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// Each class that is a label or was predicted, by name.
    pub classes: Vec<ClassScore>,
}

/// The scores of one class. One that would divide by 0 is 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassScore {
    /// The class.
    pub label: String,
    /// The share of its predictions that are right.
    pub precision: f64,
    /// The share of its documents that were found.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// How many documents have it as their label.
    pub documents: u32,
}

impl Scores {
    /// From each document's label and predicted class.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut tallies = BTreeMap::<_, [u32; 3]>::new();
        for (label, predicted) in pairs {
            tallies.entry(label).or_default()[0] += 1;
            tallies.entry(predicted).or_default()[1] += 1;
            tallies.entry(label).or_default()[2] += u32::from(label == predicted);
        }
        let share = |part: u32, whole: u32| f64::from(part) / f64::from(whole.max(1));
        let score = |(label, [documents, predicted, right]): (&str, [u32; 3])| ClassScore {
            label: label.into(),
            precision: share(right, predicted),
            recall: share(right, documents),
            f1: share(2 * right, documents + predicted),
            documents,
        };
        let classes: Vec<_> = tallies.into_iter().map(score).collect();
        let macro_f1 =
            classes.iter().map(|class| class.f1).sum::<f64>() / classes.len().max(1) as f64;
        Self { macro_f1, classes }
    }
}

/// The position of the highest score, or of the first such.
pub fn likeliest(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// The mutual information of labels and clusters over the mean of their entropies, from 0 to 1.
/// It is 1 if neither varies.
pub fn normalized_mutual_information(pairs: &[(&str, usize)]) -> f64 {
    fn entropy<T: Ord>(values: impl Iterator<Item = T>) -> f64 {
        let mut counts = BTreeMap::<_, f64>::new();
        values.for_each(|value| *counts.entry(value).or_default() += 1.0);
        let total: f64 = counts.values().sum();
        counts.values().map(|count| count / total * (total / count).ln()).sum()
    }
    let apart = entropy(pairs.iter().map(|pair| pair.0)) + entropy(pairs.iter().map(|pair| pair.1));
    if apart > 0.0 { 2.0 * (apart - entropy(pairs.iter())).max(0.0) / apart } else { 1.0 }
}
