use burn::tensor::Tensor;
use rayon::prelude::*;
use serde::Serialize;
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};
use topicspace_ops::{select_rows, to_vec, unit_rows};

use crate::likeliest;

/// Analogies that are answered at once.
const BATCH: usize = 128;

/// A score over those items of a test set whose words are all known.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Covered {
    /// `None` if too few items are covered to give one.
    pub score: Option<f64>,
    /// How many items were scored.
    pub covered: usize,
    /// How many there are.
    pub total: usize,
}

/// Spearman's correlation between people's ratings of word pairs and the cosines of their `vectors`
/// `[V, d]`. A pair with an unknown word is `None`.
pub fn word_similarity(vectors: Tensor<2>, pairs: &[Option<([u32; 2], f64)>]) -> Covered {
    let (words, ratings): (Vec<[u32; 2]>, Vec<f64>) = pairs.iter().flatten().copied().unzip();
    let correlation = || {
        let [a, b] = [0, 1].map(|side| {
            unit_rows(select_rows(
                vectors.clone(),
                &Vec::from_iter(words.iter().map(|pair| pair[side])),
            ))
        });
        let cosines = to_vec((a * b).sum_dim(1)).into_iter().map(f64::from).collect();
        let [x, y] =
            [cosines, ratings].map(|values| Data::new(values).ranks(RankTieBreaker::Average));
        x.iter().covariance(y.iter()) / (x.iter().std_dev() * y.iter().std_dev())
    };
    let score = (words.len() >= 3).then(correlation).filter(|score| score.is_finite());
    Covered { score, covered: words.len(), total: pairs.len() }
}

/// The share of questions "a is to b as c is to d" in which d has the highest cosine with
/// `b - a + c`, leaving out those three (3CosAdd). One with an unknown word is `None`.
pub fn analogy_accuracy(vectors: Tensor<2>, questions: &[Option<[u32; 4]>]) -> Covered {
    let known = Vec::from_iter(questions.iter().flatten().copied());
    let unit = unit_rows(vectors);
    let right_answers = |questions: &[[u32; 4]]| {
        let [a, b, c] = [0, 1, 2].map(|at| {
            select_rows(unit.clone(), &Vec::from_iter(questions.iter().map(|words| words[at])))
        });
        let mut scores = to_vec((b - a + c).matmul(unit.clone().transpose()));
        let is_right = |(scores, words): (&mut [f32], &[u32; 4])| {
            words[..3].iter().for_each(|&given| scores[given as usize] = f32::MIN);
            usize::from(likeliest(scores) == words[3] as usize)
        };
        scores.chunks_mut(unit.dims()[0]).zip(questions).map(is_right).sum::<usize>()
    };
    let right: usize = known.par_chunks(BATCH).map(right_answers).sum();
    let score = (!known.is_empty()).then(|| right as f64 / known.len() as f64);
    Covered { score, covered: known.len(), total: questions.len() }
}
