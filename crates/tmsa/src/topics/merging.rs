//! Merging fine clusters of documents into subjects.
//!
//! As in Ward's method, the cost of a merge is a distance times a size. The distance is small only
//! if two clusters are alike both in meaning and in their very words. The size is discounted for a
//! cluster that stands out only by words that most documents have, so boilerplate is merged away.

use burn::tensor::Tensor;
use topicspace_corpus::Counts;
use topicspace_ops::{matrix, to_vec};

use crate::TfIdf;

/// Only this many of the commonest words are compared.
const WORDS: usize = 1 << 13;
/// A cluster's rarity is that of the words that a reader would be shown.
const SHOWN_WORDS: usize = 10;
/// Less keeps boilerplate. More splits off clusters that share only a few names.
const RARITY_POWER: f32 = 1.3;

/// Merges `groups` of documents until `count` are left. `sums` `[groups, d]` adds up each group's
/// directions in the word space.
pub(super) fn merge(
    groups: Vec<Vec<u32>>,
    sums: Tensor<2>,
    counts: &Counts,
    words: usize,
    count: usize,
) -> Vec<Vec<u32>> {
    let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let merges = groups.len() - count;
    let mut clusters = Clusters::new(groups, sums, counts, words);
    let mut costs: Vec<_> = pairs.map(|(a, b)| (clusters.cost(a, b), a, b)).collect();
    for _ in 0..merges {
        let Some(&(_, kept, gone)) = costs.iter().min_by(|x, y| x.0.total_cmp(&y.0)) else { break };
        clusters.merge(kept, gone);
        costs.retain(|&(_, a, b)| a != gone && b != gone);
        for (cost, a, b) in costs.iter_mut().filter(|(_, a, b)| *a == kept || *b == kept) {
            *cost = clusters.cost(*a, *b);
        }
    }
    clusters.groups.into_iter().filter(|group| !group.is_empty()).collect()
}

struct Clusters {
    groups: Vec<Vec<u32>>,
    /// Each cluster's sum of its documents' weighted words.
    profiles: Vec<Vec<f32>>,
    meanings: Products,
    wordings: Products,
    sizes: Vec<f32>,
    /// For each word, its total over the clusters and its inverse document frequency.
    words: Vec<(f32, f32)>,
}

impl Clusters {
    fn new(groups: Vec<Vec<u32>>, sums: Tensor<2>, counts: &Counts, words: usize) -> Self {
        let weighting = TfIdf::new(counts, words, 1.0);
        let width = words.min(WORDS);
        let mut profiles = vec![vec![0.0; width]; groups.len()];
        let mut own_products = vec![0.0; groups.len()];
        for (cluster, group) in groups.iter().enumerate() {
            let entries = group.iter().flat_map(|&document| weighting.row(document as usize));
            for (word, weight) in entries.filter(|&(word, _)| (word as usize) < width) {
                profiles[cluster][word as usize] += weight;
                own_products[cluster] += weight * weight;
            }
        }
        let mut wordings =
            Products::of(matrix(profiles.concat(), [groups.len(), width], &sums.device()));
        // A document's product with itself would make a small cluster look far from all others.
        own_products.iter().enumerate().for_each(|(at, own)| wordings.0[at][at] -= 0.999 * own);
        let word = |(word, documents): (usize, u32)| {
            let total: f32 = profiles.iter().map(|profile| profile[word]).sum();
            (total, ((1 + counts.documents()) as f32 / documents.max(1) as f32).ln())
        };
        let words = counts
            .document_frequencies(words)
            .into_iter()
            .enumerate()
            .take(width)
            .map(word)
            .collect();
        let mut clusters = Self {
            groups,
            profiles,
            meanings: Products::of(sums),
            wordings,
            sizes: Vec::new(),
            words,
        };
        clusters.sizes = (0..clusters.groups.len()).map(|cluster| clusters.size(cluster)).collect();
        clusters
    }

    fn size(&self, cluster: usize) -> f32 {
        let relevance = |(weight, &(total, rarity)): (&f32, &(f32, f32))| {
            (weight / total.max(1e-12).sqrt(), rarity)
        };
        let mut ranked: Vec<_> =
            self.profiles[cluster].iter().zip(&self.words).map(relevance).collect();
        let shown = SHOWN_WORDS.min(ranked.len());
        ranked.select_nth_unstable_by(shown - 1, |a, b| b.0.total_cmp(&a.0));
        let rarity: f32 = ranked[..shown].iter().map(|(_, rarity)| rarity).sum();
        self.groups[cluster].len() as f32 * rarity.powf(RARITY_POWER)
    }

    fn cost(&self, a: usize, b: usize) -> f32 {
        let size = self.sizes[a] * self.sizes[b] / (self.sizes[a] + self.sizes[b]);
        self.meanings.distance(a, b) * self.wordings.distance(a, b) * size
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        let documents = std::mem::take(&mut self.groups[gone]);
        let profile = std::mem::take(&mut self.profiles[gone]);
        self.groups[kept].extend(documents);
        self.profiles[kept].iter_mut().zip(profile).for_each(|(sum, weight)| *sum += weight);
        self.meanings.merge(kept, gone);
        self.wordings.merge(kept, gone);
        self.sizes[kept] = self.size(kept);
    }
}

/// The dot products of the clusters' sums.
struct Products(Vec<Vec<f32>>);

impl Products {
    fn of(sums: Tensor<2>) -> Self {
        let [count, _] = sums.dims();
        Self(to_vec(sums.clone().matmul(sums.transpose())).chunks(count).map(Vec::from).collect())
    }

    /// The cosine distance, held a little above 0, where it would be noise.
    fn distance(&self, a: usize, b: usize) -> f32 {
        (1.0 - self.0[a][b] / (self.0[a][a] * self.0[b][b]).max(1e-12).sqrt()).max(0.02)
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        (0..self.0.len()).for_each(|other| self.0[kept][other] += self.0[gone][other]);
        self.0.iter_mut().for_each(|row| row[kept] += row[gone]);
    }
}
