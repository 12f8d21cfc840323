//! Where the topics start. Variational inference stays near its start, so this decides much.
//!
//! k-means alone favours clusters of equal size: it splits a large subject and joins small ones.
//! So it is asked for too many clusters, and the most alike are then merged.

use burn::tensor::Tensor;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use topicspace_corpus::Counts;
use topicspace_ops::{PrincipalAxes, Sparse, select_rows, to_vec, unit_rows};
use topicspace_run::{Random, Run};

use super::merging::merge;
use crate::TfIdf;

/// The most documents that are clustered.
const SAMPLE: usize = 30_000;
const AXES_PER_TOPIC: usize = 4;
const CLUSTERS_PER_TOPIC: usize = 3;
const SEED_CANDIDATES: usize = 4;

/// Which documents start in each of `count` topics, `[K, N]`. On a large corpus it is a sample.
pub(super) fn clusters(
    word_vectors: Tensor<2>,
    counts: &Counts,
    count: usize,
    run: &Run,
) -> Sparse {
    let [words, _] = word_vectors.dims();
    let mut random = run.stream("topic clusters", &[]);
    let filled = (0..counts.documents()).filter(|&document| !counts.words(document).is_empty());
    let filled: Vec<u32> = filled.map(|document| document as u32).collect();
    let mut sample: Vec<u32> = filled.sample(&mut random, SAMPLE).copied().collect();
    sample.sort_unstable();
    let sampled = counts.select(&sample);
    let directions = TfIdf::new(&sampled, words, 0.5).directions(word_vectors);
    let points = leading_part(directions, AXES_PER_TOPIC * count + 2);

    let many = (CLUSTERS_PER_TOPIC * count + 4).min(sample.len());
    let fine = refine(&points, seeds(&points, many, &mut random), 10);
    let merged = merge(fine.clone(), sums(&points, &fine), &sampled, words, count);
    let groups = refine(&points, centres(&points, &merged), 2);
    let in_corpus = |group: Vec<u32>| group.into_iter().map(|point| (sample[point as usize], 1.0));
    Sparse::from_rows(groups.into_iter().map(in_corpus), counts.documents(), &run.device)
}

/// Directions within the points' widest axes. A few topics differ in few; the rest is noise.
fn leading_part(points: Tensor<2>, axes: usize) -> Tensor<2> {
    let [count, dim] = points.dims();
    let weights = Tensor::full([count], 1.0 / count as f32, &points.device());
    let widest = PrincipalAxes::of(points.clone(), weights).axes.narrow(1, 0, axes.min(dim));
    unit_rows(points.matmul(widest))
}

/// Greedy k-means++: each seed is the best of a few points that lie far from the seeds so far.
fn seeds(points: &Tensor<2>, count: usize, random: &mut Random) -> Tensor<2> {
    let mut distances = vec![2.0f32; points.dims()[0]];
    let mut seeds = Vec::new();
    for _ in 0..count {
        // If every point is a seed already, any will do.
        let far = WeightedIndex::new(&distances).ok();
        let candidates: [u32; SEED_CANDIDATES] =
            std::array::from_fn(|_| far.as_ref().map_or(0, |far| far.sample(random) as u32));
        let cosines =
            to_vec(select_rows(points.clone(), &candidates).matmul(points.clone().transpose()));
        let with_candidate = |cosines: &[f32]| -> (f32, Vec<f32>) {
            let nearer = cosines
                .iter()
                .zip(&distances)
                .map(|(cosine, &old)| (1.0 - cosine).max(0.0).min(old));
            let nearer: Vec<_> = nearer.collect();
            (nearer.iter().sum(), nearer)
        };
        let outcomes = cosines.chunks(distances.len()).map(with_candidate).zip(candidates);
        if let Some(((_, nearer), seed)) = outcomes.min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0)) {
            distances = nearer;
            seeds.push(seed);
        }
    }
    select_rows(points.clone(), &seeds)
}

/// Lloyd's iterations on the sphere. Returns the points of each cluster.
fn refine(points: &Tensor<2>, mut means: Tensor<2>, iterations: usize) -> Vec<Vec<u32>> {
    let blocks = points.clone().split(1024, 0);
    let count = means.dims()[0];
    let mut groups = Vec::new();
    for _ in 0..iterations {
        let nearest = |block: &Tensor<2>| {
            let cosines = to_vec(block.clone().matmul(means.clone().transpose()));
            let best = |row: &[f32]| {
                (1..count).fold(0, |best, k| if row[k] > row[best] { k } else { best })
            };
            cosines.chunks(count).map(best).collect::<Vec<_>>()
        };
        groups = vec![Vec::new(); count];
        let nearest: Vec<usize> = blocks.par_iter().flat_map_iter(nearest).collect();
        nearest.into_iter().zip(0..).for_each(|(cluster, point)| groups[cluster].push(point));
        fill_empty(&mut groups);
        means = centres(points, &groups);
    }
    groups
}

/// Gives each empty cluster a point of the largest.
fn fill_empty(groups: &mut [Vec<u32>]) {
    while let Some(empty) = groups.iter().position(Vec::is_empty) {
        let largest = groups.iter_mut().max_by_key(|group| group.len());
        groups[empty] = largest.and_then(Vec::pop).into_iter().collect();
    }
}

fn sums(points: &Tensor<2>, groups: &[Vec<u32>]) -> Tensor<2> {
    let rows = groups.iter().map(|group| group.iter().map(|&point| (point, 1.0)));
    Sparse::from_rows(rows, points.dims()[0], &points.device()).matmul(points.clone())
}

fn centres(points: &Tensor<2>, groups: &[Vec<u32>]) -> Tensor<2> {
    unit_rows(sums(points, groups))
}
